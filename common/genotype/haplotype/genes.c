/* Which alleles of each gene lie on each of an anchor's two chromosomes. Odds are log10. */
#include "genotype/haplotype/stages.h"
#include "io/table/cells.h"
#include "seq/allele.h"

#include <gsl/gsl_sf_gamma.h>

/* The reads with one call, which names an allele or several that they cannot tell apart. */
typedef struct {
    Str call;
    uint64_t genes;         /* a bit for each, by hash, to skip most comparisons */
    double total, reads[2]; /* with any J or D, and with each allele of the anchor */
} CallClass;

typedef VEC(CallClass) CallClasses;

/* A class under the name of one of its genes or alleles. */
typedef struct {
    Str name;
    const CallClass *class;
} NamedClass;

typedef VEC(NamedClass) NamedClasses;

enum { ON_BOTH = 2 };

typedef struct {
    const HaplotypeSettings *settings;
    const Anchor *anchor;
    Str group;
    /* log10 chance of each anchor allele, for a gene on either chromosome alone, or ON_BOTH. */
    double chances[3][2];
    PhasingSummary summary;
} Linking;

static int by_text(const void *left, const void *right)
{
    return str_compare(*(const Str *)left, *(const Str *)right);
}

static int by_name_and_class(const void *left, const void *right)
{
    const NamedClass *a = left, *b = right;
    return str_equal(a->name, b->name) ? COMPARE(a->class, b->class)
                                       : str_compare(a->name, b->name);
}

/* The call's names in order, without orphons: these lie outside the locus and do not recombine. */
static uint64_t tidy_call(Str call, Buf *out)
{
    VEC(Str) names = {0};
    for (Str name; call_next(&call, &name);)
        if (!allele_is_orphon(name))
            vec_push(&names, name);
    sort_items(names.at, names.len, sizeof *names.at, by_text);
    uint64_t genes = out->len = 0;
    for (size_t i = 0; i < names.len; i++) {
        if (i && str_equal(names.at[i], names.at[i - 1]))
            continue;
        buf_fill(out, ',', i > 0);
        buf_str(out, names.at[i]);
        genes |= UINT64_C(1) << hash_bytes(allele_gene(names.at[i])) % 64;
    }
    vec_free(&names);
    return genes;
}

static CallClasses count_classes(CallCountList calls, const Anchor *anchor, char segment,
                                 Dict *tidied)
{
    CallClasses classes = {xcalloc(calls.len, sizeof(CallClass))};
    Dict as_written = {0};
    uint32_t *class_of = xcalloc(calls.len, sizeof *class_of);
    Buf text = {0};
    for (const CallCount *row = calls.at; row < calls.at + calls.len; row++) {
        Str call = segment == 'V' ? row->v : row->d;
        if (!str_equal(allele_locus(row->j.len ? row->j : row->d), allele_locus(anchor->gene)))
            continue;
        size_t known = as_written.keys.len, written = dict_add(&as_written, call);
        if (written == known) {
            uint64_t genes = tidy_call(call, &text);
            class_of[written] = dict_add(tidied, buf_view(&text));
            if (class_of[written] == classes.len)
                classes.at[classes.len++] = (CallClass){tidied->keys.at[class_of[written]], genes};
        }
        int side = anchor_side(anchor, row);
        classes.at[class_of[written]].total += (double)row->reads;
        if (side >= 0 && !(segment == 'D' && row->ruled_out & D_GENE_IN_DOUBT))
            classes.at[class_of[written]].reads[side] += (double)row->reads;
    }
    buf_free(&text);
    free(class_of);
    dict_free(&as_written);
    return classes;
}

/* A gene's name stands for all of its alleles. */
static bool lies_within(Str narrow, Str wide)
{
    for (Str name; str_next(&narrow, ',', &name);) {
        bool found = false;
        for (Str rest = wide, other; !found && str_next(&rest, ',', &other);)
            found = str_equal(name, other) || str_equal(allele_gene(name), other);
        if (!found)
            return false;
    }
    return true;
}

static bool names_several(Str call)
{
    return str_find(call, ',') < call.len;
}

/* Alleles that no read tells apart, such as those of a duplicated gene, count as one. To drop their
 * reads would make the gene look deleted. */
static bool stands_alone(const CallClass *class, CallClasses classes)
{
    if (!names_several(class->call) && allele_gene(class->call).len < class->call.len)
        return true;
    if (names_several(class->call) && class->reads[0] + class->reads[1] == 0)
        return false;
    double needed = HAPLOTYPE.narrower_share * class->total;
    for (const CallClass *other = classes.at; other < classes.at + classes.len && needed > 0;
         other++)
        if (other != class && other->genes && !(other->genes & ~class->genes) &&
            lies_within(other->call, class->call))
            needed -= other->total;
    return needed > 0;
}

