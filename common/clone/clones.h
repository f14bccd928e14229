/* A table's clones. clones.c gives the method. */
#ifndef IGSIEVE_CLONE_CLONES_H
#define IGSIEVE_CLONE_CLONES_H

#include "clone/grouping/chains.h"

typedef struct {
    double threshold;   /* mismatches per base; negative to find one from the data */
    bool all_distances; /* treat no bucket as large */
} CloneSettings;

typedef struct {
    uint8_t *nearest; /* by chain: mismatches to the nearest different junction, or 0 for none */
    double thresholds[LOCUS_ANY + 1];
} Distances;

typedef struct {
    uint32_t *ids; /* by chain: from 1, or 0 for none */
    Distances distances;
} Clones;

Clones clones_call(const Chains *chains, CloneSettings settings);
void clones_free(Clones *clones);

#endif
