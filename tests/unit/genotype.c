/* The genotype kernels against plain loops, and the statistics against brute force. */
#include "unit.h"

#include "genotype/mixture/odds.h"
#include "genotype/mixture/packed_kernel.h"
#include "genotype/parameters.h"
#include "genotype/reads/fit.h"
#include "seq/bases.h"
#include "stats/random.h"

#include <gsl/gsl_randist.h>

static unsigned plain_distance(const char *read, const CalledRead *span, const PanelAllele *home,
                               const PanelAllele *allele)
{
    unsigned distance = 0;
    for (size_t i = span->start; i < span->end; i++)
        if ((base_code(read[i]) == BASE_OTHER) == (home->letters[i] == '.'))
            distance += read[i] != allele->letters[i] &&
                        (home->letters[i] != '.' || allele->letters[i] != '.');
    return distance;
}

static void damage(char *letters, gsl_rng *random)
{
    memset(letters, '.', gsl_rng_uniform_int(random, 2) * gsl_rng_uniform_int(random, 200));
    for (size_t left = gsl_rng_uniform_int(random, 30); left > 0; left--) {
        size_t column = gsl_rng_uniform_int(random, V_COLUMNS);
        if (letters[column] != '.')
            letters[column] = BASE_LETTERS[gsl_rng_uniform_int(random, 5)];
    }
}

static void check_fit(const Panel *panel, uint32_t home, const char *letters, ReadFitter *fitter)
{
    CalledRead read = {0};
    Call call = {store_set(fitter->store, &home, 1, LOCUS_ANY), .home = home};
    if (fit_read(fitter, &read, &call, (AlignedCells){{letters, V_COLUMNS}}) != READ_FITTED)
        return;
    const PanelAllele *alleles = panel->alleles.at;
    const AlleleCluster *cluster = &panel->clusters.at[alleles[home].cluster];
    unsigned least = V_COLUMNS;
    for (size_t i = 0; i < cluster->size; i++)
        least = MIN(least,
                    plain_distance(letters, &read, &alleles[home], &alleles[cluster->members[i]]));
    size_t found = 0;
    for (size_t i = 0; i < cluster->size; i++)
        if (plain_distance(letters, &read, &alleles[home], &alleles[cluster->members[i]]) ==
            least) {
            assert_true(found < read.nearest->size);
            assert_int_equal(read.nearest->members[found++], cluster->members[i]);
        }
    assert_int_equal(found, read.nearest->size);

    char restored[V_COLUMNS];
    CalledRead *kept = xmalloc(1, sizeof read + sizeof fitter->fit.changes);
    *kept = read;
    memcpy(kept->changes, fitter->fit.changes, sizeof fitter->fit.changes);
    read_letters(kept, panel, restored);
    free(kept);
    for (size_t i = read.start; i < read.end; i++)
        if (letters[i] != '.' && alleles[read.parent].letters[i] != '.')
            assert_int_equal(restored[i], letters[i]);
}

TEST(nearest_alleles_are_those_of_a_plain_search)
{
    Germline *germline = germline_load((TextList){0}, "V");
    Panel *panel = panel_new(germline);
    gsl_rng *random = random_new(1);
    ReadStore store = {0};
    ReadFitter fitter = {panel, &store, &(ReadRules){.calls_only = true}};
    bool fastest = kernel_use_avx2;
    for (int trial = 0; trial < 1000; trial++) {
        kernel_use_avx2 = fastest && trial % 2;
        const AlleleCluster *cluster =
            &panel->clusters.at[gsl_rng_uniform_int(random, panel->clusters.len)];
        if (cluster->size == 0)
            continue;
        uint32_t source = cluster->members[gsl_rng_uniform_int(random, cluster->size)];
        char letters[V_COLUMNS + READ_SLACK] = {0};
        memcpy(letters, panel->alleles.at[source].letters, V_COLUMNS);
        damage(letters, random);
        check_fit(panel, cluster->members[gsl_rng_uniform_int(random, cluster->size)], letters,
                  &fitter);
    }
    kernel_use_avx2 = fastest;
    store_free(&store);
    gsl_rng_free(random);
    panel_free(panel);
    germline_free(germline);
}

static int plain_cost(const char *read, const char *allele)
{
    int cost = 0, score = 0, gain = 0;
    for (size_t i = 0; i < PACKED_BASES; i++) {
        /* A base of the second word that only the read has costs 1. */
        cost +=
            i / 64 == 1 && base_code(read[i]) != BASE_OTHER && base_code(allele[i]) == BASE_OTHER;
        if (base_code(read[i]) == BASE_OTHER || base_code(allele[i]) == BASE_OTHER)
            continue;
        if (i < BODY_END)
            cost += MISMATCH_COST * (read[i] != allele[i]);
        else
            score += read[i] == allele[i] ? 1 : -MISMATCH_COST;
        gain = MAX(gain, score);
    }
    return cost - gain;
}

