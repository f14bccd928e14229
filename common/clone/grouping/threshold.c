#include "clone/grouping/stages.h"

#include <math.h>

/* Distances are mismatches per base. "Fitted" values gave the best pairwise precision and recall on
 * vdjsim's repertoires. */
static const struct {
    double bandwidth, least_threshold, greatest_threshold;
    double max_height, min_standard_errors, edge_height;
} VALLEY = {
    /* The kernel must be wider than the step of one mismatch in a usual junction, or the gaps
     * between those steps would pass for valleys. */
    .bandwidth = 0.02,
    .least_threshold = 0.03,    /* one mismatch in a short junction; less would link only copies */
    .greatest_threshold = 0.25, /* beyond it lie unrelated junctions that share a V and a J */
    .max_height = 0.7,          /* beside the lower of its two peaks; fitted */
    .min_standard_errors = 4,   /* below that peak; the root of a Poisson count has one of 1/2 */
    /* One false link joins two whole clones, while a missed one is often bridged by other members.
     * So the threshold is the valley's near edge, where this share of the relatives' peak is left;
     * assumed. */
    .edge_height = 0.04,
};

/* Each height is about the number of junctions within a bandwidth and a quarter. */
static void smooth(const DistanceHistogram *histogram, double *heights)
{
    double kernel[DISTANCE_STEPS + 1];
    for (int step = 0; step <= DISTANCE_STEPS; step++) {
        double z = step / (VALLEY.bandwidth * DISTANCE_STEPS);
        kernel[step] = exp(-z * z / 2);
    }
    for (int step = 0; step <= DISTANCE_STEPS; step++) {
        heights[step] = 0;
        for (int other = 0; other <= DISTANCE_STEPS; other++)
            heights[step] += (double)histogram->counts[other] * kernel[abs(step - other)];
    }
}

static double peak(const double *heights, int first, int last)
{
    double highest = 0;
    for (int step = first; step <= last; step++)
        highest = MAX(highest, heights[step]);
    return highest;
}

bool threshold_at_valley(const DistanceHistogram *histogram, double *threshold)
{
    double heights[DISTANCE_STEPS + 1], deepest = VALLEY.min_standard_errors / 2;
    smooth(histogram, heights);
    int bottom = 0, first = (int)lround(VALLEY.least_threshold * DISTANCE_STEPS);
    int last = (int)lround(VALLEY.greatest_threshold * DISTANCE_STEPS);
    for (int step = first; step <= last; step++) {
        double rim = MIN(peak(heights, 0, step), peak(heights, step, DISTANCE_STEPS));
        double depth = sqrt(rim) - sqrt(heights[step]);
        if (depth > deepest && heights[step] <= VALLEY.max_height * rim) {
            deepest = depth;
            bottom = step;
        }
    }
    if (bottom == 0)
        return false;
    double edge_height =
        heights[bottom] + VALLEY.edge_height * (peak(heights, 0, bottom) - heights[bottom]);
    int edge = bottom;
    while (edge > first && heights[edge - 1] <= edge_height)
        edge--;
    *threshold = (double)edge / DISTANCE_STEPS;
    return true;
}
