/* An end is chosen among hypotheses that share the gene up to an anchor a few bases inside it. Each
 * has its own further bases, then their palindrome, and its own trimming rates, which are
 * integrated out. So a base is added only if trimming, P bases and insertion explain it less well.
 *
 * A "step" is a number of columns beyond the anchor. */
#include "dgene/refine/steps.h"

#include "dgene/refine/refine_kernel.h"
#include "dgene/relation.h"

enum { MAX_ADDED = MAX_STEPS - P_BASES - 1 };

#define MOST_LOG_ODDS 100.0

typedef struct {
    int added;                /* the gene's bases beyond the anchor */
    uint8_t bases[MAX_STEPS]; /* by step */
    double stops[MAX_STEPS];  /* expected CDR3s */
    double score;
} Hypothesis;

typedef struct {
    const Gene *gene;
    const DMixture *mixture;
    Side side;
    int depth, anchor; /* the anchor's distance from the present end, and its column */
    float match, mismatch;
    Hypothesis borrowed; /* the relative's end; `added` is negative if there is none */

    /* The CDR3s that may use the anchor. */
    size_t n_cdr3s;
    double fraction; /* of the sample that was searched for them */
    double exposure; /* the CDR3s expected at a trimming rate of 1 */
    _Alignas(64) StopBlock blocks[END_CDR3S / STOP_LANES];
    float odds[END_CDR3S * MAX_STEPS]; /* under one hypothesis */
} EndTest;

static void add_cdr3(EndTest *end, const Trellis *trellis, size_t lane, const Hit *hit)
{
    const Gene *gene = end->gene;
    const Sample *sample = &end->mixture->sample;
    Side side = end->side, far = opposite(side);
    int last = gene->width - 1 - hit->skip[far], column = column_from(gene, side, end->anchor);
    if (hit->skip[side] > end->anchor || last < end->anchor)
        return;
    double reaching = 0;
    for (int k = hit->skip[side]; k <= end->anchor; k++)
        reaching += weight_stopping(trellis, gene, lane, side, k);
    double inside = hit->rest + MAX(trellis->weight[lane] - reaching, 0);
    Cdr3 cdr3 = sample->cdr3s[hit->cdr3];
    int at = hit->offset[side] + end->anchor;
    double odds =
        gene->scale * trellis->outside[far][column][lane] * trellis->emitted[column][lane] / inside;
    if (REFINE.typical_rate * odds * cell_edge(*cell_at(sample, cdr3, side, at), side) <
            REFINE.negligible_cdr3 &&
        reaching < REFINE.negligible_cdr3 * inside)
        return;
    StopBlock *block = &end->blocks[end->n_cdr3s / STOP_LANES];
    size_t place = end->n_cdr3s++ % STOP_LANES;
    if (place == 0)
        *block = (StopBlock){0};
    for (int step = 0; step < MAX_STEPS && at - step >= cdr3.margin[side]; step++) {
        Cell cell = *cell_at(sample, cdr3, side, at - step);
        block->bases[step][place] = (int32_t)(cell % 4);
        block->reach[step][place] = (float)MIN(odds * cell_edge(cell, side), 1e12);
    }
}

/* The relative's bases beyond the anchor. */
static void borrow_end(EndTest *end)
{
    Str gene = gene_text(end->gene), relative = str_of(end->gene->relative);
    int shift = best_overlay(gene, relative).shift, length = end->gene->length;
    int overhang = end->side == LEFT ? shift : (int)relative.len - length - shift;
    int added = end->depth + overhang;
    bool usable = added < (int)relative.len && added <= MAX_ADDED && length + overhang <= MAX_GENE;
    end->borrowed.added = usable && relative.len ? added : -1;
    for (int step = 1; step <= end->borrowed.added; step++) {
        int at = end->side == LEFT ? added - step : (int)relative.len - 1 - added + step;
        end->borrowed.bases[step] = (uint8_t)base_code(relative.at[at]);
    }
}

