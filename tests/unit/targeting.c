#include "unit.h"

#include "model/targeting.h"
#include "shm/loglinear.h"
#include "stats/random.h"

static const Targeting *centre_of(Locus locus, const char *fivemer)
{
    return &targeting_table(locus)[targeting_context(str_of(fivemer), 2)];
}

/* WRC and WA are hot and SYC is cold, on both strands (Rogozin and Kolchanov 1992, Bransteitter et
 * al. 2004), and transitions are about half of all changes. */
TEST(the_known_motifs_stand_out)
{
    for (Locus locus = LOCUS_IGH; locus <= LOCUS_IGL; locus++) {
        assert_true(centre_of(locus, "AGCTN")->mutability > 2.5);
        assert_true(centre_of(locus, "NAGCT")->mutability > 2.5);
        assert_true(centre_of(locus, "NTANN")->mutability > 1.5);
        assert_true(centre_of(locus, "GCCNN")->mutability < 0.5);
        assert_true(centre_of(locus, "NNGGC")->mutability < 0.5);
        double mean = 0, transitions = 0;
        for (unsigned base = 0; base < 4; base++) {
            const Targeting *site =
                centre_of(locus, (char[]){'N', 'N', BASE_LETTERS[base], 'N', 'N', 0});
            assert_true(site->rate[base] == 0);
            mean += site->mutability / 4;
            transitions += site->rate[base ^ 2] / 4;
        }
        assert_near(mean, 1, 0.001);
        assert_near(transitions, 0.5, 0.1);
    }
    assert_near(centre_of(LOCUS_TRB, "AGCTA")->mutability, 1, 1e-6);
}

TEST(contexts_are_those_of_the_sequence_without_gaps)
{
    gsl_rng *generator = random_new(1);
    for (int round = 0; round < 500; round++) {
        char letters[20], bare[24] = "NN";
        uint16_t contexts[20];
        Str sequence = {letters, gsl_rng_uniform_int(generator, 21)};
        for (size_t i = 0; i < sequence.len; i++)
            letters[i] = "ACGTNa.-"[gsl_rng_uniform_int(generator, 8)];
        memset(bare + 2 + remove_gaps(sequence, bare + 2), 'N', 2);
        targeting_contexts(sequence, contexts);
        for (size_t i = 0, bases = 0; i < sequence.len; i++) {
            assert_int_equal(contexts[i], targeting_context(sequence, i));
            if (is_gap(letters[i]))
                continue;
            unsigned expected = 0;
            for (size_t k = 0; k < 5; k++)
                expected = 5 * expected + base_code(bare[bases + k]);
            assert_int_equal(contexts[i], expected);
            bases++;
        }
    }
    gsl_rng_free(generator);
}

/* Attributions go to the bases that term_bases() names. */
TEST(a_term_changes_with_its_own_bases_and_no_others)
{
    gsl_rng *generator = random_new(2);
    for (int round = 0; round < 40; round++) {
        ShmSite site = {0};
        for (size_t i = 0; i < SHM_CONTEXT; i++)
            site.bases[i] = (uint8_t)gsl_rng_uniform_int(generator, 4);
        uint16_t terms[MAX_SITE_TERMS], changed[MAX_SITE_TERMS];
        uint32_t bases[MAX_SITE_TERMS];
        site_terms(&site, terms);
        term_bases(site.bases[SHM_FLANK], bases);
        for (size_t place = 0; place < SHM_CONTEXT; place++) {
            ShmSite other = site;
            other.bases[place] ^= 1;
            site_terms(&other, changed);
            for (size_t i = 0; place != SHM_FLANK && i < term_layout().sequence_per_site; i++)
                assert_int_equal(terms[i] != changed[i], bases[i] >> place & 1);
        }
    }
    gsl_rng_free(generator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_known_motifs_stand_out),
        cmocka_unit_test(a_term_changes_with_its_own_bases_and_no_others),
        cmocka_unit_test(contexts_are_those_of_the_sequence_without_gaps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
