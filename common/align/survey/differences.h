/* How a sample of clones differs from their genes, column by column. Differences that recur in many
 * clones are no mutations: they are of a primer, an unknown allele or another species. */
#ifndef IGSIEVE_ALIGN_SURVEY_DIFFERENCES_H
#define IGSIEVE_ALIGN_SURVEY_DIFFERENCES_H

#include "align/search/index.h"
#include "align/survey/survey.h"
#include "base/dict.h"

/* Columns run inward from the outer end of a gene. A V's are IMGT's. A J's run backward, and its
 * anchor is the last, J_COLUMNS - 1. */
enum { N_COLUMNS = 336, J_COLUMNS = 64, N_FRAMEWORKS = 3 };

/* The first bases of a gene at the end of a read may be a primer's. The others cannot. */
typedef enum { PART_OUTER, PART_INNER, N_READ_PARTS } ReadPart;

typedef struct {
    uint16_t seen[BASE_OTHER], wrong[BASE_OTHER]; /* clones by their base; those that differ */
    float mutations;                              /* expected */
} ColumnClones;

/* Of a J gene, or of a V cluster's reads that start in one framework. */
typedef struct {
    const Allele *allele; /* any of them */
    Str family;           /* which shares primers; a locus's J genes are one */
    int framework, clones;
    ColumnClones columns[N_READ_PARTS][N_COLUMNS];
} GeneDifferences;

/* Empty when zeroed. */
typedef struct {
    Dict keys, clones;
    VEC(GeneDifferences *) genes;
} CloneDifferences;

/* Notes a read, and is true if none before had its V cluster, J gene and junction length. That is
 * stricter than model/kinship.h, needs no second pass, and bounds the clones of each gene. */
bool is_new_clone(CloneDifferences *differences, const GeneMatch *v, const GeneMatch *j);

/* Adds a read's V or J. `outside` is the number of the sequence's bases beyond its outer end. */
void differences_add(CloneDifferences *differences, const EncodedRead *read, const GeneMatch *match,
                     float rate, int64_t outside);
void differences_free(CloneDifferences *differences);

int first_framework(const GeneMatch *v); /* from 0; the one in or before which the read starts */

/* Whether more clones have changed to the base than mutation and chimeras explain. */
bool difference_recurs(const ColumnClones *column, int base);

static inline int column_clones(const ColumnClones *column)
{
    return column->seen[0] + column->seen[1] + column->seen[2] + column->seen[3];
}

/* primers.c */

/* Whether any gene's reads end in a difference that a primer would make. */
bool primers_hinted(const CloneDifferences *differences);

/* `fitting` is false if the reads are of another species than the genes. */
void primers_learn(Primers *primers, const CloneDifferences *differences, const GeneIndex *index,
                   bool fitting);

#endif
