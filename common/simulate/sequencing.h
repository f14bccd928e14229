/* From a cell's sequence to a read: PCR chimeras, lost ends, indels, errors, flanks and strand. */
#ifndef IGSIEVE_SIMULATE_SEQUENCING_H
#define IGSIEVE_SIMULATE_SEQUENCING_H

#include "simulate/cell.h"

typedef struct {
    int64_t start;                                      /* the first IMGT column of every read */
    double truncated, indels, slips, flanked, reversed; /* shares of the reads */
    double errors, ns;                                  /* shares of the bases */
    double last_quality; /* the mean Phred score of the last base; 0 for no qualities */
} SequencingPlan;

typedef struct {
    Buf aligned; /* a letter for each base of the rearrangement: '.' if lost, '-' if deleted */
    Buf bases;   /* the read */
    Buf quality; /* or empty. Only `bases` has the misreadings that follow it. */
    Buf scratch;
    size_t start; /* the first base of the rearrangement that the read holds */
    size_t indel_offset;
    int indel_length; /* above 0 if inserted before that offset, below 0 if deleted from it */
    bool truncated, flanked, reversed, has_ns;
    const Allele *constant; /* in the 3' flank, or NULL */
} SequencedRead;

/* A strand that was left unfinished anneals to another molecule and is extended along it. That
 * needs the two to be alike where it ends, so crossovers recur at the same places. Empty when
 * zeroed. */
typedef struct {
    const CarriedAllele *donor; /* the V that gave the first bases */
    size_t column;              /* how many IMGT columns it gave */
    size_t given, replaced;     /* its bases in those columns, and the template's */
    NaiveSequence naive;        /* the template's, with the crossed V */
    CarriedAllele crossed;
    Buf gapped;
} Chimera;

/* Gives the cell's sequence, in read->aligned, the start of another of the subject's V genes, with
 * that share of mutations. False if none is alike anywhere. */
bool cross_over(const LocusModel *model, const NaiveSequence *template, double mutation,
                gsl_rng *random, Chimera *chimera, SequencedRead *read);

/* On entry read->aligned holds the cell's sequence. */
void sequence_read(const SequencingPlan *plan, const NaiveSequence *ancestor, AlleleList constants,
                   gsl_rng *random, SequencedRead *read);

bool happens(double chance, gsl_rng *random); /* draws nothing if the chance is 0 */
void append_random(Buf *bases, size_t count, gsl_rng *random);
/* Changes each of the bases [start, end) to another with that chance. */
void substitute(char *bases, size_t start, size_t end, double chance, gsl_rng *random);

/* Draws a quality for each base, and misreads the base as often as its quality says. The mean
 * falls with the cube of the cycle, to `last_quality` at the last of `cycles`. */
void call_bases(char *bases, size_t count, size_t cycles, double last_quality, gsl_rng *random,
                char *qualities);

#endif
