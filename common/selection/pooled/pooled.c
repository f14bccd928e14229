/* With r = x - n pi and w = n pi (1 - pi) for each replicate:
 *
 *     score U = sum r,   information I = sum w,   effective replicates G = I^2 / sum w^2,
 *     dispersion phi = sum r^2 / I + 1 / G,   on G^2 / (G - 1) degrees of freedom.
 *
 * phi is the sandwich estimate with one more replicate of binomial variance, which makes it 1 for a
 * single one. Tests and intervals take U / sqrt(phi I) as Student's t, as Wilson's does. */
#include "selection/pooled/pooled.h"

#include "stats/solve.h"

#include <gsl/gsl_randist.h>

enum { DERIVATIVES = 4 };
static const double MAX_SIGMA = 80, GENE_UNIT = 0x1p50; /* the second is of GroupFit.genes */

typedef struct {
    const GroupEvidence *evidence;
    double successes;
    double margin; /* solve for U + margin sqrt(I) = 0 */
} ScoreEquation;

/* For each weight, the weighted sums of pi and of its derivatives in sigma. */
typedef struct {
    double of[BIN_WEIGHTS][DERIVATIVES];
} Sums;

/* Fills the first `weights` of them. */
static inline Sums sums_at(const GroupEvidence *evidence, double sigma, int weights)
{
    Sums sums = {{{0}}};
    for (size_t i = 0; i < evidence->bins.len; i++) {
        const LogitBin *bin = &evidence->bins.at[i];
        double odds = exp(sigma + (double)bin->bin / BINS_PER_LOGIT), rest = 1 / (1 + odds);
        double pi = odds * rest, first = pi * rest, second = first * (rest - pi);
        const double logistic[DERIVATIVES + BIN_POWERS - 1] = {
            pi,
            first,
            second,
            first * (1 - 6 * first),
            second * (1 - 12 * first),
            first * (1 - 30 * first + 120 * first * first),
            second * (1 - 60 * first + 360 * first * first)};
        double taylor = 1 / MOMENT_UNIT;
        for (int k = 0; k < BIN_POWERS; k++) {
            for (int weight = 0; weight < weights; weight++)
                for (int order = 0; order < DERIVATIVES; order++)
                    sums.of[weight][order] +=
                        taylor * (double)bin->moments[weight][k] * logistic[order + k];
            taylor /= 2 * BINS_PER_LOGIT * (k + 1);
        }
    }
    return sums;
}

static Tangent standard_excess(const void *context, double sigma)
{
    const ScoreEquation *fit = context;
    Sums sums = sums_at(fit->evidence, sigma, WEIGHT_N + 1);
    const double *plain = sums.of[WEIGHT_N];
    double root = sqrt(plain[1]), excess = (plain[0] - fit->successes) / root;
    return (Tangent){excess - fit->margin, root - excess * plain[2] / (2 * plain[1])};
}

static double solve_fit(const ScoreEquation *fit, double low, double guess, double high)
{
    return solve_rising(standard_excess, fit, low, guess, high, 1e-9);
}

static double sum_of(const GroupEvidence *evidence, size_t which)
{
    return (double)evidence->sums[which] / MOMENT_UNIT;
}

static ErrorShare error_share_of(const GroupEvidence *evidence)
{
    double mutations = sum_of(evidence, SUM_N);
    return group_error_share(sum_of(evidence, SUM_ERROR_PRIOR) / mutations,
                             sum_of(evidence, SUM_ERROR_SCORE) / mutations, mutations);
}

/* With all mutations of one kind the likelihood has no peak; half a count of each makes one. */
static ScoreEquation fit_of(const GroupEvidence *evidence)
{
    double n = sum_of(evidence, SUM_N), x = sum_of(evidence, SUM_X);
    return (ScoreEquation){evidence, x == 0 || x == n ? n * (x + 0.5) / (n + 1) : x};
}

static SigmaEstimate fit_subject(const GroupEvidence *evidence)
{
    ScoreEquation fit = fit_of(evidence);
    double mutations = sum_of(evidence, SUM_N), successes = fit.successes;
    double guess = log(successes / (mutations - successes)) -
                   evidence_logit_sum(evidence) / (double)evidence->sequences;
    double sigma = solve_fit(&fit, -MAX_SIGMA, guess, MAX_SIGMA);

    Sums sums = sums_at(evidence, sigma, BIN_WEIGHTS);
    double information = sums.of[WEIGHT_N][1];
    double shared_error = hypot(sum_of(evidence, SUM_SATURATION_ERROR) / mutations,
                                sigma_error_from_reads(error_share_of(evidence), sigma));
    if (evidence->sums[SUM_X] == 0 || evidence->sums[SUM_X] == evidence->sums[SUM_N])
        return (SigmaEstimate){sigma, 1 / information, INFINITY, shared_error};
    /* pi^2 = pi - pi' and (pi')^2 = (pi' - pi''') / 6. */
    const double *squared = sums.of[WEIGHT_NN];
    double residuals =
        fmax(sum_of(evidence, SUM_XX) - 2 * sums.of[WEIGHT_XN][0] + squared[0] - squared[1], 0);
    double effective = 6 * information * information / (squared[1] - squared[3]);
    effective = fmin(fmax(effective, 1), (double)evidence->sequences);
    double dispersion = residuals / information + 1 / effective;
    return (SigmaEstimate){sigma, dispersion / information, effective * effective / (effective - 1),
                           shared_error};
}

