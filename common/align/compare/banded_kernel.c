/* A row is a position of the target and a lane is a diagonal. Scores are unsigned, above ORIGIN,
 * so that the zeros which shifts bring in stand for "impossible". */
#include "align/compare/path.h"

#include "seq/lanes.h"

enum { DIAGONALS = LANES / 2, ORIGIN = 1 << 14 };

typedef struct {
    const uint8_t *read; /* the codes from lane 0 of row 0 */
    const AlignTarget *target;
    const BaseScores *mutation;
    GapCosts gaps;
    int first_diagonal, width;
    uint16_t (*best)[MAX_BAND];
} AlignBand;

static int pair_units(const AlignBand *band, int row, int lane)
{
    unsigned ours = band->read[row + lane], theirs = band->target->codes[row];
    if ((ours | theirs) >= BASE_OTHER)
        return 0;
    return ours == theirs ? band->mutation->match_units : band->mutation->mismatch_units;
}

static int start_cost(const AlignBand *band, int row)
{
    return row > band->target->core_start ? ALIGN.gap.clip : 0;
}

static int end_cost(const AlignBand *band, int row)
{
    return row < band->target->core_end ? ALIGN.gap.clip : 0;
}

static Lanes splat(int value)
{
    return simde_mm256_set1_epi16((int16_t)value);
}

static Lanes greater(Lanes a, Lanes b)
{
    return simde_mm256_max_epu16(a, b);
}

/* Each lane's maximum with the lanes before it and with `carry`, which becomes the last lane's. */
static Lanes running_maximum(Lanes v, Lanes *carry)
{
    v = greater(v, simde_mm256_slli_si256(v, 2));
    v = greater(v, simde_mm256_slli_si256(v, 4));
    v = greater(v, simde_mm256_slli_si256(v, 8));
    Lanes lasts = simde_mm256_shuffle_epi8(v, splat(0x0f0e));
    Lanes swapped = simde_mm256_permute2x128_si256(lasts, lasts, 0x01);
    v = greater(v, simde_mm256_permute2x128_si256(lasts, lasts, 0x08));
    v = greater(v, *carry);
    *carry = greater(*carry, greater(lasts, swapped));
    return v;
}

/* The lanes from the second on. A load that straddled the two stores would have to wait for them.
 */
static Lanes next_lanes(const uint16_t *lanes)
{
    Lanes own = lanes_at(lanes), next = lanes_at(lanes + DIAGONALS);
    return simde_mm256_alignr_epi8(simde_mm256_permute2x128_si256(own, next, 0x21), own, 2);
}

/* Fills band->best, and gives each lane's best score for a path that ends in it. */
static void fill(const AlignBand *band, uint16_t *ends)
{
    const GapCosts gaps = band->gaps;
    int8_t units[BASE_OTHER + 1][16] = {{0}};
    for (int theirs = 0; theirs < BASE_OTHER; theirs++) {
        memset(units[theirs], band->mutation->mismatch_units, BASE_OTHER);
        units[theirs][theirs] = band->mutation->match_units;
    }
    uint16_t deleting[MAX_BAND + DIAGONALS] = {0}, slope[MAX_BAND];
    for (int lane = 0; lane < band->width; lane++) {
        band->best[band->target->start][lane] = ORIGIN;
        slope[lane] = (uint16_t)(lane * gaps.extend);
        ends[lane] = 0;
    }
    for (int row = band->target->start; row < band->target->end; row++) {
        simde__m128i row_units = simde_mm_loadu_si128(units[band->target->codes[row]]);
        Lanes fresh = splat(ORIGIN - start_cost(band, row + 1));
        Lanes ending = splat(end_cost(band, row + 1)), carry = splat(0);
        for (int lane = 0; lane < band->width; lane += DIAGONALS) {
            Lanes pair = simde_mm256_cvtepi8_epi16(
                simde_mm_shuffle_epi8(row_units, simde_mm_loadu_si128(band->read + row + lane)));
            Lanes paired =
                greater(simde_mm256_add_epi16(lanes_at(band->best[row] + lane), pair), fresh);
            Lanes deleted = next_lanes(deleting + lane);
            Lanes tilt = lanes_at(slope + lane);
            Lanes inserted =
                simde_mm256_sub_epi16(running_maximum(simde_mm256_add_epi16(paired, tilt), &carry),
                                      simde_mm256_add_epi16(tilt, splat(gaps.open)));
            Lanes best = greater(greater(paired, deleted), inserted);
            simde_mm256_storeu_si256(band->best[row + 1] + lane, best);
            deleted = greater(deleted, simde_mm256_sub_epi16(paired, splat(gaps.open)));
            simde_mm256_storeu_si256(deleting + lane,
                                     simde_mm256_sub_epi16(deleted, splat(gaps.extend)));
            simde_mm256_storeu_si256(
                ends + lane, greater(lanes_at(ends + lane), simde_mm256_sub_epi16(best, ending)));
        }
    }
}

