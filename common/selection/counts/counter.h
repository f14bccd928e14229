/* Observed and expected replacement and silent mutations of a read, by region. */
#ifndef IGSIEVE_SELECTION_COUNTS_COUNTER_H
#define IGSIEVE_SELECTION_COUNTS_COUNTER_H

#include "base/buf.h"
#include "selection/counts/expected.h"

typedef struct {
    const char *classes, *model; /* as for effects_init() and rates_open() */
    /* The regions become "c" and "g": the columns of any region with that germline base. The model
     * is averaged with its reverse complement. */
    bool strand_bias;
    bool positions;     /* count them */
    bool observed_only; /* no model is read, and nothing is expected */
    bool all_built_in;  /* reads may name any built-in model; `model` is then the default */
} CountSettings;

/* Shared by threads. */
typedef struct {
    CountSettings settings;
    Regions *regions;
    const Str *names;
    size_t n_regions;
    Effects effects;
    Expectation expectations[SHM_BUILT_IN_MODELS]; /* the first is of the settings' model */
} MutationCounter;

/* It takes over `regions`. */
MutationCounter *counter_new(Regions *regions, CountSettings settings);
void counter_free(MutationCounter *counter);

typedef struct {
    uint32_t observed[COUNTED_EFFECTS];
    uint32_t positions; /* where neither sequence has N or a gap */
} RegionCounts;

/* What is expected of all reads with one ancestor and one coverage, by region. */
typedef struct {
    Expected *sums;
    double total; /* of their weights, so that weight / total is an expected share */
    Str expected_text, saturation_text; /* empty until write_counts() keeps its cells here */
} Shares;

/* One thread's space, and the last read's results. Empty when zeroed. */
typedef struct {
    RegionCounts counts[MAX_REGIONS + 1];
    int mutations, positions; /* in all the regions */
    double error_score; /* of the mutations, summed (see expected.h), less what saturation adds */
    Shares *shares;
    Arena kept; /* what it holds lasts as long as `shares` */
    /* The rest is the counter's. */
    ColumnBlock blocks[MAX_BLOCKS];
    RegionStretch stretches[MAX_ALIGNED_COLUMNS];
    Buf uninserted[2], padded[2]; /* for the germline and the parent */
    Dict coverages;
    VEC(Shares) by_coverage;
    AncestorCache ancestors[SHM_BUILT_IN_MODELS];
} ReadCounts;

void counting_free(ReadCounts *counting);

typedef struct {
    Str read, germline; /* in upper case, with READ_SLACK */
    Str parent;         /* in the same columns; if empty, the read is compared with the germline */
    size_t junction_length; /* needed for full-length regions; 0 if unknown */
    size_t model;           /* among the counter's expectations */
} Aligned;

/* Returns NULL, or why the read has no result, for tally(). */
const char *count_mutations(const MutationCounter *counter, ReadCounts *counting, Aligned pair);

#endif
