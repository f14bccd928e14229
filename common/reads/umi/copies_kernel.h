/* The inner loops of comparing and voting. Every text has READ_SLACK after it. */
#ifndef IGSIEVE_READS_UMI_COPIES_KERNEL_H
#define IGSIEVE_READS_UMI_COPIES_KERNEL_H

#include "base/kernel.h"
#include "reads/reads.h"

#include <stdint.h>

/* In these two, an N matches anything. */
KERNEL_DECLARE(size_t, matching_prefix, (const char *one, const char *other, size_t count));
KERNEL_DECLARE(size_t, count_differences, (const char *one, const char *other, size_t count));

/* A Bloom filter of the 8 bases that follow each AC of a read. Copies differ in few of its bits,
 * however they are shifted, and unrelated reads in about 40. */
typedef struct {
    uint64_t bits[2];
} ReadSketch;

KERNEL_DECLARE(ReadSketch, sketch_read, (Str bases));

static inline int sketch_distance(ReadSketch one, ReadSketch other)
{
    return __builtin_popcountll(one.bits[0] ^ other.bits[0]) +
           __builtin_popcountll(one.bits[1] ^ other.bits[1]);
}

enum { EVEN_ODDS = 3 }; /* Phred */

/* For each base, the summed weights of the reads that have it in each column: 20 log10 of the odds
 * that a read gives its base against any one other. They saturate. Each has READ_SLACK more. */
typedef struct {
    uint16_t *weights[4];
} BaseVotes;

/* Adds the bases from that column on. A base without a quality has `usual_phred`. If the read is
 * itself the consensus of `count` reads, a base of the best quality counts for them all. */
KERNEL_DECLARE(void, votes_add,
               (const BaseVotes *votes, size_t column, CalledBases read, int usual_phred,
                uint32_t count));
/* Each column's likeliest base, N where there is no vote, and its quality up to `best_phred`. */
KERNEL_DECLARE(void, votes_call,
               (const BaseVotes *votes, size_t columns, int best_phred, char *bases,
                char *quality));

#endif
