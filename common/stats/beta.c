#include "stats/beta.h"

#include "stats/solve.h"

static const double MAX_LOGIT = 600;
static const double MAX_FREEDOM = 1e7; /* beyond it t is normal to seven digits */

Chance chance_of(double p)
{
    return (Chance){p, 1 - p, log(p), log(1 - p)};
}

Chance chance_of_logit(double logit)
{
    double log_larger = -log1p(exp(-fabs(logit)));
    double log_p = log_larger + fmin(logit, 0), log_q = log_larger - fmax(logit, 0);
    return (Chance){exp(log_p), exp(log_q), log_p, log_q};
}

Beta beta_new(double a, double b)
{
    int sign = 0;
    return (Beta){a, b, lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign)};
}

double beta_log_density(const Beta *beta, const Chance *at)
{
    return beta->a * at->log_p + beta->b * at->log_q - beta->log_beta;
}

/* The mass below x over the logit's density there: 1 / (a (1 + d1 / (1 + d2 / ...))), with
 * d(2m+1) = -(a+m)(a+b+m)x / ((a+2m)(a+2m+1)) and d(2m) = m(b-m)x / ((a+2m-1)(a+2m)).
 * The convergents' recurrence keeps divisions off the critical path. */
static double tail_over_density(double a, double b, double x)
{
    double old_top = 1, old_bottom = 1, top = 1, bottom = 1 - (a + b) * x / (a + 1);
    for (int term = 1;; term++) {
        double m = term, middle = a + 2 * m;
        double shared = x / ((middle - 1) * middle * (middle + 1));
        double even = m * (b - m) * (middle + 1) * shared;
        double odd = -(a + m) * (a + b + m) * (middle - 1) * shared;
        double previous_top = top, previous_bottom = bottom;
        old_top = top + even * old_top;
        old_bottom = bottom + even * old_bottom;
        top = old_top + odd * top;
        bottom = old_bottom + odd * bottom;
        double cross = previous_top * bottom;
        if (!(fabs(top * previous_bottom - cross) > 1e-10 * fabs(cross)))
            return top / (a * bottom);
        if (fabs(bottom) < 1e-100) {
            old_top /= bottom;
            old_bottom /= bottom;
            top /= bottom;
            bottom = 1;
        }
    }
}

/* The tail on the side where the fraction converges quickly, which is about the smaller one. */
static double near_tail_over_density(const Beta *beta, const Chance *at, bool *upper)
{
    *upper = at->p * (beta->a + beta->b + 2) > beta->a + 1;
    return *upper ? tail_over_density(beta->b, beta->a, at->q)
                  : tail_over_density(beta->a, beta->b, at->p);
}

double beta_signed_tail(const Beta *beta, const Chance *at)
{
    bool upper = false;
    double tail = near_tail_over_density(beta, at, &upper) * exp(beta_log_density(beta, at));
    if (upper)
        return tail < 0.5 ? -tail : 1 - tail;
    return tail <= 0.5 ? tail : tail - 1;
}

static double log_mass_below(const Beta *beta, const Chance *at)
{
    bool upper = false;
    double log_tail = log(near_tail_over_density(beta, at, &upper)) + beta_log_density(beta, at);
    return upper ? log1p(-exp(log_tail)) : log_tail;
}

typedef struct {
    Beta beta;
    double log_below;
} BetaQuantile;

/* The logarithm of the mass is concave, so Newton's steps converge from anywhere. */
static Tangent excess_mass(const void *context, double logit)
{
    const BetaQuantile *wanted = context;
    Chance at = chance_of_logit(logit);
    double log_below = log_mass_below(&wanted->beta, &at);
    return (Tangent){log_below - wanted->log_below,
                     exp(beta_log_density(&wanted->beta, &at) - log_below)};
}

double beta_logit_quantile(const Beta *beta, double below)
{
    bool mirror = below > 0.5;
    BetaQuantile wanted = {mirror ? (Beta){beta->b, beta->a, beta->log_beta} : *beta,
                           log(mirror ? 1 - below : below)};
    double guess = log(wanted.beta.a / wanted.beta.b) - sqrt(1 / beta->a + 1 / beta->b);
    double logit = solve_rising(excess_mass, &wanted, -MAX_LOGIT, guess, MAX_LOGIT, 1e-8);
    return mirror ? -logit : logit;
}

/* freedom / (freedom + t^2) is Beta(freedom / 2, 1 / 2). */
double student_log_pvalue(double t, double freedom)
{
    freedom = fmin(freedom, MAX_FREEDOM);
    Beta beta = beta_new(freedom / 2, 0.5);
    Chance at = chance_of_logit(fmax(fmin(log(freedom / (t * t)), MAX_LOGIT), -MAX_LOGIT));
    return log_mass_below(&beta, &at);
}

double student_critical(double pvalue, double freedom)
{
    freedom = fmin(freedom, MAX_FREEDOM);
    Beta beta = beta_new(freedom / 2, 0.5);
    return sqrt(freedom * exp(-beta_logit_quantile(&beta, pvalue)));
}
