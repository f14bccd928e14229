/* Shared V mutations as evidence of common descent. */
#include "base/hash.h"
#include "model/kinship/background.h"
#include "stats/union_find.h"

#include <math.h>
#include <pthread.h>

/* Chains are compared if their least hashes of mutations agree (MinHash; Broder 1997) in some
 * round: in two hashes, or in three where a crowd of light chains would agree in two by chance. */
enum { HASHES = 16, ROUNDS = 16, CROWD_ROUNDS = 48 };
enum { CROWD = 2000, LOOK_BACK = 3, SLOTS_EACH = 4 };

typedef struct {
    int16_t at[HASHES];
} Sketch;

static Sketch hashes[N_SUBSTITUTIONS];

static void draw_hashes(void)
{
    for (uint32_t i = 0; i < N_SUBSTITUTIONS * HASHES; i++)
        hashes[i / HASHES].at[i % HASHES] =
            (int16_t)hash_integer(hash_combine(hash_combine(0, i), i), 15);
}

typedef struct {
    const Bucket *bucket;
    const Background *background;
    double kin_chance, copy_chance; /* the most that a link allows */
} KinSearch;

static bool are_kin(const KinSearch *search, uint32_t one, uint32_t other)
{
    const Bucket *bucket = search->bucket;
    double length = bucket->length;
    unsigned distance = junction_distance(bucket, one, other);
    if (distance > KINSHIP.max_distance * length)
        return false;
    SharedMutations shared;
    find_shared(&bucket->members[one], &bucket->members[other], &shared);
    unsigned unshared = shared.fewer + shared.more - 2 * shared.count;
    if (distance > bucket->radius + KINSHIP.junction_mutability * length * unshared / V_BASES)
        return false;
    double limit = distance + unshared == 0 ? search->copy_chance : search->kin_chance;
    return background_rules_out_chance(search->background, &shared, limit);
}

static Sketch sketch_of(const KinshipChain *chain)
{
    Sketch least = hashes[chain->mutations[0]];
    for (size_t i = 1; i < chain->n_mutations; i++)
        for (size_t k = 0; k < HASHES; k++)
            least.at[k] = MIN(least.at[k], hashes[chain->mutations[i]].at[k]);
    return least;
}

static uint32_t round_key(const Sketch *sketch, size_t round, bool crowded)
{
    size_t step = 1 + 2 * (round / HASHES);
    uint64_t key = 0;
    for (size_t i = 0; i < (crowded ? 3 : 2); i++)
        key = key << 16 | (uint16_t)sketch->at[(round + i * step) % HASHES];
    return (uint32_t)hash_integer(key, 32);
}

/* A mutated member in a round's hash table. They are numbered from 1. */
typedef struct {
    uint32_t member, key;
    uint32_t earlier; /* the last one before it in its slot, or 0 */
} RoundEntry;

/* Most entries have nobody before them in their slot, or one that is already of their clone. They
 * are passed over without a branch, and `open` lists the rest. */
static size_t fill_slots(const uint32_t *clones, RoundEntry *entries, uint32_t count,
                         uint32_t *slots, uint32_t *open)
{
    size_t n_slots = SLOTS_EACH * (size_t)count, n_open = 0;
    memset(slots, 0, n_slots * sizeof *slots);
    for (uint32_t i = 1; i <= count; i++) {
        RoundEntry *entry = &entries[i];
        uint32_t *slot = &slots[(uint64_t)entry->key * n_slots >> 32];
        const RoundEntry *other = &entries[entry->earlier = *slot];
        *slot = open[n_open] = i;
        bool alike = other->key == entry->key,
             apart = clones[other->member] != clones[entry->member];
        n_open += (entry->earlier != 0) & ((alike & apart) | (!alike & (other->earlier != 0)));
    }
    return n_open;
}

static void link_to_earlier(const KinSearch *search, const RoundEntry *entries,
                            const RoundEntry *entry)
{
    uint32_t *clones = search->bucket->clones, before = entry->earlier;
    for (int looked = 0; before && looked < LOOK_BACK; looked++) {
        const RoundEntry *other = &entries[before];
        before = other->earlier;
        if (other->key != entry->key)
            continue;
        if (sets_root(clones, entry->member) == sets_root(clones, other->member))
            break;
        if (are_kin(search, entry->member, other->member))
            sets_join(clones, entry->member, other->member);
    }
}

void link_kin(const Bucket *bucket, const Background *background)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, draw_hashes);
    bool light = kinship_needs_mutations(bucket->locus);
    KinSearch search = {bucket, background, exp(-KINSHIP.kin_level) / bucket->count,
                        exp(-KINSHIP.copy_level)};
    Sketch *sketches = xmalloc(bucket->count, sizeof *sketches);
    RoundEntry *entries = xcalloc(bucket->count + 1, sizeof *entries);
    uint32_t count = 0;
    for (uint32_t member = 0; member < bucket->count; member++) {
        if (bucket->members[member].n_mutations) {
            sketches[count] = sketch_of(&bucket->members[member]);
            entries[++count].member = member;
        }
    }
    uint32_t *open = xmalloc((SLOTS_EACH + 1) * (size_t)count, sizeof *open), *slots = open + count;
    bool crowded = count > CROWD && light;
    for (size_t round = 0; count > 1 && round < (crowded ? CROWD_ROUNDS : ROUNDS); round++) {
        for (uint32_t i = 0; i < count; i++)
            entries[i + 1].key = round_key(&sketches[i], round, crowded);
        size_t n_open = fill_slots(bucket->clones, entries, count, slots, open);
        for (size_t i = 0; i < n_open; i++)
            link_to_earlier(&search, entries, &entries[open[i]]);
    }
    free(sketches);
    free(entries);
    free(open);
}
