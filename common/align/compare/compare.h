/* A read against V or J alleles, 64 bases at a time. For kernels, which have a fast popcount. */
#ifndef IGSIEVE_ALIGN_COMPARE_COMPARE_H
#define IGSIEVE_ALIGN_COMPARE_COMPARE_H

#include "align/compare/path.h"
#include "seq/lanes.h"

/* The codes of upper-case letters. A, C, G and T differ in their low four bits. */
static inline Lanes lanes_codes(Lanes letters)
{
    static const char CODES[16] = {4, BASE_A, 4, BASE_C, BASE_T, 4, 4, BASE_G,
                                   4, 4,      4, 4,      4,      4, 4, 4};
    return lanes_choose(lanes_equal(letters, lanes_lookup("-A-CT--G-----.--", letters)),
                        lanes_lookup(CODES, letters), lanes_of(BASE_OTHER));
}

/* All bits set in the first `count` lanes. */
static inline Lanes lanes_first(int count)
{
    return simde_mm256_cmpgt_epi8(lanes_of(MIN(count, LANES)), lanes_rising());
}

static inline int points_of(MismatchCount counts)
{
    return MATCH_POINTS * counts.compared + (MISMATCH_POINTS - MATCH_POINTS) * counts.mismatches;
}

/* The read's trusted bases at the target's positions. */
static inline void project(const EncodedRead *read, const AlignPath *path, BitPlanes *planes)
{
    for (int word = 0; word < TARGET_WORDS; word++) {
        uint64_t low = 0, high = 0, known = 0;
        for (const PathBlock *block = path->blocks; block <= path_last(path); block++) {
            int at = 64 * word + block->diagonal;
            uint64_t inside = bits_before(block->end, word) & ~bits_before(block->start, word);
            low |= read_bits(read->low, at) & inside;
            high |= read_bits(read->high, at) & inside;
            known |= read_bits(read->trusted, at) & inside;
        }
        planes->low[word] = low;
        planes->high[word] = high;
        planes->known[word] = known;
    }
}

/* 64 bases from any position. */
typedef struct {
    uint64_t low, high, known;
} BaseWord;

static inline BaseWord read_word(const EncodedRead *read, int position)
{
    return (BaseWord){read_bits(read->low, position), read_bits(read->high, position),
                      read_bits(read->trusted, position)};
}

static inline uint64_t target_bits(const uint64_t *plane, int position)
{
    int word = position / 64, shift = position % 64;
    return plane[word] >> shift |
           (word + 1 < TARGET_WORDS ? plane[word + 1] << 1 << (63 - shift) : 0);
}

static inline BaseWord target_word(const AlignTarget *target, int position)
{
    const BitPlanes *planes = &target->planes;
    return (BaseWord){target_bits(planes->low, position), target_bits(planes->high, position),
                      target_bits(planes->known, position)};
}

static inline uint64_t same_bases(BaseWord a, BaseWord b)
{
    return ~((a.low ^ b.low) | (a.high ^ b.high)) & a.known & b.known;
}

typedef struct {
    uint64_t known, wrong;
} WordComparison;

static inline WordComparison compare_word(const EncodedRead *read, const AlignTarget *target,
                                          int diagonal, int word)
{
    int at = 64 * word + diagonal;
    uint64_t known = read_bits(read->known, at) & target->planes.known[word];
    return (WordComparison){known,
                            known & ((read_bits(read->low, at) ^ target->planes.low[word]) |
                                     (read_bits(read->high, at) ^ target->planes.high[word]))};
}

static inline uint64_t mismatch_bits(const BitPlanes *a, const BitPlanes *b, int word)
{
    uint64_t differ = (a->low[word] ^ b->low[word]) | (a->high[word] ^ b->high[word]);
    return differ & a->known[word] & b->known[word];
}

static inline MismatchCount count_differences(const BitPlanes *a, const BitPlanes *b)
{
    MismatchCount counts = {0};
    for (int word = 0; word < TARGET_WORDS; word++) {
        counts.compared += __builtin_popcountll(a->known[word] & b->known[word]);
        counts.mismatches += __builtin_popcountll(mismatch_bits(a, b, word));
    }
    return counts;
}

/* Whether the block has an end or a stretch so poor that a gap or a clip may do better. */
static inline bool is_rough(const EncodedRead *read, const AlignTarget *target, PathBlock block,
                            const BaseScores *scores)
{
    block.start = MAX(block.start, -block.diagonal);
    block.end = MIN(block.end, read->len - block.diagonal);
    int loss = scores->rate > ALIGN.gap.rough_rate ? -MISMATCH_POINTS : ALIGN.gap.rough_mismatch;
    int points = 0, peak = 0, next = block.start;
    for (int word = block.start / 64; 64 * word < block.end; word++) {
        uint64_t bits = compare_word(read, target, block.diagonal, word).wrong &
                        bits_before(block.end, word) & ~bits_before(block.start, word);
        for (; bits; bits &= bits - 1) {
            int at = 64 * word + __builtin_ctzll(bits);
            points += MATCH_POINTS * (at - next);
            peak = MAX(peak, points);
            points -= loss;
            if (points <= -ALIGN.gap.rough_end || peak - points >= ALIGN.gap.rough_inner)
                return true;
            next = at + 1;
        }
    }
    return block.start < block.end &&
           peak - (points + MATCH_POINTS * (block.end - next)) >= ALIGN.gap.rough_end;
}

#endif
