/* genocall's test of each candidate allele: its evidence, its share of the reads and its verdict.
 */
#ifndef IGSIEVE_GENOTYPE_TEST_TEST_H
#define IGSIEVE_GENOTYPE_TEST_TEST_H

#include "genotype/genotype.h"
#include "genotype/mixture/search.h"

/* Sets each candidate's clones, log10_odds, sister, confounded, accepted, doubt and evidence. V
 * alleles are judged by the search, if most reads are aligned, and all others by their calls. */
void evidence_weigh(SegmentSample *sample, const AlleleSearch *search);

/* The candidate's number in the mixture, or NO_ALLELE. */
uint32_t mixture_number(const SegmentSample *sample, const Mixture *mixture, uint32_t candidate);

/* Are these two D or J alleles, of whatever genes, within two substitutions of each other? */
bool remnants_alike(const SegmentSample *sample, uint32_t one, uint32_t other);

/* The odds that added bases make a read of `source` look like `target`; 0 for V alleles. */
double remnants_mimicry(const SegmentSample *sample, uint32_t source, uint32_t target);

/* Do the junctions of a D allele's classes, other than those `taken`, hold longer stretches of it
 * than chance and the accepted alleles explain? True also with no junctions or sequence to tell by.
 */
bool remnants_bear_out(const SegmentSample *sample, uint32_t candidate, const bool *taken);

/* Sets each candidate's count and unmutated by maximum likelihood: a read goes to an allele in
 * proportion to the allele's usage and to the read's likelihood under it, at the read's mutation
 * load. Accepted V alleles near those that fit best take part too. */
void share_by_likelihood(SegmentSample *sample, const AlleleSearch *search);

typedef struct {
    const GenotypeRules *rules;
    const double *thresholds; /* by unit */
    bool clones_told;         /* as in the Repertoire */
} Judging;

/* Appends a verdict on each candidate. TIgGER's methods make their choice here, gene by gene. */
void verdicts_add(const Judging *judging, SegmentSample *sample, Locus locus, Genotype *genotype);

#endif
