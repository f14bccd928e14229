#include "align/junction/d_search.h"
#include "base/diag.h"

#include <math.h>

/* A gene's alleles stand together, and long genes come first, so that bundles waste few rows. */
static int compare_targets(const void *left, const void *right)
{
    const DTarget *a = left, *b = right;
    int order = COMPARE(b->len, a->len);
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
        if (own->bases.len > MAX_D)
            fail("%s is too long for a D gene (over %d bases); give the D-REGION alone",
                 own->name.at, MAX_D);
        double sum = 0, top = 0;
        targets[i] = (DTarget){own};
        for (size_t other = 0; other < alleles.len; other++) {
            const Allele *allele = alleles.at[other];
            if (!str_equal(own->gene, allele->gene))
                continue;
            double prior = (double)allele->bases.len * exp((double)model_allele_prior(allele));
            targets[i].prior = other == i ? prior : targets[i].prior;
            targets[i].len = MAX(targets[i].len, (int)allele->bases.len); /* the gene's, to sort */
            sum += prior;
            top = MAX(top, prior);
        }
        total += targets[i].prior *= top / sum;
    }
    sort_items(targets, alleles.len, sizeof *targets, compare_targets);
    for (int i = 0; i < panel->n_targets; i++) {
        panel->n_genes += !i || !str_equal(targets[i - 1].allele->gene, targets[i].allele->gene);
        panel->first_target[panel->n_genes] = i + 1;
        targets[i].len = (int)targets[i].allele->bases.len + 2 * MAX_PALINDROME;
        targets[i].prior /= total;
    }
}

/* The factor for keeping a base, with `outer` bases between it and the nearer end. */
static float keeping(int outer)
{
    return trimming_probability('D', outer - MAX_PALINDROME) /
           trimming_probability('D', outer + 1 - MAX_PALINDROME);
}

static void fill_steps(DPanel *panel, int number, const AlignModel *model)
{
    DTarget *target = &panel->targets[number];
    int len = target->len, middle = len / 2;
    uint8_t codes[MAX_D_ROWS], sites[MAX_D_ROWS];
    model_sites(target->allele, codes, sites);
    panel->weights[number] = target->prior * trimming_probability('D', middle - MAX_PALINDROME) *
                             trimming_probability('D', len - middle - MAX_PALINDROME);
    for (int at = 0; at < len; at++) {
        float factor = keeping(at < middle ? at : len - 1 - at);
        DLanes *row = panel->steps + panel->first_row[number / D_LANES] + at;
        for (int i = 0; i < N_RATES * N_CODES; i++, row += panel->n_rows)
            (*row)[number % D_LANES] =
                factor * model->mutation[i / N_CODES].odds[sites[at]][i % N_CODES];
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
    panel->first_row = zeroed_lines(arena, (alleles.len / D_LANES + 2) * sizeof(int));
    for (int i = 0; i < panel->n_targets; i++) {
        int *first = &panel->first_row[i / D_LANES];
        panel->n_rows = first[1] = MAX(first[1], first[0] + panel->targets[i].len);
    }
    panel->steps = zeroed_lines(arena, (size_t)panel->n_rows * N_RATES * N_CODES * sizeof(DLanes));
    for (int i = 0; i < panel->n_targets; i++)
        fill_steps(panel, i, model);
}
