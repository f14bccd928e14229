/* The vector tests of bytes against testing byte by byte. */
#include "unit.h"

#include "base/byte_range.h"
#include "seq/codons.h"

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

TEST(a_stop_codon_is_seen_in_frame_and_nowhere_else)
{
    enum { LONGEST = 40 };
    for (size_t len = 3; len <= LONGEST; len++) {
        for (size_t at = 0; at + 3 <= LONGEST; at++) {
            for (unsigned codon = 0; codon < 64; codon++) {
                char text[LONGEST];
                memset(text, 'C', sizeof text);
                for (unsigned i = 0; i < 3; i++)
                    text[at + i] = "ACGT"[codon >> 2 * i & 3];
                bool is_stop = translate_codon(text + at) == '*';
                assert_int_equal(has_stop_codon((Str){text, len}),
                                 is_stop && at % 3 == 0 && at + 3 <= len);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_stray_byte_is_seen_anywhere_in_the_text_and_nowhere_past_it),
        cmocka_unit_test(a_stop_codon_is_seen_in_frame_and_nowhere_else)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
