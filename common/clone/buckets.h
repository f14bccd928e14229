/* Chains that may be compared: those of one group, V gene, J gene and junction length. */
#ifndef IGSIEVE_CLONE_BUCKETS_H
#define IGSIEVE_CLONE_BUCKETS_H

#include "clone/chains.h"

typedef enum {
    BUCKET_ANY_CALL,   /* Change-O: kinds that share any V gene and any J gene are merged */
    BUCKET_FIRST_CALL, /* SHazaM: the first calls alone, with IGKV3D-15 taken for IGKV3-15 */
    N_BUCKET_RULES
} BucketRule;

/* Buckets are numbered in an order that the rows' does not affect: by group, and then by V call. */
typedef struct {
    size_t count;
    uint32_t *of_kind;
    uint32_t *kinds;           /* by bucket: its commonest kind */
    uint32_t *starts, *chains; /* bucket b holds chains[starts[b]] up to chains[starts[b + 1]] */
} Buckets;

Buckets buckets_new(const Chains *chains, BucketRule rule);
void buckets_free(Buckets *buckets);

typedef struct {
    const ChainKind *kind; /* of one of its chains */
    size_t count, n_chains;
    Str *junctions; /* the distinct ones */
    const uint32_t *chains;
    uint32_t *starts; /* junction j is that of chains[starts[j]] up to chains[starts[j + 1]] */
} Bucket;

/* Puts the bucket's part of buckets->chains in an order that is as good as random, and fixed by the
 * chains' content. */
Bucket bucket_open(const Chains *chains, const Buckets *buckets, size_t number);
void bucket_close(Bucket *bucket);

#endif
