/* The rearranged chains of a table, reduced to what calling clones needs. Empty when zeroed. */
#ifndef IGSIEVE_CLONE_CHAINS_H
#define IGSIEVE_CLONE_CHAINS_H

#include "base/buf.h"
#include "base/dict.h"
#include "germline/germline.h"

#define NO_NUMBER UINT32_MAX

/* Chains of one group with the same calls and junction length. */
typedef struct {
    Str group, v_call, j_call;
    size_t length;
    Locus locus;
} ChainKind;

typedef struct {
    const char *junction; /* NULL if the chain can have no clone */
    uint32_t kind, cell;  /* `cell` may be NO_NUMBER */
    uint32_t hash;        /* of the junction */
    bool productive;
} Chain;

typedef struct {
    VEC(Chain) all;
    VEC(ChainKind) kinds;
    Dict kind_keys, cells;
    Arena text;
} Chains;

typedef struct {
    Str group, v_call, j_call, junction;
    Str cell; /* unique in the table, or empty */
    bool productive;
} ChainText;

/* Chains made ready on any thread, to be added in the table's order. Empty when zeroed. */
typedef struct {
    VEC(struct ReadyChain) ready;
    Buf text;
} ChainBatch;

void batch_add(ChainBatch *batch, const ChainText *chain); /* tallies one that can have no clone */
void batch_free(ChainBatch *batch);

void chains_take(Chains *chains, ChainBatch *batch); /* empties the batch */
void chains_free(Chains *chains);

typedef enum {
    BUCKET_ANY_CALL,  /* Change-O: kinds that share any V gene and any J gene are merged */
    BUCKET_FIRST_CALL /* SHazaM: the first calls alone, with IGKV3D-15 taken for IGKV3-15 */
} BucketRule;

/* Chains that may be compared. Buckets are numbered in an order that the rows' does not affect. */
typedef struct {
    size_t count;
    uint32_t *of_kind;
    uint32_t *starts, *chains; /* bucket b holds chains[starts[b]] up to chains[starts[b + 1]] */
} Buckets;

Buckets buckets_new(const Chains *chains, BucketRule rule);
void buckets_free(Buckets *buckets);

/* A bucket's distinct junctions, in an order that is as good as random and fixed by their text. */
typedef struct {
    const ChainKind *kind; /* of one of them */
    size_t count, n_chains;
    Str *junctions;
    const uint32_t *chains;
    uint32_t *junction_of; /* for each of `chains` */
} Bucket;

Bucket bucket_open(const Chains *chains, const Buckets *buckets, size_t number);
void bucket_close(Bucket *bucket);

#endif
