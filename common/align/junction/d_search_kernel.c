/* Each lane does the same arithmetic at any width, so every build gives the same answers. */
#include "align/junction/d_search.h"

#include "seq/lanes.h"

#include <math.h>

enum { WIDTH = KERNEL_VECTOR_BYTES / sizeof(float), PASS = WIDTH == 16 ? 6 : 5 };

typedef float Floats __attribute__((vector_size(KERNEL_VECTOR_BYTES)));

static inline Floats load(const float *lanes)
{
    Floats loaded;
    memcpy(&loaded, lanes, sizeof loaded);
    return loaded;
}

#if KERNEL_VECTOR_BYTES > 16
#include <immintrin.h>
#endif

/* a b + c, rounded once. */
static inline Floats fused(Floats a, Floats b, Floats c)
{
#if KERNEL_VECTOR_BYTES == 64
    return _mm512_fmadd_ps(a, b, c);
#elif KERNEL_VECTOR_BYTES == 32
    return _mm256_fmadd_ps(a, b, c);
#elif defined __FP_FAST_FMAF
    for (int lane = 0; lane < WIDTH; lane++)
        c[lane] = fmaf(a[lane], b[lane], c[lane]);
    return c;
#else
    /* Without the instruction fmaf() is slow. Rounding twice gives the same, unless the double lies
     * halfway between two floats. */
    for (int lane = 0; lane < WIDTH; lane++) {
        double sum = (double)a[lane] * b[lane] + c[lane];
        uint64_t bits;
        memcpy(&bits, &sum, sizeof bits);
        c[lane] = bits << 35 == (uint64_t)1 << 63 ? fmaf(a[lane], b[lane], c[lane]) : (float)sum;
    }
    return c;
#endif
}

/* To 16 significant bits, so that its multiples up to MAX_D_ROWS are exact. */
static inline Floats coarsely(float odds)
{
    typedef uint32_t Bits __attribute__((vector_size(KERNEL_VECTOR_BYTES)));
    return (Floats)((Bits)(odds - (Floats){0}) & ~UINT32_C(255));
}

/* With u(i, t) the odds of the read up to t, if a D starts there or has got as far as its row i:
 *
 *     u(i + 1, t + 1) = u(i, t) step(i, base t) + before(t + 1)
 *     odds = sum over i and t of (u(i, t) - before(t)) after(t)
 *
 * This takes `column`, which is u(., at), and the odds through PASS more bases of the read. Empty
 * rows above a target cancel exactly, so it does not matter how many a vector's lanes have. */
static Floats advance(DLanes *rows, int n_rows, ptrdiff_t stride, int lane, const DQuery *query,
                      int at, Floats *column, Floats odds)
{
    const float *steps[PASS];
    Floats before[PASS], u[PASS], ended[PASS];
    for (int k = 0; k < PASS; k++) {
        steps[k] = rows[query->codes[at + k] * stride] + lane;
        u[k] = before[k] = coarsely(query->before[at + k + 1]);
        ended[k] = before[k] * (float)-n_rows;
    }
    /* Each of u stays with its diagonal, and so in its register. One that leaves the last base
     * makes way for one that enters at the first. */
    for (Floats *end = column + n_rows; column < end; column += PASS) {
#pragma GCC unroll 6
        for (int row = 0; row < PASS; row++) {
            if (column + row == end)
                break;
            Floats leaving = u[PASS - 1 - row];
            u[PASS - 1 - row] = column[row];
            column[row] = leaving;
            for (int k = 0; k < PASS; k++) {
                Floats *own = &u[(k + PASS - 1 - row) % PASS];
                ended[k] += *own = fused(*own, load(steps[k] + row * D_LANES), before[k]);
            }
        }
        for (int k = 0; k < PASS; k++)
            steps[k] += PASS * D_LANES;
    }
    for (int k = 0; k < PASS; k++)
        odds += ended[k] * query->after[at + k + 1];
    return odds;
}

