#include "genotype/census.h"

#include "seq/allele.h"

#include <math.h>

typedef struct {
    uint32_t *class_of; /* by set number: the class + 1, or 0 */
    bool *noted;        /* by set number: its names are marked as called */
    bool *listed;       /* by unit: it is a candidate */
    VEC(const AlleleSet *) sets;
} Intake;

static void list_members(Census *census, Intake *intake, const AlleleSet *set)
{
    const Label *labels = census->catalogue->labels;
    for (size_t i = 0; i < set->size; i++) {
        uint32_t unit = labels[set->members[i]].unit;
        if (!intake->listed[unit])
            vec_push(&census->candidates,
                     (Candidate){unit, labels[unit].name, allele_gene(labels[unit].name),
                                 .log10_odds = NAN, .sister = NO_CANDIDATE,
                                 .confounded = NO_CANDIDATE});
        intake->listed[unit] = true;
    }
}

static inline Class *class_for(Census *census, Intake *intake, const AlleleSet *set)
{
    if (!intake->class_of[set->number]) {
        vec_push(&census->classes, (Class){0});
        vec_push(&intake->sets, set);
        list_members(census, intake, set);
        intake->class_of[set->number] = (uint32_t)census->classes.len;
    }
    return &census->classes.at[intake->class_of[set->number] - 1];
}

static inline void add_span(Class *class, Span span, Arena *arena)
{
    if (!class->spans || class->spans->len == BLOCK_SPANS) {
        SpanBlock *block = arena_alloc(arena, 1, sizeof *block);
        block->older = class->spans;
        block->len = 0;
        class->spans = block;
    }
    class->spans->at[class->spans->len++] = span;
}

static inline void count_read(Census *census, Class *class, size_t place, size_t segment,
                              unsigned bin)
{
    const Read *read = census->reads.at[place];
    class->reads[bin]++;
    class->clones[bin] += read->weight;
    if (segment == SEGMENT_V)
        add_span(class,
                 (Span){read->start, read->nearest ? read->end : V_COLUMNS, bin, read->weight,
                        (uint32_t)place},
                 &census->arena);
    if (segment == SEGMENT_D) {
        class->n_junctions += read->representative & (read->junction_length > 0);
        if (class->junctions.len < MIN(class->n_junctions, MAX_JUNCTIONS))
            vec_push(&class->junctions, read);
    }
}

static void note_call(Census *census, Intake *intake, const AlleleSet *call)
{
    for (size_t i = 0; i < call->size; i++)
        census->called[call->members[i]] = true;
    list_members(census, intake, call);
    intake->noted[call->number] = true;
}

static int by_name(const void *left, const void *right)
{
    const Candidate *one = left, *other = right;
    int order = str_compare(one->name, other->name);
    return order ? order : COMPARE(one->allele, other->allele);
}

/* Returns each listed unit's candidate, by allele number. */
static uint32_t *sort_candidates(Census *census)
{
    uint32_t *candidate_of = xmalloc(census->catalogue->n_labels, sizeof *candidate_of);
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

static Intake intake_new(Census *census)
{
    const Catalogue *catalogue = census->catalogue;
    census->called = xcalloc(catalogue->n_labels, sizeof(bool));
    Intake intake = {xcalloc(catalogue->n_sets, sizeof(uint32_t)),
                     xcalloc(catalogue->n_sets, sizeof(bool)),
                     xcalloc(catalogue->n_labels, sizeof(bool))};
    vec_reserve(&census->classes, 1);
    vec_reserve(&intake.sets, 1);
    return intake;
}

static void finish_census(Census *census, Intake *intake)
{
    uint32_t *candidate_of = sort_candidates(census);
    for (size_t i = 0; i < census->classes.len; i++)
        finish_class(census, &census->classes.at[i], intake->sets.at[i], candidate_of);
    index_classes(census);
    free(candidate_of);
    free(intake->class_of);
    free(intake->noted);
    free(intake->listed);
    vec_free(&intake->sets);
}

void censuses_take(const Catalogue *catalogue, ReadList reads, Locus locus,
                   const bool wanted[N_SEGMENTS], Census censuses[N_SEGMENTS])
{
    Intake intakes[N_SEGMENTS];
    for (size_t segment = 0; segment < N_SEGMENTS; segment++) {
        censuses[segment] = (Census){catalogue, segment, reads};
        intakes[segment] = wanted[segment] ? intake_new(&censuses[segment]) : (Intake){0};
    }
    for (size_t i = 0; i < reads.len; i++) {
        prefetch_read(reads, i);
        const Read *read = reads.at[i];
        unsigned bin = bin_of_read(read);
        for (size_t segment = 0; segment < N_SEGMENTS; segment++) {
            const AlleleSet *call = read->called[segment];
            if (!wanted[segment] || !call || call->locus != locus)
                continue;
            if (!intakes[segment].noted[call->number])
                note_call(&censuses[segment], &intakes[segment], call);
            const AlleleSet *set = segment == SEGMENT_V ? read->counted : call;
            if (read->excluded)
                censuses[segment].filtered = true;
            else if (set && set->locus == locus)
                count_read(&censuses[segment],
                           class_for(&censuses[segment], &intakes[segment], set), i, segment, bin);
        }
    }
    for (size_t segment = 0; segment < N_SEGMENTS; segment++)
        if (wanted[segment])
            finish_census(&censuses[segment], &intakes[segment]);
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
