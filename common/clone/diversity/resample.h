/* Multinomial samples from very many clones, of which most are equally likely. A sample is told by
 * how many clones were drawn once, twice and so on, so its cost hardly grows with its depth. */
#ifndef IGSIEVE_CLONE_DIVERSITY_RESAMPLE_H
#define IGSIEVE_CLONE_DIVERSITY_RESAMPLE_H

#include "base/mem.h"
#include "stats/random.h"

/* So many clones, each with this share of the repertoire. */
typedef struct {
    uint64_t n_clones;
    double share;
} CloneClass;

/* So many clones, each drawn `count` times. */
typedef struct {
    uint64_t n_clones, count;
} Drawn;

typedef VEC(Drawn) DrawnList;

typedef struct Resampler Resampler;

Resampler *resampler_new(const CloneClass *classes, size_t count); /* which must outlive it */
void resampler_free(Resampler *resampler);

/* `depth` draws with replacement. Clones that were not drawn are not listed. The list lasts
 * until the next call. */
const DrawnList *resample(Resampler *resampler, uint64_t depth, gsl_rng *random);

#endif
