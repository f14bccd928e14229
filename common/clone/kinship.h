/* Shared V mutations as evidence of common descent. clonecall(1) describes the method. */
#ifndef IGSIEVE_CLONE_KINSHIP_H
#define IGSIEVE_CLONE_KINSHIP_H

#include "clone/buckets.h"
#include "clone/distances.h"

/* Unrelated light chains often have one junction, so that linking them takes mutations. */
static inline bool needs_mutations(Locus locus)
{
    return locus == LOCUS_IGK || locus == LOCUS_IGL;
}

/* Joins and splits the clones that junctions gave. `clones` has, for each chain, the place in
 * buckets->chains of its clone's first member. Every bucket has been through bucket_open(). */
void revise_by_kinship(const Chains *chains, const Buckets *buckets, const Distances *distances,
                       uint32_t *clones);

#endif
