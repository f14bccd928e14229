/* The loops over lanes are not unrolled, so that each becomes one vector instruction. */
#include "dgene/refine/refine_kernel.h"

/* Spare lanes repeat the last hit. A gene's CDR3s lie far apart, so later ones are prefetched. */
static void fill_trellis(Trellis *restrict trellis, const Gene *gene, const Cell *cells,
                         const Hit *hits, size_t count)
{
    const Cell *own[HIT_LANES];
    int32_t first[HIT_LANES], last[HIT_LANES], width = gene->width;
    for (size_t lane = 0; lane < HIT_LANES; lane++) {
        const Hit *hit = &hits[MIN(lane, count - 1)];
        const Hit *later = &hits[MIN(lane + PREFETCH_AHEAD, count - 1)];
        own[lane] = cells + hit->start + hit->offset[LEFT];
        first[lane] = hit->skip[LEFT];
        last[lane] = width - 1 - hit->skip[RIGHT];
        for (int part = 0; part <= 3; part++)
            __builtin_prefetch(cells + later->start + later->offset[LEFT] + part * width / 3);
    }
    for (int k = 0; k < width; k++)
        for (size_t lane = 0; lane < HIT_LANES; lane++)
            trellis->cell[k][lane] = own[lane][k];
    for (int k = 0; k < width; k++) {
        const float *bases = gene->emission[k];
        const float a = bases[BASE_A], c = bases[BASE_C], g = bases[BASE_G], t = bases[BASE_T];
        const float left = (float)gene->trimming[LEFT][k];
        const float right = (float)gene->trimming[RIGHT][width - 1 - k];
#pragma GCC unroll 1
        for (size_t lane = 0; lane < HIT_LANES; lane++) {
            Cell cell = trellis->cell[k][lane];
            Cell used = cell & -(Cell)((k >= first[lane]) & (k <= last[lane]));
            float low = cell & 1 ? c : a, high = cell & 1 ? t : g;
            trellis->emitted[k][lane] = cell & 2 ? high : low;
            trellis->stop[LEFT][k][lane] = left * cell_edge(used, LEFT);
            trellis->stop[RIGHT][k][lane] = right * cell_edge(used, RIGHT);
        }
    }
}

void KERNEL(forward_backward)(Trellis *restrict trellis, const Gene *gene, const Cell *cells,
                              const Hit *hits, size_t count)
{
    fill_trellis(trellis, gene, cells, hits, count);
    ByLane from_left = {0}, from_right = {0}, weight = {0};
    for (int k = 0, back = gene->width - 1; back >= 0; k++, back--) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < HIT_LANES; lane++) {
            double left = from_left[lane] + trellis->stop[LEFT][k][lane];
            double right = from_right[lane] + trellis->stop[RIGHT][back][lane];
            trellis->outside[LEFT][k][lane] = left;
            trellis->outside[RIGHT][back][lane] = right;
            from_left[lane] = left * trellis->emitted[k][lane];
            from_right[lane] = right * trellis->emitted[back][lane];
            weight[lane] += from_left[lane] * trellis->stop[RIGHT][k][lane];
        }
    }
    for (size_t lane = 0; lane < HIT_LANES; lane++)
        trellis->weight[lane] = gene->scale * weight[lane];
}

void KERNEL(add_expected_counts)(const Trellis *restrict trellis, int width,
                                 const double *restrict factors, ColumnCounts *restrict counts)
{
    for (int k = 0; k < width; k++) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < HIT_LANES; lane++) {
            double emitted = trellis->emitted[k][lane] * factors[lane];
            double leftward = emitted * trellis->outside[LEFT][k][lane];
            double right = trellis->outside[RIGHT][k][lane];
            float through = (float)(leftward * right);
            counts[k].stops[LEFT][lane] += (float)(emitted * right * trellis->stop[LEFT][k][lane]);
            counts[k].stops[RIGHT][lane] += (float)(leftward * trellis->stop[RIGHT][k][lane]);
            for (unsigned base = 0; base < 4; base++)
                counts[k].seen[base][lane] += through * (float)(trellis->cell[k][lane] % 4 == base);
        }
    }
}

