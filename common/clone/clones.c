#include "clone/clones.h"

#include "base/threads.h"
#include "clone/crowding.h"
#include "clone/pairing.h"
#include "clone/threshold.h"
#include "seq/hamming.h"

#include <inttypes.h>
#include <stdatomic.h>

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
    Clones clones;
    uint32_t *junctions;          /* by chain: a number that equal junctions of a bucket share */
    atomic_size_t crowded_chains; /* those linked below their threshold */
} Calling;

/* The margin lets 0.29 x 100 be 29. */
static unsigned radius_of(const Calling *calling, const ChainKind *kind)
{
    return (unsigned)(calling->clones.thresholds[kind->locus] * (double)kind->length + 1e-9);
}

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
static size_t store_nearest(Calling *calling, const Bucket *bucket, const uint8_t *nearest)
{
    size_t n_far = 0;
    for (size_t i = 0; i < bucket->n_chains; i++) {
        uint8_t distance = nearest[bucket->junction_of[i]];
        n_far += distance == HAMMING_FAR;
        calling->clones.nearest[bucket->chains[i]] = distance == HAMMING_FAR ? 0 : distance;
    }
    return n_far;
}

static void measure_bucket(void *context, size_t number, size_t worker)
{
    Calling *calling = context;
    Bucket bucket = bucket_open(calling->chains, &calling->buckets, number);
    bool large = bucket.count > LARGE_BUCKET && !calling->settings.all_distances;
    calling->large[number] = large;
    if (bucket.count > 1 && (!large || calling->settings.threshold < 0)) {
        size_t n_queries = large ? SAMPLED_JUNCTIONS : bucket.count, length = bucket.kind->length;
        uint8_t *nearest = find_nearest(&bucket, n_queries, HAMMING_FAR);
        uint64_t *counts = calling->tallies[worker].by_locus[bucket.kind->locus].counts;
        for (size_t i = 0; i < n_queries; i++)
            counts[((size_t)nearest[i] * DISTANCE_STEPS + length / 2) / length] +=
                bucket.count / n_queries;
        if (!large)
            store_nearest(calling, &bucket, nearest);
        free(nearest);
    }
    bucket_close(&bucket);
}

static void measure_large_bucket(void *context, size_t number, size_t worker)
{
    Calling *calling = context;
    if (!calling->large[number])
        return;
    Bucket bucket = bucket_open(calling->chains, &calling->buckets, number);
    uint8_t *nearest = find_nearest(&bucket, bucket.count, radius_of(calling, bucket.kind));
    calling->tallies[worker].unsearched += store_nearest(calling, &bucket, nearest);
    free(nearest);
    bucket_close(&bucket);
}

