#include "seq/gapped_kernel.h"

#include "seq/lanes.h"

static inline uint64_t equal_bits(Lanes a, Lanes b)
{
    return lanes_bits(lanes_equal(a, b));
}

void KERNEL(compare_columns)(const char *read, const char *germline, size_t columns,
                             ColumnBlock *blocks)
{
    for (size_t start = 0; start < columns; start += BLOCK_COLUMNS) {
        uint64_t same = 0, read_base = 0, germline_base = 0, blank = 0;
        for (size_t half = 0; half < BLOCK_COLUMNS; half += LANES) {
            Lanes ours = lanes_at(read + start + half), theirs = lanes_at(germline + start + half);
            same |= equal_bits(ours, theirs) << half;
            read_base |= (uint64_t)lanes_bits(lanes_are_bases(ours)) << half;
            germline_base |= (uint64_t)lanes_bits(lanes_are_bases(theirs)) << half;
            blank |= (equal_bits(ours, lanes_of('N')) | equal_bits(ours, lanes_of('.')) |
                      equal_bits(theirs, lanes_of('N')))
                     << half;
        }
        uint64_t inside = columns - start < BLOCK_COLUMNS ? (1ULL << (columns - start)) - 1 : ~0ULL;
        uint64_t both = read_base & germline_base & inside;
        *blocks++ = (ColumnBlock){.differ = ~same & inside,
                                  .read_base = read_base & inside,
                                  .germline_base = germline_base & inside,
                                  .blank = blank & inside,
                                  .compared = (uint32_t)__builtin_popcountll(both),
                                  .mismatches = (uint32_t)__builtin_popcountll(both & ~same)};
    }
}
