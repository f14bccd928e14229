#include "genotype/reads.h"

#include "base/threads.h"

enum { BLOCK_READS = 4096 };

typedef struct {
    ReadList reads;
    void (*body)(void *, ReadList);
    void *context;
} Blocks;

static void run_block(void *context, size_t block, size_t worker)
{
    (void)worker;
    const Blocks *blocks = context;
    size_t first = block * BLOCK_READS;
    blocks->body(blocks->context,
                 (ReadList){blocks->reads.at + first, MIN(blocks->reads.len - first, BLOCK_READS)});
}

void reads_in_blocks(ReadList reads, void (*body)(void *, ReadList), void *context)
{
    parallel_for(count_blocks(reads.len, BLOCK_READS), run_block, &(Blocks){reads, body, context});
}

typedef struct {
    Read **first;
    uint32_t (*part_of)(const void *, const Read *);
    const void *context;
    uint32_t *places; /* by read: its part + 1, or 0 */
} Sorting;

static void place_block(void *context, ReadList block)
{
    const Sorting *sorting = context;
    uint32_t *places = sorting->places + (block.at - sorting->first);
    for (size_t i = 0; i < block.len; i++) {
        prefetch_read(block, i);
        places[i] = sorting->part_of(sorting->context, block.at[i]) + 1;
    }
}

ReadParts reads_partition(ReadList reads, size_t n_parts,
                          uint32_t (*part_of)(const void *, const Read *), const void *context)
{
    Sorting sorting = {reads.at, part_of, context, xmalloc_aligned(reads.len, sizeof(uint32_t))};
    reads_in_blocks(reads, place_block, &sorting);
    ReadParts parts = {xmalloc_aligned(reads.len, sizeof *reads.at),
                       xcalloc(n_parts + 1, sizeof(size_t))};
    size_t *next = parts.starts, filled = 0;
    for (size_t i = 0; i < reads.len; i++)
        next[sorting.places[i]]++;
    for (size_t place = 1; place <= n_parts; place++) {
        size_t count = next[place];
        next[place] = filled;
        filled += count;
    }
    /* The reads left out go last. Filling a part moves its `next` to where the one after starts. */
    next[0] = filled;
    for (size_t i = 0; i < reads.len; i++)
        parts.reads[next[sorting.places[i]]++] = reads.at[i];
    parts.starts[0] = 0;
    free(sorting.places);
    return parts;
}

void read_parts_free(ReadParts *parts)
{
    free(parts->reads);
    free(parts->starts);
}
