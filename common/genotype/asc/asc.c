/* Allele similarity clusters (Peres et al. 2023). In IGHVF2-G15*02, F2 is the family, G15 the
 * cluster and 02 the allele. The stages:
 * 1. inputs.c screens and masks the alleles, which are then trimmed and sorted by name.
 * 2. distance.c compares every pair, and stats/linkage.h joins them by complete linkage.
 * 3. Cuts of that tree at two heights and at 0 give the three numbers. Where some alleles have
 *    names already, each of the others is placed beside its nearest instead.
 * 4. Alleles with the same numbers share a name, or get a suffix if they differ after all. */
#include "genotype/asc/asc.h"

#include "seq/allele.h"
#include "seq/bases.h"

#include <math.h>

typedef struct {
    AscSet *set;
    const AscSettings *settings;
    size_t count; /* of the alleles with a sequence */
    float *distances;
    AscNumbers *numbers; /* by allele; zeros until it is placed */
    Dict kin;            /* the distinct numbers. Alleles with the same numbers are kin. */
    uint32_t *first_kin; /* by those: the lowest named allele that has them and a sequence */
    uint32_t *next_kin;  /* by allele: the next such, or NO_KIN */
    Buf name;
} Naming;

#define NO_KIN UINT32_MAX

/* Takes `letters` and the number after them off the text. */
static bool take_number(Str *text, const char *letters, unsigned *number)
{
    enum { MOST_DIGITS = 8 };
    if (!str_starts_with(*text, letters))
        return false;
    size_t start = strlen(letters), end = start;
    for (*number = 0; end < MIN(text->len, start + MOST_DIGITS) && ascii_digit(text->at[end]);
         end++)
        *number = 10 * *number + (unsigned)(text->at[end] - '0');
    *text = str_slice(*text, end, text->len);
    return *number > 0;
}

bool asc_numbers(Str asc_name, AscNumbers *numbers)
{
    Str rest = str_slice(asc_name, sizeof "IGHV" - 1, asc_name.len);
    return allele_segment(asc_name) && take_number(&rest, "F", &numbers->family) &&
           take_number(&rest, "-G", &numbers->cluster) &&
           take_number(&rest, "*", &numbers->allele) && (rest.len == 0 || rest.at[0] == '_');
}

static bool is_known(char letter)
{
    return !is_gap(letter) && letter != 'N';
}

size_t known_letters(Str gapped)
{
    size_t count = 0;
    for (size_t i = 0; i < gapped.len; i++)
        count += is_known(gapped.at[i]);
    return count;
}

/* The published names rest on R's English collation: _ - * and other marks, digits, letters. */
static int collation_rank(char c)
{
    static const char MARKS[] = "_-*";
    const char *mark = c ? strchr(MARKS, c) : NULL;
    if (mark)
        return (int)(mark - MARKS);
    return (unsigned char)ascii_upper(c) + (ascii_digit(c) || ascii_letter(c) ? 512 : 256);
}

static int by_collation(const void *left, const void *right)
{
    Str a = ((const AscAllele *)left)->name, b = ((const AscAllele *)right)->name;
    for (size_t i = 0; i < MIN(a.len, b.len); i++)
        if (a.at[i] != b.at[i] && collation_rank(a.at[i]) != collation_rank(b.at[i]))
            return COMPARE(collation_rank(a.at[i]), collation_rank(b.at[i]));
    return a.len != b.len ? COMPARE(a.len, b.len) : str_compare(b, a);
}

/* The columns from the first known letter to the last, 0-based and half-open. */
typedef struct {
    size_t start, end;
} KnownSpan;

static KnownSpan known_span(Str gapped)
{
    KnownSpan span = {0, gapped.len};
    while (span.end > 0 && !is_known(gapped.at[span.end - 1]))
        span.end--;
    while (span.start < span.end && !is_known(gapped.at[span.start]))
        span.start++;
    return span;
}

/* A name stands for one sequence, of which more or less may be known past the trim or at an N. */
static bool same_allele(Str one, Str other, size_t trim)
{
    KnownSpan a = known_span(one), b = known_span(other);
    bool same = a.start == b.start && MIN(a.end, trim) == MIN(b.end, trim);
    for (size_t i = a.start; same && i < MIN(a.end, b.end); i++)
        same = one.at[i] == other.at[i] || base_set(one.at[i]) & base_set(other.at[i]);
    return same;
}

