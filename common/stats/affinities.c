#include "stats/affinities.h"

#include "base/threads.h"
#include "stats/solve.h"
#include "stats/tsne_kernel.h"

typedef struct {
    PointValue *neighbours;
    size_t k;
    double entropy; /* the log of the perplexity */
    float *shares;  /* of one point's neighbours, as entropy_lacking() last left them */
} Calibration;

/* For Gaussian probabilities of the neighbours with this log precision. */
static Tangent entropy_lacking(const void *context, double log_precision)
{
    const Calibration *job = context;
    double precision = exp(log_precision), total = 0, mean = 0, square = 0;
    for (size_t i = 0; i < job->k; i++) {
        double energy = precision * job->neighbours[i].value;
        job->shares[i] = energy < 40 ? expf((float)-energy) : 0;
        total += job->shares[i];
        mean += job->shares[i] * energy;
        square += job->shares[i] * energy * energy;
    }
    for (size_t i = 0; i < job->k; i++)
        job->shares[i] /= (float)total;
    mean /= total;
    return (Tangent){job->entropy - log(total) - mean, square / total - mean * mean};
}

/* Turns a point's squared distances into probabilities with the wanted entropy. Ties for the
 * nearest may put that out of reach. */
static void calibrate(void *context, size_t point, size_t worker)
{
    (void)worker;
    const Calibration *all = context;
    float nearest = INFINITY, shares[MAX_NEIGHBOURS] = {0};
    Calibration job = {all->neighbours + point * all->k, all->k, all->entropy, shares};
    double spread = 0;
    for (size_t i = 0; i < job.k; i++)
        nearest = MIN(nearest, job.neighbours[i].value);
    for (size_t i = 0; i < job.k; i++)
        spread += job.neighbours[i].value -= nearest;
    double guess = spread > 0 ? log(3 * (double)job.k / spread) : 0;
    solve_rising(entropy_lacking, &job, guess - 20, guess, guess + 60, 1e-5);
    for (size_t i = 0; i < job.k; i++)
        job.neighbours[i].value = shares[i];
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

/* Appends an edge for each of these points that has an affinity in `sums`, and clears it there. */
static size_t take_edges(const PointValue *points, size_t count, float *sums, uint32_t *edges)
{
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        edges[taken] = edge_of(points[i].point, sums[points[i].point]);
        taken += sums[points[i].point] >= LEAST_AFFINITY;
        sums[points[i].point] = 0;
    }
    return taken;
}

Affinities affinities_find(const float *values, size_t count, size_t dimensions, double perplexity)
{
    size_t k = MIN((size_t)(NEIGHBOURS_PER_PERPLEXITY * perplexity), count - 1);
    PointValue *outgoing = neighbours_find(values, count, dimensions, k);
    parallel_for(count, calibrate, &(Calibration){outgoing, k, log(perplexity)});
    size_t *ends = xcalloc(count + 1, sizeof *ends), n_edges = 0;
    PointValue *incoming = reversed(outgoing, count, k, ends);
    Affinities joint = {xmalloc_aligned(count * (2 * k + EDGE_LANES), sizeof(uint32_t)),
                        xcalloc(count + 1, sizeof(size_t))};
    float *sums = xcalloc(count, sizeof *sums);
    for (size_t point = 0, first = 0; point < count; first = ends[point++]) {
        for (size_t i = point * k; i < (point + 1) * k; i++)
            sums[outgoing[i].point] += outgoing[i].value / 2;
        for (size_t i = first; i < ends[point]; i++)
            sums[incoming[i].point] += incoming[i].value / 2;
        n_edges += take_edges(outgoing + point * k, k, sums, joint.edges + n_edges);
        n_edges += take_edges(incoming + first, ends[point] - first, sums, joint.edges + n_edges);
        while (n_edges % EDGE_LANES)
            joint.edges[n_edges++] = edge_of((uint32_t)point, LEAST_AFFINITY);
        joint.starts[point + 1] = n_edges;
    }
    free(sums);
    free(outgoing);
    free(incoming);
    free(ends);
    return joint;
}
