/* Allele distances against their definitions. */
#include "unit.h"

#include "genotype/asc/distance.h"
#include "seq/bases.h"
#include "seq/edit_distance.h"
#include "stats/random.h"

enum { COUNT = 70, WIDTH = 200 };

static char letters[COUNT][WIDTH];
static Str alleles[COUNT];

/* Each descends from an earlier one, by substitutions, a run of gaps and lost ends. */
static void make_alleles(int64_t seed)
{
    gsl_rng *generator = random_new(seed);
    for (size_t i = 0; i < COUNT; i++) {
        if (i)
            memcpy(letters[i], letters[gsl_rng_uniform_int(generator, i)], WIDTH);
        for (size_t column = 0; column < WIDTH; column++)
            if (i == 0 || gsl_rng_uniform(generator) < (i % 5 ? 0.01 : 0.3))
                letters[i][column] = "ACGTACGTACGTNY"[gsl_rng_uniform_int(generator, 14)];
        if (i % 4 == 3)
            memset(letters[i] + (i % 3 ? gsl_rng_uniform_int(generator, 150) : 0), '.',
                   gsl_rng_uniform_int(generator, 40));
        alleles[i] = (Str){letters[i], i % 7 == 6 ? 100 + i : WIDTH};
    }
    gsl_rng_free(generator);
}

static char padded(Str allele, size_t column)
{
    return (char)(column < allele.len ? allele.at[column] : 'N');
}

static float plain_columns(Str one, Str other)
{
    size_t start = MAX(strspn(one.at, "."), strspn(other.at, "."));
    int compared = 0, different = 0;
    for (size_t column = start; column < WIDTH; column++) {
        unsigned a = base_set(padded(one, column)), b = base_set(padded(other, column));
        compared += a || b;
        different += (a || b) && !(a & b);
    }
    return (float)different / (float)compared;
}

TEST(column_distances_follow_the_definition)
{
    make_alleles(1);
    float *distances = asc_distances(alleles, COUNT, ASC_COLUMNS);
    for (size_t i = 0; i < COUNT; i++)
        for (size_t j = 0; j < i; j++)
            assert_near(distances[pair_index(COUNT, i, j)], plain_columns(alleles[i], alleles[j]),
                        0);
    free(distances);
}

/* edit_distance.c holds this against the textbook table, which is too slow for so many pairs. */
static uint32_t exact_edits(Str one, Str other)
{
    uint32_t distances[EDIT_LANES];
    EditBatch *batch = edit_batch_new(&one, 1);
    edit_batch_bounds(batch, other, SIZE_MAX, distances);
    edit_batch_free(batch);
    return distances[0];
}

TEST(bounded_edit_distances_give_the_tree_of_the_exact_ones)
{
    for (int64_t seed = 1; seed <= 8; seed++) {
        make_alleles(seed);
        float exact[COUNT * COUNT], *bounded = asc_distances(alleles, COUNT, ASC_LEVENSHTEIN);
        for (size_t i = 0; i < COUNT; i++)
            for (size_t j = 0; j < i; j++) {
                char a[WIDTH], b[WIDTH];
                Str one = {a, remove_gaps(alleles[i], a)}, other = {b, remove_gaps(alleles[j], b)};
                exact[pair_index(COUNT, i, j)] =
                    (float)exact_edits(one, other) / (float)MAX(one.len, other.len);
            }
        Dendrogram expected = link_complete(exact, COUNT), tree = link_complete(bounded, COUNT);
        assert_memory_equal(tree.nodes, expected.nodes, (2 * COUNT - 1) * sizeof(DendrogramNode));
        dendrogram_free(&expected);
        dendrogram_free(&tree);
        free(bounded);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(column_distances_follow_the_definition),
        cmocka_unit_test(bounded_edit_distances_give_the_tree_of_the_exact_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
