#include "genotype/reads/fit_kernel.h"

#include "seq/bases.h"
#include "seq/gapped_kernel.h"

#include <simde/x86/avx2.h>

/* The work goes by the columns at which a read differs from its home allele, which are few. A
 * branch that depends on the read costs as much as fifty instructions, so there are few of those
 * too. */

/* Unrelated or shifted sequences differ at 75% of columns, the most mutated antibodies at 35%. */
enum { MIN_COMPARED = 20, MAX_PERCENT = 40, MIN_STRETCH = 40, MAX_PERCENT_IN_STRETCH = 55 };

enum { MAX_VECTORS = 4 }; /* of sums that stay in registers */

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

/* A mismatch in the tail ends the span: the bases after it are more likely the junction's than the
 * gene's. */
static inline void cut_at_tail(const char *letters, const PanelAllele *allele, Fit *fit)
{
    for (unsigned at = allele->tail; at < fit->end; at += 32) {
        uint32_t differ = ~equal_bits(simde_mm256_loadu_si256(letters + at),
                                      simde_mm256_loadu_si256(allele->letters + at));
        for (; differ; differ &= differ - 1) {
            unsigned column = at + (unsigned)__builtin_ctz(differ);
            if (column >= fit->end)
                return;
            if (code_of(letters[column]) != BASE_OTHER && allele->letters[column] != '.') {
                fit->end = column + 1;
                return;
            }
        }
    }
}

/* The columns of the span at which a read differs from an allele. Bit i of a mask is column i. */
typedef struct {
    uint64_t at_gaps[V_WORDS], any_at_gaps;
    /* At the allele's bases: the words that are not 0, and the first column of each. */
    uint64_t words[V_WORDS + 1];
    unsigned offsets[V_WORDS + 1];
    unsigned count, densest; /* their bits in all, and the most in a word */
} Differences;

ALWAYS_INLINE void find_differences(const char *letters, const PanelAllele *allele, const Fit *fit,
                                    Differences *found)
{
    /* By a word's distance from the one that holds a column: its bits before that column. */
    static const uint64_t WHOLE_BEFORE[2 * V_WORDS + 1] = {~0ULL, ~0ULL, ~0ULL,
                                                           ~0ULL, ~0ULL, ~0ULL};
    const uint64_t *before_start = WHOLE_BEFORE + V_WORDS - fit->start / 64;
    const uint64_t *before_end = WHOLE_BEFORE + V_WORDS - fit->end / 64;
    uint64_t start_bits = (1ULL << fit->start % 64) - 1, end_bits = (1ULL << fit->end % 64) - 1;
    uint64_t start_reached = ~0ULL, end_reached = ~0ULL, any_at_gaps = 0;
    unsigned n_words = 0, count = 0, densest = 0;
    for (unsigned word = 0; word < V_WORDS; word++) {
        const char *ours = letters + MIN(64 * word, fit->end),
                   *theirs = allele->letters + 64 * (size_t)word;
        uint64_t low = equal_bits(simde_mm256_loadu_si256(ours), simde_mm256_loadu_si256(theirs));
        uint64_t high =
            equal_bits(simde_mm256_loadu_si256(ours + 32), simde_mm256_loadu_si256(theirs + 32));
        uint64_t span = (before_end[word] | (end_reached & end_bits)) &
                        ~(before_start[word] | (start_reached & start_bits));
        start_reached = before_start[word];
        end_reached = before_end[word];
        uint64_t differ = span & ~(low | high << 32);
        any_at_gaps |= found->at_gaps[word] = differ & allele->gap_mask[word];
        differ &= ~allele->gap_mask[word];
        unsigned bits = (unsigned)__builtin_popcountll(differ);
        found->words[n_words] = differ;
        found->offsets[n_words] = 64 * word;
        n_words += bits > 0;
        count += bits;
        densest = MAX(densest, bits);
    }
    found->words[n_words] = 0;
    found->any_at_gaps = any_at_gaps;
    found->count = count;
    found->densest = densest;
}

