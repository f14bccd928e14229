#include "shm/network/layer_kernel.h"

#include "base/mem.h"

#include <math.h>
#include <simde/x86/avx2.h>
#include <simde/x86/avx512/fmadd.h>
#include <simde/x86/fma.h>
#include <string.h>

/* A block of 64 inputs by 64 outputs fits the first-level cache, and its inputs one bit mask. */
enum { BLOCK = 64, BLOCK_VECTORS = BLOCK / FLOAT_LANES };

#define INLINE static inline __attribute__((always_inline))

typedef simde__m256 Floats;

INLINE uint64_t nonzero_bits(const float *values, size_t count)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i += FLOAT_LANES) {
        Floats differs = simde_mm256_cmp_ps(simde_mm256_loadu_ps(values + i),
                                            simde_mm256_setzero_ps(), SIMDE_CMP_NEQ_UQ);
        bits |= (uint64_t)simde_mm256_movemask_ps(differs) << i;
    }
    return count < BLOCK ? bits & ((1ULL << count) - 1) : bits;
}

/* For each set bit i, factors[i x factor_stride] times row i. */
typedef struct {
    uint64_t bits;
    const float *factors;
    size_t factor_stride;
    const float *rows;
    size_t row_stride;
} Terms;

/* `vectors` is a constant, so that the sums stay in registers. */
INLINE void add_terms_of(size_t vectors, Terms terms, size_t column, float *out)
{
    Floats sums[BLOCK_VECTORS];
    for (size_t v = 0; v < vectors; v++)
        sums[v] = simde_mm256_loadu_ps(out + column + v * FLOAT_LANES);
    for (uint64_t bits = terms.bits; bits; bits &= bits - 1) {
        size_t i = (size_t)__builtin_ctzll(bits);
        Floats factor = simde_mm256_set1_ps(terms.factors[i * terms.factor_stride]);
        const float *row = terms.rows + i * terms.row_stride + column;
        for (size_t v = 0; v < vectors; v++)
            sums[v] =
                simde_mm256_fmadd_ps(factor, simde_mm256_loadu_ps(row + v * FLOAT_LANES), sums[v]);
    }
    for (size_t v = 0; v < vectors; v++)
        simde_mm256_storeu_ps(out + column + v * FLOAT_LANES, sums[v]);
}

/* The same for a whole block, with AVX-512. Each lane is one output, so the sums are the same. */
INLINE void add_wide_terms(Terms terms, size_t column, float *out)
{
    typedef float Wide __attribute__((vector_size(64), aligned(4), may_alias));
    enum { VECTORS = BLOCK * sizeof(float) / sizeof(Wide) };
    Wide sums[VECTORS], *outputs = (Wide *)(out + column);
    for (size_t v = 0; v < VECTORS; v++)
        sums[v] = outputs[v];
    for (uint64_t bits = terms.bits; bits; bits &= bits - 1) {
        size_t i = (size_t)__builtin_ctzll(bits);
        Wide factor = terms.factors[i * terms.factor_stride] - (Wide){0};
        const Wide *row = (const Wide *)(terms.rows + i * terms.row_stride + column);
        for (size_t v = 0; v < VECTORS; v++)
            sums[v] = simde_mm512_fmadd_ps(factor, row[v], sums[v]);
    }
    for (size_t v = 0; v < VECTORS; v++)
        outputs[v] = sums[v];
}

INLINE void add_terms(Terms terms, size_t columns, float *out)
{
    size_t column = 0;
    for (; KERNEL_VECTOR_BYTES == 64 && column + BLOCK <= columns; column += BLOCK)
        add_wide_terms(terms, column, out);
    for (; column + BLOCK <= columns; column += BLOCK)
        add_terms_of(BLOCK_VECTORS, terms, column, out);
    for (; column + BLOCK / 2 <= columns; column += BLOCK / 2)
        add_terms_of(BLOCK_VECTORS / 2, terms, column, out);
    for (; column < columns; column += FLOAT_LANES)
        add_terms_of(1, terms, column, out);
}

void KERNEL(layer_forward)(Matrix inputs, Matrix weights, Matrix outputs)
{
    for (size_t first = 0; first < weights.rows; first += BLOCK) {
        size_t count = MIN(weights.rows - first, BLOCK);
        uint64_t active[MAX_BATCH_ROWS];
        for (size_t row = 0; row < inputs.rows; row++)
            active[row] = nonzero_bits(inputs.at + row * inputs.stride + first, count);
        for (size_t row = 0; row < inputs.rows; row++) {
            Terms terms = {active[row], inputs.at + row * inputs.stride + first, 1,
                           weights.at + first * weights.stride, weights.stride};
            add_terms(terms, weights.columns, outputs.at + row * outputs.stride);
        }
    }
}

