/* What lies between a flank and the D stretch, or between the two flanks. With f(i) the weight of a
 * flank of i bases, n the chance of an insertion's length and c(k) the Markov chain's weight of the
 * first k bases, the first k bases weigh
 *
 *     edge(k) = sum over i <= k of f(i) n(k - i) c(k) / c(i). */
#include "dgene/refine/refine_kernel.h"

#include "base/threads.h"
#include "model/recombination.h"
#include "stats/random.h"

enum { DRAW_BLOCK = 1024 }; /* CDR3s that share a stream of random numbers */

#define LEAST_WEIGHT 1e-9 /* for a CDR3 whose flanks overlap */

/* The prior is model/recombination.h's lengths, and equal bases. */
static void estimate(InsertionModel *model, const InsertionModel *counts, int kind)
{
    const double *lengths = counts->length;
    double total = REFINE.prior_insertions;
    float usual[MAX_CDR3 + 1];
    insertion_lengths(LOCUS_IGH, kind == WHOLE_GAP ? INSERTION_WITHOUT_D : INSERTION_ONE_JOINT,
                      MAX_CDR3, usual);
    for (int n = 0; n <= MAX_CDR3; n++)
        total += lengths[n];
    for (int n = 0; n <= MAX_CDR3; n++) {
        /* Neighbours smooth the long tail; no insertion at all is a case of its own. */
        double count = n < 2 || n == MAX_CDR3
                           ? lengths[n]
                           : (lengths[n - 1] + 2 * lengths[n] + lengths[n + 1]) / 4;
        model->length[n] = (count + REFINE.prior_insertions * usual[n]) / total;
    }
    for (int triplet = 0; triplet < TRIPLETS; triplet++) {
        const double *four = counts->base + (triplet - triplet % 4);
        model->base[triplet] = 4 * (counts->base[triplet] + REFINE.prior_bases) /
                               (four[0] + four[1] + four[2] + four[3] + 4 * REFINE.prior_bases);
    }
}

/* One kind of insertion in one CDR3. Positions count from the margin of its side. */
typedef struct {
    int room;                      /* bases up to the other margin; negative if the two overlap */
    uint8_t triplets[MAX_CDR3];    /* that end at each base */
    double chain[MAX_CDR3 + 1];    /* c */
    double openings[FLANK_WINDOW]; /* f / c */
} Gap;

static void open_gap(Gap *gap, const DMixture *mixture, size_t number, int kind)
{
    const Sample *sample = &mixture->sample;
    Side side = kind == RIGHT ? RIGHT : LEFT;
    Cdr3 cdr3 = sample->cdr3s[number];
    int margin = cdr3.margin[side], room = cdr3.length - cdr3.margin[LEFT] - cdr3.margin[RIGHT];
    const uint8_t *bases = sample->bases[side] + cdr3.start + margin;
    unsigned triplet = (margin > 1 ? 4U * bases[-2] : 0) + (margin > 0 ? bases[-1] : 0);
    const double *weights = mixture->insertions[kind].base;
    double chain = gap->chain[0] = 1;
    for (int k = 0; k < room; k++) {
        gap->triplets[k] = (uint8_t)(triplet = (4 * triplet + bases[k]) % TRIPLETS);
        gap->chain[k + 1] = chain *= weights[triplet];
    }
    for (int k = MAX(room, 0) + 1; k < FLANK_WINDOW; k++)
        gap->chain[k] = 1;
    for (int i = 0; i < FLANK_WINDOW; i++)
        gap->openings[i] = sample->flanks[number][side][i] / gap->chain[i];
    gap->room = room;
}

typedef struct {
    DMixture *mixture;
    double lengths[INSERTION_KINDS][2 * FLANK_WINDOW + MAX_CDR3 + HIT_LANES]; /* between zeros */
    InsertionModel (*counts)[INSERTION_KINDS];                                /* by block, to fit */
} GapWeighing;

