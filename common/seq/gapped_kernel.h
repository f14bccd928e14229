/* Compares a read with its germline, 64 columns at a time. */
#ifndef IGSIEVE_SEQ_GAPPED_KERNEL_H
#define IGSIEVE_SEQ_GAPPED_KERNEL_H

#include "base/kernel.h"
#include "base/str.h"

#include <stdint.h>

enum { BLOCK_COLUMNS = 64 };

/* Bit i is column i of the block. Bits past the last column are 0. */
typedef struct {
    uint64_t differ;
    uint64_t read_base, germline_base; /* A, C, G or T */
    uint64_t blank;                    /* N or '.' in the read, or N in the germline */
    uint32_t compared, mismatches;     /* columns with a base in both; those of them that differ */
} ColumnBlock;

static inline size_t blocks_for(size_t columns)
{
    return (columns + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS;
}

/* Fills blocks_for(columns) blocks. Both texts need READ_SLACK. */
KERNEL_DECLARE(void, compare_columns,
               (const char *read, const char *germline, size_t columns, ColumnBlock *blocks));

#endif
