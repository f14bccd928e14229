#include "clone/distances.h"

#include "base/threads.h"
#include "clone/threshold.h"
#include "seq/hamming.h"

#include <inttypes.h>

/* Junctions of a large bucket that stand for it in the histogram. */
enum { SAMPLED_JUNCTIONS = 1000 };

typedef struct {
    DistanceHistogram by_locus[LOCUS_ANY + 1];
    uint64_t unsearched; /* chains of large buckets with no neighbour within the threshold */
} Tallies;

typedef struct {
    const Chains *chains;
    CloneSettings settings;
    Buckets buckets;
    bool *large;      /* by bucket */
    Tallies *tallies; /* by worker */
    Distances distances;
} Survey;

/* Release with free(). */
static uint8_t *find_nearest(const Bucket *bucket, size_t n_queries, unsigned radius)
{
    uint8_t *nearest = xmalloc(n_queries, 1);
    HammingSet *set = hamming_new(bucket->junctions, bucket->count);
    hamming_nearest(set, n_queries, radius, nearest);
    hamming_free(set);
    return nearest;
}

/* Returns how many chains have none. */
static size_t store_nearest(Survey *survey, const Bucket *bucket, const uint8_t *nearest)
{
    size_t n_far = 0;
    for (size_t junction = 0; junction < bucket->count; junction++) {
        bool far = nearest[junction] == HAMMING_FAR;
        for (size_t i = bucket->starts[junction]; i < bucket->starts[junction + 1]; i++) {
            n_far += far;
            survey->distances.nearest[bucket->chains[i]] = far ? 0 : nearest[junction];
        }
    }
    return n_far;
}

static void measure_bucket(void *context, size_t number, size_t worker)
{
    Survey *survey = context;
    Bucket bucket = bucket_open(survey->chains, &survey->buckets, number);
    bool large = bucket.count > LARGE_BUCKET && !survey->settings.all_distances;
    survey->large[number] = large;
    if (bucket.count > 1 && (!large || survey->settings.threshold < 0)) {
        size_t n_queries = large ? SAMPLED_JUNCTIONS : bucket.count, length = bucket.kind->length;
        uint8_t *nearest = find_nearest(&bucket, n_queries, HAMMING_FAR);
        uint64_t *counts = survey->tallies[worker].by_locus[bucket.kind->locus].counts;
        for (size_t i = 0; i < n_queries; i++)
            counts[((size_t)nearest[i] * DISTANCE_STEPS + length / 2) / length] +=
                bucket.count / n_queries;
        if (!large)
            store_nearest(survey, &bucket, nearest);
        free(nearest);
    }
    bucket_close(&bucket);
}

static void measure_large_bucket(void *context, size_t number, size_t worker)
{
    Survey *survey = context;
    if (!survey->large[number])
        return;
    Bucket bucket = bucket_open(survey->chains, &survey->buckets, number);
    uint8_t *nearest =
        find_nearest(&bucket, bucket.count, radius_of(&survey->distances, bucket.kind));
    survey->tallies[worker].unsearched += store_nearest(survey, &bucket, nearest);
    free(nearest);
    bucket_close(&bucket);
}

static double choose_threshold(const Survey *survey, Locus locus)
{
    DistanceHistogram histogram = {0};
    for (size_t worker = 0; worker < thread_count(); worker++)
        for (size_t step = 0; step <= DISTANCE_STEPS; step++)
            histogram.counts[step] += survey->tallies[worker].by_locus[locus].counts[step];
    const char *name = locus == LOCUS_ANY ? "unknown locus" : locus_name(locus);
    double threshold = threshold_default(locus);
    if (threshold_at_valley(&histogram, &threshold))
        notice("%s: threshold %g, at the valley of the nearest-neighbour distances", name,
               threshold);
    else
        notice("%s: the nearest-neighbour distances show no valley; using the default threshold %g",
               name, threshold);
    return threshold;
}

Distances distances_measure(const Chains *chains, const Buckets *buckets, CloneSettings settings)
{
    Survey *survey =
        &(Survey){chains, settings, *buckets, .distances.nearest = xcalloc(chains->all.len, 1)};
    survey->large = xcalloc(survey->buckets.count, sizeof *survey->large);
    survey->tallies = xcalloc(thread_count(), sizeof *survey->tallies);
    parallel_for(survey->buckets.count, measure_bucket, survey);

    bool present[LOCUS_ANY + 1] = {0};
    for (size_t kind = 0; kind < chains->kinds.len; kind++)
        present[chains->kinds.at[kind].locus] = true;
    double given = survey->settings.threshold;
    for (Locus locus = 0; locus <= LOCUS_ANY; locus++)
        if (present[locus])
            survey->distances.thresholds[locus] =
                given < 0 ? choose_threshold(survey, locus) : given;

    parallel_for(survey->buckets.count, measure_large_bucket, survey);
    uint64_t unsearched = 0;
    for (size_t worker = 0; worker < thread_count(); worker++)
        unsearched += survey->tallies[worker].unsearched;
    if (unsearched)
        notice("dist_nearest is empty in %" PRIu64 " rows where it exceeds the threshold, among "
               "over %d junctions of one V, J and length; --all-distances fills it",
               unsearched, LARGE_BUCKET);
    free(survey->tallies);
    free(survey->large);
    return survey->distances;
}
