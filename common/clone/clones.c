#include "clone/clones.h"

#include "base/threads.h"
#include "clone/crowding.h"
#include "clone/kinship.h"
#include "clone/pairing.h"

#include <stdatomic.h>

/* Until the end, a clone's number is the place of its first member in buckets.chains. */
typedef struct {
    const Chains *chains;
    bool published; /* a threshold was given, and junctions alone decide */
    Buckets buckets, by_first_call;
    Clones clones;
    uint32_t *junctions;          /* by chain: a number that equal junctions of a bucket share */
    atomic_size_t crowded_chains; /* those linked below their threshold */
} Calling;

static void fill_buckets(void *context, size_t rule, size_t worker)
{
    (void)worker;
    Calling *calling = context;
    *(rule == BUCKET_ANY_CALL ? &calling->buckets : &calling->by_first_call) =
        buckets_new(calling->chains, (BucketRule)rule);
}

static uint32_t *link_crowd(Calling *calling, const Bucket *bucket, HammingSet *set)
{
    uint32_t by_nearest[HAMMING_FAR + 1] = {0};
    for (size_t junction = 0; junction < bucket->count; junction++) {
        uint8_t nearest = 0;
        for (size_t i = bucket->starts[junction]; i < bucket->starts[junction + 1]; i++)
            nearest = MAX(nearest, calling->clones.distances.nearest[bucket->chains[i]]);
        by_nearest[nearest]++;
    }
    unsigned allowed = radius_of(&calling->clones.distances, bucket->kind), radius = allowed;
    uint32_t *first = link_without_chaining(
        set, bucket->count, bucket->count > LARGE_BUCKET ? NULL : by_nearest, &radius);
    if (radius < allowed)
        calling->crowded_chains += bucket->n_chains;
    return first;
}

/* For each junction, the first of its cluster. Release with free(). */
static uint32_t *link_junctions(Calling *calling, const Bucket *bucket)
{
    HammingSet *set = hamming_new(bucket->junctions, bucket->count);
    uint32_t *first = calling->published
                          ? hamming_link(set, radius_of(&calling->clones.distances, bucket->kind))
                          : link_crowd(calling, bucket, set);
    hamming_free(set);
    return first;
}

static void link_bucket(void *context, size_t number, size_t worker)
{
    (void)worker;
    Calling *calling = context;
    Bucket bucket = bucket_open(calling->chains, &calling->buckets, number);
    uint32_t *first = bucket.n_chains == 1 ? NULL : link_junctions(calling, &bucket);
    uint32_t offset = calling->buckets.starts[number];
    for (uint32_t junction = 0; junction < bucket.count; junction++) {
        for (uint32_t i = bucket.starts[junction]; i < bucket.starts[junction + 1]; i++) {
            uint32_t chain = bucket.chains[i];
            calling->clones.ids[chain] = offset + (first ? bucket.starts[first[junction]] : i);
            if (calling->junctions)
                calling->junctions[chain] = offset + junction;
        }
    }
    free(first);
    bucket_close(&bucket);
}

/* Whether the junctions' clusters may have to be revised. Tells of light chains that have little
 * else to go by. */
static bool review_evidence(const Chains *chains)
{
    bool any = false;
    size_t n_bare = 0;
    for (size_t i = 0; i < chains->all.len; i++) {
        const Chain *chain = &chains->all.at[i];
        bool light = chain->junction && needs_mutations(chains->kinds.at[chain->kind].locus);
        any |= light || chain->mutations;
        n_bare += light && !chain->mutations && chain->cell == NO_NUMBER;
    }
    if (n_bare)
        notice("%zu light chains have no cell_id and no IMGT-gapped alignments, so only large "
               "clones are found among them; pipe the table through vdjalign, or give --threshold "
               "to go by junctions alone",
               n_bare);
    return any;
}

/* Closes the gaps between the clones' numbers, which are below `bound`, and starts them at 1. */
static void renumber(const Chains *chains, uint32_t *ids, size_t bound)
{
    uint32_t *rank = xcalloc(bound, sizeof *rank);
    for (size_t i = 0; i < chains->all.len; i++)
        if (ids[i] != NO_NUMBER)
            rank[ids[i]] = 1;
    for (size_t id = 1; id < bound; id++)
        rank[id] += rank[id - 1];
    for (size_t i = 0; i < chains->all.len; i++)
        ids[i] = ids[i] == NO_NUMBER ? 0 : rank[ids[i]];
    free(rank);
}

Clones clones_call(const Chains *chains, CloneSettings settings)
{
    size_t count = chains->all.len, bound = count;
    uint32_t *ids = xcalloc(count, sizeof *ids);
    Calling calling = {chains, settings.threshold >= 0, .clones.ids = ids};
    parallel_for(N_BUCKET_RULES, fill_buckets, &calling);
    calling.clones.distances = distances_measure(chains, &calling.by_first_call, settings);
    buckets_free(&calling.by_first_call);
    if (chains->cells.keys.len)
        calling.junctions = xcalloc(count, sizeof *calling.junctions);
    parallel_for(calling.buckets.count, link_bucket, &calling);
    if (calling.crowded_chains)
        notice("used a lower threshold for %zu rows, where unrelated junctions of one V, J and "
               "length would chain",
               (size_t)calling.crowded_chains);
    if (!calling.published && review_evidence(chains))
        revise_by_kinship(chains, &calling.buckets, &calling.clones.distances, ids);
    for (size_t i = 0; i < count; i++)
        if (!chains->all.at[i].junction)
            ids[i] = NO_NUMBER;
    if (calling.junctions)
        bound = pair_chains(chains, &calling.buckets, calling.junctions, ids);
    renumber(chains, ids, bound);
    buckets_free(&calling.buckets);
    free(calling.junctions);
    return calling.clones;
}

void clones_free(Clones *clones)
{
    free(clones->ids);
    free(clones->distances.nearest);
}
