/* The CDR3s and the candidate genes of a table, as every D filter reads them. */
#ifndef IGSIEVE_DGENE_CDR3_CDR3S_H
#define IGSIEVE_DGENE_CDR3_CDR3S_H

#include "base/buf.h"
#include "base/dict.h"
#include "germline/germline.h"
#include "io/table/table.h"

/* Bases. The longest real ones, in cattle, have about 200; whole reads are longer. */
enum { MAX_CDR3 = 255 };

typedef struct {
    int cdr3;                         /* junction, else cdr3, else sequence */
    int alignment, chimeric, subject; /* any may be NO_COLUMN */
} Cdr3Columns;

Cdr3Columns find_cdr3_columns(Table *table);

/* The row's CDR3, with N where sequence_alignment masks it. Empty, with a tally, if it has none or
 * one over MAX_CDR3. */
Str cdr3_of_row(const Row *row, Cdr3Columns columns);
/* The same as evidence of genes: empty for a chimera, and without masked ends. */
Str cdr3_evidence(const Row *row, Cdr3Columns columns);

/* IGH if the junction runs from Cys to Trp, TRB if to Phe, else LOCUS_ANY. */
Locus junction_locus(Str junction);

/* Hands each subject's distinct CDR3s to `take`, in batches and in no fixed order, on all threads.
 * A subject is given as a hash of its name. */
typedef void TakeCdr3s(void *context, size_t worker, const Str *cdr3s, const uint32_t *subjects,
                       size_t count);
void cdr3s_scan(Table *table, TakeCdr3s *take, void *context);

typedef struct {
    Buf text; /* each CDR3 and a newline */
    VEC(uint32_t) subjects;
} Cdr3Part;

typedef struct {
    Cdr3Part *parts;
    size_t n_parts, count;
} Cdr3s;

Cdr3s cdr3s_read(TextList paths); /* all that cdr3s_scan() gives */
void cdr3s_free(Cdr3s *cdr3s);

/* A seed or candidate gene. Empty, with a tally, unless it is 1 to MAX_CDR3 of A, C, G and T. */
Str candidate_of_row(const Row *row, int column);

typedef struct {
    const char *columns, *advice; /* as for table_require() */
    size_t shortest, longest;     /* bases; others are tallied */
    size_t most;                  /* distinct ones; more stop the program */
} CandidateRule;

/* Its keys are the distinct ones, in order of first appearance. Release with dict_free(). */
Dict candidates_read(TextList paths, CandidateRule rule);

#endif
