/* An end is chosen among hypotheses that share the gene up to an anchor a few bases inside it. Each
 * has its own further bases, then their palindrome, and its own trimming rates, which are
 * integrated out. So a base is added only if trimming, P bases and insertion explain it less well.
 *
 * A "step" is a number of columns beyond the anchor. */
#include "dgene/ends.h"

#include "dgene/compare.h"
#include "seq/bases.h"

#include <math.h>

enum {
    ANCHOR_DEPTH = 5,
    MAX_STEPS = 24,
    MAX_ADDED = MAX_STEPS - P_BASES - 1,
    /* With more reads, small faults of the model would outweigh the penalty. */
    MAX_READS = 3000,
    EM_STEPS = 10,
    MAX_MOVES = 16,
    VISIBLE_STRETCH = 8,
    ALWAYS_TRIED = 2, /* bases past the present end */
    LIKELY_P_BASES = 3,
    LANES = 4,
    BLOCKS = MAX_READS / LANES
};

#define MIN_IMPROVEMENT 0.5
/* The share of the reads with one base of a gene that have the next. */
#define USUAL_GOING_ON 0.35
#define PER_MISSING_READ 0.4
#define TYPICAL_RATE 0.1 /* of stopping at one column */
#define NEGLIGIBLE_READ 0.02
#define PATH_MARGIN 1.5 /* of the best next base over the others */
#define SURE_END 0.95   /* the posterior probability of the bases that are reported */
#define SURE_READS 30.0 /* with a base, which leave no doubt of which base it is */

/* What a like gene foretells: the log odds of ending where it does, and the chance that a base near
 * the end differs from its. A sister is one substitution away. */
typedef struct {
    double same_end, divergence;
} Likeness;

static const Likeness RELATIVE = {3, 0.15}, SISTER = {14, 0.03};

typedef float Lanes __attribute__((vector_size(LANES * sizeof(float))));

typedef struct {
    int added;                /* the gene's bases beyond the anchor */
    uint8_t bases[MAX_STEPS]; /* by step */
    double stops[MAX_STEPS];  /* expected reads */
    double score;
} Hypothesis;

typedef struct {
    const Gene *gene;
    const Shared *shared;
    Side side;
    int depth, anchor; /* the anchor's distance from the present end, and its column */
    float match, mismatch;
    Hypothesis borrowed; /* the relative's end; `added` is negative if there is none */
    Likeness likeness;

    /* The reads that may use the anchor. */
    size_t n_reads;
    double fraction; /* of the sample that was searched for them */
    double exposure; /* the reads expected at a trimming rate of 1 */
    uint8_t bases[MAX_STEPS][MAX_READS];
    float reach[MAX_STEPS][MAX_READS]; /* odds of stopping there, but for its rate and bases */
    Lanes odds[BLOCKS][MAX_STEPS];     /* the same with one hypothesis's bases */
} End;

static void add_read(End *end, const Hit *hit)
{
    const Gene *gene = end->gene;
    const Sample *sample = end->shared->sample;
    Side side = end->side;
    int anchor = end->anchor, last = gene->width - 1 - hit->skip[opposite(side)];
    if (hit->skip[side] > anchor || last < anchor)
        return;
    double inward[MAX_COLUMNS], inside = hit->rest;
    double weight = hit_inward(gene, sample, hit, side, inward);
    const uint8_t *bases = sample->bases[side] + sample->reads[hit->read].start;
    const float *edge = sample->edge[side] + sample->reads[hit->read].start;
    for (int k = anchor + 1, at = hit->offset[side] + k; k <= last; k++, at++)
        inside +=
            inward[k] * gene->emission[side][k][bases[at]] * gene->trimming[side][k] * edge[at];
    int at = hit->offset[side] + anchor;
    double odds = inward[anchor] * gene->emission[side][anchor][bases[at]] / inside;
    if (TYPICAL_RATE * odds * edge[at] < NEGLIGIBLE_READ &&
        hit->rest + weight < (1 + NEGLIGIBLE_READ) * inside)
        return;
    for (int step = 0; step < MAX_STEPS && step <= at; step++) {
        end->bases[step][end->n_reads] = bases[at - step];
        end->reach[step][end->n_reads] = (float)fmin(odds * edge[at - step], 1e12);
    }
    end->n_reads++;
}

/* The relative's bases beyond the anchor. */
static void borrow_end(End *end, Str relative)
{
    Str gene = gene_text(end->gene);
    int shift = best_overlay(gene, relative).shift, length = end->gene->length;
    int overhang = end->side == LEFT ? shift : (int)relative.len - length - shift;
    int added = end->depth + overhang;
    bool usable = added < (int)relative.len && added <= MAX_ADDED && length + overhang <= MAX_GENE;
    end->borrowed.added = usable && relative.len ? added : -1;
    for (int step = 1; step <= end->borrowed.added; step++) {
        int at = end->side == LEFT ? added - step : (int)relative.len - 1 - added + step;
        end->borrowed.bases[step] = (uint8_t)base_code(relative.at[at]);
    }
    Substitution site;
    end->likeness = find_substitution(gene, relative, &site) ? SISTER : RELATIVE;
}

