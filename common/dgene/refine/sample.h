/* The CDR3s that drefine fits, laid out so that one piece of code serves both sides: whatever is
 * indexed by Side counts positions from that end of the CDR3.
 *
 * A weight is a probability times 4 for each base that it covers, and so a ratio to random bases.
 */
#ifndef IGSIEVE_DGENE_REFINE_SAMPLE_H
#define IGSIEVE_DGENE_REFINE_SAMPLE_H

#include "dgene/refine/parameters.h"
#include "dgene/refine/refine.h"
#include "seq/kmers.h"

#include <float.h>

enum { PREFETCH_AHEAD = 24 };  /* CDR3s, in loops that leap through memory */
enum { SAMPLE_PADDING = 256 }; /* positions before the first CDR3 and after the last */
/* A word is filed under the base before it, or under BASE_OTHER if it is a CDR3's first. */
enum { HIT_WORDS = 1 << 2 * HIT_WORD, WORD_KEYS = (BASE_OTHER + 1) * HIT_WORDS };

typedef struct {
    uint32_t start; /* its first position in the sample's arrays */
    uint8_t length;
    uint8_t flank[2];  /* the likeliest number of bases from V and from J */
    uint8_t margin[2]; /* bases that are surely theirs */
} Cdr3;

/* A position's base and its two edges. An edge is the weight of all that lies on one side of the
 * position, as a flank and an insertion. The fit waits mostly for memory, so the three share a
 * word: two bits of base, then 15 for each edge, which are a float's exponent and first 7 bits. */
typedef uint32_t Cell;

static inline Cell cell_of_edge(Side side, double weight)
{
    float capped = (float)MIN(weight, FLT_MAX / 2);
    uint32_t bits;
    memcpy(&bits, &capped, sizeof bits);
    return (bits + 0x8000) >> 16 << (side == LEFT ? 2 : 17);
}

static inline float cell_edge(Cell cell, Side side)
{
    uint32_t bits = (cell >> (side == LEFT ? 2 : 17) & 0x7fff) << 16;
    float weight;
    memcpy(&weight, &bits, sizeof weight);
    return weight;
}

typedef struct {
    uint32_t cdr3 : 24, position : 8;
} WordPlace;

typedef struct {
    Cdr3 *cdr3s;       /* in an order that looks random and ignores the input's */
    size_t n_cdr3s;    /* in use: at first, one of each clone */
    size_t n_sampled;  /* with the other members of clones, which come last */
    size_t n_distinct; /* of which the sample was taken */
    uint8_t *bases[2]; /* codes, by position */
    Cell *cells;       /* by position from the left */
    /* By CDR3: the weight of exactly margin + i bases coming from V or J, the greatest being 1. */
    float (*flanks)[2][FLANK_WINDOW];
    double *without_d; /* each CDR3's weight as two flanks and one insertion */
    WordPlace *places; /* of each word between the flanks, by key and then by CDR3 */
    uint32_t first_place[WORD_KEYS + 1];
} Sample;

/* Takes up to `most` of the CDR3s. insertions.c fills in the edges and `without_d`. */
Sample sample_new(const Cdr3s *cdr3s, size_t most);
void sample_free(Sample *sample);

/* flanks.c: learns the ends of the V and J genes from the CDR3s alone, and weighs each CDR3's. */
void find_flanks(Sample *sample);

/* Calls `body` on each number in [first, end), in parallel. */
void for_each_cdr3(size_t first, size_t end, void (*body)(void *context, size_t cdr3),
                   void *context);

static inline Side opposite(Side side)
{
    return side == LEFT ? RIGHT : LEFT;
}

/* The position that has `outside` of the CDR3's bases on that side of it. */
static inline Cell *cell_at(const Sample *sample, Cdr3 cdr3, Side side, int outside)
{
    return sample->cells + cdr3.start + (side == LEFT ? outside : cdr3.length - 1 - outside);
}

#endif
