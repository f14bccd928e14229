#include "seq/kmers.h"

#include "base/dict.h"

enum {
    MAX_DIRECT = 11, /* the longest k-mers that get a counter each */
    BYTE_VALUES = 256,
    COUNT_BINS = 4096
};

struct KmerCounter {
    unsigned k;
    /* A short k-mer's count is 256 x high + low. Only `low` is busy, and it fits the cache. */
    uint8_t *low;
    uint32_t *high;
    /* Longer ones are numbered as they come. */
    Dict seen;
    VEC(KmerCount) counts;
};

KmerCounter *kmer_counter_new(unsigned k)
{
    KmerCounter *counter = xcalloc(1, sizeof *counter);
    counter->k = k;
    if (k <= MAX_DIRECT) {
        counter->low = xcalloc_aligned(kmer_mask(k) + 1, sizeof *counter->low);
        counter->high = xcalloc(kmer_mask(k) + 1, sizeof *counter->high);
    }
    return counter;
}

static void counter_free(KmerCounter *counter)
{
    free(counter->low);
    free(counter->high);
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

/* Counts up to the first letter that is not a base, and returns its offset. */
static inline size_t add_run(KmerCounter *counter, Str bases, bool direct)
{
    uint8_t *low = counter->low;
    uint64_t kmer = 0, mask = kmer_mask(counter->k);
    size_t i = 0;
    for (size_t lead = MIN(counter->k - 1, bases.len); i < lead; i++) {
        unsigned base = base_code(bases.at[i]);
        if (base == BASE_OTHER)
            return i;
        kmer = 4 * kmer + base;
    }
    for (; i < bases.len; i++) {
        unsigned base = base_code(bases.at[i]);
        if (base == BASE_OTHER)
            return i;
        kmer = 4 * kmer + base;
        if (!direct)
            add_long(counter, kmer & mask, 1);
        else if (__builtin_expect(++low[kmer & mask] == 0, 0))
            counter->high[kmer & mask]++;
    }
    return i;
}

void kmer_counter_add(KmerCounter *counter, const Str *sequences, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (Str rest = sequences[i]; rest.len;) {
            size_t run =
                counter->low ? add_run(counter, rest, true) : add_run(counter, rest, false);
            rest = str_slice(rest, run + 1, rest.len);
        }
    }
}

void kmer_counter_absorb(KmerCounter *counter, KmerCounter *other)
{
    for (size_t i = 0; i < other->counts.len; i++)
        add_long(counter, other->counts.at[i].kmer, other->counts.at[i].count);
    for (size_t i = 0, size = counter->low ? kmer_mask(counter->k) + 1 : 0; i < size; i++) {
        unsigned sum = counter->low[i] + other->low[i];
        counter->low[i] = (uint8_t)sum;
        if (other->high[i] || sum >= BYTE_VALUES)
            counter->high[i] += other->high[i] + sum / BYTE_VALUES;
    }
    counter_free(other);
}

static int by_rank(const void *left, const void *right)
{
    const KmerCount *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->kmer, b->kmer);
}

static inline uint64_t direct_count(const KmerCounter *counter, size_t kmer)
{
    return (uint64_t)counter->high[kmer] * BYTE_VALUES + counter->low[kmer];
}

/* A counting sort, which keeps ties alphabetical. The few counts past its bins share the last. */
static KmerCount *rank_direct(const KmerCounter *counter, size_t top, size_t *count)
{
    size_t size = kmer_mask(counter->k) + 1, next[COUNT_BINS + 1] = {0};
    for (size_t kmer = 0; kmer < size; kmer++) {
        uint64_t times = direct_count(counter, kmer);
        if (times)
            next[MIN(times, COUNT_BINS)]++;
    }
    size_t n_unsorted = next[COUNT_BINS], least = COUNT_BINS + 1;
    for (*count = 0; least > 1 && *count < top;) {
        size_t in_bin = next[--least];
        next[least] = *count;
        *count += in_bin;
    }
    KmerCount *ranked = xcalloc_aligned(*count, sizeof *ranked);
    for (size_t kmer = 0; kmer < size; kmer++) {
        uint64_t times = direct_count(counter, kmer);
        if (MIN(times, COUNT_BINS) >= least)
            ranked[next[MIN(times, COUNT_BINS)]++] = (KmerCount){kmer, times};
    }
    sort_items(ranked, MIN(n_unsorted, *count), sizeof *ranked, by_rank);
    return ranked;
}

KmerCount *kmer_counter_finish(KmerCounter *counter, size_t top, size_t *count)
{
    KmerCount *ranked = counter->counts.at;
    if (counter->low) {
        ranked = rank_direct(counter, top, count);
    } else {
        *count = counter->counts.len;
        counter->counts.at = NULL;
        sort_items(ranked, *count, sizeof *ranked, by_rank);
    }
    *count = MIN(*count, top);
    counter_free(counter);
    return ranked;
}
