#include "selection/baseline/baseline.h"

/* Adds `weight` times the mean of the sequences' sigmas. The logit of a Beta(a, b) variable is
 * ln Gamma_a - ln Gamma_b. */
static void add_mean(LogGammaSum *sum, const GroupEvidence *evidence, double weight)
{
    double each = weight / (double)evidence->sequences;
    sum->offset -= each * evidence_logit_sum(evidence);
    for (size_t i = 0; i < evidence->classes.len; i++) {
        KeySum class = evidence->classes.at[i];
        int64_t x = class.key % CLASS_N_UNIT, n = class.key / CLASS_N_UNIT;
        vec_push(&sum->terms, (LogGammaTerm){(double)x + prior_shape(n), each, (double)class.sum});
        vec_push(&sum->terms,
                 (LogGammaTerm){(double)(n - x) + prior_shape(n), -each, (double)class.sum});
    }
}

static void add_group(LogGammaSum *sum, const SelectionGroup *group, bool equal, double sign)
{
    if (equal || group->n_subjects == 1) {
        for (size_t i = 0; i < group->n_subjects; i++)
            add_mean(sum, &group->subjects[i].evidence, sign / (double)group->n_subjects);
        return;
    }
    GroupEvidence all = {0};
    for (size_t i = 0; i < group->n_subjects; i++)
        evidence_merge(&all, &group->subjects[i].evidence);
    add_mean(sum, &all, sign);
    evidence_free(&all);
}

Distribution baseline_distribution(const SelectionGroup *first, const SelectionGroup *second,
                                   bool equal, ZeroTail *tail)
{
    LogGammaSum sum = {0};
    add_group(&sum, first, equal, 1);
    if (second)
        add_group(&sum, second, equal, -1);
    Distribution distribution = distribution_of(&sum);
    if (tail)
        *tail = distribution_zero_tail(&distribution, &sum);
    vec_free(&sum.terms);
    return distribution;
}

Summary baseline_summary(const SelectionGroup *group, bool equal, double *log_pvalue)
{
    ZeroTail tail;
    Distribution sigma = baseline_distribution(group, NULL, equal, &tail);
    *log_pvalue = tail.log_mass;
    Summary summary = {sigma.mean, distribution_quantile(&sigma, OUTSIDE_INTERVAL / 2),
                       distribution_quantile(&sigma, 1 - OUTSIDE_INTERVAL / 2),
                       -tail.side * exp(tail.log_mass)};
    distribution_free(&sigma);
    return summary;
}
