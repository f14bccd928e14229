/* The V and J alleles that a germline set lacks: the search of genotype/genotype.c, run on all of
 * each subject's clones. What it finds and the reads show is named and numbered.
 *
 * The reads of an allele that the set lacks often pass for a chimera of two that it has. So flagged
 * reads take part, and count for a sequence that enough unflagged clones have too. */
#ifndef IGSIEVE_GENOTYPE_NOVEL_NOVEL_H
#define IGSIEVE_GENOTYPE_NOVEL_NOVEL_H

#include "genotype/mixture/search.h"
#include "genotype/reads/repertoire.h"

typedef struct {
    Str name;
    Str parent;   /* the nearest allele of the germline set */
    Str sequence; /* a V has IMGT's gaps */
    Str substitutions, aa_substitutions;
    Locus locus;
    size_t segment;
    bool needs_alignment; /* its reads cannot be told from the parent's in the old alignment */
    double reads, unmutated, clones, log10_odds;
    double flagged;            /* of its reads, those taken for chimeras */
    size_t junctions, j_genes; /* distinct, among its clones */
} NovelAllele;

typedef struct {
    VEC(NovelAllele) alleles; /* by name */
    bool enough_reads;
    size_t primer_end; /* columns that were ignored as a primer's, or 0 */
    SearchFit fits[LOCUS_ANY + 1];
    Arena text;
} Novelties;

enum { MIN_NOVEL_READS = 20 };

/* One for each group. An allele needs `min_clones` clones that differ in J gene or junction length.
 */
Novelties *novel_find(const Repertoire *repertoire, unsigned min_clones);
void novel_free(Novelties *novelties, size_t count);

/* Gives each carried allele that the set lacks its likeliest tail: the bases and their number. */
void settle_ends(AlleleSearch *search);

#endif
