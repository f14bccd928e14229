/* A gene must raise the log-likelihood by the cost of stating it, and by more than a fault of the
 * model could. Selection, tandem D genes and uneven mutation all leave a little unexplained in each
 * CDR3, so that allowance grows with the gene's own CDR3s and with those of the genes around it. */
#include "dgene/refine/steps.h"

#include "dgene/relation.h"

typedef enum { UNRELATED, ALLELE, BY_PRODUCT } Relation;

/* A D gene has a signal on each side, so now and then it is joined backwards. */
static bool inverts(const Gene *gene, const Gene *other)
{
    if (gene->count > REFINE.max_inverted * other->count)
        return false;
    char reversed[MAX_GENE];
    reverse_complement(gene_text(gene), reversed);
    Str inverted = {reversed, (size_t)gene->length};
    return inverted.len >= REFINE.min_inverted && genes_similar(inverted, gene_text(other));
}

/* The share of the CDR3s with one site of a gene that also have the site `step` from it. */
static double going_on(const Gene *gene, size_t site, int step)
{
    int column = P_BASES + (int)site;
    return gene_coverage(gene, column + step) / fmax(gene_coverage(gene, column), 1);
}

/* A common insertion can stand in for a trimmed base of the sister, but not for the next ones too.
 * So a true allele's CDR3s go on from its own base, both ways, as often as its sister's do. */
static bool goes_on(const Gene *gene, const Gene *sister, Mismatch site)
{
    size_t room[2] = {site.in_parent, (size_t)sister->length - 1 - site.in_parent};
    bool goes = MIN(site.before, site.after) >= END_SITES;
    for (Side side = LEFT; side <= RIGHT && goes; side++) {
        int step = (int)MIN(room[side], REFINE.allele_context) * (side == LEFT ? -1 : 1);
        goes = going_on(gene, site.in_variant, step) >=
               REFINE.min_going_on * going_on(sister, site.in_parent, step);
    }
    return goes;
}

/* The two genes' CDR3s are pooled at the site, since either may have taken the mutated ones. */
static Relation relation(const Gene *gene, const Gene *other, double mutation_rate)
{
    Mismatch site;
    if (!find_substitution(gene_text(gene), gene_text(other), &site))
        return inverts(gene, other) ? BY_PRODUCT : UNRELATED;
    double cdr3s[4];
    for (unsigned base = 0; base < 4; base++)
        cdr3s[base] = other->seen[P_BASES + site.in_parent][base] +
                      gene->seen[P_BASES + site.in_variant][base];
    ChangeLimits change =
        change_at(gene_text(other), site.in_parent, base_code(other->text[site.in_parent]),
                  base_code(gene->text[site.in_variant]));
    if (cdr3s[change.variant] < cdr3s[change.parent] &&
        mutation_explains(cdr3s, change, mutation_rate))
        return BY_PRODUCT;
    return gene->split && goes_on(gene, other, site) ? ALLELE : UNRELATED;
}

/* True if most of the gene's bases match the other's columns in some ungapped alignment. */
static bool resembles(const Gene *gene, const Gene *other)
{
    char columns[MAX_WIDTH];
    for (int k = 0; k < other->width; k++)
        columns[k] = BASE_LETTERS[gene_column(other, LEFT, k)];
    Str other_text = {columns, (size_t)other->width};
    return best_overlay(gene_text(gene), other_text).matches >= REFINE.resemblance * gene->length;
}

/* Such a gene's hypermutated CDR3s may be taken for this one's, so it counts as an heir. */
static double resembled_cdr3s(const DMixture *mixture, const Gene *gene)
{
    double most = 0;
    for (size_t i = 0; i < mixture->genes.len; i++) {
        const Gene *other = mixture->genes.at[i];
        if (other->count > fmax(most, gene->count) && resembles(gene, other))
            most = other->count;
    }
    return most;
}

