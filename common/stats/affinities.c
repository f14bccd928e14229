#include "stats/affinities.h"

#include "base/threads.h"
#include "stats/tsne_kernel.h"

#include <math.h>

typedef struct {
    Neighbour *neighbours;
    size_t count, k;
    double entropy; /* the log of the perplexity */
} Calibration;

/* Turns squared distances into Gaussian probabilities with the given entropy, by Newton's method
 * on the log of the precision. Ties for the nearest may put that entropy out of reach. */
static void calibrate(Neighbour *neighbours, size_t k, double target)
{
    enum { MAX_STEPS = 60 };
    float nearest = INFINITY, weights[MAX_NEIGHBOURS];
    double spread = 0, total = 0;
    for (size_t i = 0; i < k; i++)
        nearest = MIN(nearest, neighbours[i].value);
    for (size_t i = 0; i < k; i++)
        spread += neighbours[i].value - nearest;
    double precision = spread > 0 ? 3 * (double)k / spread : 1, low = 0, high = INFINITY;
    for (int step = 0; step < MAX_STEPS; step++) {
        double mean = 0, square = 0;
        total = 0;
        for (size_t i = 0; i < k; i++) {
            double energy = precision * (neighbours[i].value - nearest);
            weights[i] = energy < 40 ? expf((float)-energy) : 0;
            total += weights[i];
            mean += weights[i] * energy;
            square += weights[i] * energy * energy;
        }
        mean /= total;
        double excess = log(total) + mean - target, variance = square / total - mean * mean;
        if (fabs(excess) < 1e-5)
            break;
        *(excess > 0 ? &low : &high) = precision;
        double next = precision * exp(fmax(-2, fmin(2, excess / fmax(variance, 1e-12))));
        precision = next > low && next < high ? next : sqrt(low * high);
    }
    for (size_t i = 0; i < k; i++)
        neighbours[i].value = (float)(weights[i] / total);
}

static void calibrate_block(void *context, size_t block, size_t worker)
{
    (void)worker;
    const Calibration *job = context;
    for (size_t i = block * POINT_BLOCK; i < MIN((block + 1) * POINT_BLOCK, job->count); i++)
        calibrate(job->neighbours + i * job->k, job->k, job->entropy);
}

/* Who has each point as a neighbour: point i's list ends at ends[i]. */
static Neighbour *reversed(const Neighbour *neighbours, size_t count, size_t k, size_t *ends)
{
    for (size_t i = 0; i < count * k; i++)
        ends[neighbours[i].point + 1]++;
    for (size_t i = 0; i < count; i++)
        ends[i + 1] += ends[i];
    Neighbour *incoming = xcalloc(count * k, sizeof *incoming);
    for (size_t point = 0; point < count; point++)
        for (size_t i = point * k; i < (point + 1) * k; i++)
            incoming[ends[neighbours[i].point]++] =
                (Neighbour){neighbours[i].value, (uint32_t)point};
    return incoming;
}

/* Adds to the edges of the point under way, which begin at `start`. slots[p] is one past the last
 * edge made to p. */
static void add_edges(Affinities *joint, size_t start, const Neighbour *edges, size_t n_edges,
                      float scale, size_t *slots)
{
    /* Smaller shares do nothing, and their products would be slow subnormal numbers. */
    static const float LEAST_SHARE = 1e-9F;
    for (const Neighbour *edge = edges; edge < edges + n_edges; edge++) {
        if (edge->value < LEAST_SHARE)
            continue;
        if (slots[edge->point] <= start) {
            vec_push(&joint->others, edge->point);
            vec_push(&joint->values, 0);
            slots[edge->point] = joint->others.len;
        }
        joint->values.at[slots[edge->point] - 1] += edge->value * scale;
    }
}

Affinities affinities_find(const float *values, size_t count, size_t dimensions, double perplexity)
{
    size_t k = MIN((size_t)(NEIGHBOURS_PER_PERPLEXITY * perplexity), count - 1);
    Neighbour *neighbours = neighbours_find(values, count, dimensions, k);
    parallel_for(count_blocks(count, POINT_BLOCK), calibrate_block,
                 &(Calibration){neighbours, count, k, log(perplexity)});

    size_t *ends = xcalloc(count + 1, sizeof *ends), *slots = xcalloc(count, sizeof *slots);
    Neighbour *incoming = reversed(neighbours, count, k, ends);
    Affinities joint = {xcalloc(count + 1, sizeof *joint.starts)};
    vec_reserve(&joint.values, count * k);
    float scale = 0.5F / (float)count;
    for (size_t i = 0; i < count; i++) {
        size_t first = i ? ends[i - 1] : 0;
        add_edges(&joint, joint.starts[i], neighbours + i * k, k, scale, slots);
        add_edges(&joint, joint.starts[i], incoming + first, ends[i] - first, scale, slots);
        while (joint.others.len % EDGE_LANES) {
            vec_push(&joint.others, (uint32_t)i);
            vec_push(&joint.values, 0);
        }
        joint.starts[i + 1] = joint.others.len;
    }
    free(neighbours);
    free(incoming);
    free(ends);
    free(slots);
    return joint;
}

void affinities_free(Affinities *affinities)
{
    free(affinities->starts);
    vec_free(&affinities->others);
    vec_free(&affinities->values);
}
