/* Inside the reader: respells a chunk's cells as AIRR has them. */
#ifndef IGSIEVE_IO_TABLE_READER_CLEAN_H
#define IGSIEVE_IO_TABLE_READER_CLEAN_H

#include "base/kernel.h"
#include "base/sort.h"
#include "io/dialect/schema.h"
#include "io/table/reader/chunk.h"

typedef struct {
    Kind kind;
    bool used;
    /* In a short sequence "NA" may be two letters, and not a null. This column tells which: it has
     * the sequence's length, or the bases that a translation or the qualities belong to. */
    int related;
} ColumnUse;

/* A cell that is not of its column's kind becomes the chunk's problem, and ends its rows. */
void clean_rows(Chunk *chunk, const ColumnUse *uses, size_t width);

/* Its two halves. `by_kind` lists the columns that are used. */
KERNEL_DECLARE(void, clean_unless_plain, (Chunk * chunk, const ColumnUse *uses, Bins by_kind));
void clean_cell(Chunk *chunk, Row *row, int column, const ColumnUse *use);

#endif
