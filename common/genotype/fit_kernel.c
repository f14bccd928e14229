#include "genotype/fit_kernel.h"

#include "seq/bases.h"
#include "seq/gapped_kernel.h"

#include <simde/x86/avx2.h>

/* The work goes by the columns at which a read differs from its home allele, which are few. A
 * branch that depends on the read costs as much as fifty instructions, so there are few of those
 * too. */

/* Unrelated or shifted sequences differ at 75% of columns, the most mutated antibodies at 35%. */
enum { MIN_COMPARED = 20, MAX_PERCENT = 40, MIN_STRETCH = 40, MAX_PERCENT_IN_STRETCH = 55 };

enum { MAX_VECTORS = 6 }; /* of sums that stay in registers */

#define ALWAYS_INLINE __attribute__((always_inline)) static inline

static inline uint32_t equal_bits(simde__m256i one, simde__m256i other)
{
    return (uint32_t)simde_mm256_movemask_epi8(simde_mm256_cmpeq_epi8(one, other));
}

/* Only these four letters are bases, as in compare_columns(). */
static inline unsigned code_of(char letter)
{
    static const uint8_t BELOW_OTHER[256] = {['A'] = 4, ['C'] = 3, ['G'] = 2, ['T'] = 1};
    return BASE_OTHER - BELOW_OTHER[(uint8_t)letter];
}

/* Sets the span to that of the bases before column `limit`. It is empty if there is none. */
static inline void find_bases(const char *letters, unsigned limit, Fit *fit)
{
    unsigned start = 0, end = limit;
    while (start < limit && code_of(letters[start]) == BASE_OTHER) {
        simde__m256i ahead = simde_mm256_loadu_si256(letters + start);
        uint64_t alike = equal_bits(ahead, simde_mm256_set1_epi8((int8_t)letters[start]));
        start += (unsigned)__builtin_ctzll(~alike);
    }
    while (end > start && code_of(letters[end - 1]) == BASE_OTHER)
        end--;
    fit->start = start;
    fit->end = end;
}

/* The columns of a span at which two texts differ, as the words of a mask that are not 0. */
typedef struct {
    uint64_t words[V_WORDS + 1];
    unsigned offsets[V_WORDS + 1]; /* of each word's first column */
    unsigned count, densest;       /* bits in all; the most in a word */
} Differences;

ALWAYS_INLINE void find_differences(const char *letters, const char *allele, const Fit *fit,
                                    Differences *found)
{
    /* The margins let fixed-size stores clear the words outside the span. */
    uint64_t margined[3 * V_WORDS + 1], *mask = margined + V_WORDS;
    for (size_t word = 0; word < V_WORDS; word++) {
        const char *ours = letters + MIN(64 * word, fit->end), *theirs = allele + 64 * word;
        uint64_t low = equal_bits(simde_mm256_loadu_si256(ours), simde_mm256_loadu_si256(theirs));
        uint64_t high =
            equal_bits(simde_mm256_loadu_si256(ours + 32), simde_mm256_loadu_si256(theirs + 32));
        mask[word] = ~(low | high << 32);
    }
    unsigned first = fit->start / 64, last = (fit->end - 1) / 64;
    mask[first] &= ~0ULL << fit->start % 64;
    mask[last] &= ~0ULL >> (63 - (fit->end - 1) % 64);
    memset(mask + first - V_WORDS, 0, V_WORDS * sizeof *mask);
    memset(mask + last + 1, 0, V_WORDS * sizeof *mask);

    unsigned n_words = 0, count = 0, densest = 0;
    for (unsigned word = 0; word < V_WORDS; word++) {
        unsigned bits = (unsigned)__builtin_popcountll(mask[word]);
        found->words[n_words] = mask[word];
        found->offsets[n_words] = 64 * word;
        n_words += bits > 0;
        count += bits;
        densest = MAX(densest, bits);
    }
    found->count = count;
    found->densest = densest;
}

/* True of most reads, for which it spares a closer look. */
static inline bool plainly_aligned(const Differences *found, const PanelAllele *allele,
                                   const Fit *fit)
{
    int least_compared = (int)(fit->end - fit->start) - allele->gaps - (int)found->count;
    return 100 * found->densest <= MAX_PERCENT_IN_STRETCH * MIN_STRETCH &&
           least_compared >= MIN_COMPARED &&
           100 * (int)found->count <= MAX_PERCENT * least_compared;
}

