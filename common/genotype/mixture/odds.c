#include "genotype/mixture/odds.h"

#include "genotype/parameters.h"
#include "model/errors.h"

#include <float.h>
#include <math.h>
#include <pthread.h>

enum { MAX_STEPS = 24 };
enum {
    SOURCE,
    TARGET,
    USAGE,
    N_UNKNOWNS
}; /* ln F of each allele's sites, and the target's log odds */

static const double LONGEST_STEP = 2, LEAST_GAIN = 0.03; /* on a log scale; nats */

enum { MEANS = 48, LOAD_ROUNDS = 60, LANES = 8 };

static double means[MEANS];
static float poisson[MAX_LOAD + 1][MEANS]; /* each row scaled to a greatest value of 1 */

static void tabulate(void)
{
    double chances[MEANS];
    for (size_t j = 0; j < MEANS; j++) {
        /* The means run from 0.002 to 110, closer together where they can be told apart. */
        double fraction = (double)j / (MEANS - 1);
        means[j] = 0.002 + 110 * fraction * fraction * fraction;
        chances[j] = exp(-means[j]);
    }
    for (size_t m = 0; m <= MAX_LOAD; m++) {
        double greatest = 0;
        for (size_t j = 0; j < MEANS; j++)
            greatest = fmax(greatest, chances[j]);
        /* What is negligible becomes 0, as arithmetic on denormal numbers is slow. */
        for (size_t j = 0; j < MEANS; j++) {
            poisson[m][j] = chances[j] > 1e-20 * greatest ? (float)(chances[j] / greatest) : 0;
            chances[j] *= means[j] / (double)(m + 1);
        }
    }
}

/* Several running sums, so that the loop is vectorised. */
static inline float dot(const float *one, const float *other)
{
    float sums[LANES] = {0};
    for (size_t at = 0; at < MEANS; at += LANES)
        for (size_t i = 0; i < LANES; i++)
            sums[i] += one[at + i] * other[at + i];
    return ((sums[0] + sums[4]) + (sums[1] + sums[5])) +
           ((sums[2] + sums[6]) + (sums[3] + sums[7]));
}

void expected_loads(const double *reads, double *expected)
{
    static pthread_once_t tabulated = PTHREAD_ONCE_INIT;
    pthread_once(&tabulated, tabulate);
    size_t seen[MAX_LOAD + 1], n_seen = 0;
    for (size_t m = 0; m <= MAX_LOAD; m++)
        if (reads[m] > 0)
            seen[n_seen++] = m;
    float share[MEANS], by_mean[MEANS];
    for (size_t j = 0; j < MEANS; j++)
        share[j] = 1;

    for (size_t round = 0; round < LOAD_ROUNDS; round++) {
        float next[MEANS] = {0};
        for (const size_t *m = seen; m < seen + n_seen; m++) {
            float scale = (float)reads[*m] / dot(share, poisson[*m]);
            for (size_t j = 0; j < MEANS; j++)
                next[j] += scale * poisson[*m][j];
        }
        /* Half a read, spread over all means, keeps a handful of reads from ruling any out. */
        for (size_t j = 0; j < MEANS; j++)
            share[j] = share[j] * next[j] + 0.5F / MEANS;
    }

    for (size_t j = 0; j < MEANS; j++)
        by_mean[j] = share[j] * (float)means[j];
    for (size_t m = 0; m <= MAX_LOAD; m++)
        expected[m] = dot(by_mean, poisson[m]) / dot(share, poisson[m]);
}

double change_odds(SiteChange change, double rate)
{
    double errors = MIN(MAX(rate, ERROR_RATES.copying), ERROR_RATES.without_quality);
    double hypermutation = MAX(rate - errors, 0), hits = hypermutation * change.to_any;
    /* A site keeps its base with chance exp(-hits), so the odds rise by (e^hits - 1) / hits. */
    double saturation = 1 + hits * (0.5 + hits * (1.0 / 6 + hits / 24));
    return hypermutation * change.mutability * saturation + errors / 3 + change.otherwise;
}

/* weights[j]: the odds of j changes among the sites against none, when F is 1. */
static void weigh_changes(const SiteChange *changes, unsigned n_sites, const Rates *rates,
                          size_t bin, double *weights)
{
    bool aligned = bin < LOAD_BINS - 1;
    double rate = aligned ? rates->given[usual_load(bin)] : rates->mean;
    weights[0] = 1;
    for (unsigned site = 0; site < n_sites; site++) {
        double odds = change_odds(changes[site], rate);
        weights[site + 1] = 0;
        for (unsigned j = site + 1; j > 0; j--)
            weights[j] += odds * weights[j - 1];
    }
    double rise = 1;
    for (unsigned j = 2; aligned && rate > 0 && j <= n_sites; j++) {
        rise *= rates->given[usual_load(bin) + j - 1] / rate;
        weights[j] *= rise;
    }
}

