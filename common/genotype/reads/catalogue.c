#include "genotype/reads/catalogue.h"

#include "base/buf.h"
#include "seq/allele.h"

#include <math.h>

/* Is `copy` named as `original` is, with the D of a duplicated gene, as IGHV1-69D*01 is? */
static bool duplicate_name(Str copy, Str original)
{
    size_t gene = allele_gene(original).len;
    return copy.len == original.len + 1 && copy.at[gene] == 'D' &&
           str_equal(str_slice(copy, 0, gene), str_slice(original, 0, gene)) &&
           str_equal(str_slice(copy, gene + 1, copy.len), str_slice(original, gene, original.len));
}

static uint32_t unit_of(const Panel *panel, uint32_t allele, bool as_tigger)
{
    const PanelAllele *alleles = panel->alleles.at;
    if (!as_tigger)
        return alleles[allele].twin;
    for (uint32_t i = alleles[allele].twin; i < allele; i++)
        if (alleles[i].twin == alleles[allele].twin &&
            duplicate_name(alleles[allele].name, alleles[i].name))
            return i;
    return allele;
}

/* Where the built-in set fills a segment, a called name is not its allele of that name, but is
 * likely enough to be it for a test that can only withhold a verdict. */
static Str bases_to_judge_by(const Panel *panel, Str name)
{
    for (const PanelAllele *at = panel->alleles.at; at < panel->alleles.at + panel->alleles.len;
         at++)
        if (at->known->segment != 'V' &&
            (str_equal(at->name, name) || str_equal(at->known->call, name)))
            return at->sequence;
    return STR("");
}

/* Joins names that the set lacks where their namesakes are identical, under the first name. */
static void join_namesakes(NamedAllele *labels, uint32_t first, uint32_t last)
{
    for (uint32_t i = first; i < last; i++)
        for (uint32_t j = first; labels[i].bases.len && j < last; j++)
            if (str_equal(labels[i].bases, labels[j].bases) &&
                str_compare(labels[j].name, labels[labels[i].unit].name) < 0)
                labels[i].unit = j;
}

/* Alleles that share an ASC name become one unit under it. */
static void use_asc_names(const Panel *panel, NamedAllele *labels)
{
    Dict names = {0};
    uint32_t *first_named = xmalloc(panel->alleles.len, sizeof *first_named);
    for (uint32_t i = 0; i < panel->alleles.len; i++) {
        Str name = panel->alleles.at[i].known->asc_name;
        if (name.len == 0)
            continue;
        size_t before = names.keys.len;
        uint32_t number = dict_add(&names, name);
        if (number == before)
            first_named[number] = i;
        labels[i].name = name;
        labels[i].unit = first_named[number];
    }
    free(first_named);
    dict_free(&names);
}

static void link_twins(NamedAllele *labels, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        labels[i].unit = labels[labels[i].unit].unit;
    for (uint32_t i = count; i-- > 0;) {
        NamedAllele *first = &labels[labels[i].unit];
        if (labels[i].unit != i) {
            labels[i].next_twin = first->next_twin;
            first->next_twin = i;
        }
    }
}

Catalogue catalogue_new(const Panel *panel, const CalledNames *names, size_t n_sets, bool as_tigger)
{
    uint32_t count = (uint32_t)(panel->alleles.len + names->unknown.keys.len);
    NamedAllele *labels = xmalloc(count, sizeof *labels);
    for (uint32_t i = 0; i < panel->alleles.len; i++) {
        const PanelAllele *allele = &panel->alleles.at[i];
        labels[i] = (NamedAllele){allele->name, unit_of(panel, i, as_tigger), NO_ALLELE,
                                  allele->known->filler ? STR("") : allele->sequence};
        if (allele->known->segment != 'V')
            labels[i].bases = allele->sequence;
        if (names->spellings[i].len)
            labels[i].name = names->spellings[i];
    }
    if (names->asc_names)
        use_asc_names(panel, labels);
    for (uint32_t i = (uint32_t)panel->alleles.len; i < count; i++) {
        Str name = names->unknown.keys.at[i - panel->alleles.len];
        labels[i] = (NamedAllele){name, i, NO_ALLELE, STR(""), bases_to_judge_by(panel, name)};
    }
    if (!as_tigger)
        join_namesakes(labels, (uint32_t)panel->alleles.len, count);
    link_twins(labels, count);
    return (Catalogue){panel, labels, count, n_sets};
}

