/* One gene in drefine's model. A CDR3 takes a stretch of its columns: the gene's bases with the
 * palindromic (P) bases of each end around them. Each side skips a number of columns, drawn from
 * the gene's own trimming distribution, and each column may mutate. */
#ifndef IGSIEVE_DGENE_GENE_H
#define IGSIEVE_DGENE_GENE_H

#include "dgene/sample.h"

#include <gsl/gsl_rng.h>

enum { P_BASES = 4, MIN_GENE = 8, MAX_GENE = 200, MAX_COLUMNS = MAX_GENE + 2 * P_BASES };

/* The pooled trimming distribution counts for this many CDR3s of each gene. */
#define TRIMMING_PRIOR_READS 20.0
#define BASE_PENALTY (2 * M_LN2) /* the log-likelihood that it costs to state one base */

/* What all genes share. */
typedef struct {
    Sample *sample;
    double mutation_rate;            /* for each base */
    double trimming[2][MAX_COLUMNS]; /* by columns skipped */
    double *total;                   /* each read's weight, by every gene and by none */
    double share_without_d;
} Shared;

/* An ungapped placing of the gene on a read. */
typedef struct {
    uint32_t read;
    int16_t offset[2]; /* the read's position of the first column, from each side */
    uint8_t skip[2];   /* columns that it surely does not use */
    double weight;
    double others; /* the read's weight without this gene */
    double rest;   /* the read's weight without this hit */
} Hit;

typedef struct {
    char text[MAX_GENE];
    int length, width; /* bases and columns */

    /* Expected numbers of reads. Columns count from the left unless indexed by Side. */
    double count, skipped[2][MAX_COLUMNS], seen[MAX_COLUMNS][4];

    /* The model that is made of them before each step. */
    double scale, trimming[2][MAX_COLUMNS], emission[2][MAX_COLUMNS][4];

    VEC(Hit) hits; /* by read */
    int quiet_rounds;
    bool split; /* a test of one site told it from a sister allele */
} Gene;

Gene *gene_new(Str bases, double count);
void gene_free(Gene *gene);

static inline Str gene_text(const Gene *gene)
{
    return (Str){gene->text, (size_t)gene->length};
}

/* The expected reads that use a column, counted from the left. */
static inline double gene_coverage(const Gene *gene, int column)
{
    const double *seen = gene->seen[column];
    return seen[0] + seen[1] + seen[2] + seen[3];
}

/* Hit `i`, in a loop over them all. */
static inline Hit *gene_hit(const Gene *gene, const Sample *sample, size_t i)
{
    if (i + PREFETCH_AHEAD < gene->hits.len)
        prefetch_read(sample, gene->hits.at[i + PREFETCH_AHEAD].read);
    return &gene->hits.at[i];
}

unsigned gene_column(const Gene *gene, Side side, int column); /* its base's code */

/* Each read's weight without the gene, whose hits are part of shared->total. Release with free().
 */
double *gene_others(const Gene *gene, const Shared *shared);
/* Prepares the gene and places it afresh. */
void gene_find_hits(Gene *gene, const Shared *shared, const double *others);

/* Brings the hits up to date with shared->total, which includes the gene or not. */
void gene_see_total(Gene *gene, const Shared *shared, bool included);

/* One step of expectation and maximisation, with the other genes held fixed. */
void gene_step(Gene *gene, const Shared *shared);

/* For each column k that the hit may use, counted from `side`, inward[k] is the weight of all that
 * lies beyond k when k is used, the far flank included. Returns the hit's weight. */
double hit_inward(const Gene *gene, const Sample *sample, const Hit *hit, Side side,
                  double *inward);

/* Draws the number of the read's bases on each side of the stretch. */
void hit_draw(const Gene *gene, const Sample *sample, const Hit *hit, gsl_rng *generator,
              int outside[2]);

#endif