static SigmaEstimate with_errors(SigmaEstimate estimate, double model_error)
{
    estimate.variance += estimate.shared_error * estimate.shared_error + model_error * model_error;
    estimate.shared_error = 0;
    return estimate;
}

static Pooled summarise_subject(const GroupFit *group, double model_error)
{
    ScoreEquation fit = fit_of(&group->group->subjects->evidence);
    SigmaEstimate estimate = with_errors(*group->subjects, model_error);
    double sigma = estimate.sigma;
    double dispersion =
        estimate.variance * sums_at(fit.evidence, sigma, WEIGHT_N + 1).of[WEIGHT_N][1];
    double score = standard_excess(&fit, 0).value / sqrt(dispersion);
    double critical = student_critical(OUTSIDE_INTERVAL, estimate.freedom);
    double reach = fmin(critical * sqrt(estimate.variance), 1);
    fit.margin = -critical * sqrt(dispersion);
    double lower = solve_fit(&fit, -MAX_SIGMA, sigma - reach, sigma);
    fit.margin = -fit.margin;
    double upper = solve_fit(&fit, sigma, sigma + reach, MAX_SIGMA);
    return (Pooled){estimate, lower, upper, student_log_pvalue(score, estimate.freedom)};
}

GroupFit pooled_fit(const SelectionGroup *group)
{
    GroupFit fit = {group, xcalloc(group->n_subjects, sizeof(SigmaEstimate))};
    double each = 1 / (double)group->n_subjects;
    for (size_t i = 0; i < group->n_subjects; i++) {
        const GroupEvidence *evidence = &group->subjects[i].evidence;
        fit.subjects[i] = fit_subject(evidence);
        fit.read_errors += each * error_share_of(evidence).mean;
        fit.silent.observed += sum_of(evidence, SUM_SILENT);
        fit.silent.expected += sum_of(evidence, SUM_SILENT_EXPECTED);
        for (size_t k = 0; k < evidence->genes.len; k++) {
            KeySum gene = evidence->genes.at[k];
            gene.sum = llrint(each * GENE_UNIT * (double)gene.sum / (double)evidence->sums[SUM_N]);
            key_sums_add(&fit.genes, gene);
        }
    }
    return fit;
}

void group_fit_free(GroupFit *fit)
{
    free(fit->subjects);
    vec_free(&fit->genes);
}

static double error_of_difference(double first, double second)
{
    return sqrt(first * first + second * second - 2 * SELECTION.error_correlation * first * second);
}

/* a + weight b for independent estimates, with Satterthwaite's degrees of freedom. Shared errors
 * add up in a mean, and mostly cancel in a difference. */
static SigmaEstimate combine(SigmaEstimate a, double weight, SigmaEstimate b)
{
    double added = weight * weight * b.variance, variance = a.variance + added;
    double noise = a.variance * a.variance / a.freedom + added * added / b.freedom;
    double shared = weight > 0 ? a.shared_error + weight * b.shared_error
                               : error_of_difference(a.shared_error, -weight * b.shared_error);
    return (SigmaEstimate){a.sigma + weight * b.sigma, variance,
                           noise > 0 ? variance * variance / noise : INFINITY, shared};
}

/* The subjects' mean has two variances: from how they differ, and from their own sequences. Few
 * subjects may agree by luck, so a verdict must stand under both. */
typedef struct {
    SigmaEstimate between, within;
} Mean;

static Mean mean_of(const SigmaEstimate *subjects, size_t count)
{
    double size = (double)count, squares = 0;
    SigmaEstimate within = {0, 0, INFINITY};
    for (size_t i = 0; i < count; i++)
        within = combine(within, 1 / size, subjects[i]);
    if (count == 1)
        return (Mean){within, within};
    for (size_t i = 0; i < count; i++)
        squares += (subjects[i].sigma - within.sigma) * (subjects[i].sigma - within.sigma);
    return (Mean){{within.sigma, squares / (size * (size - 1)), size - 1, within.shared_error},
                  within};
}

static double log_pvalue_of(SigmaEstimate sampled, double model_error)
{
    SigmaEstimate estimate = with_errors(sampled, model_error);
    if (estimate.variance == 0)
        return -INFINITY;
    return student_log_pvalue(estimate.sigma / sqrt(estimate.variance), estimate.freedom);
}