static End *end_new(const Gene *gene, const Shared *shared, Side side, Str relative)
{
    End *end = xcalloc_aligned(1, sizeof *end);
    end->gene = gene;
    end->shared = shared;
    end->side = side;
    end->depth = MIN(ANCHOR_DEPTH, (gene->length - HIT_WORD) / 2);
    end->anchor = P_BASES + end->depth;
    end->match = (float)(4 * (1 - shared->mutation_rate));
    end->mismatch = (float)(4 * shared->mutation_rate / 3);
    borrow_end(end, relative);
    size_t i = 0, searched = shared->sample->n_reads;
    for (; i < gene->hits.len && end->n_reads < MAX_READS; i++)
        add_read(end, gene_hit(gene, shared->sample, i));
    if (i < gene->hits.len)
        searched = gene->hits.at[i].read + 1;
    end->fraction = (double)searched / (double)shared->sample->n_reads;
    for (int k = 0; k < gene->width - end->anchor; k++)
        end->exposure += (double)searched * gene->scale * gene->trimming[opposite(side)][k];
    return end;
}

static void fill_odds(End *end, const Hypothesis *hypothesis, int n_steps)
{
    for (size_t read = 0; read < end->n_reads; read += LANES) {
        Lanes emitted = {1, 1, 1, 1};
        for (int step = 0; step < n_steps; step++) {
            const float emissions[2] = {end->mismatch, end->match};
            Lanes reach, emission;
            for (int lane = 0; lane < LANES; lane++)
                emission[lane] =
                    emissions[end->bases[step][read + lane] == hypothesis->bases[step]];
            if (step)
                emitted *= emission;
            memcpy(&reach, &end->reach[step][read], sizeof reach);
            /* The floor keeps runs of mismatches out of the slow subnormal numbers. */
            emitted += 1e-15F;
            end->odds[read / LANES][step] = reach * emitted;
        }
    }
}

/* Sets the expected stops, and returns the log-likelihood if asked. */
static double expect_stops(const End *end, const float *rates, int n_steps, double *stops,
                           bool with_likelihood)
{
    Lanes sums[MAX_STEPS] = {0};
    double log_likelihood = 0;
    for (size_t block = 0; block * LANES < end->n_reads; block++) {
        const Lanes *odds = end->odds[block];
        Lanes total = {1, 1, 1, 1};
        for (int step = 0; step < n_steps; step++)
            total += rates[step] * odds[step];
        Lanes per_total = 1 / total;
        for (int step = 0; step < n_steps; step++)
            sums[step] += odds[step] * per_total;
        if (with_likelihood)
            log_likelihood += log((double)total[0] * total[1] * total[2] * total[3]);
    }
    for (int step = 0; step < n_steps; step++)
        stops[step] = rates[step] * (sums[step][0] + sums[step][1] + sums[step][2] + sums[step][3]);
    return log_likelihood;
}

/* A step may be negative: inside the anchor. */
static unsigned base_at(const End *end, const Hypothesis *hypothesis, int step)
{
    return step > 0 ? hypothesis->bases[step]
                    : gene_column(end->gene, end->side, end->anchor - step);
}

static double log_rising(double start, double count)
{
    int sign;
    return lgamma_r(start + count, &sign) - lgamma_r(start, &sign);
}

static double reads_keeping(const Hypothesis *hypothesis, int step)
{
    double reads = 0;
    for (; step <= hypothesis->added + P_BASES; step++)
        reads += hypothesis->stops[step];
    return reads;
}

/* True if the two bases beyond `hinge` could be its P bases. */
static bool mirrors(const End *end, const Hypothesis *hypothesis, int hinge)
{
    return base_at(end, hypothesis, hinge) + base_at(end, hypothesis, hinge + 1) == 3 &&
           base_at(end, hypothesis, hinge - 1) + base_at(end, hypothesis, hinge + 2) == 3;
}

/* True if the four bases before `step` are a palindrome, which `step` breaks. */
static bool breaks_palindrome(const End *end, const Hypothesis *hypothesis, int step)
{
    return mirrors(end, hypothesis, step - 3) &&
           base_at(end, hypothesis, step) + base_at(end, hypothesis, step - 5) != 3;
}

/* P bases are common, and the base inserted after them is seldom as even as the model has it. So a
 * base that follows what could be P bases, in few of the reads that have them, is held in doubt. */
