/* Finds one of a set of primers or adapters near a read's end. */
#include "reads/layout/layout.h"

#include "seq/lanes.h"

static inline Lanes read_sets(const char *letters)
{
    Lanes bytes = lanes_at(letters);
    return simde_mm256_or_si256(lanes_base_sets(bytes), lanes_equal(bytes, lanes_of('N')));
}

static inline int count_matches(Lanes read, const uint8_t *sets)
{
    return __builtin_popcount(
        ~lanes_bits(lanes_equal(simde_mm256_and_si256(read, lanes_at(sets)), lanes_of(0))));
}

OligoMatch KERNEL(oligos_find)(const Oligo *oligos, size_t count, const char *letters, size_t first,
                               size_t last)
{
    OligoMatch best = {0};
    for (size_t start = first; start <= last; start++) {
        Lanes near = read_sets(letters + start), far = read_sets(letters + start + LANES);
        for (const Oligo *oligo = oligos; oligo < oligos + count; oligo++) {
            int matches =
                count_matches(near, oligo->sets) + count_matches(far, oligo->sets + LANES);
            int mismatches = (int)oligo->length - matches, score = matches - 3 * mismatches;
            if (score > best.score && mismatches <= READS.primer_mismatches * (double)oligo->length)
                best = (OligoMatch){oligo, start, score};
        }
    }
    return best;
}
