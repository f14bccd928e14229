/* Each possible change of a base: what it does to its codon, and its rate under a targeting model.
 *
 * A germline's rates come from the model's whole context. Once the sequence has mutated, a site
 * whose 5-mer has changed takes the rates of the new 5-mer, times the site's `scale`: the factor by
 * which the rest of the germline's context raised or lowered the old 5-mer's. For a 5-mer model
 * that is exact. A wider one is spared a prediction at each of 21 sites for every mutation. */
#ifndef IGSIEVE_SELECTION_COUNTS_RATES_H
#define IGSIEVE_SELECTION_COUNTS_RATES_H

#include "selection/selection.h"
#include "seq/codons.h"
#include "shm/model.h"

#define AMINO_ACIDS "ACDEFGHIKLMNPQRSTVWY"

typedef struct {
    uint8_t of[64][64]; /* by the old and the new codon, numbered as in seq/codons.h */
} Effects;

/* A change within a class of amino acids is silent. `classes` is "charge", "hydropathy",
 * "polarity", "volume", a table's path, or NULL for each amino acid alone. */
void effects_init(Effects *effects, const char *classes);

/* Of putting `base` at `place` (0 to 2) of a known codon. */
static inline Effect effect_of_base(const Effects *effects, unsigned codon, unsigned place,
                                    unsigned base)
{
    unsigned shift = 4 - 2 * place;
    return effects->of[codon][(codon & ~(3U << shift)) | base << shift];
}

/* The same for letters. Where IUPAC codes leave a choice, the answer is the first that is possible
 * of no change, silent, replacement and stop. N and gaps give none. */
Effect effect_of_letter(const Effects *effects, const char *codon, unsigned place, char letter);

typedef struct {
    double to[4]; /* mutability x share, by new base; 0 where the model cannot say */
} BaseRates;

/* Shared by threads. */
typedef struct {
    ShmModel *model;
    const char *name;                         /* of a built-in model, or empty */
    bool symmetric;                           /* the mean of the model and its reverse complement */
    BaseRates by_fivemer[TARGETING_CONTEXTS]; /* with the rest of the context unknown */
} ChangeRates;

ChangeRates *rates_open(const char *model, bool symmetric);
void rates_close(ChangeRates *rates); /* accepts NULL */

enum { MAX_CHANGED_SITES = 25 }; /* in one call */
void site_changes(const ChangeRates *rates, ShmScratch *scratch, const ShmSite *sites, size_t count,
                  BaseRates *changes);

static inline double changes_total(const BaseRates *changes)
{
    return changes->to[0] + changes->to[1] + changes->to[2] + changes->to[3];
}

/* Of a site with this 5-mer, from its site_changes(). */
static inline double site_scale(const ChangeRates *rates, size_t fivemer, const BaseRates *changes)
{
    double alone = changes_total(&rates->by_fivemer[fivemer]);
    return alone > 0 ? changes_total(changes) / alone : 1;
}

#endif
