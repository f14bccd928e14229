#include "stats/points_kernel.h"

void KERNEL(block_distances)(const float *point, size_t dimensions, const float *block,
                             bool squared, float *distances)
{
    typedef float Lanes __attribute__((vector_size(KERNEL_VECTOR_BYTES), aligned(4), may_alias));
    typedef int32_t Bits __attribute__((vector_size(KERNEL_VECTOR_BYTES)));
    enum { VECTORS = POINT_BLOCK * sizeof(float) / sizeof(Lanes) };
    Lanes sums[VECTORS] = {{0}};
    for (size_t d = 0; d < dimensions; d++) {
#pragma GCC unroll 16
        for (size_t v = 0; v < VECTORS; v++) {
            Lanes apart = ((const Lanes *)(block + d * POINT_BLOCK))[v] - point[d];
            if (squared)
                sums[v] += apart * apart;
            else
                sums[v] += (Lanes)((Bits)apart & INT32_MAX);
        }
    }
#pragma GCC unroll 16
    for (size_t v = 0; v < VECTORS; v++)
        ((Lanes *)distances)[v] = sums[v];
}

void KERNEL(block_swap_costs)(const float *restrict distances, const Standing *standing,
                              double weight, double *restrict joined, double *restrict removal)
{
    double nearest = standing->nearest, second = standing->second;
    for (size_t lane = 0; lane < POINT_BLOCK; lane++)
        joined[lane] += weight * MIN((double)distances[lane], nearest);
    if (!removal)
        return;
    removal += (size_t)standing->medoid * POINT_BLOCK;
    for (size_t lane = 0; lane < POINT_BLOCK; lane++) {
        double distance = distances[lane], kept = MIN(distance, nearest);
        removal[lane] += weight * (MIN(distance, second) - kept);
    }
}
