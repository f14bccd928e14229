#include "selection/positions.h"

#include "stats/fdr.h"
#include "stats/solve.h"

#include <float.h>

enum { DIGITS = 4 };
static const char *const REGION_NAMES[IMGT_V_REGIONS] = {"fwr1", "cdr1", "fwr2", "cdr2", "fwr3"};

bool codon_evidence_add(CodonEvidence *evidence, const ReadCounts *counting, uint32_t gene,
                        double expected_errors)
{
    int64_t count = counting->mutations;
    if (count == 0)
        return false;
    double prior = prior_error_share(expected_errors, count);
    int64_t weight = llrint((1 - prior) * MOMENT_UNIT);
    double mutations = (double)(weight * count), half_of_others = (double)(count - 1) / 2;
    const Shares *shares = counting->shares;
    for (size_t codon = 0; codon < V_CODONS; codon++) {
        /* The codon's share, weight / total, over 1 + its saturation x half of the other mutations.
         */
        Expected sum = shares->sums[codon];
        Weights loss = {MAX(sum.loss[0], 0), MAX(sum.loss[1], 0)};
        Weights expected = mutations * sum.weight * sum.weight /
                           (sum.weight * shares->total + loss * half_of_others + DBL_MIN);
        const uint32_t *observed = counting->counts[codon].observed;
        evidence->observed[codon] += (double)weight * (Weights){(int)observed[0], (int)observed[1]};
        evidence->expected[codon] += (expected + 0x1p52) - 0x1p52; /* rounded */
    }
    evidence->mutations += weight * count;
    evidence->errors_by_prior += llrint(mutations * prior);
    evidence->errors_by_score += llrint((double)weight * counting->error_score);
    key_sums_add(&evidence->genes, (KeySum){gene, weight * count});
    return true;
}

void codon_evidence_merge(CodonEvidence *evidence, const CodonEvidence *more)
{
    for (size_t codon = 0; codon < V_CODONS; codon++) {
        evidence->observed[codon] += more->observed[codon];
        evidence->expected[codon] += more->expected[codon];
    }
    evidence->mutations += more->mutations;
    evidence->errors_by_prior += more->errors_by_prior;
    evidence->errors_by_score += more->errors_by_score;
    for (size_t i = 0; i < more->genes.len; i++)
        key_sums_add(&evidence->genes, more->genes.at[i]);
}

/* observed ~ Poisson(expected x exp(theta)), with theta ~ N(centre, variance). */
typedef struct {
    double observed, expected, centre, variance;
} Count;

typedef struct {
    double theta, information; /* the posterior's mode, and its curvature there */
    double deviance;           /* the count's at that theta, and theta's own squared z */
} Mode;

static Tangent slope_of(const void *context, double theta)
{
    const Count *count = context;
    double mean = count->expected * exp(theta);
    return (Tangent){mean - count->observed + (theta - count->centre) / count->variance,
                     mean + 1 / count->variance};
}

static Mode mode_of(Count count)
{
    const double reach = 40;
    double theta = solve_rising(slope_of, &count, count.centre - reach, count.centre,
                                count.centre + reach, 1e-9);
    double mean = count.expected * exp(theta), from = theta - count.centre;
    double surprise = count.observed > 0 ? count.observed * log(count.observed / mean) : 0;
    return (Mode){theta, mean + 1 / count.variance,
                  MAX(2 * (surprise - count.observed + mean), 0) + from * from / count.variance};
}

/* What the silent mutations and the genes say of a group without selection. */
typedef struct {
    double mutations, silent_share;
    double per_expected;   /* observed silent mutations for each one expected */
    double model_variance; /* as a multiple of a single gene's */
    double other_variance; /* from the silent count and from read errors */
} Neutral;

static Neutral neutral_of(const CodonEvidence *evidence)
{
    double mutations = (double)evidence->mutations / MOMENT_UNIT, observed = 0, expected = 0;
    for (size_t codon = 0; codon < V_CODONS; codon++) {
        observed += evidence->observed[codon][EFFECT_SILENT] / MOMENT_UNIT;
        expected += evidence->expected[codon][EFFECT_SILENT] / MOMENT_UNIT;
    }
    double variety =
        model_error_of_difference(&evidence->genes, &(KeySums){0}) / (double)evidence->mutations;
    ErrorShare errors = group_error_share(
        (double)evidence->errors_by_prior / (double)evidence->mutations,
        (double)evidence->errors_by_score / (double)evidence->mutations, mutations);
    double from_reads = SELECTION.codon_read_error * sigma_error_from_reads(errors, 0);
    /* Half a count keeps a group with no silent mutation finite. */
    return (Neutral){mutations, MAX(expected / mutations, 1e-6),
                     (observed + 0.5) / (expected + 0.5), variety * variety,
                     1 / (observed + 0.5) + from_reads * from_reads};
}

/* Of the codons from `first` to before `end`, with the variance of e. */
static Count count_of(const CodonEvidence *evidence, const Neutral *neutral, size_t first,
                      size_t end, Effect effect)
{
    double observed = 0, expected = 0;
    for (size_t codon = first; codon < end; codon++) {
        observed += evidence->observed[codon][effect] / MOMENT_UNIT;
        expected += evidence->expected[codon][effect] / MOMENT_UNIT;
    }
    double error = gene_model_error(expected / neutral->mutations, neutral->silent_share);
    return (Count){observed, expected * neutral->per_expected, 0,
                   neutral->model_variance * error * error + neutral->other_variance};
}

