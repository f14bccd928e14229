#include "genotype/reads/sample.h"

#include "seq/allele.h"

#include <math.h>

static void list_members(SegmentSample *sample, bool *listed, const AlleleSet *set)
{
    const NamedAllele *labels = sample->catalogue->labels;
    for (size_t i = 0; i < set->size; i++) {
        uint32_t unit = labels[set->members[i]].unit;
        if (!listed[unit])
            vec_push(&sample->candidates,
                     (Candidate){unit, labels[unit].name, allele_gene(labels[unit].name),
                                 .log10_odds = NAN, .confounded = NO_CANDIDATE});
        listed[unit] = true;
    }
}

static int by_name(const void *left, const void *right)
{
    const Candidate *one = left, *other = right;
    int order = str_compare(one->name, other->name);
    return order ? order : COMPARE(one->allele, other->allele);
}

/* Returns each listed unit's candidate, by allele number. */
static uint32_t *sort_candidates(SegmentSample *sample)
{
    uint32_t *candidate_of = xmalloc(sample->catalogue->n_labels, sizeof *candidate_of);
    sort_items(sample->candidates.at, sample->candidates.len, sizeof(Candidate), by_name);
    for (uint32_t i = 0; i < sample->candidates.len; i++)
        candidate_of[sample->candidates.at[i].allele] = i;
    return candidate_of;
}

static void finish_class(SegmentSample *sample, ReadClass *class, const uint32_t *candidate_of)
{
    const AlleleSet *set = class->set;
    uint32_t *members = arena_alloc(&sample->arena, set->size, sizeof *members);
    for (size_t i = 0; i < set->size; i++)
        members[i] = candidate_of[sample->catalogue->labels[set->members[i]].unit];
    sort_items(members, set->size, sizeof *members, compare_uint32);
    for (size_t i = 0; i < set->size; i++)
        if (i == 0 || members[i] != members[class->size - 1]) {
            members[class->size++] = members[i];
            sample->candidates.at[members[i]].n_classes++;
        }
    class->members = members;
    for (size_t bin = 0; bin < LOAD_BINS; bin++) {
        class->all_reads += class->reads[bin];
        class->all_clones += class->clones[bin];
    }
    sample->depth += class->all_reads;
    sample->aligned += class->all_reads - class->reads[LOAD_BINS - 1];
}

static void index_classes(SegmentSample *sample)
{
    for (size_t i = 0; i < sample->candidates.len; i++) {
        Candidate *candidate = &sample->candidates.at[i];
        candidate->classes = arena_alloc(&sample->arena, candidate->n_classes, sizeof(uint32_t));
        candidate->n_classes = 0;
    }
    for (uint32_t i = 0; i < sample->classes.len; i++)
        for (size_t j = 0; j < sample->classes.at[i].size; j++) {
            Candidate *candidate = &sample->candidates.at[sample->classes.at[i].members[j]];
            candidate->classes[candidate->n_classes++] = i;
        }
}

/* An order that does not depend on the rows'. */
static int by_members(const void *left, const void *right)
{
    const ReadClass *one = left, *other = right;
    for (size_t i = 0; i < MIN(one->size, other->size); i++)
        if (one->members[i] != other->members[i])
            return COMPARE(one->members[i], other->members[i]);
    if (one->size != other->size)
        return COMPARE(one->size, other->size);
    for (size_t bin = 0; bin < LOAD_BINS; bin++)
        if (one->reads[bin] != other->reads[bin])
            return COMPARE(one->reads[bin], other->reads[bin]);
    return COMPARE(one->all_clones, other->all_clones);
}

/* Of one segment. */
typedef struct {
    SegmentSample *sample;
    uint32_t *class_of; /* by set number: the class + 1, or 0 */
    bool *noted;        /* by set number: it is among the calls */
    bool *listed;       /* by unit: it is a candidate */
} Counting;

static void count_read(const Counting *counting, const CalledRead *read, size_t index, unsigned bin,
                       double share)
{
    SegmentSample *sample = counting->sample;
    const AlleleSet *call = read->called[sample->segment];
    if (!call || call->locus != sample->locus)
        return;
    if (!counting->noted[call->number]) {
        counting->noted[call->number] = true;
        list_members(sample, counting->listed, call);
        for (size_t i = 0; i < call->size; i++)
            sample->called[call->members[i]] = true;
    }
    const AlleleSet *set = sample->segment == SEGMENT_V ? read->counted : call;
    sample->filtered |= read->excluded;
    if (read->excluded || !set || set->locus != sample->locus)
        return;
    if (!counting->class_of[set->number]) {
        vec_push(&sample->classes, (ReadClass){set});
        counting->class_of[set->number] = (uint32_t)sample->classes.len;
        list_members(sample, counting->listed, set);
    }
    ReadClass *class = &sample->classes.at[counting->class_of[set->number] - 1];
    class->reads[bin]++;
    class->clones[bin] += share;
    if (sample->segment == SEGMENT_D && read->representative && read->junction_length)
        vec_push(&class->junctions, (uint64_t)read->content << 32 | index);
}

void samples_take(const Catalogue *catalogue, ReadList reads, Locus locus, unsigned segments,
                  SegmentSample samples[N_SEGMENTS])
{
    Counting countings[N_SEGMENTS];
    for (size_t i = 0; i < N_SEGMENTS; i++) {
        samples[i] = (SegmentSample){catalogue, i, locus, reads,
                                     .called = xcalloc(catalogue->n_labels, sizeof(bool))};
        countings[i] = (Counting){&samples[i], xcalloc(catalogue->n_sets, sizeof(uint32_t)),
                                  xcalloc(catalogue->n_sets, sizeof(bool)),
                                  xcalloc(catalogue->n_labels, sizeof(bool))};
    }
    for (size_t at = 0; at < reads.len; at++) {
        /* Shares of a clone are rounded to this unit, so that their sum is exact in any order. */
        enum { WHOLE = 1 << 28 };
        const CalledRead *read = read_in(reads, at);
        uint32_t share = WHOLE / read->clone_reads;
        for (size_t i = 0; i < N_SEGMENTS; i++)
            if (segments >> i & 1)
                count_read(&countings[i], read, at, bin_of_read(read), (double)share / WHOLE);
    }
    for (size_t i = 0; i < N_SEGMENTS; i++) {
        SegmentSample *sample = &samples[i];
        uint32_t *candidate_of = sort_candidates(sample);
        for (size_t j = 0; j < sample->classes.len; j++)
            finish_class(sample, &sample->classes.at[j], candidate_of);
        sort_items(sample->classes.at, sample->classes.len, sizeof(ReadClass), by_members);
        index_classes(sample);
        free(candidate_of);
        free(countings[i].class_of);
        free(countings[i].noted);
        free(countings[i].listed);
    }
}

void segment_sample_free(SegmentSample *sample)
{
    for (size_t i = 0; i < sample->classes.len; i++)
        vec_free(&sample->classes.at[i].junctions);
    vec_free(&sample->classes);
    vec_free(&sample->candidates);
    free(sample->called);
    arena_free(&sample->arena);
}

bool class_has(const ReadClass *class, uint32_t candidate)
{
    for (size_t i = 0; i < class->size; i++)
        if (class->members[i] == candidate)
            return true;
    return false;
}
