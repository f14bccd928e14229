#include "stats/tsne_kernel.h"

#include <simde/x86/avx2.h>
#include <string.h>

typedef float Lanes __attribute__((vector_size(32)));

/* A place moves as one 64-bit word. */
static inline double word_of(const Place *place)
{
    double word;
    memcpy(&word, place, sizeof word);
    return word;
}

static inline simde__m256 four_places(const Place *places, const uint32_t *others)
{
    return simde_mm256_castpd_ps(
        simde_mm256_setr_pd(word_of(places + others[0]), word_of(places + others[1]),
                            word_of(places + others[4]), word_of(places + others[5])));
}

Place KERNEL(tsne_attraction)(Place from, const Place *places, const uint32_t *others,
                              const float *affinities, size_t count)
{
    enum { EVEN_LANES = 0x88, ODD_LANES = 0xdd };
    Lanes sum_x = {0}, sum_y = {0};
    for (size_t i = 0; i < count; i += EDGE_LANES) {
        simde__m256 low = four_places(places, others + i);
        simde__m256 high = four_places(places, others + i + 2);
        Lanes x = from.x - (Lanes)simde_mm256_shuffle_ps(low, high, EVEN_LANES);
        Lanes y = from.y - (Lanes)simde_mm256_shuffle_ps(low, high, ODD_LANES);
        Lanes pull = (Lanes)simde_mm256_loadu_ps(affinities + i) / (1 + x * x + y * y);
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

void KERNEL(tsne_repulsion)(const Body *points, const Body *bodies, size_t count, Repulsion *sums)
{
    enum { LANES = sizeof(Lanes) / sizeof(float) };
    for (size_t first = 0; first < LEAF_POINTS; first += LANES) {
        Lanes own_x = {0}, own_y = {0}, sum_x = {0}, sum_y = {0}, sum_weight = {0};
        for (size_t lane = 0; lane < LANES; lane++) {
            own_x[lane] = points[first + lane].place.x;
            own_y[lane] = points[first + lane].place.y;
        }
        for (size_t i = 0; i < count; i++) {
            Lanes x = own_x - bodies[i].place.x, y = own_y - bodies[i].place.y;
            Lanes w = 1 / (1 + x * x + y * y), weight = w * bodies[i].mass, push = weight * w;
            sum_weight += weight;
            sum_x += push * x;
            sum_y += push * y;
        }
        memcpy(sums->x + first, &sum_x, sizeof(Lanes));
        memcpy(sums->y + first, &sum_y, sizeof(Lanes));
        memcpy(sums->weight + first, &sum_weight, sizeof(Lanes));
    }
}