/* Nothing selects silent mutations, so their deviances should average 1 at most. */
static void check_model(const CodonEvidence *evidence, Neutral *neutral)
{
    enum { MOST_STEPS = 20 };
    const double growth = 1.25; /* the search's step: 12% in the standard error */
    for (int step = 0; step < MOST_STEPS; step++) {
        double excess = 0, codons = 0;
        for (size_t codon = 0; codon < V_CODONS; codon++) {
            Count count = count_of(evidence, neutral, codon, codon + 1, EFFECT_SILENT);
            if (count.expected * count.variance < 1) /* too few to show the model's error */
                continue;
            excess += mode_of(count).deviance - 1;
            codons++;
        }
        if (excess <= sqrt(2 * codons))
            return;
        neutral->model_variance *= growth;
    }
}

typedef struct {
    size_t number, region; /* 0-based */
    Count count;           /* centred on the region's sigma */
    double region_variance;
} Codon;

static size_t list_codons(const CodonEvidence *evidence, const Neutral *neutral, Codon *codons)
{
    size_t count = 0;
    for (size_t region = 0, first = 0; region < IMGT_V_REGIONS; region++) {
        size_t end = (size_t)IMGT_REGION_ENDS[region] / 3;
        Count whole = count_of(evidence, neutral, first, end, EFFECT_REPLACEMENT);
        for (; first < end; first++) {
            Codon codon = {first, region,
                           count_of(evidence, neutral, first, first + 1, EFFECT_REPLACEMENT),
                           whole.variance + 1 / (whole.observed + 0.5)};
            codon.count.centre = log((whole.observed + 0.5) / (whole.expected + 0.5));
            if (codon.count.expected > 0)
                codons[count++] = codon;
        }
    }
    return count;
}

static Count with_spread(Count count, double tau)
{
    count.variance += tau * tau;
    return count;
}

/* The mean of tau^2 under the marginal likelihood and a flat prior on tau, which unlike the
 * likelihood's peak does not fall to 0 when the data are few. */
static double fit_spread(const Codon *codons, size_t count)
{
    enum { STEPS = 30 };
    const double step = SELECTION.most_codon_spread / STEPS;
    double deviances[STEPS], least = INFINITY, mass = 0, squares = 0;
    for (int i = 0; i < STEPS; i++) {
        deviances[i] = 0;
        for (size_t k = 0; k < count; k++) {
            Count spread = with_spread(codons[k].count, (i + 0.5) * step);
            Mode mode = mode_of(spread);
            deviances[i] += mode.deviance + log(spread.variance * mode.information);
        }
        least = MIN(least, deviances[i]);
    }
    for (int i = 0; i < STEPS; i++) {
        double likelihood = exp((least - deviances[i]) / 2);
        mass += likelihood;
        squares += likelihood * (i + 0.5) * (i + 0.5);
    }
    return step * sqrt(squares / mass);
}

static void cells_shrunk(const Codon *codon, double tau, Buf *out)
{
    Count spread = with_spread(codon->count, tau);
    Mode mode = mode_of(spread);
    double own = tau * tau / spread.variance; /* the part of theta's deviation that is selection */
    double sigma = spread.centre + own * (mode.theta - spread.centre);
    double borrowed = 1 - own + own / (spread.variance * mode.information);
    double variance = own * codon->count.variance + own * own / mode.information +
                      borrowed * borrowed * codon->region_variance;
    double reach = student_critical(OUTSIDE_INTERVAL, INFINITY) * sqrt(variance);
    cell_digits(out, sigma, DIGITS);
    cell_digits(out, sigma - reach, DIGITS);
    cell_digits(out, sigma + reach, DIGITS);
}

void write_positions(const CodonEvidence *evidence, Str group, Buf *out)
{
    if (evidence->mutations == 0)
        return;
    Neutral neutral = neutral_of(evidence);
    check_model(evidence, &neutral);
    Codon codons[V_CODONS];
    size_t count = list_codons(evidence, &neutral, codons);
    double tau = fit_spread(codons, count), pvalues[V_CODONS], fdr[V_CODONS];
    for (size_t i = 0; i < count; i++) {
        Count unselected = codons[i].count;
        unselected.centre = 0;
        pvalues[i] =
            exp(student_log_pvalue(sqrt(mode_of(unselected).deviance), SELECTION.codon_freedom));
    }
    adjust_fdr(pvalues, count, fdr);
    for (size_t i = 0; i < count; i++) {
        buf_str(out, group);
        cell_integer(out, (int64_t)codons[i].number + 1);
        cell_text(out, REGION_NAMES[codons[i].region]);
        cell_real(out, codons[i].count.observed);
        cell_digits(out, codons[i].count.expected, DIGITS + 2);
        cell_digits(out, codons[i].count.centre, DIGITS);
        cells_shrunk(&codons[i], tau, out);
        cell_digits(out, pvalues[i], DIGITS);
        cell_digits(out, fdr[i], DIGITS);
        end_row(out);
    }
}
