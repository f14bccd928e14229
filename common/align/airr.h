/* A rearrangement as the cells of an AIRR table. */
#ifndef IGSIEVE_ALIGN_AIRR_H
#define IGSIEVE_ALIGN_AIRR_H

#include "align/aligner.h"
#include "base/buf.h"

/* The names of the cells, ending with NULL; free() the list. `with_id` puts sequence_id first,
 * whose cell is the caller's to write. */
const char **airr_columns(bool with_id, bool with_constant);

void airr_cells(const Rearrangement *found, bool with_constant, Buf *out);

#endif
