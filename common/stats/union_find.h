/* Disjoint sets over 0 .. count - 1. A set's root is its least member, whatever the join order. */
#ifndef IGSIEVE_STATS_UNION_FIND_H
#define IGSIEVE_STATS_UNION_FIND_H

#include "base/mem.h"

#include <stdint.h>

/* Release with free(). */
static inline uint32_t *sets_new(size_t count)
{
    uint32_t *parent = xmalloc(count, sizeof *parent);
    for (size_t i = 0; i < count; i++)
        parent[i] = (uint32_t)i;
    return parent;
}

static inline uint32_t sets_root(uint32_t *parent, uint32_t member)
{
    while (parent[member] != member)
        member = parent[member] = parent[parent[member]];
    return member;
}

static inline void sets_join(uint32_t *parent, uint32_t one, uint32_t other)
{
    one = sets_root(parent, one);
    other = sets_root(parent, other);
    parent[MAX(one, other)] = MIN(one, other);
}

#endif
