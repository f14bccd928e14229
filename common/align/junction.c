#include "align/junction.h"

#include <math.h>

enum { MIN_D_MATCHES = 5 };

static const double NO_D_PRIOR = 0.05; /* that a D was trimmed away altogether */
static const double RIVAL_SHARE = 0.1; /* a tie needs this much of the best gene's probability */
/* Beside the best way to cut a V or J, one this much less likely is left out. */
static const float NEGLIGIBLE = 1e-4f;

/* The bases between the cores, and the tails that reach into them from each side. */
typedef struct {
    int start, len; /* in the read */
    Tail v, j;
} Gap;

/* Scales the odds to sum to 1, and drops those of the longest tails if they are negligible.
 * Returns the shortest tail that is not. */
static int weigh_tail(const Joining *joining, const Match *match, int room, Tail *tail)
{
    float sum = match_tail(joining->read, match->target, &match->path, room,
                           &joining->model->mutation[joining->rate], joining->trimming, tail);
    for (int n = 0; n < tail->count; n++)
        tail->odds[n] = MAX(tail->odds[n] / sum, NEGLIGIBLE * NEGLIGIBLE * NEGLIGIBLE);
    while (tail->odds[tail->count - 1] < NEGLIGIBLE)
        tail->count--;
    int shortest = 0;
    while (tail->odds[shortest] < NEGLIGIBLE)
        shortest++;
    return shortest;
}

/* The odds that a tail and an N region fill exactly each length up to `len`. */
static void add_insertion(const Tail *tail, int shortest, const float *restrict insertion, int len,
                          float *restrict filled)
{
    memset(filled, 0, ((size_t)len + 1) * sizeof *filled);
    for (int n = shortest; n < tail->count; n++)
        for (int total = n; total <= len; total++)
            filled[total] += tail->odds[n] * insertion[total - n];
}

/* The likeliest tail when it shares `len` bases with an N region. */
static int best_tail(const Tail *tail, const float *insertion, int len, float *odds)
{
    int best = 0;
    *odds = 0;
    for (int n = 0; n < tail->count && n <= len; n++) {
        if (tail->odds[n] * insertion[len - n] > *odds) {
            *odds = tail->odds[n] * insertion[len - n];
            best = n;
        }
    }
    return best;
}

/* P bases are not the gene's. */
static void extend(Match *match, int bases)
{
    Block *first = match->path.blocks, *last = first + match->path.n_blocks - 1;
    if (match->target->allele->segment == 'V')
        last->end = MIN(last->end + bases, match->target->end);
    else
        first->start = MAX(first->start - bases, match->target->start);
}

static void divide_without_d(const Gap *gap, const float *insertion, Match *v, Match *j)
{
    int v_bases = 0, j_bases = 0;
    float best = 0, odds;
    for (int n = 0; n < gap->v.count; n++) {
        int other = best_tail(&gap->j, insertion, gap->len - n, &odds);
        if (odds * gap->v.odds[n] >= best) {
            best = odds * gap->v.odds[n];
            v_bases = n;
            j_bases = other;
        }
    }
    extend(v, v_bases);
    extend(j, j_bases);
}

/* Fills d->weights with each target's odds and then each gene's, and returns the best target. */
static int weigh_genes(const Joining *joining, const DQuery *query, DMatch *d, double *total)
{
    const DPanel *panel = joining->panel;
    size_t count = (size_t)panel->n_targets;
    vec_reserve(&d->lanes, (size_t)panel->n_bundles * D_LANES);
    vec_reserve(&d->weights, 2 * count);
    KERNEL_CALL(d_weigh)(panel, query, d->lanes.at);
    double *of_target = d->weights.at, *of_gene = of_target + count;
    memset(of_gene, 0, count * sizeof *of_gene);
    for (size_t i = 0; i < count; i++) {
        const DTarget *target = &panel->targets[i];
        double odds = d->lanes.at[i];
        if (!isfinite(odds))
            odds =
                KERNEL_CALL(d_place)(target, query, &joining->model->mutation[joining->rate]).odds;
        of_target[i] = odds * target->prior;
        of_gene[target->gene] += of_target[i];
        *total += of_target[i];
    }
    size_t best = 0;
    for (size_t i = 1; i < count; i++) {
        double ours = of_gene[panel->targets[i].gene], theirs = of_gene[panel->targets[best].gene];
        if (ours > theirs || (ours == theirs && of_target[i] > of_target[best]))
            best = i;
    }
    return (int)best;
}

/* Adds the alleles that hold the same stretch and are about as likely, and sums their genes' odds.
 */
