/* drefine's kernels against sums over every stretch and every stop. */
#include "unit.h"

#include "dgene/refine/refine_kernel.h"
#include "stats/random.h"

enum { CDR3_LENGTH = 240, SIZE = CDR3_LENGTH + 1 + 2 * SAMPLE_PADDING, TRIALS = 40 };

static const double TOLERANCE = 1e-5; /* relative: the kernels' terms are floats */

static int below(gsl_rng *generator, int limit)
{
    return (int)gsl_rng_uniform_int(generator, (unsigned long)limit);
}

static DMixture *random_cdr3(gsl_rng *generator)
{
    static Cell cells[SIZE];
    static DMixture mixture = {.sample.cells = cells};
    for (size_t i = 0; i < SIZE; i++) {
        cells[i] = (Cell)below(generator, 4);
        for (Side side = LEFT; side <= RIGHT; side++)
            cells[i] |= cell_of_edge(side, gsl_rng_uniform_pos(generator));
    }
    return &mixture;
}

TEST(a_cell_keeps_each_edge_to_two_digits)
{
    for (int power = -90; power <= 90; power++) {
        double weight = pow(2.3, power);
        Cell cell = BASE_T | cell_of_edge(LEFT, weight) | cell_of_edge(RIGHT, 1 / weight);
        assert_int_equal(cell % 4, BASE_T);
        assert_near(cell_edge(cell, LEFT) / weight, 1, 1 / 256.0);
        assert_near(cell_edge(cell, RIGHT) * weight, 1, 1 / 256.0);
    }
    assert_true(isfinite(cell_edge(cell_of_edge(LEFT, 1e300), LEFT)));
}

/* Its emissions are large, so that a long gene's products pass a float's range. */
static Gene *random_gene(gsl_rng *generator, int length)
{
    static const char TEXT[MAX_GENE];
    Gene *gene = gene_new((Str){TEXT, (size_t)length}, 0);
    gene->scale = 0.25;
    for (int k = 0; k < gene->width; k++) {
        for (Side side = LEFT; side <= RIGHT; side++)
            gene->trimming[side][k] = gsl_rng_uniform_pos(generator);
        for (unsigned base = 0; base < 4; base++)
            gene->emission[k][base] = (float)(1 + 3 * gsl_rng_uniform(generator));
    }
    for (int count = 1 + below(generator, 2 * HIT_LANES); count > 0; count--) {
        int offset = below(generator, CDR3_LENGTH - gene->width);
        Hit hit = {.start = SAMPLE_PADDING,
                   .offset = {(int16_t)offset, (int16_t)(CDR3_LENGTH - gene->width - offset)}};
        for (Side side = LEFT; side <= RIGHT; side++)
            hit.skip[side] = (uint8_t)below(generator, 8);
        vec_push(&gene->hits, hit);
    }
    return gene;
}

typedef struct {
    double weight, stops[MAX_WIDTH][2], seen[MAX_WIDTH][4];
} Sums;

static void sum_stretches(const Gene *gene, const Sample *sample, const Hit *hit, Sums *sums)
{
    const Cell *cells = sample->cells + SAMPLE_PADDING + hit->offset[LEFT];
    for (int first = hit->skip[LEFT]; first < gene->width; first++) {
        double opened = gene->scale * gene->trimming[LEFT][first] * cell_edge(cells[first], LEFT);
        for (int last = first; last < gene->width - hit->skip[RIGHT]; last++) {
            opened *= gene->emission[last][cells[last] % 4];
            int back = gene->width - 1 - last;
            double weight = opened * gene->trimming[RIGHT][back] * cell_edge(cells[last], RIGHT);
            sums->weight += weight;
            sums->stops[first][LEFT] += weight;
            sums->stops[last][RIGHT] += weight;
            for (int k = first; k <= last; k++)
                sums->seen[k][cells[k] % 4] += weight;
        }
    }
}

static void compare_hit(const Gene *gene, const Sample *sample, const Hit *hit,
                        const Trellis *trellis, size_t lane)
{
    Sums sums = {0};
    sum_stretches(gene, sample, hit, &sums);
    assert_near(trellis->weight[lane], sums.weight, TOLERANCE * sums.weight);
    ByLane factors = {0};
    factors[lane] = gene->scale / sums.weight;
    ColumnCounts *counts = xcalloc((size_t)gene->width, sizeof *counts);
    WIDE_KERNEL_CALL(add_expected_counts)(trellis, gene->width, factors, counts);
    for (int k = 0; k < gene->width; k++) {
        for (Side side = LEFT; side <= RIGHT; side++)
            assert_near(counts[k].stops[side][lane], sums.stops[k][side] / sums.weight,
                        TOLERANCE * sums.stops[k][side] / sums.weight + FLT_MIN);
        for (unsigned base = 0; base < 4; base++)
            assert_near(counts[k].seen[base][lane], sums.seen[k][base] / sums.weight,
                        TOLERANCE * sums.seen[k][base] / sums.weight + FLT_MIN);
    }
    free(counts);
}

