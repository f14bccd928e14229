/* Reads the files of a run in step, and writes a row for each cluster. Each file is read by one
 * thread at a time, but different files, and the work on what was read, go on at once. */
#ifndef IGSIEVE_READS_PAIRS_MATES_H
#define IGSIEVE_READS_PAIRS_MATES_H

#include "reads/pairs/merge_kernel.h"

enum { MAX_INDEX_FILES = 2 };

typedef struct {
    bool paired; /* false: a lone file held single reads, which were copied */
    uint64_t rows, outcomes[PAIR_OUTCOMES];
} MergeCounts;

/* `reads` names two files of mates, one file, or none for stdin. Writes the program's output. */
MergeCounts mates_merge(TextList reads, TextList indexes);

#endif
