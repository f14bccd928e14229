/* CIGAR strings, as AIRR tables have them: 20S3N120M6I170M. S and I are bases of the read alone, N
 * and D of the germline alone, and M, = and X of both. */
#ifndef IGSIEVE_SEQ_CIGAR_H
#define IGSIEVE_SEQ_CIGAR_H

#include "base/str.h"

typedef struct {
    size_t count; /* bases, at most INT32_MAX */
    char kind;    /* = and X are given as M */
} CigarOperation;

/* Takes the next operation off the front of `cigar`. False if there is none. */
static inline bool cigar_next(Str *cigar, CigarOperation *operation)
{
    size_t at = 0, count = 0;
    for (; at < cigar->len && ascii_digit(cigar->at[at]); at++)
        count = MIN(10 * count + (size_t)(cigar->at[at] - '0'), (size_t)INT32_MAX);
    if (at == cigar->len)
        return false;
    char kind = cigar->at[at];
    *operation = (CigarOperation){count, (char)(kind == '=' || kind == 'X' ? 'M' : kind)};
    *cigar = str_slice(*cigar, at + 1, cigar->len);
    return true;
}

#endif
