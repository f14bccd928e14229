/* The clonal threshold, on histograms whose valleys are known. */
#include "unit.h"

#include "clone/grouping/stages.h"

/* Adds `height` junctions at every `step`th distance from `low` to `high`, in hundredths. */
static void add(DistanceHistogram *histogram, int low, int high, int step, uint64_t height)
{
    for (int at = low; at <= high; at += step)
        histogram->counts[at * DISTANCE_STEPS / 100] += height;
}

/* Relatives up to `near`, strangers from `far`, and `floor` everywhere. 0 if there is no valley. */
static double threshold_of(int near, int far, uint64_t height, uint64_t floor)
{
    DistanceHistogram histogram = {0};
    add(&histogram, 0, near, 1, height);
    add(&histogram, far, far + 20, 1, height);
    add(&histogram, 0, 70, 1, floor);
    double threshold = 0;
    threshold_at_valley(&histogram, &threshold);
    return threshold;
}

TEST(the_threshold_is_at_the_near_edge_of_a_wide_valley)
{
    assert_near(threshold_of(6, 35, 1000, 0), 0.10, 0.011);
}

TEST(a_dip_that_is_shallow_or_rests_on_few_junctions_is_no_valley)
{
    assert_near(threshold_of(6, 35, 10000, 100000), 0, 0);
    assert_near(threshold_of(0, 35, 2, 0), 0, 0);
}

TEST(a_gap_among_unrelated_junctions_is_no_valley)
{
    assert_near(threshold_of(32, 45, 1000, 0), 0, 0);
}

TEST(the_steps_of_one_mismatch_make_no_valley)
{
    DistanceHistogram histogram = {0};
    add(&histogram, 3, 60, 3, 10000);
    assert_false(threshold_at_valley(&histogram, &(double){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_threshold_is_at_the_near_edge_of_a_wide_valley),
        cmocka_unit_test(a_dip_that_is_shallow_or_rests_on_few_junctions_is_no_valley),
        cmocka_unit_test(a_gap_among_unrelated_junctions_is_no_valley),
        cmocka_unit_test(the_steps_of_one_mismatch_make_no_valley)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