TEST(the_cheapest_allele_is_that_of_a_plain_search)
{
    enum { ALLELES = 6 };
    gsl_rng *random = random_new(2);
    for (int trial = 0; trial < 300; trial++) {
        char letters[ALLELES + 1][PACKED_BASES];
        PackedBases packed[ALLELES + 1];
        for (size_t i = 0; i < PACKED_BASES; i++)
            letters[0][i] = BASE_LETTERS[gsl_rng_uniform_int(random, 4)];
        for (size_t k = 0; k <= ALLELES; k++) {
            memmove(letters[k], letters[0], PACKED_BASES);
            for (size_t left = gsl_rng_uniform_int(random, 20); left > 0; left--)
                letters[k][gsl_rng_uniform_int(random, PACKED_BASES)] =
                    "ACGTN.-R"[gsl_rng_uniform_int(random, 8)];
            (k % 2 ? pack_letters_portable : KERNEL_CALL(pack_letters))(letters[k], BODY_WORDS + 1,
                                                                        packed[k].words);
        }
        size_t best = 0;
        for (size_t k = 1; k < ALLELES; k++)
            if (plain_cost(letters[ALLELES], letters[k]) <
                plain_cost(letters[ALLELES], letters[best]))
                best = k;
        int cost = NO_COST, portable_cost = NO_COST;
        assert_int_equal(KERNEL_CALL(cheapest_allele)(&packed[ALLELES], packed, ALLELES, &cost),
                         best);
        assert_int_equal(
            cheapest_allele_portable(&packed[ALLELES], packed, ALLELES, &portable_cost), best);
        assert_int_equal(cost, plain_cost(letters[ALLELES], letters[best]));
        for (unsigned i = 0; i < PACKED_BASES; i++)
            assert_int_equal(packed_base(&packed[0], i), base_code(letters[0][i]));
    }
    gsl_rng_free(random);
}

TEST(own_bases_have_inserted_codons_but_no_frameshift)
{
    char alignment[320], sequence[400] = "TTTTT";
    gsl_rng *random = random_new(4);
    for (size_t i = 0; i < sizeof alignment; i++)
        alignment[i] = "ACGT."[i / 3 == 9 ? 4 : gsl_rng_uniform_int(random, 4)];
    size_t length = 5 + remove_gaps((Str){alignment, 103}, sequence + 5);
    length += remove_gaps(STR("ACA"), sequence + length);
    length += remove_gaps((Str){alignment + 103, sizeof alignment - 103}, sequence + length);
    char reversed[sizeof sequence];
    reverse_complement((Str){sequence, length}, reversed);
    Buf bases = {0};
    bool whole;
    for (int strand = 0; strand < 2; strand++) {
        AlignedCells cells = {{alignment, sizeof alignment},
                              STR("5S100M3I217M"),
                              {strand ? reversed : sequence, length}};
        assert_true(find_own_bases(cells, NULL, &bases, &whole) && whole);
        assert_true(str_equal(buf_view(&bases), (Str){sequence + 5, 309}));
        cells.v_cigar = STR("5S100M1I217M");
        assert_false(find_own_bases(cells, NULL, &bases, &whole));
    }
    buf_free(&bases);
    gsl_rng_free(random);
}

TEST(letters_apart_skips_what_either_lacks)
{
    gsl_rng *random = random_new(3);
    for (int trial = 0; trial < 100; trial++) {
        char one[V_COLUMNS], other[V_COLUMNS];
        unsigned apart = 0;
        for (size_t i = 0; i < V_COLUMNS; i++) {
            one[i] = "ACGT."[gsl_rng_uniform_int(random, 6)];
            other[i] = "ACGT."[gsl_rng_uniform_int(random, 6)];
            apart += one[i] && other[i] && one[i] != other[i];
        }
        assert_int_equal(KERNEL_CALL(letters_apart)(one, other), apart);
        assert_int_equal(letters_apart_portable(one, other), apart);
    }
    gsl_rng_free(random);
}

TEST(expected_loads_follow_the_reads_own_spread)
{
    double alike[MAX_LOAD + 1], varied[MAX_LOAD + 1], expected[MAX_LOAD + 1];
    for (unsigned m = 0; m <= MAX_LOAD; m++) {
        alike[m] = 1e4 * gsl_ran_poisson_pdf(m, 15);
        varied[m] = 1e4 * gsl_ran_negative_binomial_pdf(m, 1.0 / 6, 3);
    }
    expected_loads(alike, expected);
    assert_near(expected[10], 15, 1);
    assert_near(expected[20], 15, 1);
    /* Gamma means of shape 3 and scale 5 have the posterior mean (3 + m) x 5/6. */
    expected_loads(varied, expected);
    for (unsigned m = 2; m < 40; m++)
        assert_near(expected[m] / ((3 + m) * 5.0 / 6), 1, 0.08);
}

