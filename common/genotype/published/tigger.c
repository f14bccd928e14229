#include "genotype/published/tigger.h"

#include <gsl/gsl_randist.h>
#include <math.h>

/* A class, cut down to the candidates in hand. */
typedef struct {
    const uint32_t *members;
    size_t size, text_length;
    const ReadClass *class;
} Portion;

static int shortest_first(const void *left, const void *right)
{
    const Portion *one = left, *other = right;
    if ((one->size == 1) != (other->size == 1))
        return one->size == 1 ? -1 : 1;
    if (one->text_length != other->text_length)
        return COMPARE(one->text_length, other->text_length);
    for (size_t i = 0; i < MIN(one->size, other->size); i++)
        if (one->members[i] != other->members[i])
            return COMPARE(one->members[i], other->members[i]);
    return COMPARE(one->class, other->class);
}

/* The published rule starts an allele that is never called alone at 0.01 reads. Here that only
 * steers the shares, so that no read is made up. */
static void share_call(Candidate *candidates, const Portion *call)
{
    const double start = 0.01;
    double total = 0;
    for (size_t i = 0; i < call->size; i++)
        total += MAX(candidates[call->members[i]].count, start);
    for (size_t i = 0; i < call->size; i++) {
        Candidate *member = &candidates[call->members[i]];
        double share = MAX(member->count, start) / total;
        member->count += share * call->class->all_reads;
        member->unmutated += share * call->class->reads[0];
    }
}

void share_as_published(SegmentSample *sample, uint32_t first, uint32_t last)
{
    VEC(Portion) calls = {0};
    for (size_t i = 0; i < sample->classes.len; i++) {
        const ReadClass *class = &sample->classes.at[i];
        Portion call = {class->members, .class = class};
        for (const uint32_t *at = class->members; at < class->members + class->size; at++) {
            call.members += *at < first;
            if (*at >= first && *at < last) {
                call.size++;
                call.text_length += sample->candidates.at[*at].name.len + 1;
            }
        }
        if (call.size)
            vec_push(&calls, call);
    }
    sort_items(calls.at, calls.len, sizeof *calls.at, shortest_first);
    for (size_t i = 0; i < calls.len; i++)
        share_call(sample->candidates.at, &calls.at[i]);
    vec_free(&calls);
}

void tigger_fraction(SegmentSample *sample, uint32_t first, uint32_t last, double fraction,
                     double gene_cutoff)
{
    Candidate *candidates = sample->candidates.at;
    bool *removed = xcalloc(sample->classes.len, sizeof *removed);
    uint32_t *order = xmalloc(last - first, sizeof *order);
    size_t n_taken = 0;
    double total = 0;
    for (;;) {
        uint32_t best = NO_CANDIDATE;
        double most = 0;
        for (uint32_t i = first; i < last; i++) {
            double reads = 0;
            for (size_t j = 0; j < candidates[i].n_classes; j++)
                if (!removed[candidates[i].classes[j]])
                    reads += sample->classes.at[candidates[i].classes[j]].all_reads;
            if (reads > most) {
                most = reads;
                best = i;
            }
        }
        if (best == NO_CANDIDATE)
            break;
        for (size_t j = 0; j < candidates[best].n_classes; j++) {
            uint32_t class = candidates[best].classes[j];
            candidates[best].unmutated += removed[class] ? 0 : sample->classes.at[class].reads[0];
            removed[class] = true;
        }
        total += candidates[best].count = most;
        order[n_taken++] = best;
    }
    double explained = 0;
    for (size_t i = 0; i < n_taken && total >= gene_cutoff * sample->depth; i++) {
        candidates[order[i]].accepted = explained < ceil(fraction * total);
        explained += candidates[order[i]].count;
    }
    free(order);
    free(removed);
}

static const double PROPORTIONS[MAX_GENE_ALLELES][MAX_GENE_ALLELES] = {
    {1, 0, 0, 0}, {0.6, 0.4, 0, 0}, {0.4, 0.35, 0.25, 0}, {0.25, 0.25, 0.25, 0.25}};
static const double EPSILON = 0.01;

/* TIgGER writes -1000 where a density underflows, and shrinks the counts tenfold until the second
 * best does not. In logarithms nothing underflows, and more data give more confidence. */
static double log10_density(const double *counts, size_t hypothesis)
{
    double alpha[MAX_GENE_ALLELES], point[MAX_GENE_ALLELES];
    for (size_t i = 0; i < MAX_GENE_ALLELES; i++) {
        alpha[i] = 1 + counts[i];
        point[i] = (PROPORTIONS[hypothesis][i] + EPSILON) / (1 + MAX_GENE_ALLELES * EPSILON);
    }
    return gsl_ran_dirichlet_lnpdf(MAX_GENE_ALLELES, alpha, point) / M_LN10;
}

Zygosity tigger_bayes(SegmentSample *sample, uint32_t first, uint32_t last)
{
    Candidate *candidates = sample->candidates.at;
    share_as_published(sample, first, last);
    double counts[MAX_GENE_ALLELES] = {0};
    uint32_t largest[MAX_GENE_ALLELES];
    size_t found = 0;
    for (; found < MIN(last - first, (size_t)MAX_GENE_ALLELES); found++) {
        uint32_t best = NO_CANDIDATE;
        for (uint32_t i = first; i < last; i++)
            if (!candidates[i].accepted &&
                (best == NO_CANDIDATE || candidates[i].count > candidates[best].count))
                best = i;
        candidates[best].accepted = true;
        counts[found] = nearbyint(candidates[best].count);
        largest[found] = best;
    }

    Zygosity zygosity = {.margin = INFINITY};
    double *density = zygosity.log10_density;
    size_t winner = 0;
    for (size_t i = 0; i < MAX_GENE_ALLELES; i++) {
        density[i] = log10_density(counts, i);
        winner = density[i] > density[winner] ? i : winner;
    }
    for (size_t i = 0; i < MAX_GENE_ALLELES; i++)
        if (i != winner)
            zygosity.margin = MIN(zygosity.margin, density[winner] - density[i]);
    for (size_t i = 0; i < found; i++)
        candidates[largest[i]].accepted = i <= winner && counts[i] > 0;
    return zygosity;
}
