#include "unit.h"

#include "selection/baseline/baseline.h"
#include "selection/pooled/pooled.h"
#include "stats/log_gamma_kernel.h"
#include "stats/random.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_gamma.h>
#include <gsl/gsl_sf_psi.h>

static void evidence_add(GroupEvidence *evidence, const Trial *trial)
{
    Replicate replicate = evidence_add_trial(evidence, trial, 0);
    evidence_add_replicate(evidence, &replicate);
}

TEST(log_gamma_matches_gsl)
{
    gsl_rng *generator = random_new(1);
    for (int round = 0; round < 1000; round++) {
        double shape = exp(gsl_ran_flat(generator, -8, 7));
        double step = exp(gsl_ran_flat(generator, -8, 2)), weight = round % 4 < 2 ? 1 : -1;
        double tilt = weight * gsl_ran_flat(generator, -0.9, 2) * shape;
        const LogGammaTerm terms[] = {{shape, weight, round % 3 ? 1 : 4},
                                      {2 * shape, weight / 8, 2}};
        LinePoints sum;
        (round % 2 ? KERNEL_CALL(sum_log_gamma)
                   : sum_log_gamma_portable)(terms, 2, (Line){tilt, step / 2, step}, &sum);
        double slope = KERNEL_CALL(sum_digamma)(terms, 2, tilt);
        for (const LogGammaTerm *term = terms; term < terms + 2; term++) {
            double tilted = term->shape + term->weight * tilt;
            slope -= term->count * term->weight * gsl_sf_psi(tilted);
            for (int k = 0; k < LINE_POINTS; k++) {
                gsl_sf_result size, phase;
                gsl_sf_lngamma_complex_e(tilted, term->weight * (k + 0.5) * step, &size, &phase);
                sum.real[k] -= term->count * (size.val - gsl_sf_lngamma(tilted));
                sum.imaginary[k] -= term->count * phase.val;
            }
        }
        assert_near(slope, 0, 1e-9);
        for (int k = 0; k < LINE_POINTS; k++) {
            assert_near(sum.real[k], 0, 1e-9);
            assert_near(remainder(sum.imaginary[k], 2 * M_PI), 0, 1e-9);
        }
    }
    gsl_rng_free(generator);
}

TEST(beta_and_student_match_gsl)
{
    gsl_rng *generator = random_new(2);
    for (int round = 0; round < 1000; round++) {
        Beta beta =
            beta_new(exp(gsl_ran_flat(generator, -1, 5)), exp(gsl_ran_flat(generator, -1, 5)));
        Chance at = chance_of(gsl_ran_flat(generator, 0.02, 0.98));
        double below = gsl_sf_beta_inc(beta.a, beta.b, at.p),
               above = gsl_sf_beta_inc(beta.b, beta.a, at.q);
        assert_near(beta_signed_tail(&beta, &at) / (below <= 0.5 ? below : -above), 1, 1e-8);
        assert_near(
            gsl_sf_beta_inc(beta.a, beta.b, chance_of_logit(beta_logit_quantile(&beta, at.p)).p),
            at.p, 1e-7);

        double freedom = exp(gsl_ran_flat(generator, 0, 3.4)), t = gsl_ran_flat(generator, 0, 9);
        assert_near(student_log_pvalue(t, freedom), log(2 * gsl_cdf_tdist_Q(t, freedom)), 1e-7);
    }
    assert_near(student_critical(0.05, 1), 12.7062047, 1e-6);
    assert_near(student_critical(0.05, INFINITY), 1.959964, 1e-6);
    assert_near(exp(student_log_pvalue(0, INFINITY)), 1, 1e-12);
    assert_near(student_log_pvalue(5, INFINITY), log(2 * gsl_cdf_ugaussian_Q(5)), 1e-4);
    gsl_rng_free(generator);
}

