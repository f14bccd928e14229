#include "clone/kinship.h"

#include "base/threads.h"
#include "clone/background.h"
#include "seq/allele.h"
#include "stats/union_find.h"

#include <math.h>

/* Evidence that a link needs, in nats beyond the log of the bucket's size. */
static const double HEAVY_LEVEL = 3.5, LIGHT_LEVEL = 4;
static const double COPY_LEVEL = 3; /* nats in all, for chains that are the same in every base */
/* Junctions may differ by the threshold, and this many times the rate at which the Vs differ. */
static const double JUNCTION_MUTABILITY = 2, MAX_DISTANCE = 0.35;
/* Untemplated bases that make a chance neighbour e times rarer. They include the D's. */
static const double BASES_PER_NAT = 3;
enum { WELL_MUTATED = 6, STRAY_ONE_IN = 5 };
enum { V_BASES = 288 };

/* Chains are compared if their least hashes of mutations agree (Broder 1997) in some round: in two
 * hashes, or in three where a crowd of light chains would agree in two by chance. */
enum { HASHES = 16, ROUNDS = 16, CROWD_ROUNDS = 48 };
enum { CROWD = 2000, LOOK_BACK = 3 };

typedef struct {
    int16_t at[HASHES];
} Sketch;

typedef struct {
    const Chains *chains;
    const Buckets *buckets;
    const Distances *distances;
    uint32_t *clones;
    VEC(uint32_t) genes; /* the first bucket of each group and V gene, and one more */
    Sketch hashes[N_SUBSTITUTIONS];
} Kinship;

/* One bucket. Members are numbered by their place in it. */
typedef struct {
    const Kinship *kinship;
    const Background *background;
    const ChainKind *kind;
    const uint32_t *chains;
    const Mutations *const *mutations;
    size_t count;
    double level;
    uint32_t *parent;
} Family;

static unsigned junction_distance(const Family *family, uint32_t one, uint32_t other)
{
    const Chain *all = family->kinship->chains->all.at;
    const char *ours = all[family->chains[one]].junction;
    const char *theirs = all[family->chains[other]].junction;
    unsigned distance = 0;
    for (size_t i = 0; i < family->kind->length; i++)
        distance += ours[i] != theirs[i];
    return distance;
}

static bool are_kin(const Family *family, uint32_t one, uint32_t other)
{
    double length = (double)family->kind->length;
    unsigned distance = junction_distance(family, one, other);
    if (distance > MAX_DISTANCE * length)
        return false;
    Sharing sharing =
        background_weigh(family->background, family->mutations[one], family->mutations[other]);
    if (distance + sharing.unshared == 0)
        return sharing.evidence >= COPY_LEVEL;
    return sharing.evidence >= family->level &&
           distance <= radius_of(family->kinship->distances, family->kind) +
                           JUNCTION_MUTABILITY * length * sharing.unshared / V_BASES;
}

/* False if the member has no mutation that tells. */
static bool make_sketch(const Family *family, uint32_t member, Sketch *sketch)
{
    const Mutations *own = family->mutations[member];
    Sketch least;
    bool any = false;
    for (size_t k = 0; k < HASHES; k++)
        least.at[k] = INT16_MAX;
    for (size_t i = 0; own && i < own->count; i++) {
        if (background_is_usual(family->background, own->at[i]))
            continue;
        any = true;
        for (size_t k = 0; k < HASHES; k++)
            least.at[k] = MIN(least.at[k], family->kinship->hashes[own->at[i]].at[k]);
    }
    *sketch = least;
    return any;
}

static uint32_t round_key(const Sketch *sketch, size_t round, bool crowded)
{
    size_t step = 1 + 2 * (round / HASHES);
    uint64_t key = 0;
    for (size_t i = 0; i < (crowded ? 3 : 2); i++)
        key = key << 16 | (uint16_t)sketch->at[(round + i * step) % HASHES];
    return (uint32_t)(key * 0x9e3779b97f4a7c15 >> 32);
}

