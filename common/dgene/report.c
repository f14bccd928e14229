#include "dgene/report.h"

#include "base/threads.h"
#include "dgene/merge.h"

#include <math.h>

static void weigh_evidence(void *context, size_t number, size_t worker)
{
    (void)worker;
    const Mixture *mixture = context;
    mixture->genes.at[number]->evidence = mixture_loss(mixture, number).log_likelihood;
}

/* The mean number of columns that a side skips, counting P bases as skipped. */
static double mean_skipped(const Gene *gene, Side side)
{
    double sum = 0;
    for (int k = 0; k < gene->width; k++)
        sum += gene->skipped[side][k] * MAX(k, P_BASES);
    return sum / gene->count;
}

static Placement place(const Gene *gene, const Sample *sample)
{
    double at_offset[2][MAX_COLUMNS + MAX_CDR3 + 1] = {0}, reads = 0;
    double skipped[2] = {mean_skipped(gene, LEFT), mean_skipped(gene, RIGHT)};
    Placement placement = {0};
    for (size_t i = 0; i < gene->hits.len; i++) {
        const Hit *hit = &gene->hits.at[i];
        double share = hit->weight / (hit->weight + hit->rest), outside[2];
        for (Side side = LEFT; side <= RIGHT; side++) {
            double *here = &at_offset[side][hit->offset[side] + MAX_COLUMNS];
            placement.anchored = fmax(placement.anchored, *here += share);
            outside[side] =
                fmax(hit->offset[side] + skipped[side], sample->reads[hit->read].flank[side]);
        }
        placement.relative_position += share * outside[LEFT] / (outside[LEFT] + outside[RIGHT] + 1);
        reads += share;
    }
    placement.relative_position /= reads;
    placement.anchored /= reads;
    return placement;
}

static int most_used_first(const void *left, const void *right)
{
    const RefinedGene *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->text, b->text);
}

void report_genes(Mixture *mixture, Refined *refined)
{
    const Sample *sample = mixture->shared.sample;

    parallel_for(mixture->genes.len, weigh_evidence, mixture);
    mixture_use_all_reads(mixture);
    mixture_steps(mixture, 2);
    refined->mutation_rate = mixture->shared.mutation_rate;

    double per_read = (double)sample->n_distinct / (double)sample->n_sampled, traced = 0;
    for (size_t i = 0; i < mixture->genes.len; i++) {
        const Gene *gene = mixture->genes.at[i];
        Placement placement = place(gene, sample);
        if (!(placement.anchored <= MAX_ANCHORED))
            continue;
        RefinedGene result = {.count = gene->count * per_read,
                              .relative_position = placement.relative_position,
                              .evidence = gene->evidence};
        memcpy(result.text, gene->text, (size_t)gene->length);
        for (Side side = LEFT; side <= RIGHT; side++)
            for (int k = 0; k <= P_BASES; k++)
                result.support[side] += gene->skipped[side][k] * per_read;
        traced += result.count;
        vec_push(&refined->genes, result);
    }
    for (size_t i = 0; i < refined->genes.len; i++)
        refined->genes.at[i].usage = refined->genes.at[i].count / traced;
    sort_items(refined->genes.at, refined->genes.len, sizeof *refined->genes.at, most_used_first);
}
