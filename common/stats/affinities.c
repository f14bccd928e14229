#include "stats/affinities.h"

#include "base/threads.h"
#include "stats/tsne_kernel.h"

#include <math.h>

typedef struct {
    PointValue *neighbours;
    size_t count, k;
    double entropy; /* the log of the perplexity */
} Calibration;

/* Turns squared distances into Gaussian probabilities with the given entropy, by Newton's method
 * on the log of the precision. Ties for the nearest may put that entropy out of reach. */
static void calibrate(PointValue *neighbours, size_t k, double target)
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
static PointValue *reversed(const PointValue *neighbours, size_t count, size_t k, size_t *ends)
{
    for (size_t i = 0; i < count * k; i++)
        ends[neighbours[i].point + 1]++;
    for (size_t i = 0; i < count; i++)
        ends[i + 1] += ends[i];
    PointValue *incoming = xmalloc_aligned(count * k, sizeof *incoming);
    for (size_t point = 0; point < count; point++)
        for (size_t i = point * k; i < (point + 1) * k; i++)
            incoming[ends[neighbours[i].point]++] =
                (PointValue){neighbours[i].value, (uint32_t)point};
    return incoming;
}

typedef struct {
    _Alignas(64) uint32_t *slots; /* by point: one past its place among the edges, or 0 */
    VEC(PointValue) edges;
} Scratch;

typedef struct {
    const PointValue *outgoing, *incoming;
    const size_t *ends;
    size_t count, k;
    Scratch *scratch;
    Affinities joint;
} Joining;

static void add_edges(Scratch *scratch, const PointValue *edges, size_t n_edges)
{
    /* Smaller shares do nothing, and their products would be slow subnormal numbers. */
    static const float LEAST_SHARE = 1e-9F;
    for (const PointValue *edge = edges; edge < edges + n_edges; edge++) {
        if (edge->value < LEAST_SHARE)
            continue;
        if (scratch->slots[edge->point]) {
            scratch->edges.at[scratch->slots[edge->point] - 1].value += edge->value;
        } else {
            vec_push(&scratch->edges, *edge);
            scratch->slots[edge->point] = (uint32_t)scratch->edges.len;
        }
    }
}

static void join_block(void *context, size_t block, size_t worker)
{
    const Joining *job = context;
    Scratch *scratch = &job->scratch[worker];
    Arena *arena = &job->joint.arenas[worker];
    if (!scratch->slots)
        scratch->slots = xcalloc(job->count, sizeof *scratch->slots);
    for (size_t i = block * POINT_BLOCK; i < MIN((block + 1) * POINT_BLOCK, job->count); i++) {
        size_t first = i ? job->ends[i - 1] : 0;
        scratch->edges.len = 0;
        add_edges(scratch, job->outgoing + i * job->k, job->k);
        add_edges(scratch, job->incoming + first, job->ends[i] - first);
        while (scratch->edges.len % EDGE_LANES)
            vec_push(&scratch->edges, (PointValue){0, (uint32_t)i});
        Edges *edges = &job->joint.of_point[i];
        edges->count = scratch->edges.len;
        edges->others = arena_alloc(arena, edges->count, sizeof *edges->others);
        edges->values = arena_alloc(arena, edges->count, sizeof *edges->values);
        for (size_t j = 0; j < edges->count; j++) {
            edges->others[j] = scratch->edges.at[j].point;
            edges->values[j] = scratch->edges.at[j].value * (0.5F / (float)job->count);
            scratch->slots[edges->others[j]] = 0;
        }
    }
}

Affinities affinities_find(const float *values, size_t count, size_t dimensions, double perplexity)
{
    size_t k = MIN((size_t)(NEIGHBOURS_PER_PERPLEXITY * perplexity), count - 1);
    PointValue *neighbours = neighbours_find(values, count, dimensions, k);
    parallel_for(count_blocks(count, POINT_BLOCK), calibrate_block,
                 &(Calibration){neighbours, count, k, log(perplexity)});

    size_t *ends = xcalloc(count + 1, sizeof *ends);
    PointValue *incoming = reversed(neighbours, count, k, ends);
    Joining job = {neighbours,
                   incoming,
                   ends,
                   count,
                   k,
                   xcalloc_aligned(thread_count(), sizeof(Scratch)),
                   {xmalloc(count, sizeof(Edges)), xcalloc(thread_count(), sizeof(Arena))}};
    parallel_for(count_blocks(count, POINT_BLOCK), join_block, &job);
    for (size_t i = 0; i < thread_count(); i++) {
        free(job.scratch[i].slots);
        vec_free(&job.scratch[i].edges);
    }
    free(job.scratch);
    free(neighbours);
    free(incoming);
    free(ends);
    return job.joint;
}

void affinities_free(Affinities *affinities)
{
    for (size_t i = 0; i < thread_count(); i++)
        arena_free(&affinities->arenas[i]);
    free(affinities->arenas);
    free(affinities->of_point);
}
