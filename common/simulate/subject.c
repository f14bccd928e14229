#include "simulate/subject.h"

#include "base/buf.h"
#include "base/dict.h"
#include "base/embed.h"
#include "seq/allele.h"
#include "seq/codons.h"
#include "seq/imgt.h"
#include "stats/random.h"

#include <math.h>

/* Random streams, one for each locus from here on, far from those of the reads. */
#define SUBJECT_STREAM 0xFFFFFF00U
enum { NOVEL_TRIES = 1000 };

typedef VEC(const Allele *) Alleles;

static bool can_be_expressed(const Allele *allele)
{
    /* An orphon lies outside the locus, whatever its file says of it. */
    if (allele->functionality > FUNCTION_F || !only_acgt(allele->bases) ||
        allele_is_orphon(allele->name))
        return false;
    if (allele->segment == 'D')
        return true;
    if (allele->anchor == NO_ANCHOR)
        return false;
    size_t anchor = (size_t)allele->anchor;
    if (allele->segment == 'J')
        return !has_stop_codon(str_slice(allele->bases, anchor, allele->bases.len));
    return translate_codon(allele->bases.at + anchor) == 'C' &&
           allele->anchor % 3 == allele->frame &&
           !has_stop_codon(str_slice(allele->bases, (size_t)allele->frame, anchor));
}

/* Partial records and those without a proper name are drawn only if a gene has no other. */
static int completeness(const Allele *allele, const Allele *first)
{
    bool whole = allele->gapped.at[0] != '.' && allele->gapped.len + 2 >= first->gapped.len;
    return 2 * whole + (allele->name.len > allele->gene.len);
}

/* Takes one gene's alleles off `rest`, and keeps those that may be drawn. */
static void next_gene(AlleleList *rest, Alleles *candidates)
{
    const Allele *first = rest->at[0];
    int best = 0;
    candidates->len = 0;
    for (; rest->len && str_equal(rest->at[0]->gene, first->gene); rest->at++, rest->len--) {
        const Allele *allele = rest->at[0];
        if (!can_be_expressed(allele) || completeness(allele, first) < best)
            continue;
        if (completeness(allele, first) > best)
            candidates->len = 0;
        best = completeness(allele, first);
        vec_push(candidates, allele);
    }
}

/* Low allele numbers are the commoner: the k-th has weight 1/k. */
static size_t draw_rank(size_t count, gsl_rng *random)
{
    for (;;) {
        size_t rank = gsl_rng_uniform_int(random, count);
        if (gsl_rng_uniform(random) * (double)(rank + 1) < 1)
            return rank;
    }
}

static bool is_named(TextList genes, Str gene)
{
    for (size_t i = 0; i < genes.len; i++)
        if (str_is(gene, genes.at[i]))
            return true;
    return false;
}

static void draw_gene(const Alleles *candidates, const SubjectPlan *plan, gsl_rng *random,
                      CarriedAlleles *segment)
{
    const Allele *any = candidates->at[0];
    bool forced = is_named(plan->heterozygous, any->gene);
    if (forced && candidates->len < 2)
        fail("%s has one usable allele, so it cannot be heterozygous; give more with -g",
             any->gene.at);
    size_t ranks[CHROMOSOMES];
    ranks[0] = ranks[1] = draw_rank(candidates->len, random);
    if (candidates->len > 1 && (gsl_rng_uniform(random) < plan->heterozygosity || forced))
        while (ranks[1] == ranks[0])
            ranks[1] = draw_rank(candidates->len, random);

    /* The first gene is never deleted, so that each chromosome has one. */
    bool deletable = any->segment != 'J' && !forced && segment->alleles.len;
    bool present[CHROMOSOMES];
    for (int chromosome = 0; chromosome < CHROMOSOMES; chromosome++)
        present[chromosome] = gsl_rng_uniform(random) >= plan->deletion || !deletable;

    /* For now the weight is just the person's own draw for the gene, from 0 to 1. */
    CarriedAllele carried = {.gene_deleted = !present[0] || !present[1],
                             .weight = gsl_rng_uniform(random)};
    for (int chromosome = 0; chromosome < CHROMOSOMES; chromosome++) {
        if (!present[chromosome] || (chromosome == 1 && present[0] && ranks[0] == ranks[1]))
            continue;
        carried.allele = *candidates->at[ranks[chromosome]];
        for (int other = 0; other < CHROMOSOMES; other++)
            carried.on[other] = present[other] && ranks[other] == ranks[chromosome];
        vec_push(&segment->alleles, carried);
    }
}

EMBED(usage_table, "human_usage.tsv"); /* common/data/USAGE.md gives its source */

/* The gene's share of its locus's rearrangements in a person, or 0 if it was not seen. */
static double human_usage(Str gene)
{
    Str rest = EMBEDDED(usage_table), name;
    for (Str line; str_next(&rest, '\n', &line);)
        if (str_next(&line, '\t', &name) && str_equal(name, gene))
            return strtod(line.at, NULL);
    return 0;
}

