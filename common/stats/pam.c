/* One pass over the distances prices every swap (FastPAM1: Schubert and Rousseeuw 2019), so the
 * swaps are the original algorithm's. A price is a sum over the points, and after a move only those
 * that it touched are counted again. Distances here are sums over the dimensions, not means. */
#include "stats/pam.h"

#include "base/diag.h"
#include "base/threads.h"
#include "stats/points_kernel.h"

#include <math.h>
#include <string.h>

/* A smaller gain, as a share of the cost, is rounding. */
static const double LEAST_GAIN = 1e-11;

typedef struct {
    double cost;
    uint32_t point, replaced;
} MedoidMove;

typedef struct {
    const Points *points;
    float *scaled, *blocks;
    size_t n_blocks;
    bool swapping;

    uint32_t *medoids;
    size_t n_medoids;
    float *to_medoid; /* a row of n_blocks * POINT_BLOCK for each */
    bool *is_medoid;
    Standing *standings, *priced; /* now, and as the prices have them */
    uint32_t *touched, n_touched; /* the points to count again */
    bool afresh;                  /* they are all the points, and the prices start from 0 */
    double *prices; /* for each block: `joined`, then `removal`, of block_swap_costs() */
    size_t clusters;
    MedoidMove *moves; /* the best of each block */
} MedoidSearch;

static void measure(const MedoidSearch *search, size_t point, size_t block, float *distances)
{
    size_t width = search->points->dimensions;
    const float *others = search->blocks + block * width * POINT_BLOCK;
    WIDE_KERNEL_CALL(block_distances)
    (search->scaled + point * width, width, others, false, distances);
}

static void price_block(void *context, size_t block, size_t worker)
{
    (void)worker;
    const MedoidSearch *search = context;
    size_t count = search->points->count;
    double *joined = search->prices + block * (1 + search->clusters) * POINT_BLOCK;
    double *removal = search->swapping ? joined + POINT_BLOCK : NULL;
    if (search->afresh)
        memset(joined, 0, (1 + search->n_medoids) * POINT_BLOCK * sizeof *joined);
    for (size_t i = 0; i < search->n_touched; i++) {
        uint32_t point = search->touched[i];
        double copies = search->points->copies[point];
        _Alignas(64) float distances[POINT_BLOCK];
        measure(search, point, block, distances);
        if (!search->afresh)
            WIDE_KERNEL_CALL(block_swap_costs)
        (distances, &search->priced[point], -copies, joined, removal);
        WIDE_KERNEL_CALL(block_swap_costs)
        (distances, &search->standings[point], copies, joined, removal);
    }
    MedoidMove best = {INFINITY};
    for (size_t lane = 0; lane < POINT_BLOCK; lane++) {
        size_t point = block * POINT_BLOCK + lane;
        if (point >= count || search->is_medoid[point])
            continue;
        for (size_t medoid = 0; medoid < (removal ? search->n_medoids : 1); medoid++) {
            double cost = joined[lane] + (removal ? removal[medoid * POINT_BLOCK + lane] : 0);
            if (cost < best.cost)
                best = (MedoidMove){cost, (uint32_t)point, (uint32_t)medoid};
        }
    }
    search->moves[block] = best;
}

static void list_touched(MedoidSearch *search, bool afresh)
{
    size_t count = search->points->count;
    search->afresh = afresh;
    search->n_touched = 0;
    for (uint32_t i = 0; i < count; i++) {
        Standing now = search->standings[i], then = search->priced[i];
        if (afresh || now.nearest != then.nearest ||
            (search->swapping && (now.second != then.second || now.medoid != then.medoid)))
            search->touched[search->n_touched++] = i;
    }
    /* A point that is counted again is first taken out, which costs as much. */
    if (!afresh && 2 * (size_t)search->n_touched > count)
        list_touched(search, true);
}

static MedoidMove best_move(MedoidSearch *search, bool first)
{
    list_touched(search, first);
    parallel_for(search->n_blocks, price_block, search);
    memcpy(search->priced, search->standings, search->points->count * sizeof(Standing));
    MedoidMove best = search->moves[0];
    for (size_t block = 1; block < search->n_blocks; block++)
        if (search->moves[block].cost < best.cost)
            best = search->moves[block];
    return best;
}

/* Makes `point` medoid number `medoid`, and returns the cost. */
static double place_medoid(MedoidSearch *search, size_t medoid, uint32_t point)
{
    size_t stride = search->n_blocks * POINT_BLOCK;
    search->medoids[medoid] = point;
    search->is_medoid[point] = true;
    for (size_t block = 0; block < search->n_blocks; block++)
        measure(search, point, block, search->to_medoid + medoid * stride + block * POINT_BLOCK);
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

static void describe(const MedoidSearch *search, Membership *members)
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

void pam_cluster(const Points *points, size_t clusters, Membership *members)
{
    size_t count = points->count;
    clusters = MIN(clusters, count);
    if (!clusters)
        return;
    MedoidSearch search = {points, points_rescaled(points, true), .clusters = clusters};
    search.blocks = points_in_blocks(search.scaled, count, points->dimensions);
    search.n_blocks = count_blocks(count, POINT_BLOCK);
    search.touched = xmalloc(count, sizeof *search.touched);
    search.medoids = xcalloc(clusters, sizeof *search.medoids);
    search.to_medoid = xmalloc(clusters * search.n_blocks * POINT_BLOCK, sizeof(float));
    search.is_medoid = xcalloc(count, sizeof *search.is_medoid);
    search.standings = xmalloc(count, sizeof *search.standings);
    search.priced = xcalloc(count, sizeof *search.priced);
    search.prices = xcalloc_aligned(search.n_blocks * (1 + clusters) * POINT_BLOCK, sizeof(double));
    search.moves = xmalloc(search.n_blocks, sizeof *search.moves);
    for (size_t i = 0; i < count; i++)
        search.standings[i] = (Standing){INFINITY, INFINITY};

    double cost = 0;
    while (search.n_medoids < clusters) {
        uint32_t point = best_move(&search, search.n_medoids == 0).point;
        cost = place_medoid(&search, search.n_medoids++, point);
        progress("medoids", search.n_medoids, clusters);
    }
    search.swapping = true;
    for (uint64_t swaps = 1;; swaps++) {
        MedoidMove move = best_move(&search, swaps == 1);
        if (move.cost >= cost * (1 - LEAST_GAIN))
            break;
        search.is_medoid[search.medoids[move.replaced]] = false;
        cost = place_medoid(&search, move.replaced, move.point);
        progress("swaps", swaps, 0);
    }
    describe(&search, members);

    free(search.scaled);
    free(search.blocks);
    free(search.medoids);
    free(search.to_medoid);
    free(search.is_medoid);
    free(search.standings);
    free(search.priced);
    free(search.touched);
    free(search.prices);
    free(search.moves);
}
