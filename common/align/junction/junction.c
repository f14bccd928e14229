#include "align/junction/junction.h"

#include <math.h>

enum { MAX_LENGTHS = MAX_JUNCTION + 1 + D_LANES };

/* The bases between the cores, and the tails that reach into them from each side. */
typedef struct {
    int start, len; /* in the read */
    GeneTail v, j;
} BetweenCores;

/* Scales the odds to sum to 1, and drops the longest and shortest tails if they are negligible. */
static void weigh_tail(const JunctionQuery *given, const GeneMatch *match, int room, GeneTail *tail)
{
    float sum = KERNEL_CALL(match_tail)(given->read, match->target, &match->path, room,
                                        given->model, given->rate, tail);
    float scale = 1 / sum;
    for (int n = 0; n < tail->count; n++)
        tail->odds[n] *= scale;
    while (tail->count > 1 && tail->odds[tail->count - 1] < ALIGN.d.negligible)
        tail->count--;
    tail->shortest = 0;
    while (tail->shortest + 1 < tail->count && tail->odds[tail->shortest] < ALIGN.d.negligible)
        tail->shortest++;
}

/* The odds that a tail and an N region fill exactly each length from `from` to `len`. */
static void add_insertion(const GeneTail *tail, const float *insertion, int from, int len,
                          float *filled)
{
    WIDE_KERNEL_CALL(convolve_lengths)
    (tail->odds, tail->shortest, tail->count, insertion, from, len, filled);
}

/* The likeliest tail when it shares `len` bases with an N region. */
static int best_tail(const GeneTail *tail, const float *insertion, int len)
{
    int best = 0;
    float most = 0;
    for (int n = 0; n < tail->count && n <= len; n++) {
        float odds = tail->odds[n] * insertion[len - n];
        best = odds > most ? n : best;
        most = MAX(most, odds);
    }
    return best;
}

/* P bases are not the gene's. */
static void extend(GeneMatch *match, int bases)
{
    PathBlock *first = match->path.blocks, *last = first + match->path.n_blocks - 1;
    if (match->target->allele->segment == 'V')
        last->end = MIN(last->end + bases, match->target->end);
    else
        first->start = MAX(first->start - bases, match->target->start);
}

static void divide_without_d(const BetweenCores *gap, const float *insertion, GeneMatch *v,
                             GeneMatch *j)
{
    int v_bases = 0, j_bases = 0;
    float best = 0;
    for (int n = 0; n < gap->v.count; n++) {
        int other = best_tail(&gap->j, insertion, gap->len - n);
        float odds = gap->j.odds[other] * insertion[gap->len - n - other] * gap->v.odds[n];
        if (odds >= best) {
            best = odds;
            v_bases = n;
            j_bases = other;
        }
    }
    extend(v, v_bases);
    extend(j, j_bases);
}

/* Fills d->weights with each target's odds and then each gene's. Returns the sum of all. */
static double weigh_genes(const DPanel *panel, const DQuery *query, DMatch *d)
{
    vec_reserve(&d->lanes, (size_t)panel->n_targets + D_LANES);
    vec_reserve(&d->weights, 2 * (size_t)panel->n_targets);
    WIDE_KERNEL_CALL(d_forward)(panel, query, d->lanes.at);
    double *of_target = d->weights.at, *of_gene = of_target + panel->n_targets, all = 0;
    memset(of_gene, 0, (size_t)panel->n_genes * sizeof *of_gene);
    for (int i = 0; i < panel->n_targets; i++) {
        double odds = d->lanes.at[i];
        if (!isfinite(odds))
            odds = exp2((double)WIDE_KERNEL_CALL(d_viterbi)(panel, i, query).units / D_UNITS);
        all += of_target[i] = odds * panel->weights[i];
        of_gene[panel->targets[i].gene] += of_target[i];
    }
    return all;
}

/* The last of the greatest. Doubles that are not negative are in the order of their bits, which
 * can be compared without a branch. */
static int likeliest(const double *odds, int first, int end)
{
    int best = first;
    int64_t most = 0, bits;
    for (int i = first; i < end; i++) {
        memcpy(&bits, &odds[i], sizeof bits);
        best = bits >= most ? i : best;
        most = MAX(most, bits);
    }
    return best;
}

/* The shift-and algorithm. */
static bool holds(const DTarget *target, Str stretch)
{
    if (target->allele->bases.len > 64 || stretch.len > 64)
        return str_contains(target->allele->bases, stretch);
    uint64_t starts = UINT64_MAX;
    for (size_t i = 0; i < stretch.len; i++)
        starts &= target->places[base_code(stretch.at[i])] >> i;
    return starts != 0;
}

/* Adds the alleles that hold the same stretch, if their genes have the odds `least`, and returns
 * the sum of those genes' odds. */
static double list_ties(const DPanel *panel, const DTarget *best, double least, DMatch *d)
{
    const double *of_gene = d->weights.at + panel->n_targets;
    Str stretch = str_slice(best->allele->bases, (size_t)d->block.start, (size_t)d->block.end);
    double called = 0;
    calls_add(&d->calls, best->allele);
    for (int gene = panel->n_genes; gene-- > 0;) {
        if (of_gene[gene] < least)
            continue;
        bool held = false;
        for (int i = panel->first_target[gene + 1]; i-- > panel->first_target[gene];) {
            if (&panel->targets[i] == best || holds(&panel->targets[i], stretch)) {
                held = true;
                calls_add(&d->calls, panel->targets[i].allele);
            }
        }
        called += held ? of_gene[gene] : 0;
    }
    return called;
}

