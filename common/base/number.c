#include "base/number.h"

#include <math.h>

enum { EXACT_POWERS = 22, FAST_DIGITS = 12, MAX_NUMBER_TEXT = 400 };

static const double POWER_OF_TEN[EXACT_POWERS + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
static const double LARGEST_EXACT_INTEGER = 9007199254740992.0; /* 2^53 */

static const char DIGIT_PAIRS[] = "00010203040506070809101112131415161718192021222324"
                                  "25262728293031323334353637383940414243444546474849"
                                  "50515253545556575859606162636465666768697071727374"
                                  "75767778798081828384858687888990919293949596979899";

/* Writes the last `count` digits of `value`. */
static inline void put_digits(char *out, uint64_t value, int count)
{
    for (; count >= 2; count -= 2, value /= 100)
        memcpy(out + count - 2, DIGIT_PAIRS + 2 * (value % 100), 2);
    if (count)
        out[0] = (char)('0' + value % 10);
}

void buf_integer(Buf *buf, int64_t value)
{
    char *out = buf_room(buf, 20);
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    *out = '-';
    out += value < 0;
    int count = 1 + (magnitude >= 10) + (magnitude >= 100);
    for (uint64_t rest = magnitude / 1000; rest; rest /= 10)
        count++;
    put_digits(out, magnitude, count);
    buf->len = (size_t)(out + count - buf->at);
}

static inline double times_power_of_ten(double value, int power)
{
    return power < 0 ? value / POWER_OF_TEN[-power] : value * POWER_OF_TEN[power];
}

/* Lays out d.ddd x 10^exponent as %g does. */
static char *put_decimal(char *out, uint64_t mantissa, int digits, int exponent)
{
    bool scientific = exponent < -4 || exponent >= digits;
    if (!scientific && exponent < 0) {
        memset(out, '0', 5);
        out[1] = '.';
        out += 1 - exponent;
        put_digits(out, mantissa, digits);
    } else {
        put_digits(out + 1, mantissa, digits);
        int whole = scientific ? 1 : exponent + 1;
        for (int i = 0; i < whole; i++)
            out[i] = out[i + 1];
        out[whole] = '.';
        out++;
    }
    out += digits;
    while (out[-1] == '0')
        out--;
    out -= out[-1] == '.';
    if (scientific) {
        *out++ = 'e';
        *out++ = exponent < 0 ? '-' : '+';
        put_digits(out, (uint64_t)abs(exponent), 2);
        out += 2;
    }
    return out;
}

void buf_real(Buf *buf, double value, int digits)
{
    if (value == 0) {
        buf_char(buf, '0');
        return;
    }
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    /* floor(log10(2) x the binary exponent): the decimal exponent, or one below it. */
    int exponent = (int)(((bits >> 52 & 0x7ff) * 315653 + 96517381) >> 20) - 400;
    if (digits > FAST_DIGITS || abs(digits - 1 - exponent) >= EXACT_POWERS) {
        buf_printf(buf, "%.*g", digits, value);
        return;
    }
    double scaled = times_power_of_ten(fabs(value), digits - 1 - exponent);
    if (scaled >= POWER_OF_TEN[digits] - 0.5)
        scaled = times_power_of_ten(fabs(value), digits - 1 - ++exponent);
    double rounded = scaled + LARGEST_EXACT_INTEGER / 2 - LARGEST_EXACT_INTEGER / 2;
    char *out = buf_room(buf, 32);
    *out = '-';
    out = put_decimal(out + (value < 0), (uint64_t)(int64_t)rounded, digits, exponent);
    buf->len = (size_t)(out - buf->at);
}

static bool parse_with_strtod(Str text, double *value)
{
    char copy[MAX_NUMBER_TEXT + 1], *end = NULL;
    if (text.len > MAX_NUMBER_TEXT)
        return false;
    memcpy(copy, text.at, text.len);
    copy[text.len] = '\0';
    *value = strtod(copy, &end);
    return end == copy + text.len && strspn(copy, "0123456789+-.eE") == text.len &&
           isfinite(*value);
}

bool parse_real(Str text, double *value)
{
    if (text.len == 0)
        return false;
    const char *c = text.at + (text.at[0] == '-'), *end = text.at + text.len;
    uint64_t mantissa = 0;
    int digits = 0, decimals = 0;
    for (; c < end && ascii_digit(*c); c++, digits++)
        mantissa = 10 * mantissa + (uint64_t)(*c - '0');
    if (c < end && *c == '.')
        for (c++; c < end && ascii_digit(*c); c++, decimals++)
            mantissa = 10 * mantissa + (uint64_t)(*c - '0');
    /* An exact integer over an exact power of ten is correctly rounded (Clinger 1990). */
    if (c != end || digits + decimals == 0 || digits + decimals > 15)
        return parse_with_strtod(text, value);
    double magnitude = (double)(int64_t)mantissa / POWER_OF_TEN[decimals];
    *value = text.at[0] == '-' ? -magnitude : magnitude;
    return true;
}

bool parse_integer(Str text, int64_t *value)
{
    size_t i = 0;
    int64_t plain = 0;
    for (; i < MIN(text.len, 18) && ascii_digit(text.at[i]); i++)
        plain = 10 * plain + (text.at[i] - '0');
    if (i > 0 && i == text.len) {
        *value = plain;
        return true;
    }
    double real = 0;
    if (!parse_real(text, &real) || fabs(real) > LARGEST_EXACT_INTEGER || real != floor(real))
        return false;
    *value = (int64_t)real;
    return true;
}
