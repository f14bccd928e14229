/* One subject's reads of one locus and segment, with the alleles that are candidates for them. The
 * methods work on this, and fill in the candidates. */
#ifndef IGSIEVE_GENOTYPE_READS_SAMPLE_H
#define IGSIEVE_GENOTYPE_READS_SAMPLE_H

#include "genotype/reads/catalogue.h"

/* The reads that may come from just the same alleles. */
typedef struct {
    const AlleleSet *set;
    const uint32_t *members; /* a sample's candidates, in rising order */
    uint32_t size;
    double reads[LOAD_BINS], clones[LOAD_BINS];
    double all_reads, all_clones;
    VEC(uint64_t) junctions; /* for D: each clone's read, as its content << 32 | its index */
} ReadClass;

typedef enum {
    EVIDENCE_UNTESTED,
    EVIDENCE_SUPPORTED,
    EVIDENCE_FEW_CLONES,
    EVIDENCE_SISTER_ERRORS,
    EVIDENCE_AMBIGUOUS,
    EVIDENCE_TOO_FEW_READS
} Evidence;

/* Why an allele that has the calls it needs is still ambiguous. */
typedef enum {
    DOUBT_NONE,
    DOUBT_CHANCE,             /* a D allele whose matches are no longer than chance gives */
    DOUBT_SHARED_DIFFERENCES, /* its clones agree on another sequence */
    DOUBT_ALL_FAR             /* none of its clones is near it */
} Doubt;

#define NO_CANDIDATE UINT32_MAX

typedef struct {
    uint32_t allele; /* a unit */
    Str name, gene;
    uint32_t *classes; /* that it is a member of */
    uint32_t n_classes;

    double count, unmutated; /* its share of the reads, and of those with no mutation */
    double clones;           /* that fit it and no allele accepted before it */
    double log10_odds;       /* NaN where it has no sister to be tested against */
    Str sister;              /* the name of the one that comes nearest to explaining it */
    uint32_t confounded;     /* the first of a set that the reads cannot tell apart, or the same */
    bool accepted;           /* it, or one confounded with it, is carried */
    Doubt doubt;
    Evidence evidence;
} Candidate;

typedef struct {
    const Catalogue *catalogue;
    size_t segment;
    Locus locus;
    ReadList reads;
    VEC(ReadClass) classes;
    bool filtered;             /* some reads were left out */
    VEC(Candidate) candidates; /* in their names' order */
    bool *called;              /* by allele number: some call names it */
    double depth, aligned;     /* reads; those of them with a V alignment */
    Arena arena;
} SegmentSample;

/* Fills a sample for each segment. It is empty unless `segments` has its bit. */
void samples_take(const Catalogue *catalogue, ReadList reads, Locus locus, unsigned segments,
                  SegmentSample samples[N_SEGMENTS]);
void segment_sample_free(SegmentSample *sample);

static inline bool mostly_aligned(const SegmentSample *sample)
{
    return 2 * sample->aligned > sample->depth;
}

/* The candidate's V allele, if the reads can be set against its letters; otherwise NULL. */
static inline const PanelAllele *sample_letters(const SegmentSample *sample, uint32_t candidate)
{
    const Panel *panel = sample->catalogue->panel;
    uint32_t allele = sample->candidates.at[candidate].allele;
    bool usable = allele < panel->alleles.len && panel->alleles.at[allele].letters;
    return usable ? &panel->alleles.at[allele] : NULL;
}

bool class_has(const ReadClass *class, uint32_t candidate);

#endif
