/* Clones: single linkage on junctions within buckets of one V gene, J gene and length. */
#ifndef IGSIEVE_CLONE_CLONES_H
#define IGSIEVE_CLONE_CLONES_H

#include "clone/chains.h"

/* Finding every nearest neighbour takes quadratic time. In a bucket of more distinct junctions
 * than this, they are looked for only as far as the threshold. */
enum { LARGE_BUCKET = 20000 };

typedef struct {
    double threshold;   /* mismatches per base; negative to find one from the data */
    bool all_distances; /* treat no bucket as large */
} CloneSettings;

typedef struct {
    uint32_t *ids;    /* by chain: from 1, or 0 for none */
    uint8_t *nearest; /* by chain: mismatches to the nearest different junction, or 0 for none */
    double thresholds[LOCUS_ANY + 1];
} Clones;

/* Reports each threshold that it chooses on stderr. */
Clones clones_call(const Chains *chains, CloneSettings settings);
void clones_free(Clones *clones);

#endif
