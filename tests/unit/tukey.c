/* The studentised range against Student's t and R's ptukey. */
#include "unit.h"

#include "stats/tukey.h"

#include <gsl/gsl_cdf.h>

TEST(two_means_give_the_t_test_however_small_p_is)
{
    for (int degrees = 1; degrees < 3000; degrees *= 3)
        for (int q = 0; q < 40; q += 3) {
            double expected = 2 * gsl_cdf_tdist_Q(q / M_SQRT2, degrees);
            assert_near(studentised_range_tail(q, 2, degrees) / expected, 1, 1e-6);
        }
}

TEST(more_means_agree_with_r)
{
    assert_near(studentised_range_tail(3.5, 3, 12), 0.069995485, 1e-7);
    assert_near(studentised_range_tail(5, 10, 100), 0.020862782, 1e-7);
    assert_near(studentised_range_tail(4, 40, 200), 0.663609078, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_means_give_the_t_test_however_small_p_is),
        cmocka_unit_test(more_means_agree_with_r),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
