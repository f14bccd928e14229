#include "reads/umi/copies_kernel.h"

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
    Lanes of_all =
        simde_mm256_set1_epi16((int16_t)((most + THREE_OTHERS) * (int)MIN(count, MOST_COUNTED)));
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
                Lanes has = simde_mm256_cmpeq_epi16(bases, simde_mm256_set1_epi16("ACGT"[base]));
                simde_mm256_storeu_si256(
                    sums,
                    simde_mm256_adds_epu16(lanes_at(sums), simde_mm256_and_si256(has, weights)));
            }
        }
    }
}

void KERNEL(votes_call)(const BaseVotes *votes, size_t columns, int best_phred,
                        char *restrict bases, char *restrict quality)
{
    const uint16_t *a = votes->weights[0], *c = votes->weights[1], *g = votes->weights[2],
                   *t = votes->weights[3];
    uint16_t one_read = (uint16_t)(2 * READS.best_read + THREE_OTHERS), best = (uint16_t)best_phred;
    for (size_t i = 0; i < count_blocks(columns, LANES) * LANES; i++) {
        uint16_t ac = MAX(a[i], c[i]), gt = MAX(g[i], t[i]), top = MAX(ac, gt);
        uint16_t ac_low = MIN(a[i], c[i]), gt_low = MIN(g[i], t[i]), lesser = MIN(ac, gt);
        uint16_t second = MAX(MAX(ac_low, gt_low), lesser), against = MAX(second, THREE_OTHERS);
        /* Copies of one early PCR error are not independent, so a minority of several reads counts
         * half as much again. */
        uint16_t shared = (uint16_t)(MAX(second, one_read) - one_read) / 2;
        uint16_t lead = (uint16_t)(MAX(top, against) - against);
        uint16_t phred = (uint16_t)(MAX(lead, shared) - shared) / 2, least = second ? 3 : 0;
        char first_pair = a[i] == top ? 'A' : 'C', second_pair = g[i] == top ? 'G' : 'T';
        char base = (char)(ac == top ? first_pair : second_pair);
        bases[i] = (char)(top ? base : 'N');
        quality[i] = (char)(MIN(MAX(phred, least), best) + PHRED_OFFSET);
    }
}
