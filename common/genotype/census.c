#include "genotype/census.h"

#include "genotype/errors.h"
#include "seq/allele.h"

#include <math.h>

static const AlleleSet *counted_set(const Read *read, size_t segment)
{
    if (read->excluded)
        return NULL;
    return segment == SEGMENT_V ? read->counted : read->called[segment];
}

void census_loci(ReadList reads, unsigned loci[N_SEGMENTS])
{
    memset(loci, 0, N_SEGMENTS * sizeof *loci);
    for (size_t i = 0; i < reads.len; i++) {
        prefetch_read(reads, i);
        for (size_t segment = 0; segment < N_SEGMENTS; segment++) {
            const AlleleSet *set = reads.at[i]->called[segment];
            loci[segment] |= set ? 1U << set->locus : 0;
        }
    }
}

typedef struct {
    uint32_t class;
    Span span;
} Placed;

typedef struct {
    uint32_t *class_of; /* by set number: the class + 1, or 0 */
    bool *noted;        /* by set number: its names are marked as called */
    VEC(const AlleleSet *) sets;
    VEC(Placed) placed;
} Intake;

static void count_read(Census *census, Intake *intake, const Read *read, const AlleleSet *set)
{
    if (!intake->class_of[set->number]) {
        vec_push(&census->classes, (Class){0});
        vec_push(&intake->sets, set);
        intake->class_of[set->number] = (uint32_t)census->classes.len;
    }
    uint32_t number = intake->class_of[set->number] - 1;
    Class *class = &census->classes.at[number];
    unsigned bin = bin_of_read(read);
    class->reads[bin]++;
    class->clones[bin] += read->weight;
    if (census->segment == SEGMENT_V) {
        Span span = {read->start, read->nearest ? read->end : V_COLUMNS, (uint16_t)bin,
                     read->weight};
        vec_push(&intake->placed, (Placed){number, span});
        class->n_spans++;
    }
    if (census->segment == SEGMENT_D && read->representative && read->junction_length)
        vec_push(&class->junctions, read);
}

static void note_call(Census *census, Intake *intake, const AlleleSet *call)
{
    for (size_t i = 0; !intake->noted[call->number] && i < call->size; i++)
        census->called[call->members[i]] = true;
    intake->noted[call->number] = true;
}

static int by_name(const void *left, const void *right)
{
    const Candidate *one = left, *other = right;
    int order = str_compare(one->name, other->name);
    return order ? order : COMPARE(one->allele, other->allele);
}

/* Returns each unit's candidate, by allele number. */
static uint32_t *list_candidates(Census *census, const Intake *intake)
{
    const Catalogue *catalogue = census->catalogue;
    uint32_t *candidate_of = xcalloc(catalogue->n_labels, sizeof *candidate_of);
    for (size_t i = 0; i < intake->sets.len; i++)
        for (size_t j = 0; j < intake->sets.at[i]->size; j++)
            candidate_of[catalogue->labels[intake->sets.at[i]->members[j]].unit] = 1;
    for (size_t i = 0; i < catalogue->n_labels; i++)
        candidate_of[catalogue->labels[i].unit] |= census->called[i];
    for (uint32_t i = 0; i < catalogue->n_labels; i++)
        if (candidate_of[i]) {
            Str name = catalogue->labels[i].name;
            vec_push(&census->candidates,
                     (Candidate){i, name, allele_gene(name), .log10_odds = NAN,
                                 .sister = NO_CANDIDATE, .confounded = NO_CANDIDATE});
        }
    sort_items(census->candidates.at, census->candidates.len, sizeof(Candidate), by_name);
    for (uint32_t i = 0; i < census->candidates.len; i++)
        candidate_of[census->candidates.at[i].allele] = i;
    return candidate_of;
}

