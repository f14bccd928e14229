#include "dgene/refine/mixture.h"

#include "base/search.h"
#include "base/threads.h"
#include "dgene/relation.h"
#include "model/recombination.h"

enum { SUM_PARTS = 8 };

/* Before any data. Each P base past those of model/recombination.h is rarer by a fixed factor. */
static double usual_trimming(int skipped)
{
    int lost = skipped - P_BASES, beyond = MAX(-MAX_PALINDROME - lost, 0);
    return trimming_probability('D', lost + beyond) * pow(REFINE.long_palindrome, beyond);
}

static void pool_genes_rates(DMixture *mixture)
{
    double votes = REFINE.trimming_prior_genes, bases = 1, mutations = REFINE.flank_mutation_rate;
    for (int k = 0; k < MAX_WIDTH; k++)
        mixture->trimming[LEFT][k] = mixture->trimming[RIGHT][k] = votes * usual_trimming(k);
    for (size_t i = 0; i < mixture->genes.len; i++) {
        const Gene *gene = mixture->genes.at[i];
        double per_cdr3 = 1 / (gene->count + REFINE.well_known_cdr3s);
        votes += gene->count * per_cdr3;
        for (int k = 0; k < gene->width; k++) {
            mixture->trimming[LEFT][k] += gene->skipped[LEFT][k] * per_cdr3;
            mixture->trimming[RIGHT][k] += gene->skipped[RIGHT][k] * per_cdr3;
            double cdr3s = gene_coverage(gene, k);
            bases += cdr3s;
            mutations += cdr3s - gene->seen[k][gene_column(gene, LEFT, k)];
        }
    }
    for (int k = 0; k < MAX_WIDTH; k++) {
        mixture->trimming[LEFT][k] /= votes;
        mixture->trimming[RIGHT][k] /= votes;
    }
    mixture->mutation_rate =
        fmin(fmax(mutations / bases, REFINE.min_mutation_rate), REFINE.max_mutation_rate);
}

DMixture *mixture_new(Sample sample)
{
    DMixture *mixture = xcalloc(1, sizeof *mixture);
    mixture->sample = sample;
    mixture->total = xcalloc(sample.n_sampled, sizeof *mixture->total);
    pool_genes_rates(mixture);
    insertions_start(mixture);
    mixture_sum(mixture);
    return mixture;
}

void mixture_free(DMixture *mixture)
{
    for (size_t i = 0; i < mixture->genes.len; i++)
        gene_free(mixture->genes.at[i]);
    vec_free(&mixture->genes);
    sample_free(&mixture->sample);
    free(mixture->total);
    free(mixture);
}

static bool hit_precedes(const void *hit, size_t cdr3)
{
    return ((const Hit *)hit)->cdr3 < cdr3;
}

Hits hits_between(const Gene *gene, size_t first_cdr3, size_t end_cdr3)
{
    const Hits *hits = &gene->hits;
    size_t before = count_before(hits->at, hits->len, sizeof(Hit), hit_precedes, first_cdr3);
    size_t after = count_before(hits->at, hits->len, sizeof(Hit), hit_precedes, end_cdr3);
    return before < after ? (Hits){hits->at + before, after - before} : (Hits){0};
}

static void sum_part(void *context, size_t part, size_t worker)
{
    (void)worker;
    const DMixture *mixture = context;
    size_t n_cdr3s = mixture->sample.n_cdr3s;
    size_t first = n_cdr3s * part / SUM_PARTS, end = n_cdr3s * (part + 1) / SUM_PARTS;
    for (size_t cdr3 = first; cdr3 < end; cdr3++)
        mixture->total[cdr3] = mixture->share_without_d * mixture->sample.without_d[cdr3];
    for (size_t i = 0; i < mixture->genes.len; i++) {
        Hits hits = hits_between(mixture->genes.at[i], first, end);
        for (size_t k = 0; k < hits.len; k++)
            mixture->total[hits.at[k].cdr3] += hits.at[k].weight;
    }
}

