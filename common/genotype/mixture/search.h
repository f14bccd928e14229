/* Finds the V and J alleles behind one subject's reads of one locus. */
#ifndef IGSIEVE_GENOTYPE_MIXTURE_SEARCH_H
#define IGSIEVE_GENOTYPE_MIXTURE_SEARCH_H

#include "genotype/mixture/mutation.h"

typedef struct {
    /* Look among all clones for all alleles that the set lacks. Otherwise a sample is used, and
     * only an allele whose clones agree on another sequence starts that search. */
    bool discover;
    bool with_j;
    unsigned min_clones; /* unrelated ones, for an allele that the set lacks */
    double flagged;      /* share of the reads that were left out as chimeras */
    ReadStore *store;    /* for the reads, which are fitted again without a primer's columns */
} SearchSettings;

typedef struct {
    Mixture v, j;
    MutationModel model;
    size_t primer_end; /* IMGT columns that were ignored because they look like a primer's, or 0 */
} AlleleSearch;

AlleleSearch search_alleles(const Panel *panel, ReadList reads, Locus locus,
                            const SearchSettings *settings);
void search_free(AlleleSearch *search);

/* Gives --report the findings germline_fit and chimera_rate. `group` is a key of groups_key(). */
void report_search(const AlleleSearch *search, Str group);

#endif
