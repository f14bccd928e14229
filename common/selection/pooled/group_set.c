/* The evidence of each group and subject, which moves to $TMPDIR when it grows too large. */
#include "selection/pooled/evidence.h"

uint32_t group_set_subject(GroupSet *set, Str group, Str name)
{
    Str key = group;
    if (name.len) {
        set->key.len = 0;
        buf_str(&set->key, group);
        buf_str(&set->key, name);
        key = buf_view(&set->key);
    }
    uint32_t number = dict_add(&set->keys, key);
    if (number == set->subjects.len) {
        Str kept = set->keys.keys.at[number];
        vec_push(&set->subjects, (SubjectEvidence){str_slice(kept, 0, group.len),
                                                   str_slice(kept, group.len, kept.len)});
    }
    return number;
}

/* Within a group, subjects without a sequence come last. */
static int by_group_and_name(const void *left, const void *right)
{
    const SubjectEvidence *a = left, *b = right;
    int order = str_compare(a->group, b->group);
    order = order ? order : COMPARE(a->evidence.sequences == 0, b->evidence.sequences == 0);
    return order ? order : str_compare(a->name, b->name);
}

void group_set_finish(GroupSet *set)
{
    sort_items(set->subjects.at, set->subjects.len, sizeof(SubjectEvidence), by_group_and_name);
    for (size_t i = 0; i < set->subjects.len; i++) {
        SubjectEvidence *subject = &set->subjects.at[i];
        if (i == 0 || !str_equal(subject[-1].group, subject->group))
            vec_push(&set->groups, (SelectionGroup){subject->group, subject, 0});
        SelectionGroup *group = &set->groups.at[set->groups.len - 1];
        group->n_subjects += subject->evidence.sequences > 0;
        set->most_subjects = MAX(set->most_subjects, group->n_subjects);
    }
}

void group_set_free(GroupSet *set)
{
    for (size_t i = 0; i < set->subjects.len; i++)
        evidence_free(&set->subjects.at[i].evidence);
    vec_free(&set->subjects);
    vec_free(&set->groups);
    dict_free(&set->keys);
    buf_free(&set->key);
    spool_free(&set->spool);
}

/* A spilled piece starts with this, and its three arrays follow. */
typedef struct {
    uint64_t previous;           /* as SubjectEvidence.spilled */
    size_t classes, bins, genes; /* how many */
} Piece;

#define BYTES_OF(items, count) ((Str){(const char *)(items), (count) * sizeof *(items)})

static size_t bytes_of(Piece piece)
{
    return (piece.classes + piece.genes) * sizeof(KeySum) + piece.bins * sizeof(LogitBin);
}

void group_set_spill(GroupSet *set, size_t additions)
{
    enum { MAX_HELD_BYTES = 16 << 20, LEAST_ADDITIONS = 8192, SUBJECTS_PER_ADDITION = 8 };
    size_t count = set->subjects.len, held = 0;
    set->additions += additions;
    if (set->additions < LEAST_ADDITIONS + count / SUBJECTS_PER_ADDITION)
        return;
    set->additions = 0;
    for (size_t i = 0; i < count; i++) {
        const GroupEvidence *its = &set->subjects.at[i].evidence;
        held += bytes_of((Piece){0, its->classes.cap, its->bins.cap, its->genes.cap});
    }
    for (size_t i = 0; held > MAX_HELD_BYTES && i < count; i++) {
        SubjectEvidence *subject = &set->subjects.at[i];
        GroupEvidence *its = &subject->evidence;
        Piece piece = {subject->spilled, its->classes.len, its->bins.len, its->genes.len};
        if (bytes_of(piece) == 0)
            continue;
        set->key.len = 0;
        buf_str(&set->key, BYTES_OF(&piece, 1));
        buf_str(&set->key, BYTES_OF(its->classes.at, piece.classes));
        buf_str(&set->key, BYTES_OF(its->genes.at, piece.genes));
        buf_str(&set->key, BYTES_OF(its->bins.at, piece.bins));
        subject->spilled = 1 + spool_add(&set->spool, buf_view(&set->key));
        evidence_free(its);
    }
}

void group_set_fetch(const GroupSet *set, SubjectEvidence *subject)
{
    for (Piece piece; subject->spilled; subject->spilled = piece.previous) {
        spool_fetch(&set->spool, subject->spilled - 1, sizeof piece, (char *)&piece);
        KeySum *classes = xmalloc(bytes_of(piece), 1), *genes = classes + piece.classes;
        spool_fetch(&set->spool, subject->spilled - 1 + sizeof piece, bytes_of(piece),
                    (char *)classes);
        evidence_merge(&subject->evidence,
                       &(GroupEvidence){.classes = {classes, piece.classes},
                                        .genes = {genes, piece.genes},
                                        .bins = {(LogitBin *)(genes + piece.genes), piece.bins}});
        free(classes);
    }
}
