#include "seq/hamming.h"

#include "base/hash.h"
#include "base/sort.h"
#include "seq/hamming_kernel.h"
#include "stats/union_find.h"

#include <math.h>

enum {
    MAX_WORDS = (HAMMING_MAX_LENGTH + 15) / 16,
    QUERIES_PER_PART = 256, /* grouping a sequence by one part costs as much as this many queries */
    SAMPLE = 256,           /* sequences that a column's information is estimated from */
    MAX_DEPTH = 4,
    FEW = 8,    /* so few sequences are compared without a panel */
    NEAR = 3,   /* neighbours this near may be looked for first, a mismatch at a time, */
    MANY = 4096 /* and even in a search without a limit, if there are so many queries */
};

/* A cut is made only if it should leave less than this share of the pairs. */
static const double USEFUL_SHARE = 0.75;

struct HammingSet {
    size_t count, n_columns, n_words; /* ends in which all agree are left out */
    uint64_t *words;                  /* n_words for each sequence: its packed bytes */

    HammingPanel panel;
    uint32_t *targets, *queue;

    /* The search under way: it links if there is a `parent`, and otherwise fills `nearest`. */
    unsigned radius, searched_radius;
    uint32_t *parent;
    uint8_t *nearest;
    size_t n_queries;
};

typedef struct {
    uint64_t mask[MAX_WORDS];
    double information; /* -ln of the chance that two sequences agree on the part */
} Part;

static uint8_t *packed(const HammingSet *set, size_t item)
{
    return (uint8_t *)(set->words + item * set->n_words);
}

/* Bits 1 and 2 of a letter tell A, C, G and T apart. The first quarter goes last, since flanks are
 * often shared and a scan may stop early. */
static void pack(Str bases, uint8_t *bytes)
{
    char turned[HAMMING_MAX_LENGTH + 8];
    size_t flank = bases.len / 4;
    memcpy(turned, bases.at + flank, bases.len - flank);
    memcpy(turned + bases.len - flank, bases.at, flank);
    memset(turned + bases.len, 0, 8);
    for (size_t i = 0; i < bases.len; i += 8) {
        uint64_t word;
        memcpy(&word, turned + i, sizeof word);
        word = word >> 1 & 0x0303030303030303;
        word = (word | word >> 6) & 0x000f000f000f000f;
        word = (word | word >> 8) & 0x0000ffff0000ffff;
        memcpy(bytes + i / 2, &(uint32_t){(uint32_t)(word | word >> 16)}, sizeof(uint32_t));
    }
}

static bool all_agree(const Str *sequences, size_t count, size_t column)
{
    size_t same = 1;
    while (same < count && sequences[same].at[column] == sequences[0].at[column])
        same++;
    return same >= count;
}

HammingSet *hamming_new(const Str *sequences, size_t count)
{
    HammingSet *set = xcalloc(1, sizeof *set);
    set->count = count;
    size_t start = 0, end = count > 1 ? sequences[0].len : 0;
    while (start < end && all_agree(sequences, count, start))
        start++;
    while (start < end && all_agree(sequences, count, end - 1))
        end--;
    set->n_columns = end - start;
    set->n_words = (set->n_columns + 15) / 16;
    set->words = xcalloc(count * set->n_words + 1, sizeof *set->words);
    for (size_t item = 0; item < count; item++)
        pack(str_slice(sequences[item], start, end), packed(set, item));
    set->panel.width = (set->n_columns + 1) / 2;
    set->panel.bytes = xcalloc(count + HAMMING_LANES, set->panel.width + 1);
    set->panel.limits = xcalloc(count + HAMMING_LANES, 1);
    set->targets = xmalloc(count, sizeof *set->targets);
    set->queue = xmalloc(count, sizeof *set->queue);
    return set;
}

void hamming_free(HammingSet *set)
{
    free(set->words);
    free(set->panel.bytes);
    free(set->panel.limits);
    free(set->targets);
    free(set->queue);
    free(set);
}

static void load_panel(HammingSet *set, const uint32_t *items, size_t count, uint8_t limit)
{
    HammingPanel *panel = &set->panel;
    KERNEL_CALL(hamming_transpose)(panel, set->words, items, count);
    /* Unrelated sequences differ at about one and a half columns of a byte. */
    panel->head = set->parent ? MIN(panel->width, set->radius + 5) : panel->width;
    panel->n_blocks = (count + HAMMING_LANES - 1) / HAMMING_LANES;
    memset(panel->limits, limit, count);
    memset(panel->limits + count, 0, HAMMING_LANES);
}

/* Drops the targets that have been reached, and returns how many are left. */
static size_t keep_unreached(HammingSet *set, size_t n_targets)
{
    size_t kept = 0;
    for (size_t target = 0; target < n_targets; target++)
        if (set->panel.limits[target])
            set->targets[kept++] = set->targets[target];
    load_panel(set, set->targets, kept, (uint8_t)(set->radius + 1));
    return kept;
}

