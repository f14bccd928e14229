/* Each shape is raised by Gamma(z) = Gamma(z + 1) / z until it is well above every |y| of the line.
 * There Taylor's series converges quickly:
 *
 *     ln Gamma(a + iy) - ln Gamma(a) = iy digamma(a) + sum over j >= 2 of (-iy)^j zeta(j, a) / j
 *
 * All terms add into one series and one product of factors, so none costs a complex logarithm. */
#include "stats/log_gamma_kernel.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { STIRLING_FROM = 7 };             /* five terms of its series then leave 1e-12 */
enum { SHAPE_OVER_Y = 3, POWERS = 20 }; /* j = 2 to 21 then leave 1e-13 of the shape */

enum { LANES = 4 };
typedef double Lanes __attribute__((vector_size(LANES * sizeof(double))));

typedef struct {
    double real, imaginary;
} Complex;

/* 1 + s / 3 + s^2 / 5 + ..., for |s| < 0.04: atanh(r) / r at s = r^2, atan(r) / r at s = -r^2. */
INLINE double odd_series(double s)
{
    double s2 = s * s, s4 = s2 * s2;
    double low = 1 + s * (1.0 / 3) + s2 * (1.0 / 5 + s * (1.0 / 7));
    double high = 1.0 / 9 + s * (1.0 / 11) + s2 * (1.0 / 13 + s * (1.0 / 15));
    return low + s4 * (high + s4 * (1.0 / 17));
}

/* Half of ln(x), for x = 2^exponent x mantissa with the mantissa within a factor sqrt(2) of 1. */
INLINE double half_log(double x)
{
    const uint64_t one = 0x3ff0000000000000, root_half = 0x3fe6a09e667f3bcd;
    const uint64_t two_to_52 = 0x4330000000000000;
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    uint64_t biased = (bits + (one - root_half)) >> 52;
    uint64_t mantissa_bits = bits + one - (biased << 52), exponent_bits = two_to_52 | biased;
    double mantissa = 0, exponent = 0;
    memcpy(&mantissa, &mantissa_bits, sizeof mantissa);
    memcpy(&exponent, &exponent_bits, sizeof exponent);
    double ratio = (mantissa - 1) / (mantissa + 1);
    return (exponent - (0x1p52 + 1023)) * (M_LN2 / 2) + ratio * odd_series(ratio * ratio);
}

/* Folds into the first octant, then measures from the nearest multiple of pi / 8. */
INLINE double phase(Complex z)
{
    double across = fabs(z.real), up = fabs(z.imaginary);
    double small = up < across ? up : across, large = up < across ? across : up;
    double tangent = small > 0.1989 * large ? M_SQRT2 - 1 : 0;
    double angle = small > 0.1989 * large ? M_PI / 8 : 0;
    tangent = small > 0.6682 * large ? 1 : tangent;
    angle = small > 0.6682 * large ? M_PI / 4 : angle;
    double ratio = (small - tangent * large) / (large + tangent * small);
    angle += ratio * odd_series(-ratio * ratio);
    angle = up < across ? angle : M_PI / 2 - angle;
    return copysign(z.real < 0 ? M_PI - angle : angle, z.imaginary);
}

/* For x >= STIRLING_FROM. */
INLINE double large_digamma(double x)
{
    double inverse = 1 / x, s = inverse * inverse;
    double series =
        1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s * (1.0 / 132))));
    return 2 * half_log(x) - inverse / 2 - s * series;
}

/* A product at each point. That of all terms is smaller than 1 / |characteristic function|, which
 * is sampled only until it is negligible, so it cannot overflow. */
typedef struct {
    Lanes real[LINE_POINTS / LANES], imaginary[LINE_POINTS / LANES];
} Product;

INLINE void set_to_one(Product *product)
{
    for (int i = 0; i < LINE_POINTS / LANES; i++) {
        product->real[i] = (Lanes){1, 1, 1, 1};
        product->imaginary[i] = (Lanes){0};
    }
}

/* Multiplies by 1 + i weight t / (shape + step) for each step. */
INLINE void multiply(Product *product, const Lanes *t, double weight, double shape, int steps)
{
    for (int step = 0; step < steps; step++) {
        double scale = weight / (shape + step);
        for (int i = 0; i < LINE_POINTS / LANES; i++) {
            Lanes real = product->real[i], slope = t[i] * scale;
            product->real[i] -= product->imaginary[i] * slope;
            product->imaginary[i] += real * slope;
        }
    }
}

