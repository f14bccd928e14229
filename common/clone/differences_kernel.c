#include "clone/differences.h"

#if KERNEL_VECTOR_BYTES == 64
#include <immintrin.h>

static inline uint64_t take_letters(const char *text, const char *model, size_t count,
                                    char *letters)
{
    __m512i own = _mm512_loadu_si512(text);
    uint64_t bits = _mm512_cmpneq_epi8_mask(own, _mm512_loadu_si512(model));
    bits = _bzhi_u64(bits, MIN(count, BLOCK_COLUMNS));
    _mm512_storeu_si512(letters, _mm512_mask_compress_epi8(own, bits, own));
    return bits;
}

static inline void put_letters(const char *letters, uint64_t bits, const char *model, char *text)
{
    _mm512_storeu_si512(text, _mm512_mask_expand_epi8(_mm512_loadu_si512(model), bits,
                                                      _mm512_loadu_si512(letters)));
}
#else
static inline uint64_t take_letters(const char *text, const char *model, size_t count,
                                    char *letters)
{
    uint64_t bits = differing_columns(text, model, 0, count);
    for (uint64_t left = bits; left; left &= left - 1)
        *letters++ = text[__builtin_ctzll(left)];
    return bits;
}

static inline void put_letters(const char *letters, uint64_t bits, const char *model, char *text)
{
    memcpy(text, model, BLOCK_COLUMNS);
    for (; bits; bits &= bits - 1)
        text[__builtin_ctzll(bits)] = *letters++;
}
#endif

char *KERNEL(pack_differences)(Str text, const char *model, char *packed)
{
    for (size_t at = 0; at < text.len; at += BLOCK_COLUMNS) {
        uint64_t bits = take_letters(text.at + at, model + at, text.len - at, packed + sizeof bits);
        memcpy(packed, &bits, sizeof bits);
        packed += sizeof bits + (size_t)__builtin_popcountll(bits);
    }
    return packed;
}

const char *KERNEL(unpack_differences)(const char *packed, Str model, char *text)
{
    for (size_t at = 0; at < model.len; at += BLOCK_COLUMNS) {
        uint64_t bits;
        memcpy(&bits, packed, sizeof bits);
        put_letters(packed + sizeof bits, bits, model.at + at, text + at);
        packed += sizeof bits + (size_t)__builtin_popcountll(bits);
    }
    return packed;
}
