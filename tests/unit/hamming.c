/* The neighbour search against comparing every pair. */
#include "unit.h"

#include "base/dict.h"
#include "base/kernel.h"
#include "seq/hamming.h"
#include "stats/random.h"
#include "stats/union_find.h"

/* Families of about `family` members, each a few changes from the last, with one shared flank. */
static Dict draw(gsl_rng *generator, size_t count, size_t length, size_t family)
{
    Dict drawn = {0};
    char bases[HAMMING_MAX_LENGTH];
    memset(bases, 'T', length);
    for (size_t i = 0; i < count; i++) {
        bool founder = gsl_rng_uniform_int(generator, family) == 0;
        size_t changes = founder ? 4 * length : 1 + gsl_rng_uniform_int(generator, 6);
        while (changes--)
            bases[gsl_rng_uniform_int(generator, length - length / 4)] =
                "ACGT"[gsl_rng_uniform_int(generator, 4)];
        dict_add(&drawn, (Str){bases, length});
    }
    return drawn;
}

static void compare(const Dict *drawn, unsigned radius)
{
    const Str *keys = drawn->keys.at;
    uint32_t count = (uint32_t)drawn->keys.len, *parent = sets_new(count);
    uint8_t *least = xmalloc(count, 1), *nearest = xmalloc(count, 1);
    memset(least, HAMMING_FAR, count);
    for (uint32_t one = 0; one < count; one++)
        for (uint32_t other = 0; other < one; other++) {
            uint8_t distance = 0;
            for (size_t i = 0; i < keys[one].len; i++)
                distance += keys[one].at[i] != keys[other].at[i];
            least[one] = MIN(least[one], distance);
            least[other] = MIN(least[other], distance);
            if (distance <= radius)
                sets_join(parent, one, other);
        }
    bool had_avx2 = kernel_use_avx2;
    for (int portable = 0; portable < 2; portable++) {
        kernel_use_avx2 = had_avx2 && !portable;
        HammingSet *set = hamming_new(keys, count);
        uint32_t *first = hamming_link(set, radius);
        uint32_t *wider = hamming_link(set, radius + 2),
                 *again = hamming_relink(set, wider, radius);
        assert_memory_equal(again, first, count * sizeof *first);
        free(wider);
        free(again);
        hamming_nearest(set, count, radius, nearest);
        for (uint32_t i = 0; i < count; i++) {
            assert_int_equal(first[i], sets_root(parent, i));
            assert_int_equal(nearest[i], least[i] <= radius ? least[i] : HAMMING_FAR);
        }
        hamming_nearest(set, count / 2 + 1, HAMMING_FAR, nearest);
        assert_memory_equal(nearest, least, count / 2 + 1);
        free(first);
        hamming_free(set);
    }
    kernel_use_avx2 = had_avx2;
    free(parent);
    free(least);
    free(nearest);
}

TEST(equals_all_pairs)
{
    /* count, length, family, radius */
    static const unsigned CASES[][4] = {{1, 30, 1, 3},      {2, 1, 1, 0},      {65, 7, 3, 1},
                                        {300, 255, 9, 4},   {200, 33, 5, 300}, {2000, 24, 4, 3},
                                        {2000, 12, 1, 1},   {2000, 9, 50, 2},  {2500, 40, 9, 6},
                                        {1500, 20, 999, 2}, {600, 16, 2, 0},   {6000, 16, 6, 4}};
    gsl_rng *generator = random_new(1);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Dict drawn = draw(generator, CASES[i][0], CASES[i][1], CASES[i][2]);
        compare(&drawn, CASES[i][3]);
        dict_free(&drawn);
    }
    gsl_rng_free(generator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(equals_all_pairs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
