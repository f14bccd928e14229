#include "stats/affinities.h"

#include "base/threads.h"
#include "stats/points_kernel.h"

#include <math.h>
#include <string.h>

typedef struct {
    const float *values;
    size_t count, dimensions, k;
    float *blocks, *centre_blocks;
    PointValue *found;
} NeighbourSearch;

/* Keeps the nearest `wanted` of the points offered, by discarding the others now and then. */
typedef struct {
    size_t wanted, count;
    float bound; /* so many are known to be at least this near */
    PointValue items[2 * MAX_NEIGHBOURS + 2 * POINT_BLOCK];
} Nearest;

static void start_nearest(Nearest *nearest, size_t wanted)
{
    nearest->wanted = wanted;
    nearest->count = 0;
    nearest->bound = INFINITY;
}

static void discard_far(Nearest *nearest)
{
    select_rank(nearest->items, (ptrdiff_t)nearest->count, (ptrdiff_t)nearest->wanted - 1);
    nearest->count = nearest->wanted;
    nearest->bound = nearest->items[nearest->wanted - 1].value;
}

/* Offers one block of `count` points in all, except point `skipped`. */
static void offer_block(const float *query, size_t dimensions, const float *blocks, size_t block,
                        size_t count, size_t skipped, Nearest *nearest)
{
    float distances[POINT_BLOCK], bound = nearest->bound;
    size_t first = block * POINT_BLOCK, lanes = MIN(POINT_BLOCK, count - first);
    WIDE_KERNEL_CALL(block_distances)
    (query, dimensions, blocks + first * dimensions, true, distances);
    int nearer = 0;
    for (size_t lane = 0; lane < POINT_BLOCK; lane++)
        nearer += distances[lane] < bound;
    if (!nearer)
        return;
    if (skipped >= first && skipped < first + lanes)
        distances[skipped - first] = INFINITY;
    size_t held = nearest->count;
    for (size_t lane = 0; lane < lanes; lane++) {
        nearest->items[held] = (PointValue){distances[lane], (uint32_t)(first + lane)};
        held += distances[lane] < bound;
    }
    nearest->count = held;
    if (held > 2 * nearest->wanted)
        discard_far(nearest);
}

static void search_block(void *context, size_t own, size_t worker)
{
    (void)worker;
    enum { FIRST_PROBES = 6 };
    const NeighbourSearch *index = context;
    size_t width = index->dimensions, n_blocks = count_blocks(index->count, POINT_BLOCK);
    Nearest probes, nearest;
    for (size_t point = own * POINT_BLOCK; point < MIN((own + 1) * POINT_BLOCK, index->count);
         point++) {
        const float *query = index->values + point * width;
        start_nearest(&probes, MIN(PROBED_BLOCKS, n_blocks));
        /* Both searches start near the point, which makes their bounds tight early. */
        for (size_t i = 0, n = count_blocks(n_blocks, POINT_BLOCK); i < n; i++)
            offer_block(query, width, index->centre_blocks, (i + own / POINT_BLOCK) % n, n_blocks,
                        SIZE_MAX, &probes);
        discard_far(&probes);
        select_rank(probes.items, (ptrdiff_t)probes.count,
                    MIN(FIRST_PROBES, (ptrdiff_t)probes.count - 1));
        start_nearest(&nearest, index->k);
        offer_block(query, width, index->blocks, own, index->count, point, &nearest);
        for (size_t i = 0; i < probes.count; i++)
            if (probes.items[i].point != own)
                offer_block(query, width, index->blocks, probes.items[i].point, index->count, point,
                            &nearest);
        discard_far(&nearest);
        memcpy(index->found + point * index->k, nearest.items, index->k * sizeof(PointValue));
    }
}

PointValue *neighbours_find(const float *values, size_t count, size_t dimensions, size_t k)
{
    size_t n_blocks = count_blocks(count, POINT_BLOCK);
    float *centres = xcalloc(n_blocks * dimensions, sizeof *centres);
    for (size_t i = 0; i < count; i++) {
        size_t block = i / POINT_BLOCK, size = MIN(POINT_BLOCK, count - block * POINT_BLOCK);
        for (size_t d = 0; d < dimensions; d++)
            centres[block * dimensions + d] += values[i * dimensions + d] / (float)size;
    }
    NeighbourSearch index = {values,
                             count,
                             dimensions,
                             k,
                             points_in_blocks(values, count, dimensions),
                             points_in_blocks(centres, n_blocks, dimensions),
                             xmalloc_aligned(count * k, sizeof(PointValue))};
    parallel_for(n_blocks, search_block, &index);
    free(centres);
    free(index.blocks);
    free(index.centre_blocks);
    return index.found;
}