/* Swaps the off-diagonal halves, then quarters, and so on, of a square of `side` bits. */
INLINE void transpose_bits(uint64_t *words, size_t side)
{
    uint64_t low = UINT32_MAX;
    for (size_t size = BLOCK / 2; size; size /= 2, low ^= low << size) {
        for (size_t first = 0; first + size < side; first += 2 * size) {
            for (size_t i = first; i < first + size; i++) {
                uint64_t change = (words[i] >> size ^ words[i + size]) & low;
                words[i] ^= change << size;
                words[i + size] ^= change;
            }
        }
    }
}

void KERNEL(layer_gradient)(Matrix inputs, Matrix deltas, Matrix gradient)
{
    for (size_t first = 0; first < gradient.rows; first += BLOCK) {
        size_t count = MIN(gradient.rows - first, BLOCK);
        uint64_t active[BLOCK] = {0};
        for (size_t row = 0; row < inputs.rows; row++)
            active[row] = nonzero_bits(inputs.at + row * inputs.stride + first, count);
        if (MAX(inputs.rows, count) <= BLOCK / 2)
            transpose_bits(active, BLOCK / 2);
        else
            transpose_bits(active, BLOCK);
        for (size_t i = 0; i < count; i++) {
            Terms terms = {active[i], inputs.at + first + i, inputs.stride, deltas.at,
                           deltas.stride};
            if (terms.bits)
                add_terms(terms, gradient.columns, gradient.at + (first + i) * gradient.stride);
        }
    }
}

INLINE float dot(const float *a, const float *b, size_t count)
{
    Floats sum = simde_mm256_setzero_ps();
    for (size_t i = 0; i < count; i += FLOAT_LANES)
        sum = simde_mm256_fmadd_ps(simde_mm256_loadu_ps(a + i), simde_mm256_loadu_ps(b + i), sum);
    simde__m128 half =
        simde_mm_add_ps(simde_mm256_castps256_ps128(sum), simde_mm256_extractf128_ps(sum, 1));
    half = simde_mm_add_ps(half, simde_mm_movehl_ps(half, half));
    return simde_mm_cvtss_f32(simde_mm_add_ss(half, simde_mm_movehdup_ps(half)));
}

INLINE void scale_by_dots(uint64_t bits, const float *restrict delta, const float *restrict rows,
                          size_t stride, size_t columns, float *restrict slopes)
{
    for (; bits; bits &= bits - 1) {
        size_t i = (size_t)__builtin_ctzll(bits);
        slopes[i] *= dot(delta, rows + i * stride, columns);
    }
}

void KERNEL(layer_backward)(Matrix deltas, Matrix weights, Matrix slopes)
{
    for (size_t first = 0; first < weights.rows; first += BLOCK) {
        size_t count = MIN(weights.rows - first, BLOCK);
        const float *block = weights.at + first * weights.stride;
        uint64_t active[MAX_BATCH_ROWS];
        for (size_t row = 0; row < deltas.rows; row++)
            active[row] = nonzero_bits(slopes.at + row * slopes.stride + first, count);
        for (size_t row = 0; row < deltas.rows; row++) {
            const float *delta = deltas.at + row * deltas.stride;
            float *out = slopes.at + row * slopes.stride + first;
            if (weights.columns == BLOCK) /* the published width; a constant unrolls the product */
                scale_by_dots(active[row], delta, block, weights.stride, BLOCK, out);
            else
                scale_by_dots(active[row], delta, block, weights.stride, weights.columns, out);
        }
    }
}

/* exp(x) - 1 for x <= 0, in a form that vectorises: a Taylor series at x / 32, doubled five times
 * by expm1(2y) = expm1(y) (expm1(y) + 2). The relative error is below 1e-6. */
INLINE float negative_expm1(float x)
{
    float y = MAX(x, -20.0F) / 32;
    float value = y * (1 + y * (0.5F + y * (1.0F / 6 + y * (1.0F / 24 + y * (1.0F / 120)))));
    for (int i = 0; i < 5; i++)
        value *= value + 2;
    return value;
}

INLINE float activation(Activation kind, float x)
{
    float below = kind == ACTIVATION_ELU ? negative_expm1(MIN(x, 0.0F)) : 0;
    return x > 0 ? x : below;
}

INLINE float slope_at_value(Activation kind, float value)
{
    float below = kind == ACTIVATION_ELU ? value + 1 : 0;
    return value > 0 ? 1 : below;
}

