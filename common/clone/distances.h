/* Each junction's distance to its nearest neighbour, and the thresholds that those suggest. */
#ifndef IGSIEVE_CLONE_DISTANCES_H
#define IGSIEVE_CLONE_DISTANCES_H

#include "clone/buckets.h"

/* Finding every nearest neighbour takes quadratic time. In a bucket of more distinct junctions
 * than this, they are looked for only as far as the threshold. */
enum { LARGE_BUCKET = 20000 };

typedef struct {
    double threshold;   /* mismatches per base; negative to find one from the data */
    bool all_distances; /* treat no bucket as large */
} CloneSettings;

typedef struct {
    uint8_t *nearest; /* by chain: mismatches to the nearest different junction, or 0 for none */
    double thresholds[LOCUS_ANY + 1];
} Distances;

/* `buckets` are by first call. Reports each threshold that it chooses on stderr. Release `nearest`
 * with free(). */
Distances distances_measure(const Chains *chains, const Buckets *buckets, CloneSettings settings);

/* The mismatches that the threshold allows. The margin lets 0.29 x 100 be 29. */
static inline unsigned radius_of(const Distances *distances, const ChainKind *kind)
{
    return (unsigned)(distances->thresholds[kind->locus] * (double)kind->length + 1e-9);
}

#endif
