#include "shm/context_tests.h"

RankTest contexts_compare(const ScoredList *sites, const ShmContext *higher,
                          const ShmContext *lower, Strand strand)
{
    double excess = 0; /* of sites that fit `higher` over those that fit `lower` */
    for (const ScoredSite *at = sites->at; at < sites->at + sites->len; at++)
        excess += at->copies * (context_matches(higher, &at->site, strand) -
                                context_matches(lower, &at->site, strand));
    VEC(Observation) observations = {0};
    for (const ScoredSite *at = sites->at; at < sites->at + sites->len; at++) {
        bool first = context_matches(higher, &at->site, strand);
        bool second = context_matches(lower, &at->site, strand);
        if (first != second || (first && excess != 0))
            vec_push(&observations,
                     (Observation){at->value, at->copies, first && (!second || excess < 0)});
    }
    RankTest test = mann_whitney(observations.at, observations.len);
    vec_free(&observations);
    return test;
}
