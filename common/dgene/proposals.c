#include "dgene/proposals.h"

#include "dgene/compare.h"
#include "seq/codons.h"
#include "seq/kmers.h"

#include <math.h>

enum {
    LEAST_ODDS = -7,
    ODDS_BINS = 24, /* powers of two */
    SITE_EM_STEPS = 20
};

#define MIN_VARIANT_READS 4.0
#define SEED_READS 5.0 /* the usage that a seed is tried at */
#define MIN_SEED_GAIN 12.0
#define NEGLIGIBLE_ODDS 0.3
#define GAIN_UNITS 16.0F /* in one of log-likelihood */

/* Reads by their base at a site and by their odds of using it, as its neighbours tell. */
typedef struct {
    float reads[4][ODDS_BINS];
    bool in_stop[3]; /* by the site's place in a codon */
} Pileup;

static int odds_bin(double odds)
{
    uint64_t bits;
    memcpy(&bits, &odds, sizeof bits);
    return MIN((int)(bits >> 52) - 1023 - LEAST_ODDS, ODDS_BINS - 1);
}

static void pile_hit(const Gene *gene, const Sample *sample, const Hit *hit, Pileup *pileups)
{
    double inward[2][MAX_COLUMNS], weight = hit_inward(gene, sample, hit, LEFT, inward[LEFT]);
    hit_inward(gene, sample, hit, RIGHT, inward[RIGHT]);
    ptrdiff_t at = (ptrdiff_t)sample->reads[hit->read].start + hit->offset[LEFT];
    double per_scale = 1 / gene->scale;
    for (int k = hit->skip[LEFT]; k < gene->width - hit->skip[RIGHT]; k++) {
        unsigned base = sample->bases[LEFT][at + k];
        double around = inward[LEFT][k] * inward[RIGHT][gene->width - 1 - k] * per_scale;
        double unused = MAX(weight - around * gene->emission[LEFT][k][base], 0) + hit->rest;
        int bin = odds_bin(around / unused);
        if (bin >= 0 && !pileups[k].in_stop[(hit->offset[LEFT] + k) % 3])
            pileups[k].reads[base][bin]++;
    }
}

/* Sets the expected reads that use the site with each base; returns the log-likelihood if asked. */
static double expect_bases(const Pileup *pileup, const double *shares, double *counts,
                           bool with_likelihood)
{
    double log_likelihood = 0;
    for (unsigned base = 0; base < 4; base++) {
        double odds = 4 * shares[base] * ldexp(M_SQRT2, LEAST_ODDS);
        counts[base] = 0;
        for (int bin = 0; bin < ODDS_BINS; bin++) {
            float reads = pileup->reads[base][bin];
            counts[base] += reads * odds / (1 + odds);
            if (with_likelihood && reads > 0)
                log_likelihood += reads * log1p(odds);
            odds *= 2;
        }
    }
    return log_likelihood;
}

/* Moves the shares to the nearest that hypermutation of `own` can give to `mutated`. */
static void hold_to_mutation(double *shares, unsigned own, unsigned mutated, double ceiling)
{
    double changed = 1 - shares[own], limit = changed * MAX_MUTATION_BIAS / (MAX_MUTATION_BIAS + 1);
    if (shares[mutated] > limit)
        for (unsigned base = 0; base < 4; base++)
            if (base != own)
                shares[base] = base == mutated ? limit : (changed - limit) / 2;
    if (shares[mutated] > ceiling * shares[own]) {
        shares[own] = (shares[own] + shares[mutated]) / (1 + ceiling);
        shares[mutated] = ceiling * shares[own];
    }
}

/* Fits the shares of a site's bases, freely if `mutated` is BASE_OTHER. Returns the log-likelihood.
 */
static double fit_site(const Pileup *pileup, unsigned own, unsigned mutated, double mutation_rate,
                       double *counts)
{
    double shares[4] = {0.1, 0.1, 0.1, 0.1};
    shares[own] = 0.7;
    for (int step = 0; step < SITE_EM_STEPS; step++) {
        expect_bases(pileup, shares, counts, false);
        double total = counts[0] + counts[1] + counts[2] + counts[3] + 1e-9;
        for (unsigned base = 0; base < 4; base++)
            shares[base] = counts[base] / total;
        if (mutated != BASE_OTHER)
            hold_to_mutation(shares, own, mutated, mutation_ceiling(mutation_rate));
    }
    return expect_bases(pileup, shares, counts, true);
}

static Variant test_site(const Pileup *pileup, unsigned own, double mutation_rate)
{
    double counts[4], free_fit = fit_site(pileup, own, BASE_OTHER, mutation_rate, counts);
    unsigned second = own ? 0 : 1;
    for (unsigned base = 0; base < 4; base++)
        second = base != own && counts[base] > counts[second] ? base : second;
    double total = counts[0] + counts[1] + counts[2] + counts[3];
    double others = total - counts[own] - counts[second], lead = counts[second] - counts[own];
    if (counts[second] < MIN_VARIANT_READS)
        return (Variant){0};
    Variant variant = {.base = second, .share = counts[second] / total};
    if (lead > 0 && mutation_explains(counts[second], counts[own], others, mutation_rate)) {
        variant.replaces = true;
        variant.evidence = lead * lead / (counts[second] + counts[own]) / 2;
        return variant;
    }
    if (mutation_explains(counts[own], counts[second], others, mutation_rate))
        return (Variant){0};
    variant.evidence = free_fit - fit_site(pileup, own, second, mutation_rate, counts);
    return variant;
}

Variant strongest_variant(const Gene *gene, const Shared *shared)
{
    Pileup *pileups = xcalloc((size_t)gene->width, sizeof *pileups);
    /* A read that has a stop codon of the gene in frame was seen only because it mutated. */
    for (int site = 0; site + 3 <= gene->length; site++)
        for (int place = 0; place < 3; place++)
            pileups[P_BASES + site + place].in_stop[place] =
                translate_codon(gene->text + site) == '*';
    for (size_t i = 0; i < gene->hits.len && gene->scale > 0; i++)
        pile_hit(gene, shared->sample, gene_hit(gene, shared->sample, i), pileups);
    Variant strongest = {0};
    for (int site = END_SITES; site < gene->length - END_SITES; site++) {
        Variant variant =
            test_site(&pileups[P_BASES + site], base_code(gene->text[site]), shared->mutation_rate);
        variant.site = site;
        if (variant.evidence > strongest.evidence)
            strongest = variant;
    }
    free(pileups);
    return strongest;
}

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
