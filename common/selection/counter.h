/* Observed and expected replacement and silent mutations of a read, by region. */
#ifndef IGSIEVE_SELECTION_COUNTER_H
#define IGSIEVE_SELECTION_COUNTER_H

#include "base/buf.h"
#include "selection/expected.h"
#include "seq/gapped.h"

typedef struct {
    const char *regions, *classes,
        *model; /* as regions_open(), effects_init(), chain_models_open() */
    /* The regions become "c" and "g": the columns of any region with that germline base. The model
     * is averaged with its reverse complement. */
    bool strand_bias;
    bool positions; /* count them */
} CountSettings;

/* Shared by threads. */
typedef struct {
    CountSettings settings;
    Regions *regions;
    const Str *names;
    size_t n_regions;
    Effects effects;
    ChainModels models;
    Expectation expectations[CHAINS];
} Counter;

Counter *counter_new(CountSettings settings);
void counter_free(Counter *counter);

typedef struct {
    uint32_t observed[COUNTED_EFFECTS];
    uint32_t positions; /* where neither sequence has N or a gap */
} RegionCounts;

/* One thread's space, and the last read's results. Empty when zeroed. */
typedef struct {
    RegionCounts counts[MAX_REGIONS + 1];
    const Weights *expected;   /* by region; they sum to 1 */
    const Weights *saturation; /* by region: the share of each rate that one mutation takes away */
    /* The rest is the counter's. */
    ColumnBlock blocks[MAX_COLUMNS / BLOCK_COLUMNS + 1];
    Weights by_column[MAX_COLUMNS];
    Buf uninserted, key, padded;
    Dict keys;
    VEC(Weights) kept;
    ExpectationScratch scratch[CHAINS];
} Counting;

void counting_free(Counting *counting);

typedef struct {
    Str read, germline; /* in upper case, with READ_SLACK */
    Chain chain;
    size_t junction_length; /* needed for full-length regions; 0 if unknown */
} Aligned;

/* Returns NULL, or why the read has no result, for tally(). */
const char *count_mutations(const Counter *counter, Counting *counting, Aligned pair);

#endif