/* The query starts at `start` in the read, and `without_d` is the odds that it holds no D. Gives
 * the D's place in the query, with its P bases. */
static bool call_d(const JunctionQuery *given, const DQuery *query, int start, double without_d,
                   DMatch *d, DPlace *place)
{
    const DPanel *panel = given->panel;
    double total = without_d + weigh_genes(panel, query, d);
    int gene = likeliest(d->weights.at + panel->n_targets, 0, panel->n_genes);
    int top = likeliest(d->weights.at, panel->first_target[gene], panel->first_target[gene + 1]);
    const DTarget *best = &panel->targets[top];
    *place = WIDE_KERNEL_CALL(d_viterbi)(panel, top, query);
    d->block = (PathBlock){MAX(place->start - MAX_PALINDROME, 0),
                           MIN(place->end - MAX_PALINDROME, (int)best->allele->bases.len),
                           start + place->diagonal + MAX_PALINDROME};
    int matches = 0;
    d->counts = (MismatchCount){0};
    for (int at = d->block.start; at < d->block.end; at++) {
        char base = best->allele->bases.at[at];
        bool same = base == given->read->letters[at + d->block.diagonal];
        bool known =
            (read_evidence(given->read)[at + d->block.diagonal] != BASE_OTHER) & (base != 'N');
        matches += same;
        d->counts.compared += known;
        d->counts.mismatches += known & !same;
    }
    if (matches < ALIGN.d.least_matches || 2 * matches <= d->block.end - d->block.start)
        return false;
    double least = ALIGN.d.rival_share * d->weights.at[panel->n_targets + gene];
    d->probability = (float)(list_ties(panel, best, least, d) / total);
    return true;
}

/* The odds that the gap holds no D that can be seen. */
static double odds_without_d(const BetweenCores *gap, const float *insertion)
{
    float filled[MAX_LENGTHS];
    add_insertion(&gap->v, insertion, gap->len + 1 - gap->j.count, gap->len, filled);
    double total = 0;
    for (int n = 0; n < gap->j.count; n++)
        total += ALIGN.d.no_d_prior * gap->j.odds[n] * filled[gap->len - n];
    return total;
}

/* Finds the D, and gives the V and J their likeliest tails beside it. */
static bool divide_with_d(const JunctionQuery *given, const BetweenCores *gap, GeneMatch *v,
                          DMatch *d, GeneMatch *j)
{
    int first = gap->v.shortest, len = gap->len - first - gap->j.shortest;
    if (!given->panel || !given->panel->n_targets || len < ALIGN.d.least_matches)
        return false;
    Locus locus = j->target->allele->locus;
    const float *insertion = model_lengths(given->model, locus, INSERTION_ONE_JOINT);
    float before[MAX_LENGTHS], filled[MAX_LENGTHS], after[MAX_LENGTHS];
    if (v->target)
        add_insertion(&gap->v, insertion, first, first + len, before);
    for (int at = 0; !v->target && at <= len; at++)
        before[at] = 1; /* anything may come before the D */
    add_insertion(&gap->j, insertion, gap->j.shortest, gap->len - first, filled);
    for (int at = 0; at <= len; at++)
        after[at] = filled[gap->len - first - at];
    memset(before + first + len + 1, 0, sizeof(DLanes));
    memset(after + len + 1, 0, sizeof(DLanes));

    DQuery query = {read_codes(given->read) + gap->start + first, len, given->rate, before + first,
                    after};
    double without_d =
        v->target ? odds_without_d(gap, model_lengths(given->model, locus, INSERTION_WITHOUT_D))
                  : ALIGN.d.odds_alone;
    DPlace place;
    if (!call_d(given, &query, gap->start + first, without_d, d, &place) ||
        (!v->target && d->probability < 0.5f)) {
        d->calls.len = 0;
        return false;
    }
    if (v->target)
        extend(v, best_tail(&gap->v, insertion, first + place.start + place.diagonal));
    extend(j, best_tail(&gap->j, insertion, gap->len - (first + place.end + place.diagonal)));
    return true;
}

static void extend_alone(const JunctionQuery *given, GeneMatch *match, int room)
{
    GeneTail tail;
    weigh_tail(given, match, room, &tail);
    int best = 0;
    for (int n = 1; n < tail.count; n++)
        best = tail.odds[n] > tail.odds[best] ? n : best;
    extend(match, best);
}

void junction_divide(const JunctionQuery *given, GeneMatch *v, DMatch *d, GeneMatch *j)
{
    if (!j->target) {
        extend_alone(given, v, given->read->len - path_read_end(&v->path));
        return;
    }
    BetweenCores gap;
    int end = path_read_start(&j->path);
    gap.start = v->target ? path_read_end(&v->path) : MAX(end - ALIGN.j.usual_distance, 0);
    gap.len = end - gap.start;
    gap.v.shortest = 0;
    if (v->target)
        weigh_tail(given, v, gap.len, &gap.v);
    weigh_tail(given, j, gap.len, &gap.j);
    if (divide_with_d(given, &gap, v, d, j))
        return;
    if (v->target)
        divide_without_d(
            &gap, model_lengths(given->model, j->target->allele->locus, INSERTION_WITHOUT_D), v, j);
    else
        extend_alone(given, j, end);
}
