/* Recurring motifs in attributions, after TF-MoDISco (Shrikumar et al. 2018). Seqlets, the
 * stretches of k-mers that matter most to a model, are aligned and clustered by the likeness of
 * their attributions. The strands are kept apart. */
#include "shm/explain/scored_sites.h"

#include "base/threads.h"
#include "io/table/cells.h"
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

/* Aligned stretches, summed. Empty when zeroed. */
typedef struct {
    int width, sign;
    double members;
    double counts[SHM_CONTEXT][4], attributions[SHM_CONTEXT][4];
    /* How many stretches start at each place among their site's bases, SHM_CONTEXT added. */
    double starts[2 * SHM_CONTEXT];
} Motif;

typedef VEC(Motif) MotifList;

/* Adds motif->width bases from `start`, which may lie outside the site's bases. */
static void motif_add(Motif *motif, const ScoredSite *site, int start, double copies)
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

/* Copies count once. Motifs that raise the output come first, and within a sign the largest. */
static MotifList motifs_find(const ScoredSite *sites, size_t count, int width,
                             const MotifRecipe *recipe)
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

static const char *const MATRIX[] = {"motif", "members", "consensus", "position", "offset",
                                     "A",     "C",       "G",         "T",        NULL};

bool is_matrix_column(Str name)
{
    for (const char *const *column = MATRIX; *column; column++)
        if (str_equal_nocase(name, str_of(*column)))
            return true;
    return false;
}

/* `key` holds the cells of the group and context, and joined they name the motif. */
static void name_cell(Str key, const Motif *motif, int number, Buf *out)
{
    for (size_t i = 0; i < key.len; i++)
        buf_char(out, (char)(key.at[i] == '\t' ? '_' : key.at[i]));
    if (motif->sign)
        buf_printf(out, "%s_%d", motif->sign > 0 ? "up" : "down", number);
    else if (key.len)
        out->len--;
    else
        buf_text(out, "all");
    end_cell(out);
}

/* The members that have a base at a position. */
static inline double motif_depth(const Motif *motif, int position)
{
    const double *counts = motif->counts[position];
    return counts[0] + counts[1] + counts[2] + counts[3];
}

/* The first position's commonest distance from the mutated base. */
static int motif_offset(const Motif *motif)
{
    int best = 0;
    for (int i = 0; i < (int)COUNT_OF(motif->starts); i++)
        best = motif->starts[i] > motif->starts[best] ? i : best;
    return best - SHM_CONTEXT - SHM_FLANK;
}

/* The bases at least a third as common as the commonest. */
static char motif_letter(const Motif *motif, int position)
{
    const double *counts = motif->counts[position];
    double most = fmax(fmax(counts[0], counts[1]), fmax(counts[2], counts[3]));
    unsigned set = 0;
    for (unsigned base = 0; base < 4; base++)
        set |= (unsigned)(3 * counts[base] >= most) << base;
    return IUPAC_LETTERS[set];
}

static void write_motif(Str key, const Motif *motif, int number, Buf *out)
{
    char consensus[SHM_CONTEXT];
    int shown[SHM_CONTEXT], n_shown = 0;
    for (int i = 0; i < motif->width; i++) {
        /* Where most members have no base, as past a k-mer's end, chance would look like pattern.
         */
        if (2 * motif_depth(motif, i) >= motif->members) {
            consensus[n_shown] = motif_letter(motif, i);
            shown[n_shown++] = i;
        }
    }
    for (int row = 0; row < n_shown; row++) {
        int i = shown[row];
        buf_str(out, key);
        name_cell(key, motif, number, out);
        cell_integer(out, (int64_t)motif->members);
        cell_str(out, (Str){consensus, (size_t)n_shown});
        cell_integer(out, row + 1);
        cell_integer(out, motif_offset(motif) + i);
        for (int base = 0; base < 4; base++)
            cell_real(out, motif->counts[i][base] / motif_depth(motif, i));
        for (int base = 0; motif->sign && base < 4; base++)
            cell_real(out, motif->attributions[i][base] / motif_depth(motif, i));
        end_row(out);
    }
}

