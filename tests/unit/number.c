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
        cmocka_unit_test(only_whole_finite_decimal_numbers_parse)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
