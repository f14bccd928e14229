/* How far a family's junction clusters are believed. `first` gives, for each member, the first of
 * its cluster; `parent` holds the clones so far, as in stats/union_find.h. */
#ifndef IGSIEVE_CLONE_CLUSTERS_H
#define IGSIEVE_CLONE_CLUSTERS_H

#include "clone/family.h"

/* For heavy chains. Cuts chance links out of `first`, and joins the clusters whose junctions are
 * proof enough of one clone. Returns whether any other is left. */
bool clusters_trust(const Family *family, uint32_t *first, uint32_t *parent);

/* For light chains. Dissolves the clusters that unrelated chains could fill, given how many their V
 * gene has. Returns whether any is left. */
bool clusters_keep_expanded(const Family *family, uint32_t *first);

/* Once kin are joined. A cluster's lineages, which are sets of two or more well-mutated kin, stay
 * apart; its other members go with the largest. */
void clusters_rejoin(const Family *family, const uint32_t *first, uint32_t *parent);

#endif
