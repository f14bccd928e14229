/* How fast the mutations that can be seen at a site dry up as the sequence mutates.
 *
 * BASELINe expects every mutation to fall as the first would. But a site that changes twice is
 * counted once, or not at all if it changes back, and a change rewrites its neighbours' 5-mers,
 * which mostly spoils hot spots. CDR replacements lie in hot spots more than silent changes do, so
 * they fall behind, which passes for negative selection.
 *
 * Let gain(s) be the rate at which a site's count of one effect grows in the sequence s. From the
 * germline g the expected count after a time t is, to second order,
 *
 *     t gain(g) (1 - decay t / 2),   decay = sum of w (1 - gain(g') / gain(g)),
 *
 * over the single changes g' within two bases of the site, each of weight w. */
#ifndef IGSIEVE_SELECTION_SATURATION_H
#define IGSIEVE_SELECTION_SATURATION_H

#include "selection/effects.h"
#include "selection/targeting.h"

typedef struct {
    const Changes *by_fivemer; /* SHM_FIVEMER_CODES of them */
    const Effects *effects;
} Saturation;

/* One thread's answers for the codons that it has met. Empty when zeroed. */
enum { DECAY_SLOT_BITS = 16 };
typedef struct {
    size_t used;
    struct CodonDecay {
        uint64_t context;
        float of[3][COUNTED_EFFECTS];
    } slots[1 << DECAY_SLOT_BITS];
} DecayCache;

/* Fills each column's decays, given its weights. `germline` is whole codons, and at most
 * MAX_COLUMNS. */
void saturation_decays(Saturation saturation, DecayCache *cache, Str germline,
                       const Weights *weights, Weights *decays);

#endif
