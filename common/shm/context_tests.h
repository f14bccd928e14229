/* Do the sites of one context have higher values than those of another? */
#ifndef IGSIEVE_SHM_CONTEXT_TESTS_H
#define IGSIEVE_SHM_CONTEXT_TESTS_H

#include "shm/contexts.h"
#include "shm/scored_sites.h"
#include "stats/mann_whitney.h"

/* A site that fits both contexts counts for the one with fewer sites, so that a context can be
 * tested against the rest of a wider one; if they have equally many, for neither. */
RankTest contexts_compare(const ScoredList *sites, const ShmContext *higher,
                          const ShmContext *lower, Strand strand);

#endif
