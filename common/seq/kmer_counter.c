/* Short k-mers have a counter each. Long ones are sorted in batches and merged, in bags by their
 * first bases. Either way the counts end up in alphabetical slices, which a counting sort ranks. */
#include "seq/kmer_counter.h"

#include "base/sort.h"
#include "base/threads.h"
#include "seq/kmers_kernel.h"

enum {
    MAX_DIRECT = 12, /* the longest k-mers that get a counter each */
    BAG_BITS = 8,    /* the first four bases pick a long k-mer's bag */
    N_BAGS = 1 << BAG_BITS,
    LEAST_BATCH = 1 << 14,
    TABLE_SLICE = 1 << 16
};

/* Counts of k-mers in alphabetical order. */
typedef struct {
    uint64_t *kmers; /* NULL in a slice of the table, whose place tells them */
    uint32_t *counts;
    size_t len;
} KmerSlice;

typedef struct {
    KmerSlice counted;
    VEC(uint64_t) pending; /* as they came */
} KmerBag;

struct KmerCounter {
    unsigned k;
    uint32_t *table; /* by k-mer, and then MAX_DIRECT counts that are never read */
    KmerBag bags[N_BAGS];
};

KmerCounter *kmer_counter_new(unsigned k)
{
    KmerCounter *counter = xcalloc(1, sizeof *counter);
    counter->k = k;
    if (k <= MAX_DIRECT)
        counter->table = xcalloc_aligned(kmer_mask(k) + 1 + MAX_DIRECT, sizeof *counter->table);
    return counter;
}

static KmerSlice slice_with_room(size_t count)
{
    return (KmerSlice){xmalloc(count, sizeof(uint64_t)), xmalloc(count, sizeof(uint32_t))};
}

static void slice_free(KmerSlice slice)
{
    free(slice.kmers);
    free(slice.counts);
}

/* Takes both. */
static KmerSlice merged(KmerSlice one, KmerSlice two)
{
    if (one.len == 0 || two.len == 0) {
        slice_free(one.len ? two : one);
        return one.len ? one : two;
    }
    KmerSlice both = slice_with_room(one.len + two.len);
    size_t i = 0, j = 0;
    for (; i < one.len && j < two.len; both.len++) {
        uint32_t from_one = one.kmers[i] <= two.kmers[j], from_two = two.kmers[j] <= one.kmers[i];
        both.kmers[both.len] = MIN(one.kmers[i], two.kmers[j]);
        both.counts[both.len] = (one.counts[i] & -from_one) + (two.counts[j] & -from_two);
        i += from_one;
        j += from_two;
    }
    KmerSlice rest = i < one.len ? one : two;
    for (size_t k = i < one.len ? i : j; k < rest.len; k++, both.len++) {
        both.kmers[both.len] = rest.kmers[k];
        both.counts[both.len] = rest.counts[k];
    }
    slice_free(one);
    slice_free(two);
    return both;
}

/* Moves a bag's pending k-mers among the counted ones. */
static void settle_bag(KmerBag *bag, unsigned k)
{
    size_t count = bag->pending.len;
    if (count == 0)
        return;
    KmerSlice batch = slice_with_room(count);
    const uint64_t *sorted = radix_sort(bag->pending.at, batch.kmers, count, 0, 2 * k - BAG_BITS);
    uint64_t last = sorted[0];
    uint32_t run = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t kmer = sorted[i];
        batch.len += kmer != last;
        run = (run & -(uint32_t)(kmer == last)) + 1;
        batch.kmers[batch.len] = last = kmer;
        batch.counts[batch.len] = run;
    }
    batch.len++;
    bag->pending.len = 0;
    bag->counted = merged(bag->counted, batch);
}

/* The plain way, for long k-mers and for sequences with other letters. */
static void add_plainly(KmerCounter *counter, Str bases)
{
    const unsigned k = counter->k;
    uint32_t *table = counter->table;
    uint64_t kmer = 0;
    for (size_t i = 0, run = 0; i < bases.len; i++) {
        unsigned base = base_code(bases.at[i]);
        run = base == BASE_OTHER ? 0 : run + 1;
        kmer = (4 * kmer + base % 4) & kmer_mask(k);
        if (run >= k && table) {
            table[kmer]++;
        } else if (run >= k) {
            /* A batch at least as long as the counted ones keeps the time linear. */
            KmerBag *bag = &counter->bags[kmer >> (2 * MAX(k, MAX_DIRECT) - BAG_BITS)];
            if (bag->pending.len == bag->pending.cap &&
                bag->pending.len >= MAX(LEAST_BATCH, bag->counted.len))
                settle_bag(bag, k);
            vec_push(&bag->pending, kmer);
        }
    }
}

