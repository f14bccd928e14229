/* Inside the reader: the cells that a dialect's rules make. */
#ifndef IGSIEVE_IO_DIALECT_DERIVE_H
#define IGSIEVE_IO_DIALECT_DERIVE_H

#include "io/table/reader/input.h"

/* Empties the cells that hold one of the dialect's own null words. */
void derive_nulls(const Dialect *dialect, Str *cells, size_t count);

/* The column's value, from the file's own `cells`. Numbers of rows are left for derive_numbers(),
 * which needs the chunk's place in the table. */
Str derive_cell(Chunk *chunk, const InputColumn *column, const Str *cells);
void derive_numbers(Chunk *chunk, const InputColumn *column, size_t slot);

/* The cell in the name of one of Cell Ranger's contigs, BARCODE-1_contig_2, or nothing. */
Str cell_of_contig(Str name);

#endif