static bool aligned(const char *letters, const PanelAllele *allele, size_t end)
{
    ColumnBlock blocks[V_WORDS];
    KERNEL(compare_columns)(letters, allele->letters, end, blocks);
    unsigned compared = 0, mismatches = 0;
    for (const ColumnBlock *block = blocks; block < blocks + blocks_for(end); block++) {
        if (block->compared >= MIN_STRETCH &&
            100 * block->mismatches > MAX_PERCENT_IN_STRETCH * block->compared)
            return false;
        compared += block->compared;
        mismatches += block->mismatches;
    }
    return compared >= MIN_COMPARED && 100 * mismatches <= MAX_PERCENT * compared;
}

/* The columns at which the members' distances to the read are not their distances to its home. */
typedef struct {
    Correction at[V_COLUMNS + 1];
    unsigned count, mismatches; /* the latter are the home's distance */
    const char *home_letters;
    const uint8_t *home_distances;
} Corrections;

/* Lists the changes, and appends the corrections. A mismatch from column `tail` on ends the span:
 * the bases after it are more likely the junction's than the gene's. A gap that the read shares
 * with the allele needs no correction, and so tells against a longer CDR. */
ALWAYS_INLINE void walk(Differences *found, const char *letters, const PanelAllele *allele,
                        unsigned tail, const uint16_t *varied_before, Fit *fit,
                        Corrections *corrections)
{
    const char *theirs = allele->letters;
    size_t n_changes = 0, n_corrections = corrections->count;
    unsigned mismatches = 0, mutations = 0, own_tail = allele->tail;
    for (size_t left = found->count, word = 0; left > 0; left--) {
        uint64_t bits = found->words[word];
        unsigned column = found->offsets[word] + (unsigned)__builtin_ctzll(bits);
        found->words[word] = bits &= bits - 1;
        word += bits == 0;

        unsigned code = code_of(letters[column]);
        unsigned read_base = code != BASE_OTHER, germline_base = theirs[column] != '.';
        unsigned mismatch = read_base & germline_base;
        fit->changes[n_changes] = change_of(column, code);
        n_changes += germline_base;
        corrections->at[n_corrections] =
            (Correction){(uint16_t)column, (char)(letters[column] & -mismatch)};
        n_corrections += (read_base | germline_base) &
                         (unsigned)(varied_before[column + 1] - varied_before[column]);
        mismatches += mismatch;
        mutations += mismatch & (column < own_tail);
        if ((column & -mismatch) >= tail) {
            fit->end = column + 1;
            break;
        }
    }
    fit->n_changes = (unsigned)n_changes;
    fit->mutations = mutations;
    corrections->count = (unsigned)n_corrections;
    corrections->mismatches = mismatches;
}

void KERNEL(list_changes)(const char *letters, const PanelAllele *parent, Fit *fit)
{
    Differences found;
    Corrections unused;
    unused.count = 0;
    find_differences(letters, parent->letters, fit, &found);
    static const uint16_t NONE_VARIED[V_COLUMNS + 1];
    walk(&found, letters, parent, V_COLUMNS, NONE_VARIED, fit, &unused);
}

static inline void add_unread(Corrections *corrections, const Clan *clan, unsigned from,
                              unsigned to)
{
    size_t first = clan->varied_before[from], count = clan->varied_before[to] - first;
    memcpy(corrections->at + corrections->count, clan->varied + first, count * sizeof(Correction));
    corrections->count += (unsigned)count;
}

/* Writes the distances of so many vectors of members, from member `first`. Returns how many are no
 * further than the home. Each correction takes 1 from a member that differs there, and 1 more if it
 * has the read's letter. A comparison gives -1 for "equal", hence the signs. Sums wrap at 256. */
ALWAYS_INLINE int measure(const Clan *clan, const Corrections *corrections, size_t first,
                          size_t vectors, uint8_t *distances)
{
    simde__m256i sums[MAX_VECTORS];
    simde__m256i start =
        simde_mm256_set1_epi8((int8_t)(corrections->mismatches - corrections->count));
    for (size_t i = 0; i < vectors; i++)
        sums[i] = simde_mm256_add_epi8(
            start, simde_mm256_loadu_si256(corrections->home_distances + first + i * CLAN_LANES));
    for (unsigned each = 0; each < corrections->count; each++) {
        size_t column = corrections->at[each].column;
        simde__m256i as_read = simde_mm256_set1_epi8((int8_t)corrections->at[each].letter);
        simde__m256i as_home = simde_mm256_set1_epi8((int8_t)corrections->home_letters[column]);
        const char *row = clan->letters + column * clan->stride + first;
        for (size_t i = 0; i < vectors; i++) {
            simde__m256i members = simde_mm256_loadu_si256(row + i * CLAN_LANES);
            sums[i] = simde_mm256_sub_epi8(sums[i], simde_mm256_cmpeq_epi8(members, as_home));
            sums[i] = simde_mm256_add_epi8(sums[i], simde_mm256_cmpeq_epi8(members, as_read));
        }
    }
    simde__m256i limit = simde_mm256_set1_epi8((int8_t)corrections->mismatches);
    int as_near = 0;
    for (size_t i = 0; i < vectors; i++) {
        simde_mm256_storeu_si256(distances + first + i * CLAN_LANES, sums[i]);
        simde__m256i near = simde_mm256_cmpeq_epi8(simde_mm256_min_epu8(sums[i], limit), sums[i]);
        as_near += __builtin_popcount((uint32_t)simde_mm256_movemask_epi8(near));
    }
    return as_near;
}

