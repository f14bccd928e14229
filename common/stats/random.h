/* Seeded generators for GSL's distributions (<gsl/gsl_randist.h>). Parallel work gives each piece
 * its own stream, so that results do not depend on which thread takes it. */
#ifndef IGSIEVE_STATS_RANDOM_H
#define IGSIEVE_STATS_RANDOM_H

#include <gsl/gsl_rng.h>
#include <stdint.h>

gsl_rng *random_new(int64_t seed); /* at stream 0; release with gsl_rng_free() */
void random_restart(gsl_rng *generator, int64_t seed, uint64_t stream);

#endif