/* Moves a cell back over the gap that led to it; false if the path starts there. */
static bool undo_gap(const AlignBand *band, int *row, int *lane, int *cost)
{
    int score = band->best[*row][*lane];
    if (score == ORIGIN - start_cost(band, *row))
        return false;
    for (int len = 1; len < band->width; len++) {
        *cost = band->gaps.open + len * band->gaps.extend;
        if (len <= *lane && band->best[*row][*lane - len] - *cost == score) {
            *lane -= len;
            return true;
        }
        if (*lane + len < band->width && *row - len >= band->target->start &&
            band->best[*row - len][*lane + len] - *cost == score) {
            *row -= len;
            *lane += len;
            return true;
        }
    }
    return false;
}

static void trace_back(const AlignBand *band, int row, int lane, AlignPath *path)
{
    PathBlock backward[MAX_PATH_BLOCKS];
    int count = 0, costs = end_cost(band, row), gap = 0;
    do {
        costs += gap;
        int end = row;
        while (row > band->target->start &&
               band->best[row][lane] == band->best[row - 1][lane] + pair_units(band, row - 1, lane))
            row--;
        if (row < end)
            backward[count++] = (PathBlock){row, end, band->first_diagonal + lane};
    } while (count < MAX_PATH_BLOCKS && undo_gap(band, &row, &lane, &gap));
    path->penalty = (float)(costs + start_cost(band, row)) / UNITS_PER_NAT;
    path->n_blocks = count;
    for (int i = 0; i < count; i++)
        path->blocks[i] = backward[count - 1 - i];
}

/* Slides a gap of whole codons to a codon's edge, where that costs nothing. */
static void snap_to_codon(const AlignBand *band, PathBlock *left, PathBlock *right)
{
    int frame = band->target->start + band->target->allele->frame;
    int left_lane = left->diagonal - band->first_diagonal;
    int right_lane = right->diagonal - band->first_diagonal;
    if ((left_lane - right_lane) % 3)
        return;
    /* The trace leaves a gap as far left as it can go. */
    int gain = 0;
    for (int shift = 0; shift <= ALIGN.gap.codon_shift && right->start + shift < right->end;
         shift++) {
        if (gain >= 0 && (left->end + shift - frame) % 3 == 0) {
            left->end += shift;
            right->start += shift;
            return;
        }
        gain += pair_units(band, left->end + shift, left_lane) -
                pair_units(band, right->start + shift, right_lane);
    }
}

int KERNEL(align_banded)(const EncodedRead *read, const AlignTarget *target, int low, int high,
                         const BaseScores *mutation, GapCosts gaps, BandScratch *scratch,
                         AlignPath *path)
{
    int width = (high - low + 2 * BAND_SLACK + DIAGONALS) / DIAGONALS * DIAGONALS;
    int first_diagonal = low - (width - 1 - (high - low)) / 2;
    AlignBand band = {read_codes(read) + first_diagonal,
                      target,
                      mutation,
                      gaps,
                      first_diagonal,
                      width,
                      scratch->best};
    uint16_t ends[MAX_BAND] = {0};
    fill(&band, ends);
    int lane = 0, row = target->end;
    for (int other = 1; other < width; other++)
        if (ends[other] > ends[lane])
            lane = other;
    while (band.best[row][lane] - end_cost(&band, row) != ends[lane])
        row--;
    trace_back(&band, row, lane, path);
    for (int i = 1; i < path->n_blocks; i++)
        snap_to_codon(&band, &path->blocks[i - 1], &path->blocks[i]);
    return ends[lane] - ORIGIN;
}
