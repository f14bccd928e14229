/* What the stages of phasing, which haplotype.c lists, give each other. */
#ifndef IGSIEVE_GENOTYPE_HAPLOTYPE_STAGES_H
#define IGSIEVE_GENOTYPE_HAPLOTYPE_STAGES_H

#include "base/dict.h"
#include "genotype/haplotype/haplotype.h"

/* haplotype.c gives each with its unit and source. */
typedef struct {
    double miscall_share, second_copy_odds, narrower_share, third_allele_ratio;
    double overall_worth, most_chimeras, uneven_share, uneven_shape;
    unsigned least_anchor_reads, most_shared, marker_length, marker_flank;
} HaplotypeParameters;

extern const HaplotypeParameters HAPLOTYPE;

/* Words of each D allele that tell it from its sister alleles, and from other genes. */
typedef struct {
    const Germline *germline;       /* NULL where there are no junctions to check */
    struct AlleleMarkers **alleles; /* by Allele.index */
    Arena arena;
} DMarkers;

DMarkers d_markers_new(const Germline *germline);
/* The sisters of the first allele called that the junction rules out, as a set of bits; with
 * D_GENE_IN_DOUBT if the junction holds no word of that allele which other genes lack. */
#define D_GENE_IN_DOUBT UINT64_C(1)
uint64_t d_markers_rule_out(const DMarkers *markers, Str d_call, Str junction);
uint64_t d_markers_bit(const DMarkers *markers, Str name); /* 0 if they lack the allele */

/* A group's clones with these calls. */
typedef struct {
    Str group; /* as groups_key() writes it */
    Str v, d, j;
    uint64_t ruled_out; /* from d_markers_rule_out() */
    int64_t reads;
} CallCount;

typedef VEC(CallCount) CallCountList;

/* By group, and then in an order that does not depend on the rows'. Their text lies in `keys`. */
CallCountList call_counts_read(Table *table, const HaplotypeSettings *settings,
                               const DMarkers *markers, Dict *keys);

typedef enum {
    ANCHOR_SERVES,
    ANCHOR_TOO_MANY_ALLELES,
    ANCHOR_NOT_TOLD_APART,
    ANCHOR_UNLINKED,
    ANCHOR_TOO_FEW_READS,
    ANCHOR_HOMOZYGOUS,
    ANCHOR_NO_ALLELE_CALLS
} AnchorVerdict;

typedef struct {
    Str gene;
    char segment;
    AnchorVerdict verdict;
    Str alleles[3];            /* the two commonest in byte order, and then the third */
    int64_t calls[3];          /* that name each of the three alone, the most first */
    uint64_t must_rule_out[2]; /* the other's bit, where junctions are checked */
    int64_t reads[2];          /* that count for each */
    int64_t gene_reads;
} Anchor;

typedef VEC(Anchor) AnchorList;

/* Judges every J and D gene called, and lists them by locus with the best first. The rarer allele
 * must have `least_share` of the pair's reads. */
AnchorList anchors_survey(CallCountList calls, const DMarkers *markers, double least_share);
int anchor_side(const Anchor *anchor, const CallCount *calls); /* 0, 1, or -1 for neither */
Str call_sole_gene(Str call); /* empty if the call names several genes */

typedef struct {
    size_t n_separated, n_shared; /* alleles that surely lie on one chromosome only, and on both */
    double chimeras;              /* the fitted share of clones */
} PhasingSummary;

/* Appends the rows of one group's V genes and, for a J anchor, its D genes. */
PhasingSummary phase_genes(CallCountList calls, const Anchor *anchor,
                           const HaplotypeSettings *settings, Buf *out);

#endif
