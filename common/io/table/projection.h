/* Copies an input row beside a filter's own cells. An added column that the input already has is
 * replaced where it stands. rows_extend() does this for most filters; use it directly to drop
 * columns or to write any number of rows for each one read:
 *
 *     size_t mark = projection_begin(projection, row, out);
 *     ... one cell for each added column ...
 *     projection_end(projection, row, out, mark);
 */
#ifndef IGSIEVE_IO_TABLE_PROJECTION_H
#define IGSIEVE_IO_TABLE_PROJECTION_H

#include "base/buf.h"
#include "io/table/table.h"

typedef struct Projection Projection;

/* `added` ends with NULL, and its names must outlive the projection. `drop` may be NULL. */
Projection *projection_new(Table *table, const char *const *added, bool (*drop)(Str name));
/* Writes just the columns of `list`, in its order. It is as "a,b,c?", where c may be missing and is
 * then empty. An input column for which `drop` is true counts as missing. */
Projection *projection_chosen(Table *table, const char *list, const char *const *added,
                              bool (*drop)(Str name));
bool is_chosen(const char *list, const char *name);
void projection_free(Projection *projection);

void projection_header(const Projection *projection, Buf *out);
size_t projection_begin(const Projection *projection, const Row *row, Buf *out);
void projection_end(const Projection *projection, const Row *row, Buf *out, size_t mark);

#endif