/* Release with free(). */
static EndTest *end_new(const Gene *gene, const DMixture *mixture, Side side)
{
    EndTest *end = memset(xmalloc_aligned(1, sizeof *end), 0, offsetof(EndTest, blocks));
    end->gene = gene;
    end->mixture = mixture;
    end->side = side;
    end->depth = MIN(ANCHOR_DEPTH, (gene->length - HIT_WORD) / 2);
    end->anchor = P_BASES + end->depth;
    end->match = (float)(4 * (1 - mixture->mutation_rate));
    end->mismatch = (float)(4 * mixture->mutation_rate / 3);
    borrow_end(end);
    size_t i = 0, searched = mixture->sample.n_cdr3s;
    Trellis trellis;
    for (; i < gene->hits.len && end->n_cdr3s < END_CDR3S; i++) {
        size_t lane = trellis_lane(&trellis, gene, mixture, &gene->hits, i);
        add_cdr3(end, &trellis, lane, &gene->hits.at[i]);
    }
    if (i < gene->hits.len)
        searched = gene->hits.at[i].cdr3 + 1;
    end->fraction = (double)searched / (double)mixture->sample.n_cdr3s;
    for (int k = 0; k < gene->width - end->anchor; k++)
        end->exposure += (double)searched * gene->scale * gene->trimming[opposite(side)][k];
    return end;
}

/* A step may be negative: inside the anchor. */
static unsigned base_at(const EndTest *end, const Hypothesis *hypothesis, int step)
{
    return step > 0 ? hypothesis->bases[step]
                    : gene_column(end->gene, end->side, end->anchor - step);
}

static double log_rising(double start, double count)
{
    int sign;
    return lgamma_r(start + count, &sign) - lgamma_r(start, &sign);
}

static double cdr3s_keeping(const Hypothesis *hypothesis, int step)
{
    double cdr3s = 0;
    for (; step <= hypothesis->added + P_BASES; step++)
        cdr3s += hypothesis->stops[step];
    return cdr3s;
}

/* True if the first `count` bases beyond `hinge` could be its P bases. */
static bool mirrors(const EndTest *end, const Hypothesis *hypothesis, int hinge, int count)
{
    for (int i = 0; i < count; i++)
        if (base_at(end, hypothesis, hinge + 1 + i) !=
            code_complement(base_at(end, hypothesis, hinge - i)))
            return false;
    return true;
}

static double log_prior(const EndTest *end, const Hypothesis *hypothesis)
{
    const Hypothesis *borrowed = &end->borrowed;
    double total = hypothesis->added == borrowed->added ? REFINE.relative_end : 0;
    for (int step = 1; step <= hypothesis->added; step++) {
        if (step > borrowed->added)
            total -= BASE_PENALTY;
        else if (hypothesis->bases[step] == borrowed->bases[step])
            total += log1p(-REFINE.relative_divergence);
        else
            total += log(REFINE.relative_divergence / 3);
    }
    return total;
}

/* Each trimming rate has a gamma prior around the pooled one. The marginal likelihood is that of
 * Cheeseman and Stutz (1996): exact for the expected counts, times the fit's ratio to them. */
static void score(EndTest *end, Hypothesis *hypothesis)
{
    const Gene *gene = end->gene;
    int added = hypothesis->added, n_steps = added + P_BASES + 1;
    for (int i = 0; i < P_BASES; i++)
        hypothesis->bases[added + 1 + i] =
            (uint8_t)code_complement(base_at(end, hypothesis, added - i));
    size_t n_blocks = count_blocks(end->n_cdr3s, STOP_LANES);
    WIDE_KERNEL_CALL(fill_odds)
    (end->blocks, n_blocks, hypothesis->bases, n_steps, end->match, end->mismatch, end->odds);

    const double *pooled = end->mixture->trimming[end->side];
    double cdr3s = fmax(end->fraction * gene->count, 1), prior[MAX_STEPS], shape[MAX_STEPS];
    double rate_per_cdr3 = cdr3s / (cdr3s + REFINE.trimming_prior_cdr3s) / end->exposure, total = 0;
    for (int step = 0; step < n_steps; step++) {
        prior[step] = REFINE.trimming_prior_cdr3s * pooled[n_steps - 1 - step];
        hypothesis->stops[step] = cdr3s * pooled[n_steps - 1 - step];
    }
    for (int round = 1; round <= REFINE.end_em_steps; round++) {
        float rates[MAX_STEPS];
        for (int step = 0; step < n_steps; step++) {
            shape[step] = hypothesis->stops[step] + prior[step];
            rates[step] = (float)(shape[step] * rate_per_cdr3);
        }
        total = WIDE_KERNEL_CALL(expect_stops)(end->odds, n_blocks, rates, n_steps,
                                               hypothesis->stops, round == REFINE.end_em_steps);
    }
    for (int step = 0; step < n_steps; step++)
        total += log_rising(prior[step], hypothesis->stops[step]) -
                 hypothesis->stops[step] * log(shape[step]) -
                 prior[step] * log1p(cdr3s / REFINE.trimming_prior_cdr3s);
    /* Deeper trimming says less and less, as what it leaves becomes too short to see. */
    double visible = 0;
    for (int k = gene->width - REFINE.visible_stretch; k > end->anchor; k--) {
        visible += gene->trimming[opposite(end->side)][gene->width - REFINE.visible_stretch - k];
        double expected =
            REFINE.trimming_prior_cdr3s * pooled[MIN(k + added - end->depth, MAX_WIDTH - 1)];
        total += log_rising(expected, end->fraction * gene->skipped[end->side][k]) -
                 expected * log1p(visible * cdr3s / REFINE.trimming_prior_cdr3s);
    }
    hypothesis->score = total + log_prior(end, hypothesis);
}

