#include "seq/bases.h"

#include "seq/strand_kernel.h"

#define EITHER_CASE(letter, value) [letter] = (value), [(letter) + 'a' - 'A'] = (value)

/* Stored so that the bytes left out, which are zero, read as BASE_OTHER. */
const uint8_t BASE_CODE_XOR_OTHER[256] = {
    EITHER_CASE('A', BASE_A ^ BASE_OTHER), EITHER_CASE('C', BASE_C ^ BASE_OTHER),
    EITHER_CASE('G', BASE_G ^ BASE_OTHER), EITHER_CASE('T', BASE_T ^ BASE_OTHER),
    EITHER_CASE('U', BASE_T ^ BASE_OTHER)};

const uint8_t BASE_SET[256] = {
    EITHER_CASE('A', 1),  EITHER_CASE('C', 2),  EITHER_CASE('M', 3),  EITHER_CASE('G', 4),
    EITHER_CASE('R', 5),  EITHER_CASE('S', 6),  EITHER_CASE('V', 7),  EITHER_CASE('T', 8),
    EITHER_CASE('U', 8),  EITHER_CASE('W', 9),  EITHER_CASE('Y', 10), EITHER_CASE('H', 11),
    EITHER_CASE('K', 12), EITHER_CASE('D', 13), EITHER_CASE('B', 14), EITHER_CASE('N', 15)};

char base_complement(char letter)
{
    unsigned set = base_set(letter);
    return (char)(set ? "-TGKCYSBAWRDMHVN"[set] : letter);
}

void reverse_complement(Str bases, char *out)
{
    KERNEL_CALL(turn_bases)(bases, out);
}

void reverse_text(Str text, char *out)
{
    KERNEL_CALL(turn_text)(text, out);
}

bool only_acgt(Str bases)
{
    unsigned seen = 0;
    for (size_t i = 0; i < bases.len; i++)
        seen |= base_code(bases.at[i]);
    return seen < BASE_OTHER;
}

size_t remove_gaps(Str gapped, char *out)
{
    const uint64_t letter_bits = 0x4040404040404040; /* which neither kind of gap has */
    size_t len = 0;
    for (size_t i = 0; i < gapped.len;) {
        uint64_t word = 0;
        if (i + sizeof word <= gapped.len)
            memcpy(&word, gapped.at + i, sizeof word);
        if ((word & letter_bits) == letter_bits) {
            memcpy(out + len, &word, sizeof word);
            len += sizeof word;
            i += sizeof word;
            continue;
        }
        for (size_t end = MIN(i + sizeof word, gapped.len); i < end; i++)
            if (!is_gap(gapped.at[i]))
                out[len++] = gapped.at[i];
    }
    return len;
}
