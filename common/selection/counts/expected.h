/* How much replacement and silent mutation a targeting model expects at each column of an ancestor:
 * the sequence that a read is compared with, which is its germline or its parent in a tree. */
#ifndef IGSIEVE_SELECTION_COUNTS_EXPECTED_H
#define IGSIEVE_SELECTION_COUNTS_EXPECTED_H

#include "selection/counts/rates.h"
#include "selection/counts/regions.h"
#include "seq/gapped.h"
#include "seq/imgt.h"

enum { HEAT_UNIT = 1024, MAX_BLOCKS = MAX_ALIGNED_COLUMNS / BLOCK_COLUMNS + 1 };

/* What a 5-mer says of its centre, at one place in a codon. */
typedef struct {
    /* Its ln mutability in model/targeting.h, less the mean of those with the same centre, times
     * HEAT_UNIT. This tells hot spots from cold, whichever bases the sequencer or the species
     * prefers. */
    int16_t heat;
    uint8_t
        effects[BASE_OTHER + 2]; /* by new base; EFFECT_NONE unless it and the codon are known */
} ColumnFacts;

/* Shared by threads. */
typedef struct {
    ChangeRates *rates; /* NULL if the expectation is not in use */
    bool wide;          /* the model reads more than a 5-mer */
    /* By 5-mer and its centre's place in the codon: the rates by effect, and by new base without
     * the changes that make a stop. */
    Weights weights[TARGETING_CONTEXTS][3];
    BaseRates viable[TARGETING_CONTEXTS][3];
    ColumnFacts facts[TARGETING_CONTEXTS][3];
} Expectation;

/* `expectation` is zeroed. Close its rates when done. */
void expectation_init(Expectation *expectation, ChangeRates *rates, const Effects *effects);

typedef struct {
    Weights weight, loss; /* loss is weight x decay; see saturation_decay() */
} Expected;

/* The kinds of mutation that selection tells apart. */
enum { FWR_REPLACEMENT, CDR_REPLACEMENT, ANY_SILENT, MUTATION_KINDS };

/* Without a branch, which no processor could foresee. */
static inline size_t kind_of(size_t column, Effect effect)
{
    size_t in_cdr = (column - IMGT_FWR1_END < IMGT_CDR1_END - IMGT_FWR1_END) |
                    (column - IMGT_FWR2_END < IMGT_CDR2_END - IMGT_FWR2_END);
    return MAX(in_cdr, (size_t)(effect == EFFECT_SILENT) * ANY_SILENT);
}

/* Over the columns where a kind of mutation can happen. */
typedef float HeatSums __attribute__((vector_size(16), aligned(4)));
enum { SUM_OF_WEIGHT, SUM_OF_WEIGHTED_HEAT, SUM_OF_COLUMNS, SUM_OF_HEAT };

typedef struct {
    uint64_t serial; /* no other ancestor of its cache ever has it */
    Str letters;
    uint8_t *codons; /* each as three digits of base 5 */
    ColumnFacts *columns;
    Expected *before;   /* the sum over the columns before each one, and then over all */
    uint16_t *fivemers; /* a germline's, by column */
    float *scales;      /* likewise; see rates.h */
    HeatSums heat_sums[MUTATION_KINDS];
    /* The mean heat of each kind's mutations, and 1 / how far below that read errors fall. So a
     * mismatch's error score, (mutation_heat - its heat) x per_heat_gap, averages 1 for a read
     * error and 0 for a mutation, however that was selected. */
    int mutation_heat[MUTATION_KINDS];
    double per_heat_gap;
} Ancestor;

/* One thread's answers for the codons and germlines that it has met. Empty when zeroed. */
typedef struct {
    ShmScratch model;
    Dict contexts, germlines;
    VEC(struct CodonRates) by_context;
    VEC(Ancestor) by_germline;
    Arena kept, parent_room;
    size_t kept_columns;
    uint64_t made;
    uint32_t last_germline;   /* which the next read, of the same clone, often has too */
    Ancestor parent;          /* the last one */
    uint64_t parent_germline; /* its germline's serial */
} AncestorCache;

void ancestor_cache_free(AncestorCache *cache);

/* Both sequences are the same whole codons, at most MAX_ALIGNED_COLUMNS, and may be the same text.
 * The result lasts until the next call. */
const Ancestor *ancestor_of(const Expectation *expectation, AncestorCache *cache, Str germline,
                            Str parent);

/* It starts where the one before it ends. */
typedef struct {
    uint16_t end, region;
} RegionStretch;

/* Adds to each region's sum what is expected of one read. `unread` has a bit for each
 * column where the read could show no mutation, and such a codon weighs nothing. For a 5-mer model
 * the column is also unknown as context, as in SHazaM; a wider model reads the ancestor there. */
void expect_regions(const Expectation *expectation, const Ancestor *ancestor,
                    const uint64_t *unread, const RegionStretch *stretches, Expected *sums);

#endif
