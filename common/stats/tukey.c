/* Both integrands are smooth and vanish quickly, so the trapezoid rule converges geometrically. */
#include "stats/tukey.h"

#include "stats/solve.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

#define ALPHA 0.05

/* P(range of k standard normals > w) = k ∫ φ(z) [Φ(z)^(k-1) - (Φ(z) - Φ(z-w))^(k-1)] dz */
static double normal_range_tail(double width, double means)
{
    enum { STEPS = 28, WIDEST = 55 }; /* past the widest range, the tail underflows */
    const double step = 0.25;
    if (width > WIDEST)
        return 0;
    double sum = 0;
    for (int i = -STEPS; i <= STEPS; i++) {
        double z = width / 2 + i * step, below = gsl_cdf_ugaussian_P(z);
        double outside = fmin(gsl_cdf_ugaussian_P(z - width) / below, 1);
        sum -=
            gsl_ran_ugaussian_pdf(z) * pow(below, means - 1) * expm1((means - 1) * log1p(-outside));
    }
    return means * step * sum;
}

/* Averages over t, the log of the estimated standard deviation over the true one. */
double studentised_range_tail(double q, size_t means, double degrees)
{
    const double negligible = 1e-13, step = fmin(0.1, 0.5 / sqrt(degrees));
    double half = degrees / 2, log_scale = log(2) + half * log(half) - lgamma(half), sum = 0;
    if (!(degrees >= 1) || isnan(q))
        return NAN;
    /* Far to the left the density is under exp(degrees t), so it is 0 below this t. */
    const double lowest = log(DBL_MIN);
    for (int i = (int)ceil(log1p(6 / sqrt(degrees)) / step); i * step > lowest; i--) {
        double t = i * step, density = exp(log_scale + degrees * t - half * exp(2 * t));
        sum += density * normal_range_tail(q * exp(t), (double)means);
        if (t < 0 && density <= negligible * sum)
            break;
    }
    return fmin(sum * step, 1);
}

void moments_add(Moments *moments, double value)
{
    double deviation = value - moments->mean;
    moments->mean += deviation / (double)++moments->count;
    moments->squares += deviation * (value - moments->mean);
}

/* ln(ALPHA / tail), with its slope by a finite difference. */
static Tangent log_shortfall(const void *context, double q)
{
    const Tukey *fit = context;
    double step = 1e-5 * q, here = studentised_range_tail(q, fit->groups, fit->degrees);
    double next = studentised_range_tail(q + step, fit->groups, fit->degrees);
    return (Tangent){log(ALPHA / here), log(here / next) / step};
}

Tukey tukey_fit(const Moments *groups, size_t count)
{
    Tukey fit = {count};
    for (size_t i = 0; i < count; i++) {
        fit.degrees += (double)groups[i].count - 1;
        fit.variance += groups[i].squares;
    }
    if (count < 2 || fit.degrees < 1)
        return (Tukey){count, .degrees = fit.degrees, .variance = NAN, .critical = NAN};
    fit.variance /= fit.degrees;

    /* Bonferroni's bound lies above the root. */
    double pairs = (double)count * (double)(count - 1) / 2;
    double above = 1 + M_SQRT2 * gsl_cdf_tdist_Qinv(ALPHA / 2 / pairs, fit.degrees);
    fit.critical = solve_rising(log_shortfall, &fit, 1, above - 1, above, 1e-10);
    return fit;
}

TukeyContrast tukey_contrast(const Tukey *fit, Moments first, Moments second)
{
    double difference = second.mean - first.mean;
    double error = sqrt(fit->variance / 2 * (1 / (double)first.count + 1 / (double)second.count));
    if (!(error > 0))
        return (TukeyContrast){difference, NAN, NAN, NAN};
    return (TukeyContrast){
        difference, difference - fit->critical * error, difference + fit->critical * error,
        studentised_range_tail(fabs(difference) / error, fit->groups, fit->degrees)};
}
