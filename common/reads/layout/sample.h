/* The reads that a layout is learned from: the first that have a junction, one for each junction,
 * so that PCR copies do not pass for something that the library's molecules share.
 * Then the stages of learn.c, each of which explains some bases and moves the cursors past them. */
#ifndef IGSIEVE_READS_LAYOUT_SAMPLE_H
#define IGSIEVE_READS_LAYOUT_SAMPLE_H

#include "reads/layout/layout.h"

enum { SAMPLED_BASES = MAX_REACH };

/* One end of a read, from the outside in. Beyond the read, and SAMPLED_BASES, all is zero. */
typedef struct {
    char bases[SAMPLED_BASES + MAX_OLIGO];
    char quality[SAMPLED_BASES];
    char germline[SAMPLED_BASES]; /* of its V, J or constant allele */
    int gene_start;  /* where the V or J gene would begin; below 0 if the read begins inside it */
    int known_start; /* where it begins to match a gene, the constant one too */
    int junction_start; /* where the junction begins */
    int cursor;         /* the first base that the layout does not explain yet */
} SampledEnd;

typedef VEC(SampledEnd) SampledEnds;

typedef struct {
    SampledEnds ends[LAYOUT_ENDS]; /* each has every read, but the index may have none */
    size_t rows, reversed;
    bool with_quality;
    /* Further reads of a junction: their ends, and the place in `ends` of its first read. */
    SampledEnds repeats[LAYOUT_ENDS];
    VEC(uint32_t) repeated;
} ReadSample;

/* Leaves the table's rows to be read again. */
ReadSample sample_reads(Table *table, const ReadColumns *columns, int index);
void read_sample_free(ReadSample *sample);

/* The letter that many places after the cursor, or 0. */
static inline char sampled_base(const SampledEnd *end, int column)
{
    int at = end->cursor + column;
    return (char)(at >= 0 && at < SAMPLED_BASES ? end->bases[at] : 0);
}

/* The `length` bases from there, two bits each, or NO_WORD if one is not A, C, G or T. */
#define NO_WORD UINT64_MAX
uint64_t sampled_word(const SampledEnd *end, int column, int length);

/* As oligos_find(), from the cursor to `stagger` bases after it; `start` counts from the cursor. */
OligoMatch sampled_match(const SampledEnd *end, const Oligo *oligos, size_t count, size_t stagger);

/* The share of the reads that go on with one of the oligos. */
double share_found(const SampledEnds *reads, const Oligos *oligos, size_t stagger);

/* random_bases.c */

/* Adds the runs of random bases that start at or soon after the cursors, as UMI parts, with what
 * lies before and between them as spacers. False if there are none.
 *
 * In a read they must stop at a set place. Reads that start anywhere in a
 * transcript look random too, but never stop doing so. */
bool learn_random_bases(SampledEnds *reads, bool in_index, LayoutEnd *end);

/* A stagger between a UMI and an oligo looks the same as one before the UMI. Moves it there if
 * copies then share their UMI more often or, where the sample has too few, if the bases next to the
 * oligo are random in every phase. This uses up the cursors. */
void place_stagger(ReadSample *sample, LayoutEndName name, LayoutEnd *end);

/* Turns the UMI parts that do not mark molecules into spacers: those that PCR copies do not share,
 * because a primer brings new ones in each cycle, and those that are too few. */
void demote_spacers(const ReadSample *sample, Layout *layout);

/* adapter.c */

typedef enum { NO_ADAPTER, ADAPTER, SWITCH_OLIGO /* which the transcript follows */ } AdapterKind;

/* Adds the one that starts at or soon after the cursors. */
AdapterKind learn_adapter(SampledEnds *reads, LayoutEndName name, LayoutEnd *end);

/* Adds a set of oligos with the stagger that the reads show, up to `most`. */
bool add_staggered(SampledEnds *reads, const Oligo *oligos, size_t count, size_t most,
                   LayoutEnd *end);

/* primers.c */

/* Shares of the V's bases, measured behind any primer. */
typedef struct {
    double mutated, unlike_reference;
} GeneVariation;

typedef struct {
    Oligos oligos;
    Oligos outside_genes; /* the same, as far as they lie outside V and J; only if long enough */
    double score;         /* nats, for primers against none, from the bases of V and J */
    double wary_score;    /* the same if a gene's start mutates as little as it ever does */
    bool pooled;  /* reads of one allele start in many ways, as a pool of primers makes them */
    size_t reach; /* of the commonest, with its doubtful bases */
    double share, outside_share; /* of the reads, that start with one of each set */
} PrimerSet;

/* The primers that the reads would have at their cursors, if they had any, beside the `known`.
 * For the V end it measures `variation`, which the C end then needs. */
PrimerSet propose_primers(const SampledEnds *reads, LayoutEndName name, const Oligos *known,
                          GeneVariation *variation);

#endif
