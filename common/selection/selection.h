/* Selection strength from the balance of replacement (R) and silent (S) mutations. Start here.
 *
 * THE MODEL (BASELINe: Yaari, Uduman and Kleinstein 2012). A targeting model gives the share of a
 * sequence's mutations that would be R or S in each region if nothing were selected. Of n mutations
 * x are of the kind under test, where a share p is expected. For sequence i of V gene g,
 *
 *     x_i ~ Binomial(n_i, pi_i),    logit(pi_i) = logit(p_i) + sigma + offset_i + e_g + r,
 *
 *     sigma     the selection strength;
 *     offset_i  what saturation adds, as hot spots run dry (counts/expected.c);
 *     e_g       the targeting model's own error, which all reads of a gene share, and related genes
 *               in part (allowances.h);
 *     r         the pull of read errors, which are counted as mutations (allowances.h).
 *
 * BASELINe's own estimate takes the last three as 0. The pooled estimate solves
 *
 *     sum of w_i (x_i - n_i pi_i) = 0,
 *
 * where w_i is the share of the sequence's mismatches that are expected to be real, and adds the
 * variances of the last three terms to that of sampling. The replicates are clones, or subjects.
 *
 * THE STAGES
 *
 *     mutcount  counts/     R and S by region, observed and expected, against the germline or, on
 *                           an edge of a lineage tree, against the parent
 *     selpdf    baseline/   each sequence's trial (x, n, p) in each region, and its posterior
 *     pdfconv   pooled/     each group's evidence, as sums that merge exactly, and both estimates
 *     pdftest   pooled/     differences between groups (pairs.c)
 *     selsites  positions.h a strength for each codon, shrunk toward its region's
 *     shmsim    simulate.h  sequences with a known sigma */
#ifndef IGSIEVE_SELECTION_SELECTION_H
#define IGSIEVE_SELECTION_SELECTION_H

#include <stdint.h>

/* What a change of one base does. The first two index counts: stops, made or unmade, never count.
 */
typedef enum { EFFECT_REPLACEMENT, EFFECT_SILENT, EFFECT_STOP, EFFECT_NONE } Effect;
enum { COUNTED_EFFECTS = 2 };

/* A number for each counted effect. Arithmetic acts on both. */
typedef double Weights __attribute__((vector_size(16), aligned(8)));

static inline double weights_total(Weights weights)
{
    return weights[EFFECT_REPLACEMENT] + weights[EFFECT_SILENT];
}

#define OUTSIDE_INTERVAL 0.05 /* the mass outside a credible or confidence interval */

/* "The controls" are unselected mutations of human out-of-frame rearrangements, with the V family
 * held out of the model, and of a mouse passenger allele; see igsieve-benchmarks(7). */
static const struct {
    /* SATURATION. Where a kind of mutation has lost the share y of its rate, the logarithm of its
     * count falls short by y / 2 + curvature y^2. */
    double curvature;        /* from the series of ln(-ln(1 - y) / y) (Jukes and Cantor 1969) */
    double silent_curvature; /* from shmsim; silent sites differ more in rate */
    /* The correction's standard error, in sigma for each unit of y. Simulations in which mutations
     * fall on the germline's 5-mers alone, or never twice on a site, lie within two of it. */
    double saturation_error;
    /* Between two groups' errors from saturation and read errors. Simulated groups of one gene each
     * have about this, and repertoires, which share their genes, have more. */
    double error_correlation;

    /* THE MODEL'S ERROR. A gene's expected shares are as sure as if they had been counted from this
     * many mutations. That is 0.15 in the CDRs' sigma: human genes of the controls scatter by 0.09,
     * and the mouse gene is off by 0.14 to 0.24. */
    double model_mutations;
    /* The parts of that variance that a locus and a family share; the rest is each gene's own. The
     * whole human control is off by 0.03 to 0.06, and its families scatter by 0.06. */
    double locus_share, family_share;
    /* Silent mutations that a region must expect before their excess is half believed: 1 / 0.15^2,
     * as built-in models of different origin disagree about the CDRs' by 0.1 to 0.2. */
    double misfit_mutations;
    double misfit_deviations; /* by which two groups' misfits may differ by chance; the 5% level */

    /* READ ERRORS. The prior for a row's true mutations: none, or else a geometric number. These
     * are round figures for blood, where about half of B cells are naive. */
    double unmutated_share, mean_mutations;
    double v_bases; /* that can be misread: a usual V region's, to the end of FWR3 */
    /* The standard error that is left, however many the mutations, in a share of errors that is
     * judged by hot spots. Real repertoires with few errors come out within two of it of 0. */
    double hot_spot_misfit;
    /* What each other mutation of a V region adds to one's error score, as hot spots run dry; from
     * shmsim with 5 to 90 mutations. */
    double score_per_mutation;
    /* The standard deviation of the sigma that errors alone give, so half its usual size: uniform
     * errors give -0.55 in the CDRs, and those of sorted naive cells up to -0.6. */
    double sigma_of_errors;
    double score_variance; /* of one mutation's error score; shmsim's have 2.3 */
    /* Errors are taken to be at least this much colder than mutations, in ln mutability. It keeps
     * the score finite under a model without hot spots. */
    double least_heat_gap;
    /* The share of errors at which nothing is left of a verdict. It keeps intervals finite. */
    double most_errors;

    /* ALONG THE GENE. */
    double codon_read_error; /* times a region's: codons differ more in how hot they are */
    /* Degrees of freedom of a codon's test. Where two models disagree they do so with heavy tails:
     * with the normal's, reads mutated by HH_S5F give false discoveries under HH_OOF. */
    double codon_freedom;
    double most_codon_spread; /* of sigma within a region; human memory cells have about 0.8 */
} SELECTION = {.curvature = 5.0 / 24,
               .silent_curvature = 0.15,
               .saturation_error = 0.1,
               .error_correlation = 0.75,
               .model_mutations = 400,
               .locus_share = 0.16,
               .family_share = 0.16,
               .misfit_mutations = 44,
               .misfit_deviations = 2,
               .unmutated_share = 0.5,
               .mean_mutations = 15,
               .v_bases = 290,
               .hot_spot_misfit = 0.15,
               .score_per_mutation = 0.006,
               .sigma_of_errors = 0.3,
               .score_variance = 2,
               .least_heat_gap = 0.2,
               .most_errors = 0.9,
               .codon_read_error = 2,
               .codon_freedom = 10,
               .most_codon_spread = 2.4};

#endif
