/* The steps of drefine's search, each in a file of its own. refine.c puts them in order. */
#ifndef IGSIEVE_DGENE_REFINE_STEPS_H
#define IGSIEVE_DGENE_REFINE_STEPS_H

#include "dgene/refine/mixture.h"

/* ends.c: shortens, lengthens or corrects the gene's ends until the penalised likelihood stops
 * rising, with the other genes held at `others`. The gene must have its hits. Where the CDR3s
 * hardly tell, it ends where its relative does. True if it changed. */
bool gene_settle_ends(Gene *gene, const DMixture *mixture, const double *others);
/* How many bases to cut from one end for the rest to be all but certain. */
int doubtful_bases(const Gene *gene, const DMixture *mixture, Side side);

/* blends.c: if the gene is a blend of two, its offspring become new genes that share out its CDR3s.
 * One that would be too short stays NULL. */
void find_blend(Gene *gene, const DMixture *mixture);

/* sites.c: if hypermutation cannot explain the second base of some site, the gene's first offspring
 * becomes a copy with that base and its share of the CDR3s. */
void find_allele(Gene *gene, const DMixture *mixture);
/* Writes the gene's bases as the CDR3s have them, with N for any that could be another's mutant.
 * The END_SITES of each end are copied untested. */
void call_sites(const Gene *gene, const DMixture *mixture, char *text);

/* seeds.c: the words of SEED_LENGTH bases that would raise the likelihood as genes, the best first
 * and end to end. Unlike a count, this ignores what flanks, genes and insertion explain. */
Buf unexplained_seeds(const DMixture *mixture);
/* The commonest long stretch in the CDR3s that no gene explains. Empty if there is none. */
Str long_seed(const DMixture *mixture, Arena *arena);

/* penalty.c: whether a gene earns its place. The first is a quick test of one that is not yet in
 * the mixture. */
bool gene_may_be_needed(const Gene *gene, const DMixture *mixture);
bool gene_is_needed(const Gene *gene, const DMixture *mixture);

/* What would follow if the others took over a gene's CDR3s, and with them its usage. */
typedef struct {
    double log_likelihood; /* lost */
    double heir_cdr3s;     /* the CDR3s of the gene that takes one, on average; 0 if none does */
} GeneLoss;

GeneLoss gene_loss(const Gene *gene, const DMixture *mixture);

/* report.c: the D genes among the mixture's, with their figures. Fits it to the whole sample. */
RefinedGenes report_genes(DMixture *mixture);

#endif
