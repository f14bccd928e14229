/* Where to grow the genes that the candidates lack. */
#include "dgene/refine/steps.h"

#include "dgene/miningd/miningd.h"

#include <stdatomic.h>

enum { WORDS = 1 << 2 * SEED_LENGTH };

/* In one nat. Gains are whole numbers, so that the order of adding them does not matter. */
#define GAIN_UNITS 16.0F

typedef struct {
    const DMixture *mixture;
    _Atomic uint32_t *gains; /* by word */
} Seeding;

static void add_gains(void *context, size_t number)
{
    const Seeding seeding = *(Seeding *)context;
    const Sample *sample = &seeding.mixture->sample;
    Cdr3 cdr3 = sample->cdr3s[number];
    const Cell *cells = cell_at(sample, cdr3, LEFT, cdr3.margin[LEFT]);
    double scale =
        WORDS * REFINE.seed_cdr3s / (double)sample->n_cdr3s / seeding.mixture->total[number];
    if (scale * REFINE.plausible_hit * sample->without_d[number] < REFINE.negligible_odds)
        return;
    uint32_t word = 0;
    for (int k = 0; k < cdr3.length - cdr3.margin[LEFT] - cdr3.margin[RIGHT]; k++) {
        word = (4 * word + cells[k] % 4) % WORDS;
        int first = k + 1 - SEED_LENGTH;
        double odds =
            first < 0 ? 0 : scale * cell_edge(cells[first], LEFT) * cell_edge(cells[k], RIGHT);
        if (odds > REFINE.negligible_odds)
            seeding.gains[word] += (uint32_t)(GAIN_UNITS * logf(1 + (float)MIN(odds, 1e9)));
    }
}

Buf unexplained_seeds(const DMixture *mixture)
{
    Seeding seeding = {mixture, xcalloc_aligned(WORDS, sizeof *seeding.gains)};
    for_each_cdr3(0, mixture->sample.n_cdr3s, add_gains, &seeding);
    VEC(uint64_t) found = {0}; /* each a gain's complement and a word */
    for (uint32_t word = 0; word < WORDS; word++)
        if (seeding.gains[word] >=
            (uint32_t)(GAIN_UNITS * (REFINE.seed_cdr3s + REFINE.min_seed_gain)))
            vec_push(&found, (uint64_t)~seeding.gains[word] << 32 | word);
    sort_items(found.at, found.len, sizeof *found.at, compare_uint64);
    Buf seeds = {0};
    for (size_t i = 0; i < found.len; i++, seeds.len += SEED_LENGTH)
        kmer_text(found.at[i], SEED_LENGTH, buf_room(&seeds, SEED_LENGTH));
    vec_free(&found);
    free(seeding.gains);
    return seeds;
}

/* A word from the middle of a long gene leaves the rest of it to two insertions, which are then too
 * unlikely for the word to gain anything. So such a gene is first spelt out by MINING-D's rule,
 * from the commonest word between the flanks of the long CDR3s that no gene explains. */
Str long_seed(const DMixture *mixture, Arena *arena)
{
    const Sample *sample = &mixture->sample;
    ExtensionRule rule = {REFINE.long_seed_pvalue, (int64_t)REFINE.long_seed_depth};
    uint32_t *counts = xcalloc(WORDS, sizeof *counts), commonest = 0;
    Cdr3Part gaps = {0};
    size_t n_gaps = 0;
    for (size_t i = 0; i < sample->n_cdr3s; i++) {
        Cdr3 cdr3 = sample->cdr3s[i];
        int length = cdr3.length - cdr3.flank[LEFT] - cdr3.flank[RIGHT];
        if (length < REFINE.long_gap ||
            mixture->share_without_d * sample->without_d[i] <= mixture->total[i] / 2)
            continue;
        const uint8_t *bases = sample->bases[LEFT] + cdr3.start + cdr3.flank[LEFT];
        for (uint32_t k = 0, word = 0; k < (uint32_t)length; k++) {
            buf_char(&gaps.text, BASE_LETTERS[bases[k]]);
            word = (4 * word + bases[k]) % WORDS;
            if (k + 1 >= SEED_LENGTH && ++counts[word] > counts[commonest])
                commonest = word;
        }
        buf_char(&gaps.text, '\n');
        n_gaps++;
    }
    Str seed = STR("");
    if (counts[commonest] >= fewest_cdr3s(rule)) {
        char word[SEED_LENGTH];
        kmer_text(commonest, SEED_LENGTH, word);
        Cdr3Index *index = index_new(&(Cdr3s){&gaps, 1, n_gaps});
        seed = extend_unbranched(index, rule, (Str){word, SEED_LENGTH}, arena);
        index_free(index);
    }
    free(counts);
    buf_free(&gaps.text);
    return (Str){seed.at, seed.len < REFINE.long_seed ? 0 : MIN(seed.len, MAX_GENE)};
}
