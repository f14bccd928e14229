/* How likely unrelated chains of one V gene are to share mutations. It is learned from the gene's
 * other buckets, where hot spots, convergent selection and alleles that the germline set lacks all
 * show as substitutions that many chains have. */
#ifndef IGSIEVE_MODEL_KINSHIP_BACKGROUND_H
#define IGSIEVE_MODEL_KINSHIP_BACKGROUND_H

#include "model/kinship/bucket.h"

#define ONE_CHAIN (1LL << 30) /* whole numbers, so that taking a bucket away is exact */

enum { PANEL_WORDS = 4, PANEL_SIZE = 64 * PANEL_WORDS };

/* Each bucket counts as one chain, so that no clone sways it. Empty when zeroed. */
typedef struct Background {
    int64_t carriers[N_SUBSTITUTIONS], mutations; /* in fractions of a chain */
    int64_t buckets;
    float prior[N_SUBSTITUTIONS]; /* mutations that count as seen before any chain is */

    /* For light chains, a panel of whole chains, which shows the substitutions that go together. */
    uint64_t panel[N_SUBSTITUTIONS][PANEL_WORDS]; /* a bit for each chain that has it */
    uint8_t panel_lengths[PANEL_SIZE];            /* of their junctions */
    size_t panel_size;
} Background;

/* Sets the prior by the hot spots of the bucket's germline, or evenly if that is not known. */
void background_start(Background *background, const Bucket *bucket);

/* Adds a sample of a bucket's chains, or takes it away if `sign` is -1. */
void background_count(Background *background, const Bucket *bucket, int sign);
void background_add_to_panel(Background *background, const Bucket *bucket);

typedef struct {
    Substitution at[UINT8_MAX];
    unsigned count;
    unsigned fewer, more; /* the mutations of the two chains */
    unsigned length;      /* of their junctions */
} SharedMutations;

void find_shared(const KinshipChain *one, const KinshipChain *other, SharedMutations *shared);

/* Is the chance that unrelated chains share as much at most `limit`? */
bool background_rules_out_chance(const Background *background, const SharedMutations *shared,
                                 double limit);

#endif