/* True of most reads, for which it spares a closer look. `cut` columns follow the span. */
static inline bool plainly_aligned(const Differences *found, const PanelAllele *allele,
                                   const Fit *fit, unsigned cut)
{
    int least_compared = (int)(fit->end - fit->start) - allele->gaps - (int)found->count;
    return 100 * (found->densest + cut) <= MAX_PERCENT_IN_STRETCH * MIN_STRETCH &&
           least_compared >= MIN_COMPARED &&
           100 * (int)(found->count + cut) <= MAX_PERCENT * least_compared;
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

/* Returns the mismatches. */
ALWAYS_INLINE unsigned encode_changes(const Differences *found, const char *letters, unsigned tail,
                                      Fit *fit)
{
    unsigned mismatches = 0, mutations = 0, count = found->count;
    uint64_t bits = found->words[0];
    for (size_t i = 0, word = 0; i < count; i++) {
        unsigned column = found->offsets[word] + (unsigned)__builtin_ctzll(bits);
        bits &= bits - 1;
        uint64_t spent = -(uint64_t)(bits == 0);
        bits |= found->words[word + 1] & spent;
        word -= spent;
        unsigned code = code_of(letters[column]);
        fit->changes[i] = change_of(column, code);
        mismatches += code != BASE_OTHER;
        mutations += (code != BASE_OTHER) & (column < tail);
    }
    fit->n_changes = count;
    fit->mutations = mutations;
    fit->bases_at_gaps = false;
    for (unsigned word = 0; found->any_at_gaps && word < V_WORDS; word++)
        for (uint64_t at = found->at_gaps[word]; at; at &= at - 1)
            fit->bases_at_gaps |=
                code_of(letters[64 * word + (unsigned)__builtin_ctzll(at)]) != BASE_OTHER;
    return mismatches;
}

static void list_changes(const char *letters, const PanelAllele *parent, Fit *fit)
{
    Differences found;
    find_differences(letters, parent, fit, &found);
    encode_changes(&found, letters, parent->tail, fit);
}

/* The columns at which the members' distances to the read are not their distances to its home: its
 * changes, and after them the other columns that count as unread. */
typedef struct {
    Change *at;
    unsigned count, mismatches; /* the latter are the home's distance */
    const char *home_letters;
    const uint8_t *home_distances;
} Corrections;

static inline void add_outside(Corrections *corrections, const AlleleCluster *cluster,
                               unsigned from, unsigned to)
{
    for (size_t i = cluster->varied_before[from]; i < cluster->varied_before[to]; i++)
        corrections->at[corrections->count++] = change_of(cluster->varied[i], BASE_OTHER);
}

/* A gap that the read shares with its home is read: it tells against a longer CDR. */
static void add_inserted(Corrections *corrections, const Differences *found, const char *letters)
{
    for (unsigned word = 0; word < V_WORDS; word++)
        for (uint64_t bits = found->at_gaps[word]; bits; bits &= bits - 1) {
            unsigned column = 64 * word + (unsigned)__builtin_ctzll(bits);
            if (code_of(letters[column]) != BASE_OTHER)
                corrections->at[corrections->count++] = change_of(column, BASE_OTHER);
        }
}

/* Writes the distances of so many vectors of members, from member `first`. Returns how many are no
 * further than the home. Each correction takes 1 from a member that differs there, and 1 more if it
 * has the read's letter. A comparison gives -1 for "equal", hence the signs. Sums wrap at 256. */
ALWAYS_INLINE int measure(const AlleleCluster *cluster, const Corrections *corrections,
                          size_t first, size_t vectors, uint8_t *distances)
{
    simde__m256i sums[MAX_VECTORS];
    simde__m256i start =
        simde_mm256_set1_epi8((int8_t)(corrections->mismatches - corrections->count));
    for (size_t i = 0; i < vectors; i++)
        sums[i] = simde_mm256_add_epi8(start, simde_mm256_loadu_si256(corrections->home_distances +
                                                                      first + i * CLUSTER_LANES));
    for (unsigned each = 0; each < corrections->count; each++) {
        size_t column = change_column(corrections->at[each]);
        simde__m256i as_read =
            simde_mm256_set1_epi8((int8_t) "ACGT"[change_base(corrections->at[each])]);
        simde__m256i as_home = simde_mm256_set1_epi8((int8_t)corrections->home_letters[column]);
        const char *row =
            cluster->letters + (size_t)cluster->row_of[column] * cluster->stride + first;
        for (size_t i = 0; i < vectors; i++) {
            simde__m256i members = simde_mm256_loadu_si256(row + i * CLUSTER_LANES);
            sums[i] = simde_mm256_sub_epi8(sums[i], simde_mm256_cmpeq_epi8(members, as_home));
            sums[i] = simde_mm256_add_epi8(sums[i], simde_mm256_cmpeq_epi8(members, as_read));
        }
    }
    simde__m256i limit = simde_mm256_set1_epi8((int8_t)corrections->mismatches);
    int as_near = 0;
    for (size_t i = 0; i < vectors; i++) {
        simde_mm256_storeu_si256(distances + first + i * CLUSTER_LANES, sums[i]);
        simde__m256i near = simde_mm256_cmpeq_epi8(simde_mm256_min_epu8(sums[i], limit), sums[i]);
        as_near += __builtin_popcount((uint32_t)simde_mm256_movemask_epi8(near));
    }
    return as_near;
}

/* Each call has a constant number of vectors, so that its loops unroll. */
static inline int measure_cluster(const AlleleCluster *cluster, const Corrections *corrections,
                                  uint8_t *distances)
{
    int as_near = 0;
    size_t first = 0, left = cluster->stride / CLUSTER_LANES;
    for (; left >= MAX_VECTORS; left -= MAX_VECTORS, first += (size_t)MAX_VECTORS * CLUSTER_LANES)
        as_near += measure(cluster, corrections, first, MAX_VECTORS, distances);
    switch (left) {
    case 1:
        return as_near + measure(cluster, corrections, first, 1, distances);
    case 2:
        return as_near + measure(cluster, corrections, first, 2, distances);
    case 3:
        return as_near + measure(cluster, corrections, first, 3, distances);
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
static inline uint8_t list_nearest(const AlleleCluster *cluster, Fit *fit)
{
    simde__m256i lanes = simde_mm256_set1_epi8(-1);
    for (size_t at = 0; at < cluster->stride; at += CLUSTER_LANES)
        lanes = simde_mm256_min_epu8(lanes, simde_mm256_loadu_si256(fit->distances + at));
    uint8_t least = least_lane(lanes);
    simde__m256i best = simde_mm256_set1_epi8((int8_t)least);
    uint32_t count = 0;
    for (uint32_t at = 0; at < cluster->stride; at += CLUSTER_LANES) {
        simde__m256i tied =
            simde_mm256_cmpeq_epi8(simde_mm256_loadu_si256(fit->distances + at), best);
        uint32_t bits = (uint32_t)simde_mm256_movemask_epi8(tied);
        for (bits &= (1ULL << MIN(cluster->size - at, CLUSTER_LANES)) - 1; bits; bits &= bits - 1)
            fit->nearest[count++] = cluster->members[at + (uint32_t)__builtin_ctz(bits)];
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
    unsigned last_base = fit->end;
    cut_at_tail(letters.at, allele, fit);
    Differences found;
    find_differences(letters.at, allele, fit, &found);
    if (!plainly_aligned(&found, allele, fit, last_base - fit->end) &&
        !aligned(letters.at, allele, last_base))
        return false;

    const AlleleCluster *cluster = &panel->clusters.at[allele->cluster];
    Corrections corrections = {
        fit->changes, found.count, encode_changes(&found, letters.at, allele->tail, fit),
        allele->letters, cluster->distances + (size_t)allele->place * cluster->stride};
    if (found.any_at_gaps)
        add_inserted(&corrections, &found, letters.at);
    add_outside(&corrections, cluster, 0, fit->start);
    add_outside(&corrections, cluster, fit->end, V_COLUMNS);

    fit->parent = fit->nearest[0] = home;
    fit->n_nearest = 1;
    if (measure_cluster(cluster, &corrections, fit->distances) > 1 &&
        list_nearest(cluster, fit) < corrections.mismatches) {
        fit->parent = fit->nearest[0];
        list_changes(letters.at, &panel->alleles.at[fit->parent], fit);
    }
    return true;
}

unsigned KERNEL(letters_apart)(const char *one, const char *other)
{
    simde__m256i zero = simde_mm256_setzero_si256(), alike = zero;
    for (size_t at = 0; at < V_COLUMNS; at += sizeof alike) {
        simde__m256i first = simde_mm256_loadu_si256(one + at);
        simde__m256i second = simde_mm256_loadu_si256(other + at);
        simde__m256i missing = simde_mm256_cmpeq_epi8(simde_mm256_min_epu8(first, second), zero);
        alike = simde_mm256_sub_epi8(
            alike, simde_mm256_or_si256(missing, simde_mm256_cmpeq_epi8(first, second)));
    }
    uint64_t sums[4];
    simde_mm256_storeu_si256(sums, simde_mm256_sad_epu8(alike, zero));
    return V_COLUMNS - (unsigned)(sums[0] + sums[1] + sums[2] + sums[3]);
}
