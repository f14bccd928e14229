#include "shm/explain/motifs.h"

#include "base/threads.h"
#include "shm/shm.h"

#include <gsl/gsl_statistics_float.h>

/* The seqlets that may found a cluster are a sample, so that the work is linear in the input. */
enum { MAX_FOUNDERS = 500, TASK_SEQLETS = 256 };

typedef struct {
    const ScoredSite *site;
    int start;      /* of its window, among the site's bases */
    float strength; /* the window's summed attributions, times the sign */
} Seqlet;

typedef VEC(Seqlet) SeqletList;

static const double SD_PER_MEDIAN_DEVIATION = 1.4826;

static float window_sum(const ScoredSite *site, int start, int window)
{
    float sum = 0;
    for (int i = start; i < start + window; i++)
        sum += site->attributions[i];
    return sum;
}

/* Reorders the values. */
static double quantile(float *values, size_t count, double share)
{
    return gsl_stats_float_select(values, 1, count, (size_t)(share * (double)(count - 1)));
}

static double find_threshold(const ScoredSite *sites, size_t count, int width, int window, int sign)
{
    int first = SHM_FLANK - width / 2;
    float *values = xmalloc(count * (size_t)width, sizeof *values);
    size_t filled = 0;
    for (size_t i = 0; i < count; i++)
        for (int place = first; place < first + width; place++)
            values[filled++] = fabsf(sites[i].attributions[place]);
    double background = SD_PER_MEDIAN_DEVIATION * quantile(values, filled, 0.5) * sqrt(window);
    filled = 0;
    for (size_t i = 0; i < count; i++)
        for (int start = first; start + window <= first + width; start++)
            values[filled++] = (float)sign * window_sum(&sites[i], start, window);
    double threshold =
        fmin(SHM.seqlet_deviations * background, quantile(values, filled, 1 - SHM.fewest_passing));
    free(values);
    return threshold;
}

static int compare_seqlets(const void *one, const void *other)
{
    const Seqlet *a = one, *b = other;
    if (a->strength != b->strength)
        return COMPARE(b->strength, a->strength);
    return a->site != b->site ? COMPARE(a->site, b->site) : COMPARE(a->start, b->start);
}

/* The windows, within the central `width` bases, whose attributions sum far to the side of `sign`
 * (1 or -1). Those of one site do not overlap. The strongest come first. */
static SeqletList seqlets_find(const ScoredSite *sites, size_t count, int width, int window,
                               int sign)
{
    SeqletList seqlets = {0};
    double threshold = find_threshold(sites, count, width, window, sign);
    int first = SHM_FLANK - width / 2, last = first + width - window;
    for (const ScoredSite *site = sites; site < sites + count; site++) {
        float sums[SHM_CONTEXT] = {0};
        for (int start = first; start <= last; start++)
            sums[start] = (float)sign * window_sum(site, start, window);
        for (;;) {
            int best = first;
            for (int start = first; start <= last; start++)
                best = sums[start] > sums[best] ? start : best;
            if (sums[best] <= 0 || sums[best] < threshold)
                break;
            vec_push(&seqlets, (Seqlet){site, best, sums[best]});
            for (int start = MAX(first, best - window + 1); start < best + window; start++)
                sums[start] = 0;
        }
    }
    sort_items(seqlets.at, seqlets.len, sizeof(Seqlet), compare_seqlets);
    return seqlets;
}

void motif_add(Motif *motif, const ScoredSite *site, int start, double copies)
{
    motif->members += copies;
    motif->starts[start + SHM_CONTEXT] += copies;
    for (int i = MAX(0, -start); i < MIN(motif->width, SHM_CONTEXT - start); i++) {
        unsigned base = site->site.bases[start + i];
        if (base != BASE_OTHER) {
            motif->counts[i][base] += copies;
            motif->attributions[i][base] += copies * site->attributions[start + i];
        }
    }
}

/* A motif's attributions, scaled to length 1. The last column is for unknown bases. */
typedef struct {
    float at[SHM_CONTEXT][BASE_OTHER + 1];
} Pattern;

static Pattern pattern_of(const Motif *motif)
{
    Pattern pattern = {0};
    double squares = 0;
    for (int i = 0; i < motif->width; i++)
        for (int base = 0; base < 4; base++)
            squares += motif->attributions[i][base] * motif->attributions[i][base];
    for (int i = 0; squares > 0 && i < motif->width; i++)
        for (int base = 0; base < 4; base++)
            pattern.at[i][base] = (float)(motif->attributions[i][base] / sqrt(squares));
    return pattern;
}

/* The cosine at the best shift. */
static double patterns_alike(const Pattern *one, const Pattern *other, int width)
{
    double best = 0;
    for (int shift = -SHM.most_shift; shift <= SHM.most_shift; shift++) {
        double product = 0;
        for (int i = MAX(0, -shift); i < MIN(width, width - shift); i++)
            for (int base = 0; base < 4; base++)
                product += one->at[i][base] * other->at[i + shift][base];
        best = fmax(best, product);
    }
    return best;
}

