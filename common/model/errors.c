#include "model/errors.h"

#include <math.h>

const ErrorRates ERROR_RATES = {
    /* 20 cycles of KAPA HiFi, a usual polymerase for these libraries, at 1.4e-5 a cycle (Shagin et
     * al. 2017, Sci Rep 7:2718, table 1). Phusion makes half as many, and Taq three times. */
    .copying = 3e-4,
    /* That, and misreadings at a mean chance of Q28: a round figure for merged Illumina pairs. */
    .without_quality = 2e-3,
};

const float MISREAD_CHANCES[MAX_PHRED + 1] = {
    0.75F,      0.75F,      0.631F,     0.5012F,    0.3981F,    0.3162F,    0.2512F,    0.1995F,
    0.1585F,    0.1259F,    0.1F,       0.07943F,   0.0631F,    0.05012F,   0.03981F,   0.03162F,
    0.02512F,   0.01995F,   0.01585F,   0.01259F,   0.01F,      0.007943F,  0.00631F,   0.005012F,
    0.003981F,  0.003162F,  0.002512F,  0.001995F,  0.001585F,  0.001259F,  0.001F,     0.0007943F,
    0.000631F,  0.0005012F, 0.0003981F, 0.0003162F, 0.0002512F, 0.0001995F, 0.0001585F, 0.0001259F,
    0.0001F,    7.943e-05F, 6.31e-05F,  5.012e-05F, 3.981e-05F, 3.162e-05F, 2.512e-05F, 1.995e-05F,
    1.585e-05F, 1.259e-05F, 1e-05F,     7.943e-06F, 6.31e-06F,  5.012e-06F, 3.981e-06F, 3.162e-06F,
    2.512e-06F, 1.995e-06F, 1.585e-06F, 1.259e-06F, 1e-06F,     7.943e-07F, 6.31e-07F,  5.012e-07F,
    3.981e-07F, 3.162e-07F, 2.512e-07F, 1.995e-07F, 1.585e-07F, 1.259e-07F, 1e-07F,     7.943e-08F,
    6.31e-08F,  5.012e-08F, 3.981e-08F, 3.162e-08F, 2.512e-08F, 1.995e-08F, 1.585e-08F, 1.259e-08F,
    1e-08F,     7.943e-09F, 6.31e-09F,  5.012e-09F, 3.981e-09F, 3.162e-09F, 2.512e-09F, 1.995e-09F,
    1.585e-09F, 1.259e-09F, 1e-09F,     7.943e-10F, 6.31e-10F,  5.012e-10F};

double expected_errors(Str bases, Str quality)
{
    double sum = 0;
    for (size_t i = 0; i < bases.len; i++)
        if (bases.at[i] != 'N')
            sum += quality.len ? error_chance(quality.at[i]) : ERROR_RATES.without_quality;
    return sum;
}

char usual_quality(void)
{
    return (char)(PHRED_OFFSET + lround(-10 * log10(ERROR_RATES.without_quality)));
}
