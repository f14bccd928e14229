/* A counting sort, which keeps ties in order. The few counts past its bins share the last, and are
 * compared. */
#include "seq/kmer_ranking.h"

#include "base/threads.h"

enum { LAST_BIN = 1023, TALLIES = 4 };

typedef struct {
    uint64_t kmer;
    uint32_t count;
} Frequent;

typedef struct {
    const KmerSlice *slices;
    size_t (*bins)[LAST_BIN + 1]; /* for each slice, their sizes and then their next ranks */
    uint32_t least;               /* the lowest count that is ranked */
    uint64_t *kmers;
    Frequent *frequent;
} Sorting;

/* Neighbours go to separate tallies, since most have the same count and would wait for each other.
 */
static void size_bins(void *context, size_t number, size_t worker)
{
    (void)worker;
    const Sorting *sorting = context;
    KmerSlice slice = sorting->slices[number];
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
    const Sorting sorting = *(const Sorting *)context;
    KmerSlice slice = sorting.slices[number];
    size_t *next = sorting.bins[number], listed[BATCH];
    for (size_t start = 0; start < slice.len; start += BATCH) {
        size_t n_listed = 0;
        for (size_t i = start; i < MIN(start + BATCH, slice.len); i++) {
            listed[n_listed] = i;
            n_listed += slice.counts[i] >= sorting.least;
        }
        for (const size_t *i = listed; i < listed + n_listed; i++) {
            uint64_t kmer = slice.kmers ? slice.kmers[*i] : slice.first + *i;
            uint32_t count = slice.counts[*i];
            if (count < LAST_BIN)
                sorting.kmers[next[count]++] = kmer;
            else
                sorting.frequent[next[LAST_BIN]++] = (Frequent){kmer, count};
        }
    }
}

/* Turns a bin's sizes into ranks that begin at `rank`, and returns the rank after them. */
static size_t place_bin(const Sorting *sorting, size_t n_slices, size_t bin, size_t rank)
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

KmerRanking kmers_rank(const KmerSlice *slices, size_t n_slices, size_t top)
{
    Sorting sorting = {.slices = slices, .bins = xcalloc(n_slices, sizeof *sorting.bins)};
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