static int by_number(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void finish_class(Census *census, Class *class, const AlleleSet *set,
                         const uint32_t *candidate_of)
{
    uint32_t *members = arena_alloc(&census->arena, set->size, sizeof *members);
    for (size_t i = 0; i < set->size; i++)
        members[i] = candidate_of[census->catalogue->labels[set->members[i]].unit];
    sort_items(members, set->size, sizeof *members, by_number);
    for (size_t i = 0; i < set->size; i++)
        if (i == 0 || members[i] != members[class->size - 1]) {
            members[class->size++] = members[i];
            census->candidates.at[members[i]].n_classes++;
        }
    class->members = members;
    for (size_t bin = 0; bin < LOAD_BINS; bin++) {
        class->all_reads += class->reads[bin];
        class->all_clones += class->clones[bin];
    }
    census->depth += class->all_reads;
    census->aligned += class->all_reads - class->reads[LOAD_BINS - 1];
    class->spans = arena_alloc(&census->arena, class->n_spans, sizeof *class->spans);
    class->n_spans = 0;
}

static void index_classes(Census *census)
{
    for (size_t i = 0; i < census->candidates.len; i++) {
        Candidate *candidate = &census->candidates.at[i];
        candidate->classes = arena_alloc(&census->arena, candidate->n_classes, sizeof(uint32_t));
        candidate->n_classes = 0;
    }
    for (uint32_t i = 0; i < census->classes.len; i++)
        for (size_t j = 0; j < census->classes.at[i].size; j++) {
            Candidate *candidate = &census->candidates.at[census->classes.at[i].members[j]];
            candidate->classes[candidate->n_classes++] = i;
        }
}

Census census_take(const Catalogue *catalogue, ReadList reads, size_t segment, Locus locus)
{
    Census census = {catalogue, segment, .called = xcalloc(catalogue->n_labels, sizeof(bool))};
    Intake intake = {xcalloc(catalogue->n_sets, sizeof(uint32_t)),
                     xcalloc(catalogue->n_sets, sizeof(bool))};
    vec_reserve(&census.classes, 1);
    vec_reserve(&intake.sets, 1);
    vec_reserve(&intake.placed, segment == SEGMENT_V ? reads.len : 0);
    for (size_t i = 0; i < reads.len; i++) {
        prefetch_read(reads, i);
        const AlleleSet *set = counted_set(reads.at[i], segment);
        if (set && set->locus == locus)
            count_read(&census, &intake, reads.at[i], set);
        const AlleleSet *call = reads.at[i]->called[segment];
        if (call && call->locus == locus) {
            note_call(&census, &intake, call);
            census.filtered |= reads.at[i]->excluded;
        }
    }
    uint32_t *candidate_of = list_candidates(&census, &intake);
    for (size_t i = 0; i < census.classes.len; i++)
        finish_class(&census, &census.classes.at[i], intake.sets.at[i], candidate_of);
    for (size_t i = 0; i < intake.placed.len; i++) {
        Class *class = &census.classes.at[intake.placed.at[i].class];
        class->spans[class->n_spans++] = intake.placed.at[i].span;
    }
    index_classes(&census);
    free(candidate_of);
    free(intake.class_of);
    free(intake.noted);
    vec_free(&intake.sets);
    vec_free(&intake.placed);
    return census;
}

void census_free(Census *census)
{
    for (size_t i = 0; i < census->classes.len; i++)
        vec_free(&census->classes.at[i].junctions);
    vec_free(&census->classes);
    vec_free(&census->candidates);
    free(census->called);
    arena_free(&census->arena);
}

const PanelAllele *census_letters(const Census *census, uint32_t candidate)
{
    const Panel *panel = census->catalogue->panel;
    uint32_t allele = census->candidates.at[candidate].allele;
    bool usable = allele < panel->alleles.len && panel->alleles.at[allele].letters;
    return usable ? &panel->alleles.at[allele] : NULL;
}

bool class_has(const Class *class, uint32_t candidate)
{
    for (size_t i = 0; i < class->size; i++)
        if (class->members[i] == candidate)
            return true;
    return false;
}
