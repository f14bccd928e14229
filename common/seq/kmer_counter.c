#include "seq/kmer_counter.h"

#include "base/threads.h"
#include "seq/kmer_bag.h"
#include "seq/kmers_kernel.h"

enum {
    MAX_DIRECT = 12, /* the longest k-mers that get a counter each */
    MAX_PAIRED = 10, /* the longest whose pairs' counters still fit a cache */
    LIST_STEP = 32,  /* k-mers or pairs listed at once, overshooting; enough for most CDR3s */
    PAIR_WRAP = UINT8_MAX + 1,
    BAG_BITS = 8, /* the first four bases pick a long k-mer's bag */
    N_BAGS = 1 << BAG_BITS,
    TABLE_SLICE = 1 << 16
};

struct KmerCounter {
    unsigned k;
    uint32_t *table; /* for short k-mers, a count for each */
    /* Two neighbouring k-mers are one (k+1)-mer, so counting those halves the cache misses. These
     * counts are added to `table` when they wrap, and at the end. */
    uint8_t *pairs;
    KmerBag bags[N_BAGS]; /* for long ones */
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

static void counter_free(KmerCounter *counter)
{
    free(counter->table);
    free(counter->pairs);
    for (size_t i = 0; i < N_BAGS; i++)
        kmer_bag_free(&counter->bags[i]);
    free(counter);
}

/* The plain way, for long k-mers and for sequences with other letters. */
static void add_plainly(KmerCounter *counter, Str bases)
{
    const unsigned k = counter->k, bits = 2 * MAX(k, MAX_DIRECT) - BAG_BITS;
    uint32_t *table = counter->table;
    uint64_t kmer = 0;
    for (size_t i = 0, run = 0; i < bases.len; i++) {
        unsigned base = base_code(bases.at[i]);
        run = base == BASE_OTHER ? 0 : run + 1;
        kmer = (4 * kmer + base % 4) & kmer_mask(k);
        if (run < k)
            continue;
        if (table)
            table[kmer]++;
        else
            kmer_bag_add(&counter->bags[kmer >> bits], kmer, bits);
    }
}

/* `encoded` has the k-mer, or with a stride of 2 the pair, at each position of the sequences. Those
 * to count are listed first, so that the cache misses of the counting overlap in one long loop. */
__attribute__((always_inline)) static inline void add_encoded(KmerCounter *counter,
                                                              const Str *sequences, size_t count,
                                                              const uint32_t *encoded,
                                                              size_t stride)
{
    uint32_t listed[KMER_BLOCK + LIST_STEP];
    uint32_t *table = counter->table, mask = (uint32_t)kmer_mask(counter->k);
    size_t n_listed = 0, k = counter->k;
    for (const Str *bases = sequences; bases < sequences + count; encoded += bases->len, bases++) {
        if (bases->len < k)
            continue;
        size_t n_kmers = bases->len - k + 1;
        for (size_t first = 0; first < n_kmers / stride; first += LIST_STEP)
            for (size_t i = first; i < first + LIST_STEP; i++)
                listed[n_listed + i] = encoded[stride * i];
        n_listed += n_kmers / stride;
        if (stride == 2)
            table[encoded[n_kmers - 1] >> 2] += n_kmers % 2;
    }
    uint8_t *pairs = counter->pairs;
    memset(listed + n_listed, 0, LIST_STEP * sizeof *listed);
    for (size_t i = 0; i < n_listed; i++) {
        uint32_t code = listed[i], ahead = listed[i + LIST_STEP];
        __builtin_prefetch(stride == 2 ? (void *)&pairs[ahead] : &table[ahead], 1);
        if (stride == 1) {
            table[code]++;
        } else if (__builtin_expect(++pairs[code] == 0, 0)) {
            table[code >> 2] += PAIR_WRAP;
            table[code & mask] += PAIR_WRAP;
        }
    }
}

/* The sequences fit one block, end to end. */
static void add_block(KmerCounter *counter, const Str *sequences, size_t count)
{
    char text[KMER_BLOCK + KMER_SLACK];
    uint32_t encoded[KMER_BLOCK + 2 * LIST_STEP];
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t done = 0; done < sequences[i].len; done += READ_SLACK)
            memcpy(text + size + done, sequences[i].at + done, READ_SLACK);
        size += sequences[i].len;
    }
    memset(text + size, 'A', KMER_SLACK);
    if (!KERNEL_CALL(encode_kmers)(text, size, counter->k + !!counter->pairs, encoded))
        for (size_t i = 0; i < count; i++)
            add_plainly(counter, sequences[i]);
    else if (counter->pairs)
        add_encoded(counter, sequences, count, encoded, 2);
    else
        add_encoded(counter, sequences, count, encoded, 1);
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

/* The sums go to the first counter. */
typedef struct {
    KmerCounter **counters;
    size_t n_counters;
    KmerSlice *slices;
} Summing;

static void add_pairs(const KmerCounter *counter, size_t first, size_t len, uint32_t *restrict sums)
{
    size_t size = kmer_mask(counter->k) + 1;
    const uint8_t *restrict starts = counter->pairs + 4 * first;
    const uint8_t *restrict ends = counter->pairs + first;
    for (size_t i = 0; i < len; i++)
        sums[i] +=
            (uint16_t)(starts[4 * i] + starts[4 * i + 1] + starts[4 * i + 2] + starts[4 * i + 3] +
                       ends[i] + ends[size + i] + ends[2 * size + i] + ends[3 * size + i]);
}

static void sum_tables(void *context, size_t slice, size_t worker)
{
    (void)worker;
    const Summing *summing = context;
    size_t first = slice * TABLE_SLICE;
    size_t len = MIN(kmer_mask(summing->counters[0]->k) + 1, TABLE_SLICE);
    uint32_t *sums = summing->counters[0]->table + first;
    for (size_t number = 0; number < summing->n_counters; number++) {
        const KmerCounter *counter = summing->counters[number];
        if (counter->pairs)
            add_pairs(counter, first, len, sums);
        for (size_t i = 0; number > 0 && i < len; i++)
            sums[i] += counter->table[first + i];
    }
    summing->slices[slice] = (KmerSlice){sums, len, .first = first};
}

static void sum_bags(void *context, size_t slice, size_t worker)
{
    (void)worker;
    const Summing *summing = context;
    KmerBag *sum = &summing->counters[0]->bags[slice];
    for (size_t number = 0; number < summing->n_counters; number++) {
        KmerBag *bag = &summing->counters[number]->bags[slice];
        kmer_bag_settle(bag, 2 * summing->counters[0]->k - BAG_BITS);
        vec_free(&bag->pending);
        if (number > 0)
            kmer_bag_absorb(sum, bag);
    }
    summing->slices[slice] = (KmerSlice){sum->counts, sum->len, .kmers = sum->kmers};
}

KmerRanking kmer_counters_rank(KmerCounter **counters, size_t n_counters, size_t top)
{
    bool direct = counters[0]->table;
    size_t n_slices = direct ? count_blocks(kmer_mask(counters[0]->k) + 1, TABLE_SLICE) : N_BAGS;
    Summing summing = {counters, n_counters, xmalloc(n_slices, sizeof(KmerSlice))};
    parallel_for(n_slices, direct ? sum_tables : sum_bags, &summing);
    KmerRanking ranking = kmers_rank(summing.slices, n_slices, top);
    free(summing.slices);
    for (size_t i = 0; i < n_counters; i++)
        counter_free(counters[i]);
    return ranking;
}