/* The bases that best continue from the anchor, one at a time, while one clearly leads. */
static Hypothesis likeliest_path(const EndTest *end)
{
    enum { BLOCKS = END_CDR3S / STOP_LANES };
    Hypothesis path = {0};
    float emitted[BLOCKS][STOP_LANES], explained[BLOCKS][STOP_LANES];
    const float match = end->match, mismatch = end->mismatch;
    size_t n_blocks = count_blocks(end->n_cdr3s, STOP_LANES);
    int most = MIN(MAX_ADDED, MAX_GENE - end->gene->length + end->depth);
    for (bool clear = true; clear && path.added < most;) {
        int last = path.added++, step = path.added;
        double gains[4] = {0};
        for (size_t i = 0; i < n_blocks; i++) {
            const StopBlock *block = &end->blocks[i];
            float ratios[STOP_LANES];
            for (int lane = 0; lane < STOP_LANES; lane++) {
                float weight = block->bases[last][lane] == path.bases[last] ? match : mismatch;
                float so_far = emitted[i][lane] =
                    last ? emitted[i][lane] * weight + LEAST_EMITTED : (float)REFINE.typical_rate;
                float rest = explained[i][lane] =
                    (last ? explained[i][lane] : 1) + so_far * block->reach[last][lane];
                float odds = so_far * block->reach[step][lane] / rest;
                ratios[lane] = (1 + odds * match) / (1 + odds * mismatch);
            }
            double products[4] = {1, 1, 1, 1};
            for (int lane = 0; lane < STOP_LANES; lane++)
                products[block->bases[step][lane]] *= ratios[lane];
            for (unsigned base = 0; base < 4; base++)
                gains[base] += log(products[base]);
        }
        uint8_t best = 0;
        for (uint8_t base = 1; base < 4; base++)
            best = gains[base] > gains[best] ? base : best;
        double mean_other = (gains[0] + gains[1] + gains[2] + gains[3] - gains[best]) / 3;
        clear = step < end->depth || gains[best] > mean_other + BASE_PENALTY;
        path.bases[step] = best;
    }
    return path;
}

static Hypothesis present_end(const EndTest *end)
{
    Hypothesis present = {.added = end->depth};
    for (int step = 1; step <= end->depth; step++)
        present.bases[step] = (uint8_t)gene_column(end->gene, end->side, end->anchor - step);
    return present;
}

/* Tries `model` cut to each length from `least` to `most`; true if one replaces `best`. */
static bool try_lengths(EndTest *end, const Hypothesis *model, int least, int most,
                        Hypothesis *best)
{
    bool better = false;
    for (int added = MAX(least, MIN_GENE - end->gene->length + end->depth); added <= most;
         added++) {
        Hypothesis hypothesis = *model;
        hypothesis.added = added;
        score(end, &hypothesis);
        if (hypothesis.score > best->score) {
            *best = hypothesis;
            better = true;
        }
    }
    return better;
}

/* The best hypothesis, if it beats the present end. */
static bool find_better(EndTest *end, Hypothesis *best)
{
    Hypothesis present = present_end(end), path = likeliest_path(end);
    int same = 0, borrowed = end->borrowed.added;
    while (same < MIN(end->depth, path.added) && path.bases[same + 1] == present.bases[same + 1])
        same++;
    *best = present;
    score(end, best);
    bool better = try_lengths(end, &present, 0, end->depth - 1, best);
    better |= try_lengths(end, &path, same + 1, path.added, best);
    /* The relative's end, as far as it goes beyond the present one. */
    Hypothesis continued = end->borrowed;
    memcpy(continued.bases, present.bases, (size_t)end->depth + 1);
    return try_lengths(end, &continued, MAX(borrowed, end->depth + 1), borrowed, best) || better;
}

