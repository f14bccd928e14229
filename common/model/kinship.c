/* Two chains can be of one clone only if they have the same subject, V gene, J gene and junction
 * length, which make a bucket. Within a bucket of n chains there are two kinds of evidence.
 *
 * 1. Junctions. Those within a threshold of mismatches per base are joined into clusters by single
 *    linkage (Gupta et al. 2017), with a lower threshold where unrelated ones would chain.
 * 2. Shared V mutations. Unrelated chains with a <= b mutations share the k substitutions s with a
 *    chance of about
 *
 *        C(a, k) x the product over s of min(1, b f(s)),
 *
 *    where f(s) is the share of s among the mutations in the V gene's other buckets, with
 *    model/targeting.h as its prior. They are kin if that is below exp(-level) / n, and their
 *    junctions differ no more than their Vs suggest.
 *
 * Kin are one clone. So is a cluster, unless unrelated chains could have its junction: a heavy
 * chain with few untemplated bases, or a light chain that is not greatly expanded. T cell receptors
 * do not hypermutate, so their clusters stand, as do those of heavy chains without known mutations.
 *
 * The stages: sort into buckets; link junctions (kinship/clusters.c); link kin (kinship/shared.c)
 * against each gene's background (kinship/background.c); join the chains that share a label. */
#include "model/kinship.h"

#include "base/dict.h"
#include "base/hash.h"
#include "base/threads.h"
#include "model/kinship/background.h"
#include "stats/union_find.h"

#include <stdatomic.h>

/* "Fitted" values gave the best pairwise precision and recall on vdjsim's repertoires. */
const KinshipParameters KINSHIP = {
    .heavy_threshold = 0.15,    /* mismatches per base; the usual valley in human heavy chains */
    .light_threshold = 0.07,    /* the same; two mismatches in a usual light junction */
    .crowd = 5,                 /* junctions that just miss a link, in a crowded bucket; fitted */
    .near_miss = 2,             /* mismatches by which they miss it; fitted */
    .dense_bucket = 1000,       /* junctions; so many count as crowded if no distances are known */
    .very_large_bucket = 50000, /* junctions; a search of more that are alike takes over a second */
    .short_step = 2,            /* mismatches; steps that unrelated junctions hardly ever take */

    .bases_per_nat = 3,     /* untemplated bases that make a chance match e times rarer; fitted */
    .unrelated_rate = 0.65, /* mismatches per base of unrelated inserts, which favour G and C */
    .least_rate = 0.02,     /* the same between relatives with unmutated Vs; fitted */
    .stretch_level = 4.5,   /* nats for a stretch of mismatches to cut a link; fitted */
    .max_relinked = 128,    /* junctions of its cluster that one is tried with; bounds the time */
    .well_mutated = 6,      /* mutations with which a member would have found its kin; fitted */
    /* A light chain's cluster is a clone if it has least_expanded + (c / few_clusters)^3 members,
     * where its V gene has c clusters. Simulated naive human and mouse chains stay below that. */
    .least_expanded = 3,
    .few_clusters = 4,

    .kin_level = 3.5,         /* nats beyond ln n; fitted */
    .copy_level = 3,          /* nats in all for chains that agree in every base: p = 0.05 */
    .junction_mutability = 2, /* times the V's rate, as CDRs have */
    .max_distance = 0.35,     /* mismatches per base; where unrelated heavy junctions begin */

    .prior_mutations = 50,       /* the weight of the prior on f(s); fitted */
    .likely_substitutions = 430, /* half of a V's, since shared ones are mostly the likelier */
    .stray_one_in = 5,           /* a bucket this much smaller may hold another's misread chains */
    .allele_overlap = 5,   /* substitutions; hot spots give a panel's best chain fewer; fitted */
    .usual_templated = 24, /* junction bases from the V and J, in human heavy chains */
};

double kinship_threshold(Locus locus)
{
    if (locus_of_t_cells(locus))
        return 0;
    return kinship_needs_mutations(locus) ? KINSHIP.light_threshold : KINSHIP.heavy_threshold;
}

