/* The copies of one molecule: their alignment (copies.c) and their consensus (consensus.c). */
#ifndef IGSIEVE_READS_UMI_COPIES_H
#define IGSIEVE_READS_UMI_COPIES_H

#include "base/buf.h"
#include "reads/umi/copies_kernel.h"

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

#endif
