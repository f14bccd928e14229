/* How much replacement and silent mutation a targeting model expects at each germline column. */
#ifndef IGSIEVE_SELECTION_EXPECTED_H
#define IGSIEVE_SELECTION_EXPECTED_H

#include "selection/regions.h"
#include "selection/saturation.h"

typedef struct {
    const ShmModel *model;
    const Effects *effects;
    bool symmetric;
    /* For a 5-mer model, by the 5-mer and its centre's place in the codon, which it contains. */
    Weights (*by_fivemer)[3];
    Changes *changes; /* by 5-mer, for saturation; a wider model gives them with unknown flanks */
} Expectation;

/* The model and the effects must outlive it. */
Expectation expectation_new(const ShmModel *model, const Effects *effects, bool symmetric);
void expectation_free(Expectation *expectation);

/* One thread's space for one expectation. Empty when zeroed. */
typedef struct {
    ShmScratch *model;
    Dict germlines;
    VEC(Weights *) weights; /* by germline */
    Arena kept;
    size_t kept_bytes;
    DecayCache *decays;
} ExpectationScratch;

void expectation_scratch_free(ExpectationScratch *scratch);

/* Fills a weight for each column. `seen` is `germline` with N wherever the read is silent; both
 * are whole codons. A codon that is not all seen weighs nothing. For a 5-mer model what is unseen
 * is also unknown as context, as in SHazaM; a wider model reads the germline there. Returns each
 * column's decays (see saturation.h), which last until the next call. */
const Weights *expect_columns(const Expectation *expectation, ExpectationScratch *scratch,
                              Str germline, Str seen, Weights *weights);

#endif