static double past_palindromes(const End *end, const Hypothesis *hypothesis)
{
    double missing = 0;
    for (int step = 1; step <= hypothesis->added; step++) {
        double usual = USUAL_GOING_ON * reads_keeping(hypothesis, step - 1);
        if (breaks_palindrome(end, hypothesis, step))
            missing += fmax(usual - reads_keeping(hypothesis, step), 0);
    }
    return PER_MISSING_READ * missing;
}

static double log_prior(const End *end, const Hypothesis *hypothesis)
{
    const Hypothesis *borrowed = &end->borrowed;
    double total = hypothesis->added == borrowed->added ? end->likeness.same_end : 0;
    for (int step = 1; step <= hypothesis->added; step++) {
        if (step > borrowed->added)
            total -= BASE_PENALTY;
        else if (hypothesis->bases[step] == borrowed->bases[step])
            total += log1p(-end->likeness.divergence);
        else
            total += log(end->likeness.divergence / 3);
    }
    return total;
}

/* Each trimming rate has a gamma prior around the pooled one. The marginal likelihood is that of
 * Cheeseman and Stutz (1996): exact for the expected counts, times the fit's ratio to them. */
static void score(End *end, Hypothesis *hypothesis)
{
    const Gene *gene = end->gene;
    int added = hypothesis->added, n_steps = added + P_BASES + 1;
    for (int i = 0; i < P_BASES; i++)
        hypothesis->bases[added + 1 + i] = (uint8_t)(3 - base_at(end, hypothesis, added - i));
    fill_odds(end, hypothesis, n_steps);

    const double *pooled = end->shared->trimming[end->side];
    double reads = fmax(end->fraction * gene->count, 1), prior[MAX_STEPS], shape[MAX_STEPS];
    double rate_per_read = reads / (reads + TRIMMING_PRIOR_READS) / end->exposure, total = 0;
    for (int step = 0; step < n_steps; step++) {
        prior[step] = TRIMMING_PRIOR_READS * pooled[n_steps - 1 - step];
        hypothesis->stops[step] = reads * pooled[n_steps - 1 - step];
    }
    for (int round = 1; round <= EM_STEPS; round++) {
        float rates[MAX_STEPS];
        for (int step = 0; step < n_steps; step++) {
            shape[step] = hypothesis->stops[step] + prior[step];
            rates[step] = (float)(shape[step] * rate_per_read);
        }
        total = expect_stops(end, rates, n_steps, hypothesis->stops, round == EM_STEPS);
    }
    for (int step = 0; step < n_steps; step++)
        total += log_rising(prior[step], hypothesis->stops[step]) -
                 hypothesis->stops[step] * log(shape[step]) -
                 prior[step] * log1p(reads / TRIMMING_PRIOR_READS);
    /* Deeper trimming says less and less, as what it leaves becomes too short to see. */
    double visible = 0;
    for (int k = gene->width - VISIBLE_STRETCH; k > end->anchor; k--) {
        visible += gene->trimming[opposite(end->side)][gene->width - VISIBLE_STRETCH - k];
        double expected =
            TRIMMING_PRIOR_READS * pooled[MIN(k + added - end->depth, MAX_COLUMNS - 1)];
        total += log_rising(expected, end->fraction * gene->skipped[end->side][k]) -
                 expected * log1p(visible * reads / TRIMMING_PRIOR_READS);
    }
    hypothesis->score = total + log_prior(end, hypothesis) - past_palindromes(end, hypothesis);
}

/* The bases that best continue from the anchor, one at a time, while one clearly leads. */
static Hypothesis likeliest_path(const End *end)
{
    Hypothesis path = {0};
    float emitted[MAX_READS], explained[MAX_READS];
    for (size_t read = 0; read < end->n_reads; read++) {
        emitted[read] = TYPICAL_RATE;
        explained[read] = 1 + emitted[read] * end->reach[0][read];
    }
    int most = MIN(MAX_ADDED, MAX_GENE - end->gene->length + end->depth);
    for (bool clear = true; clear && path.added < most;) {
        int step = ++path.added;
        const uint8_t *bases = end->bases[step];
        double gains[4] = {0};
        for (size_t read = 0; read < end->n_reads; read++) {
            float odds = emitted[read] * end->reach[step][read] / explained[read];
            if (odds > 1e-4F)
                gains[bases[read]] += logf((1 + odds * end->match) / (1 + odds * end->mismatch));
        }
        uint8_t best = 0;
        for (uint8_t base = 1; base < 4; base++)
            best = gains[base] > gains[best] ? base : best;
        double mean_other = (gains[0] + gains[1] + gains[2] + gains[3] - gains[best]) / 3;
        clear = step < end->depth + ALWAYS_TRIED ||
                gains[best] > PATH_MARGIN * mean_other + BASE_PENALTY;
        path.bases[step] = best;
        for (size_t read = 0; read < end->n_reads; read++) {
            emitted[read] =
                emitted[read] * (bases[read] == best ? end->match : end->mismatch) + 1e-15F;
            explained[read] += emitted[read] * end->reach[step][read];
        }
    }
    return path;
}

