/* The kernels of common/reads against plain loops. */
#include "unit.h"

#include "reads/layout/layout.h"
#include "reads/pairs/mates.h"
#include "reads/umi/copies.h"
#include "seq/bases.h"
#include "stats/random.h"

enum { ROOM = 400 + READ_SLACK, ROUNDS = 100 };

static gsl_rng *generator;

static size_t below(size_t count)
{
    return gsl_rng_uniform_int(generator, count);
}

static void draw(char *text, const char *letters)
{
    for (size_t i = 0; i < ROOM; i++)
        text[i] = letters[below(strlen(letters))];
}

static void copy_badly(char *to, const char *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = (char)(below(12) ? from[i] : "ACGTN"[below(5)]);
}

TEST(turning)
{
    char text[ROOM], turned[ROOM], reversed[ROOM];
    for (size_t length = 0; length < 150; length++) {
        draw(text, length % 2 ? "ACGTN" : "ACGTACGTACGTACGTRn.");
        reverse_complement((Str){text, length}, turned);
        reverse_text((Str){text, length}, reversed);
        for (size_t i = 0; i < length; i++) {
            assert_int_equal(turned[i], base_complement(text[length - 1 - i]));
            assert_int_equal(reversed[i], text[length - 1 - i]);
        }
    }
}

static double exact_score(CalledBases left, CalledBases right, int offset)
{
    double score = 0;
    for (int i = MAX(offset, 0); i < MIN((int)left.bases.len, offset + (int)right.bases.len); i++) {
        char one = left.bases.at[i], other = right.bases.at[i - offset];
        double sure = (1 - 4.0 / 3 * misread_chance(left.quality.at[i])) *
                      (1 - 4.0 / 3 * misread_chance(right.quality.at[i - offset]));
        if (one != 'N' && other != 'N')
            score += log(one == other ? 1 + 3 * sure : 1 - (1 - READS.unexplained) * sure);
    }
    return score;
}

TEST(overlap_is_the_best_of_all_offsets)
{
    PairMerger *merger = KERNEL_CALL(pair_merger_new)();
    char insert[ROOM], one[ROOM], other[ROOM], qualities[ROOM], turned[2][ROOM] = {{0}};
    for (int round = 0; round < ROUNDS; round++) {
        draw(insert, "ACGT");
        draw(qualities, "0:?DIII");
        size_t length = 100 + below(50), start = below(120);
        copy_badly(one, insert + 50, ROOM - 50);
        copy_badly(other, insert + start, ROOM - start);
        one[129] = other[0] = 'A'; /* a mate's last Ns would be taken for padding */
        CalledBases left = {{one, 130}, {qualities, 130}};
        CalledBases right = {{other, length}, {qualities + 150, length}};
        int best = 0;
        for (int offset = 1 - (int)length; offset < 130; offset++)
            best =
                exact_score(left, right, offset) > exact_score(left, right, best) ? offset : best;
        MergedPair pair =
            KERNEL_CALL(pair_merge)(merger, left, turn_read(right, turned[0], turned[1]));
        assert_int_equal(pair.read.bases.len, best + (int)length);
        assert_near(pair.score, exact_score(left, right, best), 0.03 * 130);
    }
    free(merger);
}

TEST(oligos)
{
    char read[ROOM], letters[ROOM];
    Oligo set[4];
    for (int round = 0; round < ROUNDS; round++) {
        draw(read, "ACGTACGTACGTN");
        for (size_t i = 0; i < COUNT_OF(set); i++) {
            copy_badly(letters, read + below(8), MAX_OLIGO);
            letters[below(MAX_OLIGO)] = 'R';
            assert_true(oligo_from_text(STR(""), (Str){letters, 1 + below(MAX_OLIGO)}, &set[i]));
        }
        OligoMatch best = {0};
        for (size_t start = 1; start <= 5; start++) {
            for (const Oligo *oligo = set; oligo < set + COUNT_OF(set); oligo++) {
                int wrong = 0, length = (int)oligo->length;
                for (size_t i = 0; i < oligo->length; i++)
                    wrong += !(oligo->sets[i] & base_set(read[start + i]));
                if (5 * wrong <= length && length - 4 * wrong > best.score)
                    best = (OligoMatch){oligo, start, length - 4 * wrong};
            }
        }
        OligoMatch ours = KERNEL_CALL(oligos_find)(set, COUNT_OF(set), read, 1, 5);
        assert_ptr_equal(ours.oligo, best.oligo);
        assert_int_equal(ours.start, best.start);
    }
}

TEST(differences)
{
    char one[ROOM], other[ROOM];
    for (size_t length = 0; length < 150; length++) {
        draw(one, "ACGTACGTN");
        copy_badly(other, one, ROOM);
        size_t first = length, count = 0;
        for (size_t i = length; i-- > 0;)
            if (one[i] != other[i] && one[i] != 'N' && other[i] != 'N')
                first = i, count++;
        assert_int_equal(KERNEL_CALL(matching_prefix)(one, other, length), first);
        assert_int_equal(KERNEL_CALL(count_differences)(one, other, length), count);
    }
}

/* Of two reads: the likelier base, and its posterior quality to within 3. */
TEST(votes)
{
    enum { LENGTH = 333 };
    static uint16_t weights[4][ROOM];
    memset(weights, 0, sizeof weights);
    BaseVotes sums = {{weights[0], weights[1], weights[2], weights[3]}};
    char reads[2][ROOM], qualities[2][ROOM], bases[ROOM], quality[ROOM];
    for (size_t i = 0; i < 2; i++) {
        draw(reads[i], "AAACGT");
        draw(qualities[i], "+05:?DI");
        KERNEL_CALL(votes_add)
        (&sums, 0, (CalledBases){{reads[i], LENGTH}, {qualities[i], LENGTH}}, 0, 1);
    }
    KERNEL_CALL(votes_call)(&sums, LENGTH + 1, READS.best_molecule, bases, quality);
    for (size_t i = 0; i < LENGTH; i++) {
        double likelihoods[4], total = 0;
        for (unsigned base = 0; base < 4; total += likelihoods[base++]) {
            likelihoods[base] = 1;
            for (size_t read = 0; read < 2; read++) {
                double error = error_chance(qualities[read][i]);
                likelihoods[base] *= base_code(reads[read][i]) == base ? 1 - error : error / 3;
            }
        }
        double wrong = 1 - likelihoods[base_code(bases[i])] / total;
        assert_true(wrong < 0.6);
        assert_near(phred_of(quality[i]), fmin(-10 * log10(wrong), READS.best_molecule), 3);
    }
    assert_int_equal(bases[LENGTH], 'N');
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(turning),
                                       cmocka_unit_test(overlap_is_the_best_of_all_offsets),
                                       cmocka_unit_test(oligos),
                                       cmocka_unit_test(differences),
                                       cmocka_unit_test(votes),
                                       cmocka_unit_test_setup(turning, use_portable),
                                       cmocka_unit_test(overlap_is_the_best_of_all_offsets),
                                       cmocka_unit_test(oligos),
                                       cmocka_unit_test(differences),
                                       cmocka_unit_test(votes)};
    generator = random_new(1);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    gsl_rng_free(generator);
    return failed;
}
