#include "stats/points_kernel.h"

static inline __attribute__((always_inline)) void
block_distances(const float *points, size_t count, size_t dimensions, const float *restrict block,
                float *restrict distances, bool squared)
{
    typedef float Lanes __attribute__((vector_size(32), aligned(4), may_alias));
    typedef int32_t Bits __attribute__((vector_size(32)));
    enum { VECTORS = POINT_BLOCK * sizeof(float) / sizeof(Lanes) };
    for (size_t i = 0; i < count; i++) {
        Lanes sums[VECTORS] = {{0}};
        for (size_t d = 0; d < dimensions; d++) {
            const Lanes *others = (const Lanes *)(block + d * POINT_BLOCK);
#pragma GCC unroll 8
            for (size_t v = 0; v < VECTORS; v++) {
                Lanes apart = others[v] - points[i * dimensions + d];
                if (squared)
                    sums[v] += apart * apart;
                else
                    sums[v] += (Lanes)((Bits)apart & INT32_MAX);
            }
        }
#pragma GCC unroll 8
        for (size_t v = 0; v < VECTORS; v++)
            ((Lanes *)(distances + i * POINT_BLOCK))[v] = sums[v];
    }
}

void KERNEL(block_manhattan)(const float *points, size_t count, size_t dimensions,
                             const float *block, float *distances)
{
    block_distances(points, count, dimensions, block, distances, false);
}

void KERNEL(block_squared_euclidean)(const float *points, size_t count, size_t dimensions,
                                     const float *block, float *distances)
{
    block_distances(points, count, dimensions, block, distances, true);
}

void KERNEL(block_swap_costs)(const float *restrict distances, const Standing *standings,
                              const double *copies, size_t count, double *restrict joined,
                              double *restrict removal)
{
    for (size_t i = 0; i < count; i++, distances += POINT_BLOCK) {
        double nearest = standings[i].nearest, second = standings[i].second, weight = copies[i];
        if (!removal) {
            for (size_t lane = 0; lane < POINT_BLOCK; lane++)
                joined[lane] += weight * MIN((double)distances[lane], nearest);
            continue;
        }
        double *own = removal + (size_t)standings[i].medoid * POINT_BLOCK;
        for (size_t lane = 0; lane < POINT_BLOCK; lane++) {
            double distance = distances[lane], kept = MIN(distance, nearest);
            joined[lane] += weight * kept;
            own[lane] += weight * (MIN(distance, second) - kept);
        }
    }
}
