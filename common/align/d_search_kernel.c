#include "align/d_search.h"

#include <simde/x86/avx.h>

enum { MAX_ROWS = MAX_D + 2 * MAX_PALINDROME };

static simde__m256 load(const float *lanes)
{
    return simde_mm256_loadu_ps(lanes);
}

static void weigh_bundle(const DPanel *panel, int bundle, const DQuery *query, float *result)
{
    int first = panel->first_row[bundle], n_rows = panel->first_row[bundle + 1] - first;
    DLanes *opening = panel->opening + first, *closing = panel->closing + first;
    const simde__m256 zero = simde_mm256_setzero_ps(), ceiling = simde_mm256_set1_ps(MAX_D_ODDS);
    simde__m256 reached[MAX_ROWS], total = zero; /* the odds of a D that has come to each row */
    for (int row = 0; row < n_rows; row++)
        reached[row] = zero;
    for (int at = 0; at < query->len; at++) {
        DLanes *odds = panel->odds +
                       (query->rate * (BASE_OTHER + 1) + query->codes[at]) * panel->n_rows + first;
        simde__m256 before = simde_mm256_set1_ps(query->before[at]), previous = zero, ended = zero;
        for (int row = 0; row < n_rows; row++) {
            simde__m256 here =
                simde_mm256_add_ps(previous, simde_mm256_mul_ps(before, load(opening[row])));
            here = simde_mm256_min_ps(simde_mm256_mul_ps(here, load(odds[row])), ceiling);
            previous = reached[row];
            reached[row] = here;
            ended = simde_mm256_add_ps(ended, simde_mm256_mul_ps(here, load(closing[row])));
        }
        total = simde_mm256_add_ps(
            total, simde_mm256_mul_ps(ended, simde_mm256_set1_ps(query->after[at + 1])));
    }
    simde_mm256_storeu_ps(result, total);
}

void KERNEL(d_weigh)(const DPanel *panel, const DQuery *query, float *odds)
{
    for (int bundle = 0; bundle < panel->n_bundles; bundle++)
        weigh_bundle(panel, bundle, query, odds + bundle * D_LANES);
}

/* The best odds on each diagonal, which is indexed from the one where the last base comes first. */
static void best_by_diagonal(const DTarget *target, const DQuery *query, const Mutation *mutation,
                             double *restrict best)
{
    double odds[BASE_OTHER + 1][MAX_ROWS], reached[MAX_ROWS + MAX_JUNCTION];
    double opening[MAX_ROWS], closing[MAX_ROWS];
    int len = target->len;
    for (int back = 0; back < len; back++) {
        opening[back] = target->opening[len - 1 - back];
        closing[back] = target->closing[len - 1 - back];
        for (int base = 0; base <= BASE_OTHER; base++)
            odds[base][back] = mutation->odds[target->sites[len - 1 - back]][base];
    }
    for (int i = 0; i < len + query->len; i++)
        reached[i] = best[i] = 0;
    for (int at = 0; at < query->len; at++) {
        double before = query->before[at], after = query->after[at + 1];
        const double *base_odds = odds[query->codes[at]];
        for (int back = 0; back < len; back++) {
            double here = MAX(reached[at + back], before * opening[back]) * base_odds[back];
            reached[at + back] = here;
            best[at + back] = MAX(best[at + back], here * closing[back] * after);
        }
    }
}

DPlace KERNEL(d_place)(const DTarget *target, const DQuery *query, const Mutation *mutation)
{
    double best[MAX_ROWS + MAX_JUNCTION];
    best_by_diagonal(target, query, mutation, best);
    int top = 0;
    for (int i = 1; i < target->len + query->len; i++)
        top = best[i] > best[top] ? i : top;
    DPlace place = {.diagonal = top - (target->len - 1)};
    double reached = 0;
    int start = 0, end = MIN(target->len, query->len - place.diagonal);
    for (int i = MAX(0, -place.diagonal); i < end; i++) {
        int at = i + place.diagonal;
        double opened = (double)query->before[at] * target->opening[i];
        if (opened > reached) {
            reached = opened;
            start = i;
        }
        reached *= mutation->odds[target->sites[i]][query->codes[at]];
        double odds = reached * target->closing[i] * query->after[at + 1];
        if (odds > place.odds)
            place = (DPlace){start, i + 1, place.diagonal, odds};
    }
    return place;
}
