/* A read's path along an allele. */
#ifndef IGSIEVE_ALIGN_COMPARE_PATH_H
#define IGSIEVE_ALIGN_COMPARE_PATH_H

#include "align/compare/target.h"

enum {
    MAX_PATH_BLOCKS = 24,
    MAX_BAND = 160,
    BAND_SLACK = 13, /* diagonals searched on each side of those given */
    MAX_SPREAD = MAX_BAND - 2 * BAND_SLACK - 1
};

typedef struct {
    int n_blocks;
    float penalty; /* nats, for gaps and for ends left unaligned */
    PathBlock blocks[MAX_PATH_BLOCKS];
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

typedef struct {
    uint16_t best[MAX_TARGET + 1][MAX_BAND];
} BandScratch;

/* Gotoh's alignment with affine gaps, in a band. The best path near the diagonals from `low` to
 * `high`, at most MAX_SPREAD apart, and its score in units. Bases beyond the read score 0, and the
 * path is not cut to it. A path of more than MAX_PATH_BLOCKS loses its first ones. */
KERNEL_DECLARE(int, align_banded,
               (const EncodedRead *read, const AlignTarget *target, int low, int high,
                const BaseScores *mutation, GapCosts gaps, BandScratch *scratch, AlignPath *path));

/* Takes away a gap that has only a few bases beyond it, and cuts the path to the read. */
void path_settle_ends(AlignPath *path, const AlignTarget *target, const EncodedRead *read);

/* Takes away the gaps before that position of the read, and the cost of a clip there. */
void path_forget_primer(AlignPath *path, const AlignTarget *target, const EncodedRead *read,
                        int primer_end);

#endif