/* An ASC name means nothing outside its own table, so an allele's other names come first. */
static double listed_threshold(const Catalogue *catalogue, const Thresholds *table, uint32_t unit)
{
    const Panel *panel = catalogue->panel;
    double value = NAN;
    for (uint32_t i = unit; i < panel->alleles.len; i = catalogue->labels[i].next_twin) {
        const Allele *known = panel->alleles.at[i].known;
        if (thresholds_find(table, known->name, &value))
            return value;
        for (size_t j = 0; j < known->n_aliases; j++)
            if (!str_equal(known->aliases[j], known->asc_name) &&
                thresholds_find(table, known->aliases[j], &value))
                return value;
    }
    Str name = catalogue->labels[unit].name;
    if (!thresholds_find(table, name, &value) && !allele_is_novel(name))
        thresholds_find(table, allele_gene(name), &value);
    return value;
}

static void mark_rows(const Thresholds *table, Str name, bool *used)
{
    const Str forms[] = {name, allele_parent(name), allele_gene(name)};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        uint32_t row = thresholds_row(table, forms[i]);
        if (row != DICT_ABSENT)
            used[row] = true;
    }
}

/* A misspelt name would otherwise leave its allele with the default, and nobody the wiser. */
static void report_unused_rows(const Catalogue *catalogue, const Thresholds *table)
{
    enum { MAX_LISTED = 8 };
    bool *used = xcalloc(table->values.len, sizeof *used);
    for (uint32_t i = 0; i < catalogue->n_labels; i++) {
        mark_rows(table, catalogue->labels[i].name, used);
        const Allele *known =
            i < catalogue->panel->alleles.len ? catalogue->panel->alleles.at[i].known : NULL;
        for (size_t j = 0; known && j <= known->n_aliases; j++)
            mark_rows(table, j < known->n_aliases ? known->aliases[j] : known->name, used);
    }
    Buf names = {0};
    size_t unused = 0;
    for (size_t row = 0; row < table->values.len; row++)
        if (!used[row] && !table->second_names.at[row] && unused++ < MAX_LISTED)
            buf_printf(&names, " " STR_FORMAT, STR_ARGS(table->spellings.at[row]));
    if (unused)
        warning("thresholds_unused",
                "%zu of the threshold table's names are no allele or gene of the calls or the "
                "germline set, and have no effect:%s%s",
                unused, buf_cstring(&names), unused > MAX_LISTED ? " ..." : "");
    buf_free(&names);
    free(used);
}

/* That of the nearest allele with one of its own; where sequences cannot tell, `value`. */
static double inherited_threshold(const Catalogue *catalogue, const double *listed, uint32_t novel,
                                  Str parent, double value)
{
    const Panel *panel = catalogue->panel;
    if (novel >= panel->alleles.len || !panel->alleles.at[novel].letters)
        return value;
    unsigned best = 2 * FAR_APART;
    for (uint32_t i = 0; i < panel->alleles.len; i++) {
        const PanelAllele *other = &panel->alleles.at[i];
        double its = listed[catalogue->labels[i].unit];
        if (!other->letters || isnan(its))
            continue;
        unsigned rank = 2 * panel_distance(panel, novel, i) + !str_equal(other->name, parent);
        if (rank < best) {
            best = rank;
            value = its;
        }
    }
    return value;
}

double *catalogue_thresholds(const Catalogue *catalogue, const Thresholds *table, double usual)
{
    double *thresholds = xmalloc(catalogue->n_labels, sizeof *thresholds);
    double *listed = xmalloc(catalogue->n_labels, sizeof *listed);
    bool any = false;
    for (uint32_t i = 0; i < catalogue->n_labels; i++) {
        listed[i] = listed_threshold(catalogue, table, i);
        any |= !isnan(listed[i]);
    }
    if (!any && table->values.len)
        warning("thresholds_unused",
                "the threshold table names no allele of the calls or the germline set, so the "
                "default is used; for ASC names give -g their table");
    else if (any)
        report_unused_rows(catalogue, table);
    for (uint32_t i = 0; i < catalogue->n_labels; i++) {
        Str name = i < catalogue->panel->alleles.len ? catalogue->panel->alleles.at[i].name
                                                     : catalogue->labels[i].name;
        thresholds[i] = isnan(listed[i]) ? usual : listed[i];
        if (isnan(listed[i]) && allele_is_novel(name)) {
            if (!thresholds_find(table, allele_parent(name), &thresholds[i]))
                thresholds_find(table, allele_gene(name), &thresholds[i]);
            thresholds[i] =
                inherited_threshold(catalogue, listed, i, allele_parent(name), thresholds[i]);
        }
    }
    free(listed);
    return thresholds;
}
