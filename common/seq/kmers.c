#include "seq/kmers.h"

#include "base/dict.h"
#include "seq/kmers_kernel.h"

enum {
    MAX_DIRECT = 12, /* the longest k-mers that get a counter each */
    MAX_PAIRED = 10, /* the longest whose pairs' counters still fit a cache */
    PAIR_STEP = 32,  /* pairs listed at once, overshooting; enough for most CDR3s */
    PAIR_WRAP = UINT8_MAX + 1,
    COUNT_BINS = 4096
};

struct KmerCounter {
    unsigned k;
    uint32_t *table; /* for short k-mers, a count for each */
    /* Two neighbouring k-mers are one (k+1)-mer, so counting those halves the cache misses. These
     * counts are added to `table` when they wrap, and at the end. */
    uint8_t *pairs;
    uint32_t *ranked;
    /* Longer ones are numbered as they come. */
    Dict seen;
    VEC(KmerCount) counts;
};

KmerCounter *kmer_counter_new(unsigned k)
{
    KmerCounter *counter = xcalloc(1, sizeof *counter);
    counter->k = k;
    if (k <= MAX_DIRECT)
        counter->table = xcalloc_aligned(kmer_mask(k) + 1, sizeof *counter->table);
    if (k <= MAX_PAIRED)
        counter->pairs = xcalloc_aligned(kmer_mask(k + 1) + 1, sizeof *counter->pairs);
    return counter;
}

void kmer_counter_free(KmerCounter *counter)
{
    free(counter->ranked);
    free(counter->table);
    free(counter->pairs);
    dict_free(&counter->seen);
    vec_free(&counter->counts);
    free(counter);
}

static void add_long(KmerCounter *counter, uint64_t kmer, uint64_t times)
{
    uint32_t number = dict_add(&counter->seen, (Str){(const char *)&kmer, sizeof kmer});
    if (number == counter->counts.len)
        vec_push(&counter->counts, (KmerCount){kmer, 0});
    counter->counts.at[number].count += times;
}

/* The plain way, for long k-mers and for sequences with other letters. */
static void add_plainly(KmerCounter *counter, Str bases)
{
    uint64_t kmer = 0;
    for (size_t i = 0, run = 0; i < bases.len; i++) {
        unsigned base = base_code(bases.at[i]);
        run = base == BASE_OTHER ? 0 : run + 1;
        kmer = (4 * kmer + base % 4) & kmer_mask(counter->k);
        if (run < counter->k)
            continue;
        if (!counter->table)
            add_long(counter, kmer, 1);
        else
            counter->table[kmer]++;
    }
}

/* `longer` has the (k+1)-mer at each position of the sequences. Every other one is listed first, so
 * that the cache misses of the counting overlap in one long loop. */
static void add_pairs(KmerCounter *counter, const Str *sequences, size_t count,
                      const uint32_t *longer)
{
    uint32_t listed[KMER_BLOCK / 2 + PAIR_STEP];
    uint32_t *table = counter->table, mask = (uint32_t)kmer_mask(counter->k);
    size_t n_listed = 0, k = counter->k;
    for (const Str *bases = sequences; bases < sequences + count; longer += bases->len, bases++) {
        if (bases->len < k)
            continue;
        size_t n_kmers = bases->len - k + 1;
        for (size_t first = 0; first < n_kmers / 2; first += PAIR_STEP)
            for (size_t i = first; i < first + PAIR_STEP; i++)
                listed[n_listed + i] = longer[2 * i];
        n_listed += n_kmers / 2;
        table[longer[n_kmers - 1] >> 2] += n_kmers % 2;
    }
    uint8_t *pairs = counter->pairs;
    memset(listed + n_listed, 0, PAIR_STEP * sizeof *listed);
    for (size_t i = 0; i < n_listed; i++) {
        __builtin_prefetch(&pairs[listed[i + PAIR_STEP]], 1);
        uint32_t pair = listed[i];
        if (__builtin_expect(++pairs[pair] == 0, 0)) {
            table[pair >> 2] += PAIR_WRAP;
            table[pair & mask] += PAIR_WRAP;
        }
    }
}

