#include "seq/g4hunter.h"

#include "seq/bases.h"

enum { TOP_SCORE = 4 };

void g4_base_scores(Str bases, int8_t *scores)
{
    static const int SIGNS[BASE_OTHER + 1] = {[BASE_C] = -1, [BASE_G] = 1};
    /* Forward, the length of the run so far; backward, each base takes its run's last value. */
    int run = 0, previous = 0;
    for (size_t i = 0; i < bases.len; i++) {
        int sign = SIGNS[base_code(bases.at[i])];
        run = MIN(run * (sign == previous) + 1, TOP_SCORE);
        scores[i] = (int8_t)(sign * run);
        previous = sign;
    }
    int8_t next = 0;
    for (size_t i = bases.len; i-- > 0;)
        next = scores[i] = (int8_t)(scores[i] + (scores[i] * next > 0) * (next - scores[i]));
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