static double log_pvalue_of_mean(Mean mean, double model_error)
{
    bool alike = mean.between.variance == mean.within.variance &&
                 mean.between.freedom == mean.within.freedom;
    double within = log_pvalue_of(mean.within, model_error);
    return alike ? within : fmax(log_pvalue_of(mean.between, model_error), within);
}

static double reach_of(SigmaEstimate estimate)
{
    return student_critical(OUTSIDE_INTERVAL, estimate.freedom) * sqrt(estimate.variance);
}

static Pooled summarise(const GroupFit *fit, double model_error)
{
    if (fit->group->n_subjects == 1)
        return summarise_subject(fit, model_error);
    Mean mean = mean_of(fit->subjects, fit->group->n_subjects);
    SigmaEstimate between = with_errors(mean.between, model_error);
    SigmaEstimate within = with_errors(mean.within, model_error);
    SigmaEstimate wider = reach_of(between) > reach_of(within) ? between : within;
    double reach = reach_of(wider);
    return (Pooled){wider, wider.sigma - reach, wider.sigma + reach,
                    log_pvalue_of_mean(mean, model_error)};
}

Pooled pooled_summary(const SelectionGroup *group)
{
    GroupFit fit = pooled_fit(group);
    double assumed = model_error_of_difference(&fit.genes, &(KeySums){0}) / GENE_UNIT;
    double misfit = fit.genes.len ? silent_misfit(fit.silent) : 0;
    Pooled pooled = summarise(&fit, assumed);
    if (fabs(misfit) > assumed) { /* a surplus raises the estimate, so the truth may be lower */
        Pooled wide = summarise(&fit, fabs(misfit));
        pooled.lower = misfit > 0 ? wide.lower : pooled.lower;
        pooled.upper = misfit < 0 ? wide.upper : pooled.upper;
        pooled.log_pvalue = misfit * wide.estimate.sigma > 0 ? wide.log_pvalue : pooled.log_pvalue;
    }
    pooled.model_error = MAX(assumed, fabs(misfit));
    pooled.read_errors = fit.read_errors;
    group_fit_free(&fit);
    return pooled;
}

double pooled_density(const Pooled *pooled, double critical, double sigma)
{
    /* t = ln(1 + stretch x from) / skew is smooth, and maps the two limits to +-critical. */
    double below = pooled->estimate.sigma - pooled->lower;
    double above = pooled->upper - pooled->estimate.sigma, from = sigma - pooled->estimate.sigma;
    double skew = log(above / below) / critical, t = from * critical / above,
           slope = critical / above;
    if (fabs(skew) > 1e-6) {
        double stretch = expm1(skew * critical) / above;
        if (stretch * from <= -1)
            return 0;
        t = log1p(stretch * from) / skew;
        slope = stretch / (skew * (1 + stretch * from));
    }
    return slope * gsl_ran_tdist_pdf(t, fmin(pooled->estimate.freedom, 1e6));
}

static bool same_subjects(const SelectionGroup *first, const SelectionGroup *second)
{
    if (first->n_subjects != second->n_subjects || first->n_subjects < 2)
        return false;
    for (size_t i = 0; i < first->n_subjects; i++)
        if (!str_equal(first->subjects[i].name, second->subjects[i].name))
            return false;
    return true;
}

static Mean paired_difference(const SigmaEstimate *first, const SigmaEstimate *second, size_t count)
{
    SigmaEstimate *differences = xcalloc(count, sizeof *differences);
    for (size_t i = 0; i < count; i++)
        differences[i] = combine(first[i], -1, second[i]);
    Mean mean = mean_of(differences, count);
    free(differences);
    return mean;
}

Comparison pooled_compare(const GroupFit *one, const GroupFit *other)
{
    const SelectionGroup *first = one->group, *second = other->group;
    Mean difference;
    if (same_subjects(first, second)) {
        difference = paired_difference(one->subjects, other->subjects, first->n_subjects);
    } else {
        Mean a = mean_of(one->subjects, first->n_subjects);
        Mean b = mean_of(other->subjects, second->n_subjects);
        difference = (Mean){combine(a.between, -1, b.between), combine(a.within, -1, b.within)};
        if ((first->n_subjects == 1) != (second->n_subjects == 1)) {
            /* A lone subject is taken to vary as much as the other group's do. */
            SigmaEstimate several = first->n_subjects == 1 ? b.between : a.between;
            difference.between.variance = several.variance * (several.freedom + 2);
            difference.between.freedom = several.freedom;
        }
    }
    double model_error = model_error_of_difference(&one->genes, &other->genes) / GENE_UNIT;
    if (one->genes.len && other->genes.len)
        model_error = MAX(model_error, misfit_of_difference(one->silent, other->silent));
    return (Comparison){difference.within.sigma, log_pvalue_of_mean(difference, model_error)};
}