/* One sequence's distribution is a beta's, which shares no code with the inversion. */
TEST(inversion_matches_the_beta_in_far_tails)
{
    gsl_rng *generator = random_new(3);
    TrialCache *cache = xcalloc(1, sizeof *cache);
    for (int round = 0; round < 300; round++) {
        Trial trial = {.n = 1 + (int64_t)gsl_rng_uniform_int(generator, round % 2 ? 4 : 60)};
        trial.x = (int64_t)gsl_rng_uniform_int(generator, (unsigned long)trial.n + 1);
        trial.p = chance_of_logit(gsl_ran_flat(generator, -9, 9)).p;
        SubjectEvidence subject = {0};
        evidence_add(&subject.evidence, &trial);
        double log_pvalue = 0;
        Summary inverted =
            baseline_summary(&(SelectionGroup){.subjects = &subject, 1}, false, &log_pvalue);
        Summary direct = posterior_summary(cache, &trial);
        assert_near(inverted.lower, direct.lower, 1e-6);
        assert_near(inverted.upper, direct.upper, 1e-6);
        assert_near(inverted.pvalue / direct.pvalue, 1, 1e-5);
        evidence_free(&subject.evidence);
    }
    free(cache);
    gsl_rng_free(generator);
}

/* For many copies of one posterior the saddle-point formula is exact to order 1 / copies. */
TEST(a_billion_sequences_keep_their_tail)
{
    const double a = 3.7, b = 8.7, offset = 0.3;
    double low = 0, high = b;
    while (high - low > 1e-13) {
        double middle = (low + high) / 2;
        *(offset + gsl_sf_psi(a + middle) - gsl_sf_psi(b - middle) < 0 ? &low : &high) = middle;
    }
    double each = offset * low + gsl_sf_lnbeta(a + low, b - low) - gsl_sf_lnbeta(a, b);
    for (int power = 5; power <= 9; power += 2) {
        double copies = pow(10, power);
        LogGammaTerm terms[] = {{a, 1 / copies, copies}, {b, -1 / copies, copies}};
        LogGammaSum sum = {{terms, 2, 2}, offset};
        Distribution mean = distribution_of(&sum);
        double variance = copies * (gsl_sf_psi_1(a + low) + gsl_sf_psi_1(b - low));
        assert_near(distribution_zero_tail(&mean, &sum).log_mass,
                    copies * each - log(low * sqrt(2 * M_PI * variance)), 1e-3);
        double spread = sqrt((gsl_sf_psi_1(a) + gsl_sf_psi_1(b)) / copies);
        assert_near((distribution_quantile(&mean, 0.975) - mean.mean) / spread, 1.96, 0.002);
        distribution_free(&mean);
    }
}

TEST(binned_moments_give_the_plain_sums)
{
    enum { SEQUENCES = 500 };
    gsl_rng *generator = random_new(4);
    Trial trials[SEQUENCES] = {{0}};
    SubjectEvidence subject = {0};
    for (Trial *trial = trials; trial < trials + SEQUENCES; trial++) {
        trial->n = 1 + (int64_t)gsl_rng_uniform_int(generator, 40);
        trial->x =
            gsl_ran_binomial(generator, gsl_ran_flat(generator, 0.2, 0.5), (unsigned)trial->n);
        trial->p = gsl_ran_flat(generator, 0.01, 0.99);
        trial->offset = gsl_ran_flat(generator, -0.3, 0.3);
        evidence_add(&subject.evidence, trial);
    }
    SigmaEstimate estimate = pooled_summary(&(SelectionGroup){.subjects = &subject, 1}).estimate;
    double score = 0, information = 0, residuals = 0, squared_weights = 0;
    for (const Trial *trial = trials; trial < trials + SEQUENCES; trial++) {
        double logit = log(trial->p / (1 - trial->p)) + trial->offset;
        double pi = chance_of_logit(logit + estimate.sigma).p;
        double residual = (double)trial->x - (double)trial->n * pi,
               weight = (double)trial->n * pi * (1 - pi);
        score += residual;
        information += weight;
        residuals += residual * residual;
        squared_weights += weight * weight;
    }
    assert_near(score / information, 0, 1e-6);
    assert_near(estimate.variance * information * information /
                    (residuals + squared_weights / information),
                1, 1e-5);
    evidence_free(&subject.evidence);
    gsl_rng_free(generator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(log_gamma_matches_gsl),
                                       cmocka_unit_test(beta_and_student_match_gsl),
                                       cmocka_unit_test(inversion_matches_the_beta_in_far_tails),
                                       cmocka_unit_test(a_billion_sequences_keep_their_tail),
                                       cmocka_unit_test(binned_moments_give_the_plain_sums)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
