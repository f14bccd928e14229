/* A set of 64-bit hashes, for telling repeats without keeping their text. Empty when zeroed. */
#ifndef IGSIEVE_BASE_HASH_SET_H
#define IGSIEVE_BASE_HASH_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t *slots; /* 0 marks a free one */
    size_t size, used;
} HashSet;

/* Adds the hashes, and sets fresh[i] if hashes[i] had not been seen. */
void hash_set_add(HashSet *set, const uint64_t *hashes, size_t count, bool *fresh);
void hash_set_free(HashSet *set);

#endif
