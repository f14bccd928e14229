/* Numbers distinct byte strings 0, 1, 2, ... by first appearance. Values live in the caller's
 * arrays, indexed by that number. Empty when zeroed. Threads may share one only to read it. */
#ifndef IGSIEVE_BASE_DICT_H
#define IGSIEVE_BASE_DICT_H

#include "base/str.h"

#include <stdint.h>

#define DICT_ABSENT UINT32_MAX

typedef struct {
    VEC(Str) keys; /* NUL-terminated copies, by number; keys.len is the size */
    struct DictSlot *slots;
    size_t mask;
    Arena text;
} Dict;

uint64_t hash_bytes(Str bytes);

uint32_t dict_add(Dict *dict, Str key);        /* its number; new if that is the old keys.len */
uint32_t dict_find(const Dict *dict, Str key); /* its number, or DICT_ABSENT */

/* For large dicts: hash a batch (in parallel, say), then prefetch some keys ahead of adding. */
void dict_prefetch(const Dict *dict, uint64_t hash);
uint32_t dict_add_hashed(Dict *dict, Str key, uint64_t hash);

uint32_t *dict_sorted(const Dict *dict); /* the numbers, in their keys' byte order; free() it */
void dict_clear(Dict *dict);             /* keeps the memory, unless little of it was used */
void dict_free(Dict *dict);

#endif
