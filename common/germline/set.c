/* Looking alleles up. */
#include "germline/set.h"

#include "seq/allele.h"
#include "seq/bases.h"
#include "seq/imgt.h"

#include <math.h>

/* The first allele given for a name keeps it. */
static void index_add(AlleleIndex *index, Str name, const Allele *allele)
{
    if (dict_add(&index->names, name) == index->alleles.len)
        vec_push(&index->alleles, allele);
}

static const Allele *index_find(const AlleleIndex *index, Str name)
{
    uint32_t number = dict_find(&index->names, name);
    return number == DICT_ABSENT ? NULL : index->alleles.at[number];
}

static void index_free(AlleleIndex *index)
{
    dict_free(&index->names);
    vec_free(&index->alleles);
}

static size_t group_of(const Allele *allele)
{
    return segment_number(allele->segment) * N_LOCI + allele->locus;
}

/* Byte order, but for an allele named by its gene alone, which follows the gene's others. */
static int compare_alleles(const void *one, const void *other)
{
    const Allele *a = *(const Allele *const *)one, *b = *(const Allele *const *)other;
    if (a->segment != b->segment || a->locus != b->locus)
        return COMPARE(group_of(a), group_of(b));
    int order = str_compare(a->gene, b->gene);
    if (order == 0)
        order = COMPARE(a->name.len == a->gene.len, b->name.len == b->gene.len);
    return order ? order : str_compare(a->name, b->name);
}

/* Of one gene's V alleles. An allele ends early if most of them go on beyond it. */
static void mark_incomplete(Germline *set, AlleleList gene)
{
    for (size_t i = 0; i < gene.len; i++) {
        Allele *allele = &set->alleles.at[gene.at[i]->index];
        size_t longer = 0;
        for (size_t other = 0; other < gene.len; other++)
            longer += gene.at[other]->gapped.len > allele->gapped.len;
        allele->incomplete =
            is_gap(allele->gapped.at[0]) || allele->anchor == NO_ANCHOR || 2 * longer > gene.len;
    }
}

static void find_incomplete(Germline *set)
{
    AlleleList all = germline_select(set, 'V', LOCUS_ANY);
    for (size_t start = 0, end = 0; start < all.len; start = end) {
        while (end < all.len && str_equal(all.at[end]->gene, all.at[start]->gene))
            end++;
        mark_incomplete(set, (AlleleList){all.at + start, end - start});
    }
}

void germline_index(Germline *set)
{
    size_t count = set->alleles.len;
    set->listed = xmalloc(count, sizeof(const Allele *));
    set->sorted = xmalloc(count, sizeof(const Allele *));
    for (size_t i = 0; i < count; i++) {
        Allele *allele = &set->alleles.at[i];
        allele->index = (uint32_t)i;
        set->listed[i] = set->sorted[i] = allele;
        set->starts[group_of(allele) + 1]++;
    }
    for (size_t group = 1; group < COUNT_OF(set->starts); group++)
        set->starts[group] += set->starts[group - 1];
    sort_items(set->sorted, count, sizeof(const Allele *), compare_alleles);
    find_incomplete(set);

    for (size_t i = 0; i < count; i++) {
        index_add(&set->by_name, set->sorted[i]->name, set->sorted[i]);
        index_add(&set->by_gene, set->sorted[i]->gene, set->sorted[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const Allele *allele = set->sorted[i];
        for (size_t j = 0; j < allele->n_aliases; j++) {
            index_add(&set->by_name, allele->aliases[j], allele);
            index_add(&set->by_gene, allele_gene(allele->aliases[j]), allele);
        }
    }
}

void germline_free(Germline *set)
{
    if (!set)
        return;
    vec_free(&set->alleles);
    arena_free(&set->text);
    for (size_t i = 0; i < set->n_curated; i++)
        arena_free(&set->curated[i]);
    free(set->curated);
    buf_free(&set->origin);
    free(set->listed);
    free(set->sorted);
    index_free(&set->by_name);
    index_free(&set->by_gene);
    free(set);
}

AlleleList germline_alleles(const Germline *set)
{
    return (AlleleList){set->listed, set->alleles.len};
}

AlleleList germline_select(const Germline *set, char segment, Locus locus)
{
    const size_t *starts = set->starts + segment_number(segment) * N_LOCI;
    size_t start = starts[locus == LOCUS_ANY ? 0 : locus];
    size_t end = starts[locus == LOCUS_ANY ? N_LOCI : locus + 1];
    return (AlleleList){set->sorted + start, end - start};
}

const Allele *germline_find(const Germline *set, Str name)
{
    return index_find(&set->by_name, name);
}

const Allele *germline_find_gene(const Germline *set, Str gene)
{
    return index_find(&set->by_gene, gene);
}

const Allele *germline_find_call(const Germline *set, Str call)
{
    for (Str name; call_next(&call, &name);) {
        bool gene_alone = allele_gene(name).len == name.len;
        const Allele *allele =
            gene_alone ? germline_find_gene(set, name) : germline_find(set, name);
        if (allele)
            return allele;
    }
    return NULL;
}

const char *germline_origin(const Germline *set)
{
    return set->origin.at;
}

Str germline_release(const Germline *set)
{
    return set->version;
}

Resemblance germline_resemblance(const Germline *set)
{
    AlleleList v = germline_select(set, 'V', LOCUS_ANY);
    Str *genes = xmalloc(v.len, sizeof *genes);
    for (size_t i = 0; i < v.len; i++)
        genes[i] = v.at[i]->bases;
    Resemblance found = species_resemblance(genes, v.len);
    free(genes);
    return found;
}

Species germline_species(const Germline *set)
{
    return set->species < N_SPECIES ? set->species : germline_resemblance(set).nearest;
}

double allele_agreement(const Allele *v, Str germline_alignment)
{
    /* Without its gaps a whole V gene has at least this many bases before its Cys. */
    enum { WORD = 12, SURELY_V = IMGT_JUNCTION_OFFSET - 54 };
    char bases[SURELY_V];
    size_t length = remove_gaps(str_slice(germline_alignment, 0, SURELY_V), bases), start = 0;
    while (start < length && base_code(bases[start]) == BASE_OTHER)
        start++;
    for (size_t i = start; i < length; i++)
        bases[i] = ascii_upper(bases[i]);
    size_t words = 0, found = 0;
    /* The first N after the start is the junction's. */
    for (; start + WORD <= length && only_acgt((Str){bases + start, WORD}); start += WORD, words++)
        found += str_contains(v->bases, (Str){bases + start, WORD});
    return words ? (double)found / (double)words : NAN;
}
