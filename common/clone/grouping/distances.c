#include "clone/grouping/stages.h"

#include "base/report.h"
#include "base/threads.h"
#include "seq/hamming.h"

#include <inttypes.h>

/* Finding every nearest neighbour takes quadratic time. In a large bucket they are looked for only
 * as far as the threshold, and a sample stands in the histogram. In a giant one, which is mostly
 * one clone, no index rules out junctions that are all alike, and only the nearest few can be
 * found. */
enum { LARGE_BUCKET = 20000, GIANT_BUCKET = 100000 }; /* distinct junctions */
enum { SAMPLED_JUNCTIONS = 1000, GIANT_RADIUS = 2 };

typedef struct {
    DistanceHistogram by_locus[LOCUS_ANY + 1];
    uint64_t unsearched; /* chains of large buckets with no neighbour in reach */
} DistanceCounts;

typedef struct {
    const Chains *chains;
    CloneSettings settings;
    Buckets buckets;
    Bins members;            /* by bucket */
    bool *large;             /* by bucket */
    DistanceCounts *tallies; /* by worker */
    Distances distances;
} DistanceSearch;

/* A bucket's distinct junctions. */
typedef struct {
    const ChainKind *kind;
    const uint32_t *chains;
    size_t n_chains;
    Dict distinct;
    uint32_t *numbers; /* by chain of the bucket: its junction's in `distinct` */
} BucketJunctions;

static BucketJunctions list_junctions(const DistanceSearch *search, size_t bucket)
{
    const uint32_t *starts = search->members.starts;
    BucketJunctions list = {&search->chains->kinds.at[search->buckets.kinds[bucket]],
                            search->members.items + starts[bucket],
                            starts[bucket + 1] - starts[bucket]};
    const Chain *all = search->chains->all.at;
    list.numbers = xmalloc(list.n_chains, sizeof *list.numbers);
    for (size_t i = 0; i < list.n_chains; i++)
        __builtin_prefetch(all[list.chains[i]].junction);
    for (size_t i = 0; i < list.n_chains; i++)
        list.numbers[i] =
            dict_add(&list.distinct, (Str){all[list.chains[i]].junction, list.kind->length});
    return list;
}

static void junctions_free(BucketJunctions *list)
{
    dict_free(&list->distinct);
    free(list->numbers);
}

/* Release with free(). */
static uint8_t *find_nearest(const BucketJunctions *list, size_t n_queries, unsigned radius)
{
    uint8_t *nearest = xmalloc(n_queries, 1);
    HammingSet *set = hamming_new(list->distinct.keys.at, list->distinct.keys.len);
    hamming_nearest(set, n_queries, radius, nearest);
    hamming_free(set);
    return nearest;
}

/* Returns how many chains have none. */
static size_t store_nearest(DistanceSearch *search, const BucketJunctions *list,
                            const uint8_t *nearest)
{
    size_t n_far = 0;
    for (size_t i = 0; i < list->n_chains; i++) {
        uint8_t own = nearest[list->numbers[i]];
        n_far += own == HAMMING_FAR;
        search->distances.nearest[list->chains[i]] = own == HAMMING_FAR ? 0 : own;
    }
    return n_far;
}

/* Moves to the front a sample that does not depend on the rows' order, and returns its size. */
static size_t draw_sample(Str *junctions, size_t count)
{
    size_t drawn = 0;
    for (size_t i = 0; i < count; i++) {
        Str junction = junctions[i];
        if (hash_bytes(junction) <= UINT64_MAX / count * SAMPLED_JUNCTIONS) {
            junctions[i] = junctions[drawn];
            junctions[drawn++] = junction;
        }
    }
    return drawn;
}

static void measure_bucket(void *context, size_t number, size_t worker)
{
    DistanceSearch *search = context;
    if (search->members.starts[number + 1] - search->members.starts[number] == 1)
        return;
    BucketJunctions list = list_junctions(search, number);
    size_t count = list.distinct.keys.len, length = list.kind->length;
    bool large = search->large[number] = count > LARGE_BUCKET && !search->settings.all_distances;
    if (count > 1 && (!large || search->settings.threshold < 0)) {
        size_t n_queries = large ? draw_sample(list.distinct.keys.at, count) : count;
        uint8_t *nearest = find_nearest(&list, n_queries, HAMMING_FAR);
        uint64_t *counts = search->tallies[worker].by_locus[list.kind->locus].counts;
        for (size_t i = 0; i < n_queries; i++)
            counts[((size_t)nearest[i] * DISTANCE_STEPS + length / 2) / length] +=
                count / n_queries;
        if (!large)
            store_nearest(search, &list, nearest);
        free(nearest);
    }
    junctions_free(&list);
}

static void measure_large_bucket(void *context, size_t number, size_t worker)
{
    DistanceSearch *search = context;
    if (!search->large[number])
        return;
    BucketJunctions list = list_junctions(search, number);
    double threshold = search->distances.thresholds[list.kind->locus];
    size_t count = list.distinct.keys.len;
    unsigned radius = kinship_radius(threshold, list.kind->length);
    uint8_t *nearest =
        find_nearest(&list, count, count > GIANT_BUCKET ? MIN(radius, GIANT_RADIUS) : radius);
    search->tallies[worker].unsearched += store_nearest(search, &list, nearest);
    free(nearest);
    junctions_free(&list);
}

static double choose_threshold(const DistanceSearch *search, Locus locus)
{
    DistanceHistogram histogram = {0};
    for (size_t worker = 0; worker < thread_count(); worker++)
        for (size_t step = 0; step <= DISTANCE_STEPS; step++)
            histogram.counts[step] += search->tallies[worker].by_locus[locus].counts[step];
    const char *name = locus == LOCUS_ANY ? "unknown locus" : locus_name(locus);
    double threshold = kinship_threshold(locus);
    if (threshold_at_valley(&histogram, &threshold))
        notice("%s: threshold %g, at the valley of the nearest-neighbour distances", name,
               threshold);
    else
        notice("%s: the nearest-neighbour distances show no valley; using the default threshold %g",
               name, threshold);
    report_finding("threshold", str_of(name), "%g", threshold);
    return threshold;
}

Distances distances_measure(const Chains *chains, const Buckets *buckets, CloneSettings settings)
{
    DistanceSearch *search =
        &(DistanceSearch){chains, settings, *buckets, chains_by_bucket(chains, buckets, NULL),
                          .distances.nearest = xcalloc(chains->all.len, 1)};
    search->large = xcalloc(search->buckets.count, sizeof *search->large);
    search->tallies = xcalloc(thread_count(), sizeof *search->tallies);
    parallel_for(search->buckets.count, measure_bucket, search);

    bool present[LOCUS_ANY + 1] = {0};
    for (size_t kind = 0; kind < chains->kinds.len; kind++)
        present[chains->kinds.at[kind].locus] = true;
    double given = search->settings.threshold;
    for (Locus locus = 0; locus <= LOCUS_ANY; locus++)
        if (present[locus])
            search->distances.thresholds[locus] =
                given < 0 ? choose_threshold(search, locus) : given;

    parallel_for(search->buckets.count, measure_large_bucket, search);
    uint64_t unsearched = 0;
    for (size_t worker = 0; worker < thread_count(); worker++)
        unsearched += search->tallies[worker].unsearched;
    if (unsearched)
        notice("dist_nearest is empty in %" PRIu64 " rows with no near neighbour, among "
               "over %d junctions of one V, J and length; --all-distances fills it",
               unsearched, LARGE_BUCKET);
    free(search->tallies);
    free(search->large);
    bins_free(&search->members);
    return search->distances;
}
