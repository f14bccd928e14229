#include "unit.h"

#include "seq/gapped.h"
#include "stats/random.h"

enum { COLUMNS = 330 };

static bool is_base(char letter)
{
    return letter && strchr("ACGT", letter);
}

static char random_letter(gsl_rng *generator)
{
    if (gsl_rng_get(generator) % 4 == 0)
        return (char)gsl_rng_get(generator);
    return "ACGTN.-"[gsl_rng_get(generator) % 7];
}

TEST(masks_match_a_plain_comparison)
{
    gsl_rng *generator = random_new(1);
    char pair[2][COLUMNS + READ_SLACK];
    for (size_t columns = 1; columns < COLUMNS; columns++) {
        for (size_t i = 0; i < sizeof pair; i++)
            pair[i % 2][i / 2] = random_letter(generator);
        ColumnBlock blocks[COLUMNS / BLOCK_COLUMNS + 1];
        (columns % 2 ? KERNEL_CALL(compare_columns) : compare_columns_portable)(pair[0], pair[1],
                                                                                columns, blocks);
        for (size_t i = 0; i < blocks_for(columns) * BLOCK_COLUMNS; i++) {
            ColumnBlock *block = &blocks[i / BLOCK_COLUMNS];
            bool read = i < columns && is_base(pair[0][i]),
                 germline = i < columns && is_base(pair[1][i]);
            assert_int_equal(block->differ >> i % BLOCK_COLUMNS & 1,
                             i < columns && pair[0][i] != pair[1][i]);
            assert_int_equal(block->read_base >> i % BLOCK_COLUMNS & 1, read);
            assert_int_equal(block->germline_base >> i % BLOCK_COLUMNS & 1, germline);
            assert_int_equal(block->blank >> i % BLOCK_COLUMNS & 1,
                             i < columns &&
                                 (pair[0][i] == 'N' || pair[0][i] == '.' || pair[1][i] == 'N'));
            block->compared -= read && germline;
            block->mismatches -= read && germline && pair[0][i] != pair[1][i];
        }
        for (size_t i = 0; i < blocks_for(columns); i++)
            assert_int_equal(blocks[i].compared | blocks[i].mismatches, 0);
    }
    gsl_rng_free(generator);
}

static void put(char *sequence, size_t column, Str letters)
{
    memcpy(sequence + column - 1, letters.at, letters.len);
}

TEST(numbering_needs_gaps_and_conserved_codons)
{
    char germline[COLUMNS + READ_SLACK];
    memset(germline, 'A', sizeof germline);
    Str text = {germline, COLUMNS};
    put(germline, 67, STR("TGT"));
    put(germline, 304, STR("TATTACTGT"));
    assert_false(imgt_gapped(text));
    put(germline, 28, STR("..."));
    assert_true(imgt_gapped(text));
    assert_true(imgt_gapped(str_slice(text, 0, 200)));
    assert_false(imgt_gapped(str_slice(text, 1, 200)));
    put(germline, 304, STR("AAATATTACTGT")); /* a scheme with one more codon */
    assert_false(imgt_gapped(text));
}

TEST(heavy_mutation_is_aligned_and_a_shift_is_not)
{
    gsl_rng *generator = random_new(2);
    char germline[COLUMNS + READ_SLACK], read[COLUMNS + READ_SLACK];
    int mutated_pass = 0, shifted_pass = 0;
    for (int round = 0; round < 200; round++) {
        for (size_t i = 0; i < sizeof germline; i++) {
            size_t base = gsl_rng_get(generator) % 4;
            germline[i] = "ACGT"[base];
            read[i] = "ACGT"[(base + (gsl_rng_uniform(generator) < 0.33)) % 4];
        }
        put(germline, 28, STR("..."));
        put(germline, 310, STR("TGT"));
        mutated_pass += gapped_check((Str){read, COLUMNS}, (Str){germline, COLUMNS}) == GAPPED_OK;
        memcpy(read, germline, 180);
        memcpy(read + 180, germline + 181, COLUMNS - 180);
        shifted_pass += gapped_check((Str){read, COLUMNS}, (Str){germline, COLUMNS}) == GAPPED_OK;
    }
    assert_int_equal(mutated_pass, 200);
    assert_in_range(shifted_pass, 0, 1);
    gsl_rng_free(generator);
}

TEST(insertions_go_from_both_sequences)
{
    static const char *const CASES[][4] = {{"AC-T", "ACGT", "AC-T", "ACGT"},
                                           {"TACCCGTA", "-AC--GT-", "ACGT", "ACGT"},
                                           {"AC", "A-CG-T", "A", "ACGT"},
                                           {"ATCGT", "A-C", "ACGT", "AC"}};
    Buf scratch = {0};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Str read = str_of(CASES[i][0]), germline = str_of(CASES[i][1]);
        gapped_drop_insertions(&read, &germline, &scratch);
        assert_true(str_is(read, CASES[i][2]) && str_is(germline, CASES[i][3]));
    }
    buf_free(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masks_match_a_plain_comparison),
        cmocka_unit_test(insertions_go_from_both_sequences),
        cmocka_unit_test(numbering_needs_gaps_and_conserved_codons),
        cmocka_unit_test(heavy_mutation_is_aligned_and_a_shift_is_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