/* Other species share some of the names, so it takes most of the V genes. */
static bool has_human_genes(const CarriedAlleles *v_genes)
{
    size_t known = 0;
    for (size_t i = 0; i < v_genes->alleles.len; i++)
        known += human_usage(v_genes->alleles.at[i].allele.gene) > 0;
    return 2 * known > v_genes->alleles.len;
}

static void use_as_people_do(CarriedAlleles *segment)
{
    for (size_t i = 0; i < segment->alleles.len; i++) {
        CarriedAllele *carried = &segment->alleles.at[i];
        carried->weight = fmax(human_usage(carried->allele.gene), SIMULATOR.rarest_usage) *
                          pow(SIMULATOR.personal_usage, 2 * carried->weight - 1);
    }
}

/* Evenly on a log scale, in an order that comes mostly from the genes' names. */
static void spread_usage(CarriedAlleles *segment, double range)
{
    double least = 1, most = 0;
    for (size_t i = 0; i < segment->alleles.len; i++) {
        CarriedAllele *carried = &segment->alleles.at[i];
        double common = (double)(hash_bytes(carried->allele.gene) % 1024) / 1024;
        carried->weight =
            SIMULATOR.shared_usage * common + (1 - SIMULATOR.shared_usage) * carried->weight;
        least = fmin(least, carried->weight);
        most = fmax(most, carried->weight);
    }
    for (size_t i = 0; i < segment->alleles.len; i++) {
        double *weight = &segment->alleles.at[i].weight;
        *weight = most > least ? pow(range, (*weight - least) / (most - least)) : 1;
    }
}

static bool is_documented(AlleleList known, Str gapped)
{
    for (size_t i = 0; i < known.len; i++)
        if (str_equal(str_slice(known.at[i]->gapped, 0, IMGT_FWR3_END),
                      str_slice(gapped, 0, IMGT_FWR3_END)))
            return true;
    return false;
}

/* Substitutes bases before the Cys, and names the result as IGHV1-8*02_G234T. */
static Allele draw_variant(const Allele *parent, size_t changes, gsl_rng *random, Arena *text)
{
    char *gapped = (char *)str_keep(text, parent->gapped).at;
    for (size_t change = 0; change < changes; change++) {
        size_t column = gsl_rng_uniform_int(random, IMGT_JUNCTION_OFFSET);
        unsigned step = 1 + (unsigned)gsl_rng_uniform_int(random, 3);
        if (gapped[column] != '.')
            gapped[column] = BASE_LETTERS[(base_code(parent->gapped.at[column]) + step) % 4];
    }
    Buf name = {0};
    buf_str(&name, parent->name);
    for (size_t column = 0; column < IMGT_JUNCTION_OFFSET; column++)
        if (gapped[column] != parent->gapped.at[column])
            buf_printf(&name, "_%c%zu%c", parent->gapped.at[column], column + 1, gapped[column]);

    Allele variant = *parent;
    variant.name = variant.call = str_keep(text, buf_view(&name));
    variant.gapped.at = gapped;
    variant.bases = str_keep(text, parent->bases);
    remove_gaps(variant.gapped, (char *)variant.bases.at);
    buf_free(&name);
    return variant;
}

/* A gene is chosen by its usage, among those that have no novel allele yet. */
static CarriedAllele *choose_parent(CarriedAlleles *segment, gsl_rng *random)
{
    CarriedAllele *all = segment->alleles.at, *chosen = NULL;
    double total = 0;
    for (size_t i = 0; i < segment->alleles.len; i++) {
        bool taken = false;
        for (size_t j = 0; j < segment->alleles.len; j++)
            taken |= all[j].novel && str_equal(all[j].allele.gene, all[i].allele.gene);
        total += taken ? 0 : all[i].weight;
        if (!taken && gsl_rng_uniform(random) * total < all[i].weight)
            chosen = &all[i];
    }
    if (!chosen)
        fail("the subject has fewer V genes than --novel asks for; ask for fewer");
    return chosen;
}

static void add_novel(Subject *subject, AlleleList known, const SubjectPlan *plan, gsl_rng *random)
{
    CarriedAlleles *segment = &subject->genes[GENE_V];
    CarriedAllele *parent = choose_parent(segment, random), novel = *parent;
    size_t changes = 1 + gsl_rng_uniform_int(random, (unsigned long)plan->novel_changes);
    for (int tries = 0; !novel.novel; tries++) {
        if (tries == NOVEL_TRIES)
            fail("cannot make an undocumented allele of %s", parent->allele.name.at);
        novel.allele = draw_variant(&parent->allele, changes, random, &subject->text);
        novel.novel = can_be_expressed(&novel.allele) && !is_documented(known, novel.allele.gapped);
    }
    if (parent->on[0] && parent->on[1]) {
        size_t chromosome = gsl_rng_uniform_int(random, CHROMOSOMES);
        parent->on[chromosome] = novel.on[1 - chromosome] = false;
        vec_push(&segment->alleles, novel);
    } else {
        *parent = novel;
    }
}

