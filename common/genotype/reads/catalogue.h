/* The alleles that a genotype may name: the germline set's, and the other names in the calls. */
#ifndef IGSIEVE_GENOTYPE_READS_CATALOGUE_H
#define IGSIEVE_GENOTYPE_READS_CATALOGUE_H

#include "genotype/published/thresholds.h"
#include "genotype/reads/calls.h"

typedef struct {
    Str name;
    uint32_t unit;      /* the allele that it is counted with, as one that has the same sequence */
    uint32_t next_twin; /* the next allele of its unit, or NO_ALLELE */
    Str sequence;       /* to write; empty if it is not known */
    Str bases;          /* to judge a D or J allele by; may be empty */
} NamedAllele;

typedef struct {
    const Panel *panel;
    NamedAllele *labels; /* by allele number, which runs on past the panel's; release with free() */
    size_t n_labels, n_sets;
} Catalogue;

/* Alleles of one sequence are one unit. `as_tigger` joins only a gene and its duplicate. */
Catalogue catalogue_new(const Panel *panel, const CalledNames *names, size_t n_sets,
                        bool as_tigger);

/* By unit; release with free(). `usual` is for an allele that the table says nothing of. */
double *catalogue_thresholds(const Catalogue *catalogue, const Thresholds *table, double usual);

#endif
