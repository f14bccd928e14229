/* A V or J allele made ready for comparison, and a read's path along it.
 *
 * Positions are 0-based and ranges half-open. A V allele that lacks its first bases starts above
 * 0, so that the alleles of a cluster share their positions. */
#ifndef IGSIEVE_ALIGN_COMPARE_TARGET_H
#define IGSIEVE_ALIGN_COMPARE_TARGET_H

#include "align/compare/model.h"
#include "align/compare/read.h"

enum { TARGET_WORDS = MAX_TARGET / 64, MAX_BLOCKS = 24 };

typedef enum { END_5, END_3, N_ENDS } GeneEnd;

typedef struct {
    uint64_t low[TARGET_WORDS], high[TARGET_WORDS], known[TARGET_WORDS];
} BitPlanes;

/* Positions [start, end) of the target lie beside the read's [start + diagonal, end + diagonal). */
typedef struct {
    int start, end, diagonal;
} PathBlock;

typedef struct {
    BitPlanes planes;
    const Allele *allele;
    int start, end;
    int anchor;               /* or NO_ANCHOR; may lie beyond the end of a partial V */
    int core_start, core_end; /* the part that trimming spares: V up to Cys, J from Trp or Phe */
    float prior, penalty;
    int cluster;   /* a V's, in its index */
    uint64_t tail; /* a hash of the sites beyond the core, and of where they lie */
    /* By position, with MAX_PALINDROME more bases at the end that is joined. */
    const uint8_t *codes, *sites; /* a vector may overhang the sites */
    /* The runs of bases between IMGT gaps, each with its column less its position. */
    const PathBlock *runs;
    int n_runs;
} AlignTarget;

/* The allele's first base goes at `start`, and its last must come before MAX_TARGET. */
void target_init(AlignTarget *target, const Allele *allele, int start, Arena *arena);

/* The target's position at an IMGT column of its allele. */
static inline int target_position(const AlignTarget *target, int column)
{
    int position = target->start;
    for (const PathBlock *run = target->runs; run < target->runs + target->n_runs; run++)
        position += MIN(MAX(column - run->diagonal, run->start), run->end) - run->start;
    return position;
}

typedef struct {
    int n_blocks;
    float penalty; /* nats, for gaps and for ends left unaligned */
    PathBlock blocks[MAX_BLOCKS];
} AlignPath;

static inline void path_set_straight(AlignPath *path, PathBlock block)
{
    path->n_blocks = 1;
    path->penalty = 0;
    path->blocks[0] = block;
}

static inline void path_copy(AlignPath *to, const AlignPath *from)
{
    memcpy(to, from, offsetof(AlignPath, blocks) + (size_t)from->n_blocks * sizeof(PathBlock));
}

static inline const PathBlock *path_last(const AlignPath *path)
{
    return &path->blocks[path->n_blocks - 1];
}

static inline int path_read_start(const AlignPath *path)
{
    return path->blocks[0].start + path->blocks[0].diagonal;
}

static inline int path_read_end(const AlignPath *path)
{
    return path_last(path)->end + path_last(path)->diagonal;
}

/* Keeps what lies in [start, end) of the target and inside the read. That may be no block. */
void path_cut(AlignPath *path, int start, int end, const EncodedRead *read);

/* Keeps what lies in [start, end) of the read. */
void path_cut_read(AlignPath *path, int start, int end);

typedef struct {
    int compared, mismatches;
} MismatchCount;

/* Among the trusted bases. */
KERNEL_DECLARE(MismatchCount, path_mismatches,
               (const EncodedRead *read, const AlignTarget *target, const AlignPath *path));

/* The read's position at a target's: within a deletion the next base's, beyond the ends as if the
 * path went on. */
int path_locate(const AlignPath *path, int position);

#endif
