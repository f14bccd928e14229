/* Starts a mixture: a read for each clone, and each known allele with the clones nearest to it. */
#ifndef IGSIEVE_GENOTYPE_MIXTURE_INTAKE_H
#define IGSIEVE_GENOTYPE_MIXTURE_INTAKE_H

#include "genotype/mixture/mixture.h"

/* Of the clones with one allele and one bin of mutations, at most `sampled` stand for all. The
 * first `ignored` IMGT columns of reads' own bases are masked. */
Mixture mixture_of_v(const Panel *panel, ReadList reads, Locus locus, size_t sampled,
                     size_t ignored);

/* The J genes of the same clones, once those have their V alleles. Unless `thorough`, of few. */
Mixture mixture_of_j(const Mixture *v, bool thorough);

/* Of a read that `holds_j`. */
PackedBases j_bases_of(const CalledRead *read);

#endif
