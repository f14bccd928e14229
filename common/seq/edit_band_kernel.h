/* The inner loops of seq/edit_distance.h's batches. */
#ifndef IGSIEVE_SEQ_EDIT_BAND_KERNEL_H
#define IGSIEVE_SEQ_EDIT_BAND_KERNEL_H

#include "base/kernel.h"
#include "seq/edit_distance.h"

enum { EDIT_STRIP = 32 };

typedef struct {
    uint32_t lane[EDIT_LANES];
} EditWords;

/* EDIT_STRIP diagonals, a bit for each. A diagonal is the pattern's offset less the text's. */
typedef struct {
    EditWords followed; /* the diagonal that ends in the last cell, if it is one of these */
    EditWords up, down; /* scratch: where the table's column rises and falls */
} EditStrip;

typedef struct {
    const EditWords *matches; /* [IUPAC set x rows + row]: which of the next 32 letters match */
    long rows;                /* row r starts at the pattern's offset r - EDIT_STRIP */
    long low;                 /* the first strip's first diagonal */
    EditStrip *strips;
    size_t n_strips;
} EditBand;

/* How much the table rises along the followed diagonal, from column 0 to the last. */
KERNEL_DECLARE(void, edit_band_run, (const EditBand *band, Str text, EditWords *rise));

#endif
