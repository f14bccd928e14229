/* The k-mer kernel and counter against reading each k-mer letter by letter. */
#include "unit.h"

#include "base/dict.h"
#include "seq/kmer_counter.h"
#include "seq/kmers_kernel.h"
#include "stats/random.h"

enum { LONGEST_IN_KERNEL = 12, SEQUENCES = 120, TEXT_SIZE = 3 * KMER_BLOCK };

static void draw_bases(gsl_rng *generator, char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text[i] = "ACGT"[gsl_rng_uniform_int(generator, 4)];
}

static uint32_t plain_kmer(const char *text, unsigned k)
{
    static const char LETTERS[] = "ACGT";
    uint32_t kmer = 0;
    for (unsigned i = 0; i < k; i++)
        kmer = 4 * kmer + (uint32_t)(strchr(LETTERS, text[i]) - LETTERS);
    return kmer;
}

TEST(the_kernel_encodes_every_position)
{
    static const size_t SIZES[] = {0, 1, 7, 8, 9, 31, 32, 33, 500, KMER_BLOCK - 1, KMER_BLOCK};
    gsl_rng *generator = random_new(1);
    uint32_t kmers[KMER_BLOCK];
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        char *text = xmalloc(SIZES[i] + KMER_SLACK, 1);
        draw_bases(generator, text, SIZES[i] + KMER_SLACK);
        for (unsigned k = 1; k <= LONGEST_IN_KERNEL; k++) {
            assert_true(KERNEL_CALL(encode_kmers)(text, SIZES[i], k, kmers));
            for (size_t at = 0; at < SIZES[i]; at++)
                assert_int_equal(kmers[at], plain_kmer(text + at, k));
        }
        free(text);
    }
    gsl_rng_free(generator);
}

TEST(the_kernel_sees_any_other_byte_anywhere)
{
    enum { SIZE = 70 };
    char text[SIZE + KMER_SLACK];
    uint32_t kmers[KMER_BLOCK];
    for (size_t at = 0; at < SIZE; at++) {
        for (int byte = 0; byte <= UINT8_MAX; byte++) {
            memset(text, 'A', sizeof text);
            text[at] = (char)byte;
            assert_int_equal(KERNEL_CALL(encode_kmers)(text, SIZE, 10, kmers),
                             byte && strchr("ACGT", byte));
        }
    }
}

/* Two counters share the sequences, as two threads would. */
static void compare_counts(const Str *sequences, unsigned k, size_t rounds)
{
    Dict seen = {0};
    uint64_t *counts = xcalloc(TEXT_SIZE, sizeof *counts);
    for (const Str *bases = sequences; bases < sequences + SEQUENCES; bases++) {
        for (size_t at = 0; at + k <= bases->len; at++) {
            if (memchr(bases->at + at, 'N', k))
                continue;
            counts[dict_add(&seen, (Str){bases->at + at, k})]++;
        }
    }
    KmerCounter *counters[] = {kmer_counter_new(k), kmer_counter_new(k)};
    for (size_t round = 0; round < rounds; round++) {
        kmer_counter_add(counters[0], sequences, SEQUENCES / 2);
        kmer_counter_add(counters[1], sequences + SEQUENCES / 2, SEQUENCES / 2);
    }
    KmerRanking ranking = kmer_counters_rank(counters, COUNT_OF(counters), SIZE_MAX);
    assert_int_equal(ranking.len, seen.keys.len);
    uint64_t last_count = UINT64_MAX;
    for (size_t rank = 0; rank < seen.keys.len; rank++) {
        uint64_t count = kmer_ranking_tie(&ranking, rank)->count;
        char text[MAX_KMER];
        kmer_text(ranking.kmers[rank], k, text);
        uint32_t number = dict_find(&seen, (Str){text, k});
        assert_true(number < seen.keys.len && count == rounds * counts[number]);
        assert_true(count == last_count ? ranking.kmers[rank] > ranking.kmers[rank - 1]
                                        : count < last_count);
        last_count = count;
    }
    kmer_ranking_free(&ranking);
    free(counts);
    dict_free(&seen);
}

TEST(the_counter_counts_and_ranks)
{
    static const unsigned WIDTHS[] = {1, 2, 5, 10, 11, LONGEST_IN_KERNEL + 1, MAX_KMER};
    static char text[TEXT_SIZE + READ_SLACK];
    gsl_rng *generator = random_new(2);
    draw_bases(generator, text, sizeof text);
    text[100] = text[KMER_BLOCK] = 'N';
    Str sequences[SEQUENCES];
    for (size_t i = 0; i < SEQUENCES; i++) {
        size_t length = i % 25 ? gsl_rng_uniform_int(generator, 100) : KMER_BLOCK - 1 + i / 25;
        sequences[i] = (Str){text + gsl_rng_uniform_int(generator, TEXT_SIZE - length), length};
    }
    for (size_t i = 0; i < COUNT_OF(WIDTHS); i++) {
        compare_counts(sequences, WIDTHS[i], 1);
        compare_counts(sequences, WIDTHS[i], 700); /* bags settle midway */
    }
    gsl_rng_free(generator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_kernel_encodes_every_position),
        cmocka_unit_test(the_kernel_sees_any_other_byte_anywhere),
        cmocka_unit_test(the_counter_counts_and_ranks),
        cmocka_unit_test_setup(the_kernel_encodes_every_position, use_portable),
        cmocka_unit_test_setup(the_kernel_sees_any_other_byte_anywhere, use_portable)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
