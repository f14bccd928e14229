#include "base/hash_set.h"

#include "base/mem.h"

enum { FIRST_SIZE = 1 << 9, SMALL_SIZE = 1 << 17, PREFETCH_AHEAD = 16 };

/* By the high bits, so that growing moves through both tables in order. */
static inline size_t home(const HashSet *set, uint64_t hash)
{
    return hash >> (64 - __builtin_ctzll(set->size));
}

static inline uint64_t *find_slot(const HashSet *set, uint64_t hash)
{
    size_t i = home(set, hash);
    while (set->slots[i] && set->slots[i] != hash)
        i = (i + 1) & (set->size - 1);
    return &set->slots[i];
}

static void grow(HashSet *set)
{
    HashSet old = *set;
    /* A small table grows faster, since other threads wait while it is rebuilt. */
    set->size = MAX((old.size <= SMALL_SIZE ? 16 : 4) * old.size, FIRST_SIZE);
    set->slots = xcalloc_aligned(set->size, sizeof *set->slots);
    size_t used = 0;
    for (size_t i = 0; i < old.size; i++) { /* packed first, which needs no branch */
        old.slots[used] = old.slots[i];
        used += old.slots[i] != 0;
    }
    for (size_t i = 0; i < used; i++)
        *find_slot(set, old.slots[i]) = old.slots[i];
    free(old.slots);
}

void hash_set_add(HashSet *set, const uint64_t *hashes, size_t count, bool *fresh)
{
    while (5 * (set->used + count) > 3 * set->size)
        grow(set);
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count)
            __builtin_prefetch(&set->slots[home(set, hashes[i + PREFETCH_AHEAD])]);
        uint64_t hash = MAX(hashes[i], 1), *slot = find_slot(set, hash);
        fresh[i] = !*slot;
        set->used += fresh[i];
        *slot = hash;
    }
}

void hash_set_free(HashSet *set)
{
    free(set->slots);
    *set = (HashSet){0};
}
