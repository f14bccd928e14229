/* Binary search for a place among sorted items, which bsearch() does not give. */
#ifndef IGSIEVE_BASE_SEARCH_H
#define IGSIEVE_BASE_SEARCH_H

#include <stdbool.h>
#include <stddef.h>

/* How many of `count` items of `size` bytes precede `key`. Those that do must come first. */
static inline size_t count_before(const void *items, size_t count, size_t size,
                                  bool (*precedes)(const void *item, size_t key), size_t key)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (precedes((const char *)items + middle * size, key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
