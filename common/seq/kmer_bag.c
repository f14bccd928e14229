#include "seq/kmer_bag.h"

#include <string.h>

enum { WIDEST_DIGIT = 11 };

/* A radix sort from the lowest digit. Returns the one of the two arrays that has the result. */
static uint64_t *sort_kmers(uint64_t *kmers, uint64_t *spare, size_t count, unsigned bits)
{
    unsigned width = (unsigned)count_blocks(bits, count_blocks(bits, WIDEST_DIGIT));
    uint64_t mask = ((uint64_t)1 << width) - 1;
    for (unsigned shift = 0; shift < bits; shift += width) {
        size_t next[(1 << WIDEST_DIGIT) + 1] = {0};
        for (size_t i = 0; i < count; i++)
            next[(kmers[i] >> shift & mask) + 1]++;
        for (size_t digit = 1; digit <= mask; digit++)
            next[digit] += next[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[next[kmers[i] >> shift & mask]++] = kmers[i];
        uint64_t *sorted = spare;
        spare = kmers;
        kmers = sorted;
    }
    return kmers;
}

static KmerBag with_room(size_t count)
{
    return (KmerBag){.kmers = xmalloc(count, sizeof(uint64_t)),
                     .counts = xmalloc(count, sizeof(uint32_t))};
}

void kmer_bag_settle(KmerBag *bag, unsigned bits)
{
    size_t count = bag->pending.len;
    if (count == 0)
        return;
    KmerBag batch = with_room(count);
    const uint64_t *sorted = sort_kmers(bag->pending.at, batch.kmers, count, bits);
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
    kmer_bag_absorb(bag, &batch);
}

static void append_rest(KmerBag *to, const KmerBag *from, size_t start)
{
    if (start == from->len)
        return;
    memcpy(to->kmers + to->len, from->kmers + start, (from->len - start) * sizeof *to->kmers);
    memcpy(to->counts + to->len, from->counts + start, (from->len - start) * sizeof *to->counts);
    to->len += from->len - start;
}

void kmer_bag_absorb(KmerBag *bag, KmerBag *other)
{
    const KmerBag one = *bag, two = *other;
    KmerBag both = with_room(one.len + two.len);
    size_t i = 0, j = 0;
    for (; i < one.len && j < two.len; both.len++) {
        uint32_t from_one = one.kmers[i] <= two.kmers[j], from_two = two.kmers[j] <= one.kmers[i];
        both.kmers[both.len] = MIN(one.kmers[i], two.kmers[j]);
        both.counts[both.len] = (one.counts[i] & -from_one) + (two.counts[j] & -from_two);
        i += from_one;
        j += from_two;
    }
    append_rest(&both, &one, i);
    append_rest(&both, &two, j);
    free(bag->kmers);
    free(bag->counts);
    bag->kmers = both.kmers;
    bag->counts = both.counts;
    bag->len = both.len;
    kmer_bag_free(other);
}

void kmer_bag_free(KmerBag *bag)
{
    vec_free(&bag->pending);
    free(bag->kmers);
    free(bag->counts);
    *bag = (KmerBag){0};
}
