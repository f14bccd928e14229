/* Two genes taken for one. An end can grow on through bases that two genes share, and the blend
 * then explains the CDR3s of both, each as heavily trimmed or mutated in the other's part.
 *
 * A gene's two ends are trimmed, and its sites mutate, independently. So if A of its N CDR3s have
 * one of its bases and B have another, about A B / N have both. A blend has two bases, one from
 * each of its genes, that almost no CDR3 has together. */
#include "dgene/refine/steps.h"

#include "dgene/refine/refine_kernel.h"
#include "stats/random.h"

enum { WORD_BITS = 64, WORDS = BLEND_CDR3S / WORD_BITS };

typedef struct {
    uint64_t bits[WORDS];
} Cdr3Set;

/* The CDR3s that take each site from the gene, by their base there. */
typedef struct {
    Cdr3Set with[MAX_GENE][4];
    int n_cdr3s;
} SiteCarriers;

static int count_common(const Cdr3Set *a, const Cdr3Set *b)
{
    int count = 0;
    for (int word = 0; word < WORDS; word++)
        count += __builtin_popcountll(a->bits[word] & b->bits[word]);
    return count;
}

static void draw_cdr3s(const Gene *gene, const DMixture *mixture, SiteCarriers *sites)
{
    gsl_rng *generator = random_new(0);
    Trellis trellis;
    for (size_t i = 0; i < gene->hits.len && sites->n_cdr3s < BLEND_CDR3S; i++) {
        const Hit *hit = &gene->hits.at[i];
        size_t lane = trellis_lane(&trellis, gene, mixture, &gene->hits, i);
        if (hit->weight <= hit->rest)
            continue;
        int number = sites->n_cdr3s++, first = hit->offset[LEFT] + P_BASES;
        int start = draw_outside(&trellis, gene, lane, hit, LEFT, generator) - first;
        int end = mixture->sample.cdr3s[hit->cdr3].length - first -
                  draw_outside(&trellis, gene, lane, hit, RIGHT, generator);
        uint64_t bit = UINT64_C(1) << number % WORD_BITS;
        for (int site = MAX(start, 0); site < MIN(end, gene->length); site++)
            sites->with[site][trellis.cell[P_BASES + site][lane] % 4].bits[number / WORD_BITS] |=
                bit;
    }
    gsl_rng_free(generator);
}

/* The Poisson log-likelihood ratio of a count below its expectation, else 0. */
static double shortfall(double seen, double expected)
{
    if (seen >= expected)
        return 0;
    return expected - seen + (seen > 0 ? seen * log(seen / expected) : 0);
}

/* Sets the CDR3s of the two bases that most avoid each other, if any do. */
static void find_rivals(const Gene *gene, const SiteCarriers *sites, const Cdr3Set *rivals[2])
{
    const Cdr3Set *own[MAX_GENE];
    double counts[MAX_GENE], strongest = REFINE.blend_evidence;
    for (int right = 0; right < gene->length; right++) {
        own[right] = &sites->with[right][base_code(gene->text[right])];
        counts[right] = count_common(own[right], own[right]);
        for (int left = 0; left < right; left++) {
            double expected = counts[left] * counts[right] / MAX(sites->n_cdr3s, 1);
            double evidence = shortfall(count_common(own[left], own[right]), expected);
            if (evidence > strongest) {
                strongest = evidence;
                rivals[LEFT] = own[left];
                rivals[RIGHT] = own[right];
            }
        }
    }
}

/* The consensus of these CDR3s, where enough of them lie; NULL if that is too short. */
static Gene *part_of(const Gene *gene, const SiteCarriers *sites, const Cdr3Set *cdr3s,
                     double per_cdr3)
{
    char text[MAX_GENE];
    int start = gene->length, end = 0, n_cdr3s = count_common(cdr3s, cdr3s);
    for (int site = 0; site < gene->length; site++) {
        int covering = 0, most = -1;
        for (unsigned base = 0; base < 4; base++) {
            int count = count_common(cdr3s, &sites->with[site][base]);
            covering += count;
            if (count > most) {
                most = count;
                text[site] = BASE_LETTERS[base];
            }
        }
        if (covering >= REFINE.min_coverage * n_cdr3s) {
            start = MIN(start, site);
            end = site + 1;
        }
    }
    if (end - start < MIN_GENE)
        return NULL;
    return gene_new((Str){text + start, (size_t)(end - start)}, per_cdr3 * n_cdr3s);
}

void find_blend(Gene *gene, const DMixture *mixture)
{
    SiteCarriers *sites = xcalloc(1, sizeof *sites);
    const Cdr3Set *rivals[2] = {0};
    draw_cdr3s(gene, mixture, sites);
    find_rivals(gene, sites, rivals);
    for (Side side = LEFT; side <= RIGHT && rivals[LEFT]; side++) {
        int n_cdr3s =
            count_common(rivals[LEFT], rivals[LEFT]) + count_common(rivals[RIGHT], rivals[RIGHT]);
        gene->offspring[side] = part_of(gene, sites, rivals[side], gene->count / n_cdr3s);
    }
    free(sites);
}
