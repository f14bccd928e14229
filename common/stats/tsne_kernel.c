#include "stats/tsne_kernel.h"

#include <simde/x86/avx2.h>

/* An edge's other place moves as one 64-bit word. */
static inline double place_word(const Place *places, uint32_t edge)
{
    double word;
    memcpy(&word, places + edge % EDGE_POINTS, sizeof word);
    return word;
}

static inline simde__m256 four_places(const Place *places, const uint32_t *edges)
{
    return simde_mm256_castpd_ps(
        simde_mm256_setr_pd(place_word(places, edges[0]), place_word(places, edges[1]),
                            place_word(places, edges[4]), place_word(places, edges[5])));
}

Place KERNEL(tsne_attraction)(Place from, const Place *places, const uint32_t *edges, size_t count)
{
    typedef float Lanes __attribute__((vector_size(32)));
    typedef uint32_t Words __attribute__((vector_size(32), aligned(4), may_alias));
    enum { EVEN_LANES = 0x88, ODD_LANES = 0xdd, AHEAD = 512 };
    Lanes sum_x = {0}, sum_y = {0};
    for (size_t i = 0; i < count; i += EDGE_LANES) {
        simde__m256 low = four_places(places, edges + i);
        simde__m256 high = four_places(places, edges + i + 2);
        Lanes x = from.x - (Lanes)simde_mm256_shuffle_ps(low, high, EVEN_LANES);
        Lanes y = from.y - (Lanes)simde_mm256_shuffle_ps(low, high, ODD_LANES);
        Words bits = (*(const Words *)(edges + i) & (uint32_t)-EDGE_POINTS) >> AFFINITY_SHIFT;
        __builtin_prefetch(edges + i + AHEAD);
        Lanes pull = (Lanes)(bits | AFFINITY_HIGH_BITS) / (1 + x * x + y * y);
        sum_x += pull * x;
        sum_y += pull * y;
    }
    Place sum = {0};
    for (size_t lane = 0; lane < EDGE_LANES; lane++) {
        sum.x += sum_x[lane];
        sum.y += sum_y[lane];
    }
    return sum;
}

void KERNEL(tsne_repulsion)(const Body *points, const Body *bodies, const uint32_t *listed,
                            size_t count, Repulsion *sums)
{
    typedef float Lanes __attribute__((vector_size(KERNEL_VECTOR_BYTES)));
    enum { LANES = sizeof(Lanes) / sizeof(float) };
    for (size_t first = 0; first < LEAF_POINTS; first += LANES) {
        Lanes own_x = {0}, own_y = {0}, sum_x = {0}, sum_y = {0}, sum_weight = {0};
        for (size_t lane = 0; lane < LANES; lane++) {
            own_x[lane] = points[first + lane].place.x;
            own_y[lane] = points[first + lane].place.y;
        }
        for (size_t i = 0; i < count; i++) {
            const Body *body = &bodies[listed[i]];
            Lanes x = own_x - body->place.x, y = own_y - body->place.y;
            Lanes w = 1 / (1 + x * x + y * y), weight = w * body->mass, push = weight * w;
            sum_weight += weight;
            sum_x += push * x;
            sum_y += push * y;
        }
        memcpy(sums->x + first, &sum_x, sizeof(Lanes));
        memcpy(sums->y + first, &sum_y, sizeof(Lanes));
        memcpy(sums->weight + first, &sum_weight, sizeof(Lanes));
    }
}