void confusion_odds(const Difference *difference, const Rates *rates, double odds[LOAD_BINS])
{
    for (size_t bin = 0; bin < LOAD_BINS; bin++) {
        double weights[MAX_SITES + 1], nearer = 0, further = 0;
        weigh_changes(difference->to_target, difference->n_sites, rates, bin, weights);
        for (unsigned j = 0; j <= difference->n_sites; j++) {
            nearer += 2 * j > difference->n_sites ? weights[j] : 0;
            further += 2 * j < difference->n_sites ? weights[j] : 0;
        }
        odds[bin] = further > 0 ? nearer / further : 0;
    }
}

/* The clones of one bin that cover the same number of sites, by j. */
typedef struct {
    unsigned covered;
    const float *clones;
    double all;
    /* Of so many changes from the source's bases, and from the target's, when F is 1. */
    double weights[2][MAX_SITES + 1];
} Stratum;

typedef VEC(Stratum) Strata;

/* The covered sites are taken to be a random choice among all. */
static Stratum stratum_of(unsigned covered, unsigned n_sites, const double *from_source,
                          const double *from_target, const float *clones)
{
    Stratum stratum = {covered, clones};
    double all_covered = 1;
    for (unsigned j = 0; j <= covered; j++) {
        stratum.all += clones[j];
        stratum.weights[SOURCE][j] = from_source[j] * all_covered;
        stratum.weights[TARGET][j] = from_target[j] * all_covered;
        all_covered *= (double)(covered - j) / MAX(n_sites - j, 1U);
    }
    return stratum;
}

static Strata list_strata(const Difference *difference, const Rates *rates, CloneCounts clones)
{
    Strata strata = {0};
    unsigned n_sites = difference->n_sites;
    for (size_t bin = 0; bin < LOAD_BINS; bin++) {
        double from_source[MAX_SITES + 1] = {0}, from_target[MAX_SITES + 1] = {0};
        for (unsigned covered = 1; covered <= n_sites; covered++) {
            bool any = false;
            for (unsigned j = 0; j <= covered; j++)
                any |= clones[bin][covered][j] > 0;
            if (!any)
                continue;
            if (from_source[0] == 0) {
                weigh_changes(difference->to_target, n_sites, rates, bin, from_source);
                weigh_changes(difference->to_source, n_sites, rates, bin, from_target);
            }
            vec_push(&strata,
                     stratum_of(covered, n_sites, from_source, from_target, clones[bin][covered]));
        }
    }
    return strata;
}

/* The distribution of the number of changes. */
typedef struct {
    double chances[MAX_SITES + 1], mean;
} Changes;

static void distribute(const double *weights, unsigned covered, double factor, Changes *changes)
{
    double total = 0, sum = 0, power = 1;
    for (unsigned j = 0; j <= covered; j++) {
        total += changes->chances[j] = weights[j] * power;
        sum += j * changes->chances[j];
        power *= factor;
    }
    double scale = 1 / total;
    for (unsigned j = 0; j <= covered; j++)
        changes->chances[j] *= scale;
    changes->mean = sum * scale;
}

/* ln of the posterior density at some values of the unknowns. */
typedef struct {
    double at[N_UNKNOWNS], value, slope[N_UNKNOWNS];
    double information[N_UNKNOWNS][N_UNKNOWNS]; /* Fisher's, of the likelihood */
    double curvature[N_UNKNOWNS];               /* of the prior */
} PosteriorPoint;

static void add_likelihood(const Strata *strata, bool present, PosteriorPoint *point)
{
    double factors[] = {exp(point->at[SOURCE]), exp(point->at[TARGET])};
    double share = present ? 1 / (1 + exp(-point->at[USAGE])) : 0;
    for (const Stratum *stratum = strata->at; stratum < strata->at + strata->len; stratum++) {
        Changes source, target;
        distribute(stratum->weights[SOURCE], stratum->covered, factors[SOURCE], &source);
        distribute(stratum->weights[TARGET], stratum->covered, factors[TARGET], &target);
        for (unsigned j = 0; j <= stratum->covered; j++) {
            double as_target = share * target.chances[stratum->covered - j];
            double chance = as_target + (1 - share) * source.chances[j] + DBL_MIN;
            double is_target = as_target / chance, clones = stratum->clones[j];
            double scores[] = {(1 - is_target) * (j - source.mean),
                               is_target * (stratum->covered - j - target.mean), is_target - share};
            point->value += clones > 0 ? clones * log(chance) : 0;
            for (size_t row = 0; row < N_UNKNOWNS; row++) {
                point->slope[row] += clones * scores[row];
                for (size_t column = 0; column < N_UNKNOWNS; column++)
                    point->information[row][column] +=
                        stratum->all * chance * scores[row] * scores[column];
            }
        }
    }
}