static Hypothesis present_end(const End *end)
{
    Hypothesis present = {.added = end->depth};
    for (int step = 1; step <= end->depth; step++)
        present.bases[step] = (uint8_t)gene_column(end->gene, end->side, end->anchor - step);
    return present;
}

/* Tries `model` cut to each length from `least` to `most`; true if one replaces `best`. */
static bool try_lengths(End *end, const Hypothesis *model, int least, int most, Hypothesis *best)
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
static bool find_better(End *end, Hypothesis *best)
{
    Hypothesis present = present_end(end), path = likeliest_path(end);
    int same = 0, borrowed = end->borrowed.added;
    while (same < MIN(end->depth, path.added) && path.bases[same + 1] == present.bases[same + 1])
        same++;
    *best = present;
    score(end, best);
    best->score += MIN_IMPROVEMENT;
    bool better = try_lengths(end, &present, 0, end->depth - 1, best);
    better |= try_lengths(end, &path, same + 1, path.added, best);
    /* The relative's end, whole or as far as it goes beyond the present one. */
    Hypothesis continued = end->borrowed;
    memcpy(continued.bases, present.bases, (size_t)end->depth + 1);
    better |= try_lengths(end, &continued, MAX(borrowed, end->depth + 1), borrowed, best);
    if (memcmp(continued.bases, end->borrowed.bases, (size_t)MAX(borrowed, 0) + 1) != 0)
        better |= try_lengths(end, &end->borrowed, borrowed, borrowed, best);
    return better;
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

static bool move_end(Gene *gene, const Shared *shared, Side side, Str relative)
{
    End *end = end_new(gene, shared, side, relative);
    Hypothesis best;
    bool moved = end->exposure > 0 && find_better(end, &best);
    if (moved)
        adopt(gene, side, end->depth, &best, end->fraction);
    free(end);
    return moved;
}

bool gene_settle_ends(Gene *gene, const Shared *shared, const double *others, Str relative)
{
    int moves = 0;
    for (int turn = 0, still = 0; still < 2 && moves < MAX_MOVES; turn++) {
        if (!move_end(gene, shared, turn % 2 ? LEFT : RIGHT, relative)) {
            still++;
            continue;
        }
        still = 0;
        moves++;
        gene_find_hits(gene, shared, others);
        gene_step(gene, shared);
        gene_step(gene, shared);
    }
    return moves > 0;
}

/* Adds the posterior weight of a hypothesis, relative to a score of `origin`. */
static void weigh(End *end, Hypothesis hypothesis, double origin, double *weight)
{
    score(end, &hypothesis);
    *weight += exp(fmin(hypothesis.score - origin, 100));
}

/* A gene may take P bases far more often than the others do, and they then pass for its own. */
static int steps_before_p_bases(const End *end, const Hypothesis *present)
{
    for (int beyond = MIN(LIKELY_P_BASES, end->depth); beyond >= 2; beyond--) {
        int hinge = end->depth - beyond;
        double usual = pow(USUAL_GOING_ON, beyond - 1) * reads_keeping(present, hinge);
        if (mirrors(end, present, hinge) && reads_keeping(present, end->depth) < usual)
            return hinge;
    }
    return end->depth;
}

/* The present end's rivals are shorter, or have another base at one step. */
static int sure_steps(End *end)
{
    Hypothesis present = present_end(end);
    score(end, &present);
    double weights[ANCHOR_DEPTH + 1] = {0}; /* by the steps that they agree on */
    weights[end->depth] = 1;
    for (int step = end->depth; step > 0 && reads_keeping(&present, step + 1) < SURE_READS;
         step--) {
        Hypothesis rival = present;
        rival.added = step - 1;
        weigh(end, rival, present.score, &weights[step - 1]);
        for (unsigned change = 1; change < 4; change++) {
            rival.bases[step] = (uint8_t)(present.bases[step] ^ change);
            for (rival.added = step; rival.added <= end->depth; rival.added++)
                weigh(end, rival, present.score, &weights[step - 1]);
        }
    }
    for (int step = end->depth; step > 0; step--)
        weights[step - 1] += weights[step];
    int steps = steps_before_p_bases(end, &present);
    while (weights[steps] < SURE_END * weights[0])
        steps--;
    return steps;
}

int doubtful_bases(const Gene *gene, const Shared *shared, Side side, Str relative)
{
    End *end = end_new(gene, shared, side, relative);
    int doubtful = end->exposure > 0 ? end->depth - sure_steps(end) : 0;
    free(end);
    return doubtful;
}