static void take_off_logarithm(Product product, double count, LinePoints *sum)
{
    LinePoints points;
    memcpy(points.real, product.real, sizeof points.real);
    memcpy(points.imaginary, product.imaginary, sizeof points.imaginary);
    for (int k = 0; k < LINE_POINTS; k++) {
        Complex z = {points.real[k], points.imaginary[k]};
        sum->real[k] -= count * half_log(z.real * z.real + z.imaginary * z.imaginary);
        sum->imaginary[k] -= count * phase(z);
    }
}

/* Adds count y^j zeta(j, shape) for each j, by the formula of Euler and Maclaurin. */
INLINE void add_zetas(Lanes *sums, double shape, double count, double y)
{
    double inverse = 1 / shape, s = inverse * inverse, ratio = y * inverse, square = ratio * ratio;
    Lanes power = count * square * (Lanes){1, ratio, square, square * ratio};
#pragma GCC unroll 8 /* so that all that depends on j alone is a constant */
    for (int i = 0; i < POWERS / LANES; i++) {
        Lanes j = (Lanes){2, 3, 4, 5} + (double)(i * LANES);
        Lanes rising3 = j * (j + 1) * (j + 2), rising5 = rising3 * (j + 3) * (j + 4);
        Lanes rising7 = rising5 * (j + 5) * (j + 6), rising9 = rising7 * (j + 7) * (j + 8);
        Lanes series = rising7 / 1209600 - s * (rising9 / 47900160);
        series = j / 12 - s * (rising3 / 720 - s * (rising5 / 30240 - s * series));
        sums[i] += power * (shape * (1 / (j - 1)) + 0.5 + inverse * series);
        power *= square * square;
    }
}

/* Adds the sum over j of (-i ratio)^j sums(j) / j, where a point's ratio is its t over the last. */
static void add_series(const Lanes *sums, const double *ratio, LinePoints *restrict sum)
{
    double coefficients[POWERS];
    memcpy(coefficients, sums, sizeof coefficients);
    for (int i = 0; i < POWERS; i++)
        coefficients[i] /= i + 2;
    for (int k = 0; k < LINE_POINTS; k++) {
        double step = -ratio[k] * ratio[k], even = 0, odd = 0;
        for (int i = POWERS - 2; i >= 0; i -= 2) {
            even = (even + coefficients[i]) * step;
            odd = (odd + coefficients[i + 1]) * step;
        }
        sum->real[k] += even;
        sum->imaginary[k] -= odd * ratio[k];
    }
}

void KERNEL(sum_log_gamma)(const LogGammaTerm *terms, size_t count, Line line, LinePoints *sum)
{
    enum { RARE = 3 }; /* more copies are cheaper through a logarithm of their own */
    Lanes t[LINE_POINTS / LANES], zetas[POWERS / LANES] = {{0}};
    for (int i = 0; i < LINE_POINTS / LANES; i++)
        t[i] = line.first + ((Lanes){0, 1, 2, 3} + (double)(i * LANES)) * line.step;
    double last = line.first + (LINE_POINTS - 1) * line.step, drift = 0;
    Product shared;
    set_to_one(&shared);
    *sum = (LinePoints){0};
    for (const LogGammaTerm *term = terms; term < terms + count; term++) {
        double shape = term->shape + term->weight * line.tilt, y = term->weight * last;
        double wanted =
            SHAPE_OVER_Y * fabs(y) > STIRLING_FROM ? SHAPE_OVER_Y * fabs(y) : STIRLING_FROM;
        int steps = shape < wanted ? (int)(wanted - shape) + 1 : 0;
        if (term->count <= RARE) {
            for (int copy = 0; copy < (int)term->count; copy++)
                multiply(&shared, t, term->weight, shape, steps);
        } else if (steps) {
            Product own;
            set_to_one(&own);
            multiply(&own, t, term->weight, shape, steps);
            take_off_logarithm(own, term->count, sum);
        }
        drift += term->count * y * large_digamma(shape + steps);
        add_zetas(zetas, shape + steps, term->count, y);
    }
    take_off_logarithm(shared, 1, sum);
    double ratio[LINE_POINTS];
    for (int k = 0; k < LINE_POINTS; k++) {
        ratio[k] = (line.first + k * line.step) / last;
        sum->imaginary[k] += drift * ratio[k];
    }
    add_series(zetas, ratio, sum);
}

/* digamma(x) = digamma(x + 1) - 1 / x, with the fractions over one denominator. */
INLINE double digamma(double x)
{
    double top = 0, bottom = 1;
    for (int step = 0; step < STIRLING_FROM; step++) {
        top = top * x + bottom;
        bottom *= x++;
    }
    return large_digamma(x) - top / bottom;
}

double KERNEL(sum_digamma)(const LogGammaTerm *terms, size_t count, double tilt)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total +=
            terms[i].count * terms[i].weight * digamma(terms[i].shape + terms[i].weight * tilt);
    return total;
}
