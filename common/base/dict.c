#include "base/dict.h"

#include "base/diag.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_SLOTS = 64, MAX_KEYS = INT32_MAX };

struct DictSlot {
    uint32_t hash;
    uint32_t number_plus_one; /* 0 marks a free slot */
};

uint64_t hash_bytes(Str bytes)
{
    return XXH3_64bits(bytes.len ? bytes.at : "", bytes.len);
}

/* Most keys are allele names, of 8 to 16 bytes: two words that may overlap, and no call. */
static inline bool same_key(Str one, Str other)
{
    if (one.len != other.len || one.len < 8 || one.len > 16)
        return str_equal(one, other);
    size_t last = one.len - 8;
    return memcmp(one.at, other.at, 8) == 0 && memcmp(one.at + last, other.at + last, 8) == 0;
}

/* The slot that holds `key`, or the free one where it belongs. */
static inline struct DictSlot *probe(const Dict *dict, Str key, uint32_t hash)
{
    for (size_t i = hash & dict->mask;; i = (i + 1) & dict->mask) {
        struct DictSlot *slot = &dict->slots[i];
        if (!slot->number_plus_one ||
            (slot->hash == hash && same_key(dict->keys.at[slot->number_plus_one - 1], key)))
            return slot;
    }
}

static void grow(Dict *dict)
{
    size_t old_size = dict->slots ? dict->mask + 1 : 0;
    size_t mask = MAX(2 * old_size, FIRST_SLOTS) - 1;
    struct DictSlot *slots = xcalloc_aligned(mask + 1, sizeof *slots);
    for (size_t old = 0; old < old_size; old++) {
        if (!dict->slots[old].number_plus_one)
            continue;
        size_t i = dict->slots[old].hash & mask;
        while (slots[i].number_plus_one)
            i = (i + 1) & mask;
        slots[i] = dict->slots[old];
    }
    free(dict->slots);
    dict->slots = slots;
    dict->mask = mask;
}

void dict_prefetch(const Dict *dict, uint64_t hash)
{
    if (dict->slots)
        __builtin_prefetch(&dict->slots[(uint32_t)hash & dict->mask]);
}

uint32_t dict_add_hashed(Dict *dict, Str key, uint64_t hash)
{
    if (!dict->slots || 2 * dict->keys.len > dict->mask)
        grow(dict);
    struct DictSlot *slot = probe(dict, key, (uint32_t)hash);
    if (!slot->number_plus_one) {
        if (dict->keys.len == MAX_KEYS)
            fail("more than %d distinct items; split the input", MAX_KEYS);
        vec_push(&dict->keys, str_keep(&dict->text, key));
        *slot = (struct DictSlot){(uint32_t)hash, (uint32_t)dict->keys.len};
    }
    return slot->number_plus_one - 1;
}

uint32_t dict_add(Dict *dict, Str key)
{
    return dict_add_hashed(dict, key, hash_bytes(key));
}

uint32_t dict_find(const Dict *dict, Str key)
{
    if (!dict->slots)
        return DICT_ABSENT;
    return probe(dict, key, (uint32_t)hash_bytes(key))->number_plus_one - 1;
}

static int by_key(const void *left, const void *right, void *keys)
{
    const Str *key = keys;
    return str_compare(key[*(const uint32_t *)left], key[*(const uint32_t *)right]);
}

uint32_t *dict_sorted(const Dict *dict)
{
    uint32_t *order = xmalloc(dict->keys.len, sizeof *order);
    for (uint32_t i = 0; i < dict->keys.len; i++)
        order[i] = i;
    qsort_r(order, dict->keys.len, sizeof *order, by_key, dict->keys.at);
    return order;
}

void dict_clear(Dict *dict)
{
    if (dict->mask > 16 * (dict->keys.len + FIRST_SLOTS)) /* grown for a larger use than the last */
        dict_free(dict);
    if (dict->slots)
        memset(dict->slots, 0, (dict->mask + 1) * sizeof *dict->slots);
    dict->keys.len = 0;
    arena_reset(&dict->text);
}

void dict_free(Dict *dict)
{
    vec_free(&dict->keys);
    free(dict->slots);
    arena_free(&dict->text);
    *dict = (Dict){0};
}
