/* The rank test against every way of dealing the ranks. */
#include "unit.h"

#include "stats/mann_whitney.h"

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
        Observation observations[RANKS];
        for (int rank = 0; rank < RANKS; rank++)
            observations[RANKS - 1 - rank] = (Observation){rank, 1, chosen >> rank & 1};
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
    Observation observations[] = {{3, 40, true}, {3, 70, false}};
    assert_near(mann_whitney(observations, 2).log_pvalue, 0, 0);
    assert_true(isnan(mann_whitney(observations, 1).log_pvalue));
    assert_true(isnan(mann_whitney(NULL, 0).log_pvalue));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_samples_are_exact),
        cmocka_unit_test(equal_values_prove_nothing_and_an_empty_sample_has_no_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
