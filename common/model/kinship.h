/* The one definition of a clone: rearrangements that descend from one recombination. Whatever must
 * count each recombination once calls kinship_clones(). kinship.c gives the method. */
#ifndef IGSIEVE_MODEL_KINSHIP_H
#define IGSIEVE_MODEL_KINSHIP_H

#include "base/sort.h"
#include "germline/germline.h"
#include "seq/imgt.h"

#include <stdint.h>

/* A base of a read's V that differs from the germline's. They sort by column. */
typedef uint16_t Substitution;
enum { N_SUBSTITUTIONS = 4 * IMGT_JUNCTION_OFFSET };

/* `column` is 0-based and below IMGT_JUNCTION_OFFSET; `base` is the read's, BASE_A to BASE_T. */
static inline Substitution substitution_of(size_t column, unsigned base)
{
    return (Substitution)(4 * column + base);
}

/* What one chain tells of its clone. Leave at 0 whatever is not known. */
typedef struct {
    const char *junction;          /* `length` bases; without any, the chain joins none by itself */
    const Substitution *mutations; /* ascending; NULL if not known, which is not the same as none */
    const char *germline; /* its V allele with IMGT gaps, ending with a NUL; tells the hot spots */
    uint64_t v_gene;      /* any number, such as a hash, for the subject and the V gene */
    uint32_t j_gene;      /* the same for the J gene */
    uint32_t label;       /* chains of one v_gene with the same label are known to be one clone */
    uint32_t tiebreak; /* a hash of the chain's content, so that the chains' order has no effect */
    uint8_t length, n_mutations;
    uint8_t templated; /* bases at the junction's two ends that the V and J genes account for */
    uint8_t locus;     /* a Locus */
} KinshipChain;

/* Sets the mutations and `templated` of a chain that has its `length`, if the two are IMGT-gapped
 * and aligned. Both need READ_SLACK, and no inserted columns. */
void kinship_read_alignment(KinshipChain *chain, Str read, Str germline, Arena *arena);

/* Unrelated light chains often have one junction, so linking them takes shared mutations. */
static inline bool kinship_needs_mutations(Locus locus)
{
    return locus_is_light(locus);
}

/* Mismatches per base up to which junctions are linked, where the data suggest no other value. */
double kinship_threshold(Locus locus);

/* The mismatches that a threshold allows. The margin lets 0.29 x 100 be 29. */
static inline unsigned kinship_radius(double threshold, size_t length)
{
    return (unsigned)(threshold * (double)length + 1e-9);
}

typedef struct {
    const double *thresholds; /* by Locus, LOCUS_ANY included; NULL for kinship_threshold() */
    bool single_linkage;      /* of junctions, and nothing else: Change-O's method */
    /* Optional, by chain: mismatches to the nearest different junction, or 0 if not known. */
    const uint8_t *nearest;
    size_t n_crowded; /* result: chains that were linked below their threshold */
} KinshipSettings;

/* For each chain, the index of the one that represents its clone: a member that is as good as drawn
 * at random, and fixed by the chains' content. `settings` may be NULL. Runs on all threads, for up
 * to a billion chains. Release with free(). */
uint32_t *kinship_clones(const KinshipChain *chains, size_t count, KinshipSettings *settings);

/* The same for chains that the caller keeps in a smaller form, and has sorted into buckets of one
 * v_gene, j_gene, length and locus. None may be empty, and they are released. `fetch` writes out
 * the chains with the given indices, on any thread. */
typedef void KinshipFetch(const void *context, const uint32_t *indices, size_t count,
                          KinshipChain *fetched);
void kinship_in_buckets(KinshipFetch *fetch, const void *context, Bins buckets, size_t n_buckets,
                        KinshipSettings *settings, uint32_t *representatives);

#endif