static void set_chances(Linking *linking, double chimeras)
{
    const int64_t *reads = linking->anchor->reads;
    for (int side = 0; side < 2; side++) {
        double share = (double)reads[side] / (double)(reads[0] + reads[1]);
        double stray = linking->settings->error + chimeras * share;
        linking->chances[ON_BOTH][side] = log10(share);
        linking->chances[!side][side] = log10(stray);
        linking->chances[!side][!side] = log10(1 - stray);
    }
}

static double log_likelihood(const Linking *linking, const double reads[2], int place)
{
    return reads[0] * linking->chances[place][0] + reads[1] * linking->chances[place][1];
}

/* The share of chimeras, in percent steps, with the greatest likelihood. Half of the alleles are
 * taken to lie on both chromosomes, and some of these to be split in a beta-distributed ratio. */
static void fit_chimeras(Linking *linking, CallClasses classes)
{
    double greatest = -INFINITY, shape = HAPLOTYPE.uneven_shape,
           scale = gsl_sf_lnbeta(shape, shape);
    for (int percent = 0; percent <= 100 * HAPLOTYPE.most_chimeras; percent++) {
        set_chances(linking, percent / 100.0);
        double sum = 0;
        for (const CallClass *class = classes.at; class < classes.at + classes.len; class ++) {
            if (class->reads[0] + class->reads[1] < 2)
                continue;
            double uneven =
                (gsl_sf_lnbeta(class->reads[0] + shape, class->reads[1] + shape) - scale) / M_LN10;
            double ratio = HAPLOTYPE.uneven_share;
            for (int place = 0; place <= ON_BOTH; place++)
                ratio += (place == ON_BOTH ? 1 - HAPLOTYPE.uneven_share : 0.5) *
                         exp10(log_likelihood(linking, class->reads, place) - uneven);
            sum += log(ratio);
        }
        if (sum > greatest + 1e-9) {
            greatest = sum;
            linking->summary.chimeras = percent / 100.0;
        }
    }
    set_chances(linking, linking->summary.chimeras);
}

/* For these reads coming from chromosome `side`, alone or with the other, against the other alone.
 */
static double odds_of_lying_on(const Linking *linking, const double reads[2], int side)
{
    return fmax(log_likelihood(linking, reads, side), log_likelihood(linking, reads, ON_BOTH)) -
           log_likelihood(linking, reads, !side);
}

/* A class's reads from one chromosome, with any J or D. */
static double usage_on(const CallClass *class, int side)
{
    return class->total * class->reads[side] / fmax(class->reads[0] + class->reads[1], 1);
}

/* For a chromosome's second allele being a copy of the gene, against its reads being strays or
 * miscalls of the first. Where few reads have the anchor, the others help to tell in what ratio
 * the two are used. */
static double odds_of_second_copy(const Linking *linking, const CallClass *first,
                                  const CallClass *second, int side)
{
    double overall = usage_on(second, side) / (usage_on(first, side) + usage_on(second, side));
    double both = first->reads[side] + second->reads[side], worth = HAPLOTYPE.overall_worth;
    double share = (second->reads[side] + worth * overall) / (both + worth);
    double each = share * log10(0.5 / HAPLOTYPE.miscall_share) +
                  (1 - share) * log10(0.5 / (1 - HAPLOTYPE.miscall_share));
    return HAPLOTYPE.second_copy_odds +
           fmin(both * each, odds_of_lying_on(linking, second->reads, side));
}

/* Adds the class under each of its alleles of the gene. */
static void add_alleles(NamedClasses *alleles, NamedClass gene)
{
    for (Str rest = gene.class->call, name; str_next(&rest, ',', &name);)
        if (str_equal(allele_gene(name), gene.name))
            vec_push(alleles, (NamedClass){name, gene.class});
}

/* Lists the alleles on a chromosome whose odds of lying there exceed `bar`, and returns the weakest
 * odds behind that list. */
static double place_alleles(const Linking *linking, NamedClasses gene, int side, double bar,
                            NamedClasses *alleles)
{
    const CallClass *first = NULL;
    double total = 0;
    for (const NamedClass *each = gene.at; each < gene.at + gene.len; each++) {
        total += each->class->total;
        if (odds_of_lying_on(linking, each->class->reads, side) > bar &&
            (!first || usage_on(each->class, side) > usage_on(first, side)))
            first = each->class;
    }
    double weakest = INFINITY;
    for (const NamedClass *each = gene.at; first && each < gene.at + gene.len; each++) {
        const CallClass *class = each->class;
        if (class->reads[0] + class->reads[1] == 0)
            continue;
        double odds = class == first ? odds_of_lying_on(linking, class->reads, side)
                                     : odds_of_second_copy(linking, first, class, side);
        /* The reads of an allele that is as rare as miscalls are could all be miscalls. */
        if (odds > 0 && class->total < HAPLOTYPE.miscall_share * total)
            odds = fmin(odds, -class->reads[side] * log10(class->total / total));
        weakest = fmin(weakest, fabs(odds));
        if (odds > 0)
            add_alleles(alleles, *each);
    }
    sort_items(alleles->at, alleles->len, sizeof *alleles->at, by_name_and_class);
    return weakest;
}

