/* Which region each column of an IMGT-gapped alignment belongs to. Columns are 0-based. */
#ifndef IGSIEVE_SELECTION_COUNTS_REGIONS_H
#define IGSIEVE_SELECTION_COUNTS_REGIONS_H

#include "base/dict.h"

enum { MAX_ALIGNED_COLUMNS = 3000, MAX_REGIONS = 1000 };

typedef struct {
    Dict names;           /* in lower case. The number names.keys.len stands for no region */
    size_t fixed_columns; /* whole codons */
    uint16_t of_column[MAX_ALIGNED_COLUMNS];   /* past the fixed columns, FWR4 or none */
    uint16_t stretch_end[MAX_ALIGNED_COLUMNS]; /* the next column at which of_column changes */
    bool full_length;                          /* CDR3 and FWR4 follow the fixed columns */
    uint16_t cdr3;
} Regions;

/* A built-in scheme's name, a list such as "cdr=79-114,cdr=166-195", or a table's path. Anything
 * else is bad usage of --regions. */
Regions *regions_open(const char *definition);
void regions_free(Regions *regions);

/* The column after CDR3, or the read's length if it ends first. */
size_t cdr3_end_of(Str read, size_t junction_length);

static inline size_t region_at(const Regions *regions, size_t column, size_t cdr3_end)
{
    bool in_cdr3 = column >= regions->fixed_columns && column < cdr3_end;
    return in_cdr3 ? regions->cdr3 : regions->of_column[column];
}

#endif
