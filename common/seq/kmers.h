/* K-mers as numbers: two bits a base, the first base highest, so that they sort as their text. */
#ifndef IGSIEVE_SEQ_KMERS_H
#define IGSIEVE_SEQ_KMERS_H

#include "seq/bases.h"

enum { MAX_KMER = 31 };

static inline uint64_t kmer_mask(unsigned k)
{
    return ((uint64_t)1 << 2 * k) - 1;
}

/* Writes k letters. */
static inline void kmer_text(uint64_t kmer, unsigned k, char *out)
{
    static const char PAIRS[] = "AAACAGATCACCCGCTGAGCGGGTTATCTGTT";
    for (; k >= 2; k -= 2, kmer >>= 4)
        memcpy(out + k - 2, PAIRS + 2 * (kmer & 15), 2);
    if (k)
        out[0] = BASE_LETTERS[kmer & 3];
}

#endif
