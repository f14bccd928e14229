/* Numbers to and from text, several times as fast as stdio and the same in every locale. */
#ifndef IGSIEVE_BASE_NUMBER_H
#define IGSIEVE_BASE_NUMBER_H

#include "base/buf.h"

#include <stdint.h>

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
