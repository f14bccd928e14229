/* What MINING-D (Bhardwaj et al. 2020) does with D genes once it has them: it compares them with
 * the known ones (classify.c), traces CDR3s to them by unique k-mers (trace.c), and looks for them
 * in genomic reads, between recombination signals (signals.c). */
#ifndef IGSIEVE_DGENE_ASSIGN_ASSIGN_H
#define IGSIEVE_DGENE_ASSIGN_ASSIGN_H

#include "dgene/cdr3/cdr3s.h"

enum { MAX_KNOWN_GENES = 5000 };

/* The D genes that -g names: the built-in human ones if `paths` is empty; files never get them
 * added, since they may be of any species. Stops the program if there are none, or too many. */
Germline *known_genes_load(TextList paths, AlleleList *genes);

typedef enum { CLASS_KNOWN, CLASS_NOVEL_VARIATION, CLASS_NOVEL_GENE } GeneClass;

/* Empty when zeroed, and reused from gene to gene. */
typedef struct {
    GeneClass gene_class;
    double identity; /* matches / columns; the known allele's bases beyond the gene do not count */
    Buf nearest;     /* the alleles that tie, joined by commas */
    /* Against the first of them: the part that is covered, 1-based and closed, and the changes. */
    const Allele *first;
    size_t start, end;
    Buf differences;
    Buf variant; /* that whole allele with the gene's substitutions; empty if there is an indel */
} Classification;

/* `gene` has 1 to MAX_CDR3 bases, and `known` is not empty. */
void classify_gene(Str gene, AlleleList known, Classification *result);

/* Writes the genes in that column that the set lacks, as a table of novel alleles for -g. */
void write_novel_d(Table *table, int column, const Germline *set, Locus default_locus);

void classification_free(Classification *classification);

typedef struct Tracer Tracer;

/* Genes that share a sequence are one, and are called by all their names. So are sequences one base
 * apart whose names tell no gene. */
Tracer *tracer_new(AlleleList alleles, bool decoys);
void tracer_free(Tracer *tracer);

typedef struct {
    Str gene; /* empty if the CDR3 is not traceable */
    Str call; /* the allele, or the gene where the CDR3 does not tell */
    Str kmer; /* the longest one unique to the gene, as a view into the CDR3 */
} Trace;

/* `cdr3` has at most MAX_CDR3 letters. */
Trace trace_cdr3(const Tracer *tracer, Str cdr3);

enum { MIN_SOUGHT_BASES = 8 };

typedef struct {
    unsigned extension; /* bases that may lie between the gene and a heptamer */
    unsigned penalty;   /* the most that one signal may have */
} SignalRule;

typedef struct GeneFinder GeneFinder;

GeneFinder *gene_finder_new(AlleleList genes, SignalRule rule);
void gene_finder_free(GeneFinder *finder);

/* False for a gene that is too short, or has letters other than A, C, G and T. */
bool gene_can_be_sought(Str gene);

typedef struct {
    uint32_t gene; /* its place in the list */
    bool reverse;  /* the read holds its reverse complement */
    /* The rest is set if it has a signal on both sides. */
    Str between;         /* the heptamers; a view into the read */
    unsigned spacers[2]; /* on the gene's 5' and 3' sides */
    unsigned penalty;    /* of both together */
} Occurrence;

typedef VEC(Occurrence) Occurrences;

/* Replaces `found` by each gene's best occurrence in the read. */
void find_genes(const GeneFinder *finder, Str read, Occurrences *found);

#endif
