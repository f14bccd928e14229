/* The columns that the reader knows by name, and what each holds. */
#ifndef IGSIEVE_IO_DIALECT_SCHEMA_H
#define IGSIEVE_IO_DIALECT_SCHEMA_H

#include "base/str.h"

typedef enum {
    KIND_TEXT,    /* and every unknown column */
    KIND_NAME,    /* text in which "NA" is a name, not a null */
    KIND_LABEL,   /* text that R and pandas take for a number: clone 12 comes back as 12.0 */
    KIND_QUALITY, /* a Phred score for each base, which may spell anything */
    KIND_LETTERS, /* bases, amino acids or a locus */
    KIND_CALL,    /* allele names */
    KIND_BOOLEAN,
    KIND_INTEGER,
    KIND_REAL,
    N_KINDS
} Kind;

/* Names are alike if they differ only in letter case, and in any of " .-()/" for underscore. */
bool names_alike(Str one, Str other);

/* Our spelling of a known column, or an empty one. */
Str schema_name(Str name);
Kind schema_kind(Str name);

/* The columns that an AIRR rearrangement table must have; ends with NULL. */
extern const char *const AIRR_REQUIRED[];

#endif