static double list_ties(const DPanel *panel, const DTarget *best, DMatch *d)
{
    const double *of_gene = d->weights.at + panel->n_targets;
    Str stretch = str_slice(best->allele->bases, (size_t)d->block.start, (size_t)d->block.end);
    double called = of_gene[best->gene];
    calls_add(&d->calls, best->allele);
    for (const DTarget *other = panel->targets; other < panel->targets + panel->n_targets;
         other++) {
        if (other == best || of_gene[other->gene] < RIVAL_SHARE * of_gene[best->gene] ||
            !str_contains(other->allele->bases, stretch))
            continue;
        bool new_gene = true;
        for (size_t i = 0; i < d->calls.len; i++)
            new_gene &= !str_equal(d->calls.at[i]->gene, other->allele->gene);
        called += new_gene ? of_gene[other->gene] : 0;
        calls_add(&d->calls, other->allele);
    }
    return called;
}

static int count_matches(const Read *read, const Allele *allele, Block block)
{
    int matches = 0;
    for (int at = block.start; at < block.end; at++)
        matches += allele->bases.at[at] == read->letters[at + block.diagonal];
    return matches;
}

/* Finds the D, and gives the bases of the gap on each side of it and its P bases. */
static bool find_d(const Joining *joining, const Gap *gap, Locus locus, const int shortest[2],
                   DMatch *d, int sides[2])
{
    int len = gap->len - shortest[0] - shortest[1];
    if (len < MIN_D_MATCHES)
        return false;
    float before[MAX_JUNCTION + 1], filled[MAX_JUNCTION + 1], after[MAX_JUNCTION + 1];
    const float *insertion = joining->model->insertion[locus];
    add_insertion(&gap->v, shortest[0], joining->model->without_d[locus], gap->len, filled);
    double total = 0;
    for (int n = 0; n < gap->j.count; n++)
        total += NO_D_PRIOR * gap->j.odds[n] * filled[gap->len - n];
    add_insertion(&gap->v, shortest[0], insertion, gap->len, before);
    add_insertion(&gap->j, shortest[1], insertion, gap->len, filled);
    for (int at = 0; at <= len; at++)
        after[at] = filled[gap->len - shortest[0] - at];

    int start = gap->start + shortest[0];
    DQuery query = {read_codes(joining->read) + start, len, joining->rate, before + shortest[0],
                    after};
    const DTarget *best = &joining->panel->targets[weigh_genes(joining, &query, d, &total)];
    DPlace place = KERNEL_CALL(d_place)(best, &query, &joining->model->mutation[joining->rate]);
    d->block = (Block){MAX(place.start - MAX_PALINDROME, 0),
                       MIN(place.end - MAX_PALINDROME, (int)best->allele->bases.len),
                       start + place.diagonal + MAX_PALINDROME};
    int matches = count_matches(joining->read, best->allele, d->block);
    if (matches < MIN_D_MATCHES || 2 * matches <= d->block.end - d->block.start)
        return false;
    d->probability = (float)(list_ties(joining->panel, best, d) / total);
    sides[0] = shortest[0] + place.start + place.diagonal;
    sides[1] = gap->len - (shortest[0] + place.end + place.diagonal);
    return true;
}

void junction_divide(const Joining *joining, Match *v, DMatch *d, Match *j)
{
    Locus locus = j->target->allele->locus;
    Gap gap;
    gap.start = path_read_end(&v->path);
    gap.len = path_read_start(&j->path) - gap.start;
    int shortest[2] = {weigh_tail(joining, v, gap.len, &gap.v),
                       weigh_tail(joining, j, gap.len, &gap.j)};
    int sides[2];
    if (joining->panel && joining->panel->n_targets &&
        find_d(joining, &gap, locus, shortest, d, sides)) {
        float odds;
        extend(v, best_tail(&gap.v, joining->model->insertion[locus], sides[0], &odds));
        extend(j, best_tail(&gap.j, joining->model->insertion[locus], sides[1], &odds));
    } else {
        divide_without_d(&gap, joining->model->without_d[locus], v, j);
    }
}

void junction_extend_alone(const Joining *joining, Match *match)
{
    bool is_v = match->target->allele->segment == 'V';
    int room =
        is_v ? joining->read->len - path_read_end(&match->path) : path_read_start(&match->path);
    Tail tail;
    weigh_tail(joining, match, room, &tail);
    int best = 0;
    for (int n = 1; n < tail.count; n++)
        best = tail.odds[n] > tail.odds[best] ? n : best;
    extend(match, best);
}
