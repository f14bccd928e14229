/* The aligner's vector code against plain twins, on random inputs. */
#include "unit.h"

#include "align/junction/d_search.h"
#include "align/search/search.h"
#include "stats/random.h"

enum { TRIALS = 150 };

static gsl_rng *generator;
static AlignModel model;
static EncodedRead strand;

static int below(int limit)
{
    return (int)gsl_rng_uniform_int(generator, (unsigned long)limit);
}

static Str random_bases(char *out, int len)
{
    for (int i = 0; i < len; i++)
        out[i] = BASE_LETTERS[below(60) ? below(4) : BASE_OTHER];
    return (Str){out, (size_t)len};
}

/* A copy with flanks, substitutions and a few gaps. */
static Str damaged_copy(Str bases, int flank, char *out)
{
    size_t len = random_bases(out, flank).len;
    for (size_t i = 0; i < bases.len; i++) {
        if (!below(100))
            len += random_bases(out + len, 1 + below(6)).len;
        else if (!below(100))
            i += (size_t)below(6);
        else
            out[len++] = (char)(below(8) ? bases.at[i] : BASE_LETTERS[below(4)]);
    }
    return (Str){out, len + random_bases(out + len, below(30)).len};
}

TEST(a_read_holds_its_letters_and_nothing_of_the_last)
{
    char letters[300 + READ_SLACK] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        int len = below(300), odd = len && !below(4) ? below(len) : -1;
        random_bases(letters, 300);
        if (odd >= 0)
            letters[odd] = "RY.-Q\xc1"[below(6)];
        assert_int_equal(KERNEL_CALL(read_load)(&strand, (Str){letters, (size_t)len}), odd < 0);
        for (int at = -70; at < 400; at++) {
            unsigned code = at >= 0 && at < len ? base_code(letters[at]) : BASE_OTHER;
            assert_int_equal(read_codes(&strand)[at], code);
            assert_int_equal(read_bits(strand.known, at) & 1, code != BASE_OTHER);
            assert_int_equal(read_bits(strand.low, at - 63) >> 63, code & 1);
            assert_int_equal(read_bits(strand.high, at) & 1, code >> 1 & 1);
        }
    }
}

static int pair_units(const AlignTarget *target, const BaseScores *mutation, int row, int diagonal)
{
    unsigned ours = read_codes(&strand)[row + diagonal], theirs = target->codes[row];
    if (ours == BASE_OTHER || theirs == BASE_OTHER)
        return 0;
    return ours == theirs ? mutation->match_units : mutation->mismatch_units;
}

/* Tries every length of gap before every pair of bases, in the 32 diagonals from `first`. */
static int plain_banded(const AlignTarget *target, const BaseScores *mutation, int first)
{
    static int paired[MAX_TARGET + 1][32];
    int best = -ALIGN.gap.clip;
    memset(paired[0], 0, sizeof paired[0]);
    for (int row = 0; row < target->end; row++) {
        for (int lane = 0; lane < 32; lane++) {
            int before = MAX(paired[row][lane], row > target->core_start ? -ALIGN.gap.clip : 0);
            for (int len = 1; row && len < 32; len++) {
                if (len <= lane)
                    before = MAX(before, paired[row][lane - len] - ALIGN.gap.usual.open -
                                             len * ALIGN.gap.usual.extend);
                if (lane + len < 32 && len < row)
                    before = MAX(before, paired[row - len][lane + len] - ALIGN.gap.usual.open -
                                             len * ALIGN.gap.usual.extend);
            }
            paired[row + 1][lane] = before + pair_units(target, mutation, row, first + lane);
            best = MAX(best,
                       paired[row + 1][lane] - (row + 1 < target->core_end ? ALIGN.gap.clip : 0));
        }
    }
    return best;
}

