/* Recurring motifs in attributions, after TF-MoDISco (Shrikumar et al. 2018). Seqlets, the
 * stretches of k-mers that matter most to a model, are aligned and clustered by the likeness of
 * their attributions. The strands are kept apart. */
#ifndef IGSIEVE_SHM_EXPLAIN_MOTIFS_H
#define IGSIEVE_SHM_EXPLAIN_MOTIFS_H

#include "shm/explain/scored_sites.h"

/* Aligned stretches, summed. Empty when zeroed. */
typedef struct {
    int width, sign;
    double members;
    double counts[SHM_CONTEXT][4], attributions[SHM_CONTEXT][4];
    /* How many stretches start at each place among their site's bases, SHM_CONTEXT added. */
    double starts[2 * SHM_CONTEXT];
} Motif;

typedef VEC(Motif) MotifList;

/* Adds motif->width bases from `start`, which may lie outside the site's bases. */
void motif_add(Motif *motif, const ScoredSite *site, int start, double copies);

/* Copies count once. Motifs that raise the output come first, and within a sign the largest. */
MotifList motifs_find(const ScoredSite *sites, size_t count, int width, const MotifRecipe *recipe);

#endif
