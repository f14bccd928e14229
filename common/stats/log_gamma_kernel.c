/* The loops hold no call or branch, so that the compiler turns them into vector code. */
#include "stats/log_gamma_kernel.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

static const double STIRLING_FROM = 7; /* five terms of the series then leave 1e-12 */

typedef struct {
    double real, imaginary;
} Complex;

INLINE Complex times(Complex a, Complex b)
{
    return (Complex){a.real * b.real - a.imaginary * b.imaginary,
                     a.real * b.imaginary + a.imaginary * b.real};
}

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

INLINE Complex complex_log(Complex z)
{
    return (Complex){half_log(z.real * z.real + z.imaginary * z.imaginary), phase(z)};
}

/* ln Gamma(z) - (z - 1/2) ln z + z - ln(2 pi) / 2, given 1 / z. */
INLINE Complex stirling_series(Complex inverse)
{
    Complex square = times(inverse, inverse);
    Complex sum = {square.real * (1.0 / 1188) - 1.0 / 1680, square.imaginary * (1.0 / 1188)};
    sum = times(sum, square);
    sum = times((Complex){sum.real + 1.0 / 1260, sum.imaginary}, square);
    sum = times((Complex){sum.real - 1.0 / 360, sum.imaginary}, square);
    return times((Complex){sum.real + 1.0 / 12, sum.imaginary}, inverse);
}

/* Gamma(z) = Gamma(z + 1) / z. Takes off the factors' logarithm, and returns the raised shape. */
static double raise_shape(double shape, double count, const double *restrict y,
                          LinePoints *restrict sum)
{
    LinePoints product;
    for (int k = 0; k < LINE_POINTS; k++) {
        product.real[k] = 1;
        product.imaginary[k] = 0;
    }
    while (shape < STIRLING_FROM) {
        double inverse = 1 / shape++;
        for (int k = 0; k < LINE_POINTS; k++) {
            double real = product.real[k], slope = y[k] * inverse;
            product.real[k] -= product.imaginary[k] * slope;
            product.imaginary[k] += real * slope;
        }
    }
    for (int k = 0; k < LINE_POINTS; k++) {
        Complex factors = complex_log((Complex){product.real[k], product.imaginary[k]});
        sum->real[k] -= count * factors.real;
        sum->imaginary[k] -= count * factors.imaginary;
    }
    return shape;
}

void KERNEL(add_log_gamma)(double shape, double count, double first, double step, LinePoints *sum)
{
    double y[LINE_POINTS];
    for (int k = 0; k < LINE_POINTS; k++)
        y[k] = first + k * step;
    if (shape < STIRLING_FROM)
        shape = raise_shape(shape, count, y, sum);
    /* With z = shape + iy, the difference is (z - 1/2) ln(z / shape) + iy (ln shape - 1) plus that
     * of the series: no large terms cancel, so large counts stay accurate. */
    double inverse = 1 / shape, drift = 2 * half_log(shape) - 1;
    double series_at_shape = stirling_series((Complex){inverse, 0}).real;
    for (int k = 0; k < LINE_POINTS; k++) {
        double slope = y[k] * inverse, real_of_inverse = inverse / (1 + slope * slope);
        Complex lead = times((Complex){shape - 0.5, y[k]}, complex_log((Complex){1, slope}));
        Complex series = stirling_series((Complex){real_of_inverse, -slope * real_of_inverse});
        sum->real[k] += count * (lead.real + (series.real - series_at_shape));
        sum->imaginary[k] += count * (lead.imaginary + y[k] * drift + series.imaginary);
    }
}
