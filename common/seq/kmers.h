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

typedef struct {
    uint64_t kmer, count;
} KmerCount;

/* Counts the k-mers of one strand that hold only A, C, G and T. Give each thread its own. */
typedef struct KmerCounter KmerCounter;

KmerCounter *kmer_counter_new(unsigned k);
void kmer_counter_add(KmerCounter *counter, const Str *sequences, size_t count);
void kmer_counter_absorb(KmerCounter *counter, KmerCounter *other); /* frees `other` */

/* After the counting: ranks the k-mers, most frequent first and ties in alphabetical order, as far
 * as `top`. Returns how many kmer_counter_at() can give. */
size_t kmer_counter_rank(KmerCounter *counter, size_t top);
KmerCount kmer_counter_at(const KmerCounter *counter, size_t rank);

void kmer_counter_free(KmerCounter *counter);

#endif