typedef struct {
    uint32_t member, key;
    uint32_t earlier; /* 1 + the last one before it in its slot, or 0 */
} Entry;

static void link_round(const Family *family, Entry *entries, uint32_t count, uint32_t *slots,
                       size_t n_slots)
{
    memset(slots, 0, n_slots * sizeof *slots);
    for (uint32_t i = 0; i < count; i++) {
        Entry *entry = &entries[i];
        uint32_t *slot = &slots[(uint64_t)entry->key * n_slots >> 32], before = *slot;
        entry->earlier = before;
        *slot = i + 1;
        for (int looked = 0; before && looked < LOOK_BACK; looked++) {
            const Entry *other = &entries[before - 1];
            before = other->earlier;
            if (other->key != entry->key)
                continue;
            if (sets_root(family->parent, entry->member) ==
                sets_root(family->parent, other->member))
                break;
            if (are_kin(family, entry->member, other->member))
                sets_join(family->parent, entry->member, other->member);
        }
    }
}

static void link_kin(const Family *family)
{
    Sketch *sketches = xmalloc(family->count, sizeof *sketches);
    Entry *entries = xmalloc(family->count, sizeof *entries);
    uint32_t count = 0;
    for (uint32_t member = 0; member < family->count; member++)
        if (make_sketch(family, member, &sketches[count]))
            entries[count++].member = member;
    size_t n_slots = 4 * (size_t)count;
    uint32_t *slots = xmalloc(n_slots, sizeof *slots);
    bool crowded = count > CROWD && needs_mutations(family->kind->locus);
    size_t rounds = crowded ? CROWD_ROUNDS : ROUNDS;
    for (size_t round = 0; count > 1 && round < rounds; round++) {
        for (uint32_t i = 0; i < count; i++)
            entries[i].key = round_key(&sketches[i], round, crowded);
        link_round(family, entries, count, slots, n_slots);
    }
    free(sketches);
    free(entries);
    free(slots);
}

/* Mutations may split a cluster of plain junctions into lineages: sets of two or more well-mutated
 * kin. Its other members go with the largest. `first` gives each member's cluster. */
static void rejoin_clusters(const Family *family, const uint32_t *first)
{
    uint32_t *weight = xcalloc(family->count, sizeof *weight); /* by root */
    uint32_t *largest = sets_new(family->count), *roots = xmalloc(family->count, sizeof *roots);
    for (uint32_t member = 0; member < family->count; member++) {
        const Mutations *own = family->mutations[member];
        roots[member] = sets_root(family->parent, member);
        weight[roots[member]] += own && own->count >= WELL_MUTATED;
    }
    for (uint32_t member = 0; member < family->count; member++)
        if (weight[roots[member]] > weight[roots[largest[first[member]]]])
            largest[first[member]] = member;
    for (uint32_t member = 0; member < family->count; member++)
        if (weight[roots[member]] < 2)
            sets_join(family->parent, member, largest[first[member]]);
    free(weight);
    free(largest);
    free(roots);
}

static void revise_family(Family *family)
{
    uint32_t *clones = family->kinship->clones, *first = xmalloc(family->count, sizeof *first);
    uint32_t start = (uint32_t)(family->chains - family->kinship->buckets->chains), n_clusters = 0;
    for (uint32_t member = 0; member < family->count; member++) {
        __builtin_prefetch(family->mutations[member]);
        first[member] = clones[family->chains[member]] - start;
        n_clusters += first[member] == member;
    }
    bool light = needs_mutations(family->kind->locus), any_plain = false;
    family->level = (light ? LIGHT_LEVEL : HEAVY_LEVEL) + log((double)family->count);
    family->parent = sets_new(family->count);
    /* With fewer, unrelated chains of the bucket could have the junction by chance. */
    double telling_bases = BASES_PER_NAT * log(n_clusters);
    for (uint32_t member = 0; member < family->count; member++) {
        const Mutations *of_first = family->mutations[first[member]];
        if (of_first && of_first->untemplated < telling_bases)
            any_plain = true;
        else
            family->parent[member] = first[member];
    }
    link_kin(family);
    if (any_plain && !light)
        rejoin_clusters(family, first);
    for (uint32_t member = 0; member < family->count; member++)
        clones[family->chains[member]] = start + sets_root(family->parent, member);
    free(family->parent);
    free(first);
}