/* "_G319C" for each letter that `base` lacks, and "_from46" or "_to300" for other ends. */
static void write_suffix(Str base, Str variant, size_t trim, Buf *out)
{
    KnownSpan had = known_span(base), has = known_span(variant);
    if (has.start != had.start)
        buf_printf(out, "_from%zu", has.start + 1);
    for (size_t column = MAX(has.start, had.start); column < has.end; column++) {
        char from = (char)(column < base.len ? base.at[column] : 'N'), to = variant.at[column];
        if (from != to)
            buf_printf(out, "_%c%zu%c", is_gap(from) ? 'x' : from, column + 1,
                       is_gap(to) ? 'x' : to);
    }
    if (MIN(has.end, trim) != MIN(had.end, trim))
        buf_printf(out, "_to%zu", has.end);
}

static unsigned next_allele_number(const Naming *naming, unsigned cluster)
{
    unsigned last = 0;
    for (size_t i = 0; i < naming->set->alleles.len; i++)
        if (naming->numbers[i].cluster == cluster)
            last = MAX(last, naming->numbers[i].allele);
    return last + 1;
}

static void start_name(Naming *naming, AscNumbers numbers)
{
    naming->name.len = 0;
    buf_printf(&naming->name, "%sF%u-G%u*%02u", naming->set->prefix, numbers.family,
               numbers.cluster, numbers.allele);
}

/* A name among the kin from `first` on that only alleles the same as `sequence` have; else empty.
 */
static Str shared_name(const Naming *naming, uint32_t first, Str sequence)
{
    const AscAllele *alleles = naming->set->alleles.at;
    for (uint32_t i = first; i != NO_KIN; i = naming->next_kin[i])
        if (str_equal(alleles[i].sequence, sequence))
            return alleles[i].asc_name;
    for (uint32_t i = first; i != NO_KIN; i = naming->next_kin[i]) {
        bool fits = same_allele(alleles[i].sequence, sequence, naming->settings->trim);
        for (uint32_t j = first; j != NO_KIN && fits; j = naming->next_kin[j])
            fits = !str_equal(alleles[j].asc_name, alleles[i].asc_name) ||
                   same_allele(alleles[j].sequence, sequence, naming->settings->trim);
        if (fits)
            return alleles[i].asc_name;
    }
    return STR("");
}

static uint32_t *first_kin(Naming *naming, size_t index)
{
    Str key = {(const char *)&naming->numbers[index], sizeof(AscNumbers)};
    return &naming->first_kin[dict_add(&naming->kin, key)];
}

static void join_kin(Naming *naming, size_t index)
{
    uint32_t *link = first_kin(naming, index);
    while (*link < index)
        link = &naming->next_kin[*link];
    naming->next_kin[index] = *link;
    *link = (uint32_t)index;
}

/* A new name, with a suffix if one of the allele's kin has the bare one. */
static Str new_name(Naming *naming, size_t index)
{
    const AscAllele *alleles = naming->set->alleles.at, *base = NULL;
    AscNumbers *numbers = &naming->numbers[index];
    for (uint32_t i = *first_kin(naming, index); i != NO_KIN; i = naming->next_kin[i])
        if (str_find(alleles[i].asc_name, '_') == alleles[i].asc_name.len &&
            (!base || alleles[i].sequence.len > base->sequence.len))
            base = &alleles[i];
    start_name(naming, *numbers);
    if (base)
        write_suffix(base->sequence, alleles[index].sequence, naming->settings->trim,
                     &naming->name);
    if (dict_find(&naming->set->names, buf_view(&naming->name)) != DICT_ABSENT) {
        numbers->allele = next_allele_number(naming, numbers->cluster);
        start_name(naming, *numbers);
    }
    uint32_t number = dict_add(&naming->set->names, buf_view(&naming->name));
    return naming->set->names.keys.at[number];
}

/* Names an allele that has its numbers. */
static void give_name(Naming *naming, size_t index)
{
    AscAllele *allele = &naming->set->alleles.at[index];
    Str shared = shared_name(naming, *first_kin(naming, index), allele->sequence);
    allele->asc_name = shared.len ? shared : new_name(naming, index);
    join_kin(naming, index);
}

static void name_from_tree(Naming *naming)
{
    const Dendrogram *tree = &naming->set->tree;
    size_t count = naming->count;
    uint32_t *family = xmalloc(3 * count, sizeof *family);
    uint32_t *cluster = family + count, *twins = cluster + count;
    dendrogram_cut(tree, naming->settings->family_cut, family);
    dendrogram_cut(tree, naming->settings->cluster_cut, cluster);
    dendrogram_cut(tree, 0, twins);
    uint64_t *order = xmalloc(count, sizeof *order);
    for (size_t place = 0, first = tree->order[0]; place < count; place++) {
        size_t i = tree->order[place];
        if (cluster[i] != cluster[first])
            first = i;
        naming->numbers[i] =
            (AscNumbers){family[i] + 1, cluster[i] + 1, twins[i] - twins[first] + 1};
        order[place] = (uint64_t)~known_letters(naming->set->alleles.at[i].sequence) << 32 | i;
    }
    /* The bare name goes to the fullest of the alleles at distance 0. */
    sort_items(order, count, sizeof *order, compare_uint64);
    for (size_t i = 0; i < count; i++)
        give_name(naming, (uint32_t)order[i]);
    free(order);
    free(family);
}

