#include "stats/random.h"

#include "base/dict.h"

gsl_rng *random_new(int64_t seed)
{
    gsl_rng *generator = gsl_rng_alloc(gsl_rng_taus2);
    random_restart(generator, seed, 0);
    return generator;
}

void random_restart(gsl_rng *generator, int64_t seed, uint64_t stream)
{
    /* GSL takes 32 bits. An odd multiplier keeps 2^32 streams of one seed distinct, and the
     * xor-shifts, also one-to-one, keep neighbouring streams from being related. */
    uint32_t key = (uint32_t)(hash_bytes((Str){(const char *)&seed, sizeof seed}) + stream);
    for (int round = 0; round < 2; round++)
        key = (key ^ key >> 16) * 2654435761U;
    gsl_rng_set(generator, key ^ key >> 16);
}
