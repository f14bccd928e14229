/* What leads from a read to the few V and J alleles worth comparing with it. */
#ifndef IGSIEVE_ALIGN_SEARCH_INDEX_H
#define IGSIEVE_ALIGN_SEARCH_INDEX_H

#include "align/compare/target.h"

enum {
    SEED_LEN = 9,
    N_SEEDS = 1 << 2 * SEED_LEN,
    MAX_V_COLUMNS = 512,
    MAX_CLUSTERS = 1 << 15,
    SCAN_LANES = 64,
    SCAN_PIECE = 16, /* bases */
    SCAN_PIECES = MAX_TARGET / SCAN_PIECE,
    NO_PAIR = 0x80,
    J_LANES = 32
};

/* Near alleles that one path serves. The first is their centre. V alleles have the same IMGT gaps,
 * and J alleles the same length and anchor. */
typedef struct {
    const AlignTarget *members;
    int n_members;
    int radius; /* of a V's: the most mismatches between the centre and another */
    int layout; /* equal for V clusters whose positions mean the same */
    bool whole; /* the centre has a V's first base and its Cys */
} TargetCluster;

/* The centres of a locus's V clusters, side by side. V genes differ in length only in the middle,
 * so they are laid out twice: from their first bases, and backward from their Cys. */
typedef struct {
    int n_clusters, width; /* the width is rounded up to SCAN_LANES */
    int n_parents;         /* the first lanes, whose alleles may be a chimera's parents */
    /* By lane. */
    const TargetCluster **clusters;
    uint8_t *radius;
    uint8_t *handicap; /* mismatches; a partial centre has few for lack of bases */
    /* By block of SCAN_LANES, pair of bases counted from that end, and lane: 4 x the first code +
     * the second, or NO_PAIR. */
    uint8_t *pairs[N_ENDS];
} ScanPanel;

/* The centres of J_LANES J clusters side by side, with their cores' starts in row MAX_J_BASES. */
typedef struct {
    Locus locus; /* as v_locus() gives */
    int n_clusters, first_row, end_row;
    const TargetCluster *clusters; /* which follow one another */
    uint8_t codes[2 * MAX_J_BASES][J_LANES];
} JBundle;

typedef struct {
    AlignTarget *targets; /* the V alleles, then the J alleles */
    size_t n_v;
    VEC(TargetCluster) v_clusters, j_clusters;
    ScanPanel panels[N_LOCI]; /* by v_locus() */
    VEC(JBundle) j_bundles;
    /* By k-mer, one place of it: a centre's number among the targets, times MAX_V_COLUMNS, plus the
     * position. A k-mer's number is its high plane above its low one, the first base lowest. */
    uint32_t *places;
    uint64_t present[2][N_SEEDS / 64]; /* a bit for each that any gene has, and that a J has */
} GeneIndex;

void gene_index_build(GeneIndex *index, const Germline *germline, Arena *arena);
void gene_index_free(GeneIndex *index);

/* Parts of gene_index_build(). The panel is of the clusters whose v_locus() is `locus`. */
KERNEL_DECLARE(void, cluster_v_alleles, (GeneIndex * index, AlleleList alleles, Arena *arena));
void scan_panel_build(ScanPanel *panel, const TargetCluster *clusters, size_t count, Locus locus,
                      Arena *arena);

/* Whether an allele is whole, and likely to be expressed. */
static inline bool may_be_parent(const AlignTarget *target, const TargetCluster *cluster)
{
    return cluster->whole && !target->start && target->end >= cluster->members->core_end &&
           target->penalty <= ALIGN.prior.open_frame;
}

/* TRA and TRD share V genes. */
static inline Locus v_locus(const AlignTarget *target)
{
    return target->allele->locus == LOCUS_TRD ? LOCUS_TRA : target->allele->locus;
}

#endif
