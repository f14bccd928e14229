/* Finds the V and J alleles that fit a read best. */
#ifndef IGSIEVE_ALIGN_SEARCH_SEARCH_H
#define IGSIEVE_ALIGN_SEARCH_SEARCH_H

#include "align/compare/match.h"
#include "align/search/index.h"

enum {
    GUIDE_STEP = 8,
    MAX_FITS = 48,
    J_STRETCH = 96 /* positions tried at once; enough for nearly every junction */
};

/* A guide is any V or J allele that resembles the read around a k-mer that they share. One is found
 * with a few look-ups, and tells the strand, the locus and where the gene lies. A read that has
 * none is no receptor, and costs nothing more. */
typedef struct {
    const AlignTarget *target; /* NULL if there is none */
    int diagonal, position;    /* of the k-mer, in the target */
    int surplus;               /* from guide_best(): matches less mismatches, where it fits */
} Guide;

/* The first among every GUIDE_STEP-th k-mer of [start, end). `segment` is 'V', 'J' or 0 for any. */
KERNEL_DECLARE(Guide, guide_find,
               (const GeneIndex *index, const EncodedRead *read, int start, int end, char segment));

/* The V with the greatest surplus, among all those k-mers. */
KERNEL_DECLARE(Guide, guide_best,
               (const GeneIndex *index, const EncodedRead *read, int start, int end));

/* A read's mismatches with all the centres of a panel, without gaps. Empty when zeroed. */
typedef struct {
    VEC(uint8_t) rows; /* by end, number of pieces from 0 to SCAN_PIECES, and lane */
    /* What was last scanned from each end. */
    const ScanPanel *panel;
    const uint8_t *codes[N_ENDS];
    int n_pieces[N_ENDS];
} ScanCounts;

static inline uint8_t *scan_row(const ScanPanel *panel, const ScanCounts *counts, GeneSide end,
                                int pieces)
{
    return counts->rows.at + (size_t)((int)end * (SCAN_PIECES + 1) + pieces) * (size_t)panel->width;
}

/* Counts each lane's mismatches with up to `n_pieces` pieces of `codes`, which run forward for
 * END_5 and backward, from codes[-1], for END_3. Counts stop at 255. Codes that were
 * scanned last are not scanned again, so clear counts->panel when they change. */
KERNEL_DECLARE(void, scan_centres,
               (const ScanPanel *panel, GeneSide end, const uint8_t *codes, int n_pieces,
                ScanCounts *counts));

/* A read's path along the core of one or more V clusters. */
typedef struct {
    AlignPath path;
    BitPlanes projected;
    const TargetCluster *cluster; /* the first that had it */
    int diagonal;                 /* of a straight path */
    bool banded;
} CoreFit;

typedef struct {
    const TargetCluster *cluster;
    CoreFit *fit;
} FittedCluster;

/* A worker's room, to which scored alleles point. Empty when zeroed. */
typedef struct {
    ScanCounts scan;
    BandScratch band;
    int n_fits;
    CoreFit fits[MAX_FITS];
    VEC(FittedCluster) fitted;
    AlignPath j_paths[MAX_FITS];
} SearchRoom;

/* Fills match->alleles, and returns the counts of the one with most matches. */
KERNEL_DECLARE(MismatchCount, v_search,
               (const GeneIndex *index, const AlignModel *model, const EncodedRead *read,
                Guide guide, SearchRoom *room, GeneMatch *match));

/* The same from the trusted bases alone, among the fits that end where the match does. Gaps before
 * `primer_end` go. Poor bases are mostly right, so without a primer the cluster stays the one that
 * they chose. */
KERNEL_DECLARE(MismatchCount, v_rescore,
               (const EncodedRead *read, int primer_end, SearchRoom *room, GeneMatch *match));

typedef struct {
    Locus locus;     /* as v_locus() gives */
    int first, last; /* the read's positions where the J's core may start */
    int rate;
    int hint; /* a position where the core probably starts, or 0 */
} JQuery;

/* Fills match->alleles, by sliding each J along the read unless one fits for sure at the hint. */
KERNEL_DECLARE(void, j_search,
               (const GeneIndex *index, const AlignModel *model, const EncodedRead *read,
                const JQuery *query, SearchRoom *room, GeneMatch *match));

#endif
