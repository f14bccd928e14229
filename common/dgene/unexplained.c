#include "dgene/unexplained.h"

#include "seq/kmers.h"

#include <math.h>

#define SEED_READS 5.0 /* the usage that a seed is tried at */
#define MIN_SEED_GAIN 12.0
#define NEGLIGIBLE_ODDS 0.3
#define GAIN_UNITS 16.0F /* in one of log-likelihood */

static int best_first(const void *left, const void *right)
{
    const Seed *a = left, *b = right;
    return a->gain != b->gain ? COMPARE(b->gain, a->gain) : memcmp(a->text, b->text, SEED_LENGTH);
}

/* Gains are in whole units, so that the order of the threads' additions does not matter. */
typedef struct {
    const Shared *shared;
    _Atomic uint32_t *gains; /* by word */
} Seeding;

static void add_gains(void *context, size_t number)
{
    const Seeding *seeding = context;
    const Sample *sample = seeding->shared->sample;
    Read read = sample->reads[number];
    const float *left = sample->edge[LEFT] + read.start, *right = sample->edge[RIGHT] + read.start;
    size_t mask = kmer_mask(SEED_LENGTH), word = 0;
    double scale =
        (double)(mask + 1) * SEED_READS / (double)sample->n_reads / seeding->shared->total[number];
    for (int k = read.margin[LEFT]; k < read.length - read.margin[RIGHT]; k++) {
        word = (4 * word + sample->bases[LEFT][read.start + k]) & mask;
        int first = k + 1 - SEED_LENGTH;
        double odds =
            first < read.margin[LEFT] ? 0 : scale * left[first] * right[read.length - 1 - k];
        if (odds > NEGLIGIBLE_ODDS)
            seeding->gains[word] += (uint32_t)(GAIN_UNITS * logf(1 + (float)MIN(odds, 1e9)));
    }
}

size_t unexplained_seeds(const Shared *shared, Seed *seeds, size_t most)
{
    size_t n_words = kmer_mask(SEED_LENGTH) + 1;
    _Atomic uint32_t *gains = xcalloc_aligned(n_words, sizeof *gains);
    sample_for_each(shared->sample, add_gains, &(Seeding){shared, gains});
    VEC(Seed) found = {0};
    for (size_t word = 0; word < n_words; word++) {
        double gain = gains[word] / (double)GAIN_UNITS - SEED_READS;
        if (gain < MIN_SEED_GAIN)
            continue;
        vec_push(&found, (Seed){.gain = gain});
        kmer_text(word, SEED_LENGTH, found.at[found.len - 1].text);
    }
    sort_items(found.at, found.len, sizeof *found.at, best_first);
    size_t count = MIN(found.len, most);
    for (size_t i = 0; i < count; i++)
        seeds[i] = found.at[i];
    vec_free(&found);
    free((void *)gains);
    return count;
}
