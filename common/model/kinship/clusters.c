/* Clusters of linked junctions, and how far they are believed. */
#include "model/kinship/bucket.h"
#include "seq/hamming.h"
#include "stats/union_find.h"

#include <math.h>

/* How many items each of `count` has as its first. Release with free(). */
static uint32_t *cluster_sizes(const uint32_t *first, size_t count)
{
    uint32_t *sizes = xcalloc(count, sizeof *sizes);
    for (size_t item = 0; item < count; item++)
        sizes[first[item]]++;
    return sizes;
}

typedef struct {
    uint32_t *first;
    uint64_t pairs; /* of junctions in one cluster */
} JunctionClusters;

static JunctionClusters count_pairs(uint32_t *first, size_t count)
{
    JunctionClusters clusters = {first};
    uint32_t *sizes = cluster_sizes(first, count);
    for (size_t i = 0; i < count; i++)
        clusters.pairs += (uint64_t)sizes[i] * (sizes[i] - 1) / 2;
    free(sizes);
    return clusters;
}

/* A bucket's distinct junctions. */
typedef struct {
    HammingSet *set;
    size_t count;
    bool dense;
    uint32_t by_nearest[HAMMING_FAR + 1]; /* how many have their nearest neighbour so far away */
} DistinctJunctions;

/* Without junctions that just miss a link, a rise in the pairs is only the luck of a few clones. */
static bool is_crowded(const DistinctJunctions *junctions, unsigned radius)
{
    uint32_t near_misses = 0;
    for (unsigned far = radius + 1; far <= radius + KINSHIP.near_miss && far < HAMMING_FAR; far++)
        near_misses += junctions->by_nearest[far];
    return radius > 1 && (junctions->dense || near_misses >= KINSHIP.crowd);
}

/* Among relatives, each further mismatch allowed joins fewer pairs than the one before. In a
 * crowded bucket, chance links join whole clones and the pairs gained rise instead. The radius
 * steps down until they no longer do. */
static uint32_t *link_without_chaining(const DistinctJunctions *junctions, unsigned *radius)
{
    HammingSet *set = junctions->set;
    size_t count = junctions->count;
    JunctionClusters kept = count_pairs(hamming_link(set, *radius), count);
    JunctionClusters below = count_pairs(hamming_relink(set, kept.first, *radius - 1), count);
    while (kept.pairs > below.pairs && is_crowded(junctions, *radius)) {
        JunctionClusters lowest = count_pairs(hamming_relink(set, below.first, *radius - 2), count);
        if (kept.pairs - below.pairs <= below.pairs - lowest.pairs) {
            free(lowest.first);
            break;
        }
        free(kept.first);
        kept = below;
        below = lowest;
        --*radius;
    }
    free(below.first);
    return kept.first;
}

/* Are most of a very large bucket's junctions joined by steps too short for chance? To search so
 * many like junctions for signs of crowding would take quadratic time. */
static bool is_one_clone(const DistinctJunctions *junctions)
{
    if (junctions->count < KINSHIP.very_large_bucket)
        return false;
    JunctionClusters close =
        count_pairs(hamming_link(junctions->set, KINSHIP.short_step), junctions->count);
    free(close.first);
    return close.pairs > (uint64_t)junctions->count * junctions->count / 8;
}

bool clusters_link(const Bucket *bucket, const uint8_t *nearest, bool may_lower)
{
    DistinctJunctions junctions = {0};
    Str *distinct = xmalloc(bucket->count, sizeof *distinct);
    uint32_t *starts = xmalloc(bucket->count + 1, sizeof *starts);
    for (uint32_t member = 0, end = 0; member < bucket->count; member = end) {
        Str junction = {bucket->members[member].junction, bucket->length};
        uint8_t farthest = 0;
        do
            farthest = nearest ? MAX(farthest, nearest[end]) : 0;
        while (++end < bucket->count &&
               memcmp(bucket->members[end].junction, junction.at, junction.len) == 0);
        junctions.by_nearest[farthest]++;
        starts[junctions.count] = member;
        distinct[junctions.count++] = junction;
    }
    starts[junctions.count] = bucket->count;
    junctions.set = hamming_new(distinct, junctions.count);
    junctions.dense = junctions.by_nearest[0] > KINSHIP.dense_bucket && !is_one_clone(&junctions);
    unsigned radius = bucket->radius;
    uint32_t *first = may_lower && is_crowded(&junctions, radius)
                          ? link_without_chaining(&junctions, &radius)
                          : hamming_link(junctions.set, radius);
    for (size_t junction = 0; junction < junctions.count; junction++)
        for (uint32_t member = starts[junction]; member < starts[junction + 1]; member++)
            bucket->clusters[member] = starts[first[junction]];
    hamming_free(junctions.set);
    free(first);
    free(starts);
    free(distinct);
    return radius < bucket->radius;
}

size_t clusters_count(const Bucket *bucket)
{
    size_t count = 0;
    for (uint32_t member = 0; member < bucket->count; member++)
        count += bucket->clusters[member] == member;
    return count;
}

