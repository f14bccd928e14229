#include "genotype/panel_kernel.h"

#include "seq/bases.h"

#include <simde/x86/avx2.h>

/* Four at a time, overshooting, costs less than a branch for each. */
static inline unsigned list_columns(const uint64_t *mask, uint16_t *columns)
{
    unsigned count = 0;
    for (unsigned word = 0; word < V_WORDS; word++) {
        uint64_t bits = mask[word];
        uint16_t *column = columns + count;
        count += (unsigned)__builtin_popcountll(bits);
        do {
            for (int i = 0; i < 4; i++, bits &= bits - 1)
                *column++ = (uint16_t)(64 * word + (unsigned)__builtin_ctzll(bits | 1ULL << 63));
        } while (bits);
    }
    return count;
}

unsigned KERNEL(encode_changes)(const uint64_t *mask, const char *letters, uint16_t *changes)
{
    unsigned count = list_columns(mask, changes);
    for (unsigned i = 0; i < count; i++)
        changes[i] = (uint16_t)(8 * changes[i] + base_code(letters[changes[i]]));
    return count;
}

/* A column at which members' distances to the read are not their distances to the one member. */
typedef struct {
    const char *row;
    char member_letter, read_letter; /* the latter is NUL where unread */
} Correction;

static inline size_t list_corrections(const Clan *clan, uint32_t place, const ReadMasks *read,
                                      Correction *corrections)
{
    uint64_t mask[V_WORDS];
    for (size_t word = 0; word < V_WORDS; word++)
        mask[word] = (read->mismatched[word] | read->unread[word]) & clan->varied[word];
    uint16_t columns[V_COLUMNS + 4];
    size_t count = list_columns(mask, columns);
    for (size_t i = 0; i < count; i++) {
        const char *row = clan->letters + (size_t)columns[i] * clan->stride;
        bool unread = read->unread[columns[i] / 64] >> columns[i] % 64 & 1;
        corrections[i] = (Correction){row, row[place], *(unread ? "" : read->letters + columns[i])};
    }
    return count;
}

static inline uint8_t least_lane(simde__m256i lanes)
{
    simde__m128i half = simde_mm_min_epu8(simde_mm256_castsi256_si128(lanes),
                                          simde_mm256_extracti128_si256(lanes, 1));
    half = simde_mm_min_epu8(half, simde_mm_srli_epi16(half, 8));
    return (uint8_t)simde_mm_cvtsi128_si32(simde_mm_minpos_epu16(half));
}

uint32_t KERNEL(nearest_members)(const Clan *clan, uint32_t place, const ReadMasks *read,
                                 uint8_t *scratch, uint32_t *nearest)
{
    Correction corrections[V_COLUMNS];
    size_t n_corrections = list_corrections(clan, place, read, corrections);
    int mismatches = 0;
    for (size_t word = 0; word < V_WORDS; word++)
        mismatches += __builtin_popcountll(read->mismatched[word]);

    /* Each correction takes 1 from a member that differs there, and 1 more if it has the read's
     * letter. A comparison gives -1 for "equal", hence the signs. Sums wrap modulo 256. */
    simde__m256i start = simde_mm256_set1_epi8((int8_t)(mismatches - (int)n_corrections));
    simde__m256i least = simde_mm256_set1_epi8(-1);
    const uint8_t *distances = clan->distances + (size_t)place * clan->stride;
    for (size_t at = 0; at < clan->stride; at += CLAN_LANES) {
        simde__m256i sum = simde_mm256_add_epi8(start, simde_mm256_loadu_si256(distances + at));
        for (const Correction *each = corrections; each < corrections + n_corrections; each++) {
            simde__m256i row = simde_mm256_loadu_si256(each->row + at);
            simde__m256i as_member = simde_mm256_set1_epi8((int8_t)each->member_letter);
            simde__m256i as_read = simde_mm256_set1_epi8((int8_t)each->read_letter);
            sum = simde_mm256_sub_epi8(sum, simde_mm256_cmpeq_epi8(row, as_member));
            sum = simde_mm256_add_epi8(sum, simde_mm256_cmpeq_epi8(row, as_read));
        }
        simde_mm256_storeu_si256(scratch + at, sum);
        least = simde_mm256_min_epu8(least, sum);
    }

    simde__m256i best = simde_mm256_set1_epi8((int8_t)least_lane(least));
    uint32_t count = 0;
    for (uint32_t at = 0; at < clan->stride; at += CLAN_LANES) {
        simde__m256i tied = simde_mm256_cmpeq_epi8(simde_mm256_loadu_si256(scratch + at), best);
        for (uint32_t lanes = (uint32_t)simde_mm256_movemask_epi8(tied); lanes;
             lanes &= lanes - 1) {
            uint32_t member = at + (uint32_t)__builtin_ctz(lanes);
            if (member >= clan->size)
                break;
            nearest[count++] = clan->members[member];
        }
    }
    return count;
}

unsigned KERNEL(letters_apart)(const char *one, const char *other)
{
    uint8_t lanes[CLAN_LANES] = {0};
    for (size_t at = 0; at < V_COLUMNS; at += CLAN_LANES, one += CLAN_LANES, other += CLAN_LANES)
        for (size_t i = 0; i < CLAN_LANES; i++)
            lanes[i] += (one[i] != other[i]) & (one[i] != 0) & (other[i] != 0);
    unsigned count = 0;
    for (size_t i = 0; i < CLAN_LANES; i++)
        count += lanes[i];
    return count;
}

/* Bits 1 and 2 of their ASCII codes tell A, C, G and T apart. */
void KERNEL(pack_junction)(Str bases, uint64_t planes[2])
{
    planes[0] = planes[1] = 0;
    for (size_t half = 0; half < 64; half += 32) {
        simde__m256i letters = simde_mm256_loadu_si256(bases.at + half);
        uint64_t high = (uint32_t)simde_mm256_movemask_epi8(simde_mm256_slli_epi16(letters, 5));
        uint64_t low = (uint32_t)simde_mm256_movemask_epi8(simde_mm256_slli_epi16(letters, 6));
        planes[0] |= high << half;
        planes[1] |= low << half;
    }
    uint64_t inside = bases.len < 64 ? (1ULL << bases.len) - 1 : ~0ULL;
    planes[0] &= inside;
    planes[1] &= inside;
}

uint64_t KERNEL(junctions_within)(const uint64_t *high, const uint64_t *low, size_t count,
                                  const uint64_t planes[2], unsigned radius)
{
    uint64_t near = 0;
    for (size_t i = count; i-- > 0;) {
        int apart = __builtin_popcountll((high[i] ^ planes[0]) | (low[i] ^ planes[1]));
        near = 2 * near + ((unsigned)apart <= radius);
    }
    return near;
}

uint64_t KERNEL(signatures_alike)(const uint64_t *signatures, size_t count, uint64_t signature)
{
    uint64_t alike = 0;
    int bits = __builtin_popcountll(signature);
    for (size_t i = count; i-- > 0;) {
        int shared = __builtin_popcountll(signatures[i] & signature);
        int by_chance = bits * __builtin_popcountll(signatures[i]) / 64;
        alike = 2 * alike + (shared >= by_chance + 3);
    }
    return alike;
}