static unsigned distance_between(const HammingSet *set, uint32_t one, uint32_t other)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t by_byte = 0;
    for (size_t i = 0; i < set->n_words; i++) {
        uint64_t differ = set->words[one * set->n_words + i] ^ set->words[other * set->n_words + i];
        differ |= differ >> 1;
        by_byte += (differ & ones) + (differ >> 2 & ones);
    }
    return (unsigned)(by_byte * ones >> 56);
}

static void link_few(HammingSet *set, const uint32_t *items, size_t count)
{
    for (size_t one = 1; one < count; one++)
        for (size_t other = 0; other < one; other++)
            if (distance_between(set, items[one], items[other]) <= set->radius)
                sets_join(set->parent, items[one], items[other]);
}

/* Breadth-first search. A target is reached once, so a dense cluster costs about linear time. */
static void link_all(HammingSet *set, const uint32_t *items, size_t count)
{
    memcpy(set->targets, items, count * sizeof *items);
    load_panel(set, items, count, (uint8_t)(set->radius + 1));
    uint8_t *unreached = set->panel.limits;
    size_t n_targets = count, first = 0, head = 0, tail = 0;
    while (tail < count) {
        if (n_targets - first > 2 * (count - tail) + HAMMING_LANES) {
            n_targets = keep_unreached(set, n_targets);
            first = 0;
        }
        while (!unreached[first])
            first++;
        if (head == tail) {
            unreached[first] = 0;
            set->queue[tail++] = set->targets[first];
            continue;
        }
        uint32_t query = set->queue[head++];
        HammingScan scan;
        for (scan.block = first / HAMMING_LANES; scan.block < set->panel.n_blocks; scan.block++) {
            uint64_t lanes = KERNEL_CALL(hamming_scan)(&set->panel, packed(set, query), 0, &scan);
            if (!lanes)
                break;
            for (; lanes; lanes &= lanes - 1) {
                size_t target = scan.block * HAMMING_LANES + (size_t)__builtin_ctzll(lanes);
                unreached[target] = 0;
                set->queue[tail++] = set->targets[target];
                sets_join(set->parent, query, set->targets[target]);
            }
        }
    }
}

/* Compares each of the first `n_open` items with those after it, and updates the nearest of both.
 */
static void nearest_of_all(HammingSet *set, const uint32_t *items, size_t count, size_t n_open)
{
    load_panel(set, items, count, 0);
    uint8_t *best = set->panel.limits;
    for (size_t query = 0; query < n_open; query++)
        best[query] = set->nearest[items[query]];
    for (size_t query = 0; query < n_open; query++) {
        const uint8_t *bytes = packed(set, items[query]);
        uint8_t least = best[query];
        HammingScan scan;
        for (scan.block = query / HAMMING_LANES; scan.block < set->panel.n_blocks; scan.block++) {
            uint64_t lanes = KERNEL_CALL(hamming_scan)(&set->panel, bytes, least, &scan);
            if (!lanes)
                break;
            for (; lanes; lanes &= lanes - 1) {
                size_t lane = (size_t)__builtin_ctzll(lanes);
                size_t target = scan.block * HAMMING_LANES + lane;
                if (target > query && target < count) {
                    least = MIN(least, scan.distances[lane]);
                    best[target] = MIN(best[target], scan.distances[lane]);
                }
            }
        }
        set->nearest[items[query]] = least;
        best[query] = 0;
    }
}

/* How many of the items still need comparing; for nearest neighbours they are put first. */
static size_t count_open(HammingSet *set, uint32_t *items, size_t count)
{
    if (set->parent) {
        uint32_t root = sets_root(set->parent, items[0]);
        for (size_t i = 1; i < count; i++)
            if (sets_root(set->parent, items[i]) != root)
                return count;
        return 0;
    }
    size_t n_open = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t item = items[i];
        if (item < set->n_queries && set->nearest[item] > set->searched_radius + 1) {
            items[i] = items[n_open];
            items[n_open++] = item;
        }
    }
    return n_open;
}

static double column_information(const HammingSet *set, const uint32_t *items, size_t count,
                                 size_t column)
{
    unsigned seen[4] = {0}, agreeing = 0;
    for (size_t i = 0; i < SAMPLE; i++)
        seen[packed(set, items[i * count / SAMPLE])[column / 2] >> (column % 2 * 2) & 3]++;
    for (size_t base = 0; base < 4; base++)
        agreeing += seen[base] * seen[base];
    return log((double)SAMPLE * SAMPLE / agreeing);
}

/* Deals the columns, the most informative first, each to the part that has least so far. Returns
 * the expected share of the pairs that agree on a part, summed over the parts. */
static double choose_parts(const HammingSet *set, const uint32_t *items, size_t count, Part *parts)
{
    double information[HAMMING_MAX_LENGTH];
    for (size_t column = 0; column < set->n_columns; column++)
        information[column] = column_information(set, items, count, column);
    for (size_t dealt = 0; dealt < set->n_columns; dealt++) {
        size_t column = 0;
        for (size_t other = 1; other < set->n_columns; other++)
            column = information[other] > information[column] ? other : column;
        Part *poorest = parts;
        for (Part *part = parts; part <= parts + set->radius; part++)
            poorest = part->information < poorest->information ? part : poorest;
        ((uint8_t *)poorest->mask)[column / 2] |= (uint8_t)(3 << (column % 2 * 2));
        poorest->information += information[column];
        information[column] = -1;
    }
    double share = 0;
    for (const Part *part = parts; part <= parts + set->radius; part++)
        share += exp(-part->information);
    return share;
}