static GapWeighing weighing_of(DMixture *mixture)
{
    GapWeighing weighing = {mixture};
    for (int kind = 0; kind < INSERTION_KINDS; kind++)
        memcpy(weighing.lengths[kind] + (ptrdiff_t)2 * FLANK_WINDOW,
               mixture->insertions[kind].length, sizeof mixture->insertions[kind].length);
    return weighing;
}

/* The CDR3's weight without a D. weights[i] is that with a J flank i bases past its margin. */
static double weigh_without_d(const GapWeighing *weighing, size_t number, Gap *gap, double *weights)
{
    open_gap(gap, weighing->mixture, number, WHOLE_GAP);
    const double *lengths = weighing->lengths[WHOLE_GAP] + FLANK_WINDOW + 1 + MAX(gap->room, 0);
    const float *flank = weighing->mixture->sample.flanks[number][RIGHT];
    double sums[FLANK_WINDOW], total = 0;
    WIDE_KERNEL_CALL(convolve_flank)(gap->openings, lengths, FLANK_WINDOW, sums);
    for (int i = 0; i < FLANK_WINDOW; i++)
        total += weights[i] =
            i > gap->room ? 0 : sums[FLANK_WINDOW - 1 - i] * gap->chain[gap->room - i] * flank[i];
    return total;
}

static void weigh_cdr3(void *context, size_t number)
{
    const GapWeighing *weighing = context;
    Sample *sample = &weighing->mixture->sample;
    Cdr3 cdr3 = sample->cdr3s[number];
    Gap gaps[2];
    double sums[2][MAX_CDR3 + HIT_LANES];
    sample->without_d[number] =
        fmax(weigh_without_d(weighing, number, gaps, sums[0]), LEAST_WEIGHT);
    for (Side side = LEFT; side <= RIGHT; side++) {
        const double *lengths = weighing->lengths[side] + (ptrdiff_t)2 * FLANK_WINDOW;
        open_gap(&gaps[side], weighing->mixture, number, side);
        WIDE_KERNEL_CALL(convolve_flank)(gaps[side].openings, lengths, gaps[side].room, sums[side]);
    }
    const uint8_t *restrict bases = sample->bases[LEFT] + cdr3.start + cdr3.margin[LEFT];
    Cell *restrict cells = cell_at(sample, cdr3, LEFT, cdr3.margin[LEFT]);
    for (int k = 0, back = gaps->room - 1; back >= 0; k++, back--)
        cells[k] = bases[k] | cell_of_edge(LEFT, sums[LEFT][k] * gaps[LEFT].chain[k]) |
                   cell_of_edge(RIGHT, sums[RIGHT][back] * gaps[RIGHT].chain[back]);
}

void insertions_apply(DMixture *mixture, size_t first_cdr3)
{
    GapWeighing weighing = weighing_of(mixture);
    for_each_cdr3(first_cdr3, mixture->sample.n_cdr3s, weigh_cdr3, &weighing);
}

void insertions_start(DMixture *mixture)
{
    for (int kind = 0; kind < INSERTION_KINDS; kind++)
        estimate(&mixture->insertions[kind], &(InsertionModel){0}, kind);
    insertions_apply(mixture, 0);
}

static int draw_flank(const double weights[FLANK_WINDOW], gsl_rng *generator)
{
    double left = 0;
    for (int i = 0; i < FLANK_WINDOW; i++)
        left += weights[i];
    left *= gsl_rng_uniform(generator);
    int below = 0;
    for (int i = 0; i < FLANK_WINDOW - 1; i++)
        below += (left -= weights[i]) > 0;
    return below;
}

/* Draws the start of an insertion that ends at `end` from its posterior, and counts it. */
static void count_insertion(const Gap *gap, const InsertionModel *model, int end,
                            gsl_rng *generator, InsertionModel *counts)
{
    if (end < 0 || end > gap->room)
        return;
    double weights[FLANK_WINDOW];
    for (int i = 0; i < FLANK_WINDOW; i++)
        weights[i] = i > end ? 0 : gap->openings[i] * model->length[end - i];
    int drawn = draw_flank(weights, generator), first = MIN(drawn, end);
    counts->length[end - first]++;
    for (int k = first; k < end; k++)
        counts->base[gap->triplets[k]]++;
}

