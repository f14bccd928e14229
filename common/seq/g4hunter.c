#include "seq/g4hunter.h"

enum { TOP_SCORE = 4, REACH = TOP_SCORE - 1, PIECE = 512 };

/* A score depends only on the bases within REACH, so none waits for another and the loops are
 * vectorised. `signs` is 1 for G and -1 for C, and is readable that far on both sides. */
static void score_signs(const int8_t *restrict signs, size_t count, int8_t *restrict scores)
{
    for (const int8_t *at = signs; at < signs + count; at++) {
        uint8_t run = 1, left = 1, right = 1;
        for (int step = 1; step <= REACH; step++) {
            left &= at[-step] == *at;
            right &= at[step] == *at;
            run += left + right;
        }
        *scores++ = (int8_t)(*at * MIN(run, (uint8_t)TOP_SCORE));
    }
}

void g4_base_scores(Str bases, int8_t *scores)
{
    for (size_t start = 0; start < bases.len; start += PIECE) {
        int8_t signs[PIECE + 2 * REACH] = {0};
        size_t before = MIN(start, REACH);
        Str piece = str_slice(bases, start - before, start + PIECE + REACH);
        for (size_t i = 0; i < piece.len; i++) {
            char letter = ascii_upper(piece.at[i]);
            signs[REACH - before + i] = (int8_t)((letter == 'G') - (letter == 'C'));
        }
        score_signs(signs + REACH, MIN(PIECE, bases.len - start), scores + start);
    }
}

static int64_t sum_of(const int8_t *scores, size_t start, size_t end)
{
    int64_t sum = 0;
    for (size_t i = start; i < end; i++)
        sum += scores[i];
    return sum;
}

double g4_mean(const int8_t *scores, size_t start, size_t end)
{
    return (double)sum_of(scores, start, end) / (double)(end - start);
}

size_t g4_peak(const int8_t *scores, size_t length, size_t window)
{
    int64_t sum = sum_of(scores, 0, window), most = llabs(sum);
    size_t best = 0;
    for (size_t end = window; end < length; end++) {
        sum += scores[end] - scores[end - window];
        best = llabs(sum) > most ? end + 1 - window : best;
        most = MAX(most, llabs(sum));
    }
    return best;
}
