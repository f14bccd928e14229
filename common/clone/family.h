/* One bucket's chains, as their mutations are weighed. Members are numbered by their place in it.
 */
#ifndef IGSIEVE_CLONE_FAMILY_H
#define IGSIEVE_CLONE_FAMILY_H

#include "clone/chains.h"

enum { V_BASES = 288 }; /* before the junction, in a usual V */

typedef struct {
    const ChainKind *kind;
    const Chain *all; /* the table's */
    const uint32_t *chains;
    const Mutations *const *mutations;
    size_t count;
    size_t gene_clusters; /* of junctions, in all buckets of its V gene */
    unsigned radius;      /* mismatches that the threshold allows */
} Family;

static inline const char *member_junction(const Family *family, uint32_t member)
{
    return family->all[family->chains[member]].junction;
}

static inline unsigned junction_distance(const Family *family, uint32_t one, uint32_t other)
{
    const char *ours = member_junction(family, one), *theirs = member_junction(family, other);
    unsigned distance = 0;
    for (size_t i = 0; i < family->kind->length; i++)
        distance += ours[i] != theirs[i];
    return distance;
}

#endif