/* The sequences fit one block, end to end. The k-mers that span two are sent to the unread counts,
 * so that the cache misses of the counting overlap in one long loop. */
static void add_block(KmerCounter *counter, const Str *sequences, size_t count)
{
    char text[KMER_BLOCK + KMER_SLACK];
    uint32_t padded[MAX_DIRECT + KMER_BLOCK], *kmers = padded + MAX_DIRECT, *table = counter->table;
    size_t size = 0, k = counter->k;
    for (size_t i = 0; i < count; size += sequences[i++].len)
        for (size_t done = 0; done < sequences[i].len; done += READ_SLACK)
            memcpy(text + size + done, sequences[i].at + done, READ_SLACK);
    memset(text + size, 'A', KMER_SLACK);
    if (!KERNEL_CALL(encode_kmers)(text, size, counter->k, kmers)) {
        for (size_t i = 0; i < count; i++)
            add_plainly(counter, sequences[i]);
        return;
    }
    uint32_t *end = kmers, unread = (uint32_t)kmer_mask(counter->k);
    for (size_t i = 0; i < count; i++) {
        end += sequences[i].len;
        for (uint32_t back = 1; back < k; back++)
            *(end - back) = unread + back;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < size; i++)
        table[kmers[i]]++;
}

void kmer_counter_add(KmerCounter *counter, const Str *sequences, size_t count)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (size_t size = 0;
             counter->table && end < count && (size += sequences[end].len) <= KMER_BLOCK;)
            end++;
        if (end > first)
            add_block(counter, sequences + first, end - first);
        else
            add_plainly(counter, sequences[end++]);
    }
}

/* The few counts past the counting sort's bins share the last, and are compared. */
enum { LAST_BIN = 1023, TALLIES = 4 };

typedef struct {
    uint64_t kmer;
    uint32_t count;
} Frequent;

typedef struct {
    KmerCounter **counters;
    size_t n_counters;
    KmerSlice *slices;
    size_t (*bins)[LAST_BIN + 1]; /* for each slice, their sizes and then their next ranks */
    uint32_t least;               /* the lowest count that is ranked */
    uint64_t *kmers;
    Frequent *frequent;
} KmerSort;

/* Adds up the counters' slices in the first counter. */
static KmerSlice sum_slices(KmerCounter **counters, size_t n_counters, size_t number)
{
    KmerCounter *first = counters[0];
    if (first->table) {
        KmerSlice sum = {NULL, first->table + number * TABLE_SLICE,
                         MIN(kmer_mask(first->k) + 1, TABLE_SLICE)};
        for (size_t other = 1; other < n_counters; other++)
            for (size_t i = 0; i < sum.len; i++)
                sum.counts[i] += counters[other]->table[number * TABLE_SLICE + i];
        return sum;
    }
    KmerSlice sum = {0};
    for (size_t i = 0; i < n_counters; i++) {
        settle_bag(&counters[i]->bags[number], first->k);
        vec_free(&counters[i]->bags[number].pending);
        sum = merged(sum, counters[i]->bags[number].counted);
    }
    return sum;
}

/* Neighbours go to separate tallies, since most have one count and would wait for each other. */
static void size_bins(void *context, size_t number, size_t worker)
{
    (void)worker;
    const KmerSort *sorting = context;
    KmerSlice slice = sum_slices(sorting->counters, sorting->n_counters, number);
    sorting->slices[number] = slice;
    size_t tallies[LAST_BIN + 1][TALLIES] = {0};
    for (size_t i = 0; i < slice.len; i++)
        tallies[MIN(slice.counts[i], LAST_BIN)][i % TALLIES]++;
    for (size_t bin = 0; bin <= LAST_BIN; bin++)
        for (size_t tally = 0; tally < TALLIES; tally++)
            sorting->bins[number][bin] += tallies[bin][tally];
}

