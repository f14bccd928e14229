/* The rank test against every way of dealing the ranks. */
#include "unit.h"

#include "stats/mann_whitney.h"
#include "stats/random.h"

enum { RANKS = 9 };

/* Bit r of `chosen` puts rank r in the first sample. */
static int plain_u(unsigned chosen)
{
    int u = 0;
    for (int high = 0; high < RANKS; high++)
        for (int low = 0; low < high; low++)
            u += (chosen >> high & 1) && !(chosen >> low & 1);
    return u;
}

TEST(small_samples_are_exact)
{
    for (unsigned chosen = 1; chosen < (1U << RANKS) - 1; chosen++) {
        RankedValue observations[RANKS];
        for (int rank = 0; rank < RANKS; rank++)
            observations[RANKS - 1 - rank] = (RankedValue){rank, 1, chosen >> rank & 1};
        double deals = 0, as_high = 0;
        for (unsigned other = 0; other < 1U << RANKS; other++) {
            if (__builtin_popcount(other) == __builtin_popcount(chosen)) {
                deals++;
                as_high += plain_u(other) >= plain_u(chosen);
            }
        }
        RankTest test = mann_whitney(observations, RANKS);
        assert_near(test.u, plain_u(chosen), 0);
        assert_near(exp(test.log_pvalue), as_high / deals, 1e-12);
    }
}

TEST(equal_values_prove_nothing_and_an_empty_sample_has_no_answer)
{
    RankedValue observations[] = {{3, 40, true}, {3, 70, false}};
    assert_near(mann_whitney(observations, 2).log_pvalue, 0, 0);
    assert_true(isnan(mann_whitney(observations, 1).log_pvalue));
    assert_true(isnan(mann_whitney(NULL, 0).log_pvalue));
}

/* The share of trials with p < 0.05, where each of 80 values is seen up to 12 times with a little
 * noise, and the samples do not differ. */
static double false_alarms(bool clustered)
{
    enum { TRIALS = 600, CLUSTERS = 80, MOST = 12 };
    gsl_rng *generator = random_new(1);
    double alarms = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        RankedValue observations[CLUSTERS * MOST];
        size_t count = 0;
        for (unsigned cluster = 1; cluster <= CLUSTERS; cluster++) {
            double value = gsl_rng_uniform(generator);
            for (size_t left = 1 + gsl_rng_uniform_int(generator, MOST); left > 0; left--)
                observations[count++] =
                    (RankedValue){value + gsl_rng_uniform(generator) / 4, 1, cluster % 3 == 0,
                                  (uint16_t)(clustered ? cluster : 0)};
        }
        alarms += mann_whitney(observations, count).log_pvalue < log(0.05);
    }
    gsl_rng_free(generator);
    return alarms / TRIALS;
}

TEST(clusters_keep_false_alarms_at_their_nominal_rate)
{
    assert_near(false_alarms(true), 0.05, 0.025);
    assert_true(false_alarms(false) > 0.2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_samples_are_exact),
        cmocka_unit_test(clusters_keep_false_alarms_at_their_nominal_rate),
        cmocka_unit_test(equal_values_prove_nothing_and_an_empty_sample_has_no_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