static uint32_t part_hash(const HammingSet *set, uint32_t item, const Part *part)
{
    const uint64_t *words = set->words + item * set->n_words;
    uint64_t hash = 0;
    for (size_t i = 0; i < set->n_words; i++)
        hash = hash_combine(hash, words[i] & part->mask[i]);
    return (uint32_t)hash_integer(hash ^ hash >> 32, 32);
}

static void search(HammingSet *set, uint32_t *items, size_t count, unsigned depth);

/* Searches each group of the items that have one slot. */
static void search_slots(HammingSet *set, const uint32_t *items, size_t count,
                         const uint32_t *slots, size_t n_slots, unsigned depth)
{
    Bins bins = counting_sort(slots, count, n_slots);
    for (size_t i = 0; i < count; i++)
        bins.items[i] = items[bins.items[i]];
    for (const uint32_t *start = bins.starts; start < bins.starts + n_slots; start++)
        if (start[1] - *start > 1)
            search(set, bins.items + *start, start[1] - *start, depth);
    bins_free(&bins);
}

/* Searches each group of items that agree on the part. A few unlike groups share a slot, which
 * adds comparisons and loses none. */
static void search_part(HammingSet *set, const uint32_t *items, size_t count, const Part *part,
                        unsigned depth)
{
    size_t n_slots = count / 2;
    uint32_t *slots = xmalloc(count, sizeof *slots);
    for (size_t i = 0; i < count; i++)
        slots[i] = (uint32_t)((uint64_t)part_hash(set, items[i], part) * n_slots >> 32);
    search_slots(set, items, count, slots, n_slots, depth + 1);
    free(slots);
}

/* False if a cut would not pay, and nothing was done. */
static bool search_by_parts(HammingSet *set, const uint32_t *items, size_t count, size_t n_open,
                            unsigned depth)
{
    size_t n_parts = set->radius + 1;
    if (n_open <= QUERIES_PER_PART * n_parts || depth >= MAX_DEPTH)
        return false;
    Part *parts = xcalloc(n_parts, sizeof *parts);
    bool cut = choose_parts(set, items, count, parts) < USEFUL_SHARE;
    for (size_t i = 0; cut && i < n_parts; i++)
        search_part(set, items, count, &parts[i], depth);
    free(parts);
    return cut;
}

static void search(HammingSet *set, uint32_t *items, size_t count, unsigned depth)
{
    size_t n_open = count_open(set, items, count);
    if (n_open == 0 || search_by_parts(set, items, count, n_open, depth))
        return;
    if (set->parent && count <= FEW)
        link_few(set, items, count);
    else if (set->parent)
        link_all(set, items, count);
    else
        nearest_of_all(set, items, count, n_open);
}

static void search_set(HammingSet *set, unsigned radius)
{
    uint32_t *items = sets_new(set->count);
    set->radius = MIN(radius, HAMMING_FAR - 1);
    if (set->count > 1)
        search(set, items, set->count, 0);
    free(items);
}

static uint32_t *take_links(HammingSet *set)
{
    uint32_t *parent = set->parent;
    set->parent = NULL;
    for (size_t item = 0; item < set->count; item++)
        parent[item] = parent[parent[item]];
    return parent;
}

uint32_t *hamming_link(HammingSet *set, unsigned radius)
{
    set->parent = sets_new(set->count);
    search_set(set, radius);
    return take_links(set);
}

uint32_t *hamming_relink(HammingSet *set, const uint32_t *wider, unsigned radius)
{
    uint32_t *items = sets_new(set->count);
    set->parent = sets_new(set->count);
    set->radius = MIN(radius, HAMMING_FAR - 1);
    search_slots(set, items, set->count, wider, set->count, 0);
    free(items);
    return take_links(set);
}

void hamming_nearest(HammingSet *set, size_t n_queries, unsigned radius, uint8_t *nearest)
{
    memset(nearest, HAMMING_FAR, n_queries);
    set->nearest = nearest;
    set->n_queries = n_queries;
    /* Small radii first, where they pay: they are cheap, and settle the members of clusters. */
    uint32_t *items = sets_new(set->count);
    set->searched_radius = 0;
    for (set->radius = 1; set->radius <= NEAR && set->radius < radius; set->radius++) {
        size_t n_open = count_open(set, items, set->count);
        bool clustered = set->radius == 1 || n_queries - n_open > n_queries / 32;
        if (radius == HAMMING_FAR && n_open < MANY)
            break;
        if (!clustered || !search_by_parts(set, items, set->count, n_open, 0))
            break;
        set->searched_radius = set->radius;
    }
    free(items);
    search_set(set, radius);
    for (size_t query = 0; query < n_queries; query++)
        if (nearest[query] > radius)
            nearest[query] = HAMMING_FAR;
}
