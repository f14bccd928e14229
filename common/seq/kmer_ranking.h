/* Puts counted k-mers in order: the most frequent first, and ties alphabetical. */
#ifndef IGSIEVE_SEQ_KMER_RANKING_H
#define IGSIEVE_SEQ_KMER_RANKING_H

#include "base/mem.h"

#include <stdint.h>

/* Counts of k-mers, in alphabetical order. */
typedef struct {
    const uint32_t *counts;
    size_t len;
    const uint64_t *kmers; /* NULL: they are `first` and all that follow it */
    uint64_t first;
} KmerSlice;

typedef struct {
    size_t first, end; /* ranks */
    uint32_t count;
} KmerTie;

typedef struct {
    uint64_t *kmers;
    size_t len;
    VEC(KmerTie) ties;
} KmerRanking;

/* The slices follow each other alphabetically. At most `top` k-mers are kept, and none that has no
 * count. */
KmerRanking kmers_rank(const KmerSlice *slices, size_t n_slices, size_t top);
const KmerTie *kmer_ranking_tie(const KmerRanking *ranking, size_t rank);
void kmer_ranking_free(KmerRanking *ranking);

#endif
