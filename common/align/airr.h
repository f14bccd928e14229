/* A rearrangement as the cells of an AIRR table. */
#ifndef IGSIEVE_ALIGN_AIRR_H
#define IGSIEVE_ALIGN_AIRR_H

#include "align/aligner.h"
#include "base/buf.h"

/* The name of each cell from 0, then NULL. */
const char *airr_column(size_t cell, bool with_constant);

void airr_cells(const Rearrangement *found, bool with_constant, Buf *out);

#endif
