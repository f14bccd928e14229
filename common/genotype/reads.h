/* What genotyping keeps of a read, and how a read is fitted to the V alleles. */
#ifndef IGSIEVE_GENOTYPE_READS_H
#define IGSIEVE_GENOTYPE_READS_H

#include "base/dict.h"
#include "genotype/panel.h"

enum { SEGMENT_V, SEGMENT_D, SEGMENT_J, N_SEGMENTS };

#define SEGMENT_LETTERS "VDJ"

/* The alleles that a read may come from. */
typedef struct {
    uint32_t number; /* distinct for each set of a run, and small */
    Locus locus;
    uint32_t size;
    uint32_t members[];
} AlleleSet;

/* Keeps one copy of each set. Empty when zeroed. */
typedef struct {
    Dict index;
    VEC(const AlleleSet *) sets;
    uint32_t first_number;
    Arena arena;
} AlleleSets;

const AlleleSet *allele_set(AlleleSets *sets, const uint32_t *members, size_t size, Locus locus);
void allele_sets_free(AlleleSets *sets);

/* A column at which a read lacks its parent's base: 8 x column + the read's base code, which is
 * BASE_OTHER where the read has none. */
typedef uint16_t Change;

static inline Change change_of(unsigned column, unsigned base)
{
    return (Change)(8 * column + base);
}

static inline unsigned change_column(Change change)
{
    return change / 8U;
}

static inline unsigned change_base(Change change)
{
    return change % 8U;
}

typedef struct {
    const AlleleSet *called[N_SEGMENTS]; /* as the table has them; NULL for no call */
    const AlleleSet *nearest; /* V alleles with the fewest mismatches; NULL without an alignment */
    const AlleleSet *counted; /* V alleles that the read counts for; NULL if it does not count */

    Change *changes; /* from `parent`, one of the nearest, by column */
    uint32_t parent;
    uint16_t n_changes;
    uint16_t start, end; /* the columns that it covers, up to its first mismatch in the tail */
    uint8_t mutations;   /* mismatches before the tail */

    bool unaligned;      /* it has an alignment, which does not fit its call */
    bool excluded;       /* by a filter, from every segment */
    bool representative; /* one read of each clone is */
    bool least_mutated;  /* and one is this */
    uint8_t junction_length;
    float weight; /* 1 / its clone's reads */
    uint32_t group;
    uint32_t j_gene;      /* a hash of the name */
    uint64_t junction[2]; /* as pack_junction() gives */
    uint64_t bucket;      /* a hash of what a clone's junctions have in common, or 0 */
    uint64_t clone;       /* a hash of its clone_id, or 0 */
    uint64_t content;     /* a hash that orders reads whatever the input's order */
} Read;

typedef struct {
    Read **at;
    size_t len;
} ReadList;

/* Sorted reads lie scattered in memory, so a loop over them calls this at each. */
static inline void prefetch_read(ReadList reads, size_t at)
{
    if (at + 16 < reads.len) {
        __builtin_prefetch(reads.at[at + 16]);
        __builtin_prefetch((const char *)reads.at[at + 16] + 64);
        __builtin_prefetch(reads.at[at + 16] + 1);
    }
}

static inline void prefetch_changes(ReadList reads, size_t at)
{
    if (at + 6 < reads.len)
        __builtin_prefetch(reads.at[at + 6]->changes);
}

/* Scratch space for one thread. Empty when zeroed. */
typedef struct {
    VEC(uint32_t) nearest; /* the result of read_fit() */
    VEC(uint8_t) distances;
} Fitter;

/* Finds the alleles nearest to the IMGT-gapped `letters` (with READ_SLACK) among the relatives of
 * `home`, and describes the read against one of them; its changes go in `arena`. False, with the
 * read untouched, if the letters are not aligned to `home`. */
bool read_fit(Read *read, Str letters, const Panel *panel, uint32_t home, Fitter *fitter,
              Arena *arena);
void fitter_free(Fitter *fitter);

/* Writes the V_COLUMNS letters of a fitted read, with N where it has no base. */
void read_letters(const Read *read, const Panel *panel, char *letters);
/* Describes a fitted read against another of its nearest alleles. */
void read_adopt(Read *read, const Panel *panel, uint32_t parent, Arena *arena);

/* The 0-based column of the first mismatch with a record as it stands, or V_COLUMNS. */
size_t first_mismatch(Str letters, Str record);
/* Is there a base at this 0-based column or after it? */
bool has_base_from(Str letters, size_t column);

#endif
