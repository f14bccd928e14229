/* The bit-vector edit distances against the textbook table. */
#include "unit.h"

#include "base/kernel.h"
#include "seq/bases.h"
#include "seq/edit_distance.h"
#include "stats/random.h"

enum { LONGEST = 400 };

static size_t plain_distance(Str one, Str other)
{
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= other.len; j++)
        row[j] = j;
    for (size_t i = 0; i < one.len; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= other.len; j++) {
            size_t replaced = diagonal + !(base_set(one.at[i]) & base_set(other.at[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[other.len];
}

/* Substitutions, and runs of up to 14 inserted or deleted letters. */
static Str edited(gsl_rng *generator, Str parent, double rate, char *out)
{
    size_t len = 0;
    for (size_t i = 0; i < parent.len && len < LONGEST - 16; i++) {
        size_t run = 1 + gsl_rng_uniform_int(generator, 14);
        double draw = gsl_rng_uniform(generator) / rate;
        if (draw < 0.1)
            i += run;
        else if (draw < 1)
            for (run = draw < 0.2 ? run : 1; run; run--)
                out[len++] = "ACGTACGTNR"[gsl_rng_uniform_int(generator, 10)];
        else
            out[len++] = parent.at[i];
    }
    return (Str){out, len};
}

TEST(distances_are_exact_and_bounds_keep_their_promise)
{
    gsl_rng *generator = random_new(1);
    bool had_avx2 = kernel_use_avx2;
    for (size_t trial = 0; trial < 120; trial++) {
        char parent[LONGEST], letters[EDIT_LANES][LONGEST];
        Str text = {parent, trial < 4 ? trial : gsl_rng_uniform_int(generator, 330)};
        for (size_t i = 0; i < text.len; i++)
            parent[i] = BASE_LETTERS[gsl_rng_uniform_int(generator, 4)];
        Str patterns[EDIT_LANES];
        size_t count = trial % 5 ? EDIT_LANES - trial % 3 : 1;
        for (size_t lane = 0; lane < count; lane++)
            patterns[lane] = edited(generator, text, trial % 4 ? 0.04 : 0.5, letters[lane]);

        kernel_use_avx2 = had_avx2 && trial % 2;
        uint32_t bounds[EDIT_LANES], distances[EDIT_LANES];
        EditBatch *batch = edit_batch_new(patterns, count);
        size_t limit = gsl_rng_uniform_int(generator, trial % 4 ? 40 : 200);
        edit_batch_bounds(batch, text, limit, bounds);
        edit_batch_bounds(batch, text, SIZE_MAX, distances);
        uint32_t farthest = 0, again[EDIT_LANES];
        for (size_t lane = 0; lane < count; lane++)
            farthest = MAX(farthest, distances[lane]);
        edit_batch_bounds(batch, text, farthest, again);
        assert_memory_equal(again, distances, count * sizeof *again);
        edit_batch_free(batch);
        for (size_t lane = 0; lane < count; lane++) {
            size_t expected = plain_distance(patterns[lane], text);
            assert_int_equal(distances[lane], expected);
            assert_in_range(bounds[lane], expected, expected > limit ? LONGEST : expected);
        }
    }
    gsl_rng_free(generator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_are_exact_and_bounds_keep_their_promise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