static int larger_first(const void *left, const void *right)
{
    const Family *one = left, *other = right;
    return one->count != other->count ? COMPARE(other->count, one->count)
                                      : COMPARE(one->chains, other->chains);
}

/* Each bucket is judged against the gene's others, but for those so small beside it that they may
 * be its own reads, with a slip in the junction or a wrong J. */
static void revise_families(Family *families, size_t count)
{
    Background background = {0};
    sort_items(families, count, sizeof *families, larger_first);
    const Family *next = families, *end = families + count;
    for (Family *family = families; family < end && family->count > 1; family++) {
        for (; next < end && STRAY_ONE_IN * next->count >= family->count; next++)
            background_count(&background, next->mutations, next->count, 1);
        family->background = &background;
        background_count(&background, family->mutations, family->count, -1);
        if (!locus_of_t_cells(family->kind->locus))
            revise_family(family);
        background_count(&background, family->mutations, family->count, 1);
    }
}

static void revise_gene(void *context, size_t gene, size_t worker)
{
    (void)worker;
    const Kinship *kinship = context;
    const Buckets *buckets = kinship->buckets;
    const uint32_t *starts = buckets->starts;
    uint32_t first = kinship->genes.at[gene], end = kinship->genes.at[gene + 1];
    const Mutations **all = xmalloc(starts[end] - starts[first], sizeof(const Mutations *));
    for (uint32_t place = starts[first]; place < starts[end]; place++)
        all[place - starts[first]] = kinship->chains->all.at[buckets->chains[place]].mutations;
    Family *families = xmalloc(end - first, sizeof *families);
    for (uint32_t number = first; number < end; number++)
        families[number - first] =
            (Family){.kinship = kinship,
                     .kind = &kinship->chains->kinds.at[buckets->kinds[number]],
                     .chains = buckets->chains + starts[number],
                     .mutations = all + (starts[number] - starts[first]),
                     .count = starts[number + 1] - starts[number]};
    revise_families(families, end - first);
    free(families);
    free((void *)all);
}

static bool same_gene(const ChainKind *one, const ChainKind *other)
{
    return str_equal(one->group, other->group) &&
           str_equal(allele_gene(call_first(one->v_call)), allele_gene(call_first(other->v_call)));
}

void revise_by_kinship(const Chains *chains, const Buckets *buckets, const Distances *distances,
                       uint32_t *clones)
{
    Kinship *kinship = xcalloc(1, sizeof *kinship);
    *kinship = (Kinship){chains, buckets, distances};
    kinship->clones = clones;
    for (uint32_t i = 0; i < N_SUBSTITUTIONS * HASHES; i++)
        kinship->hashes[i / HASHES].at[i % HASHES] =
            (int16_t)(hash_bytes((Str){(const char *)&i, sizeof i}) >> 49);
    const ChainKind *kinds = chains->kinds.at;
    for (uint32_t number = 0; number < buckets->count; number++)
        if (!number ||
            !same_gene(&kinds[buckets->kinds[number - 1]], &kinds[buckets->kinds[number]]))
            vec_push(&kinship->genes, number);
    vec_push(&kinship->genes, (uint32_t)buckets->count);
    parallel_for(kinship->genes.len - 1, revise_gene, kinship);
    vec_free(&kinship->genes);
    free(kinship);
}
