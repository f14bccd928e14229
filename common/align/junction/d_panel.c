#include "align/junction/d_search.h"

#include <math.h>

/* A gene's alleles stand together, and long genes come first, so that bundles waste few rows. */
static int compare_targets(const void *left, const void *right)
{
    const DTarget *a = left, *b = right;
    int order = COMPARE(b->most_rows, a->most_rows);
    order = order ? order : str_compare(b->allele->gene, a->allele->gene);
    return order ? order : str_compare(b->allele->name, a->allele->name);
}

/* A gene is as likely as its likeliest allele, however many it has; long genes are used more, in
 * humans and mice alike. The priors sum to 1. */
static void order_targets(DPanel *panel, AlleleList alleles)
{
    DTarget *targets = panel->targets;
    double total = 0;
    for (size_t i = 0; i < alleles.len; i++) {
        const Allele *own = alleles.at[i];
        double sum = 0, top = 0;
        targets[i] = (DTarget){own, (int)own->bases.len + 2 * MAX_PALINDROME};
        for (size_t other = 0; other < alleles.len; other++) {
            const Allele *allele = alleles.at[other];
            if (!str_equal(own->gene, allele->gene))
                continue;
            double prior = (double)allele->bases.len * exp((double)model_allele_prior(allele));
            targets[i].prior = other == i ? prior : targets[i].prior;
            targets[i].most_rows =
                MAX(targets[i].most_rows, (int)allele->bases.len + 2 * MAX_PALINDROME);
            sum += prior;
            top = MAX(top, prior);
        }
        total += targets[i].prior *= top / sum;
    }
    sort_items(targets, alleles.len, sizeof *targets, compare_targets);
    for (int i = 0; i < panel->n_targets; i++) {
        panel->n_genes += !i || !str_equal(targets[i - 1].allele->gene, targets[i].allele->gene);
        panel->first_target[panel->n_genes] = i + 1;
        targets[i].gene = panel->n_genes - 1;
        targets[i].prior /= total;
    }
}

/* The factor for keeping a base, with `outer` bases between it and the nearer end. */
static float keeping(int outer)
{
    return trimming_probability('D', outer - MAX_PALINDROME) /
           trimming_probability('D', outer + 1 - MAX_PALINDROME);
}

static void fill_steps(DPanel *panel, int number, const AlignModel *model, Arena *arena)
{
    DTarget *target = &panel->targets[number];
    int len = target->len, middle = len / 2;
    uint8_t codes[MAX_D_ROWS], sites[MAX_D_ROWS];
    model_sites(target->allele, codes, sites);
    panel->weights[number] = target->prior * trimming_probability('D', middle - MAX_PALINDROME) *
                             trimming_probability('D', len - middle - MAX_PALINDROME);
    size_t stride = (size_t)len + D_DIAGONALS, count = stride * N_RATES * N_CODES + D_DIAGONALS;
    int16_t *units = arena_alloc(arena, count, sizeof *units);
    for (size_t i = 0; i < count; i++)
        units[i] = D_IMPOSSIBLE;
    target->units = units += D_DIAGONALS;
    for (int at = 0; at < len; at++, units++) {
        float factor = keeping(at < middle ? at : len - 1 - at);
        DLanes *row = panel->steps + panel->end_row[number / D_LANES] - len + at;
        for (size_t i = 0; i < (size_t)N_RATES * N_CODES; i++, row += panel->n_rows) {
            float step = factor * model->mutation[i / N_CODES].odds[sites[at]][i % N_CODES];
            (*row)[number % D_LANES] = step;
            units[i * stride] = d_units(step);
        }
    }
    for (int i = 0; i < MIN((int)target->allele->bases.len, 64); i++)
        target->places[codes[MAX_PALINDROME + i]] |= (uint64_t)1 << i;
}

void d_panel_build(DPanel *panel, AlleleList alleles, const AlignModel *model, Arena *arena)
{
    *panel = (DPanel){arena_alloc(arena, alleles.len + 1, sizeof(DTarget)), (int)alleles.len};
    panel->first_target = zeroed_lines(arena, (alleles.len + 1) * sizeof(int));
    panel->weights = zeroed_lines(arena, alleles.len * sizeof(double));
    order_targets(panel, alleles);
    panel->end_row = zeroed_lines(arena, (alleles.len / D_LANES + 1) * sizeof(int));
    for (int i = 0; i < panel->n_targets; i += D_LANES)
        panel->end_row[i / D_LANES] = panel->n_rows += panel->targets[i].most_rows;
    panel->steps = zeroed_lines(arena, (size_t)panel->n_rows * N_RATES * N_CODES * sizeof(DLanes));
    for (int i = 0; i < panel->n_targets; i++)
        fill_steps(panel, i, model, arena);
}
