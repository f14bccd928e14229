/* The standard genetic code. A stop is '*'. */
#ifndef IGSIEVE_SEQ_CODONS_H
#define IGSIEVE_SEQ_CODONS_H

#include "seq/bases.h"

/* By 16 x first + 4 x second + third base code. */
#define AMINO_ACID_OF_CODON "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"

enum { NO_CODON = 64 }; /* unless the three letters are A, C, G or T */

static inline unsigned codon_number(const char *letters)
{
    unsigned first = base_code(letters[0]), second = base_code(letters[1]);
    unsigned third = base_code(letters[2]);
    return (first | second | third) < BASE_OTHER ? 16 * first + 4 * second + third : NO_CODON;
}

/* As codon_number(), from three base codes. */
static inline unsigned codon_of_codes(const uint8_t *codes)
{
    return (codes[0] | codes[1] | codes[2]) < BASE_OTHER ? 16U * codes[0] + 4U * codes[1] + codes[2]
                                                         : NO_CODON;
}

/* 'X' unless all three letters are A, C, G or T. */
static inline char translate_codon(const char *codon)
{
    unsigned number = codon_number(codon);
    return (char)(number == NO_CODON ? 'X' : AMINO_ACID_OF_CODON[number]);
}

/* Writes bases.len / 3 letters and returns that count. */
static inline size_t translate(Str bases, char *out)
{
    for (size_t i = 0; i < bases.len / 3; i++)
        out[i] = translate_codon(bases.at + 3 * i);
    return bases.len / 3;
}

bool has_stop_codon(Str sequence); /* in the frame of its first column; upper case */

#endif