void KERNEL(activate)(Activation kind, float *values, size_t count)
{
    if (kind == ACTIVATION_RELU)
        for (size_t i = 0; i < count; i++)
            values[i] = activation(ACTIVATION_RELU, values[i]);
    else
        for (size_t i = 0; i < count; i++)
            values[i] = activation(ACTIVATION_ELU, values[i]);
}

/* The draws are a hash of a counter, which vectorises where a generator's sequence cannot. */
INLINE void drop(Activation kind, float dropout, uint32_t key, float *restrict values,
                 float *restrict slopes, uint32_t count)
{
    int32_t threshold = (int32_t)(dropout * 0x1p24F);
    float scale = 1 / (1 - dropout);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t draw = (key + i) * 2654435761U;
        draw = (draw ^ draw >> 15) * 2246822519U;
        draw = (draw ^ draw >> 13) * 3266489917U;
        float factor = (int32_t)(draw >> 8) >= threshold ? scale : 0;
        float value = activation(kind, values[i]);
        values[i] = factor * value;
        slopes[i] = factor * slope_at_value(kind, value);
    }
}

void KERNEL(activate_dropping)(Activation kind, float dropout, uint32_t key, float *values,
                               float *slopes, size_t count)
{
    if (kind == ACTIVATION_RELU)
        drop(ACTIVATION_RELU, dropout, key, values, slopes, (uint32_t)count);
    else
        drop(ACTIVATION_ELU, dropout, key, values, slopes, (uint32_t)count);
}

INLINE float mean_slope(Activation kind, float run, float from_value, float to_value)
{
    float secant = (to_value - from_value) / run, tangent = slope_at_value(kind, from_value);
    return fabsf(run) > 1e-5F ? secant : tangent;
}

INLINE void bend(Activation kind, const float *restrict start, const float *restrict end,
                 Matrix values, float *restrict bends)
{
    size_t steps = values.rows - 1;
    for (size_t first = 0; first < values.columns; first += BLOCK) {
        size_t count = MIN(values.columns - first, BLOCK);
        float run[BLOCK], sum[BLOCK], value[BLOCK], slope[BLOCK] = {0};
        for (size_t i = 0; i < count; i++) {
            sum[i] = start[first + i];
            run[i] = (end[first + i] - sum[i]) / (float)steps;
            values.at[first + i] = value[i] = activation(kind, sum[i]);
        }
        for (size_t step = 0; step < steps; step++) {
            float *restrict second = values.at + (step + 1) * values.stride + first;
            for (size_t i = 0; i < count; i++) {
                float next_sum = sum[i] + run[i], next_value = activation(kind, next_sum);
                float next_slope = mean_slope(kind, next_sum - sum[i], value[i], next_value);
                bends[step * values.stride + first + i] = next_slope - slope[i];
                second[i] = (next_slope - slope[i]) * run[i];
                sum[i] = next_sum;
                value[i] = next_value;
                slope[i] = next_slope;
            }
        }
    }
}

void KERNEL(activate_straight)(Activation kind, const float *start, const float *end, Matrix values,
                               float *bends)
{
    if (kind == ACTIVATION_RELU)
        bend(ACTIVATION_RELU, start, end, values, bends);
    else
        bend(ACTIVATION_ELU, start, end, values, bends);
}

void KERNEL(activate_along)(Activation kind, Matrix values, float *slopes)
{
    size_t count = values.rows * values.stride;
    memcpy(slopes, values.at, count * sizeof *slopes);
    KERNEL(activate)(kind, values.at, count);
    for (size_t first = 0; first + values.stride < count; first += values.stride) {
        float *restrict from = slopes + first;
        const float *restrict to = from + values.stride, *restrict value = values.at + first;
        for (size_t i = 0; i < values.columns; i++)
            from[i] = mean_slope(kind, to[i] - from[i], value[i], value[i + values.stride]);
    }
}

void KERNEL(rmsprop_step)(float *restrict weights, float *restrict gradient,
                          float *restrict mean_squares, size_t count, float rate, float kept)
{
    /* Idle weights would decay into subnormal numbers, which many processors handle slowly. */
    const float least = 1e-30F;
    for (size_t i = 0; i < count; i++) {
        float square = 0.9F * mean_squares[i] + 0.1F * gradient[i] * gradient[i] + least;
        float weight = kept * weights[i] - rate * gradient[i] / (sqrtf(square) + 1e-7F);
        weights[i] = fabsf(weight) > 1e-12F ? weight : 0;
        mean_squares[i] = square;
        gradient[i] = 0;
    }
}