static double choose_threshold(const Calling *calling, Locus locus)
{
    DistanceHistogram histogram = {0};
    for (size_t worker = 0; worker < thread_count(); worker++)
        for (size_t step = 0; step <= DISTANCE_STEPS; step++)
            histogram.counts[step] += calling->tallies[worker].by_locus[locus].counts[step];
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

static void measure_distances(Calling *calling)
{
    const Chains *chains = calling->chains;
    calling->buckets = buckets_new(chains, BUCKET_FIRST_CALL);
    calling->large = xcalloc(calling->buckets.count, sizeof *calling->large);
    calling->tallies = xcalloc(thread_count(), sizeof *calling->tallies);
    parallel_for(calling->buckets.count, measure_bucket, calling);

    bool present[LOCUS_ANY + 1] = {0};
    for (size_t kind = 0; kind < chains->kinds.len; kind++)
        present[chains->kinds.at[kind].locus] = true;
    double given = calling->settings.threshold;
    for (Locus locus = 0; locus <= LOCUS_ANY; locus++)
        if (present[locus])
            calling->clones.thresholds[locus] =
                given < 0 ? choose_threshold(calling, locus) : given;

    parallel_for(calling->buckets.count, measure_large_bucket, calling);
    uint64_t unsearched = 0;
    for (size_t worker = 0; worker < thread_count(); worker++)
        unsearched += calling->tallies[worker].unsearched;
    if (unsearched)
        notice("dist_nearest is empty in %" PRIu64 " rows where it exceeds the threshold, among "
               "over %d junctions of one V, J and length; --all-distances fills it",
               unsearched, LARGE_BUCKET);
    free(calling->tallies);
    free(calling->large);
    buckets_free(&calling->buckets);
}

static uint32_t *link_crowd(Calling *calling, const Bucket *bucket, HammingSet *set)
{
    uint32_t by_nearest[HAMMING_FAR + 1] = {0};
    uint8_t *nearest = xcalloc(bucket->count, 1);
    for (size_t i = 0; i < bucket->n_chains; i++) {
        uint8_t *own = &nearest[bucket->junction_of[i]];
        *own = MAX(*own, calling->clones.nearest[bucket->chains[i]]);
    }
    for (size_t i = 0; i < bucket->count; i++)
        by_nearest[nearest[i]]++;
    free(nearest);
    unsigned allowed = radius_of(calling, bucket->kind), radius = allowed;
    uint32_t *first = link_without_chaining(
        set, bucket->count, bucket->count > LARGE_BUCKET ? NULL : by_nearest, &radius);
    if (radius < allowed)
        calling->crowded_chains += bucket->n_chains;
    return first;
}

/* A clone's number is, for now, that of its first junction. */
static void link_bucket(void *context, size_t number, size_t worker)
{
    (void)worker;
    Calling *calling = context;
    Bucket bucket = bucket_open(calling->chains, &calling->buckets, number);
    HammingSet *set = hamming_new(bucket.junctions, bucket.count);
    uint32_t *first = calling->settings.threshold < 0
                          ? link_crowd(calling, &bucket, set)
                          : hamming_link(set, radius_of(calling, bucket.kind));
    uint32_t offset = calling->buckets.starts[number];
    for (size_t i = 0; i < bucket.n_chains; i++) {
        calling->junctions[bucket.chains[i]] = offset + bucket.junction_of[i];
        calling->clones.ids[bucket.chains[i]] = offset + first[bucket.junction_of[i]];
    }
    free(first);
    hamming_free(set);
    bucket_close(&bucket);
}

/* Closes the gaps between the clones' numbers, which are below `bound`, and starts them at 1. */
static void renumber(const Chains *chains, uint32_t *ids, size_t bound)
{
    uint32_t *rank = xcalloc(bound, sizeof *rank);
    for (size_t i = 0; i < chains->all.len; i++)
        if (chains->all.at[i].junction)
            rank[ids[i]] = 1;
    for (size_t id = 1; id < bound; id++)
        rank[id] += rank[id - 1];
    for (size_t i = 0; i < chains->all.len; i++)
        ids[i] = chains->all.at[i].junction ? rank[ids[i]] : 0;
    free(rank);
}

static void report_lone_lights(const Chains *chains)
{
    size_t count = 0;
    for (size_t i = 0; i < chains->all.len; i++) {
        const Chain *chain = &chains->all.at[i];
        Locus locus = chain->junction ? chains->kinds.at[chain->kind].locus : LOCUS_ANY;
        count += chain->cell == NO_NUMBER && (locus == LOCUS_IGK || locus == LOCUS_IGL);
    }
    if (count)
        notice("light chains not paired by cell_id: %zu; unrelated ones often share a junction, so "
               "one clone_id may hold many lineages",
               count);
}

Clones clones_call(const Chains *chains, CloneSettings settings)
{
    size_t count = chains->all.len;
    Calling calling = {.chains = chains,
                       .settings = settings,
                       .clones = {xcalloc(count, sizeof(uint32_t)), xcalloc(count, 1)},
                       .junctions = xcalloc(count, sizeof(uint32_t))};
    measure_distances(&calling);

    calling.buckets = buckets_new(chains, BUCKET_ANY_CALL);
    parallel_for(calling.buckets.count, link_bucket, &calling);
    if (calling.crowded_chains)
        notice("used a lower threshold for %zu rows, where unrelated junctions of one V, J and "
               "length would chain",
               (size_t)calling.crowded_chains);
    report_lone_lights(chains);
    size_t bound = count;
    if (chains->cells.keys.len)
        bound = pair_chains(chains, &calling.buckets, calling.junctions, calling.clones.ids);
    renumber(chains, calling.clones.ids, bound);
    buckets_free(&calling.buckets);
    free(calling.junctions);
    return calling.clones;
}

void clones_free(Clones *clones)
{
    free(clones->ids);
    free(clones->nearest);
}
