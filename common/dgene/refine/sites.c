/* A site has a rate of each base, which holds in every reading frame where that base makes no stop
 * codon. In the others the base goes unseen, so a count alone would understate it: an allele would
 * look like a mutant, or a mutant, with its two rivals gone, like an allele. */
#include "dgene/refine/steps.h"

#include "dgene/refine/refine_kernel.h"
#include "dgene/relation.h"
#include "seq/codons.h"

enum {
    LEAST_ODDS = -7,
    ODDS_BINS = 24, /* powers of two */
    FRAMES = 3,     /* numbered by the site's place in a codon */
};

#define PRIOR_CDR3S 1e-3 /* of each base, which keeps every rate above 0 */

/* CDR3s by their base at a site and by their odds of using it, as its neighbours tell. */
typedef struct {
    float cdr3s[FRAMES][4][ODDS_BINS];
    bool open[FRAMES][4];
} Pileup;

typedef struct {
    double rates[4];
    double exposure[4]; /* the CDR3s expected at a rate of 1 */
    double cdr3s, log_likelihood;
} SiteFit;

/* Limits on one base's rate: multiples of the parent's, and of the other two together. */
typedef struct {
    unsigned parent, variant;
    double ceiling, bias;
} Mutant;

static int odds_bin(double odds)
{
    uint64_t bits;
    memcpy(&bits, &odds, sizeof bits);
    return MIN((int)(bits >> 52) - 1023 - LEAST_ODDS, ODDS_BINS - 1);
}

static void pile_hit(const Gene *gene, const Trellis *trellis, size_t lane, const Hit *hit,
                     Pileup *pileups)
{
    for (int k = hit->skip[LEFT]; k < gene->width - hit->skip[RIGHT]; k++) {
        double around =
            gene->scale * trellis->outside[LEFT][k][lane] * trellis->outside[RIGHT][k][lane];
        double unused =
            MAX(trellis->weight[lane] - around * trellis->emitted[k][lane], 0) + hit->rest;
        int bin = odds_bin(around / unused), base = (int)(trellis->cell[k][lane] % 4);
        if (bin >= 0)
            pileups[k].cdr3s[(hit->offset[LEFT] + k) % FRAMES][base][bin]++;
    }
}

/* A frame in which the gene's own base makes a stop shows only mutants, so it is closed to all. */
static void open_frames(const Gene *gene, int site, Pileup *pileup)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        char codon[3];
        memcpy(codon, gene->text + site - frame, sizeof codon);
        bool coding = translate_codon(codon) != '*';
        for (unsigned base = 0; base < 4; base++) {
            codon[frame] = BASE_LETTERS[base];
            pileup->open[frame][base] = coding && translate_codon(codon) != '*';
        }
    }
}

/* By column. Release with free(). */
static Pileup *pile_up(const Gene *gene, const DMixture *mixture)
{
    Pileup *pileups = xcalloc((size_t)gene->width, sizeof *pileups);
    for (int site = END_SITES; site < gene->length - END_SITES; site++)
        open_frames(gene, site, &pileups[P_BASES + site]);
    Trellis trellis;
    for (size_t i = 0; i < MIN(gene->hits.len, REFINE.most_piled); i++) {
        size_t lane = trellis_lane(&trellis, gene, mixture, &gene->hits, i);
        pile_hit(gene, &trellis, lane, &gene->hits.at[i], pileups);
    }
    return pileups;
}

/* The expected CDR3s that use the site, of those with a base of this share. */
static double expect_cdr3s(const float *cdr3s, double share, double *log_likelihood)
{
    float odds[ODDS_BINS], using[ODDS_BINS], expected = 0;
    for (int bin = 0; bin < ODDS_BINS; bin++) {
        odds[bin] = (float)(4 * share * ldexp(M_SQRT2, LEAST_ODDS)) * (float)(1 << bin);
        using[bin] = cdr3s[bin] * odds[bin] / (1 + odds[bin]);
    }
    for (int bin = 0; bin < ODDS_BINS; bin += 4)
        expected += using[bin] + using[bin + 1] + (using[bin + 2] + using[bin + 3]);
    for (int bin = 0; bin < ODDS_BINS && log_likelihood; bin++)
        *log_likelihood += cdr3s[bin] > 0 ? cdr3s[bin] * log1p((double)odds[bin]) : 0;
    return expected;
}

static SiteFit step_fit(const Pileup *pileup, const double *rates, bool with_likelihood)
{
    SiteFit fit = {0};
    double counts[4] = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        const bool *open = pileup->open[frame];
        double total = 0, cdr3s = 0;
        for (unsigned base = 0; base < 4; base++)
            total += open[base] ? rates[base] : 0;
        for (unsigned base = 0; base < 4; base++) {
            if (!open[base])
                continue;
            double expected = expect_cdr3s(pileup->cdr3s[frame][base], rates[base] / total,
                                           with_likelihood ? &fit.log_likelihood : NULL);
            counts[base] += expected;
            cdr3s += expected;
        }
        for (unsigned base = 0; base < 4; base++)
            fit.exposure[base] += open[base] ? cdr3s / total : 0;
        fit.cdr3s += cdr3s;
    }
    for (unsigned base = 0; base < 4; base++) {
        fit.exposure[base] += 4 * PRIOR_CDR3S;
        fit.rates[base] = (counts[base] + PRIOR_CDR3S) / fit.exposure[base];
    }
    return fit;
}