TEST(the_band_finds_the_best_score_and_a_path_that_has_it)
{
    static BandScratch scratch;
    char bases[200], letters[800] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        Arena arena = {0};
        Allele allele = {.name = STR("x"), .segment = trial % 2 ? 'V' : 'J'};
        allele.gapped = allele.bases = random_bases(bases, 60 + below(140));
        allele.anchor = trial % 2 ? (int)allele.bases.len - 12 : 20;
        AlignTarget target;
        target_init(&target, &allele, 0, &arena);
        int flank = below(20);
        KERNEL_CALL(read_load)(&strand, damaged_copy(allele.bases, flank, letters));
        const BaseScores *mutation = &model.mutation[below(N_RATES)];

        AlignPath path;
        int score = KERNEL_CALL(align_banded)(&strand, &target, flank, flank, mutation,
                                              ALIGN.gap.usual, &scratch, &path);
        assert_int_equal(score, plain_banded(&target, mutation, flank - 15));
        int along = -(int)lroundf(path.penalty * UNITS_PER_NAT);
        for (int i = 0; i < path.n_blocks; i++)
            for (int row = path.blocks[i].start; row < path.blocks[i].end; row++)
                along += pair_units(&target, mutation, row, path.blocks[i].diagonal);
        assert_int_equal(along, score);
        arena_free(&arena);
    }
}

/* The sum and the greatest of the odds of every trimming at every place. */
static double plain_d_odds(const DTarget *target, const DQuery *query, double *greatest)
{
    uint8_t codes[MAX_D_ROWS], sites[MAX_D_ROWS];
    model_sites(target->allele, codes, sites);
    double sum = *greatest = 0;
    for (int start = 0; start < target->len; start++) {
        for (int at = 0; at < query->len; at++) {
            double odds =
                (double)query->before[at] * trimming_probability('D', start - MAX_PALINDROME);
            for (int n = 0; start + n < target->len && at + n < query->len; n++) {
                odds *= model.mutation[query->rate].odds[sites[start + n]][query->codes[at + n]];
                int lost = target->len - 1 - start - n - MAX_PALINDROME;
                double whole = odds * trimming_probability('D', lost) * query->after[at + n + 1];
                sum += whole;
                *greatest = MAX(*greatest, whole);
            }
        }
    }
    return sum;
}

TEST(d_odds_are_those_of_every_trimming_and_place)
{
    enum { COUNT = 19 };
    char bases[COUNT][40], letters[400] = {0};
    Allele *alleles = xcalloc(COUNT, sizeof *alleles);
    const Allele *list[COUNT];
    for (int i = 0; i < COUNT; i++) {
        Str text = random_bases(bases[i], 16 + below(16));
        alleles[i] = (Allele){.name = text, .gene = text, .bases = text, .segment = 'D'};
        list[i] = &alleles[i];
    }
    Arena arena = {0};
    DPanel panel;
    d_panel_build(&panel, (AlleleList){list, COUNT}, &model, &arena);
    for (int trial = 0; trial < TRIALS / 5; trial++) {
        KERNEL_CALL(read_load)
        (&strand, damaged_copy(alleles[below(COUNT)].bases, below(9), letters));
        float before[MAX_JUNCTION] = {0}, after[MAX_JUNCTION] = {0}, odds[2 * D_LANES];
        for (int at = 0; at <= strand.len; at++) {
            before[at] = (float)gsl_rng_uniform_pos(generator);
            after[at] = (float)gsl_rng_uniform_pos(generator);
        }
        DQuery query = {read_codes(&strand), strand.len, below(N_RATES), before, after};
        WIDE_KERNEL_CALL(d_forward)(&panel, &query, odds);
        for (int i = 0; i < COUNT; i++) {
            double greatest, sum = plain_d_odds(&panel.targets[i], &query, &greatest);
            double constant = panel.weights[i] / panel.targets[i].prior;
            /* The product form is not exact for a few bases from one end of the gene alone. */
            assert_near(odds[i] * constant / sum, 1, sum > 1e3 ? 1e-3 : 0.5);
            DPlace place = WIDE_KERNEL_CALL(d_viterbi)(&panel, i, &query);
            if (sum > 1e3)
                assert_near((double)place.units / D_UNITS, log2(greatest / constant),
                            0.04 * (place.end - place.start));
        }
    }
    arena_free(&arena);
    free(alleles);
}