static void settle_pairs(KmerCounter *counter)
{
    if (!counter->pairs)
        return;
    const uint8_t *restrict pairs = counter->pairs;
    uint32_t *restrict table = counter->table;
    size_t size = kmer_mask(counter->k) + 1;
    for (size_t kmer = 0; kmer < size; kmer++) {
        const uint8_t *first = pairs + 4 * kmer, *second = pairs + kmer;
        table[kmer] += (uint16_t)(first[0] + first[1] + first[2] + first[3] + second[0] +
                                  second[size] + second[2 * size] + second[3 * size]);
    }
    free(counter->pairs);
    counter->pairs = NULL;
}

/* The sequences fit one block, end to end. */
static void add_block(KmerCounter *counter, const Str *sequences, size_t count)
{
    char text[KMER_BLOCK + KMER_SLACK];
    uint32_t kmers[KMER_BLOCK + 2 * PAIR_STEP];
    size_t size = 0, k = counter->k;
    for (size_t i = 0; i < count; i++) {
        memcpy(text + size, sequences[i].at, sequences[i].len);
        size += sequences[i].len;
    }
    memset(text + size, 'A', KMER_SLACK);
    bool clean = KERNEL_CALL(encode_kmers)(text, size, counter->k + !!counter->pairs, kmers);
    if (clean && counter->pairs) {
        add_pairs(counter, sequences, count, kmers);
        return;
    }
    uint32_t *table = counter->table;
    const uint32_t *kmer = kmers;
    for (const Str *bases = sequences; bases < sequences + count; kmer += bases->len, bases++) {
        if (!clean) {
            add_plainly(counter, *bases);
            continue;
        }
        size_t n_kmers = bases->len < k ? 0 : bases->len - k + 1;
        for (size_t i = 0; i < n_kmers; i++)
            table[kmer[i]]++;
    }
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

void kmer_counter_absorb(KmerCounter *counter, KmerCounter *other)
{
    settle_pairs(other);
    for (size_t i = 0; i < other->counts.len; i++)
        add_long(counter, other->counts.at[i].kmer, other->counts.at[i].count);
    for (size_t i = 0, size = counter->table ? kmer_mask(counter->k) + 1 : 0; i < size; i++)
        counter->table[i] += other->table[i];
    kmer_counter_free(other);
}

static int by_rank(const void *left, const void *right)
{
    const KmerCount *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->kmer, b->kmer);
}

static int by_count(const void *left, const void *right, void *table)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right, *counts = table;
    return by_rank(&(KmerCount){a, counts[a]}, &(KmerCount){b, counts[b]});
}

/* A counting sort, which keeps ties alphabetical. The few counts past its bins share the last. */
static size_t rank_table(KmerCounter *counter, size_t top)
{
    uint32_t size = (uint32_t)kmer_mask(counter->k) + 1, next[COUNT_BINS + 1] = {0};
    uint32_t *table = counter->table, least = COUNT_BINS + 1, count = 0;
    for (uint32_t kmer = 0; kmer < size; kmer++)
        next[MIN(table[kmer], COUNT_BINS)]++;
    size_t n_unsorted = next[COUNT_BINS];
    while (least > 1 && count < top) {
        uint32_t in_bin = next[--least];
        next[least] = count;
        count += in_bin;
    }
    uint32_t *ranked = counter->ranked = xcalloc_aligned(count + 1, sizeof *ranked);
    for (uint32_t bin = 0; bin < least; bin++)
        next[bin] = count; /* a spare place, which saves a branch */
    for (uint32_t kmer = 0; kmer < size; kmer++) {
        uint32_t bin = MIN(table[kmer], COUNT_BINS);
        ranked[next[bin]] = kmer;
        next[bin] += bin >= least;
    }
    qsort_r(ranked, MIN(n_unsorted, count), sizeof *ranked, by_count, table);
    return count;
}

size_t kmer_counter_rank(KmerCounter *counter, size_t top)
{
    settle_pairs(counter);
    sort_items(counter->counts.at, counter->counts.len, sizeof *counter->counts.at, by_rank);
    size_t count = counter->table ? rank_table(counter, top) : counter->counts.len;
    return MIN(count, top);
}

KmerCount kmer_counter_at(const KmerCounter *counter, size_t rank)
{
    if (!counter->table)
        return counter->counts.at[rank];
    return (KmerCount){counter->ranked[rank], counter->table[counter->ranked[rank]]};
}
