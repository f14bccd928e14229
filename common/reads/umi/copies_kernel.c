#include "reads/umi/copies.h"

#include "base/hash.h"
#include "seq/lanes.h"

/* A base with error e has odds (1 - e) / (e / 3): its Phred score and 10 log10 3, in weights. */
enum { THREE_OTHERS = 10, MOST_COUNTED = 400 };

static inline uint32_t difference_bits(const char *one, const char *other, size_t count)
{
    Lanes a = lanes_at(one), b = lanes_at(other), unknown = lanes_of('N');
    return ~(lanes_bits(lanes_equal(a, b)) | lanes_bits(lanes_equal(a, unknown)) |
             lanes_bits(lanes_equal(b, unknown))) &
           first_lanes(count);
}

size_t KERNEL(matching_prefix)(const char *one, const char *other, size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        uint32_t bits = difference_bits(one + i, other + i, count - i);
        if (bits)
            return i + (size_t)__builtin_ctz(bits);
    }
    return count;
}

size_t KERNEL(count_differences)(const char *one, const char *other, size_t count)
{
    size_t differences = 0;
    for (size_t i = 0; i < count; i += LANES)
        differences += (size_t)__builtin_popcount(difference_bits(one + i, other + i, count - i));
    return differences;
}

ReadSketch KERNEL(sketch_read)(Str bases)
{
    ReadSketch sketch = {{0}};
    uint64_t word;
    size_t span = 2 + sizeof word;
    for (size_t i = 0; i + span <= bases.len; i += LANES) {
        uint32_t bits = lanes_bits(lanes_equal(lanes_at(bases.at + i), lanes_of('A'))) &
                        lanes_bits(lanes_equal(lanes_at(bases.at + i + 1), lanes_of('C'))) &
                        first_lanes(bases.len - span - i + 1);
        for (; bits; bits &= bits - 1) {
            memcpy(&word, bases.at + i + __builtin_ctz(bits) + 2, sizeof word);
            uint64_t bit = hash_integer(word, 7);
            sketch.bits[bit / 64] |= UINT64_C(1) << bit % 64;
        }
    }
    return sketch;
}

static inline Lanes words_of(int word)
{
    return simde_mm256_set1_epi16((int16_t)word);
}

/* Half of the lanes, as 16-bit numbers. A mask stays a mask. */
static inline Lanes widen(Lanes bytes, size_t half)
{
    return simde_mm256_cvtepi8_epi16(half ? simde_mm256_extracti128_si256(bytes, 1)
                                          : simde_mm256_castsi256_si128(bytes));
}

void KERNEL(votes_add)(const BaseVotes *votes, size_t column, CalledBases read, int usual_phred,
                       uint32_t count)
{
    int most = 2 * READS.best_read;
    Lanes knee = lanes_of(most - READS.best_merged);
    Lanes not_best = lanes_of(count > 1 ? READS.best_molecule - 1 : INT8_MAX);
    Lanes of_all = words_of((most + THREE_OTHERS) * (int)MIN(count, MOST_COUNTED));
    for (size_t start = 0; start < read.bases.len; start += LANES) {
        Lanes phred = read.quality.len
                          ? lanes_above(read.quality.at + start, PHRED_OFFSET, MAX_PHRED)
                          : lanes_of(usual_phred);
        /* Toward the best that copying allows, a Phred score counts half. That is within one of
         * the truth, -10 log10 error_chance(). */
        Lanes own = simde_mm256_min_epu8(
            simde_mm256_add_epi8(phred, simde_mm256_min_epu8(phred, knee)), lanes_of(most));
        own = simde_mm256_add_epi8(own, lanes_of(THREE_OTHERS));
        Lanes best = simde_mm256_cmpgt_epi8(phred, not_best);
        Lanes inside = simde_mm256_cmpgt_epi8(lanes_of((int)MIN(read.bases.len - start, LANES)),
                                              lanes_rising());
        Lanes letters = simde_mm256_and_si256(lanes_at(read.bases.at + start), inside);
        for (size_t half = 0; half < 2; half++) {
            Lanes weights = lanes_choose(widen(best, half), of_all, widen(own, half)),
                  bases = widen(letters, half);
            for (size_t base = 0; base < 4; base++) {
                uint16_t *sums = votes->weights[base] + column + start + half * LANES / 2;
                Lanes has = simde_mm256_cmpeq_epi16(bases, words_of("ACGT"[base]));
                simde_mm256_storeu_si256(
                    sums,
                    simde_mm256_adds_epu16(lanes_at(sums), simde_mm256_and_si256(has, weights)));
            }
        }
    }
}

void KERNEL(votes_call)(const BaseVotes *votes, size_t columns, int best_phred, char *bases,
                        char *quality)
{
    Lanes one_read = words_of(2 * READS.best_read + THREE_OTHERS);
    for (size_t i = 0; i < columns; i += LANES / 2) {
        Lanes top = words_of(0), second = top, letters = words_of('N');
        for (size_t base = 0; base < 4; base++) {
            Lanes weights = lanes_at(votes->weights[base] + i);
            Lanes higher = simde_mm256_max_epu16(top, weights);
            second = simde_mm256_max_epu16(second, simde_mm256_min_epu16(top, weights));
            letters =
                lanes_choose(simde_mm256_cmpeq_epi16(higher, top), letters, words_of("ACGT"[base]));
            top = higher;
        }
        /* Copies of one early PCR error are not independent, so a minority of several reads counts
         * half as much again. */
        Lanes shared = simde_mm256_srli_epi16(simde_mm256_subs_epu16(second, one_read), 1);
        Lanes lead =
            simde_mm256_subs_epu16(top, simde_mm256_max_epu16(second, words_of(THREE_OTHERS)));
        Lanes phred = simde_mm256_srli_epi16(simde_mm256_subs_epu16(lead, shared), 1);
        phred = simde_mm256_max_epu16(phred, simde_mm256_min_epu16(second, words_of(EVEN_ODDS)));
        phred = simde_mm256_min_epu16(phred, words_of(best_phred));
        Lanes both = simde_mm256_permute4x64_epi64(
            simde_mm256_packus_epi16(letters, simde_mm256_add_epi16(phred, words_of(PHRED_OFFSET))),
            0xd8);
        simde_mm_storeu_si128(bases + i, simde_mm256_castsi256_si128(both));
        simde_mm_storeu_si128(quality + i, simde_mm256_extracti128_si256(both, 1));
    }
}
