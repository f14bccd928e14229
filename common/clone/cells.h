/* Which cell a row is from. Barcodes recur between libraries, so the sample and subject are part of
 * a cell's name. */
#ifndef IGSIEVE_CLONE_CELLS_H
#define IGSIEVE_CLONE_CELLS_H

#include "base/dict.h"
#include "base/hash.h"
#include "io/table/table.h"

/* `library` has this many columns that may name a sample, and then two for the subject. */
enum { N_SAMPLE_COLUMNS = 3 };

typedef struct {
    int cell_id, library[N_SAMPLE_COLUMNS + 2];
} CellColumns;

static inline CellColumns find_cell_columns(Table *table)
{
    return (CellColumns){table_find(table, "cell_id"),
                         {table_find(table, "repertoire_id"), table_find(table, "sample_id"),
                          table_find(table, "sample"), table_find(table, "subject_id"),
                          table_find(table, "subject")}};
}

/* A hash of the cell's name, or 0 if the row has no cell_id. */
static inline uint64_t row_cell(const Row *row, const CellColumns *columns)
{
    Str barcode = row_text(row, columns->cell_id);
    if (barcode.len == 0)
        return 0;
    uint64_t hash = hash_bytes(barcode);
    for (size_t i = 0; i < COUNT_OF(columns->library); i++)
        hash = hash_combine(hash, hash_bytes(row_text(row, columns->library[i])));
    return hash | 1;
}

#endif
