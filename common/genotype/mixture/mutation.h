/* How a subject's clones differ from their alleles, learnt from a mixture of V alleles.
 *
 * A clone's rate of change comes from its own mutations, under the subject's distribution of them.
 * A site's mutability is that of model/targeting.h, times a factor for its 5-mer and another for
 * its 9-mer, which finds the same site in related genes. Both are learnt without the site itself.
 * How far such predictions miss gives the spread that a site is allowed. */
#ifndef IGSIEVE_GENOTYPE_MIXTURE_MUTATION_H
#define IGSIEVE_GENOTYPE_MIXTURE_MUTATION_H

#include "genotype/mixture/mixture.h"
#include "genotype/mixture/odds.h"

/* Sums over some clones of one allele, by position. Empty when zeroed. */
typedef struct {
    float changed[PACKED_BASES][BASE_OTHER]; /* with another base than the allele's */
    float unread[PACKED_BASES];              /* without a base, where the allele has one */
    float all;
} BaseCounts;

/* Adds a clone's body: `change` for each base that differs, and `weight` to the rest. */
void base_counts_add(BaseCounts *counts, const PackedBases *read, const PackedBases *allele,
                     float change, float weight);

typedef struct {
    Rates rates;
    double spread;              /* logistic scale of ln(true / predicted mutability) */
    double chimeras;            /* share of molecules that join two V genes */
    double fewer[MAX_LOAD + 1]; /* share of clones with fewer mutations than so many */
    struct LearntSites *learnt; /* private */
} MutationModel;

/* Replaces a model, or a zeroed one. It leaves `chimeras` alone. */
void mutation_model_fit(MutationModel *model, const Mixture *v);
double mean_rate(const Mixture *v); /* as the model would have it */
void mutation_model_free(MutationModel *model);

/* How readily the allele's base at a position becomes another. */
SiteChange site_change(const MutationModel *model, const Mixture *mixture,
                       const MixtureAllele *allele, unsigned position, unsigned base);

/* The odds that trimming and added bases give a read one other base, so far from a gene's joined
 * end (0 is the outermost base), if the read has the gene's bases up to there. */
double trimming_odds(Locus locus, size_t segment, unsigned depth);

#endif
