#include "align/compare/compare.h"
#include "align/search/search.h"

/* Beside the k-mer, n random bases have n / 4 matches, with variance 3 n / 16. */
static bool is_above_chance(int compared, int matches, int sigmas)
{
    int others = compared - SEED_LEN, excess = 4 * (matches - SEED_LEN) - others;
    return (others > 0) & (excess * abs(excess) >= 3 * sigmas * sigmas * others);
}

/* Judges by the word of the allele that holds the k-mer, and in doubt by the whole allele. Sets the
 * surplus if it gets that far, or if asked to. */
static inline bool resembles(const EncodedRead *read, Guide *guide, bool wants_surplus)
{
    WordComparison bits =
        compare_word(read, guide->target, guide->diagonal, (guide->position + SEED_LEN / 2) / 64);
    int compared = __builtin_popcountll(bits.known),
        matches = __builtin_popcountll(bits.known & ~bits.wrong);
    if (!is_above_chance(compared, matches, ALIGN.guide.doubtful))
        return false;
    if (!wants_surplus && is_above_chance(compared, matches, ALIGN.guide.sigmas))
        return true;
    compared = matches = 0;
    for (int word = 0; 64 * word < guide->target->end; word++) {
        bits = compare_word(read, guide->target, guide->diagonal, word);
        for (int half = 0; half < 64; half += 32) {
            int known = __builtin_popcount((uint32_t)(bits.known >> half));
            int wrong = __builtin_popcount((uint32_t)(bits.wrong >> half));
            compared += known;
            matches += known - wrong;
            guide->surplus += MAX(known - 2 * wrong, 0);
        }
    }
    return is_above_chance(compared, matches, ALIGN.guide.whole);
}

/* Without `best`, returns the first guide. With it, keeps the best there. */
static inline Guide try_seeds(const GeneIndex *index, const EncodedRead *read, int start, int end,
                              char segment, Guide *best)
{
    enum { MASK = (1 << SEED_LEN) - 1, PER_WORD = (64 - SEED_LEN) / GUIDE_STEP + 1, MOST = 64 };
    const uint64_t *present = index->present[segment == 'J'];
    /* Look-ups come in batches, so that their cache misses overlap. The first mostly succeeds. */
    for (int at = start, batch = 2; at + SEED_LEN <= end; batch = MOST - PER_WORD) {
        uint32_t places[MOST];
        int positions[MOST], count = 0;
        for (; count < batch && at + SEED_LEN <= end; at += PER_WORD * GUIDE_STEP) {
            uint64_t low = read_bits(read->low, at), high = read_bits(read->high, at);
            uint64_t unknown = ~(read_bits(read->known, at) & bits_before(end - at, 0));
            for (int shift = 0; shift < PER_WORD * GUIDE_STEP; shift += GUIDE_STEP) {
                uint64_t seed = (high >> shift & MASK) << SEED_LEN | (low >> shift & MASK);
                places[count] = (uint32_t)seed;
                positions[count] = at + shift;
                count += (int)(present[seed / 64] >> seed % 64 & !(unknown >> shift & MASK));
            }
        }
        for (int i = 0; i < count; i++)
            places[i] = index->places[places[i]];
        for (int i = 0; i < count; i++) {
            uint32_t number = places[i] / MAX_V_COLUMNS;
            int position = (int)(places[i] % MAX_V_COLUMNS);
            Guide guide = {&index->targets[number], positions[i] - position, position};
            if (segment == (number < index->n_v ? 'J' : 'V'))
                continue;
            if (resembles(read, &guide, best) && !best)
                return guide;
            if (best && guide.surplus > best->surplus)
                *best = guide;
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
