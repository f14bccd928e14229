/* Where somatic hypermutation strikes, and what it writes: the hot-spot model that every method
 * shares. It is a table by the 5-mer around a base, and costs one look-up. The models of shm/ read
 * a wider context and are more exact, and far slower.
 *
 *     const Targeting *table = targeting_table(LOCUS_IGH);
 *     const Targeting *site = &table[targeting_context(gene, at)];
 *     double chance = mutation_rate * site->rate[new_base];
 */
#ifndef IGSIEVE_MODEL_TARGETING_H
#define IGSIEVE_MODEL_TARGETING_H

#include "germline/germline.h"
#include "seq/bases.h"

/* Rates are multiples of the mean base's mutability, taken over the 1,024 5-mers. */
typedef struct {
    float mutability; /* the sum of `rate`: about 0.1 in a cold spot, up to 6 in a hot one */
    float rate[4];    /* by new base; 0 for the base itself, and otherwise above 0 */
} Targeting;

/* A context is the five codes of seq/bases.h as a number in base 5, first base highest. */
enum { TARGETING_CONTEXTS = 5 * 5 * 5 * 5 * 5 };

/* By context. An unknown flank gives the mean over the bases that it may be, and an unknown centre
 * has mutability 1, spread evenly. Light chains have their own table, and LOCUS_ANY gives that of
 * heavy chains. T-cell receptors do not hypermutate, so all their changes are alike.
 * Any thread may call this; the first call takes about 100 microseconds. */
const Targeting *targeting_table(Locus locus);

/* The context one base further on, where `code` is the base two past the new centre. Before the
 * first base it is TARGETING_CONTEXTS - 1. */
static inline unsigned targeting_next_context(unsigned context, unsigned code)
{
    return context % (TARGETING_CONTEXTS / 5) * 5 + code;
}

/* Of letters.at[at]. Contexts run across gaps, and the bases beyond the ends are unknown. */
unsigned targeting_context(Str letters, size_t at);

/* The same for every letter at once. A gap has an unknown centre. */
void targeting_contexts(Str letters, uint16_t *contexts);

#endif
