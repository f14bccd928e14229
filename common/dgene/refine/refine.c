/* drefine's model. A CDR3 x is a V flank, an insertion, a stretch of one gene, an insertion and a J
 * flank; or else the flanks and one insertion. Relative to random bases, its likelihood is
 *
 *     w(x) = u0 z(x) + sum over genes g, placings o and columns a <= b of
 *                      u(g) L(x, o + a) l(g, a) [product for k = a..b of e(g, k, x[o + k])]
 *                           r(g, b) R(x, o + b)
 *
 * where u is the genes' usage, l and r their trimming at each end, e their chance of each base
 * under hypermutation, L and R the weights of what lies outside as a flank and an insertion, and z
 * that of the whole without a gene. One CDR3 of each clone counts. Expectation and maximisation
 * fits all but the genes' sequences (mixture.h), which are searched for, in these stages:
 *
 * 1. Draw a sample (sample.c) and learn its flanks (flanks.c).
 * 2. Start from the candidates, on a pilot if the sample is large, and fit the insertions.
 * 3. In rounds, until one changes nothing: move ends (ends.c), part blends (blends.c), drop genes
 *    that add too little (penalty.c), split alleles (sites.c) and grow new seeds (seeds.c).
 * 4. Take in the rest of the sample, and repeat the rounds for the genes that are still unsure.
 * 5. Cut each gene to its certain part, and count it in every CDR3 (report.c). */
#include "dgene/refine/steps.h"

#include "base/threads.h"
#include "dgene/miningd/miningd.h"
#include "dgene/relation.h"

enum {
    MAX_GENES = 300,
    SEED_BATCH = 4 /* grown side by side; fixed, so that threads do not change the result */
};

/* Each seed and allele is proposed once. */
static bool first_try(Dict *tried, Str text)
{
    size_t before = tried->keys.len;
    return dict_add(tried, text) == before;
}

/* Among the first `count` genes. */
static Gene *similar_gene(const DMixture *mixture, size_t count, Str text)
{
    for (size_t i = 0; i < count; i++)
        if (genes_similar(gene_text(mixture->genes.at[i]), text))
            return mixture->genes.at[i];
    return NULL;
}

static void add_candidates(DMixture *mixture, const Dict *candidates)
{
    uint32_t *order = dict_sorted(candidates);
    for (size_t length = MAX_GENE; length >= MIN_GENE; length--) {
        for (size_t i = 0; i < candidates->keys.len && mixture->genes.len < MAX_GENES; i++) {
            Str text = candidates->keys.at[order[i]];
            if (text.len == length && !similar_gene(mixture, mixture->genes.len, text))
                vec_push(&mixture->genes, gene_new(text, 0));
        }
    }
    free(order);
    for (size_t i = 0; i < mixture->genes.len; i++)
        mixture->genes.at[i]->count =
            REFINE.first_share * (double)mixture->sample.n_cdr3s / (double)mixture->genes.len;
    mixture_find_hits(mixture, 0);
}

static void settle_gene(Gene *gene, const DMixture *mixture)
{
    if (gene->quiet_rounds >= REFINE.settled_rounds)
        return;
    double *others = gene_others(gene, mixture);
    gene_find_hits(gene, mixture, others, 0);
    gene->quiet_rounds = gene_settle_ends(gene, mixture, others) ? 0 : gene->quiet_rounds + 1;
    free(others);
}

/* This and the next stages each return how many genes they changed. */
static size_t move_ends(DMixture *mixture)
{
    mixture_sort(mixture);
    mixture_each(mixture, settle_gene);
    mixture_sum(mixture);
    mixture_steps(mixture, 2);
    size_t moved = 0;
    for (size_t i = 0; i < mixture->genes.len; i++)
        moved += mixture->genes.at[i]->quiet_rounds == 0;
    return moved;
}

static void check_blend(Gene *gene, const DMixture *mixture)
{
    if (gene->quiet_rounds <= REFINE.settled_rounds) {
        gene_see_others(gene, mixture, NULL);
        find_blend(gene, mixture);
    }
}

static void add_gene(DMixture *mixture, Gene *gene)
{
    gene_find_hits(gene, mixture, mixture->total, 0);
    vec_push(&mixture->genes, gene);
}

/* Both parts go in together, so that neither gains by growing back over the other's CDR3s. A
 * gene that grows back is not parted again. */
