/* The three forms of a genotype. */
#ifndef IGSIEVE_GENOTYPE_GENOTYPE_OUTPUT_H
#define IGSIEVE_GENOTYPE_GENOTYPE_OUTPUT_H

#include "genotype/genotype.h"

/* The table's header after the group columns, and one genotype's rows. */
void genotype_header(GenotypeMethod method, Buf *out);
void genotype_rows(const Genotype *genotype, GenotypeMethod method, Buf *out);

/* A personal reference: the alleles that are carried, or may be. */
void genotype_fasta(const Genotype *genotype, Buf *out);

/* An AIRR data file with a GenotypeSet (schema 1.4) for each genotype: the carried alleles.
 * `origin` names the germline sets, as the schema allows no allele without that. */
void genotypes_json(const Genotype *genotypes, size_t count, const char *origin, Buf *out);

#endif
