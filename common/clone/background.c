#include "clone/background.h"

#include <math.h>

/* The prior is so many mutations, spread over the half of the substitutions that hot spots and
 * transitions favour. */
static const double PRIOR_MUTATIONS = 50, LIKELY_SUBSTITUTIONS = 430;
enum { SAMPLE = 64 };

void background_count(Background *background, const Mutations *const *chains, size_t count,
                      int sign)
{
    size_t step = count / SAMPLE + 1;
    int64_t known = 0;
    for (size_t i = 0; i < count; i += step) {
        __builtin_prefetch(chains[i]);
        known += chains[i] != NULL;
    }
    if (known == 0)
        return;
    int64_t weight = sign * (ONE_CHAIN / known);
    background->buckets += sign;
    for (size_t i = 0; i < count; i += step) {
        if (!chains[i])
            continue;
        const Substitution *own = chains[i]->at, *end = own + chains[i]->count;
        background->mutations += weight * (end - own);
        for (; own < end; own++)
            background->carriers[*own] += weight;
    }
}

/* The chance is the product of each shared substitution's in the more mutated chain, times the ways
 * to pick as many from the other. A germline difference does not grow rarer with fewer mutations.
 */
Sharing background_weigh(const Background *background, const Mutations *one, const Mutations *other)
{
    unsigned fewer = MIN(one->count, other->count), more = MAX(one->count, other->count);
    double per_mutation = more / ((double)background->mutations / ONE_CHAIN + PRIOR_MUTATIONS);
    double per_chain = 1 / ((double)background->buckets + 1), chance = 1;
    Substitution shared[UINT8_MAX];
    unsigned n_shared = 0;
    for (size_t i = 0, k = 0; i < one->count && k < other->count;) {
        Substitution ours = shared[n_shared] = one->at[i], theirs = other->at[k];
        n_shared += ours == theirs;
        i += ours <= theirs;
        k += theirs <= ours;
    }
    for (unsigned i = 0; i < n_shared; i++) {
        double carriers = (double)background->carriers[shared[i]] / ONE_CHAIN;
        double own = MAX((carriers + PRIOR_MUTATIONS / LIKELY_SUBSTITUTIONS) * per_mutation,
                         carriers * per_chain);
        chance *= MIN(own, 1) * (fewer - i) / (i + 1);
    }
    return (Sharing){-log(chance), fewer + more - 2 * n_shared};
}
