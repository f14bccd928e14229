/* The figures that drefine writes, for the part of each gene that is certain. */
#include "dgene/refine/steps.h"

#include "base/threads.h"
#include "dgene/relation.h"

/* The part of a gene that its CDR3s leave in no doubt. */
typedef struct {
    char text[MAX_GENE];
    int cut[2];      /* bases left off each side */
    double evidence; /* the log-likelihood lost without the gene */
} Claim;

typedef struct {
    const DMixture *mixture;
    Claim *claims; /* by gene */
} Claiming;

static void claim_gene(void *context, size_t number, size_t worker)
{
    (void)worker;
    const DMixture *mixture = ((Claiming *)context)->mixture;
    Claim *claim = &((Claiming *)context)->claims[number];
    Gene *gene = mixture->genes.at[number];
    claim->evidence = gene_loss(gene, mixture).log_likelihood;
    gene->resting = false; /* so that it is counted in every CDR3 */
    gene_see_others(gene, mixture, NULL);
    call_sites(gene, mixture, claim->text);
    int first = doubtful_bases(gene, mixture, LEFT);
    int end = gene->length - doubtful_bases(gene, mixture, RIGHT);
    /* The longest run without an N. */
    for (int site = first, longest = -1; site <= end; site++) {
        if (site < end && claim->text[site] != 'N')
            continue;
        if (site - first > longest) {
            longest = site - first;
            claim->cut[LEFT] = first;
            claim->cut[RIGHT] = gene->length - site;
        }
        first = site + 1;
    }
}

/* The mean number of columns that a side skips, counting P bases as skipped. */
static double mean_skipped(const Gene *gene, Side side)
{
    double sum = 0;
    for (int k = 0; k < gene->width; k++)
        sum += gene->skipped[side][k] * MAX(k, P_BASES);
    return sum / gene->count;
}

static void place_gene(Gene *gene, const DMixture *mixture)
{
    const Sample *sample = &mixture->sample;
    double at_offset[2][MAX_WIDTH + MAX_CDR3 + 1] = {0}, cdr3s = 0;
    double skipped[2] = {mean_skipped(gene, LEFT), mean_skipped(gene, RIGHT)};
    Placement placement = {0};
    for (size_t i = 0; i < gene->hits.len; i++) {
        const Hit *hit = &gene->hits.at[i];
        double share = hit->weight / (hit->weight + hit->rest), outside[2];
        for (Side side = LEFT; side <= RIGHT; side++) {
            double *here = &at_offset[side][hit->offset[side] + MAX_WIDTH];
            placement.anchored = fmax(placement.anchored, *here += share);
            outside[side] =
                fmax(hit->offset[side] + skipped[side], sample->cdr3s[hit->cdr3].flank[side]);
        }
        placement.relative_position += share * outside[LEFT] / (outside[LEFT] + outside[RIGHT] + 1);
        cdr3s += share;
    }
    placement.relative_position /= cdr3s;
    placement.anchored /= cdr3s;
    gene->placement = placement;
}

static int most_used_first(const void *left, const void *right)
{
    const RefinedGene *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->text, b->text);
}

/* Cutting may leave nothing to tell a gene from a commoner one, which then takes its CDR3s. */
static void add_gene(RefinedGenes *refined, const RefinedGene *gene)
{
    for (size_t i = 0; i < refined->len; i++) {
        RefinedGene *other = &refined->at[i];
        if (genes_similar(str_of(gene->text), str_of(other->text))) {
            other->count += gene->count;
            return;
        }
    }
    vec_push(refined, *gene);
}

RefinedGenes report_genes(DMixture *mixture)
{
    const Sample *sample = &mixture->sample;
    Claim *claims = xcalloc(mixture->genes.len, sizeof *claims);
    mixture_sort(mixture);
    parallel_for(mixture->genes.len, claim_gene, &(Claiming){mixture, claims});
    mixture_grow(mixture, sample->n_sampled);
    mixture_each(mixture, place_gene);

    RefinedGenes refined = {0};
    double per_cdr3 = (double)sample->n_distinct / (double)sample->n_sampled, traced = 0;
    for (size_t i = 0; i < mixture->genes.len; i++) {
        const Gene *gene = mixture->genes.at[i];
        const Claim *claim = &claims[i];
        int length = gene->length - claim->cut[LEFT] - claim->cut[RIGHT];
        if (length < MIN_GENE || !(gene->placement.anchored <= MAX_ANCHORED))
            continue;
        RefinedGene result = {.count = gene->count * per_cdr3,
                              .relative_position = gene->placement.relative_position,
                              .evidence = claim->evidence};
        memcpy(result.text, claim->text + claim->cut[LEFT], (size_t)length);
        for (Side side = LEFT; side <= RIGHT; side++)
            for (int k = 0; k <= P_BASES + claim->cut[side]; k++)
                result.support[side] += gene->skipped[side][k] * per_cdr3;
        traced += result.count;
        add_gene(&refined, &result);
    }
    free(claims);
    for (size_t i = 0; i < refined.len; i++)
        refined.at[i].usage = refined.at[i].count / traced;
    sort_items(refined.at, refined.len, sizeof *refined.at, most_used_first);
    return refined;
}
