/* The order of a Dict's keys against comparing neighbours. */
#include "unit.h"

#include "base/dict.h"
#include "base/hash.h"

/* Keys of few letters, NUL and a high byte among them, after a start that they share. */
static void check_order(size_t count, size_t shared)
{
    static const char LETTERS[] = {0, 'A', 'C', (char)0xe9};
    char key[128];
    memset(key, 'x', shared);
    Dict dict = {0};
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = hash_combine(count, i);
        size_t len = shared + bits % 13;
        for (size_t at = shared; at < len; at++)
            key[at] = LETTERS[(bits >>= 4) % 16 < 10 ? 0 : bits % 4];
        dict_add(&dict, (Str){key, len});
    }
    uint32_t *order = dict_sorted(&dict);
    for (size_t i = 1; i < dict.keys.len; i++)
        assert_true(str_compare(dict.keys.at[order[i - 1]], dict.keys.at[order[i]]) < 0);
    free(order);
    dict_free(&dict);
}

TEST(sorted_keys_rise_whatever_their_number_and_shared_start)
{
    for (size_t count = 0; count < 30000; count = 3 * count + 1)
        for (size_t shared = 0; shared < 100; shared += 19)
            check_order(count, shared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorted_keys_rise_whatever_their_number_and_shared_start)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