/* Has the member fewer untemplated bases than `telling_bases`? */
static bool is_plain(const Bucket *bucket, uint32_t member, double telling_bases)
{
    const KinshipChain *own = &bucket->members[member];
    return own->mutations && own->templated && own->length - own->templated < telling_bases;
}

/* Mutations are scattered, but unrelated junctions differ in one stretch, where bases were
 * inserted. Its score is the best sum of log odds over a run of bases. */
static bool differ_in_a_stretch(const KinshipChain *one, const KinshipChain *other)
{
    if (!one->mutations || !other->mutations)
        return false;
    double mutations = one->n_mutations + other->n_mutations, unrelated = KINSHIP.unrelated_rate;
    double rate = MIN(KINSHIP.least_rate + mutations / V_BASES, unrelated);
    double mismatch = log(unrelated / rate), match = log((1 - unrelated) / (1 - rate)), score = 0;
    for (size_t i = 0; i < one->length && score <= KINSHIP.stretch_level; i++)
        score = MAX(score + (one->junction[i] != other->junction[i] ? mismatch : match), 0);
    return score > KINSHIP.stretch_level;
}

static bool may_link(const Bucket *bucket, uint32_t one, uint32_t other)
{
    unsigned distance = junction_distance(bucket, one, other);
    return distance <= 1 || (distance <= bucket->radius &&
                             !differ_in_a_stretch(&bucket->members[one], &bucket->members[other]));
}

/* Links the clusters of plain junctions again, by may_link(). Each member is compared with those of
 * its cluster that came last before it, which are as good as drawn at random. */
static void relink_plain(const Bucket *bucket, double telling_bases)
{
    uint32_t *first = bucket->clusters, count = bucket->count, *parent = sets_new(count);
    uint32_t *latest = sets_new(count), *before = xmalloc(count, sizeof *before);
    for (uint32_t member = 0; member < count; member++) {
        uint32_t cluster = first[member], other = member;
        if (member == cluster || !is_plain(bucket, cluster, telling_bases)) {
            parent[member] = cluster;
            continue;
        }
        if (junction_distance(bucket, member - 1, member) == 0) {
            parent[member] = member - 1;
            continue;
        }
        before[member] = latest[cluster];
        latest[cluster] = member;
        for (unsigned tried = 0; other != cluster && tried < KINSHIP.max_relinked; tried++) {
            other = before[other];
            if (sets_root(parent, member) != sets_root(parent, other) &&
                may_link(bucket, member, other))
                sets_join(parent, member, other);
        }
    }
    for (uint32_t member = 0; member < count; member++)
        first[member] = sets_root(parent, member);
    free(parent);
    free(latest);
    free(before);
}

bool clusters_trust(const Bucket *bucket)
{
    size_t n_clusters = clusters_count(bucket);
    /* With fewer, unrelated chains of the bucket could have the junction by chance; with twice as
     * many, they could still come within the threshold of it. */
    double telling_bases = KINSHIP.bases_per_nat * log((double)n_clusters);
    if (n_clusters > 1 && n_clusters < bucket->count)
        relink_plain(bucket, 2 * telling_bases);
    bool any_plain = false;
    for (uint32_t member = 0; member < bucket->count; member++) {
        if (is_plain(bucket, bucket->clusters[member], telling_bases))
            any_plain = true;
        else
            bucket->clones[member] = bucket->clusters[member];
    }
    return any_plain;
}

/* New junctions grow rare as a gene is sampled, so its largest cluster grows far faster than their
 * number. */
bool clusters_keep_expanded(const Bucket *bucket, size_t gene_clusters)
{
    double least = KINSHIP.least_expanded + pow((double)gene_clusters / KINSHIP.few_clusters, 3);
    uint32_t *sizes = cluster_sizes(bucket->clusters, bucket->count);
    bool any = false;
    for (uint32_t member = 0; member < bucket->count; member++) {
        if (sizes[bucket->clusters[member]] >= least)
            any = true;
        else
            bucket->clusters[member] = member;
    }
    free(sizes);
    return any;
}

void clusters_rejoin(const Bucket *bucket)
{
    const uint32_t *first = bucket->clusters, count = bucket->count;
    uint32_t *weight = xcalloc(count, sizeof *weight); /* by root */
    uint32_t *largest = sets_new(count), *roots = xmalloc(count, sizeof *roots);
    for (uint32_t member = 0; member < count; member++) {
        roots[member] = sets_root(bucket->clones, member);
        weight[roots[member]] += bucket->members[member].n_mutations >= KINSHIP.well_mutated;
    }
    for (uint32_t member = 0; member < count; member++)
        if (weight[roots[member]] > weight[roots[largest[first[member]]]])
            largest[first[member]] = member;
    for (uint32_t member = 0; member < count; member++)
        if (weight[roots[member]] < 2)
            sets_join(bucket->clones, member, largest[first[member]]);
    free(weight);
    free(largest);
    free(roots);
}
