/* Makes one read of each pair of mates. reads/reads.h gives the score of an overlap. */
#ifndef IGSIEVE_READS_PAIRS_MATES_H
#define IGSIEVE_READS_PAIRS_MATES_H

#include "base/kernel.h"
#include "reads/reads.h"

enum { MAX_MATE = 2000, MAX_INDEX_FILES = 2 };

typedef enum {
    PAIR_MERGED,
    PAIR_JOINED, /* no overlap: the mates with an unread run (seq/unread.h) between them */
    PAIR_UNREAD, /* neither mate has a base */
    PAIR_DIMER,  /* the insert is shorter than READS.least_insert */
    PAIR_OUTCOMES
} PairOutcome;

typedef struct {
    PairOutcome outcome;
    CalledBases read; /* on the first mate's strand; it lasts until the merger's next pair */
    double score;     /* of the overlap, in nats */
} MergedPair;

typedef struct PairMerger PairMerger; /* one for each thread; release with free() */
KERNEL_DECLARE(PairMerger *, pair_merger_new, (void));

/* The mates are as sequenced, with at most MAX_MATE bases and READ_SLACK after them. */
KERNEL_DECLARE(MergedPair, pair_merge,
               (PairMerger * merger, CalledBases first, CalledBases second));

typedef struct {
    bool paired; /* false: a lone file held single reads, which were copied */
    uint64_t rows, outcomes[PAIR_OUTCOMES];
} MergeCounts;

/* `reads` names two files of mates, one file, or none for stdin. Writes the program's output. */
MergeCounts mates_merge(TextList reads, TextList indexes);

#endif