static void adopt(Gene *gene, Side side, int depth, const Hypothesis *hypothesis, double fraction)
{
    int added = hypothesis->added, kept = gene->length - depth, anchor = P_BASES + depth;
    double *skipped = gene->skipped[side];
    memmove(skipped + P_BASES + added + 1, skipped + anchor + 1,
            (size_t)(gene->width - anchor - 1) * sizeof *skipped);
    for (int step = 0; step <= added + P_BASES; step++)
        skipped[added + P_BASES - step] = hypothesis->stops[step] / fraction;
    if (side == LEFT)
        memmove(gene->text + added, gene->text + depth, (size_t)kept);
    for (int step = 1; step <= added; step++)
        gene->text[side == LEFT ? added - step : kept + step - 1] =
            BASE_LETTERS[hypothesis->bases[step]];
    gene->length = kept + added;
    gene->width = gene->length + 2 * P_BASES;
    memset(gene->seen, 0, sizeof gene->seen);
}

static bool move_end(Gene *gene, const DMixture *mixture, Side side)
{
    EndTest *end = end_new(gene, mixture, side);
    Hypothesis best;
    bool moved = end->exposure > 0 && find_better(end, &best);
    if (moved)
        adopt(gene, side, end->depth, &best, end->fraction);
    free(end);
    return moved;
}

bool gene_settle_ends(Gene *gene, const DMixture *mixture, const double *others)
{
    int moves = 0;
    gene_see_others(gene, mixture, others);
    for (int turn = 0, still = 0; still < 2 && moves < REFINE.max_moves; turn++) {
        if (!move_end(gene, mixture, turn % 2 ? LEFT : RIGHT)) {
            still++;
            continue;
        }
        still = 0;
        moves++;
        gene_find_hits(gene, mixture, others, 0);
        gene_step(gene, mixture, others);
        gene_step(gene, mixture, others);
        gene_see_others(gene, mixture, others);
    }
    return moves > 0;
}

/* The posterior odds of a rival against a score. */
static double odds_against(EndTest *end, Hypothesis rival, double against)
{
    score(end, &rival);
    return exp(fmin(rival.score - against, MOST_LOG_ODDS));
}

/* True if the bases beyond `step` could be P bases, the last perhaps an inserted one, and are as
 * rare as those would be. */
static bool like_p_bases(const EndTest *end, const Hypothesis *present, int step)
{
    int count = end->depth - step;
    if (count < 2 || count > REFINE.likely_p_bases || !mirrors(end, present, step, 2))
        return false;
    double most =
        mirrors(end, present, step, count) ? REFINE.usual_going_on : REFINE.usual_going_on / 4;
    return cdr3s_keeping(present, end->depth) < most * cdr3s_keeping(present, step);
}

/* Of the rivals that agree with the present end up to `step`: they stop there, or have another base
 * next. P bases are never quite as the model has them, which many CDR3s would add up to a proof. */
static double odds_of_leaving(EndTest *end, const Hypothesis *present, int step)
{
    Hypothesis rival = *present;
    rival.added = step;
    double allowance = 0;
    if (like_p_bases(end, present, step))
        allowance = REFINE.per_mirrored_cdr3 * cdr3s_keeping(present, end->depth);
    double odds = odds_against(end, rival, present->score - allowance);
    if (cdr3s_keeping(present, step + 1) >= REFINE.sure_cdr3s)
        return odds;
    for (unsigned change = 1; change < 4; change++) {
        rival.bases[step + 1] = (uint8_t)(present->bases[step + 1] ^ change);
        for (rival.added = step + 1; rival.added <= end->depth; rival.added++)
            odds += odds_against(end, rival, present->score);
    }
    return odds;
}

static int sure_steps(EndTest *end)
{
    Hypothesis present = present_end(end);
    score(end, &present);
    double agreeing[ANCHOR_DEPTH + 1]; /* the odds of all that agree up to each step */
    agreeing[end->depth] = 1;
    for (int step = end->depth - 1; step >= 0; step--)
        agreeing[step] = agreeing[step + 1] + odds_of_leaving(end, &present, step);
    int steps = end->depth;
    double sure =
        end->gene->count < REFINE.rare_gene_cdr3s ? REFINE.sure_rare_end : REFINE.sure_end;
    while (agreeing[steps] < sure * agreeing[0])
        steps--;
    return steps;
}

int doubtful_bases(const Gene *gene, const DMixture *mixture, Side side)
{
    EndTest *end = end_new(gene, mixture, side);
    int doubtful = end->exposure > 0 ? end->depth - sure_steps(end) : 0;
    free(end);
    return doubtful;
}
