/* What genotyping keeps of a read, and the memory that reads lie in. */
#ifndef IGSIEVE_GENOTYPE_READS_READS_H
#define IGSIEVE_GENOTYPE_READS_READS_H

#include "base/dict.h"
#include "genotype/reads/panel.h"

enum { SEGMENT_V, SEGMENT_D, SEGMENT_J, N_SEGMENTS };

#define SEGMENT_LETTERS "VDJ"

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

/* The alleles that a read may come from. */
typedef struct {
    uint32_t number; /* small, and the same for equal sets */
    Locus locus;
    uint32_t size;
    uint32_t members[];
} AlleleSet;

enum { MIN_J_BASES = 9 };

typedef struct {
    const AlleleSet *called[N_SEGMENTS]; /* as the table has them; NULL for no call */
    const AlleleSet *nearest; /* V alleles with the fewest mismatches; NULL without an alignment */
    const AlleleSet *counted; /* V alleles that the read counts for; NULL if it does not count */
    uint32_t clone_reads;     /* that no filter excludes, in its clone */
    uint32_t content;         /* a hash, which orders reads whatever the input's order */

    uint8_t mutations; /* mismatches before the tail */
    uint8_t junction_length, n_from_cys;
    bool excluded : 1;       /* by a filter, from every segment */
    bool representative : 1; /* its clone's least mutated read */
    bool junction_apart : 1; /* its junction is not the start of from_cys() */
    bool holds_j : 1;        /* from_cys() has the junction and MIN_J_BASES more */
    bool whole : 1;          /* it starts with its V gene's first base */
    bool by_label : 1;       /* its clone is that of its label alone */
    bool chimeric : 1;       /* flagged so; only a search for novel alleles keeps these */
    bool unaligned : 1;      /* it has an alignment, which does not fit its call */

    uint16_t parent;          /* one of the nearest */
    uint16_t start, end;      /* the columns that it covers, up to its first mismatch in the tail */
    uint16_t n_changes, room; /* in `changes`: those used, and all */
    uint16_t n_own_bases;     /* 0 if `changes` tell them all */
    uint16_t copies; /* of a representative: its clone's reads that are as little mutated */

    /* Hashes. */
    uint32_t v_gene; /* shared by the V calls that one clone's reads may have */
    uint32_t j_gene;
    uint32_t label, cell;   /* of its clone_id and its cell, or 0 */
    uint32_t recombination; /* equal for all reads that may be relatives */

    Change changes[]; /* from `parent`, by column. The three texts below follow, with READ_SLACK. */
} CalledRead;

/* The alignment from Cys 104 into the J. */
static inline Str from_cys(const CalledRead *read)
{
    return (Str){(const char *)(read->changes + read->room), read->n_from_cys};
}

/* The V before the Cys as it was sequenced, where IMGT's columns leave out an insertion or the
 * bases before a partial record's start. */
static inline Str own_bases(const CalledRead *read)
{
    return (Str){from_cys(read).at + read->n_from_cys, read->n_own_bases};
}

static inline Str junction_of(const CalledRead *read)
{
    return (Str){read->junction_apart ? own_bases(read).at + read->n_own_bases : from_cys(read).at,
                 read->junction_length};
}

/* Reads are binned by their mutations. The last bin is for those without an alignment. */
enum { LOAD_BINS = 13 };

static inline unsigned load_bin(unsigned mutations)
{
    static const uint8_t BINS[] = {0,  1,  2,  3,  4,  4,  5,  5,  6,  6,  6,  7,  7, 7,
                                   7,  8,  8,  8,  8,  8,  9,  9,  9,  9,  9,  9,  9, 9,
                                   10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 11};
    return BINS[MIN(mutations, COUNT_OF(BINS) - 1)];
}

/* Of the reads in a bin, other than the last. */
static inline unsigned usual_load(size_t bin)
{
    static const uint8_t LOADS[] = {0, 1, 2, 3, 4, 6, 9, 12, 17, 23, 32, 45};
    return LOADS[bin];
}

static inline unsigned bin_of_read(const CalledRead *read)
{
    return read->nearest ? load_bin(read->mutations) : LOAD_BINS - 1;
}

typedef VEC(CalledRead *) ReadList;

/* For a loop over the list: it fetches the reads ahead. */
static inline CalledRead *read_in(ReadList reads, size_t at)
{
    enum { AHEAD = 24 };
    __builtin_prefetch(&reads.at[MIN(at + AHEAD, reads.len - 1)]->counted);
    return reads.at[at];
}

/* Whether a read is in a sample of about `wanted` from `all`, which no order of the rows changes.
 */
static inline bool in_sample(uint32_t content, size_t wanted, size_t all)
{
    return (uint64_t)content * all >> 32 < wanted;
}

/* One thread's reads and sets. All but `first_set` start as zero. */
typedef struct {
    uint32_t first_set; /* the number of the first; the others follow */
    Dict index;
    VEC(AlleleSet *) sets, singles; /* by number, and by their one allele */
    Arena set_memory, read_memory;  /* apart, so that the sets stay close together in the cache */
} ReadStore;

/* The store's one copy of the set. */
const AlleleSet *store_set(ReadStore *store, const uint32_t *members, size_t size, Locus locus);
void store_free(ReadStore *store);

#endif
