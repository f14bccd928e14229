/* A family is the reads that have one UMI and are copies of one molecule. Reads and families wait
 * as lines of the output's table, each with its UMI as a number. */
#ifndef IGSIEVE_READS_UMI_FAMILIES_H
#define IGSIEVE_READS_UMI_FAMILIES_H

#include "base/hash.h"
#include "io/stream/spool.h"
#include "reads/umi/copies.h"

enum { MAX_PACKED_UMI = 31 };

typedef struct {
    uint64_t bases;  /* two bits each, the first lowest; or a hash, if `length` is 0 */
    uint32_t group;  /* a hash of the sample's cells */
    uint32_t length; /* 0 for a UMI that is not up to MAX_PACKED_UMI bases */
} PackedUmi;

static inline uint64_t umi_hash(PackedUmi umi)
{
    return hash_combine(hash_combine((uint64_t)umi.group << 32 | umi.length, umi.bases), 0);
}

static inline int compare_umis(PackedUmi a, PackedUmi b)
{
    return a.bases != b.bases   ? COMPARE(a.bases, b.bases)
           : a.group != b.group ? COMPARE(a.group, b.group)
                                : COMPARE(a.length, b.length);
}

/* Places in a line; the last two may be NO_COLUMN. */
typedef struct {
    int sequence, count, quality, duplicates;
} LineColumns;

/* A line has no newline. */
CopyRead read_of_line(const LineColumns *columns, Str line, uint64_t count);
/* Appends the line, and a newline, with the molecule in place of its read. */
void write_molecule(const LineColumns *columns, Str line, CalledBases molecule, uint64_t count,
                    Buf *out);

/* A read's record is this, and then its line and a newline. */
typedef struct {
    PackedUmi umi;
    uint32_t count, line_bytes;
    uint64_t row; /* its place in the input */
} UmiRecord;

#define NO_FAMILY UINT32_MAX

/* Keeps the `room` items with the nearest sketches, in order, each as distance << 32 | item. */
static inline void keep_nearest(uint64_t *nearest, size_t *count, size_t room, int distance,
                                uint32_t item)
{
    uint64_t entry = (uint64_t)distance << 32 | item;
    if (distance > READS.sketch_distance || (*count == room && entry >= nearest[room - 1]))
        return;
    size_t at = *count < room ? (*count)++ : room - 1;
    for (; at > 0 && nearest[at - 1] > entry; at--)
        nearest[at] = nearest[at - 1];
    nearest[at] = entry;
}

typedef struct {
    PackedUmi umi;
    ReadSketch sketch;
    uint64_t offset; /* of its line, which has its consensus; the next family's follows it */
    uint64_t count;  /* reads */
} UmiFamily;

/* Those of one UMI are neighbours. */
typedef struct {
    VEC(UmiFamily) all;
    Spool lines;
    uint64_t bytes;
} UmiFamilies;

/* Appends the lines of the families [first, end) to `text`, and returns them. */
Str families_fetch(const UmiFamilies *families, size_t first, size_t end, Buf *text);

/* One thread's work on a shard. Empty when zeroed. */
typedef struct {
    _Alignas(64) size_t number; /* threads do not share a cache line */
    Buf records;
    VEC(UmiFamily) families; /* with offsets in `lines` */
    Buf lines;
    bool keeps_unread;                                   /* close_unread() is not tried */
    uint64_t shared_umis, chimeric_rows, unread, closed; /* these add up over the shards */

    VEC(struct ShardRead) reads;
    VEC(struct FamilySeed) seeds;
    VEC(CopyRead) members;
    ConsensusWork consensus;
} ShardFamilies;

void families_find(const LineColumns *columns, ShardFamilies *shard);
void families_append(UmiFamilies *families, const ShardFamilies *shard);
void shard_families_free(ShardFamilies *shard);

/* For each family, the one that it joins, or NO_FAMILY (neighbours.c). Release with free(). */
uint32_t *find_parents(const LineColumns *columns, const UmiFamilies *families);

#endif
