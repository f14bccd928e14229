/* Fits reads to the V alleles of a panel, and decides whether the read filters keep them. */
#ifndef IGSIEVE_GENOTYPE_READS_FIT_H
#define IGSIEVE_GENOTYPE_READS_FIT_H

#include "base/buf.h"
#include "genotype/reads/calls.h"
#include "genotype/reads/fit_kernel.h"

/* The read filters are those of Peres et al. 2023. Columns are IMGT's, 1-based; 0 is no filter. */
typedef struct {
    bool calls_only;      /* do not look at the sequences */
    bool needs_sequences; /* stop if they are not there */
    int64_t unmutated_to; /* keep reads that match a called allele up to this column */
    int64_t reach;        /* keep reads that get as far as this column */
    int64_t from;         /* ignore the columns before this one */
    bool complete;        /* keep reads that cover the first column */
    bool least_mutated;   /* keep each clone's least mutated read */
} ReadRules;

#define OPTION_FROM(column)                                                                        \
    {                                                                                              \
        "from", 0, "COLUMN", "1", "ignore IMGT columns before this one, as under a primer", 1,     \
            288, .integer = (column)                                                               \
    }

static inline bool filters_by_sequence(const ReadRules *rules)
{
    return rules->unmutated_to || rules->reach || rules->complete;
}

/* A row's cells. The last two may be empty. */
typedef struct {
    Str alignment, v_cigar, sequence;
} AlignedCells;

/* One thread's. All but the first three start as zero. */
typedef struct {
    const Panel *panel;
    ReadStore *store;
    const ReadRules *rules;
    Buf own_bases, masked;
    Fit fit;
} ReadFitter;

typedef enum {
    READ_UNCALLED,
    READ_WITHOUT_ALIGNMENT,
    READ_UNKNOWN, /* the germline set lacks its call */
    READ_UNALIGNED,
    READ_FITTED,
    N_READ_FATES
} ReadFate;

/* Sets what a read's V alignment tells. Its changes and own bases stay in the fitter. */
ReadFate fit_read(ReadFitter *fitter, CalledRead *read, const Call *call, AlignedCells cells);

/* Writes the V_COLUMNS letters of a fitted read, with N where it has no base. */
void read_letters(const CalledRead *read, const Panel *panel, char *letters);

/* Fits the locus's reads again without their first `forgotten` columns. */
void reads_refit(ReadList reads, const Panel *panel, Locus locus, size_t forgotten,
                 ReadStore *store);

/* Replaces `bases` with the read's own before Cys 104, masked as in the alignment. Inserted ones
 * are N without `sequence`. `home` is the allele called, or NULL. Sets `whole` if they start with
 * the gene. False where an indel shifts the frame, as a read error does, or a stretch is unread. */
bool find_own_bases(AlignedCells cells, const PanelAllele *home, Buf *bases, bool *whole);

#endif
