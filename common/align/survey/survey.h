/* What no single read can tell, learned from a table's first rows: whether primers are still on the
 * reads, and how well the germline set fits them. Reads of another species get a warning.
 */
#ifndef IGSIEVE_ALIGN_SURVEY_SURVEY_H
#define IGSIEVE_ALIGN_SURVEY_SURVEY_H

#include "align/aligner.h"
#include "io/table/table.h"

/* The ends of two ranges of columns, as in differences.h. A read that reaches into the first has
 * the primer, and is masked through the second. */
typedef struct {
    uint16_t shown, masked;
} PrimerColumns;

/* Where a library's primers lie on the genes. They write their own bases over the start of a V or
 * the end of a J, so those bases are not evidence. None when zeroed. */
struct Primers {
    VEC(PrimerColumns) v_columns; /* by cluster and framework */
    PrimerColumns j_columns[N_LOCI];
};

/* The rows are read again afterwards. `primers` may be NULL, to look for none; else release it with
 * vec_free(&primers->v_columns). */
void survey_reads(Table *table, const Aligner *aligner, const Germline *germline, Primers *primers,
                  SetFit fits[N_LOCI]);

/* The bases from the sequence's start, or up to its end, that are primer or lie outside it.
 * `offset` and `end` are the sequence's bounds, as distances back and forth from the window's
 * start. */
int64_t v_primer_length(const Primers *primers, const GeneMatch *v, int64_t offset);
int64_t j_primer_length(const Primers *primers, const GeneMatch *j, int64_t end);

#endif
