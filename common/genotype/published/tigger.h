/* TIgGER's two genotypes (Gadala-Maria et al. 2015 and 2019), for one gene: candidates
 * [first, last) of a sample. A read counts in full for every gene that it names. Both set the
 * candidates' counts, and `accepted` for the alleles of the genotype. */
#ifndef IGSIEVE_GENOTYPE_PUBLISHED_TIGGER_H
#define IGSIEVE_GENOTYPE_PUBLISHED_TIGGER_H

#include "genotype/reads/sample.h"

/* TIgGER's and PIgLET's rule: start from the reads with one call, then share the others, shortest
 * call first, in proportion to the running counts. Only candidates [first, last) are looked at. */
void share_as_published(SegmentSample *sample, uint32_t first, uint32_t last);

/* Takes the allele with most reads, removes those, and repeats until `fraction` of the gene's reads
 * are explained. A gene with under `gene_cutoff` of all reads gets no allele. */
void tigger_fraction(SegmentSample *sample, uint32_t first, uint32_t last, double fraction,
                     double gene_cutoff);

enum { MAX_GENE_ALLELES = 4 };

typedef struct {
    double log10_density[MAX_GENE_ALLELES]; /* for one to four alleles: kh, kd, kt and kq */
    double margin;                          /* k_diff: the best less the second best */
} Zygosity;

/* Compares a Dirichlet posterior of the four largest counts at four expected proportions. */
Zygosity tigger_bayes(SegmentSample *sample, uint32_t first, uint32_t last);

#endif
