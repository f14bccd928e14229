/* The standard genetic code. A stop is '*'. */
#ifndef IGSIEVE_SEQ_CODONS_H
#define IGSIEVE_SEQ_CODONS_H

#include "seq/bases.h"

/* By 16 x first + 4 x second + third base code. */
#define AMINO_ACID_OF_CODON "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"

/* 'X' unless all three letters are A, C, G or T. */
static inline char translate_codon(const char *codon)
{
    unsigned first = base_code(codon[0]), second = base_code(codon[1]), third = base_code(codon[2]);
    if ((first | second | third) >= BASE_OTHER)
        return 'X';
    return AMINO_ACID_OF_CODON[16 * first + 4 * second + third];
}

/* Writes bases.len / 3 letters and returns that count. */
static inline size_t translate(Str bases, char *out)
{
    for (size_t i = 0; i < bases.len / 3; i++)
        out[i] = translate_codon(bases.at + 3 * i);
    return bases.len / 3;
}

#endif
