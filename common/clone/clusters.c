#include "clone/clusters.h"

#include "stats/union_find.h"

#include <math.h>

/* Untemplated bases that make a chance neighbour e times rarer. They include the D's. */
static const double BASES_PER_NAT = 3;
/* Mismatches per base: between unrelated inserts, and between relatives with unmutated Vs. */
static const double UNRELATED_RATE = 0.65, LEAST_RATE = 0.02;
static const double STRETCH_LEVEL = 4.5; /* nats */
enum { MAX_RELINKED = 128 };             /* members of a cluster; all their pairs may be tried */
enum { WELL_MUTATED = 6 };

static bool is_plain(const Family *family, uint32_t member, double telling_bases)
{
    const Mutations *own = family->mutations[member];
    return own && own->untemplated < telling_bases;
}

/* Mutations are scattered, but unrelated junctions differ in one stretch, where bases were
 * inserted. Its score is the best sum of log odds over a run of bases. */
static bool differ_in_a_stretch(const Family *family, uint32_t one, uint32_t other)
{
    if (!family->mutations[one] || !family->mutations[other])
        return false;
    double mutations = family->mutations[one]->count + family->mutations[other]->count;
    double rate = MIN(LEAST_RATE + mutations / V_BASES, UNRELATED_RATE);
    double mismatch = log(UNRELATED_RATE / rate), match = log((1 - UNRELATED_RATE) / (1 - rate));
    const char *ours = member_junction(family, one), *theirs = member_junction(family, other);
    double score = 0;
    for (size_t i = 0; i < family->kind->length && score <= STRETCH_LEVEL; i++)
        score = MAX(score + (ours[i] != theirs[i] ? mismatch : match), 0);
    return score > STRETCH_LEVEL;
}

static bool may_link(const Family *family, uint32_t one, uint32_t other)
{
    unsigned distance = junction_distance(family, one, other);
    return distance <= 1 ||
           (distance <= family->radius && !differ_in_a_stretch(family, one, other));
}

/* Release with free(). */
static uint32_t *cluster_sizes(const Family *family, const uint32_t *first)
{
    uint32_t *sizes = xcalloc(family->count, sizeof *sizes);
    for (uint32_t member = 0; member < family->count; member++)
        sizes[first[member]]++;
    return sizes;
}

static void relink_plain(const Family *family, double telling_bases, uint32_t *first)
{
    uint32_t *sizes = cluster_sizes(family, first), *parent = sets_new(family->count);
    uint32_t *latest = sets_new(family->count), *before = xmalloc(family->count, sizeof *before);
    for (uint32_t member = 0; member < family->count; member++) {
        uint32_t cluster = first[member];
        if (sizes[cluster] > MAX_RELINKED || !is_plain(family, cluster, telling_bases)) {
            parent[member] = cluster;
            continue;
        }
        before[member] = latest[cluster];
        latest[cluster] = member;
        for (uint32_t other = member; other != cluster;) {
            other = before[other];
            if (sets_root(parent, member) != sets_root(parent, other) &&
                may_link(family, member, other))
                sets_join(parent, member, other);
        }
    }
    for (uint32_t member = 0; member < family->count; member++)
        first[member] = sets_root(parent, member);
    free(sizes);
    free(parent);
    free(latest);
    free(before);
}

bool clusters_trust(const Family *family, uint32_t *first, uint32_t *parent)
{
    size_t n_clusters = 0;
    for (uint32_t member = 0; member < family->count; member++)
        n_clusters += first[member] == member;
    /* With fewer, unrelated chains of the bucket could have the junction by chance; with twice as
     * many, they could still come within the threshold of it. */
    double telling_bases = BASES_PER_NAT * log((double)n_clusters);
    if (n_clusters > 1)
        relink_plain(family, 2 * telling_bases, first);
    bool any_plain = false;
    for (uint32_t member = 0; member < family->count; member++) {
        if (is_plain(family, first[member], telling_bases))
            any_plain = true;
        else
            parent[member] = first[member];
    }
    return any_plain;
}

/* New junctions grow rare as a gene is sampled, so its largest cluster grows far faster than their
 * number. The bound lies above what simulated naive human and mouse chains reach. */
bool clusters_keep_expanded(const Family *family, uint32_t *first)
{
    double least = 3 + pow((double)family->gene_clusters / 4, 3);
    uint32_t *sizes = cluster_sizes(family, first);
    bool any = false;
    for (uint32_t member = 0; member < family->count; member++) {
        if (sizes[first[member]] >= least)
            any = true;
        else
            first[member] = member;
    }
    free(sizes);
    return any;
}

void clusters_rejoin(const Family *family, const uint32_t *first, uint32_t *parent)
{
    uint32_t *weight = xcalloc(family->count, sizeof *weight); /* by root */
    uint32_t *largest = sets_new(family->count), *roots = xmalloc(family->count, sizeof *roots);
    for (uint32_t member = 0; member < family->count; member++) {
        const Mutations *own = family->mutations[member];
        roots[member] = sets_root(parent, member);
        weight[roots[member]] += own && own->count >= WELL_MUTATED;
    }
    for (uint32_t member = 0; member < family->count; member++)
        if (weight[roots[member]] > weight[roots[largest[first[member]]]])
            largest[first[member]] = member;
    for (uint32_t member = 0; member < family->count; member++)
        if (weight[roots[member]] < 2)
            sets_join(parent, member, largest[first[member]]);
    free(weight);
    free(largest);
    free(roots);
}