/* A cell with each of the sorted alleles once: its name, or its reads on chromosome `side`. */
static void cell_alleles(Buf *out, NamedClasses alleles, bool names, int side)
{
    for (size_t first = 0, end = 0; first < alleles.len; first = end) {
        double reads = 0;
        while (end < alleles.len && str_equal(alleles.at[end].name, alleles.at[first].name))
            reads += alleles.at[end++].class->reads[side];
        buf_fill(out, ',', first > 0);
        if (names)
            buf_str(out, alleles.at[first].name);
        else
            buf_integer(out, (int64_t)reads);
    }
    end_cell(out);
}

static void write_chromosome(const Linking *linking, NamedClasses gene, int side, Buf *out)
{
    /* Reads that may be another gene's could show that this one is here, but not that it would have
     * been seen. */
    double reads[2] = {0}, anchored = 0, bar = linking->settings->confidence;
    for (const NamedClass *each = gene.at; each < gene.at + gene.len; each++) {
        reads[side] += each->class->reads[side];
        reads[!side] += call_sole_gene(each->class->call).len ? each->class->reads[!side] : 0;
        anchored += each->class->reads[0] + each->class->reads[1];
    }
    /* A few strays do not outweigh a deletion; an allele of the chromosome's own does. */
    double absent = -odds_of_lying_on(linking, reads, side);
    NamedClasses alleles = {0};
    double confidence = place_alleles(linking, gene, side, absent >= bar ? bar : 0, &alleles);
    /* An allele that is named by its sequence (seq/allele.h) has a gene name of its own, so the
     * other chromosome's allele of the same gene would go by another. */
    bool deleted = absent >= bar && !allele_is_named_by_sequence(gene.at->class->call);
    bool ambiguous = false;
    for (size_t i = 0; i < alleles.len; i++)
        ambiguous |= names_several(alleles.at[i].class->call);
    buf_str(out, linking->group);
    cell_str(out, gene.at->name);
    cell_str(out, linking->anchor->alleles[side]);
    cell_alleles(out, alleles, true, side);
    cell_text(out, alleles.len ? "present" : deleted ? "deleted" : "unknown");
    cell_alleles(out, alleles, false, side);
    cell_integer(out, (int64_t)reads[side]);
    cell_digits(out, alleles.len ? confidence : anchored > 0 ? (absent > 0 ? absent : 0) : NAN, 4);
    cell_bool(out, ambiguous);
    end_row(out);
    vec_free(&alleles);
}

static void phase_segment(Linking *linking, CallCountList calls, char segment, Buf *out)
{
    Dict tidied = {0};
    CallClasses classes = count_classes(calls, linking->anchor, segment, &tidied);
    CallClasses kept = {xmalloc(classes.len, sizeof(CallClass))};
    for (size_t i = 0; i < classes.len; i++)
        if (stands_alone(&classes.at[i], classes))
            kept.at[kept.len++] = classes.at[i];
    if (segment == 'V')
        fit_chimeras(linking, kept);
    NamedClasses genes = {0};
    for (const CallClass *class = kept.at; class < kept.at + kept.len; class ++) {
        double odds = fmin(odds_of_lying_on(linking, class->reads, 0),
                           odds_of_lying_on(linking, class->reads, 1));
        for (Str rest = class->call, name, previous = STR(""); str_next(&rest, ',', &name);) {
            if (str_equal(allele_gene(name), previous))
                continue;
            vec_push(&genes, (NamedClass){previous = allele_gene(name), class});
            linking->summary.n_separated += odds <= -HAPLOTYPE_CONFIDENT;
            linking->summary.n_shared += odds >= HAPLOTYPE_CONFIDENT;
        }
    }
    sort_items(genes.at, genes.len, sizeof *genes.at, by_name_and_class);
    for (size_t first = 0, end = 0; first < genes.len; first = end) {
        while (end < genes.len && str_equal(genes.at[end].name, genes.at[first].name))
            end++;
        for (int side = 0; side < 2; side++)
            write_chromosome(linking, (NamedClasses){genes.at + first, end - first}, side, out);
    }
    vec_free(&genes);
    vec_free(&kept);
    vec_free(&classes);
    dict_free(&tidied);
}

PhasingSummary phase_genes(CallCountList calls, const Anchor *anchor,
                           const HaplotypeSettings *settings, Buf *out)
{
    Linking linking = {settings, anchor, calls.at->group};
    phase_segment(&linking, calls, 'V', out);
    if (anchor->segment == 'J')
        phase_segment(&linking, calls, 'D', out);
    return linking.summary;
}