/* Moves CDR3s from the variant to the bases in the set `rivals` until its rate is at most `limit`
 * times theirs together. */
static void hold_rate(SiteFit *fit, unsigned variant, unsigned rivals, double limit)
{
    double rate = 0, cdr3s = 0;
    for (unsigned base = 0; base < 4; base++) {
        rate += rivals >> base & 1 ? fit->rates[base] : 0;
        cdr3s += rivals >> base & 1 ? fit->rates[base] * fit->exposure[base] : 0;
    }
    if (fit->rates[variant] <= limit * rate)
        return;
    double growth = (cdr3s + fit->rates[variant] * fit->exposure[variant]) /
                    (cdr3s + limit * rate * fit->exposure[variant]);
    for (unsigned base = 0; base < 4; base++)
        fit->rates[base] *= rivals >> base & 1 ? growth : 1;
    fit->rates[variant] = limit * rate * growth;
}

/* Fits the rates freely, or with one base held to what a mutant can reach. */
static SiteFit fit_site(const Pileup *pileup, const Mutant *mutant)
{
    SiteFit fit = {.rates = {0.25, 0.25, 0.25, 0.25}};
    for (int step = 0; step < REFINE.site_em_steps; step++) {
        fit = step_fit(pileup, fit.rates, false);
        if (mutant) {
            unsigned parent = 1U << mutant->parent, variant = 1U << mutant->variant;
            hold_rate(&fit, mutant->variant, ~(parent | variant), mutant->bias);
            hold_rate(&fit, mutant->variant, parent, mutant->ceiling);
        }
    }
    fit.log_likelihood = step_fit(pileup, fit.rates, true).log_likelihood;
    return fit;
}

static double cdr3s_with(const SiteFit *fit, unsigned base)
{
    return fit->rates[base] * fit->exposure[base];
}

/* The commonest base but `own`. */
static unsigned runner_up(const SiteFit *fit, unsigned own)
{
    unsigned second = own ? 0 : 1;
    for (unsigned base = 0; base < 4; base++)
        second = base != own && cdr3s_with(fit, base) > cdr3s_with(fit, second) ? base : second;
    return second;
}

void find_allele(Gene *gene, const DMixture *mixture)
{
    Pileup *pileups = pile_up(gene, mixture);
    double strongest = REFINE.allele_evidence, rate = mixture->mutation_rate;
    for (int site = END_SITES; site < gene->length - END_SITES; site++) {
        const Pileup *pileup = &pileups[P_BASES + site];
        SiteFit fit = fit_site(pileup, NULL);
        unsigned own = base_code(gene->text[site]), second = runner_up(&fit, own);
        ChangeLimits change = change_at(gene_text(gene), (size_t)site, own, second);
        if (mutation_explains(fit.rates, change, rate))
            continue;
        Mutant mutant = {own, second, mutation_ceiling(rate), change.bias};
        double evidence = fit.log_likelihood - fit_site(pileup, &mutant).log_likelihood;
        if (!(evidence > strongest))
            continue;
        strongest = evidence;
        free(gene->offspring[0]);
        gene->offspring[0] =
            gene_new(gene_text(gene), gene->count * fmin(cdr3s_with(&fit, second) / fit.cdr3s, 1));
        gene->offspring[0]->text[site] = BASE_LETTERS[second];
    }
    free(pileups);
}

/* Of two alleles with too few CDR3s to be split, either base is true, and the gene keeps its own.
 */
static char call_site(const Gene *gene, int site, const Pileup *pileup, double mutation_rate)
{
    SiteFit fit = fit_site(pileup, NULL);
    unsigned own = base_code(gene->text[site]), rivals[2] = {own, runner_up(&fit, own)};
    for (int i = 0; i < 2; i++) {
        ChangeLimits change = change_at(gene_text(gene), (size_t)site, rivals[1 - i], rivals[i]);
        Mutant mutant = {change.parent, change.variant, mutation_reach(change, mutation_rate),
                         INFINITY};
        if (fit.log_likelihood - fit_site(pileup, &mutant).log_likelihood > REFINE.sure_base)
            return BASE_LETTERS[change.variant];
    }
    return 'N';
}

void call_sites(const Gene *gene, const DMixture *mixture, char *text)
{
    Pileup *pileups = pile_up(gene, mixture);
    memcpy(text, gene->text, (size_t)gene->length);
    for (int site = END_SITES; site < gene->length - END_SITES; site++)
        text[site] = call_site(gene, site, &pileups[P_BASES + site], mixture->mutation_rate);
    free(pileups);
}
