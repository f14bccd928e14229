#include "clone/crowding.h"

#include "base/mem.h"

/* A bucket is crowded if this many junctions just miss a link. Without them, a rise in the pairs
 * is only the luck of a few clones. */
enum { CROWD = 5, NEAR_MISS = 2 };

typedef struct {
    uint32_t *first;
    uint64_t pairs; /* of junctions in one cluster */
} Linkage;

static Linkage count_pairs(uint32_t *first, size_t count)
{
    Linkage linkage = {first};
    uint32_t *sizes = xcalloc(count, sizeof *sizes);
    for (size_t i = 0; i < count; i++)
        linkage.pairs += sizes[linkage.first[i]]++;
    free(sizes);
    return linkage;
}

static bool is_crowded(const uint32_t *by_nearest, unsigned radius)
{
    uint32_t near_misses = by_nearest ? 0 : CROWD;
    for (unsigned beyond = 1; by_nearest && beyond <= NEAR_MISS; beyond++)
        near_misses += radius + beyond < HAMMING_FAR ? by_nearest[radius + beyond] : 0;
    return radius > 1 && near_misses >= CROWD;
}

uint32_t *link_without_chaining(HammingSet *set, size_t count, const uint32_t *by_nearest,
                                unsigned *radius)
{
    if (!is_crowded(by_nearest, *radius))
        return hamming_link(set, *radius);
    Linkage kept = count_pairs(hamming_link(set, *radius), count);
    Linkage below = count_pairs(hamming_relink(set, kept.first, *radius - 1), count);
    while (kept.pairs > below.pairs && is_crowded(by_nearest, *radius)) {
        Linkage lowest = count_pairs(hamming_relink(set, below.first, *radius - 2), count);
        if (kept.pairs - below.pairs <= below.pairs - lowest.pairs) {
            free(lowest.first);
            break;
        }
        free(kept.first);
        kept = below;
        below = lowest;
        --*radius;
    }
    free(below.first);
    return kept.first;
}
