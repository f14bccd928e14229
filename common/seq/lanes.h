/* Short names for the vector operations of kernels that work on 32 letters at a time. */
#ifndef IGSIEVE_SEQ_LANES_H
#define IGSIEVE_SEQ_LANES_H

#include <simde/x86/avx2.h>
#include <stddef.h>
#include <stdint.h>

enum { LANES = 32 };
typedef simde__m256i Lanes;

static inline Lanes lanes_at(const void *bytes)
{
    return simde_mm256_loadu_si256(bytes);
}

static inline Lanes lanes_of(int byte)
{
    return simde_mm256_set1_epi8((int8_t)byte);
}

static inline Lanes lanes_equal(Lanes a, Lanes b)
{
    return simde_mm256_cmpeq_epi8(a, b);
}

static inline uint32_t lanes_bits(Lanes mask)
{
    return (uint32_t)simde_mm256_movemask_epi8(mask);
}

/* A bit for each of the first `count` lanes. */
static inline uint32_t first_lanes(size_t count)
{
    return count >= LANES ? UINT32_MAX : (UINT32_C(1) << count) - 1;
}

/* 0, 1, 2 and so on. */
static inline Lanes lanes_rising(void)
{
    return simde_mm256_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18,
                                 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31);
}

/* Each byte less `zero`, held between 0 and `most`. */
static inline Lanes lanes_above(const char *bytes, int zero, int most)
{
    return simde_mm256_min_epu8(simde_mm256_subs_epu8(lanes_at(bytes), lanes_of(zero)),
                                lanes_of(most));
}

/* table[lane & 15], or 0 where the lane's top bit is set. */
static inline Lanes lanes_lookup(const void *table, Lanes lanes)
{
    return simde_mm256_shuffle_epi8(simde_mm256_broadcastsi128_si256(simde_mm_loadu_si128(table)),
                                    lanes);
}

static inline Lanes lanes_choose(Lanes mask, Lanes where_set, Lanes elsewhere)
{
    return simde_mm256_blendv_epi8(elsewhere, where_set, mask);
}

/* A, C, G and T differ in their low four bits, so one lookup gives the only base each can be. */
static inline Lanes lanes_are_bases(Lanes letters)
{
    return lanes_equal(letters, lanes_lookup("-A-CT--G-----.--", letters));
}

/* Each letter's base_set() for A, C, G and T; else 0. */
static inline Lanes lanes_base_sets(Lanes letters)
{
    static const uint8_t SETS[16] = {[1] = 1, [3] = 2, [7] = 4, [4] = 8};
    return simde_mm256_and_si256(lanes_lookup(SETS, letters), lanes_are_bases(letters));
}

/* The reverse of the 32 bytes before `end`. */
static inline Lanes lanes_before(const char *end)
{
    static const uint8_t BACKWARD[LANES] = {15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0,
                                            15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0};
    Lanes halves = simde_mm256_shuffle_epi8(lanes_at(end - LANES), lanes_at(BACKWARD));
    return simde_mm256_permute4x64_epi64(halves, 0x4e);
}

#endif
