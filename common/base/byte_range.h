/* Tests all the bytes of a short text at once. */
#ifndef IGSIEVE_BASE_BYTE_RANGE_H
#define IGSIEVE_BASE_BYTE_RANGE_H

#include "base/str.h"

#include <stdint.h>

/* Are all the bytes from `lowest` to `highest`? Reads up to 16 past the end (see READ_SLACK).
 * Sixteen bytes are one instruction on every CPU that we build for, so this needs no kernel. */
static inline bool all_within(Str text, char lowest, char highest)
{
    typedef uint8_t Bytes __attribute__((vector_size(16), aligned(1), may_alias));
    typedef uint64_t Halves __attribute__((vector_size(16)));
    static const Bytes POSITION = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    uint8_t low = (uint8_t)lowest, span = (uint8_t)(highest - lowest);
    Bytes outside = {0};
    size_t i = 0;
    for (; i + 4 * sizeof(Bytes) < text.len; i += 4 * sizeof(Bytes)) {
        const Bytes *four = (const Bytes *)(text.at + i);
        outside |= (Bytes)((four[0] - low > span) | (four[1] - low > span) |
                           (four[2] - low > span) | (four[3] - low > span));
    }
    for (; i + sizeof(Bytes) < text.len; i += sizeof(Bytes))
        outside |= (Bytes)(*(const Bytes *)(text.at + i) - low > span);
    outside |= (Bytes)(*(const Bytes *)(text.at + i) - low > span) &
               (Bytes)(POSITION < (uint8_t)(text.len - i));
    return !(((Halves)outside)[0] | ((Halves)outside)[1]);
}

#endif
