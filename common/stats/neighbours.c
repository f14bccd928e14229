#include "stats/neighbours.h"

#include "base/threads.h"
#include "stats/points_kernel.h"

#include <math.h>

typedef struct {
    const float *values;
    size_t count, dimensions, k;
    float *blocks, *centre_blocks;
    Neighbour *found;
} Index;

/* Replaces the root of a heap that has the farthest there. */
static void replace_farthest(Neighbour *heap, size_t size, Neighbour item)
{
    size_t at = 0;
    for (size_t child = 1; child < size; child = 2 * at + 1) {
        child += child + 1 < size && heap[child + 1].value > heap[child].value;
        if (heap[child].value <= item.value)
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = item;
}

static void clear_heap(Neighbour *heap, size_t size)
{
    for (size_t i = 0; i < size; i++)
        heap[i] = (Neighbour){INFINITY};
}

/* Offers the heap one block of `count` points in all, except point `skipped`. */
static void offer_block(const float *query, size_t dimensions, const float *blocks, size_t block,
                        size_t count, size_t skipped, Neighbour *heap, size_t size)
{
    float distances[POINT_BLOCK];
    size_t first = block * POINT_BLOCK, lanes = MIN(POINT_BLOCK, count - first);
    KERNEL_CALL(block_squared_euclidean)
    (query, 1, dimensions, blocks + first * dimensions, distances);
    float farthest = heap[0].value;
    int nearer = 0;
    for (size_t lane = 0; lane < POINT_BLOCK; lane++)
        nearer += distances[lane] < farthest;
    for (size_t lane = 0; nearer && lane < lanes; lane++)
        if (distances[lane] < heap[0].value && first + lane != skipped)
            replace_farthest(heap, size, (Neighbour){distances[lane], (uint32_t)(first + lane)});
}

static void search_block(void *context, size_t own, size_t worker)
{
    (void)worker;
    const Index *index = context;
    size_t width = index->dimensions, n_blocks = count_blocks(index->count, POINT_BLOCK);
    size_t n_probes = MIN(PROBED_BLOCKS, n_blocks);
    for (size_t point = own * POINT_BLOCK; point < MIN((own + 1) * POINT_BLOCK, index->count);
         point++) {
        const float *query = index->values + point * width;
        Neighbour probes[PROBED_BLOCKS], *heap = index->found + point * index->k;
        clear_heap(probes, PROBED_BLOCKS);
        /* Starting from the point's own part of the tree fills the heaps with near items early. */
        for (size_t i = 0, n = count_blocks(n_blocks, POINT_BLOCK); i < n; i++)
            offer_block(query, width, index->centre_blocks, (i + own / POINT_BLOCK) % n, n_blocks,
                        SIZE_MAX, probes, n_probes);
        clear_heap(heap, index->k);
        offer_block(query, width, index->blocks, own, index->count, point, heap, index->k);
        for (size_t i = n_probes; i-- > 0;)
            if (probes[i].point != own)
                offer_block(query, width, index->blocks, probes[i].point, index->count, point, heap,
                            index->k);
    }
}

Neighbour *neighbours_find(const float *values, size_t count, size_t dimensions, size_t k)
{
    size_t n_blocks = count_blocks(count, POINT_BLOCK);
    float *centres = xcalloc(n_blocks * dimensions, sizeof *centres);
    for (size_t i = 0; i < count; i++) {
        size_t block = i / POINT_BLOCK, size = MIN(POINT_BLOCK, count - block * POINT_BLOCK);
        for (size_t d = 0; d < dimensions; d++)
            centres[block * dimensions + d] += values[i * dimensions + d] / (float)size;
    }
    Index index = {values,
                   count,
                   dimensions,
                   k,
                   points_in_blocks(values, count, dimensions),
                   points_in_blocks(centres, n_blocks, dimensions),
                   xmalloc(count * k, sizeof(Neighbour))};
    parallel_for(n_blocks, search_block, &index);
    free(centres);
    free(index.blocks);
    free(index.centre_blocks);
    return index.found;
}
