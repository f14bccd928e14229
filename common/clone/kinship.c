#include "clone/kinship.h"

#include "base/threads.h"
#include "clone/background.h"
#include "clone/clusters.h"
#include "clone/genes.h"
#include "stats/union_find.h"

#include <math.h>

/* Evidence that a link needs, in nats beyond the log of the bucket's size. */
static const double HEAVY_LEVEL = 3.5, LIGHT_LEVEL = 4;
static const double COPY_LEVEL = 3; /* nats in all, for chains that are the same in every base */
/* Junctions may differ by the threshold, and this many times the rate at which the Vs differ. */
static const double JUNCTION_MUTABILITY = 2, MAX_DISTANCE = 0.35;
enum { STRAY_ONE_IN = 5 };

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
    VGenes genes;
    Sketch hashes[N_SUBSTITUTIONS];
} Kinship;

/* The search for kin in one family. */
typedef struct {
    const Family *family;
    const Background *background;
    const Sketch *hashes;
    double level;
    uint32_t *parent;
} Search;

static bool are_kin(const Search *search, uint32_t one, uint32_t other)
{
    const Family *family = search->family;
    double length = (double)family->kind->length;
    unsigned distance = junction_distance(family, one, other);
    if (distance > MAX_DISTANCE * length)
        return false;
    Sharing sharing =
        background_weigh(search->background, family->mutations[one], family->mutations[other]);
    if (distance + sharing.unshared == 0)
        return sharing.evidence >= COPY_LEVEL;
    return sharing.evidence >= search->level &&
           distance <= family->radius + JUNCTION_MUTABILITY * length * sharing.unshared / V_BASES;
}

/* False if the member has no mutation that tells. */
static bool make_sketch(const Search *search, uint32_t member, Sketch *sketch)
{
    const Mutations *own = search->family->mutations[member];
    Sketch least;
    bool any = false;
    for (size_t k = 0; k < HASHES; k++)
        least.at[k] = INT16_MAX;
    for (size_t i = 0; own && i < own->count; i++) {
        if (background_is_usual(search->background, own->at[i]))
            continue;
        any = true;
        for (size_t k = 0; k < HASHES; k++)
            least.at[k] = MIN(least.at[k], search->hashes[own->at[i]].at[k]);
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

static void link_round(const Search *search, Entry *entries, uint32_t count, uint32_t *slots,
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
            if (sets_root(search->parent, entry->member) ==
                sets_root(search->parent, other->member))
                break;
            if (are_kin(search, entry->member, other->member))
                sets_join(search->parent, entry->member, other->member);
        }
    }
}

static void link_kin(const Search *search)
{
    const Family *family = search->family;
    Sketch *sketches = xmalloc(family->count, sizeof *sketches);
    Entry *entries = xmalloc(family->count, sizeof *entries);
    uint32_t count = 0;
    for (uint32_t member = 0; member < family->count; member++)
        if (make_sketch(search, member, &sketches[count]))
            entries[count++].member = member;
    size_t n_slots = 4 * (size_t)count;
    uint32_t *slots = xmalloc(n_slots, sizeof *slots);
    bool crowded = count > CROWD && needs_mutations(family->kind->locus);
    size_t rounds = crowded ? CROWD_ROUNDS : ROUNDS;
    for (size_t round = 0; count > 1 && round < rounds; round++) {
        for (uint32_t i = 0; i < count; i++)
            entries[i].key = round_key(&sketches[i], round, crowded);
        link_round(search, entries, count, slots, n_slots);
    }
    free(sketches);
    free(entries);
    free(slots);
}

static void revise_family(const Kinship *kinship, const Family *family,
                          const Background *background)
{
    uint32_t *clones = kinship->clones, *first = xmalloc(family->count, sizeof *first);
    uint32_t start = (uint32_t)(family->chains - kinship->buckets->chains);
    for (uint32_t member = 0; member < family->count; member++) {
        __builtin_prefetch(family->mutations[member]);
        first[member] = clones[family->chains[member]] - start;
    }
    uint32_t *parent = sets_new(family->count);
    bool light = needs_mutations(family->kind->locus);
    bool any_open =
        light ? clusters_keep_expanded(family, first) : clusters_trust(family, first, parent);
    double level = (light ? LIGHT_LEVEL : HEAVY_LEVEL) + log((double)family->count);
    link_kin(&(Search){family, background, kinship->hashes, level, parent});
    if (any_open)
        clusters_rejoin(family, first, parent);
    for (uint32_t member = 0; member < family->count; member++)
        clones[family->chains[member]] = start + sets_root(parent, member);
    free(parent);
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
static void revise_families(const Kinship *kinship, Family *families, size_t count)
{
    Background background = {0};
    sort_items(families, count, sizeof *families, larger_first);
    const Family *next = families, *end = families + count;
    for (Family *family = families; family < end && family->count > 1; family++) {
        for (; next < end && STRAY_ONE_IN * next->count >= family->count; next++)
            background_count(&background, next->mutations, next->count, 1);
        background_count(&background, family->mutations, family->count, -1);
        if (!locus_of_t_cells(family->kind->locus))
            revise_family(kinship, family, &background);
        background_count(&background, family->mutations, family->count, 1);
    }
}

static void revise_gene(void *context, size_t gene, size_t worker)
{
    (void)worker;
    const Kinship *kinship = context;
    const Buckets *buckets = kinship->buckets;
    const uint32_t *starts = buckets->starts, last = kinship->genes.last.at[gene];
    const uint32_t *earlier = kinship->genes.earlier;
    size_t n_families = 0, n_chains = 0;
    for (uint32_t number = last; number != NO_NUMBER; number = earlier[number]) {
        n_families++;
        n_chains += starts[number + 1] - starts[number];
    }
    const Mutations **mutations = xmalloc(n_chains, sizeof(const Mutations *)), **next = mutations;
    Family *families = xmalloc(n_families, sizeof *families), *family = families;
    const Chain *all = kinship->chains->all.at;
    for (uint32_t number = last; number != NO_NUMBER; number = earlier[number]) {
        const ChainKind *kind = &kinship->chains->kinds.at[buckets->kinds[number]];
        *family++ = (Family){.kind = kind,
                             .all = all,
                             .chains = buckets->chains + starts[number],
                             .mutations = next,
                             .count = starts[number + 1] - starts[number],
                             .gene_clusters = kinship->genes.n_clusters[number],
                             .radius = radius_of(kinship->distances, kind)};
        for (uint32_t place = starts[number]; place < starts[number + 1]; place++)
            *next++ = all[buckets->chains[place]].mutations;
    }
    revise_families(kinship, families, n_families);
    free(families);
    free((void *)mutations);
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
    kinship->genes = v_genes_list(chains, buckets, clones);
    parallel_for(kinship->genes.last.len, revise_gene, kinship);
    v_genes_free(&kinship->genes);
    free(kinship);
}