void KERNEL(d_forward)(const DPanel *panel, const DQuery *query, float *odds)
{
    DLanes *rows = panel->steps + (ptrdiff_t)query->rate * N_CODES * panel->n_rows;
    for (int first = 0; first < panel->n_targets; first += WIDTH) {
        Floats column[MAX_D_ROWS + PASS], sum = {0};
        int n_rows = panel->targets[first].most_rows;
        for (int row = 0; row < n_rows; row++)
            column[row] = coarsely(query->before[0]);
        for (int at = 0; at < query->len; at += PASS)
            sum = advance(rows + panel->end_row[first / D_LANES] - n_rows, n_rows, panel->n_rows,
                          first % D_LANES, query, at, column, sum);
        memcpy(odds + first, &sum, sizeof sum);
    }
}

/* v(i + 1, t + 1) = max(v(i, t), before(t)) + step(i, base t). Vectors find the best diagonal, and
 * then it alone is walked again. In lane k the target's base `shift` + k is beside the query's
 * first. */
DPlace KERNEL(d_viterbi)(const DPanel *panel, int target, const DQuery *query)
{
    int len = panel->targets[target].len;
    int16_t before[MAX_JUNCTION + D_LANES], after[MAX_JUNCTION + D_LANES];
    ptrdiff_t stride = D_DIAGONALS + len;
    const int16_t *units = panel->targets[target].units + query->rate * N_CODES * stride;
    int filled = 0; /* a whole vector at a time; the query is never empty */
    do {
        for (int at = filled; at < filled + D_LANES; at++) {
            before[at] = d_units(query->before[at]);
            after[at] = d_units(query->after[at + 1]);
        }
        filled += D_LANES;
    } while (filled < query->len);
    int32_t top = INT32_MIN; /* the units, above the lane's shift plus MAX_JUNCTION */
    for (int shift = 1 - query->len; shift < len; shift += D_DIAGONALS) {
        Lanes none = simde_mm256_set1_epi16(D_IMPOSSIBLE);
        Lanes reached[2] = {none, none}, ended[2] = {none, none};
        int end = MIN(query->len, len - shift);
        for (int at = MAX(1 - D_DIAGONALS - shift, 0); at < end; at++) {
            const int16_t *steps = units + query->codes[at] * stride + shift + at;
            for (int half = 0; half < 2; half++, steps += D_DIAGONALS / 2) {
                reached[half] = simde_mm256_add_epi16(
                    simde_mm256_max_epi16(reached[half], simde_mm256_set1_epi16(before[at])),
                    lanes_at(steps));
                ended[half] = simde_mm256_max_epi16(
                    ended[half],
                    simde_mm256_add_epi16(reached[half], simde_mm256_set1_epi16(after[at])));
            }
        }
        int16_t best[D_DIAGONALS];
        memcpy(best, ended, sizeof best);
        for (int k = 0; k < D_DIAGONALS; k++)
            top = MAX(top, best[k] * 1024 + shift + k + MAX_JUNCTION);
    }

    int diagonal = MAX_JUNCTION - (top & 1023), reached = D_IMPOSSIBLE, start = 0;
    for (int at = MAX(diagonal, 0);; at++) {
        start = before[at] > reached ? at : start;
        reached = MAX(reached, before[at]) + units[query->codes[at] * stride + at - diagonal];
        if (reached + after[at] == top >> 10)
            return (DPlace){start - diagonal, at + 1 - diagonal, diagonal, top >> 10};
    }
}

void KERNEL(convolve_lengths)(const float *odds, int first, int end, const float *lengths, int from,
                              int len, float *filled)
{
    for (int total = from; total <= len; total += D_LANES) {
        Floats sums[D_LANES / WIDTH] = {0};
        for (int n = first; n < MIN(end, total + D_LANES); n++)
            for (ptrdiff_t i = 0; i < D_LANES / WIDTH; i++)
                sums[i] += odds[n] * load(lengths + total - n + i * WIDTH);
        for (ptrdiff_t i = 0; i < D_LANES / WIDTH; i++)
            memcpy(filled + total + i * WIDTH, &sums[i], sizeof sums[i]);
    }
}
