#include "base/number.h"

#include <endian.h>
#include <math.h>

enum { EXACT_POWERS = 22, FAST_DIGITS = 12, MAX_NUMBER_TEXT = 400 };

static const double POWER_OF_TEN[EXACT_POWERS + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
static const double LARGEST_EXACT_INTEGER = 9007199254740992.0; /* 2^53 */

#define TEN(prefix)                                                                                \
    prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5", prefix "6",            \
        prefix "7", prefix "8", prefix "9"
#define HUNDRED(prefix)                                                                            \
    TEN(prefix "0"), TEN(prefix "1"), TEN(prefix "2"), TEN(prefix "3"), TEN(prefix "4"),           \
        TEN(prefix "5"), TEN(prefix "6"), TEN(prefix "7"), TEN(prefix "8"), TEN(prefix "9")
const char THREE_DIGITS[1001][4] = {HUNDRED("0"), HUNDRED("1"), HUNDRED("2"), HUNDRED("3"),
                                    HUNDRED("4"), HUNDRED("5"), HUNDRED("6"), HUNDRED("7"),
                                    HUNDRED("8"), HUNDRED("9")};

/* Digits are handled eight at a time, as the bytes of a word with the first digit lowest. */
enum { WORD_DIGITS = 8, WORD_LIMIT = 100000000 };
static const uint64_t ZEROS = 0x3030303030303030;

/* Of a value below WORD_LIMIT: each step halves every field, dividing by a multiplication. */
static inline uint64_t digits_of(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

static inline uint64_t value_of(uint64_t digits)
{
    uint64_t twos = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    uint64_t fours = (twos * 100 + (twos >> 16)) & 0x0000ffff0000ffff;
    return (fours * 10000 + (fours >> 32)) & 0xffffffff;
}

static inline void put_word(char *out, uint64_t digits)
{
    uint64_t text = htole64(digits | ZEROS);
    memcpy(out, &text, sizeof text);
}

/* Returns the end. It may write a word beyond it. */
static inline char *put_integer(char *out, uint64_t value)
{
    uint32_t words[3];
    int count = 0;
    for (; value >= WORD_LIMIT; value /= WORD_LIMIT)
        words[count++] = (uint32_t)(value % WORD_LIMIT);
    uint64_t digits = digits_of((uint32_t)value);
    int leading_zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    put_word(out, digits >> 8 * leading_zeros);
    for (out += WORD_DIGITS - leading_zeros; count > 0; out += WORD_DIGITS)
        put_word(out, digits_of(words[--count]));
    return out;
}

char *write_large_count(char *out, uint64_t value)
{
    return put_integer(out, value);
}

void buf_integer(Buf *buf, int64_t value)
{
    char *out = buf_room(buf, MAX_PRINTED);
    *out = '-';
    out = write_count(out + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
    buf->len = (size_t)(out - buf->at);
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
        put_integer(out, mantissa);
    } else {
        put_integer(out + 1, mantissa);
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
        *out++ = (char)('0' + abs(exponent) / 10);
        *out++ = (char)('0' + abs(exponent) % 10);
    }
    return out;
}

/* A value's size as d.ddd x 10^exponent. The mantissa is 0 where that cannot be found quickly. */
typedef struct {
    uint64_t mantissa;
    int exponent;
} Decimal;

static inline Decimal decimal_of(double value, int digits)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    /* floor(log10(2) x the binary exponent): the decimal exponent, or one below it. */
    int exponent = (int)(((bits >> 52 & 0x7ff) * 315653 + 96517381) >> 20) - 400;
    if (digits > FAST_DIGITS || abs(digits - 1 - exponent) >= EXACT_POWERS)
        return (Decimal){0};
    exponent +=
        times_power_of_ten(fabs(value), digits - 1 - exponent) >= POWER_OF_TEN[digits] - 0.5;
    double scaled = times_power_of_ten(fabs(value), digits - 1 - exponent);
    double rounded = scaled + LARGEST_EXACT_INTEGER / 2 - LARGEST_EXACT_INTEGER / 2;
    return (Decimal){(uint64_t)(int64_t)rounded, exponent};
}

static inline bool is_short(int digits, int exponent)
{
    return digits < WORD_DIGITS && exponent >= -4 && exponent < digits;
}

/* Nearly every cell has under a word of digits and no exponent. It is then two words of digits
 * with a point written between them. Returns the end. */
static inline char *put_short_decimal(char *out, uint64_t padded, int digits, int exponent)
{
    uint64_t word = padded >> 8 * (WORD_DIGITS - digits);
    int significant = WORD_DIGITS - __builtin_clzll(word) / 8;
    int whole = MAX(exponent + 1, 0), point = MAX(whole, 1), fraction = point + whole - exponent;
    put_word(out, word & -(uint64_t)(whole > 0));
    out[point] = '.';
    put_word(out + fraction, word >> 8 * whole);
    return out + (significant > whole ? fraction + significant - whole : point);
}

void buf_real(Buf *buf, double value, int digits)
{
    Decimal decimal = decimal_of(value, digits);
    if (value == 0) {
        buf_char(buf, '0');
    } else if (decimal.mantissa == 0) {
        buf_printf(buf, "%.*g", digits, value);
    } else {
        char *out = buf_room(buf, MAX_PRINTED);
        *out = '-';
        out += value < 0;
        out = is_short(digits, decimal.exponent)
                  ? put_short_decimal(out, digits_of((uint32_t)decimal.mantissa), digits,
                                      decimal.exponent)
                  : put_decimal(out, decimal.mantissa, digits, decimal.exponent);
        buf->len = (size_t)(out - buf->at);
    }
}

/* One number is a long chain of steps that wait for each other. Taking a batch through each step
 * in turn lets the processor overlap them. */
void buf_reals(Buf *buf, const Real *reals, size_t count, char after)
{
    enum { BATCH = 8 };
    for (size_t size = 0; count > 0; count -= size, reals += size) {
        size = MIN(count, BATCH);
        uint32_t mantissas[BATCH];
        int exponents[BATCH];
        uint64_t words[BATCH];
        for (size_t i = 0; i < size; i++) {
            Decimal decimal = decimal_of(reals[i].value, reals[i].digits);
            exponents[i] = decimal.exponent;
            mantissas[i] = (uint32_t)decimal.mantissa;
        }
        for (size_t i = 0; i < size; i++)
            words[i] = digits_of(mantissas[i]);
        char *out = buf_room(buf, (size_t)BATCH * MAX_PRINTED);
        for (size_t i = 0; i < size; i++) {
            int digits = reals[i].digits;
            if (mantissas[i] && is_short(digits, exponents[i])) {
                *out = '-';
                out = put_short_decimal(out + (reals[i].value < 0), words[i], digits, exponents[i]);
            } else if (isfinite(reals[i].value)) {
                buf->len = (size_t)(out - buf->at);
                buf_real(buf, reals[i].value, digits);
                out = buf_room(buf, (size_t)BATCH * MAX_PRINTED);
            }
            *out++ = after;
        }
        buf->len = (size_t)(out - buf->at);
    }
}

static bool parse_with_strtod(Str text, double *value)
{
    char copy[MAX_NUMBER_TEXT + 1], *end = NULL;
    if (text.len > MAX_NUMBER_TEXT)
        return false;
    memcpy(copy, text.at, text.len);
    copy[text.len] = '\0';
    double read = strtod(copy, &end);
    if (end != copy + text.len || strspn(copy, "0123456789+-.eE") != text.len || !isfinite(read))
        return false;
    *value = read;
    return true;
}

/* The last `count` bytes of a text of at least four, as digits. False if one is not a digit. */
static inline bool last_digits(Str text, size_t count, uint64_t *digits)
{
    size_t span = MIN(text.len, WORD_DIGITS);
    uint32_t first = 0, last = 0;
    memcpy(&first, text.at + text.len - span, sizeof first);
    memcpy(&last, text.at + text.len - sizeof last, sizeof last);
    uint64_t word = (uint64_t)le32toh(first) << 8 * (WORD_DIGITS - span) | (uint64_t)le32toh(last)
                                                                               << 32;
    *digits = (word ^ ZEROS) & ~UINT64_C(0) << 8 * (WORD_DIGITS - count);
    return ((*digits | (*digits + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0) == 0;
}

bool parse_real(Str text, double *value)
{
    if (text.len == 0)
        return false;
    const char *c = text.at + (text.at[0] == '-'), *end = text.at + text.len;
    uint64_t mantissa = 0, word = 0;
    size_t digits = 0, decimals = 0;
    for (; c < end && ascii_digit(*c); c++, digits++)
        mantissa = 10 * mantissa + (uint64_t)(*c - '0');
    if (c < end && *c == '.') {
        decimals = (size_t)(end - ++c);
        size_t at_once = text.len < 4 ? 0 : MIN(decimals, WORD_DIGITS);
        for (; c < end - at_once && ascii_digit(*c); c++)
            mantissa = 10 * mantissa + (uint64_t)(*c - '0');
        if (at_once && last_digits(text, at_once, &word)) {
            mantissa = mantissa * (uint64_t)(int64_t)POWER_OF_TEN[at_once] + value_of(word);
            c += at_once;
        }
    }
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
