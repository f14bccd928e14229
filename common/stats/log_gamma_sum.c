/* The cumulant function is K(z) = offset z + sum of count (ln Gamma(shape + weight z) - ln
 * Gamma(shape)). Integrals along z = tilt + it use the midpoint rule, whose only error is that the
 * distribution overlaps copies of itself 2 pi / step apart. */
#include "stats/log_gamma_sum.h"

#include "stats/solve.h"

static const double NEGLIGIBLE = 18;     /* e^-18 is 1.5e-8 */
static const double PERIOD_SPREADS = 10; /* room for the bulk, before the exponential tails */
static const double FAR_TAIL = 0.005;    /* a smaller mass is taken along its saddle point */

/* K': the mean after tilting by e^(tilt y). */
static double tilted_mean(const LogGammaSum *sum, double tilt)
{
    return sum->offset + KERNEL_CALL(sum_digamma)(sum->terms.at, sum->terms.len, tilt);
}

/* The root of K''. It only sets steps, so a rough trigamma function serves. */
static double tilted_spread(const LogGammaSum *sum, double tilt)
{
    double variance = 0;
    for (size_t i = 0; i < sum->terms.len; i++) {
        const LogGammaTerm *term = &sum->terms.at[i];
        double shape = term->shape + term->weight * tilt;
        double trigamma = 1 / (shape * shape) + 1 / (shape + 0.5);
        variance += term->count * term->weight * term->weight * trigamma;
    }
    return sqrt(variance);
}

static double cumulant(const LogGammaSum *sum, double tilt)
{
    double total = sum->offset * tilt;
    int sign = 0;
    for (size_t i = 0; i < sum->terms.len; i++) {
        const LogGammaTerm *term = &sum->terms.at[i];
        total += term->count * (lgamma_r(term->shape + term->weight * tilt, &sign) -
                                lgamma_r(term->shape, &sign));
    }
    return total;
}

/* K is finite between its two nearest poles. */
static void find_poles(const LogGammaSum *sum, double *low, double *high)
{
    *low = -INFINITY;
    *high = INFINITY;
    for (size_t i = 0; i < sum->terms.len; i++) {
        double pole = -sum->terms.at[i].shape / sum->terms.at[i].weight;
        *low = pole < 0 && pole > *low ? pole : *low;
        *high = pole > 0 && pole < *high ? pole : *high;
    }
}

/* Samples exp(K(tilt + it) - K(tilt) - it centre). `decay` is the slowest tail's rate. */
static Distribution sample_line(const LogGammaSum *sum, double tilt, double centre, double decay)
{
    Distribution line = {.mean = centre, .spread = tilted_spread(sum, tilt)};
    line.step = 2 * M_PI / (PERIOD_SPREADS * line.spread + NEGLIGIBLE / decay);
    for (;;) {
        double first = ((double)line.samples.len + 0.5) * line.step;
        LinePoints points;
        KERNEL_CALL(sum_log_gamma)
        (sum->terms.at, sum->terms.len, (Line){tilt, first, line.step}, &points);
        for (int k = 0; k < LINE_POINTS; k++) {
            if (!(points.real[k] > -NEGLIGIBLE))
                return line;
            double angle = points.imaginary[k] + (sum->offset - centre) * (first + k * line.step);
            vec_push(&line.samples, cexp(points.real[k] + I * angle));
        }
    }
}

Distribution distribution_of(const LogGammaSum *sum)
{
    double low = 0, high = 0;
    find_poles(sum, &low, &high);
    return sample_line(sum, 0, tilted_mean(sum, 0), fmin(-low, high));
}

void distribution_free(Distribution *distribution)
{
    vec_free(&distribution->samples);
}

static double half_period(const Distribution *distribution)
{
    return M_PI / distribution->step;
}

/* The mass below `at` and the density there, by the formula of Gil-Pelaez (1951). */
static Tangent invert(const Distribution *distribution, double at)
{
    double from_mean = at - distribution->mean;
    if (fabs(from_mean) > half_period(distribution))
        return (Tangent){from_mean > 0, 0};
    /* In real numbers: C's complex product checks for infinities. */
    double angle = -0.5 * distribution->step * from_mean, cosine = cos(angle), sine = sin(angle);
    double turn_cosine = cosine * cosine - sine * sine, turn_sine = 2 * sine * cosine;
    double mass = 0, density = 0;
    for (size_t k = 0; k < distribution->samples.len; k++) {
        double complex sample = distribution->samples.at[k];
        mass += (creal(sample) * sine + cimag(sample) * cosine) / ((int)k + 0.5);
        density += creal(sample) * cosine - cimag(sample) * sine;
        double turned = cosine * turn_cosine - sine * turn_sine;
        sine = sine * turn_cosine + cosine * turn_sine;
        cosine = turned;
    }
    return (Tangent){0.5 - mass / M_PI, density * distribution->step / M_PI};
}

double distribution_density(const Distribution *distribution, double at)
{
    double density = invert(distribution, at).slope;
    return density * distribution->spread > 1e-7 ? density : 0;
}

typedef struct {
    const Distribution *distribution;
    double below;
} SumQuantile;

static Tangent excess_mass(const void *context, double at)
{
    const SumQuantile *wanted = context;
    Tangent here = invert(wanted->distribution, at);
    return (Tangent){here.value - wanted->below, here.slope};
}

double distribution_quantile(const Distribution *distribution, double below)
{
    double mean = distribution->mean, reach = half_period(distribution);
    double guess = mean + copysign(1.95 * distribution->spread, below - 0.5);
    return solve_rising(excess_mass, &(SumQuantile){distribution, below}, mean - reach, guess,
                        mean + reach, 1e-10);
}

/* The tilted mean in units of the tilted spread, with the slope that gives Newton's step on K'. */
static Tangent distance_from_saddle(const void *sum, double tilt)
{
    double spread = tilted_spread(sum, tilt);
    return (Tangent){tilted_mean(sum, tilt) / spread, spread};
}

/* The tail is |integral of exp(K(z)) / z dt| / 2 pi along any line on its side of zero. Near the
 * saddle point, where K' = 0, the integrand does not cancel itself. */
static ZeroTail far_tail(const Distribution *distribution, const LogGammaSum *sum)
{
    int side = distribution->mean > 0 ? -1 : 1;
    double low = 0, high = 0;
    find_poles(sum, &low, &high);
    *(side < 0 ? &high : &low) = 0;
    double normal_guess = fabs(distribution->mean) / (distribution->spread * distribution->spread);
    double guess = side * fmin(normal_guess, 0.7 * (high - low));
    double tilt = solve_rising(distance_from_saddle, sum, low, guess, high, 0.5);

    double decay = fmin(tilt - low, high - tilt);
    Distribution line = sample_line(sum, tilt, 0, decay);
    double integral = 0;
    for (size_t k = 0; k < line.samples.len; k++) {
        double t = ((double)k + 0.5) * line.step;
        integral += creal(line.samples.at[k] * (tilt - I * t)) / (tilt * tilt + t * t);
    }
    distribution_free(&line);
    return (ZeroTail){cumulant(sum, tilt) + log(fabs(integral) * line.step / M_PI), side};
}

ZeroTail distribution_zero_tail(const Distribution *distribution, const LogGammaSum *sum)
{
    double below = invert(distribution, 0).value, lesser = fmin(below, 1 - below);
    if (lesser < FAR_TAIL)
        return far_tail(distribution, sum);
    return (ZeroTail){log(lesser), below <= 0.5 ? -1 : 1};
}