/* The k-mers to rank are listed first, a batch at a time, which needs no branch. */
static void fill_bins(void *context, size_t number, size_t worker)
{
    enum { BATCH = 1024 };
    (void)worker;
    const KmerSort sorting = *(const KmerSort *)context;
    KmerSlice slice = sorting.slices[number];
    size_t *next = sorting.bins[number], listed[BATCH];
    for (size_t start = 0; start < slice.len; start += BATCH) {
        size_t n_listed = 0;
        for (size_t i = start; i < MIN(start + BATCH, slice.len); i++) {
            listed[n_listed] = i;
            n_listed += slice.counts[i] >= sorting.least;
        }
        for (const size_t *i = listed; i < listed + n_listed; i++) {
            uint64_t kmer = slice.kmers ? slice.kmers[*i] : number * TABLE_SLICE + *i;
            uint32_t count = slice.counts[*i];
            if (count < LAST_BIN)
                sorting.kmers[next[count]++] = kmer;
            else
                sorting.frequent[next[LAST_BIN]++] = (Frequent){kmer, count};
        }
    }
}

/* Turns a bin's sizes into ranks that begin at `rank`, and returns the rank after them. */
static size_t place_bin(const KmerSort *sorting, size_t n_slices, size_t bin, size_t rank)
{
    for (size_t slice = 0; slice < n_slices; slice++) {
        size_t size = sorting->bins[slice][bin];
        sorting->bins[slice][bin] = rank;
        rank += size;
    }
    return rank;
}

static int by_rank(const void *left, const void *right)
{
    const Frequent *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->kmer, b->kmer);
}

static void end_tie(KmerRanking *ranking, uint32_t count, size_t end)
{
    if (end > ranking->len)
        vec_push(&ranking->ties, (KmerTie){ranking->len, end, count});
    ranking->len = end;
}

KmerRanking kmer_counters_rank(KmerCounter **counters, size_t n_counters, size_t top)
{
    bool direct = counters[0]->table;
    size_t n_slices = direct ? count_blocks(kmer_mask(counters[0]->k) + 1, TABLE_SLICE) : N_BAGS;
    KmerSort sorting = {counters, n_counters, xmalloc(n_slices, sizeof *sorting.slices),
                        xcalloc(n_slices, sizeof *sorting.bins)};
    parallel_for(n_slices, size_bins, &sorting);
    size_t ends[LAST_BIN + 1] = {0}, end = 0;
    for (sorting.least = LAST_BIN;; sorting.least--) {
        end = ends[sorting.least] = place_bin(&sorting, n_slices, sorting.least, end);
        if (sorting.least == 1 || end >= top)
            break;
    }
    size_t n_frequent = ends[LAST_BIN];
    sorting.kmers = xmalloc_aligned(end, sizeof *sorting.kmers);
    sorting.frequent = xmalloc(n_frequent, sizeof *sorting.frequent);
    parallel_for(n_slices, fill_bins, &sorting);
    sort_items(sorting.frequent, n_frequent, sizeof *sorting.frequent, by_rank);

    KmerRanking ranking = {.kmers = sorting.kmers};
    for (size_t rank = 0; rank < n_frequent; rank++) {
        const Frequent *frequent = &sorting.frequent[rank];
        ranking.kmers[rank] = frequent->kmer;
        if (rank + 1 == n_frequent || frequent[1].count != frequent->count)
            end_tie(&ranking, frequent->count, rank + 1);
    }
    for (uint32_t count = LAST_BIN - 1; count >= sorting.least; count--)
        end_tie(&ranking, count, ends[count]);
    ranking.len = MIN(ranking.len, top);
    free(sorting.frequent);
    free(sorting.bins);
    for (size_t i = 0; i < n_slices && !direct; i++)
        slice_free(sorting.slices[i]);
    free(sorting.slices);
    for (size_t i = 0; i < n_counters; i++) {
        free(counters[i]->table);
        free(counters[i]);
    }
    return ranking;
}

static int against_tie(const void *key, const void *item)
{
    size_t rank = *(const size_t *)key;
    const KmerTie *tie = item;
    return rank >= tie->end ? 1 : -(rank < tie->first);
}

const KmerTie *kmer_ranking_tie(const KmerRanking *ranking, size_t rank)
{
    return bsearch(&rank, ranking->ties.at, ranking->ties.len, sizeof(KmerTie), against_tie);
}

void kmer_ranking_free(KmerRanking *ranking)
{
    free(ranking->kmers);
    vec_free(&ranking->ties);
}
