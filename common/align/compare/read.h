/* One strand of a read, or of a window of a long one, in the forms that the searches use. */
#ifndef IGSIEVE_ALIGN_READ_H
#define IGSIEVE_ALIGN_READ_H

#include "base/kernel.h"
#include "seq/bases.h"

enum {
    READ_WINDOW = 4096,
    READ_MARGIN = 1024, /* unknown bases on each side, so that a gene may overhang the read */
    READ_SPAN = READ_WINDOW + 2 * READ_MARGIN
};

typedef struct {
    const char *letters;
    int len;
    uint8_t padded_codes[READ_SPAN];
    /* Bit i of each plane is of padded_codes[i]: its two bits, and whether it is A, C, G or T. */
    uint64_t low[READ_SPAN / 64], high[READ_SPAN / 64], known[READ_SPAN / 64];
    uint64_t trusted[READ_SPAN / 64];   /* the known bases that are evidence; at first, all */
    uint8_t padded_evidence[READ_SPAN]; /* the codes, with BASE_OTHER for the untrusted */
} EncodedRead;

static inline void read_init(EncodedRead *read)
{
    memset(read, 0, sizeof *read);
    memset(read->padded_codes, BASE_OTHER, sizeof read->padded_codes);
    memset(read->padded_evidence, BASE_OTHER, sizeof read->padded_evidence);
}

/* At most READ_WINDOW upper-case letters, which must outlast their use and have READ_SLACK after
 * them. False if any is not A, C, G, T or N. */
KERNEL_DECLARE(bool, read_load, (EncodedRead * read, Str letters));

/* Stops trusting the bases of poor quality. `quality` has a letter for each, and READ_SLACK. */
KERNEL_DECLARE(void, read_mask_poor, (EncodedRead * read, const char *quality));

static inline const uint8_t *read_codes(const EncodedRead *read)
{
    return read->padded_codes + READ_MARGIN;
}

static inline const uint8_t *read_evidence(const EncodedRead *read)
{
    return read->padded_evidence + READ_MARGIN;
}

/* The 64 bits of a plane from a position of the read. */
static inline uint64_t read_bits(const uint64_t *plane, int position)
{
    unsigned at = (unsigned)(position + READ_MARGIN), shift = at % 64;
    return plane[at / 64] >> shift | plane[at / 64 + 1] << 1 << (63 - shift);
}

/* The bits of a word that lie before `position`. */
static inline uint64_t bits_before(int position, int word)
{
    int count = position - 64 * word;
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << MAX(count, 0)) - 1;
}

#endif