typedef struct {
    KinshipChain first;
    uint32_t start, count; /* of its chains in `order` */
} BucketSpan;

typedef struct {
    KinshipFetch *fetch;
    const void *context;
    KinshipSettings *settings;
    uint32_t *order;    /* the chains, bucket by bucket */
    uint32_t *clusters; /* in that order, as in a Bucket */
    VEC(BucketSpan) buckets;
    VEC(size_t) gene_starts; /* each V gene's first bucket, and the end */
    uint32_t *representatives;
    atomic_size_t n_crowded;
} Kinship;

/* What tells apart the buckets of one V gene. */
static uint64_t place_in_gene(const KinshipChain *chain)
{
    return (uint64_t)chain->j_gene << 16 | (uint64_t)chain->length << 8 | chain->locus;
}

static int by_gene_then_size(const void *left, const void *right)
{
    const BucketSpan *one = left, *other = right;
    if (one->first.v_gene != other->first.v_gene)
        return COMPARE(one->first.v_gene, other->first.v_gene);
    return one->count != other->count
               ? COMPARE(other->count, one->count)
               : COMPARE(place_in_gene(&one->first), place_in_gene(&other->first));
}

static void list_buckets(Kinship *kinship, const uint32_t *starts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        BucketSpan span = {.start = starts[i], .count = starts[i + 1] - starts[i]};
        kinship->fetch(kinship->context, kinship->order + span.start, 1, &span.first);
        vec_push(&kinship->buckets, span);
    }
    BucketSpan *buckets = kinship->buckets.at;
    sort_items(buckets, count, sizeof *buckets, by_gene_then_size);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || buckets[i].first.v_gene != buckets[i - 1].first.v_gene)
            vec_push(&kinship->gene_starts, i);
    vec_push(&kinship->gene_starts, count);
}

/* Without its members and clones. */
static Bucket bucket_at(const Kinship *kinship, const BucketSpan *span)
{
    const double *thresholds = kinship->settings->thresholds;
    Locus locus = (Locus)span->first.locus;
    double threshold = thresholds ? thresholds[locus] : kinship_threshold(locus);
    return (Bucket){.count = span->count,
                    .clusters = kinship->clusters + span->start,
                    .length = span->first.length,
                    .radius = kinship_radius(threshold, span->first.length),
                    .locus = locus};
}

typedef struct {
    uint64_t hash; /* of the junction */
    uint32_t tiebreak, chain;
} Hashed;

static int by_hash(const void *left, const void *right)
{
    const Hashed *one = left, *other = right;
    return one->hash != other->hash ? COMPARE(one->hash, other->hash)
                                    : COMPARE(one->tiebreak, other->tiebreak);
}

/* Puts the indices of the chains in an order that is as good as random, fixed by their content, and
 * in which equal junctions are neighbours. The hash's high bits give each its place but for a few
 * others. */
