/* The stages of clone/clones.c, after the chains are read. */
#ifndef IGSIEVE_CLONE_GROUPING_STAGES_H
#define IGSIEVE_CLONE_GROUPING_STAGES_H

#include "base/sort.h"
#include "clone/clones.h"

/* buckets.c: only chains of one group, V gene, J gene and junction length are compared. */

typedef enum {
    BUCKET_ANY_CALL,   /* Change-O: kinds that share any V gene and any J gene are merged */
    BUCKET_FIRST_CALL, /* SHazaM: the first calls alone, with IGKV3D-15 taken for IGKV3-15 */
    N_BUCKET_RULES
} BucketRule;

/* Buckets are numbered in an order that the rows' does not affect: by group, and then by V call. */
typedef struct {
    size_t count;
    uint32_t *of_kind;
    uint32_t *kinds; /* by bucket: its commonest kind */
} Buckets;

Buckets buckets_new(const Chains *chains, BucketRule rule);
void buckets_free(Buckets *buckets);

/* By bucket, its chains. Those with a 0 in `wanted`, if that is given, are left out. */
Bins chains_by_bucket(const Chains *chains, const Buckets *buckets, const bool *wanted);

/* threshold.c: the clonal threshold is the valley between the nearest-neighbour distances of
 * relatives and those of unrelated junctions (Gupta et al. 2017). Distances are mismatches per
 * base. */

enum { DISTANCE_STEPS = 200 };

/* Junctions by distance, rounded to a multiple of 1 / DISTANCE_STEPS. */
typedef struct {
    uint64_t counts[DISTANCE_STEPS + 1];
} DistanceHistogram;

/* False if there is no clear valley. */
bool threshold_at_valley(const DistanceHistogram *histogram, double *threshold);

/* distances.c: each junction's distance to its nearest neighbour, and the thresholds that those
 * suggest. */

/* `buckets` are by first call. Reports each threshold that it chooses on stderr. Release `nearest`
 * with free(). */
Distances distances_measure(const Chains *chains, const Buckets *buckets, CloneSettings settings);

/* pairing.c: in single cells, light chains split the clones of their heavy chains, and then join
 * them. TRB and TRD count as heavy, TRA and TRG as light. */

/* `clones` gives each chain a number below chains->all.len, or NO_NUMBER. Rewrites it, and returns
 * a bound on the new numbers. */
size_t pair_chains(const Chains *chains, const Buckets *buckets, uint32_t *clones);

#endif
