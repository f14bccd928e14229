/* How hypermutation, sequencing errors and trimming make one V allele's reads look like another's,
 * as learnt from one subject's reads of one locus.
 *
 * A read with m other mutations has base b at a column with odds rate(m) x mutability. The rate is
 * the posterior mean under the subject's own distribution of mutation loads. The mutability is a
 * product of factors for the 5-mer, the column and the effect on the protein, fitted without the
 * site in question.
 */
#ifndef IGSIEVE_GENOTYPE_ERRORS_H
#define IGSIEVE_GENOTYPE_ERRORS_H

#include "genotype/odds.h"
#include "genotype/reads.h"

/* Reads are binned by their mutations. The last bin is for those without an alignment. */
unsigned load_bin(unsigned mutations);

static inline unsigned bin_of_read(const Read *read)
{
    return read->nearest ? load_bin(read->mutations) : LOAD_BINS - 1;
}

typedef struct {
    double rate[LOAD_BINS]; /* mutations per base */

    struct ErrorFactors *factors;
} ErrorModel;

/* Also makes each read's parent the commonest of its nearest alleles, using `arena`. The model
 * holds for any extension of the panel too. */
ErrorModel error_model_fit(const Panel *panel, ReadList reads, Locus locus, Arena *arena);
void error_model_free(ErrorModel *model);

#define MIN_SPREAD 0.12 /* however well the sites seem to be predicted */

enum { MAX_SITES = 12 };

/* A column that tells two alleles apart: the odds that a read of the first has the second's base,
 * and a third base, each as mutability x rate + trimming. */
typedef struct {
    unsigned column;
    double mutability[2], trimming[2];
    double spread; /* logistic scale of ln(true / predicted) for the first of those odds */
} Site;

typedef struct {
    unsigned count; /* over MAX_SITES: too many for errors to bridge, and `sites` is unfinished */
    bool in_tail;   /* the last one is; only the first difference there can be read */
    Site sites[MAX_SITES];
} Difference;

/* From a source to the allele that has these changes from it, or these V_COLUMNS letters. */
Difference difference_by(const ErrorModel *model, const Panel *panel, uint32_t source,
                         const Change *changes, size_t count);
Difference difference_from(const ErrorModel *model, const Panel *panel, uint32_t source,
                           const char *target);

/* For each bin, the odds that a read of the source which covers sites [first, last) is nearer to
 * the target than to the source. */
void confusion_odds(const ErrorModel *model, const Difference *difference, unsigned first,
                    unsigned last, double *odds);
/* How far those odds may be off, as a logistic scale. */
double confusion_spread(const Difference *difference);

#endif