/* An allele takes its nearest neighbour's cluster, or else family, if it lies within the cut of
 * their members on average. The greatest distance would turn away a one-base variant of any allele
 * at the edge of a wide cluster. */
static AscNumbers place_newcomer(const Naming *naming, size_t index)
{
    AscNumbers near = {0}, last = {0};
    float least = INFINITY;
    for (size_t i = 0; i < naming->set->alleles.len; i++) {
        last.family = MAX(last.family, naming->numbers[i].family);
        last.cluster = MAX(last.cluster, naming->numbers[i].cluster);
        if (i < naming->count && naming->numbers[i].cluster &&
            naming->distances[pair_index(naming->count, index, i)] < least) {
            least = naming->distances[pair_index(naming->count, index, i)];
            near = naming->numbers[i];
        }
    }
    if (least == 0)
        return near;
    double over_family_cut = 0, over_cluster_cut = 0;
    for (size_t i = 0; i < naming->count && near.family; i++) {
        if (naming->numbers[i].family != near.family)
            continue;
        double distance = naming->distances[pair_index(naming->count, index, i)];
        over_family_cut += distance - (float)naming->settings->family_cut;
        if (naming->numbers[i].cluster == near.cluster)
            over_cluster_cut += distance - (float)naming->settings->cluster_cut;
    }
    if (near.cluster && over_cluster_cut <= 0)
        return (AscNumbers){near.family, near.cluster, next_allele_number(naming, near.cluster)};
    return (AscNumbers){near.family && over_family_cut <= 0 ? near.family : last.family + 1,
                        last.cluster + 1, 1};
}

/* Moves the alleles without a sequence to the end, and counts the others. */
static size_t sequences_first(AscAllele *alleles, size_t count)
{
    size_t with = 0;
    for (size_t i = 0; i < count; i++)
        if (alleles[i].sequence.len) {
            AscAllele moved = alleles[i];
            alleles[i] = alleles[with];
            alleles[with++] = moved;
        }
    return with;
}

void asc_name_set(AscSet *set, const AscSettings *settings)
{
    AscAllele *alleles = set->alleles.at;
    if (!settings->input_order)
        sort_items(alleles, set->alleles.len, sizeof *alleles, by_collation);
    Naming naming = {set, settings, sequences_first(alleles, set->alleles.len)};
    if (naming.count > ASC_MOST_ALLELES)
        fail("%zu %s alleles are more than the limit of %d; cluster each species apart",
             naming.count, set->prefix, ASC_MOST_ALLELES);
    if (naming.count == 0)
        return;
    Str *trimmed = xmalloc(naming.count, sizeof *trimmed);
    for (size_t i = 0; i < naming.count; i++)
        trimmed[i] = str_slice(alleles[i].sequence, 0, settings->trim);
    naming.distances = asc_distances(trimmed, naming.count, settings->distance);
    free(trimmed);

    naming.numbers = xcalloc(set->alleles.len, sizeof *naming.numbers);
    naming.first_kin = xmalloc(2 * naming.count, sizeof *naming.first_kin);
    memset(naming.first_kin, 0xff, 2 * naming.count * sizeof *naming.first_kin);
    naming.next_kin = xmalloc(naming.count, sizeof *naming.next_kin);
    for (size_t i = 0; i < set->alleles.len; i++) {
        if (!asc_numbers(alleles[i].asc_name, &naming.numbers[i]))
            continue;
        dict_add(&set->names, alleles[i].asc_name);
        if (i < naming.count)
            join_kin(&naming, i);
    }
    set->tree = link_complete(naming.distances, naming.count);
    if (set->names.keys.len == 0)
        name_from_tree(&naming);
    for (const uint32_t *leaf = set->tree.order; leaf < set->tree.order + naming.count; leaf++) {
        if (alleles[*leaf].asc_name.len == 0) {
            naming.numbers[*leaf] = place_newcomer(&naming, *leaf);
            give_name(&naming, *leaf);
        }
    }
    free(naming.distances);
    free(naming.numbers);
    free(naming.next_kin);
    free(naming.first_kin);
    dict_free(&naming.kin);
    buf_free(&naming.name);
}

void asc_set_free(AscSet *set)
{
    vec_free(&set->alleles);
    dendrogram_free(&set->tree);
    dict_free(&set->names);
}