/* At each site the prior of ln F is a logistic density, times a wide normal one that thins its far
 * tails. That of the usage is normal below its mean, and flat above, as the source may be absent.
 * Each is 1 at its mode. */
static void add_prior(const Difference *difference, bool present, PosteriorPoint *point)
{
    double wide = pow(GENOTYPE.widest_deviation, -2), scale = difference->spread;
    for (size_t i = SOURCE; i <= TARGET; i++) {
        double x = point->at[i], far = exp(-fabs(x) / scale),
               pull = copysign((1 - far) / (1 + far), x);
        point->value -=
            difference->n_sites * (fabs(x) / scale + 2 * log((1 + far) / 2) + wide * x * x / 2);
        point->slope[i] -= difference->n_sites * (pull / scale + wide * x);
        point->curvature[i] =
            difference->n_sites * ((1 - pull * pull) / (2 * scale * scale) + wide);
    }
    double shortfall = present ? MIN(point->at[USAGE] - GENOTYPE.usage_mean, 0) : 0;
    point->curvature[USAGE] = pow(GENOTYPE.usage_deviation, -2);
    point->value -= point->curvature[USAGE] * shortfall * shortfall / 2;
    point->slope[USAGE] -= point->curvature[USAGE] * shortfall;
}

/* Solves (information + curvature on the diagonal) step = slope by Gauss-Jordan elimination, and
 * returns that matrix's determinant. */
static double solve_step(PosteriorPoint point, double *step)
{
    double(*matrix)[N_UNKNOWNS] = point.information, determinant = 1;
    for (size_t pivot = 0; pivot < N_UNKNOWNS; pivot++) {
        determinant *= matrix[pivot][pivot] += point.curvature[pivot];
        for (size_t row = 0; row < N_UNKNOWNS; row++) {
            double times = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
            point.slope[row] -= times * point.slope[pivot];
            for (size_t column = pivot + 1; column < N_UNKNOWNS; column++)
                matrix[row][column] -= times * matrix[pivot][column];
        }
    }
    for (size_t i = 0; i < N_UNKNOWNS; i++)
        step[i] = point.slope[i] / matrix[i][i];
    return determinant;
}

/* ln of the likelihood, integrated over ln F and, if the target is `present`, its usage. Fisher
 * scoring finds the mode, with steps that halve where they overshoot. */
static double log_marginal(const Strata *strata, const Difference *difference, bool present,
                           double log_usage)
{
    PosteriorPoint mode = {{0, 0, log_usage}, -INFINITY};
    double step[N_UNKNOWNS] = {0}, at_zero[N_UNKNOWNS] = {0}, length = 0, gain = INFINITY;
    for (int round = 0; round < MAX_STEPS && gain > LEAST_GAIN; round++) {
        PosteriorPoint next = {0};
        for (size_t i = 0; i < N_UNKNOWNS; i++)
            next.at[i] = mode.at[i] + length * step[i];
        add_likelihood(strata, present, &next);
        add_prior(difference, present, &next);
        if (round == 0)
            memcpy(at_zero, next.curvature, sizeof at_zero);
        if (next.value < mode.value) {
            length /= 2;
            gain /= 2;
            continue;
        }
        mode = next;
        solve_step(mode, step);
        gain = 0;
        length = 1;
        for (size_t i = 0; i < N_UNKNOWNS; i++) {
            gain += step[i] * mode.slope[i];
            length = MIN(length, LONGEST_STEP / (fabs(step[i]) + DBL_MIN));
        }
    }
    double narrowing =
        solve_step(mode, step) / (at_zero[SOURCE] * at_zero[TARGET] * at_zero[USAGE]);
    return mode.value - log(narrowing) / 2;
}

double target_log_odds(const Difference *difference, const Rates *rates, CloneCounts clones)
{
    Strata strata = list_strata(difference, rates, clones);
    double like_target = 0.5, like_source = 0.5, log_odds = 0;
    for (const Stratum *stratum = strata.at; stratum < strata.at + strata.len; stratum++)
        for (unsigned j = 0; j <= stratum->covered; j++)
            *(2 * j > stratum->covered ? &like_target : &like_source) += stratum->clones[j];
    if (strata.len)
        log_odds = log_marginal(&strata, difference, true, log(like_target / like_source)) -
                   log_marginal(&strata, difference, false, 0);
    vec_free(&strata);
    return log_odds;
}

/* The artefact's count is Poisson, with a mean that is exponential around `due`: so geometric. An
 * allele's count is even on a log scale, over the width of the prior of its usage. */
double excess_log_odds(double clones, double due)
{
    double width = sqrt(2 * M_PI) * GENOTYPE.usage_deviation;
    return clones * log1p(1 / due) + log1p(due) - log(width * MAX(clones, 1));
}