static void shuffle(const KinshipChain *chains, uint32_t *order, size_t count)
{
    Hashed *hashed = xmalloc(2 * count, sizeof *hashed), *sorted = hashed + count;
    uint32_t *slots = xmalloc(count, sizeof *slots);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(chains[i].junction);
    for (size_t i = 0; i < count; i++) {
        const KinshipChain *chain = &chains[i];
        hashed[i] =
            (Hashed){hash_bytes((Str){chain->junction, chain->length}), chain->tiebreak, order[i]};
        slots[i] = (uint32_t)((hashed[i].hash >> 32) * count >> 32);
    }
    Bins bins = counting_sort(slots, count, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = hashed[bins.items[i]];
    for (size_t slot = 0; slot < count; slot++)
        if (bins.starts[slot + 1] - bins.starts[slot] > 1)
            sort_items(sorted + bins.starts[slot], bins.starts[slot + 1] - bins.starts[slot],
                       sizeof *sorted, by_hash);
    for (size_t i = 0; i < count; i++)
        order[i] = sorted[i].chain;
    bins_free(&bins);
    free(slots);
    free(hashed);
}

static void link_junctions(void *context, size_t number, size_t worker)
{
    (void)worker;
    Kinship *kinship = context;
    const BucketSpan *span = &kinship->buckets.at[number];
    Bucket bucket = bucket_at(kinship, span);
    if (bucket.count == 1 || bucket.length == 0) {
        for (uint32_t member = 0; member < bucket.count; member++)
            bucket.clusters[member] = member;
        return;
    }
    uint32_t *order = kinship->order + span->start;
    KinshipChain *members = xmalloc(bucket.count, sizeof *members);
    kinship->fetch(kinship->context, order, bucket.count, members);
    shuffle(members, order, bucket.count);
    kinship->fetch(kinship->context, order, bucket.count, members);
    uint8_t *nearest = kinship->settings->nearest ? xmalloc(bucket.count, 1) : NULL;
    for (uint32_t member = 0; nearest && member < bucket.count; member++)
        nearest[member] = kinship->settings->nearest[order[member]];
    bucket.members = members;
    if (clusters_link(&bucket, nearest, !kinship->settings->single_linkage))
        kinship->n_crowded += bucket.count;
    free(nearest);
    free(members);
}

static void weigh_bucket(const Bucket *bucket, const Background *background, size_t gene_clusters)
{
    for (uint32_t member = 0; member < bucket->count; member++) {
        __builtin_prefetch(bucket->members[member].junction);
        __builtin_prefetch(bucket->members[member].mutations);
    }
    bool in_doubt = kinship_needs_mutations(bucket->locus)
                        ? clusters_keep_expanded(bucket, gene_clusters)
                        : clusters_trust(bucket);
    link_kin(bucket, background);
    if (in_doubt)
        clusters_rejoin(bucket);
}

/* A gene's buckets, the largest first. Each is judged against the others, but for those so small
 * beside it that they may be its own reads, with a slip in the junction or a wrong J. */
static void weigh_mutations(const Bucket *buckets, size_t count)
{
    Background background = {0};
    background_start(&background, buckets);
    size_t gene_clusters = 0;
    for (size_t i = 0; i < count; i++)
        gene_clusters += clusters_count(&buckets[i]);
    const Bucket *next = buckets, *end = buckets + count;
    for (const Bucket *bucket = buckets; bucket < end && bucket->count > 1; bucket++) {
        for (; next < end && KINSHIP.stray_one_in * next->count >= bucket->count; next++) {
            background_count(&background, next, 1);
            if (kinship_needs_mutations(next->locus))
                background_add_to_panel(&background, next);
        }
        background_count(&background, bucket, -1);
        weigh_bucket(bucket, &background, gene_clusters);
        background_count(&background, bucket, 1);
    }
}

static void join_labelled(const KinshipChain *members, size_t count, uint32_t *clones)
{
    uint64_t *words = xmalloc(2 * count, sizeof *words);
    size_t n_labelled = 0;
    for (size_t i = 0; i < count; i++)
        if (members[i].label)
            words[n_labelled++] = (uint64_t)members[i].label << 32 | i;
    const uint64_t *sorted = radix_sort(words, words + count, n_labelled, 32, 64);
    for (size_t i = 1; i < n_labelled; i++)
        if (sorted[i] >> 32 == sorted[i - 1] >> 32)
            sets_join(clones, (uint32_t)sorted[i - 1], (uint32_t)sorted[i]);
    free(words);
}

/* The member with the least tiebreak represents a clone. `indices` are the members' among the
 * chains. */
static void choose_representatives(const KinshipChain *members, const uint32_t *indices,
                                   size_t count, uint32_t *clones, uint32_t *representatives)
{
    uint32_t *best = sets_new(count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t root = clones[i] = sets_root(clones, i);
        if (members[i].tiebreak < members[best[root]].tiebreak)
            best[root] = i;
    }
    for (size_t i = 0; i < count; i++)
        representatives[indices[i]] = indices[best[clones[i]]];
    free(best);
}

static void settle_gene(void *context, size_t gene, size_t worker)
{
    (void)worker;
    const Kinship *kinship = context;
    const BucketSpan *spans = kinship->buckets.at + kinship->gene_starts.at[gene];
    size_t n_spans = kinship->gene_starts.at[gene + 1] - kinship->gene_starts.at[gene];
    size_t count = 0, n_weighed = 0;
    for (size_t i = 0; i < n_spans; i++)
        count += spans[i].count;
    KinshipChain *members = xmalloc(count, sizeof *members);
    uint32_t *indices = xmalloc(count, sizeof *indices), *clones = xmalloc(count, sizeof *clones);
    Bucket *weighed = xmalloc(n_spans, sizeof *weighed);
    for (size_t i = 0, start = 0; i < n_spans; start += spans[i++].count) {
        Bucket bucket = bucket_at(kinship, &spans[i]);
        bucket.members = members + start;
        bucket.clones = clones + start;
        bool weigh = kinship_needs_mutations(bucket.locus);
        memcpy(indices + start, kinship->order + spans[i].start, bucket.count * sizeof *indices);
        kinship->fetch(kinship->context, indices + start, bucket.count, members + start);
        for (size_t member = 0; member < bucket.count; member++)
            weigh |= bucket.members[member].mutations != NULL;
        weigh &=
            bucket.length && !locus_of_t_cells(bucket.locus) && !kinship->settings->single_linkage;
        for (uint32_t member = 0; member < bucket.count; member++)
            bucket.clones[member] = weigh ? member : bucket.clusters[member];
        if (weigh)
            weighed[n_weighed++] = bucket;
    }
    if (n_weighed && weighed[0].count > 1)
        weigh_mutations(weighed, n_weighed);
    for (uint32_t i = 0, start = 0; i < n_spans; start += spans[i++].count)
        for (size_t member = 0; member < spans[i].count; member++)
            clones[start + member] += start;
    join_labelled(members, count, clones);
    choose_representatives(members, indices, count, clones, kinship->representatives);
    free(weighed);
    free(clones);
    free(indices);
    free(members);
}

void kinship_in_buckets(KinshipFetch *fetch, const void *context, Bins buckets, size_t n_buckets,
                        KinshipSettings *settings, uint32_t *representatives)
{
    Kinship kinship = {fetch, context, settings, buckets.items,
                       xmalloc(buckets.starts[n_buckets], sizeof(uint32_t))};
    kinship.representatives = representatives;
    list_buckets(&kinship, buckets.starts, n_buckets);
    parallel_for(kinship.buckets.len, link_junctions, &kinship);
    parallel_for(kinship.gene_starts.len - 1, settle_gene, &kinship);
    kinship.settings->n_crowded = kinship.n_crowded;
    bins_free(&buckets);
    free(kinship.clusters);
    vec_free(&kinship.buckets);
    vec_free(&kinship.gene_starts);
}

static void copy_chains(const void *chains, const uint32_t *indices, size_t count,
                        KinshipChain *fetched)
{
    for (size_t i = 0; i < count; i++)
        fetched[i] = ((const KinshipChain *)chains)[indices[i]];
}

uint32_t *kinship_clones(const KinshipChain *chains, size_t count, KinshipSettings *settings)
{
    Dict keys = {0};
    uint32_t *numbers = xmalloc(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        uint64_t key[] = {chains[i].v_gene, place_in_gene(&chains[i])};
        uint64_t hash = hash_combine(hash_combine(0, key[0]), key[1]);
        numbers[i] =
            dict_add_hashed(&keys, (Str){(const char *)key, sizeof key}, hash ^ hash >> 32);
    }
    kinship_in_buckets(copy_chains, chains, counting_sort(numbers, count, keys.keys.len),
                       keys.keys.len, settings ? settings : &(KinshipSettings){0}, numbers);
    dict_free(&keys);
    return numbers;
}
