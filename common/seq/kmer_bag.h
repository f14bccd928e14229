/* Counts k-mers that are too long for a counter each, by sorting them in batches. */
#ifndef IGSIEVE_SEQ_KMER_BAG_H
#define IGSIEVE_SEQ_KMER_BAG_H

#include "base/mem.h"

#include <stdint.h>

/* Empty when zeroed. */
typedef struct {
    VEC(uint64_t) pending; /* as they came */
    uint64_t *kmers;       /* distinct and in order */
    uint32_t *counts;
    size_t len;
} KmerBag;

/* Moves the pending k-mers, which differ only in their lowest `bits`, among the counted ones. */
void kmer_bag_settle(KmerBag *bag, unsigned bits);

/* A batch at least as long as the counted ones keeps the time linear. */
static inline void kmer_bag_add(KmerBag *bag, uint64_t kmer, unsigned bits)
{
    enum { LEAST_BATCH = 1 << 14 };
    if (bag->pending.len == bag->pending.cap && bag->pending.len >= MAX(LEAST_BATCH, bag->len))
        kmer_bag_settle(bag, bits);
    vec_push(&bag->pending, kmer);
}

void kmer_bag_absorb(KmerBag *bag, KmerBag *other); /* both settled; empties `other` */
void kmer_bag_free(KmerBag *bag);

#endif
