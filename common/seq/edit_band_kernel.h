/* The inner loops of seq/edit_distance.h's batches. */
#ifndef IGSIEVE_SEQ_EDIT_BAND_KERNEL_H
#define IGSIEVE_SEQ_EDIT_BAND_KERNEL_H

#include "base/kernel.h"
#include "seq/edit_distance.h"

enum { EDIT_BAND = 32 };

typedef struct {
    uint32_t lane[EDIT_LANES];
} EditWords;

/* Bit b of a word stands for the band's diagonal `low` + b, where a diagonal is the pattern's
 * offset less the text's. */
typedef struct {
    const EditWords *matches; /* [IUPAC set x rows + row]: which of the next 32 letters match */
    long rows;                /* row r starts at the pattern's offset r - EDIT_BAND */
    long low;
    EditWords followed; /* the one bit of the diagonal that ends in the last cell */
} EditBand;

/* Counts the steps along the followed diagonal that cost nothing. */
KERNEL_DECLARE(void, edit_band_run, (const EditBand *band, Str text, EditWords *free_steps));

/* The whole table instead: the vertical differences of its last column, 32 rows to a word. */
typedef struct {
    EditWords up, down;
} EditColumn;

KERNEL_DECLARE(void, edit_table_run,
               (const EditBand *band, Str text, EditColumn *column, size_t words));

#endif