typedef float Floats __attribute__((vector_size(16), aligned(4), may_alias));
enum { PATTERN_LANES = 32, PATTERN_VECTORS = PATTERN_LANES * sizeof(float) / sizeof(Floats) };

/* Patterns side by side, so that vector instructions match a seqlet with them all. */
typedef struct {
    float at[SHM_CONTEXT][BASE_OTHER + 1][PATTERN_LANES];
} PatternBlock;

typedef struct {
    int motif, start; /* the motif is -1 if none is alike enough */
} SeqletPlace;

typedef struct {
    SeqletList seqlets;
    Motif empty;
    double similarity;
    VEC(Pattern) patterns;
    VEC(PatternBlock) blocks; /* the same, and zeros in the lanes left over */
    SeqletPlace *placements;
    MotifList motifs; /* of the last round, the largest first */
} SeqletClusters;

static void add_pattern(SeqletClusters *clustering, const Pattern *pattern)
{
    size_t lane = clustering->patterns.len % PATTERN_LANES;
    vec_push(&clustering->patterns, *pattern);
    if (lane == 0)
        vec_push(&clustering->blocks, (PatternBlock){0});
    PatternBlock *block = &clustering->blocks.at[clustering->blocks.len - 1];
    for (int i = 0; i < SHM_CONTEXT; i++)
        for (int base = 0; base < 4; base++)
            block->at[i][base][lane] = pattern->at[i][base];
}

/* The lane with the greatest product above `bar`, which it raises to that; else -1. */
static int best_lane(const PatternBlock *block, const ScoredSite *site, int start, int width,
                     float *bar)
{
    Floats sums[PATTERN_VECTORS] = {0};
    for (int i = MAX(0, start); i < MIN(SHM_CONTEXT, start + width); i++) {
        const Floats *weights = (const Floats *)block->at[i - start][site->site.bases[i]];
        for (int v = 0; v < PATTERN_VECTORS; v++)
            sums[v] += site->attributions[i] * weights[v];
    }
    float products[PATTERN_LANES];
    memcpy(products, sums, sizeof products);
    int above = 0, best = -1;
    for (int lane = 0; lane < PATTERN_LANES; lane++)
        above += products[lane] > *bar;
    for (int lane = 0; above && lane < PATTERN_LANES; lane++) {
        if (products[lane] > *bar) {
            *bar = products[lane];
            best = lane;
        }
    }
    return best;
}

/* The seqlet's best pattern and shift. Its length counts all of its own window, so that a shift
 * gains nothing by leaving part of that out. */
static SeqletPlace place(const SeqletClusters *clustering, const Seqlet *seqlet)
{
    int width = clustering->empty.width;
    const ScoredSite *site = seqlet->site;
    SeqletPlace best = {-1};
    double most = clustering->similarity;
    for (int shift = -SHM.most_shift; shift <= SHM.most_shift; shift++) {
        int start = seqlet->start - MOTIF_FLANK + shift;
        int from = MAX(0, start), to = MIN(SHM_CONTEXT, start + width);
        double squares = 0;
        for (int i = MIN(from, seqlet->start); i < MAX(to, seqlet->start + width - 2 * MOTIF_FLANK);
             i++)
            squares += (double)site->attributions[i] * site->attributions[i];
        double length = sqrt(squares);
        float bar = (float)(most * length);
        for (size_t block = 0; block < clustering->blocks.len; block++) {
            int lane = best_lane(&clustering->blocks.at[block], site, start, width, &bar);
            if (lane >= 0) {
                most = bar / length;
                best = (SeqletPlace){(int)block * PATTERN_LANES + lane, start};
            }
        }
    }
    return best;
}

/* From the strongest down, a seqlet in no motif and unlike all before it starts a pattern. */
static void found_patterns(SeqletClusters *clustering)
{
    size_t left = 0, passed = 0;
    for (size_t i = 0; i < clustering->seqlets.len; i++)
        left += clustering->placements[i].motif < 0;
    for (size_t i = 0; i < clustering->seqlets.len; i++) {
        const Seqlet *seqlet = &clustering->seqlets.at[i];
        if (clustering->placements[i].motif >= 0 || passed++ % (left / MAX_FOUNDERS + 1) ||
            place(clustering, seqlet).motif >= 0)
            continue;
        Motif motif = clustering->empty;
        motif_add(&motif, seqlet->site, seqlet->start - MOTIF_FLANK, 1);
        Pattern pattern = pattern_of(&motif);
        add_pattern(clustering, &pattern);
    }
}