static size_t part_blends(DMixture *mixture, Dict *tried)
{
    size_t parted = 0;
    mixture_each(mixture, check_blend);
    for (size_t i = mixture->genes.len; i-- > 0;) {
        Gene *blend = mixture->genes.at[i], *parts[2] = {blend->offspring[0], blend->offspring[1]};
        blend->offspring[0] = blend->offspring[1] = NULL;
        if (!parts[LEFT] && !parts[RIGHT])
            continue;
        if (!first_try(tried, gene_text(blend))) {
            free(parts[LEFT]);
            free(parts[RIGHT]);
            continue;
        }
        mixture_remove(mixture, i);
        for (Side side = LEFT; side <= RIGHT; side++)
            if (parts[side] && mixture->genes.len < MAX_GENES)
                add_gene(mixture, parts[side]);
            else
                free(parts[side]);
        mixture_sum(mixture);
        parted++;
    }
    mixture_steps(mixture, parted ? 2 : 0);
    return parted;
}

static void judge_gene(Gene *gene, const DMixture *mixture)
{
    gene->needed = gene->resting || gene_is_needed(gene, mixture);
}

/* A gene that is not needed is judged again in its turn, as the loss of another may change that. */
static size_t drop_genes(DMixture *mixture)
{
    size_t before = mixture->genes.len;
    mixture_sort(mixture);
    mixture_each(mixture, judge_gene);
    for (size_t i = before; i-- > 0;) {
        Gene *gene = mixture->genes.at[i], *twin = similar_gene(mixture, i, gene_text(gene));
        if (twin)
            twin->count += gene->count;
        if (twin || !(gene->needed || gene_is_needed(gene, mixture)))
            mixture_remove(mixture, i);
    }
    return before - mixture->genes.len;
}

static void check_sites(Gene *gene, const DMixture *mixture)
{
    if (gene->quiet_rounds <= REFINE.settled_rounds) {
        gene_see_others(gene, mixture, NULL);
        find_allele(gene, mixture);
        gene->quiet_rounds += gene->quiet_rounds == REFINE.settled_rounds; /* its last check */
    }
}

static size_t split_alleles(DMixture *mixture, Dict *tried)
{
    size_t before = mixture->genes.len;
    mixture_each(mixture, check_sites);
    for (size_t i = 0; i < before; i++) {
        Gene *parent = mixture->genes.at[i], *allele = parent->offspring[0];
        parent->offspring[0] = NULL;
        if (!allele || mixture->genes.len == MAX_GENES ||
            similar_gene(mixture, mixture->genes.len, gene_text(allele)) ||
            !first_try(tried, gene_text(allele))) {
            free(allele);
            continue;
        }
        for (Side side = LEFT; side <= RIGHT; side++)
            for (int k = 0; k < parent->width; k++)
                parent->skipped[side][k] -= allele->skipped[side][k] =
                    parent->skipped[side][k] * allele->count / parent->count;
        for (int site = 0; site < parent->length; site++) /* its base is no longer a mutant's */
            if (parent->text[site] != allele->text[site])
                memset(parent->seen[P_BASES + site], 0, sizeof *parent->seen);
        parent->count -= allele->count;
        parent->quiet_rounds = 0;
        parent->split = allele->split = true;
        add_gene(mixture, allele);
    }
    if (mixture->genes.len > before) {
        mixture_sum(mixture);
        mixture_steps(mixture, 2);
    }
    return mixture->genes.len - before;
}

typedef struct {
    const DMixture *mixture;
    Gene *genes[SEED_BATCH];
} Growing;

static void grow_seed(void *context, size_t number, size_t worker)
{
    (void)worker;
    const DMixture *mixture = ((Growing *)context)->mixture;
    Gene *gene = ((Growing *)context)->genes[number];
    gene_find_hits(gene, mixture, mixture->total, 0);
    for (int step = 0; step < 3; step++)
        gene_step(gene, mixture, mixture->total);
    gene_settle_ends(gene, mixture, mixture->total);
    gene->needed = gene_may_be_needed(gene, mixture);
}

/* Takes a grown seed or frees it. */
static bool admit(DMixture *mixture, Gene *gene)
{
    if (!gene->needed || mixture->genes.len == MAX_GENES ||
        similar_gene(mixture, mixture->genes.len, gene_text(gene))) {
        gene_free(gene);
        return false;
    }
    gene_step(gene, mixture, mixture->total);
    vec_push(&mixture->genes, gene);
    mixture_sum(mixture);
    if (gene_is_needed(gene, mixture))
        return true;
    mixture_remove(mixture, mixture->genes.len - 1);
    return false;
}

