/* The simulator: a person's reads, with their truth. vdjsim(1) describes it for users. Its stages:
 *
 *     subject.h     two chromosomes' alleles, and how often each is used
 *     cell.h        each clone's naive sequence; its founder's mutations, then each cell's
 *     sequencing.h  the read: a crossover, lost ends, indels, errors, flanks and strand
 *     library.h     if raw pairs are wanted: primers, UMI, PCR copies and the two mates
 *     formats.c     the files, with the truth of each read
 *
 * Clone sizes are geometric, mutation counts binomial, and every draw is independent of the others.
 * parameters.h has the values that no option sets. */
#ifndef IGSIEVE_SIMULATE_SIMULATE_H
#define IGSIEVE_SIMULATE_SIMULATE_H

#include "io/table/table.h"
#include "simulate/library.h"

enum { FORMAT_AIRR, FORMAT_FASTA, FORMAT_FASTQ };

typedef struct {
    int format;
    int64_t reads, seed;
    double clone_size;         /* the mean of a geometric distribution */
    double mutation;           /* the mean share of a cell's bases that are substituted */
    double shared;             /* the share of those that its whole clone has */
    double out_of_frame, no_d; /* shares of the clones */
    double chimeras;           /* share of the reads */
    SequencingPlan sequencing;
} RepertoirePlan;

typedef struct {
    const RepertoirePlan *plan;
    Str name;
    uint64_t clone; /* from 1 */
    Locus locus;
    const NaiveSequence *ancestor;
    const SequencedRead *read;
    const Chimera *chimera; /* or NULL */
    const PairBatch *pairs; /* or NULL */
} SimulatedRead;

/* Writes the program's output. Each clone takes one of the subject's loci, with equal chances.
 * With a library, each read is a molecule of it. */
void simulate_repertoire(const RepertoirePlan *plan, const Subject *loci, size_t n_loci,
                         Library *library);

/* Takes the table's sequences as the molecules, and writes its rows with their truth added. */
void simulate_molecules(Table *table, Library *library, int64_t seed);

void simulated_header(const RepertoirePlan *plan, bool with_pairs, Buf *out);
void simulated_write(const SimulatedRead *simulated, Buf *out);
void simulated_genotype(const Subject *loci, size_t n_loci, Buf *out); /* with its header */

#endif
