/* Whole D genes from CDR3s and rough candidates, with no known germline. */
#ifndef IGSIEVE_DGENE_REFINE_REFINE_H
#define IGSIEVE_DGENE_REFINE_REFINE_H

#include "dgene/cdr3/index.h"

enum { MIN_GENE = 8, MAX_GENE = MAX_D_BASES, MIN_SAMPLE = 2000, MAX_SAMPLE = 10000000 };

typedef struct {
    char text[MAX_GENE + 1];
    double count;             /* expected CDR3s, of all the distinct ones */
    double usage;             /* its share of those that show any gene */
    double relative_position; /* the mean, as in dgene/cdr3/index.h, of the bases that they keep */
    double support[2];        /* expected CDR3s that keep the last base of each side */
    double evidence;          /* the log-likelihood lost without it */
} RefinedGene;

typedef VEC(RefinedGene) RefinedGenes;

/* Fits up to `most` of the CDR3s; the most used gene comes first. Neither their order nor the
 * candidates' matters. Stops with fail_too_few() if the CDR3s cannot tell. */
RefinedGenes refine_genes(const Cdr3s *cdr3s, const Dict *candidates, size_t most);

#endif
