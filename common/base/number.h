/* Numbers to and from text, several times as fast as stdio and the same in every locale. */
#ifndef IGSIEVE_BASE_NUMBER_H
#define IGSIEVE_BASE_NUMBER_H

#include "base/buf.h"

#include <math.h>
#include <stdint.h>

enum { MAX_PRINTED = 32 }; /* bytes that writing one number may touch */

extern const char THREE_DIGITS[1001][4]; /* "000" to "999", and one to spare */
char *write_large_count(char *out, uint64_t value);

/* For rows of many numbers, the write_ functions go through a pointer, and return the end. */
static inline char *write_count(char *out, uint64_t value)
{
    if (value >= 1000)
        return write_large_count(out, value);
    size_t zeros = (size_t)(value < 100) + (value < 10);
    memcpy(out, (const char *)THREE_DIGITS + 4 * value + zeros, 4);
    return out + 3 - zeros;
}

/* With 0 to 4 decimal places, for a value under 1e14 in size. Halves round away from 0. */
static inline char *write_fixed(char *out, double value, unsigned places)
{
    static const unsigned UNITS[] = {1, 10, 100, 1000, 10000};
    uint64_t units = (uint64_t)(int64_t)(fabs(value) * UNITS[places] + 0.5);
    uint64_t decimals = units % UNITS[places] * UNITS[4 - places];
    *out = '-';
    out = write_count(out + ((value < 0) & (units > 0)), units / UNITS[places]);
    out[0] = '.';
    out[1] = (char)('0' + decimals / 1000);
    memcpy(out + 2, THREE_DIGITS[decimals % 1000], 4);
    return out + (places ? places + 1 : 0);
}

void buf_integer(Buf *buf, int64_t value);

/* As printf's %.*g, for 1 to 17 significant digits; 17 always reads back as the same double.
 * Up to 12 digits are fast, and may round a value within 1e-15 of a tie the other way. */
void buf_real(Buf *buf, double value, int digits);

typedef struct {
    double value;
    int digits;
} Real;

/* Each as buf_real() would write it, or nothing if it is not finite, and then `after`. For several
 * numbers this is faster. */
void buf_reals(Buf *buf, const Real *reals, size_t count, char after);

/* False unless all of `text` is a finite decimal number. An integer may be spelt 12.0 or 1e+05. */
bool parse_real(Str text, double *value);
bool parse_integer(Str text, int64_t *value);

#endif