static int compare_motifs(const void *one, const void *other)
{
    const Motif *a = one, *b = other;
    int order = COMPARE(b->members, a->members);
    for (int i = 0; !order && i < 4 * a->width; i++)
        order = COMPARE(a->attributions[i / 4][i % 4], b->attributions[i / 4][i % 4]);
    return order;
}

/* Sums the seqlets of each pattern, and keeps the motifs of at least `least`. */
static void gather(SeqletClusters *clustering, double least)
{
    MotifList *motifs = &clustering->motifs;
    motifs->len = 0;
    for (size_t i = 0; i < clustering->patterns.len; i++)
        vec_push(motifs, clustering->empty);
    for (size_t i = 0; motifs->len && i < clustering->seqlets.len; i++) {
        SeqletPlace placement = clustering->placements[i];
        if (placement.motif >= 0)
            motif_add(&motifs->at[placement.motif], clustering->seqlets.at[i].site, placement.start,
                      1);
    }
    sort_items(motifs->at, motifs->len, sizeof(Motif), compare_motifs);
    while (motifs->len && motifs->at[motifs->len - 1].members < least)
        motifs->len--;
}

/* A motif much like a larger one gets no pattern, so that its seqlets go there. Means are more
 * alike than their members, so the bar is higher than for a seqlet. */
static void renew_patterns(SeqletClusters *clustering)
{
    const MotifList *motifs = &clustering->motifs;
    double bar = (1 + clustering->similarity) / 2;
    clustering->patterns.len = clustering->blocks.len = 0;
    for (size_t i = 0; i < motifs->len; i++) {
        Pattern pattern = pattern_of(&motifs->at[i]);
        bool repeated = false;
        for (size_t j = 0; !repeated && j < clustering->patterns.len; j++)
            repeated =
                patterns_alike(&pattern, &clustering->patterns.at[j], motifs->at[i].width) > bar;
        if (!repeated)
            add_pattern(clustering, &pattern);
    }
}

enum { SIDES = 2 }; /* motifs that raise the output, and those that lower it */

/* The sides take their steps together, so that their serial ones overlap. */
typedef struct {
    const ScoredSite *sites;
    size_t count;
    int width, window;
    double min_seqlets;
    int round; /* those done */
    SeqletClusters sides[SIDES];
} MotifSearch;

/* All that comes between two placings of the seqlets. */
static void prepare_round(void *context, size_t side, size_t worker)
{
    (void)worker;
    MotifSearch *search = context;
    SeqletClusters *clustering = &search->sides[side];
    if (search->round == 0) {
        clustering->seqlets = seqlets_find(search->sites, search->count, search->width,
                                           search->window, clustering->empty.sign);
        clustering->placements = xcalloc(clustering->seqlets.len, sizeof(SeqletPlace));
        for (size_t i = 0; i < clustering->seqlets.len; i++)
            clustering->placements[i].motif = -1;
    } else {
        /* The least size rises by rounds, so that a small motif has time to gather its own. */
        gather(clustering, fmin(1, search->round / (SHM.motif_rounds - 2.0)) * search->min_seqlets);
        renew_patterns(clustering);
    }
    if (search->round < SHM.founding_rounds)
        found_patterns(clustering);
}

static void place_some(void *context, size_t task, size_t worker)
{
    (void)worker;
    const SeqletClusters *clustering = &((const MotifSearch *)context)->sides[task % SIDES];
    size_t first = task / SIDES * TASK_SEQLETS;
    for (size_t i = first; i < MIN(first + TASK_SEQLETS, clustering->seqlets.len); i++)
        clustering->placements[i] = place(clustering, &clustering->seqlets.at[i]);
}

MotifList motifs_find(const ScoredSite *sites, size_t count, int width, const MotifRecipe *recipe)
{
    MotifSearch search = {sites, count, width, MIN((int)recipe->window, width),
                          (double)recipe->min_seqlets};
    for (size_t side = 0; side < SIDES; side++)
        search.sides[side] =
            (SeqletClusters){.empty = {search.window + 2 * MOTIF_FLANK, side ? -1 : 1},
                             .similarity = recipe->similarity};
    parallel_for(SIDES, prepare_round, &search);
    size_t most = MAX(search.sides[0].seqlets.len, search.sides[1].seqlets.len);
    while (search.round++ < SHM.motif_rounds) {
        parallel_for(SIDES * count_blocks(most, TASK_SEQLETS), place_some, &search);
        parallel_for(SIDES, prepare_round, &search);
    }
    MotifList all = {0};
    for (SeqletClusters *side = search.sides; side < search.sides + SIDES; side++) {
        for (size_t i = 0; i < side->motifs.len; i++)
            vec_push(&all, side->motifs.at[i]);
        vec_free(&side->motifs);
        vec_free(&side->seqlets);
        vec_free(&side->patterns);
        vec_free(&side->blocks);
        free(side->placements);
    }
    return all;
}
