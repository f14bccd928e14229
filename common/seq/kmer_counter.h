/* Counts the k-mers of one strand that hold only A, C, G and T, and ranks them: the most frequent
 * first, and ties alphabetical. Give each thread its own counter. */
#ifndef IGSIEVE_SEQ_KMER_COUNTER_H
#define IGSIEVE_SEQ_KMER_COUNTER_H

#include "seq/kmers.h"

typedef struct KmerCounter KmerCounter;

KmerCounter *kmer_counter_new(unsigned k);
/* Reads up to READ_SLACK bytes past each sequence. */
void kmer_counter_add(KmerCounter *counter, const Str *sequences, size_t count);

typedef struct {
    size_t first, end; /* ranks */
    uint32_t count;
} KmerTie;

typedef struct {
    uint64_t *kmers;
    size_t len;
    VEC(KmerTie) ties;
} KmerRanking;

/* Sums the counters, of which there is at least one, ranks as far as `top`, and frees them. */
KmerRanking kmer_counters_rank(KmerCounter **counters, size_t n_counters, size_t top);
const KmerTie *kmer_ranking_tie(const KmerRanking *ranking, size_t rank);
void kmer_ranking_free(KmerRanking *ranking);

#endif
