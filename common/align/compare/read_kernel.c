#include "align/compare/compare.h"
#include "model/errors.h"
#include "model/evidence.h"

static void store_bits(uint64_t *plane, int at, Lanes top_bits)
{
    uint32_t bits = lanes_bits(top_bits);
    memcpy((char *)plane + (READ_MARGIN + at) / 8, &bits, sizeof bits);
}

static void store_evidence(EncodedRead *read, int at, Lanes codes)
{
    simde_mm256_storeu_si256(read->padded_evidence + READ_MARGIN + at, codes);
    store_bits(read->trusted, at, simde_mm256_cmpgt_epi8(lanes_of(BASE_OTHER), codes));
}

bool KERNEL(read_load)(EncodedRead *read, Str letters)
{
    int len = (int)letters.len, stale = MAX(len, read->len);
    Lanes odd = lanes_of(0), unread = lanes_of('N');
    for (int at = 0; at < stale; at += LANES) {
        Lanes text = unread;
        if (at < len)
            text = lanes_choose(lanes_first(len - at), lanes_at(letters.at + at), unread);
        Lanes codes = lanes_codes(text),
              known = simde_mm256_cmpgt_epi8(lanes_of(BASE_OTHER), codes);
        odd |= ~(known | lanes_equal(text, unread));
        simde_mm256_storeu_si256(read->padded_codes + READ_MARGIN + at, codes);
        store_bits(read->low, at, simde_mm256_slli_epi16(codes, 7));
        store_bits(read->high, at, simde_mm256_slli_epi16(codes, 6));
        store_bits(read->known, at, known);
        store_evidence(read, at, codes);
    }
    read->letters = letters.at;
    read->len = len;
    return !lanes_bits(odd);
}

void KERNEL(read_mask_poor)(EncodedRead *read, const char *quality)
{
    Lanes poor = lanes_of(PHRED_OFFSET + LEAST_QUALITY - 1);
    for (int at = 0; at < read->len; at += LANES)
        store_evidence(read, at,
                       lanes_choose(simde_mm256_cmpgt_epi8(lanes_at(quality + at), poor),
                                    lanes_at(read_codes(read) + at), lanes_of(BASE_OTHER)));
}
