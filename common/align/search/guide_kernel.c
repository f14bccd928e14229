#include "align/compare/compare.h"
#include "align/search/search.h"

static bool has_run(uint64_t bits, int len)
{
    for (int done = 1; done < len; done += MIN(done, len - done))
        bits &= bits >> MIN(done, len - done);
    return bits != 0;
}

/* Beside the k-mer, n random bases have n / 4 matches, with variance 3 n / 16. */
static bool is_above_chance(int compared, int matches, int sigmas)
{
    int others = compared - SEED_LEN, excess = 4 * (matches - SEED_LEN) - others;
    return others > 0 && excess * abs(excess) >= 3 * sigmas * sigmas * others;
}

/* Judges by the word of the allele that holds the k-mer, and in doubt by the whole allele. */
static bool resembles(const EncodedRead *read, Guide guide)
{
    WordComparison bits =
        compare_word(read, guide.target, guide.diagonal, (guide.position + SEED_LEN / 2) / 64);
    uint64_t right = bits.known & ~bits.wrong;
    int compared = __builtin_popcountll(bits.known), matches = __builtin_popcountll(right);
    if (!is_above_chance(compared, matches, ALIGN.guide.doubtful))
        return false;
    if (is_above_chance(compared, matches, ALIGN.guide.sigmas) || has_run(right, ALIGN.guide.run))
        return true;
    compared = matches = 0;
    for (int word = 0; 64 * word < guide.target->end; word++) {
        bits = compare_word(read, guide.target, guide.diagonal, word);
        compared += __builtin_popcountll(bits.known);
        matches += __builtin_popcountll(bits.known & ~bits.wrong);
    }
    return is_above_chance(compared, matches, ALIGN.guide.whole);
}

/* Matches less mismatches, over the stretches of 32 bases that have more of the first. */
static int surplus(const EncodedRead *read, Guide guide)
{
    int total = 0;
    for (int word = 0; 64 * word < guide.target->end; word++) {
        WordComparison bits = compare_word(read, guide.target, guide.diagonal, word);
        for (int half = 0; half < 64; half += 32)
            total += MAX(__builtin_popcount((uint32_t)(bits.known >> half)) -
                             2 * __builtin_popcount((uint32_t)(bits.wrong >> half)),
                         0);
    }
    return total;
}

/* Without `best`, returns the first guide. With it, keeps the best there. */
static inline Guide try_seeds(const GeneIndex *index, const EncodedRead *read, int start, int end,
                              char segment, Guide *best)
{
    /* The k-mers of two words at a time, so that few branches are taken. */
    enum {
        MASK = (1 << SEED_LEN) - 1,
        PER_WORD = (64 - SEED_LEN) / GUIDE_STEP + 1,
        BATCH = 2 * PER_WORD
    };
    for (int first = start; first + SEED_LEN <= end; first += BATCH * GUIDE_STEP) {
        uint32_t seeds[BATCH];
        int positions[BATCH], count = 0;
        for (int at = first; at < first + BATCH * GUIDE_STEP; at += PER_WORD * GUIDE_STEP) {
            uint64_t low = read_bits(read->low, at), high = read_bits(read->high, at);
            uint64_t unknown = ~(read_bits(read->known, at) & bits_before(end - at, 0));
            for (int shift = 0; shift < PER_WORD * GUIDE_STEP; shift += GUIDE_STEP) {
                uint32_t seed =
                    (uint32_t)((high >> shift & MASK) << SEED_LEN | (low >> shift & MASK));
                seeds[count] = seed;
                positions[count] = at + shift;
                count += (index->present[segment == 'J'][seed / 8] >> seed % 8) &
                         !(unknown >> shift & MASK);
            }
        }
        for (int i = 0; i < count; i++) {
            uint32_t place = index->places[seeds[i]], number = place / MAX_V_COLUMNS;
            int position = (int)(place % MAX_V_COLUMNS);
            Guide guide = {&index->targets[number], positions[i] - position, position};
            if (segment == (number < index->n_v ? 'J' : 'V') || (!best && !resembles(read, guide)))
                continue;
            if (!best)
                return guide;
            guide.surplus = surplus(read, guide);
            *best = guide.surplus > best->surplus ? guide : *best;
        }
    }
    return (Guide){0};
}

Guide KERNEL(guide_find)(const GeneIndex *index, const EncodedRead *read, int start, int end,
                         char segment)
{
    return try_seeds(index, read, start, end, segment, NULL);
}

Guide KERNEL(guide_best)(const GeneIndex *index, const EncodedRead *read, int start, int end)
{
    Guide best = {0};
    for (int first = start; first < start + GUIDE_STEP; first++)
        try_seeds(index, read, first, end, 'V', &best);
    return best;
}
