/* Joins families whose UMIs differ by a read error: a substitution or, in a long UMI, an indel.
 *
 * As in UMI-tools' directional method (Smith et al. 2017), a family of n reads may join one of at
 * least 2n - 1. Here their sequences must also be copies, so short UMIs are safe. */
#include "reads/umi/families.h"

#include "base/threads.h"
#include "seq/kmers.h"

enum {
    STEP = 1024,
    MOST_ALIGNED = 3,
    MOST_TRIED = 2000,
    FILTER_BITS = 4 /* more than the table's */
};

/* A hash table from a UMI to its first family, behind a bit filter that stays in the cache. */
typedef struct {
    const LineColumns *columns;
    const UmiFamilies *families;
    uint32_t *parents;
    unsigned bits;
    uint32_t *slots;
    uint8_t *filter;
} UmiIndex;

static size_t find_slot(const UmiIndex *index, PackedUmi umi)
{
    size_t slot = umi_hash(umi) >> (64 - index->bits), mask = ((size_t)1 << index->bits) - 1;
    while (index->slots[slot] != NO_FAMILY &&
           compare_umis(index->families->all.at[index->slots[slot]].umi, umi))
        slot = (slot + 1) & mask;
    return slot;
}

static size_t filter_bit(const UmiIndex *index, PackedUmi umi)
{
    return umi_hash(umi) >> (64 - index->bits - FILTER_BITS);
}

static void build_index(UmiIndex *index)
{
    const UmiFamily *all = index->families->all.at;
    size_t count = index->families->all.len;
    for (index->bits = 4; (size_t)2 << index->bits < 3 * count;)
        index->bits++;
    size_t size = (size_t)1 << index->bits;
    index->slots =
        memset(xmalloc_aligned(size, sizeof *index->slots), 0xff, size * sizeof *index->slots);
    index->filter = xcalloc_aligned(size << FILTER_BITS >> 3, 1);
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0 && !compare_umis(all[i].umi, all[i - 1].umi))
            continue;
        size_t bit = filter_bit(index, all[i].umi);
        index->filter[bit / 8] |= (uint8_t)(1 << bit % 8);
        index->slots[find_slot(index, all[i].umi)] = i;
    }
}

typedef struct {
    const UmiIndex *index;
    uint32_t child;
    uint64_t nearest[MOST_ALIGNED];
    size_t n_nearest;
} ParentSearch;

static inline void try_umi(ParentSearch *search, uint64_t bases)
{
    const UmiIndex *index = search->index;
    const UmiFamily *all = index->families->all.at, *child = &all[search->child];
    PackedUmi umi = {bases, child->umi.group, child->umi.length};
    size_t bit = filter_bit(index, umi);
    if (!(index->filter[bit / 8] >> bit % 8 & 1) || bases == child->umi.bases)
        return;
    size_t first = index->slots[find_slot(index, umi)],
           end = MIN(first + MOST_TRIED, index->families->all.len);
    for (size_t i = first; i < end && !compare_umis(all[i].umi, umi); i++)
        if (all[i].count >= 2 * child->count - 1 &&
            (all[i].count > child->count || i < search->child))
            keep_nearest(search->nearest, &search->n_nearest, MOST_ALIGNED,
                         sketch_distance(all[i].sketch, child->sketch), (uint32_t)i);
}

/* A UMI is cut at a set length, so an indel also pulls a base in at its end, or pushes one out. */
static void try_errors(ParentSearch *search, PackedUmi umi)
{
    bool indels =
        umi.length >= READS.long_umi && search->index->families->all.at[search->child].count == 1;
    for (unsigned at = 0; at < umi.length; at++) {
        uint64_t before = umi.bases & kmer_mask(at), rest = umi.bases >> 2 * at;
        for (uint64_t base = 0; base < 4; base++) {
            try_umi(search, umi.bases ^ base << 2 * at);
            if (indels) {
                try_umi(search, (before | (rest << 2 | base) << 2 * at) & kmer_mask(umi.length));
                try_umi(search, before | rest >> 2 << 2 * at | base << 2 * (umi.length - 1));
            }
        }
    }
}

static CopyRead fetch_read(const UmiIndex *index, uint32_t family, Buf *text)
{
    text->len = 0;
    Str line = families_fetch(index->families, family, family + 1, text);
    return read_of_line(index->columns, (Str){line.at, line.len - 1}, 1);
}

static void search_block(void *context, size_t block, size_t worker)
{
    (void)worker;
    const UmiIndex *index = context;
    const UmiFamily *all = index->families->all.at;
    Buf child_text = {0}, parent_text = {0};
    for (size_t i = block * STEP; i < MIN((block + 1) * STEP, index->families->all.len); i++) {
        ParentSearch search = {index, (uint32_t)i};
        index->parents[i] = NO_FAMILY;
        try_errors(&search, all[i].umi);
        if (search.n_nearest == 0)
            continue;
        CopyRead child = fetch_read(index, search.child, &child_text);
        for (size_t rank = 0; rank < search.n_nearest && index->parents[i] == NO_FAMILY; rank++) {
            CopyRead parent = fetch_read(index, (uint32_t)search.nearest[rank], &parent_text);
            CopyAlignment alignment;
            if (align_copy(&parent, &child, &alignment))
                index->parents[i] = (uint32_t)search.nearest[rank];
        }
    }
    buf_free(&child_text);
    buf_free(&parent_text);
}

uint32_t *find_parents(const LineColumns *columns, const UmiFamilies *families)
{
    size_t count = families->all.len;
    uint32_t *parents = xmalloc(count + 1, sizeof *parents);
    UmiIndex index = {columns, families, parents};
    build_index(&index);
    parallel_for(count_blocks(count, STEP), search_block, &index);
    free(index.slots);
    free(index.filter);
    /* A parent is larger than its child, or else earlier, so each chain ends. */
    for (size_t i = 0; i < count; i++)
        while (parents[i] != NO_FAMILY && parents[parents[i]] != NO_FAMILY)
            parents[i] = parents[parents[i]];
    return parents;
}
