/* The beta distribution on the logit scale, and Student's t, which is a case of it. GSL's versions
 * recompute the beta function in each call and underflow in far tails. */
#ifndef IGSIEVE_STATS_BETA_H
#define IGSIEVE_STATS_BETA_H

#include <stdbool.h>

typedef struct {
    double a, b;
    double log_beta; /* ln B(a, b) */
} Beta;

/* A probability strictly between 0 and 1, with what is costly to derive from it. */
typedef struct {
    double p, q; /* q = 1 - p */
    double log_p, log_q;
} Chance;

Chance chance_of(double p);
Chance chance_of_logit(double logit);

Beta beta_new(double a, double b);
double beta_log_density(const Beta *beta, const Chance *at); /* of the logit */
/* The mass below `at` if that is at most a half, else minus the mass above. */
double beta_signed_tail(const Beta *beta, const Chance *at);
double beta_logit_quantile(const Beta *beta, double below);

/* `freedom` is positive, and may be infinite. Both are two-sided. */
double student_log_pvalue(double t, double freedom);
double student_critical(double pvalue, double freedom);

#endif
