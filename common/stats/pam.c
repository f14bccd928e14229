/* One pass over the distances prices every swap (FastPAM1: Schubert and Rousseeuw 2019), so the
 * swaps are the original algorithm's. Distances here are sums over the dimensions, not means. */
#include "stats/pam.h"

#include "base/diag.h"
#include "base/threads.h"
#include "stats/points_kernel.h"

#include <math.h>

enum { TILE = 64 }; /* the points whose distances to a block are held at once */

/* A smaller gain, as a share of the cost, is rounding. */
static const double LEAST_GAIN = 1e-11;

typedef struct {
    double cost;
    uint32_t point, replaced;
} Move;

typedef struct {
    const Points *points;
    float *scaled, *blocks;
    size_t n_blocks;
    float *cache; /* every point's distances to each of the first `n_cached` blocks */
    size_t n_cached;
    bool cache_filled, swapping;

    uint32_t *medoids;
    size_t n_medoids;
    float *to_medoid; /* a row of n_blocks * POINT_BLOCK for each */
    bool *is_medoid;
    Standing *standings;
    Move *moves; /* the best of each block */
} Search;

static void price_block(void *context, size_t block, size_t worker)
{
    (void)worker;
    const Search *search = context;
    size_t count = search->points->count, width = search->points->dimensions;
    double joined[POINT_BLOCK] = {0};
    double *removal =
        search->swapping ? xcalloc(search->n_medoids * POINT_BLOCK, sizeof *removal) : NULL;
    float tile[TILE * POINT_BLOCK];
    bool cached = block < search->n_cached;
    for (size_t first = 0; first < count; first += TILE) {
        size_t size = MIN(TILE, count - first);
        float *distances = cached ? search->cache + (block * count + first) * POINT_BLOCK : tile;
        if (!cached || !search->cache_filled)
            KERNEL_CALL(block_manhattan)
        (search->scaled + first * width, size, width, search->blocks + block * width * POINT_BLOCK,
         distances);
        KERNEL_CALL(block_swap_costs)
        (distances, search->standings + first, search->points->copies + first, size, joined,
         removal);
    }
    Move best = {INFINITY};
    for (size_t lane = 0; lane < POINT_BLOCK; lane++) {
        size_t point = block * POINT_BLOCK + lane;
        if (point >= count || search->is_medoid[point])
            continue;
        for (size_t medoid = 0; medoid < (removal ? search->n_medoids : 1); medoid++) {
            double cost = joined[lane] + (removal ? removal[medoid * POINT_BLOCK + lane] : 0);
            if (cost < best.cost)
                best = (Move){cost, (uint32_t)point, (uint32_t)medoid};
        }
    }
    search->moves[block] = best;
    free(removal);
}

static Move best_move(Search *search)
{
    enum { WORTH_THREADS = 8 };
    if (search->n_blocks >= WORTH_THREADS)
        parallel_for(search->n_blocks, price_block, search);
    else
        for (size_t block = 0; block < search->n_blocks; block++)
            price_block(search, block, 0);
    search->cache_filled = true;
    Move best = search->moves[0];
    for (size_t block = 1; block < search->n_blocks; block++)
        if (search->moves[block].cost < best.cost)
            best = search->moves[block];
    return best;
}

/* Makes `point` medoid number `medoid`, and returns the cost. */
static double place_medoid(Search *search, size_t medoid, uint32_t point)
{
    size_t width = search->points->dimensions, stride = search->n_blocks * POINT_BLOCK;
    search->medoids[medoid] = point;
    search->is_medoid[point] = true;
    for (size_t first = 0; first < stride; first += POINT_BLOCK)
        KERNEL_CALL(block_manhattan)
    (search->scaled + point * width, 1, width, search->blocks + first * width,
     search->to_medoid + medoid * stride + first);
    double cost = 0;
    for (size_t i = 0; i < search->points->count; i++) {
        Standing standing = {INFINITY, INFINITY};
        for (uint32_t other = 0; other < search->n_medoids; other++) {
            float distance = search->to_medoid[other * stride + i];
            if (distance < standing.nearest || search->medoids[other] == i)
                standing = (Standing){distance, standing.nearest, other};
            else
                standing.second = MIN(standing.second, distance);
        }
        search->standings[i] = standing;
        cost += search->points->copies[i] * standing.nearest;
    }
    return cost;
}

static void describe(const Search *search, Membership *members)
{
    const Points *points = search->points;
    double sizes[MAX_PAM_CLUSTERS] = {0};
    uint32_t ranks[MAX_PAM_CLUSTERS] = {0};
    for (size_t i = 0; i < points->count; i++)
        sizes[search->standings[i].medoid] += points->copies[i];
    for (size_t one = 0; one < search->n_medoids; one++)
        for (size_t other = 0; other < search->n_medoids; other++)
            ranks[one] += sizes[other] == sizes[one] ? search->medoids[other] < search->medoids[one]
                                                     : sizes[other] > sizes[one];
    for (size_t i = 0; i < points->count; i++)
        members[i] = (Membership){ranks[search->standings[i].medoid], search->is_medoid[i],
                                  search->standings[i].nearest / (double)points->dimensions};
}

void pam_cluster(const Points *points, size_t clusters, size_t cache_bytes, Membership *members)
{
    size_t count = points->count;
    clusters = MIN(clusters, count);
    if (!clusters)
        return;
    Search search = {points, points_rescaled(points, true)};
    search.blocks = points_in_blocks(search.scaled, count, points->dimensions);
    search.n_blocks = count_blocks(count, POINT_BLOCK);
    search.n_cached = MIN(search.n_blocks, cache_bytes / (count * POINT_BLOCK * sizeof(float)));
    search.cache = xcalloc_aligned(search.n_cached * count * POINT_BLOCK + 1, sizeof(float));
    search.medoids = xcalloc(clusters, sizeof *search.medoids);
    search.to_medoid = xmalloc(clusters * search.n_blocks * POINT_BLOCK, sizeof(float));
    search.is_medoid = xcalloc(count, sizeof *search.is_medoid);
    search.standings = xmalloc(count, sizeof *search.standings);
    search.moves = xmalloc(search.n_blocks, sizeof *search.moves);
    for (size_t i = 0; i < count; i++)
        search.standings[i] = (Standing){INFINITY, INFINITY};

    double cost = 0;
    while (search.n_medoids < clusters) {
        uint32_t point = best_move(&search).point;
        cost = place_medoid(&search, search.n_medoids++, point);
        progress("medoids", search.n_medoids, clusters);
    }
    search.swapping = true;
    for (uint64_t swaps = 1;; swaps++) {
        Move move = best_move(&search);
        if (move.cost >= cost * (1 - LEAST_GAIN))
            break;
        search.is_medoid[search.medoids[move.replaced]] = false;
        cost = place_medoid(&search, move.replaced, move.point);
        progress("swaps", swaps, 0);
    }
    describe(&search, members);

    free(search.scaled);
    free(search.blocks);
    free(search.cache);
    free(search.medoids);
    free(search.to_medoid);
    free(search.is_medoid);
    free(search.standings);
    free(search.moves);
}
