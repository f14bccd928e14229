/* What makes a clone, on chains that are built for one rule each. */
#include "unit.h"

#include "model/kinship.h"
#include "stats/random.h"

enum { LENGTH = 40, MOST = 3000 };

static char junctions[MOST][LENGTH];
static Substitution mutations[MOST][UINT8_MAX];
static KinshipChain chains[MOST];

/* Its junction is all As but for Cs in [start, end). */
static KinshipChain *set_chain(uint32_t number, Locus locus, size_t start, size_t end)
{
    memset(junctions[number], 'A', LENGTH);
    memset(junctions[number] + start, 'C', end - start);
    chains[number] = (KinshipChain){junctions[number], .tiebreak = number, .length = LENGTH,
                                    .locus = (uint8_t)locus};
    return &chains[number];
}

static void randomise(uint32_t number, size_t count, gsl_rng *generator)
{
    for (size_t i = 0; i < count; i++)
        junctions[number][i] = "ACGT"[gsl_rng_uniform_int(generator, 4)];
}

/* Adds mutations in the columns [start, end), which follow the chain's others. */
static void mutate(uint32_t number, size_t start, size_t end)
{
    chains[number].mutations = mutations[number];
    for (size_t column = start; column < end; column++)
        mutations[number][chains[number].n_mutations++] = substitution_of(column, 0);
}

static size_t size_of_first_clone(size_t count, KinshipSettings *settings)
{
    uint32_t *clones = kinship_clones(chains, count, settings);
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += clones[i] == clones[0];
    free(clones);
    return size;
}

/* Two heavy chains with 40 mutations in common, and `own` more each. */
static bool are_kin(size_t mismatches, size_t own)
{
    for (uint32_t i = 0; i < 2; i++) {
        set_chain(i, LOCUS_IGH, 0, i * mismatches);
        mutate(i, 0, 40);
        mutate(i, 100 + 100 * i, 100 + 100 * i + own);
    }
    return size_of_first_clone(2, NULL) == 2;
}

TEST(junctions_of_kin_differ_only_as_much_as_their_vs_suggest)
{
    assert_false(are_kin(10, 1));
    assert_true(are_kin(10, 10));
}

TEST(junctions_as_unlike_as_strangers_are_never_of_kin)
{
    assert_true(are_kin(14, 20));
    assert_false(are_kin(16, 20));
}

TEST(a_clone_of_two_branches_stays_whole_among_distant_strangers)
{
    uint8_t nearest[12] = {6, 6};
    gsl_rng *generator = random_new(1);
    for (uint32_t i = 0; i < COUNT_OF(nearest); i++) {
        set_chain(i, LOCUS_IGH, 0, i == 1 ? 6 : 0);
        randomise(i, i < 2 ? 0 : LENGTH, generator);
        nearest[i] = i < 2 ? 6 : 24;
    }
    assert_int_equal(size_of_first_clone(COUNT_OF(nearest), &(KinshipSettings){.nearest = nearest}),
                     2);
    gsl_rng_free(generator);
}

TEST(a_dense_bucket_does_not_chain_when_no_distances_are_known)
{
    gsl_rng *generator = random_new(1);
    for (uint32_t i = 0; i < MOST; i++) {
        set_chain(i, LOCUS_IGH, 0, 0);
        randomise(i, 16, generator);
    }
    assert_in_range(size_of_first_clone(MOST, NULL), 1, 5);
    gsl_rng_free(generator);
}

/* Of 100 light chains of one V, in 50 buckets, the first two share `allele` differences with ten
 * others, and a mutation at a hot spot with another fifty. */
static bool carriers_are_kin(size_t allele)
{
    for (uint32_t i = 0; i < 100; i++) {
        KinshipChain *chain = set_chain(i, LOCUS_IGK, 0, i % 2);
        chain->j_gene = i / 2;
        chain->length = (uint8_t)(LENGTH - (i > 1));
        mutate(i, 0, i < 12 ? allele : 0);
        mutate(i, 20, 20 + (i < 2 || i >= 50));
    }
    return size_of_first_clone(100, NULL) == 2;
}

TEST(differences_that_a_stranger_has_together_count_as_one_allele_if_they_are_many)
{
    assert_true(carriers_are_kin(4));
    assert_false(carriers_are_kin(8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(junctions_of_kin_differ_only_as_much_as_their_vs_suggest),
        cmocka_unit_test(junctions_as_unlike_as_strangers_are_never_of_kin),
        cmocka_unit_test(a_clone_of_two_branches_stays_whole_among_distant_strangers),
        cmocka_unit_test(a_dense_bucket_does_not_chain_when_no_distances_are_known),
        cmocka_unit_test(
            differences_that_a_stranger_has_together_count_as_one_allele_if_they_are_many)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
