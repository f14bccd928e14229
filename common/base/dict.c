#include "base/dict.h"

#include "base/diag.h"
#include "base/sort.h"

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
    const uint64_t *one = left, *other = right;
    return str_compare(key[*one & UINT32_MAX], key[*other & UINT32_MAX]);
}

/* Radix sort from the first byte on, four at a time. The keys, whose numbers are the low halves of
 * `words`, agree in their first `depth` bytes. Comparing is quicker for a few, and bounds the
 * recursion. */
static void sort_keys(Str *keys, uint64_t *words, uint64_t *spare, size_t count, size_t depth)
{
    enum { FEW_KEYS = 48, DEEPEST = 64 };
    if (count <= FEW_KEYS || depth == DEEPEST) {
        qsort_r(words, count, sizeof *words, by_key, keys);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t number = (uint32_t)words[i];
        uint64_t bytes = 0;
        for (size_t at = depth; at < depth + 4; at++)
            bytes = bytes << 8 | (at < keys[number].len ? (uint8_t)keys[number].at[at] : 0);
        words[i] = bytes << 32 | number;
    }
    memmove(words, radix_sort(words, spare, count, 32, 64), count * sizeof *words);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && words[end] >> 32 == words[first] >> 32)
            end++;
        sort_keys(keys, words + first, spare, end - first, depth + 4);
    }
}

uint32_t *dict_sorted(const Dict *dict)
{
    size_t count = dict->keys.len;
    uint64_t *words = xmalloc(2 * count, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = i;
    sort_keys(dict->keys.at, words, words + count, count, 0);
    uint32_t *order = xmalloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)words[i];
    free(words);
    return order;
}

void dict_clear(Dict *dict)
{
    /* Wiping a table that grew for a far larger use would cost more than growing a new one. */
    if (dict->mask > 16 * (dict->keys.len + FIRST_SLOTS))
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
