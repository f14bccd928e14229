/* How likely unrelated chains of one V gene are to share mutations. Hot spots, convergent selection
 * and alleles that the germline set lacks all show as substitutions that many buckets have. */
#ifndef IGSIEVE_CLONE_BACKGROUND_H
#define IGSIEVE_CLONE_BACKGROUND_H

#include "clone/mutations.h"

#define ONE_CHAIN (1LL << 30) /* whole numbers, so that taking a bucket away is exact */

/* Each bucket counts as one chain, so that no clone sways it. Empty when zeroed. */
typedef struct {
    int64_t carriers[N_SUBSTITUTIONS], mutations; /* in fractions of a chain */
    int64_t buckets;
} Background;

/* Adds a sample of a bucket's chains, or takes it away if `sign` is -1. Any may be NULL. */
void background_count(Background *background, const Mutations *const *chains, size_t count,
                      int sign);

/* Is the substitution so common that it is likelier to be germline? */
static inline bool background_is_usual(const Background *background, Substitution substitution)
{
    enum { ONE_IN = 4 };
    return ONE_IN * background->carriers[substitution] > (background->buckets + ONE_IN) * ONE_CHAIN;
}

typedef struct {
    double evidence;   /* -ln of the chance that unrelated chains share as much */
    unsigned unshared; /* mutations that just one has */
} Sharing;

Sharing background_weigh(const Background *background, const Mutations *one,
                         const Mutations *other);

#endif
