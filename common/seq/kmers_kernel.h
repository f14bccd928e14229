/* The inner loop of seq/kmer_counter.c: letters to k-mers, a block at a time. */
#ifndef IGSIEVE_SEQ_KMERS_KERNEL_H
#define IGSIEVE_SEQ_KMERS_KERNEL_H

#include "base/kernel.h"

#include <stddef.h>
#include <stdint.h>

enum { KMER_BLOCK = 2048, KMER_SLACK = 72 };

/* Writes the k-mer at each of `size` (at most KMER_BLOCK) positions, and perhaps at more, for k up
 * to 12. KMER_SLACK bases must follow the text. False if a letter is not A, C, G or T. */
KERNEL_DECLARE(bool, encode_kmers,
               (const char *text, size_t size, unsigned k, uint32_t kmers[KMER_BLOCK]));

#endif
