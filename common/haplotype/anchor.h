/* Anchors: heterozygous J or D genes, whose alleles tell which chromosome a read comes from. */
#ifndef IGSIEVE_HAPLOTYPE_ANCHOR_H
#define IGSIEVE_HAPLOTYPE_ANCHOR_H

#include "base/buf.h"
#include "base/dict.h"
#include "germline/germline.h"

/* Words of each D allele that cover a base by which it differs from a sister allele. */
typedef struct DMarkers DMarkers;

DMarkers *d_markers_new(const Germline *germline); /* which must outlive them */
void d_markers_free(DMarkers *markers);
/* The sisters of the first allele called that the junction rules out, as a set of bits; with
 * D_GENE_IN_DOUBT if the junction holds no word of that allele which other genes lack. */
#define D_GENE_IN_DOUBT UINT64_C(1)
uint64_t d_markers_rule_out(const DMarkers *markers, Str d_call, Str junction);

/* A subject's reads with these calls. */
typedef struct {
    Str v, d, j;
    uint64_t ruled_out; /* from d_markers_rule_out() */
    int64_t reads;
} Calls;

typedef struct {
    const Calls *at;
    size_t len;
} CallsList;

typedef enum {
    ANCHOR_SERVES,
    ANCHOR_TOO_MANY_ALLELES,
    ANCHOR_NOT_TOLD_APART,
    ANCHOR_UNLINKED, /* for the caller to set, from Haplotype.separates */
    ANCHOR_TOO_FEW_READS,
    ANCHOR_HOMOZYGOUS,
    ANCHOR_NO_ALLELE_CALLS
} AnchorVerdict;

typedef struct {
    Str gene;
    char segment;
    AnchorVerdict verdict;
    Str alleles[2];            /* the two commonest, in byte order */
    uint64_t must_rule_out[2]; /* the other's bit, where junctions are checked */
    int64_t reads[2];          /* that count for each */
    int64_t gene_reads;
} Anchor;

typedef VEC(Anchor) AnchorList;

/* Judges every J and D gene called, and lists them by locus with the best first. The rarer allele
 * must have `least_share` of the pair's reads. Without `markers` the D calls are trusted. */
AnchorList anchors_survey(CallsList calls, const DMarkers *markers, double least_share);

/* An aligner that breaks ties can make any D gene look heterozygous. True for a J gene, or if
 * junctions bore the calls out. */
static inline bool anchor_is_checked(const Anchor *anchor)
{
    return anchor->segment == 'J' || (anchor->must_rule_out[0] && anchor->must_rule_out[1]);
}

int anchor_side(const Anchor *anchor, const Calls *calls); /* 0, 1, or -1 for neither */
void anchor_explain(const Anchor *anchor, Buf *out);       /* why it does not serve */

#endif