void mixture_sum(DMixture *mixture)
{
    size_t n_cdr3s = mixture->sample.n_cdr3s;
    double share = 1;
    for (size_t i = 0; i < mixture->genes.len; i++)
        share -= mixture->genes.at[i]->count / (double)n_cdr3s;
    mixture->share_without_d = fmax(share, REFINE.min_share_without_d);
    parallel_for(SUM_PARTS, sum_part, mixture);
}

typedef struct {
    const DMixture *mixture;
    void (*body)(Gene *, const DMixture *);
    size_t first_cdr3;
} GeneLoop;

static void run_body(void *context, size_t number, size_t worker)
{
    (void)worker;
    const GeneLoop *loop = context;
    loop->body(loop->mixture->genes.at[number], loop->mixture);
}

void mixture_each(DMixture *mixture, void (*body)(Gene *, const DMixture *))
{
    parallel_for(mixture->genes.len, run_body, &(GeneLoop){mixture, body});
}

static void step_gene(Gene *gene, const DMixture *mixture)
{
    gene->resting &= gene->quiet_rounds > 0;
    if (!gene->resting)
        gene_step(gene, mixture, NULL);
}

void mixture_steps(DMixture *mixture, int steps)
{
    for (int step = 0; step < steps; step++) {
        mixture_each(mixture, step_gene);
        pool_genes_rates(mixture);
        mixture_sum(mixture);
    }
}

static void find_hits(void *context, size_t number, size_t worker)
{
    (void)worker;
    const DMixture *mixture = ((GeneLoop *)context)->mixture;
    gene_find_hits(mixture->genes.at[number], mixture, mixture->total,
                   ((GeneLoop *)context)->first_cdr3);
}

void mixture_find_hits(DMixture *mixture, size_t first_cdr3)
{
    mixture_sum(mixture);
    parallel_for(mixture->genes.len, find_hits, &(GeneLoop){mixture, .first_cdr3 = first_cdr3});
    mixture_sum(mixture);
}

void mixture_grow(DMixture *mixture, size_t n_cdr3s)
{
    size_t first = mixture->sample.n_cdr3s;
    double factor = (double)n_cdr3s / (double)first;
    for (size_t i = 0; i < mixture->genes.len; i++) {
        Gene *gene = mixture->genes.at[i];
        gene->count *= factor;
        for (int k = 0; k < gene->width; k++) {
            for (Side side = LEFT; side <= RIGHT; side++)
                gene->skipped[side][k] *= factor;
            for (unsigned base = 0; base < 4; base++)
                gene->seen[k][base] *= factor;
        }
    }
    mixture->sample.n_cdr3s = n_cdr3s;
    insertions_apply(mixture, first);
    mixture_find_hits(mixture, first);
    mixture_steps(mixture, 1);
}

void mixture_remove(DMixture *mixture, size_t gene)
{
    gene_free(mixture->genes.at[gene]);
    memmove(mixture->genes.at + gene, mixture->genes.at + gene + 1,
            (--mixture->genes.len - gene) * sizeof *mixture->genes.at);
    mixture_sum(mixture);
}

static int most_used_first(const void *left, const void *right)
{
    const Gene *a = *(Gene *const *)left, *b = *(Gene *const *)right;
    return a->count != b->count ? COMPARE(b->count, a->count)
                                : str_compare(gene_text(a), gene_text(b));
}

void mixture_sort(DMixture *mixture)
{
    sort_items(mixture->genes.at, mixture->genes.len, sizeof *mixture->genes.at, most_used_first);
    for (size_t i = 0; i < mixture->genes.len; i++) {
        Gene *gene = mixture->genes.at[i];
        Str text = gene_text(gene), closest = STR("");
        double most = REFINE.relative_identity *
                      (double)MAX(text.len - REFINE.unsure_bases, REFINE.min_compared);
        for (size_t other = 0; other < i; other++) {
            int matches = best_overlay(text, gene_text(mixture->genes.at[other])).matches;
            if (matches > most) {
                most = matches;
                closest = gene_text(mixture->genes.at[other]);
            }
        }
        *(char *)mempcpy(gene->relative, closest.at, closest.len) = '\0';
    }
}