TEST(paths_equal_a_sum_over_every_stretch)
{
    gsl_rng *generator = random_new(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        const DMixture *mixture = random_cdr3(generator);
        Gene *gene = random_gene(generator, trial ? MIN_GENE + trial : MAX_GENE);
        Trellis trellis;
        for (size_t i = 0; i < gene->hits.len; i++) {
            size_t lane = trellis_lane(&trellis, gene, mixture, &gene->hits, i);
            compare_hit(gene, &mixture->sample, &gene->hits.at[i], &trellis, lane);
        }
        gene_free(gene);
    }
    gsl_rng_free(generator);
}

enum { BLOCKS = 3, STEPS = 7 };

static const float MATCH = 3.7F, MISMATCH = 0.1F;
static const uint8_t BASES[STEPS] = {0, 1, 1, 3, 0, 2, 2};
static const float RATES[STEPS] = {0.3F, 0.1F, 0.2F, 0.05F, 0.01F, 0.1F, 0.02F};

/* Returns the CDR3's log-likelihood. */
static double add_stops(const StopBlock *block, int lane, double *stops)
{
    double odds[STEPS], emitted = 1, total = 1;
    for (int step = 0; step < STEPS; step++) {
        if (step)
            emitted *= block->bases[step][lane] == BASES[step] ? MATCH : MISMATCH;
        total += odds[step] = emitted * RATES[step] * block->reach[step][lane];
    }
    for (int step = 0; step < STEPS; step++)
        stops[step] += odds[step] / total;
    return log(total);
}

TEST(stops_equal_each_cdr3_alone)
{
    gsl_rng *generator = random_new(2);
    StopBlock blocks[BLOCKS] = {0};
    double expected[STEPS] = {0}, log_likelihood = 0, stops[STEPS];
    for (int cdr3 = 0; cdr3 < BLOCKS * STOP_LANES - 1; cdr3++) {
        StopBlock *block = &blocks[cdr3 / STOP_LANES];
        for (int step = 0; step < STEPS; step++) {
            block->bases[step][cdr3 % STOP_LANES] = (uint8_t)below(generator, 4);
            block->reach[step][cdr3 % STOP_LANES] = (float)(100 * gsl_rng_uniform(generator));
        }
        log_likelihood += add_stops(block, cdr3 % STOP_LANES, expected);
    }
    float odds[BLOCKS * STEPS * STOP_LANES];
    WIDE_KERNEL_CALL(fill_odds)(blocks, BLOCKS, BASES, STEPS, MATCH, MISMATCH, odds);
    assert_near(WIDE_KERNEL_CALL(expect_stops)(odds, BLOCKS, RATES, STEPS, stops, true),
                log_likelihood, TOLERANCE * log_likelihood);
    for (int step = 0; step < STEPS; step++)
        assert_near(stops[step], expected[step], TOLERANCE * expected[step]);
    gsl_rng_free(generator);
}

TEST(the_convolution_equals_its_sum)
{
    enum { COUNT = 2 * HIT_LANES + 1 };
    double openings[FLANK_WINDOW], lengths[FLANK_WINDOW + COUNT + HIT_LANES],
        sums[COUNT + HIT_LANES];
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        openings[i % FLANK_WINDOW] = 1 / (lengths[i] = (double)(i * i + 1));
    WIDE_KERNEL_CALL(convolve_flank)(openings, lengths + FLANK_WINDOW, COUNT, sums);
    for (int k = 0; k < COUNT; k++) {
        for (int i = 0; i < FLANK_WINDOW; i++)
            sums[k] -= openings[i] * lengths[FLANK_WINDOW + k - i];
        assert_near(sums[k], 0, 1e-12);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_equal_a_sum_over_every_stretch),
        cmocka_unit_test(stops_equal_each_cdr3_alone),
        cmocka_unit_test(a_cell_keeps_each_edge_to_two_digits),
        cmocka_unit_test(the_convolution_equals_its_sum),
        cmocka_unit_test_setup(the_convolution_equals_its_sum, use_portable),
        cmocka_unit_test_setup(paths_equal_a_sum_over_every_stretch, use_portable),
        cmocka_unit_test_setup(stops_equal_each_cdr3_alone, use_portable)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
