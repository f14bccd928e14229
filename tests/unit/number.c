/* Number formatting and parsing against the C library's. */
#include "unit.h"

#include "base/number.h"
#include "stats/random.h"

#include <stdio.h>

TEST(reals_are_written_as_printf_does_and_read_as_strtod_does)
{
    gsl_rng *generator = random_new(1);
    Buf text = {0};
    for (int i = 0; i < 200000; i++) {
        double value = (gsl_rng_uniform(generator) - 0.5) * pow(10, i % 61 - 30);
        if (i % 7 == 0)
            value = pow(10, i % 41 - 20) * (i % 2 ? 1 : 0.99999999);
        if (i % 11 == 0 && i % 4000 != 2000 && i % 17 < 12)
            value = (i % 4000 - 2000) * pow(10, i % 13 - 7) * (1 + 1e-13);
        int digits = 1 + i % 17;
        char expected[64];
        snprintf(expected, sizeof expected, "%.*g", digits, value);
        text.len = 0;
        buf_real(&text, value, digits);
        assert_string_equal(buf_cstring(&text), expected);
        assert_true(parse_real(buf_view(&text), &value));
        assert_true(value == strtod(expected, NULL));
    }
    buf_free(&text);
    gsl_rng_free(generator);
}

TEST(fixed_places_are_written_as_printf_does_but_for_the_sign_of_zero)
{
    gsl_rng *generator = random_new(4);
    for (int i = 0; i < 20000; i++) {
        double value = (gsl_rng_uniform(generator) - 0.5) * pow(10, i % 13 - 5);
        char expected[MAX_PRINTED], text[MAX_PRINTED];
        snprintf(expected, sizeof expected, "%.*f", i % 5, value);
        *write_fixed(text, value, (unsigned)i % 5) = '\0';
        assert_string_equal(text, expected + (value < 0 && strtod(expected, NULL) == 0));
    }
    gsl_rng_free(generator);
}

TEST(a_batch_is_written_as_its_numbers_are_alone)
{
    gsl_rng *generator = random_new(3);
    Buf batch = {0}, alone = {0};
    for (int round = 0; round < 20000; round++) {
        Real reals[20];
        size_t count = (size_t)round % COUNT_OF(reals);
        batch.len = alone.len = 0;
        for (size_t i = 0; i < count; i++) {
            const double kinds[] = {gsl_rng_uniform(generator) - 0.5, round % 200 - 100, 0.99999999,
                                    NAN, 1e-300};
            double value = kinds[gsl_rng_uniform_int(generator, COUNT_OF(kinds))];
            reals[i] = (Real){value * pow(10, (int)gsl_rng_uniform_int(generator, 16) - 7),
                              1 + (int)gsl_rng_uniform_int(generator, 9)};
            if (!isnan(value))
                buf_real(&alone, reals[i].value, reals[i].digits);
            buf_char(&alone, '\t');
        }
        buf_reals(&batch, reals, count, '\t');
        assert_string_equal(buf_cstring(&batch), buf_cstring(&alone));
    }
    buf_free(&batch);
    buf_free(&alone);
    gsl_rng_free(generator);
}

TEST(integers_are_written_as_printf_does)
{
    Buf text = {0};
    for (int shift = 0; shift < 64; shift++) {
        long long value = (INT64_MAX >> shift) * (shift % 2 ? -1 : 1);
        char expected[32];
        snprintf(expected, sizeof expected, "%lld", value);
        text.len = 0;
        buf_integer(&text, value);
        assert_string_equal(buf_cstring(&text), expected);
    }
    buf_free(&text);
}

TEST(any_short_text_parses_as_strtod_has_it)
{
    gsl_rng *generator = random_new(2);
    for (int i = 0; i < 200000; i++) {
        char text[16] = {0}, *end = NULL;
        size_t length = 1 + gsl_rng_uniform_int(generator, 14);
        for (size_t k = 0; k < length; k++)
            text[k] = "0123456789001234567899..-:/e\xfa"[gsl_rng_uniform_int(generator, 29)];
        double value = 0, expected = strtod(text, &end);
        bool parsed = parse_real((Str){text, length}, &value);
        assert_int_equal(parsed, !*end && isfinite(expected));
        assert_true(!parsed || value == expected);
    }
    gsl_rng_free(generator);
}

TEST(only_whole_finite_decimal_numbers_parse)
{
    static const char *const BAD[] = {"",     "-",   ".",   "1.2.3", "1e",
                                      "0x10", "nan", "inf", "1e999", "1 2"};
    double real = 0;
    int64_t integer = 0;
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_false(parse_real(str_of(BAD[i]), &real));
    assert_false(parse_integer(STR("1.5"), &integer));
    assert_true(parse_integer(STR("1e+05"), &integer));
    assert_int_equal(integer, 100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_are_written_as_printf_does_and_read_as_strtod_does),
        cmocka_unit_test(integers_are_written_as_printf_does),
        cmocka_unit_test(fixed_places_are_written_as_printf_does_but_for_the_sign_of_zero),
        cmocka_unit_test(any_short_text_parses_as_strtod_has_it),
        cmocka_unit_test(a_batch_is_written_as_its_numbers_are_alone),
        cmocka_unit_test(only_whole_finite_decimal_numbers_parse)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