static Rates even_rates(double rate)
{
    Rates rates = {.mean = rate};
    for (size_t load = 0; load <= MAX_LOAD; load++)
        rates.given[load] = rate;
    return rates;
}

TEST(confusion_is_the_sum_over_all_bases)
{
    Rates rates = even_rates(0.05);
    Difference difference = {3, {{0.5}, {2, 0, 3}, {0.1, 0.2}}};
    double nearer = 0, further = 0, odds[LOAD_BINS];
    for (unsigned changed = 0; changed < 8; changed++) {
        double weight = 1;
        for (unsigned site = 0; site < 3; site++)
            weight *= changed >> site & 1 ? change_odds(difference.to_target[site], 0.05) : 1;
        *(__builtin_popcount(changed) > 1 ? &nearer : &further) += weight;
    }
    confusion_odds(&difference, &rates, odds);
    assert_near(odds[0], nearer / further, 1e-12);
}

enum { BINS = 3, SOURCE_CLONES = 300 };
static const double RATES[BINS] = {0.002, 0.03, 0.09}, SPREAD = 0.4;

/* The two marginal likelihoods at one site, on a fine grid. The target's own changes, which weigh
 * little, are at the model's rate. */
static double integrated_log_odds(const double *own)
{
    double without = 0, with = 0, step = 0.05;
    for (int i = -120; i <= 160; i++)
        for (int j = -201; j <= 60; j++) {
            double factor = i * step, usage = j * step, log_likelihood = 0;
            double share = j < -200 ? 0 : 1 / (1 + exp(-usage));
            for (size_t bin = 0; bin < BINS; bin++) {
                double back = change_odds((SiteChange){1.0 / 3}, RATES[bin]),
                       odds = exp(factor) * back;
                double chance = share / (1 + back) + (1 - share) * odds / (1 + odds);
                log_likelihood += own[bin] * log(chance) + SOURCE_CLONES * log1p(-chance);
            }
            double weight = exp(log_likelihood) * gsl_ran_logistic_pdf(factor, SPREAD) *
                            gsl_ran_gaussian_pdf(factor, GENOTYPE.widest_deviation);
            without += j < -200 ? weight : 0;
            with += j < -200 ? 0
                             : weight * step *
                                   gsl_ran_gaussian_pdf(MIN(usage - GENOTYPE.usage_mean, 0),
                                                        GENOTYPE.usage_deviation);
        }
    return log(with / without);
}

TEST(the_bayes_factor_is_near_its_integral)
{
    static const double OWN[][BINS] = {{0, 3, 9}, {3, 0, 0}, {6, 7, 12}, {30, 35, 40}, {0, 12, 36}};
    Difference difference = {1, {{1.0 / 3}}, {{1.0 / 3}}, SPREAD};
    Rates rates = even_rates(1);
    memcpy(rates.given, RATES, sizeof RATES);
    for (size_t i = 0; i < COUNT_OF(OWN); i++) {
        CloneCounts clones = {0};
        for (size_t bin = 0; bin < BINS; bin++) {
            clones[bin][1][0] = SOURCE_CLONES;
            clones[bin][1][1] = (float)OWN[i][bin];
        }
        assert_near(target_log_odds(&difference, &rates, clones), integrated_log_odds(OWN[i]), 0.7);
    }
}

TEST(a_deep_allele_is_not_taken_for_mutations_of_its_own_mutants)
{
    Difference difference = {1, {{0.5}}, {{3}}, 0.15};
    Rates rates = {.mean = 0.05};
    CloneCounts clones = {0};
    for (size_t load = 0; load <= MAX_LOAD; load++)
        rates.given[load] = 0.04 + 0.0005 * (double)load;
    for (size_t bin = 6; bin < 10; bin++) {
        clones[bin][1][0] = 500 + 40 * (float)bin;
        clones[bin][1][1] = 4500;
    }
    assert_true(target_log_odds(&difference, &rates, clones) > GENOTYPE.known_bar);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearest_alleles_are_those_of_a_plain_search),
        cmocka_unit_test(the_cheapest_allele_is_that_of_a_plain_search),
        cmocka_unit_test(letters_apart_skips_what_either_lacks),
        cmocka_unit_test(own_bases_have_inserted_codons_but_no_frameshift),
        cmocka_unit_test(expected_loads_follow_the_reads_own_spread),
        cmocka_unit_test(confusion_is_the_sum_over_all_bases),
        cmocka_unit_test(a_deep_allele_is_not_taken_for_mutations_of_its_own_mutants),
        cmocka_unit_test(the_bayes_factor_is_near_its_integral)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
