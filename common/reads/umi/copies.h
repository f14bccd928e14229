/* The copies of one molecule: their alignment (copies.c) and their consensus (consensus.c). */
#ifndef IGSIEVE_READS_UMI_COPIES_H
#define IGSIEVE_READS_UMI_COPIES_H

#include "base/buf.h"
#include "base/kernel.h"
#include "reads/reads.h"

typedef struct {
    CalledBases called;              /* with READ_SLACK after each */
    size_t unread_start, unread_end; /* its unread run (seq/unread.h); both 0 if it has none */
    uint32_t count;                  /* of the reads that it stands for */
} CopyRead;

CopyRead copy_read(CalledBases called, uint32_t count);

enum { MAX_COPY_BLOCKS = 16 };

typedef struct {
    size_t in_read, in_model, length;
} CopyBlock;

typedef struct {
    size_t n_blocks;
    CopyBlock blocks[MAX_COPY_BLOCKS];
} CopyAlignment;

/* False if they are not copies, by the score of reads/reads.h; the alignment is then unfinished. */
bool align_copy(const CopyRead *model, const CopyRead *read, CopyAlignment *alignment);

typedef struct {
    size_t start, removed; /* bases of the model */
    Str added;
    uint64_t reads;
} ModelEdit;

/* Empty when zeroed; one for each thread. */
typedef struct {
    VEC(uint16_t) weights;
    VEC(ModelEdit) edits;
    Workspace *aligning;
    Buf model, bases, quality;
} ConsensusWork;

/* The consensus of a molecule's reads, the best first. It lasts until the next call. */
CalledBases consensus_call(ConsensusWork *work, const CopyRead *reads, size_t count);
/* For that consensus, if its first read has an unread run: takes the run out if the V gene shows
 * that the mates just meet, or overlap by too few bases to be merged. */
bool close_unread(ConsensusWork *work, const CopyRead *model, CalledBases *molecule);
void consensus_work_free(ConsensusWork *work);

/* copies_kernel.c: the inner loops. Every text has READ_SLACK after it. */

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
