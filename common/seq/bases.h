/* Nucleotides: two-bit codes, IUPAC sets and complements. Either letter case; U is T. */
#ifndef IGSIEVE_SEQ_BASES_H
#define IGSIEVE_SEQ_BASES_H

#include "base/str.h"

#include <stdint.h>

enum { BASE_A, BASE_C, BASE_G, BASE_T, BASE_OTHER };

#define BASE_LETTERS "ACGTN"             /* by code */
#define IUPAC_LETTERS "-ACMGRSVTWYHKDBN" /* by set */

extern const uint8_t BASE_CODE_XOR_OTHER[256], BASE_SET[256];

static inline unsigned base_code(char letter)
{
    return BASE_CODE_XOR_OTHER[(unsigned char)letter] ^ (unsigned)BASE_OTHER;
}

enum { ANY_BASE = 15 }; /* the base_set() of N */

/* The bases that an IUPAC letter stands for, as bits 1 << code; 0 for a gap or a non-letter. */
static inline unsigned base_set(char letter)
{
    return BASE_SET[(unsigned char)letter];
}

static inline bool is_gap(char letter)
{
    return letter == '.' || letter == '-';
}

static inline unsigned code_complement(unsigned code)
{
    return code < BASE_OTHER ? BASE_T - code : code;
}

/* In upper case; anything but an IUPAC letter is returned as it is. */
char base_complement(char letter);

/* Each writes as many bytes as it is given, to room that lies apart from them. */
void reverse_complement(Str bases, char *out);
void reverse_text(Str text, char *out); /* for a read's qualities */

bool only_acgt(Str bases);
size_t remove_gaps(Str gapped, char *out); /* returns the length; `out` may be gapped.at */

#endif