void KERNEL(fill_odds)(const StopBlock *blocks, size_t n_blocks, const uint8_t *bases, int n_steps,
                       float match, float mismatch, float *restrict odds)
{
    for (const StopBlock *block = blocks; block < blocks + n_blocks; block++) {
        float emitted[STOP_LANES];
        for (int lane = 0; lane < STOP_LANES; lane++) {
            emitted[lane] = 1;
            odds[lane] = block->reach[0][lane];
        }
        odds += STOP_LANES;
        for (int step = 1; step < n_steps; step++) {
#pragma GCC unroll 1
            for (int lane = 0; lane < STOP_LANES; lane++) {
                float emission = block->bases[step][lane] == bases[step] ? match : mismatch;
                emitted[lane] = emitted[lane] * emission + LEAST_EMITTED;
                odds[lane] = block->reach[step][lane] * emitted[lane];
            }
            odds += STOP_LANES;
        }
    }
}

double KERNEL(expect_stops)(const float *odds, size_t n_blocks, const float *rates, int n_steps,
                            double *stops, bool with_likelihood)
{
    float sums[MAX_STEPS][STOP_LANES] = {0};
    double log_likelihood = 0;
    for (size_t block = 0; block < n_blocks; block++) {
        float total[STOP_LANES] = {0}, per_total[STOP_LANES];
        for (ptrdiff_t step = 0; step < n_steps; step++)
#pragma GCC unroll 1
            for (int lane = 0; lane < STOP_LANES; lane++)
                total[lane] += rates[step] * odds[step * STOP_LANES + lane];
        for (int lane = 0; lane < STOP_LANES; lane++)
            per_total[lane] = 1 / (1 + total[lane]);
        for (ptrdiff_t step = 0; step < n_steps; step++)
#pragma GCC unroll 1
            for (int lane = 0; lane < STOP_LANES; lane++)
                sums[step][lane] += odds[step * STOP_LANES + lane] * per_total[lane];
        odds += (ptrdiff_t)n_steps * STOP_LANES;
        if (!with_likelihood)
            continue;
        double products[2] = {1, 1}; /* a double holds that of any eight floats */
        for (int lane = 0; lane < STOP_LANES; lane++)
            products[lane % 2] *= 1 + total[lane];
        log_likelihood += log(products[0]) + log(products[1]);
    }
    for (int step = 0; step < n_steps; step++) {
        stops[step] = 0;
        for (int lane = 0; lane < STOP_LANES; lane++)
            stops[step] += rates[step] * sums[step][lane];
    }
    return log_likelihood;
}

void KERNEL(weigh_flanks)(const FlankNode *nodes, size_t n_nodes, const uint8_t *bases,
                          const Cdr3 *cdr3s, size_t count, FlankBlock *restrict block)
{
    const float match = (float)(4 * (1 - REFINE.flank_mutation_rate));
    const float mismatch = (float)(4 * REFINE.flank_mutation_rate / 3);
    _Alignas(64) float emitted[MAX_FLANK + 1][FLANK_LANES]; /* along the branch in hand */
    _Alignas(64) int32_t own[MAX_FLANK][FLANK_LANES], lengths[FLANK_LANES];
    float greatest[FLANK_LANES];
    memset(block, 0, sizeof *block);
    for (size_t lane = 0; lane < FLANK_LANES; lane++) {
        Cdr3 cdr3 = cdr3s[MIN(lane, count - 1)];
        for (size_t k = 0; k < MAX_FLANK; k++)
            own[k][lane] = bases[cdr3.start + k];
        lengths[lane] = cdr3.length;
        emitted[0][lane] = 1;
        block->weights[0][lane] = greatest[lane] = nodes->stop;
    }
    for (size_t i = 1; i < n_nodes; i++) {
        const FlankNode node = nodes[i];
        for (size_t lane = 0; lane < FLANK_LANES; lane++) {
            float emission = own[node.depth - 1][lane] == node.base ? match : mismatch;
            emitted[node.depth][lane] = emitted[node.depth - 1][lane] * emission + LEAST_EMITTED;
            block->weights[node.depth][lane] += emitted[node.depth][lane] * node.stop;
        }
    }
    for (int length = 1; length <= MAX_FLANK; length++) {
        for (size_t lane = 0; lane < FLANK_LANES; lane++) {
            float weight = block->weights[length][lane] *= (float)(length <= lengths[lane]);
            block->likeliest[lane] = weight > greatest[lane] ? length : block->likeliest[lane];
            greatest[lane] = MAX(weight, greatest[lane]);
        }
    }
}

void KERNEL(convolve_flank)(const double *restrict openings, const double *restrict lengths,
                            int count, double *restrict sums)
{
    for (int k = 0; k < count; k += HIT_LANES) {
#pragma GCC unroll 1
        for (int lane = 0; lane < HIT_LANES; lane++) {
            double sum = 0;
            for (int i = 0; i < FLANK_WINDOW; i++)
                sum += openings[i] * lengths[k + lane - i];
            sums[k + lane] = sum;
        }
    }
}
