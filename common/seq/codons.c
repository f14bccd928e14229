#include "seq/codons.h"

#include "base/byte_range.h"

/* Sixteen starts are tested at a time, of which every third is in frame. */
bool has_stop_codon(Str sequence)
{
    enum { IN_FRAME = 0x1249, STEP = 15, BYTES_READ = 18 };
    unsigned stops = 0;
    size_t i = 0;
    for (; i + BYTES_READ <= sequence.len; i += STEP) {
        const char *at = sequence.at + i;
        unsigned second_a = bytes_equal(at + 1, 'A'), third_a = bytes_equal(at + 2, 'A');
        stops |= bytes_equal(at, 'T') & ((second_a & (third_a | bytes_equal(at + 2, 'G'))) |
                                         (bytes_equal(at + 1, 'G') & third_a));
    }
    for (; i + 3 <= sequence.len; i += 3)
        stops |= translate_codon(sequence.at + i) == '*';
    return stops & IN_FRAME;
}