/* Each call has a constant number of vectors, so that its loops unroll. */
static inline int measure_clan(const Clan *clan, const Corrections *corrections, uint8_t *distances)
{
    int as_near = 0;
    size_t first = 0, left = clan->stride / CLAN_LANES;
    for (; left >= MAX_VECTORS; left -= MAX_VECTORS, first += (size_t)MAX_VECTORS * CLAN_LANES)
        as_near += measure(clan, corrections, first, MAX_VECTORS, distances);
    switch (left) {
    case 1:
        return as_near + measure(clan, corrections, first, 1, distances);
    case 2:
        return as_near + measure(clan, corrections, first, 2, distances);
    case 3:
        return as_near + measure(clan, corrections, first, 3, distances);
    case 4:
        return as_near + measure(clan, corrections, first, 4, distances);
    case 5:
        return as_near + measure(clan, corrections, first, 5, distances);
    default:
        return as_near;
    }
}

static inline uint8_t least_lane(simde__m256i lanes)
{
    simde__m128i half = simde_mm_min_epu8(simde_mm256_castsi256_si128(lanes),
                                          simde_mm256_extracti128_si256(lanes, 1));
    half = simde_mm_min_epu8(half, simde_mm_srli_epi16(half, 8));
    return (uint8_t)simde_mm_cvtsi128_si32(simde_mm_minpos_epu16(half));
}

/* Returns their distance. */
static inline uint8_t list_nearest(const Clan *clan, Fit *fit)
{
    simde__m256i lanes = simde_mm256_set1_epi8(-1);
    for (size_t at = 0; at < clan->stride; at += CLAN_LANES)
        lanes = simde_mm256_min_epu8(lanes, simde_mm256_loadu_si256(fit->distances + at));
    uint8_t least = least_lane(lanes);
    simde__m256i best = simde_mm256_set1_epi8((int8_t)least);
    uint32_t count = 0;
    for (uint32_t at = 0; at < clan->stride; at += CLAN_LANES) {
        simde__m256i tied =
            simde_mm256_cmpeq_epi8(simde_mm256_loadu_si256(fit->distances + at), best);
        uint32_t bits = (uint32_t)simde_mm256_movemask_epi8(tied);
        for (bits &= (1ULL << MIN(clan->size - at, CLAN_LANES)) - 1; bits; bits &= bits - 1)
            fit->nearest[count++] = clan->members[at + (uint32_t)__builtin_ctz(bits)];
    }
    fit->n_nearest = MAX(count, 1);
    return least;
}

bool KERNEL(fit_letters)(Str letters, const Panel *panel, uint32_t home, Fit *fit)
{
    const PanelAllele *allele = &panel->alleles.at[home];
    find_bases(letters.at, (unsigned)MIN(letters.len, allele->end), fit);
    if (fit->start >= fit->end)
        return false;
    Differences found;
    find_differences(letters.at, allele->letters, fit, &found);
    if (!plainly_aligned(&found, allele, fit) && !aligned(letters.at, allele, fit->end))
        return false;

    const Clan *clan = &panel->clans.at[allele->clan];
    Corrections corrections;
    corrections.count = 0;
    corrections.home_letters = allele->letters;
    corrections.home_distances = clan->distances + (size_t)allele->place * clan->stride;
    walk(&found, letters.at, allele, allele->tail, clan->varied_before, fit, &corrections);
    if (fit->start)
        add_unread(&corrections, clan, 0, fit->start);
    add_unread(&corrections, clan, fit->end, V_COLUMNS);

    fit->parent = fit->nearest[0] = home;
    fit->n_nearest = 1;
    if (measure_clan(clan, &corrections, fit->distances) > 1 &&
        list_nearest(clan, fit) < corrections.mismatches) {
        fit->parent = fit->nearest[0];
        KERNEL(list_changes)(letters.at, &panel->alleles.at[fit->parent], fit);
    }
    return true;
}
