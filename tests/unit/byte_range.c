/* The vector range test against testing byte by byte. */
#include "unit.h"

#include "base/byte_range.h"

TEST(one_stray_byte_is_seen_anywhere_in_the_text_and_nowhere_past_it)
{
    enum { LONGEST = 170 };
    static const unsigned char BYTES[] = {0, '@', 'A', 'Z', '[', 'a', 0x80, 0xc1, 0xff};
    char text[LONGEST + READ_SLACK];
    memset(text, 'M', sizeof text);
    for (size_t len = 0; len <= LONGEST; len++) {
        for (size_t at = 0; at < len + READ_SLACK; at++) {
            for (size_t i = 0; i < COUNT_OF(BYTES); i++) {
                text[at] = (char)BYTES[i];
                assert_int_equal(all_within((Str){text, len}, 'A', 'Z'),
                                 at >= len || (BYTES[i] >= 'A' && BYTES[i] <= 'Z'));
            }
            text[at] = 'M';
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_stray_byte_is_seen_anywhere_in_the_text_and_nowhere_past_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