static size_t discover_long_genes(DMixture *mixture, Dict *tried)
{
    size_t found = 0;
    Arena seeds = {0};
    for (Str seed; (seed = long_seed(mixture, &seeds)).len && first_try(tried, seed); found++) {
        Growing growing = {mixture, {gene_new(seed, REFINE.first_seed_cdr3s)}};
        grow_seed(&growing, 0, 0);
        if (!admit(mixture, growing.genes[0]))
            break;
    }
    arena_free(&seeds);
    return found;
}

static bool overlaps_any(const Dict *texts, Str seed)
{
    for (size_t i = 0; i < texts->keys.len; i++)
        if (common_substring(seed, texts->keys.at[i]).len >= REFINE.seed_overlap)
            return true;
    return false;
}

static size_t discover_genes(DMixture *mixture, Dict *tried)
{
    size_t found = discover_long_genes(mixture, tried), failed = 0;
    Buf seeds = unexplained_seeds(mixture);
    Dict grown = {0}; /* this round's seeds and what they became */
    for (size_t next = 0; next < seeds.len && failed < REFINE.max_failed_seeds;) {
        Growing growing = {mixture};
        size_t batch = 0;
        for (; next < seeds.len && batch < SEED_BATCH; next += SEED_LENGTH) {
            Str seed = {seeds.at + next, SEED_LENGTH};
            if (overlaps_any(&grown, seed))
                continue;
            dict_add(&grown, seed);
            if (first_try(tried, seed))
                growing.genes[batch++] = gene_new(seed, REFINE.first_seed_cdr3s);
        }
        parallel_for(batch, grow_seed, &growing);
        for (size_t i = 0; i < batch; i++) {
            dict_add(&grown, gene_text(growing.genes[i]));
            bool admitted = admit(mixture, growing.genes[i]);
            found += admitted;
            failed = admitted ? 0 : failed + 1;
        }
    }
    dict_free(&grown);
    buf_free(&seeds);
    mixture_steps(mixture, found ? 1 : 0);
    return found;
}

/* New seeds are sought until a round finds none. */
static void run_rounds(DMixture *mixture, int insertion_rounds)
{
    Dict tried = {0}, parted = {0};
    size_t changed = 1, discovered = 1;
    for (int round = 1; changed; round++) {
        progress("rounds", (uint64_t)round, 0);
        changed = move_ends(mixture);
        changed += part_blends(mixture, &parted);
        changed += drop_genes(mixture);
        if (round == REFINE.max_rounds)
            break;
        if (round <= insertion_rounds) {
            insertions_fit(mixture);
            mixture_steps(mixture, 1);
        }
        changed += split_alleles(mixture, &tried);
        changed += discovered = discovered ? discover_genes(mixture, &tried) : 0;
    }
    dict_free(&tried);
    dict_free(&parted);
}

static RefinedGenes search(DMixture *mixture, const Dict *candidates, size_t n_unrelated)
{
    add_candidates(mixture, candidates);
    mixture_steps(mixture, 2);
    insertions_fit(mixture);
    mixture_steps(mixture, 1);
    run_rounds(mixture, REFINE.insertion_rounds);
    if (mixture->sample.n_cdr3s < n_unrelated) {
        for (size_t i = 0; i < mixture->genes.len; i++) {
            Gene *gene = mixture->genes.at[i];
            gene->resting = gene->count > REFINE.sure_in_pilot;
            gene->quiet_rounds = REFINE.settled_rounds - 1 + gene->resting;
        }
        mixture_grow(mixture, n_unrelated);
        run_rounds(mixture, 0);
    }
    return report_genes(mixture);
}

RefinedGenes refine_genes(const Cdr3s *cdr3s, const Dict *candidates, size_t most)
{
    Sample sample = sample_new(cdr3s, most);
    size_t n_unrelated = sample.n_cdr3s;
    if (n_unrelated > 3 * REFINE.pilot)
        sample.n_cdr3s = REFINE.pilot;
    DMixture *mixture = mixture_new(sample);
    RefinedGenes genes = {0};
    if (n_unrelated >= REFINE.fewest_cdr3s)
        genes = search(mixture, candidates, n_unrelated);
    mixture_free(mixture);
    if (genes.len == 0 && n_unrelated < REFINE.fewest_for_no_gene)
        fail_too_few("too few unrelated CDR3s (%zu) to infer D genes; that takes thousands",
                     n_unrelated);
    if (genes.len == 0)
        notice("no D gene shows in %zu unrelated CDR3s", n_unrelated);
    else if (n_unrelated < SMALL_SET)
        warning("small_set",
                "a small set: %zu unrelated CDR3s; rare genes and alleles may be missing",
                n_unrelated);
    return genes;
}
