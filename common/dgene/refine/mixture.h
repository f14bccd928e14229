/* drefine's model, whose likelihood refine.c writes out, and how all of it is fitted but the genes'
 * sequences. */
#ifndef IGSIEVE_DGENE_REFINE_MIXTURE_H
#define IGSIEVE_DGENE_REFINE_MIXTURE_H

#include "dgene/refine/sample.h"

#include <math.h>

enum { MAX_WIDTH = MAX_GENE + 2 * P_BASES };

#define BASE_PENALTY (2 * M_LN2) /* the log-likelihood that it costs to state one base */

/* An ungapped placing of a gene on a CDR3. */
typedef struct {
    uint32_t cdr3, start; /* its number, and a copy of its Cdr3.start */
    int16_t offset[2];    /* the CDR3's position of the first column, from each side */
    uint8_t skip[2];      /* columns that lie in the CDR3's margins or beyond */
    double weight;
    double rest; /* the CDR3's weight without this hit, as of gene_see_others() */
} Hit;

typedef VEC(Hit) Hits;

/* A CDR3 takes a stretch of a gene's columns: its bases with the palindromic (P) bases of each end
 * around them. Each side skips a number of columns, drawn from the gene's own trimming
 * distribution, and each column may mutate. Columns count from the left unless indexed by Side. */
typedef struct Gene {
    char text[MAX_GENE];
    int length, width; /* bases and columns */
    Hits hits;         /* by CDR3 */

    /* Expected numbers of CDR3s, and the model that is made of them before each step. */
    double count, skipped[2][MAX_WIDTH], seen[MAX_WIDTH][4];
    double scale, trimming[2][MAX_WIDTH];
    float emission[MAX_WIDTH][4];

    /* What the search knows of it. */
    char relative[MAX_GENE + 1]; /* the commoner gene most like it; empty if none is close */
    int quiet_rounds;
    bool resting; /* so well known that the mixture's steps pass it over until it is disturbed */
    bool split;   /* a test of one site told it from a sister allele */
    bool needed;
    Placement placement;
    struct Gene *offspring[2]; /* an allele to try beside it, or the parts of a blend */
} Gene;

/* The bases that TdT adds: a length distribution and a second-order Markov chain for each of three
 * kinds of insertion. The one after V is read from the LEFT, the one before J from the RIGHT, and
 * the third fills a CDR3 that shows no D gene. */
enum { WHOLE_GAP = 2, INSERTION_KINDS, TRIPLETS = 64 };

typedef struct {
    double length[MAX_CDR3 + 1];
    double base[TRIPLETS]; /* the weight of a triplet's last base */
} InsertionModel;

typedef struct {
    Sample sample;
    VEC(Gene *) genes;
    InsertionModel insertions[INSERTION_KINDS];
    double mutation_rate;          /* for each base */
    double trimming[2][MAX_WIDTH]; /* of all genes, by columns skipped */
    double share_without_d;
    double *total; /* each CDR3's weight, by every gene and by none */
} DMixture;

/* gene.c */

Gene *gene_new(Str bases, double count);
void gene_free(Gene *gene);
unsigned gene_column(const Gene *gene, Side side, int column); /* its base's code */

static inline Str gene_text(const Gene *gene)
{
    return (Str){gene->text, (size_t)gene->length};
}

/* The expected CDR3s that use a column. */
static inline double gene_coverage(const Gene *gene, int column)
{
    const double *seen = gene->seen[column];
    return seen[0] + seen[1] + seen[2] + seen[3];
}

/* Turns a column counted from `side` into one counted from the left, and back. */
static inline int column_from(const Gene *gene, Side side, int column)
{
    return side == LEFT ? column : gene->width - 1 - column;
}

/* Adds the gene's hits on the CDR3s from `first_cdr3` on, or with 0 replaces them all. `others` has
 * each CDR3's weight without the gene. */
void gene_find_hits(Gene *gene, const DMixture *mixture, const double *others, size_t first_cdr3);
/* Each CDR3's weight without a gene of the mixture. Release with free(). */
double *gene_others(const Gene *gene, const DMixture *mixture);
/* Brings each hit's `rest` up to date with `others`, or if that is NULL with the mixture's total,
 * of which the gene must then be part. */
void gene_see_others(Gene *gene, const DMixture *mixture, const double *others);
/* The same, and then one step of expectation and maximisation with the other genes held fixed. */
void gene_step(Gene *gene, const DMixture *mixture, const double *others);

/* insertions.c: each fills the sample's edges and `without_d`. The first starts from the prior; the
 * second is for the CDR3s from `first_cdr3` on; the third refits the insertions first. */
void insertions_start(DMixture *mixture);
void insertions_apply(DMixture *mixture, size_t first_cdr3);
void insertions_fit(DMixture *mixture);

/* mixture.c */

DMixture *mixture_new(Sample sample); /* with no genes; owns the sample */
void mixture_free(DMixture *mixture);
void mixture_each(DMixture *mixture, void (*body)(Gene *, const DMixture *)); /* in parallel */
void mixture_sum(DMixture *mixture); /* after any change to the genes or their hits */
void mixture_steps(DMixture *mixture, int steps);
void mixture_find_hits(DMixture *mixture, size_t first_cdr3); /* no gene has any from there on */
void mixture_grow(DMixture *mixture, size_t n_cdr3s); /* takes in the next CDR3s, and a step */
void mixture_remove(DMixture *mixture, size_t gene);
void mixture_sort(DMixture *mixture); /* the most used first; sets their relatives */

Hits hits_between(const Gene *gene, size_t first_cdr3, size_t end_cdr3); /* a view */

#endif