static void write_motifs(Str key, const ScoredList *list, int width, const MotifRecipe *recipe,
                         Buf *out)
{
    if (!list->len)
        return;
    if (!recipe) {
        Motif pile = {width};
        for (size_t i = 0; i < list->len; i++)
            motif_add(&pile, &list->at[i], SHM_FLANK - width / 2, list->at[i].copies);
        write_motif(key, &pile, 0, out);
        return;
    }
    MotifList motifs = motifs_find(list->at, list->len, width, recipe);
    int numbers[2] = {0};
    for (size_t i = 0; i < motifs.len; i++)
        write_motif(key, &motifs.at[i], ++numbers[motifs.at[i].sign > 0], out);
    vec_free(&motifs);
}

/* The site as its other strand reads. */
static ScoredSite turned(const ScoredSite *scored)
{
    ScoredSite other = *scored;
    other.site = shm_site_turned(&scored->site);
    for (int i = 0; i < SHM_CONTEXT; i++)
        other.attributions[i] = scored->attributions[SHM_CONTEXT - 1 - i];
    return other;
}

static void choose_sites(const ScoredList *all, const ShmContext *context, Strand strand,
                         ScoredList *chosen)
{
    for (const ScoredSite *at = all->at; at < all->at + all->len; at++) {
        if (strand != STRAND_BOTTOM && context_matches(context, &at->site, STRAND_TOP))
            vec_push(chosen, *at);
        else if (strand != STRAND_TOP && context_matches(context, &at->site, STRAND_BOTTOM))
            vec_push(chosen, turned(at));
    }
}

typedef struct {
    const ScoredSites *sites;
    const ContextChoice *within;
    const MotifRecipe *recipe;

    Buf *texts; /* by group and then context */
} MotifReport;

static void write_part(void *context, size_t part, size_t worker)
{
    (void)worker;
    const MotifReport *report = context;
    const ScoredSites *sites = report->sites;
    size_t n_contexts = report->within->list.len, group = part / MAX(n_contexts, 1);
    const ScoredList *all = &sites->lists.at[group];
    ScoredList chosen = {0};
    Buf key = {0}, text = {0};
    buf_str(&key, all->group);
    if (n_contexts) {
        const ShmContext *wanted = &report->within->list.at[part % n_contexts];
        cell_text(&key, wanted->name);
        choose_sites(all, wanted, report->within->strand, &chosen);
    }
    write_motifs(buf_view(&key), n_contexts ? &chosen : all, sites->width, report->recipe, &text);
    report->texts[part] = text;
    vec_free(&chosen);
    buf_free(&key);
}

void report_motifs(const ScoredSites *sites, const ContextChoice *within, const MotifRecipe *recipe,
                   Output *output)
{
    static const char *const WEIGHTS[] = {"weight_A", "weight_C", "weight_G", "weight_T", NULL};
    Buf *out = output_text(output);
    if (within->list.len)
        cell_text(out, "context");
    cells_named(out, MATRIX);
    if (recipe)
        cells_named(out, WEIGHTS);
    end_row(out);

    size_t n_parts = sites->lists.len * MAX(within->list.len, 1), written = 0;
    MotifReport report = {sites, within, recipe, xcalloc(n_parts, sizeof(Buf))};
    parallel_for(n_parts, write_part, &report);
    for (size_t part = 0; part < n_parts; part++) {
        written += report.texts[part].len;
        buf_str(out, buf_view(&report.texts[part]));
        buf_free(&report.texts[part]);
        output_drain(output);
    }
    if (sites->lists.len && !written)
        notice(recipe ? "no motif recurs often enough" : "no site has such a context");

    free(report.texts);
}
