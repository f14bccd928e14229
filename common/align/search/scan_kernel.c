#include "align/search/search.h"

#if KERNEL_VECTOR_BYTES == 64
#include <immintrin.h>
typedef __m512i Bytes;
#define bytes(operation) _mm512_##operation
#define repeat_16_bytes(at) _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)(at)))
#else
#include <simde/x86/avx2.h>
typedef simde__m256i Bytes;
#define bytes(operation) simde_mm256_##operation
#define repeat_16_bytes(at) simde_mm256_broadcastsi128_si256(simde_mm_loadu_si128(at))
#endif

enum { VECTORS = SCAN_LANES / sizeof(Bytes), PAIRS = SCAN_PIECE / 2 };

/* By the read's pair, as 5 x the first code + the second, and then the gene's. */
#define DIFFER(ours, theirs) ((ours) != BASE_OTHER && (ours) != (theirs))
#define FOUR(a, b, first)                                                                          \
    DIFFER(a, first) + DIFFER(b, 0), DIFFER(a, first) + DIFFER(b, 1),                              \
        DIFFER(a, first) + DIFFER(b, 2), DIFFER(a, first) + DIFFER(b, 3)
#define ROW(a, b) FOUR(a, b, 0), FOUR(a, b, 1), FOUR(a, b, 2), FOUR(a, b, 3)
#define ROWS(a) ROW(a, 0), ROW(a, 1), ROW(a, 2), ROW(a, 3), ROW(a, 4)
static const uint8_t MISMATCHES[25 * 16] = {ROWS(0), ROWS(1), ROWS(2), ROWS(3), ROWS(4)};

void KERNEL(scan_centres)(const ScanPanel *panel, GeneSide end, const uint8_t *codes, int n_pieces,
                          ScanCounts *counts)
{
    if (counts->panel != panel)
        counts->codes[!end] = NULL;
    else if (counts->codes[end] == codes && counts->n_pieces[end] >= n_pieces)
        return;
    counts->panel = panel;
    counts->codes[end] = codes;
    counts->n_pieces[end] = n_pieces;
    vec_reserve(&counts->rows, (size_t)panel->width * N_ENDS * (SCAN_PIECES + 1));
    uint16_t rows[MAX_TARGET / 2] = {0};
    ptrdiff_t n_pairs = (ptrdiff_t)n_pieces * PAIRS, width = panel->width;
    const uint8_t *first = end == END_5 ? codes : codes - 2 * n_pairs;
    for (ptrdiff_t i = 0; i < n_pairs; i++)
        rows[i] = (uint16_t)(16 * (5 * first[2 * i] + first[2 * i + 1]));

    for (ptrdiff_t lane = 0; lane < width; lane += SCAN_LANES) {
        const uint8_t *pairs = panel->pairs[end] + lane * (MAX_TARGET / 2);
        const uint16_t *row = end == END_5 ? rows : rows + n_pairs;
        uint8_t *out = scan_row(panel, counts, end, 0) + lane;
        Bytes sums[VECTORS] = {0};
        memset(out, 0, SCAN_LANES);
        for (int piece = 0; piece < n_pieces; piece++) {
            Bytes added[VECTORS] = {0};
            for (int i = 0; i < PAIRS; i++, pairs += SCAN_LANES) {
                Bytes table = repeat_16_bytes(MISMATCHES + (end == END_5 ? row[i] : row[-1 - i]));
                for (size_t v = 0; v < VECTORS; v++) {
                    Bytes theirs;
                    memcpy(&theirs, pairs + v * sizeof theirs, sizeof theirs);
                    added[v] = bytes(add_epi8)(added[v], bytes(shuffle_epi8)(table, theirs));
                }
            }
            row += end == END_5 ? PAIRS : -PAIRS;
            out += width;
            for (size_t v = 0; v < VECTORS; v++) {
                sums[v] = bytes(adds_epu8)(sums[v], added[v]);
                memcpy(out + v * sizeof(Bytes), &sums[v], sizeof(Bytes));
            }
        }
    }
}
