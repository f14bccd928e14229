/* The diversity of a repertoire, as Alakazam estimates it (Chao et al. 2014 and 2015).
 *
 * The Hill number of order q, for clones with shares p, is D = (sum of p^q)^(1 / (1 - q)), and at
 * q = 1 its limit, exp(-sum of p log p). It grows with the depth of sequencing, so groups are
 * compared at one depth:
 *
 * 1. sizes.h counts each clone's reads or cells.
 * 2. The clones seen once (f1) and twice (f2), among n reads, tell what was missed. The coverage is
 *    C = 1 - (f1 / n) (n - 1) f1 / ((n - 1) f1 + 2 f2), and (n - 1) f1^2 / (2 n f2) unseen clones
 *    share 1 - C equally. A clone seen x times has the share (x / n) (1 - lambda e^-x), with lambda
 *    such that these sum to C.
 * 3. resample.h draws samples of the common depth from those shares. The estimate is the mean of
 *    their Hill numbers, and the interval is normal, with their standard deviation.
 *
 * overlap.c compares the groups' clones instead. */
#ifndef IGSIEVE_CLONE_DIVERSITY_DIVERSITY_H
#define IGSIEVE_CLONE_DIVERSITY_DIVERSITY_H

#include "clone/diversity/sizes.h"
#include "io/stream/output.h"

typedef struct {
    int64_t depth; /* reads or cells in each resample; 0 for those of the smallest group */
    int64_t least; /* a group with fewer is left out */
    int64_t resamples, seed;
    int64_t max_order, steps; /* q goes from 0 to max_order, in so many steps to a unit */
    bool ranks;               /* write each clone's share, and not the Hill numbers */
} DiversitySettings;

/* Each appends its columns' names to the header, and then writes the rows. Only groups whose first
 * `n_within` cells agree are compared. */
void diversity_write(const Sizes *sizes, const DiversitySettings *settings, Output *output);
void overlap_write_pairs(const Sizes *sizes, size_t n_within, Output *output);

#endif