static double penalty(const DMixture *mixture, const Gene *gene, double heir_cdr3s)
{
    return REFINE.gene_penalty + BASE_PENALTY * gene->length + REFINE.per_own_cdr3 * gene->count +
           REFINE.per_any_cdr3 * (double)mixture->sample.n_cdr3s +
           (REFINE.per_heir_cdr3 + REFINE.per_heir_mutation * mixture->mutation_rate) * heir_cdr3s;
}

/* An heir takes its share of each of the gene's CDR3s, and its usage grows by their sum. That also
 * raises the weight of its other CDR3s, which are taken to be surely its own. `others` has each
 * CDR3's weight without the gene, and `after` gains what the heir adds to it. */
static void inherit(const Gene *gene, const Gene *heir, const DMixture *mixture,
                    const bool *has_hit, const double *others, double *after, GeneLoss *loss)
{
    const Hit **shared = xmalloc(heir->hits.len + 1, sizeof(const Hit *));
    size_t n_shared = 0;
    for (size_t i = 0; i < heir->hits.len; n_shared += has_hit[heir->hits.at[i++].cdr3])
        shared[n_shared] = &heir->hits.at[i];
    double held = 0, inherited = 0;
    for (size_t i = 0; i < n_shared; i++) {
        held += shared[i]->weight / mixture->total[shared[i]->cdr3];
        inherited += MIN(shared[i]->weight / others[shared[i]->cdr3], 1);
    }
    inherited -= held;
    double growth = inherited / fmax(heir->count, 1);
    loss->log_likelihood += growth * heir->count - (heir->count - held) * log1p(growth);
    loss->heir_cdr3s += heir->count * inherited / fmax(gene->count, 1);
    for (size_t i = 0; i < n_shared; i++)
        after[shared[i]->cdr3] += growth * shared[i]->weight;
    free(shared);
}

GeneLoss gene_loss(const Gene *gene, const DMixture *mixture)
{
    size_t n_cdr3s = mixture->sample.n_cdr3s;
    double *others = gene_others(gene, mixture), *after = xmalloc(n_cdr3s, sizeof *after);
    bool *has_hit = xcalloc(n_cdr3s, sizeof *has_hit);
    for (size_t i = 0; i < gene->hits.len; i++) {
        uint32_t cdr3 = gene->hits.at[i].cdr3;
        has_hit[cdr3] = true;
        after[cdr3] = others[cdr3];
    }
    GeneLoss loss = {-gene->count};
    for (size_t i = 0; i < mixture->genes.len; i++)
        if (mixture->genes.at[i] != gene)
            inherit(gene, mixture->genes.at[i], mixture, has_hit, others, after, &loss);
    for (size_t i = 0; i < gene->hits.len; i++) {
        uint32_t cdr3 = gene->hits.at[i].cdr3;
        loss.log_likelihood += has_hit[cdr3] ? log(mixture->total[cdr3] / after[cdr3]) : 0;
        has_hit[cdr3] = false;
    }
    free(has_hit);
    free(others);
    free(after);
    return loss;
}

bool gene_may_be_needed(const Gene *gene, const DMixture *mixture)
{
    double gain = 0; /* at most, as the other genes keep their usage */
    for (const Hit *hit = gene->hits.at, *end = hit + gene->hits.len; hit < end; hit++)
        gain += log1p(hit->weight / mixture->total[hit->cdr3]);
    return gain - gene->count > penalty(mixture, gene, 0);
}

bool gene_is_needed(const Gene *gene, const DMixture *mixture)
{
    Relation closest = UNRELATED;
    for (size_t i = 0; i < mixture->genes.len; i++) {
        const Gene *other = mixture->genes.at[i];
        Relation related =
            other == gene ? UNRELATED : relation(gene, other, mixture->mutation_rate);
        closest = MAX(closest, related);
    }
    if (closest == BY_PRODUCT || gene->count < REFINE.min_cdr3s)
        return false;
    GeneLoss loss = gene_loss(gene, mixture);
    loss.heir_cdr3s = fmax(loss.heir_cdr3s, resembled_cdr3s(mixture, gene));
    /* An allele has passed its own test against mutation. */
    return loss.log_likelihood > (closest == ALLELE ? 0 : penalty(mixture, gene, loss.heir_cdr3s));
}
