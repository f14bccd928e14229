/* The CDR3 index against searching every CDR3. */
#include "unit.h"

#include "dgene/cdr3/cdr3s.h"
#include "dgene/cdr3/index.h"
#include "seq/bases.h"
#include "stats/random.h"

static size_t cdr3s_holding(const Dict *cdr3s, Str string)
{
    size_t count = 0;
    for (size_t i = 0; i < cdr3s->keys.len; i++)
        count += memmem(cdr3s->keys.at[i].at, cdr3s->keys.at[i].len, string.at, string.len) != NULL;
    return count;
}

static void compare_neighbours(Cdr3Index *index, const Dict *cdr3s, Str string)
{
    NextBases neighbours = index_neighbours(index, string);
    char text[MAX_CDR3 + 2];
    memcpy(text + 1, string.at, string.len);
    for (unsigned base = 0; base < 4; base++) {
        text[0] = text[string.len + 1] = BASE_LETTERS[base];
        assert_int_equal(neighbours.cdr3s[LEFT][base],
                         cdr3s_holding(cdr3s, (Str){text, string.len + 1}));
        assert_int_equal(neighbours.cdr3s[RIGHT][base],
                         cdr3s_holding(cdr3s, (Str){text + 1, string.len + 1}));
    }
}

static void compare_placement(const Cdr3Index *index, const Dict *cdr3s, Str string)
{
    double positions = 0;
    for (const Str *cdr3 = cdr3s->keys.at; cdr3 < cdr3s->keys.at + cdr3s->keys.len; cdr3++) {
        const char *found = memmem(cdr3->at, cdr3->len, string.at, string.len);
        if (found)
            positions += (double)(found - cdr3->at) / (double)(cdr3->len - string.len + 1);
    }
    Placement placement = index_placement(index, string);
    assert_int_equal(placement.cdr3s, cdr3s_holding(cdr3s, string));
    assert_near(placement.relative_position, positions / (double)placement.cdr3s, 1e-12);
}

/* Most bases are A, so that a string recurs within a CDR3. */
TEST(equals_a_search_of_each_cdr3)
{
    static const char LETTERS[] = "AAAAAAAAAAAAAAAACCGTN";
    gsl_rng *generator = random_new(1);
    Dict cdr3s = {0};
    for (size_t i = 0; i < 200; i++) {
        char text[MAX_CDR3];
        size_t length = i % 20 ? 1 + gsl_rng_uniform_int(generator, 60) : MAX_CDR3;
        for (size_t at = 0; at < length; at++)
            text[at] = LETTERS[gsl_rng_uniform_int(generator, strlen(LETTERS))];
        dict_add(&cdr3s, (Str){text, length});
    }
    Cdr3Part parts[2] = {0};
    for (size_t i = 0; i < cdr3s.keys.len; i++)
        buf_printf(&parts[i % 2].text, "%s\n", cdr3s.keys.at[i].at);
    Cdr3Index *index = index_new(&(Cdr3s){parts, 2, cdr3s.keys.len});
    buf_free(&parts[0].text);
    buf_free(&parts[1].text);
    for (size_t i = 0; i < 3 * cdr3s.keys.len; i++) {
        Str cdr3 = cdr3s.keys.at[i / 3];
        size_t length = 1 + gsl_rng_uniform_int(generator, MIN(cdr3.len, 30));
        size_t start = (cdr3.len - length) * (i % 3) / 2; /* first, middle and last */
        Str string = str_slice(cdr3, start, start + length);
        if (!only_acgt(string))
            continue;
        compare_neighbours(index, &cdr3s, string);
        compare_placement(index, &cdr3s, string);
    }
    index_free(index);
    dict_free(&cdr3s);
    gsl_rng_free(generator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(equals_a_search_of_each_cdr3)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