static int compare_lookalikes(const void *one, const void *other)
{
    const Lookalike *a = one, *b = other;
    return a->start != b->start ? COMPARE(a->start, b->start) : str_compare(a->call, b->call);
}

/* V and J alleles are compared outward from their anchors; D alleles must be equal throughout. */
static void find_lookalikes(CarriedAllele *carried, AlleleList known)
{
    const Allele *own = &carried->allele;
    int length = (int)own->bases.len;
    for (size_t i = 0; i < known.len; i++) {
        const Allele *other = known.at[i];
        Lookalike lookalike = {other->call, own->anchor, own->anchor};
        if (own->segment == 'D') {
            lookalike =
                (Lookalike){other->call, 0, str_equal(own->bases, other->bases) ? length : 0};
        } else if (other->anchor != NO_ANCHOR) {
            int shift = other->anchor - own->anchor;
            while (lookalike.start > 0 && lookalike.start + shift > 0 &&
                   own->bases.at[lookalike.start - 1] ==
                       other->bases.at[lookalike.start + shift - 1])
                lookalike.start--;
            while (lookalike.end < length &&
                   own->bases.at[lookalike.end] == other->bases.at[lookalike.end + shift])
                lookalike.end++;
        }
        if (lookalike.end > lookalike.start && !str_equal(other->call, own->call))
            vec_push(&carried->lookalikes, lookalike);
    }
    sort_items(carried->lookalikes.at, carried->lookalikes.len, sizeof(Lookalike),
               compare_lookalikes);
}

static int compare_names(const void *one, const void *other)
{
    return str_compare(((const CarriedAllele *)one)->allele.name,
                       ((const CarriedAllele *)other)->allele.name);
}

static void prepare_choice(CarriedAlleles *segment, AlleleList known)
{
    size_t count = segment->alleles.len;
    CarriedAllele *alleles = segment->alleles.at;
    sort_items(alleles, count, sizeof *alleles, compare_names);
    double *weights = xmalloc(count + 1, sizeof *weights);
    for (int chromosome = 0; count && chromosome < CHROMOSOMES; chromosome++) {
        double total = 0;
        for (size_t i = 0; i < count; i++)
            total += weights[i] = alleles[i].on[chromosome] ? alleles[i].weight : 0;
        for (size_t i = 0; i < count; i++)
            alleles[i].frequency += weights[i] / total / CHROMOSOMES;
        segment->choice[chromosome] = gsl_ran_discrete_preproc(count, weights);
    }
    free(weights);
    for (size_t i = 0; i < count; i++)
        find_lookalikes(&alleles[i], known);
}

Subject subject_draw(const Germline *set, Locus locus, const SubjectPlan *plan)
{
    Subject subject = {.locus = locus, .constants = germline_select(set, 'C', locus)};
    gsl_rng *random = random_new(plan->seed);
    random_restart(random, plan->seed, SUBJECT_STREAM + locus);
    Alleles candidates = {0};
    for (GeneKind kind = GENE_V; kind < GENE_KINDS; kind++) {
        CarriedAlleles *segment = &subject.genes[kind];
        for (AlleleList rest = germline_select(set, "VDJ"[kind], locus); rest.len;) {
            next_gene(&rest, &candidates);
            if (candidates.len)
                draw_gene(&candidates, plan, random, segment);
        }
        if (segment->alleles.len == 0 && kind != GENE_D)
            fail("the germline set has no functional %s%c gene with an anchor; give one with -g",
                 locus_name(locus), "VDJ"[kind]);
        double range = plan->usage_range ? plan->usage_range : SIMULATOR.usage_range;
        if (!plan->usage_range && has_human_genes(&subject.genes[GENE_V]))
            use_as_people_do(segment);
        else
            spread_usage(segment, kind == GENE_V ? range : sqrt(range));
    }
    for (int64_t i = 0; i < plan->novel; i++)
        add_novel(&subject, germline_select(set, 'V', locus), plan, random);
    for (GeneKind kind = GENE_V; kind < GENE_KINDS; kind++)
        prepare_choice(&subject.genes[kind], germline_select(set, "VDJ"[kind], locus));
    vec_free(&candidates);
    gsl_rng_free(random);
    return subject;
}

void subject_free(Subject *subject)
{
    for (GeneKind kind = GENE_V; kind < GENE_KINDS; kind++) {
        CarriedAlleles *segment = &subject->genes[kind];
        for (size_t i = 0; i < segment->alleles.len; i++)
            vec_free(&segment->alleles.at[i].lookalikes);
        for (int chromosome = 0; segment->alleles.len && chromosome < CHROMOSOMES; chromosome++)
            gsl_ran_discrete_free(segment->choice[chromosome]);
        vec_free(&segment->alleles);
    }
    arena_free(&subject->text);
}

const CarriedAllele *subject_choose(const Subject *subject, GeneKind kind, int chromosome,
                                    gsl_rng *random)
{
    const CarriedAlleles *segment = &subject->genes[kind];
    if (segment->alleles.len == 0)
        return NULL;
    return &segment->alleles.at[gsl_ran_discrete(random, segment->choice[chromosome])];
}