static void count_beside_hits(const DMixture *mixture, const Gene *gene, const Hits *hits,
                              gsl_rng *generator, InsertionModel *counts)
{
    Trellis trellis;
    Gap gap;
    for (size_t i = 0; i < hits->len; i++) {
        const Hit *hit = &hits->at[i];
        size_t lane = trellis_lane(&trellis, gene, mixture, hits, i);
        for (Side side = LEFT; side <= RIGHT; side++) {
            int end = draw_outside(&trellis, gene, lane, hit, side, generator) -
                      mixture->sample.cdr3s[hit->cdr3].margin[side];
            open_gap(&gap, mixture, hit->cdr3, side);
            count_insertion(&gap, &mixture->insertions[side], end, generator, &counts[side]);
        }
    }
}

static void draw_block(void *context, size_t block, size_t worker)
{
    (void)worker;
    const GapWeighing *weighing = context;
    const DMixture *mixture = weighing->mixture;
    size_t first = block * DRAW_BLOCK, end = MIN(first + DRAW_BLOCK, mixture->sample.n_cdr3s);
    gsl_rng *generator = random_new((int64_t)block);
    double undrawn[DRAW_BLOCK],
        weights[FLANK_WINDOW]; /* the first is negative once a hit is drawn */
    for (size_t cdr3 = first; cdr3 < end; cdr3++)
        undrawn[cdr3 - first] = gsl_rng_uniform(generator) * mixture->total[cdr3];
    for (size_t i = 0; i < mixture->genes.len; i++) {
        Hit chosen[DRAW_BLOCK];
        Hits hits = hits_between(mixture->genes.at[i], first, end), drawn = {chosen};
        for (size_t k = 0; k < hits.len; k++) {
            double *left = &undrawn[hits.at[k].cdr3 - first];
            if (*left >= 0 && (*left -= hits.at[k].weight) < 0)
                chosen[drawn.len++] = hits.at[k];
        }
        count_beside_hits(mixture, mixture->genes.at[i], &drawn, generator,
                          weighing->counts[block]);
    }
    Gap gap;
    for (size_t cdr3 = first; cdr3 < end; cdr3++)
        if (undrawn[cdr3 - first] >= 0 && weigh_without_d(weighing, cdr3, &gap, weights) > 0)
            count_insertion(&gap, &mixture->insertions[WHOLE_GAP],
                            gap.room - draw_flank(weights, generator), generator,
                            &weighing->counts[block][WHOLE_GAP]);
    gsl_rng_free(generator);
}

/* One step of stochastic EM: each of a pilot's CDR3s is given one history, from its posterior. */
void insertions_fit(DMixture *mixture)
{
    size_t n_blocks = count_blocks(MIN(mixture->sample.n_cdr3s, REFINE.pilot), DRAW_BLOCK);
    GapWeighing weighing = weighing_of(mixture);
    weighing.counts = xcalloc(n_blocks, sizeof *weighing.counts);
    parallel_for(n_blocks, draw_block, &weighing);
    for (int kind = 0; kind < INSERTION_KINDS; kind++) {
        InsertionModel sum = {0};
        for (size_t block = 0; block < n_blocks; block++) {
            for (int n = 0; n <= MAX_CDR3; n++)
                sum.length[n] += weighing.counts[block][kind].length[n];
            for (int triplet = 0; triplet < TRIPLETS; triplet++)
                sum.base[triplet] += weighing.counts[block][kind].base[triplet];
        }
        estimate(&mixture->insertions[kind], &sum, kind);
    }
    free(weighing.counts);
    insertions_apply(mixture, 0);
    mixture_sum(mixture);
}
