/* How each program's columns give AIRR's. io/table/reader/plan.c applies these rules. */
#ifndef IGSIEVE_IO_DIALECT_RULES_H
#define IGSIEVE_IO_DIALECT_RULES_H

#include "base/str.h"

/* The operations before FIRST_FILLED take their first source's place. The others add a column. */
typedef enum {
    RENAME,
    COUNT,         /* rounded; of pRESTO's "2,3", the least; a second source fills nulls */
    BEST_HITS,     /* of MiXCR's "A(900),B(900),C(700)", those with the top score */
    PIECES,        /* MiXCR's pieces of a read, between commas, joined by unread stretches */
    FIRST_FILLED,  /* the first source that is not null */
    CUT,           /* sources: sequence, 0-based start, length */
    WITH_ANCHORS,  /* sources: sequence, the CDR3 in it; adds a codon at each end */
    LAST_POSITION, /* sources: start, length */
    LENGTH,
    LOCUS,   /* of the first source that names a gene */
    WORD,    /* the source translated by `words` */
    NO_STOP, /* T if the amino acids have no stop (*) or frameshift (_) */
    CELL_OF_CONTIG,
    ROW_NUMBER,
    PAIR_NUMBER
} Operation;

enum { MAX_SOURCES = 3 };

/* A rule is passed over if the file has `column` already, or lacks a source; FIRST_FILLED and
 * LOCUS need only one. A source "a|b" is the first of these that the file has. Sources may be the
 * file's own names, or those that earlier rules renamed them to. */
typedef struct Rule {
    const char *column;
    Operation operation;
    const char *sources[MAX_SOURCES];
    const char *words; /* "In=T Out=F"; any other value gives a null */
} Rule;

typedef struct {
    const char *marks[2]; /* the columns that identify it, as sources */
    const Rule *rules;    /* ends with {0} */
    const char *nulls;    /* its own null words, as "a|b" */
    bool paired;          /* each line has a NAME_heavy and a NAME_light row */
    const char *refusal;
    const char *unless; /* a column that shows the table to be AIRR already */
} Dialect;

extern const Dialect DIALECTS[];       /* ends with {0}; the first that matches applies */
extern const Rule CELL_OF_CONTIG_RULE; /* for FASTA and FASTQ with Cell Ranger's names */

bool dialect_marks(Str name); /* does a column of this name help to identify some program? */

#endif