/* The mismatches of a centre's bases, in whole pairs of known ones, counted from one end. */
static int plain_scan(const AlignTarget *centre, GeneSide end, const uint8_t *codes, int bases)
{
    int mismatches = 0;
    for (int i = 0; i < MIN(bases, centre->core_end / 2 * 2); i++) {
        int at = end == END_5 ? i : centre->core_end - 1 - i,
            other = end == END_5 ? i ^ 1 : centre->core_end - 1 - (i ^ 1);
        uint8_t ours = codes[end == END_5 ? i : -1 - i];
        mismatches += (ours | centre->codes[at] | centre->codes[other]) < BASE_OTHER &&
                      ours != centre->codes[at];
    }
    return MIN(mismatches, UINT8_MAX);
}

TEST(the_scan_counts_the_mismatches_of_every_centre_from_each_end)
{
    enum { COUNT = 70 };
    static char bases[COUNT][MAX_TARGET], letters[MAX_TARGET + READ_SLACK];
    Allele *alleles = xcalloc(COUNT, sizeof *alleles);
    static AlignTarget centres[COUNT];
    TargetCluster clusters[COUNT];
    Arena arena = {0};
    for (int i = 0; i < COUNT; i++) {
        alleles[i] = (Allele){.name = STR("x"),
                              .segment = 'V',
                              .locus = LOCUS_IGH,
                              .bases = random_bases(bases[i], 200 + below(185))};
        alleles[i].gapped = alleles[i].bases;
        alleles[i].anchor = (int)alleles[i].bases.len - 3 - below(9);
        target_init(&centres[i], &alleles[i], 0, &arena);
        clusters[i] = (TargetCluster){&centres[i], 1};
    }
    ScanPanel panel;
    ScanCounts counts = {0};
    scan_panel_build(&panel, clusters, COUNT, LOCUS_IGH, &arena);
    for (int trial = 0; trial < 4; trial++) {
        GeneSide end = trial % 2 ? END_3 : END_5;
        KERNEL_CALL(read_load)(&strand, random_bases(letters, MAX_TARGET - below(20)));
        const uint8_t *codes = read_codes(&strand) + (end == END_5 ? 0 : strand.len);
        counts.panel = NULL;
        WIDE_KERNEL_CALL(scan_centres)(&panel, end, codes, SCAN_PIECES, &counts);
        for (int pieces = 0; pieces <= SCAN_PIECES; pieces++)
            for (int lane = 0; lane < COUNT; lane++)
                assert_int_equal(scan_row(&panel, &counts, end, pieces)[lane],
                                 plain_scan(&centres[lane], end, codes, pieces * SCAN_PIECE));
    }
    free(alleles);
    vec_free(&counts.rows);
    arena_free(&arena);
}

TEST(the_priors_are_distributions)
{
    for (Locus locus = 0; locus < N_LOCI; locus++) {
        double sum = 0;
        for (int len = 0; len <= MAX_JUNCTION; len++)
            sum += model_lengths(&model, locus, INSERTION_ONE_JOINT)[len];
        assert_near(sum, 1, 1e-4);
    }
    for (const char *segment = "VDJ"; *segment; segment++) {
        double sum = 0;
        for (int lost = -MAX_PALINDROME; lost < 60; lost++)
            sum += trimming_probability(*segment, lost);
        assert_near(sum, 1, 1e-3);
    }
    for (int site = 0; site < SITE_UNKNOWN; site++) {
        double sum = 0;
        for (int base = BASE_A; base <= BASE_T; base++)
            sum += model.mutation[N_RATES - 1].chance[site][base];
        assert_near(sum, 1, 1e-5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_holds_its_letters_and_nothing_of_the_last),
        cmocka_unit_test(the_band_finds_the_best_score_and_a_path_that_has_it),
        cmocka_unit_test(d_odds_are_those_of_every_trimming_and_place),
        cmocka_unit_test(the_scan_counts_the_mismatches_of_every_centre_from_each_end),
        cmocka_unit_test_setup(the_scan_counts_the_mismatches_of_every_centre_from_each_end,
                               use_portable),
        cmocka_unit_test(the_priors_are_distributions),
        cmocka_unit_test_setup(a_read_holds_its_letters_and_nothing_of_the_last, use_portable),
        cmocka_unit_test_setup(the_band_finds_the_best_score_and_a_path_that_has_it, use_portable),
        cmocka_unit_test_setup(d_odds_are_those_of_every_trimming_and_place, use_portable)};
    generator = random_new(1);
    model_init(&model);
    read_init(&strand);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    gsl_rng_free(generator);
    return failed;
}
