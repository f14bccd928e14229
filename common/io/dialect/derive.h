/* The cells that a dialect's rules make. */
#ifndef IGSIEVE_IO_DIALECT_DERIVE_H
#define IGSIEVE_IO_DIALECT_DERIVE_H

#include "base/buf.h"
#include "io/dialect/rules.h"
#include "io/dialect/spelling.h"

/* Empties the cells that hold one of the dialect's own null words. */
void derive_nulls(const Dialect *dialect, Str *cells, size_t count);

/* Appends what the rule makes of the cells of its MAX_SOURCES sources, of which nulls are empty.
 * The numbers of rows are the reader's to give. */
void derive_value(const Rule *rule, const Str *source, const Conventions *conventions, Buf *out);

/* The cell in the name of one of Cell Ranger's contigs, BARCODE-1_contig_2, or nothing. */
Str cell_of_contig(Str name);

#endif
