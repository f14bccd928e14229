/* Finds a read's V and J, and decides which of them chance does not explain. */
#include "align/workspace.h"
#include "seq/imgt.h"

#include <math.h>

/* Takes the guide's strand. Each pass looks between the k-mers of the passes before it. */
static Guide find_guide(const Aligner *aligner, Workspace *workspace, char segment)
{
    static const int FIRST[GUIDE_STEP] = {0, 4, 2, 6, 1, 5, 3, 7};
    for (int pass = 0; pass < 2 * GUIDE_STEP; pass++) {
        const EncodedRead *read = window_strand(workspace, pass % 2);
        /* The middle of a read is the likeliest to be V, so the search starts there and wraps. */
        int first = FIRST[pass / 2],
            middle = first + (pass < 2 ? read->len / (3 * GUIDE_STEP) * GUIDE_STEP : 0);
        Guide guide = KERNEL_CALL(guide_find)(&aligner->index, read, middle, read->len, segment);
        if (!guide.target && middle > first)
            guide = KERNEL_CALL(guide_find)(&aligner->index, read, first, middle + SEED_LEN - 1,
                                            segment);
        if (guide.target) {
            take_strand(workspace, pass % 2);
            return guide;
        }
    }
    return (Guide){0};
}

Guide best_guide(const Aligner *aligner, Workspace *workspace, bool *reverse)
{
    Guide guides[2];
    for (int strand = 0; strand < 2; strand++)
        guides[strand] = KERNEL_CALL(guide_best)(&aligner->index, window_strand(workspace, strand),
                                                 0, workspace->forward.len);
    *reverse = guides[1].surplus > guides[0].surplus;
    return guides[*reverse];
}

/* Between the CDRs a guide shows neither end, since the read's own may have other lengths. */
static Guide guide_outside_cdrs(const Aligner *aligner, const EncodedRead *read, Guide guide)
{
    int end = guide.target->core_end, fwr3 = end - (IMGT_FWR3_END - IMGT_CDR2_END) + 3;
    if (guide.position < IMGT_FWR1_END || guide.position >= fwr3)
        return guide;
    Guide later = KERNEL_CALL(guide_find)(&aligner->index, read, guide.diagonal + fwr3,
                                          MIN(guide.diagonal + end, read->len), 'V');
    return later.target && v_locus(later.target) == v_locus(guide.target) ? later : guide;
}

/* Returns the best allele's matches less its mismatches. */
static int search_v(const Aligner *aligner, Workspace *workspace, Guide guide)
{
    Rearrangement *found = &workspace->found;
    MismatchCount counts = KERNEL_CALL(v_search)(&aligner->index, &aligner->model, found->read,
                                                 guide, &workspace->room, &found->v);
    choose_v(aligner, found, counts);
    return counts.compared - 2 * counts.mismatches;
}

void choose_v(const Aligner *aligner, Rearrangement *found, MismatchCount counts)
{
    found->rate = model_rate(counts.mismatches, counts.compared);
    KERNEL_CALL(match_choose)
    (found->read, found->read->len, &aligner->model, found->rate, &found->v);
}

/* The first guide may be of another locus or a fragment, or due to chance. A V that fits poorly is
 * therefore held against the best guide of all. */
void find_v(const Aligner *aligner, Workspace *workspace)
{
    Rearrangement *found = &workspace->found;
    found->v.target = found->j.target = NULL;
    Guide guide = find_guide(aligner, workspace, 0);
    workspace->has_guide = guide.target != NULL;
    if (!guide.target)
        return;
    if (guide.target->allele->segment != 'V')
        guide = find_guide(aligner, workspace, 'V');
    int surplus = 0;
    if (guide.target) {
        guide = guide_outside_cdrs(aligner, found->read, guide);
        surplus = search_v(aligner, workspace, guide);
        int overlap = MIN(guide.target->core_end, found->read->len - guide.diagonal) -
                      MAX(-guide.diagonal, 0);
        if (surplus >= ALIGN.v.sure_surplus &&
            (float)surplus >= ALIGN.v.sure_share * (float)overlap)
            return;
    }
    bool first_strand = found->reverse, strand;
    Guide best = best_guide(aligner, workspace, &strand);
    if (!best.target)
        return;
    take_strand(workspace, strand);
    if (search_v(aligner, workspace, best) < surplus && guide.target) {
        take_strand(workspace, first_strand);
        search_v(aligner, workspace, guide);
    }
}

static void find_j(const Aligner *aligner, Workspace *workspace, const JQuery *query, int limit)
{
    Rearrangement *found = &workspace->found;
    KERNEL_CALL(j_search)
    (&aligner->index, &aligner->model, found->read, query, &workspace->room, &found->j);
    KERNEL_CALL(match_choose)(found->read, limit, &aligner->model, query->rate, &found->j);
}

/* Whether part of a second V lies before the J, as when two molecules are joined. */
static bool is_of_another_v(const Aligner *aligner, Workspace *workspace)
{
    const Rearrangement *found = &workspace->found;
    int start = found->v.target->end + path_last(&found->v.path)->diagonal;
    int end = path_read_start(&found->j.path);
    return end - path_read_end(&found->v.path) > ALIGN.j.usual_distance &&
           KERNEL_CALL(guide_best)(&aligner->index, found->read, start, end).surplus >=
               ALIGN.v.fragment_surplus;
}

static int hint_at_j(const Aligner *aligner, const EncodedRead *read, const JQuery *query)
{
    int end = MIN(query->last + ALIGN.j.anchor_reach, read->len);
    for (int first = query->first; first < query->first + GUIDE_STEP; first += GUIDE_STEP / 2) {
        Guide guide = KERNEL_CALL(guide_find)(&aligner->index, read, first, end, 'J');
        int core = guide.target ? guide.diagonal + guide.target->core_start : 0;
        if (core >= query->first && core <= query->last)
            return core;
    }
    return 0;
}

/* Finds the best J whose core starts from `first` to `last` bases after the V's core. Returns its
 * score less the log of the trials. */
static float find_partner(const Aligner *aligner, Workspace *workspace, int rate, int first,
                          int last)
{
    Rearrangement *found = &workspace->found;
    const GeneMatch *j = &found->j;
    Locus locus = v_locus(found->v.target);
    int v_end = path_read_end(&found->v.path);
    JQuery query = {locus, v_end + first, MIN(v_end + last, found->read->len + ALIGN.j.overhang),
                    rate};
    query.hint = hint_at_j(aligner, found->read, &query);
    find_j(aligner, workspace, &query, v_end);
    if (!j->target || is_of_another_v(aligner, workspace))
        return -INFINITY;
    int distance = path_read_start(&j->path) - v_end;
    if (distance < 0 || distance > last + 2 * BAND_SLACK)
        return -INFINITY;
    bool usual =
        distance <= ALIGN.j.usual_distance && path_last(&j->path)->end > j->target->core_start;
    return j->score - logf(usual ? ALIGN.level.usual_places : ALIGN.level.other_places) -
           aligner->log_j_genes[locus];
}

enum { NEAR_J = J_STRETCH, FAR_J = MAX_JUNCTION - 2 * BAND_SLACK };

/* The rearranged J is the first after the V. In genomic DNA the next, unmutated one may score
 * higher, so a J far off is looked for only if none is near. One at the end of the near stretch may
 * be a shifted match of a J just beyond it, and is looked for again with room on both sides. */
static float find_first_j(const Aligner *aligner, Workspace *workspace)
{
    const Rearrangement *found = &workspace->found;
    float near = find_partner(aligner, workspace, found->rate, ALIGN.j.min_distance, NEAR_J);
    if (near < ALIGN.level.partner)
        return find_partner(aligner, workspace, found->rate, NEAR_J + 1, FAR_J);
    int distance = path_read_start(&found->j.path) - path_read_end(&found->v.path);
    if (distance < NEAR_J - BAND_SLACK)
        return near;
    return find_partner(aligner, workspace, found->rate, distance - 2 * BAND_SLACK,
                        distance + 2 * BAND_SLACK);
}

void find_v_and_j(const Aligner *aligner, Workspace *workspace)
{
    Rearrangement *found = &workspace->found;
    find_v(aligner, workspace);
    if (!found->v.target)
        return;
    float trials = 2 * (float)found->sequence.len * (float)aligner->index.v_clusters.len;
    float level = found->v.score - logf(trials);
    float j_level = level >= ALIGN.level.weak_v ? find_first_j(aligner, workspace) : -INFINITY;
    if (j_level >= ALIGN.level.partner)
        level += j_level;
    else
        found->j.target = NULL;
    if (level < ALIGN.level.alone)
        found->v.target = found->j.target = NULL;
}

void find_j_alone(const Aligner *aligner, Workspace *workspace)
{
    Rearrangement *found = &workspace->found;
    Guide guide = workspace->has_guide ? find_guide(aligner, workspace, 'J') : (Guide){0};
    found->rate = ALIGN.rate.unknown;
    if (!guide.target)
        return;
    int core = guide.diagonal + guide.target->core_start;
    JQuery query = {v_locus(guide.target), MAX(core - J_STRETCH / 2, 0),
                    MIN(core + J_STRETCH / 2, found->read->len) - 1, found->rate};
    find_j(aligner, workspace, &query, 0);
    float trials = 2 * (float)found->sequence.len * (float)aligner->index.j_clusters.len;
    if (found->j.score - logf(trials) < ALIGN.level.alone)
        found->j.target = NULL;
}

bool has_remote_j(const Aligner *aligner, Workspace *workspace)
{
    float level = find_partner(aligner, workspace, ALIGN.rate.unknown, FAR_J + 1, READ_WINDOW);
    workspace->found.j.target = NULL;
    return level >= ALIGN.level.alone;
}

/* [start, end) is of found.read. */
static Locus locus_of_v_in(const Aligner *aligner, Workspace *workspace, int start, int end)
{
    int len = workspace->forward.len;
    for (int turned = 0; turned < 2 && end - start >= ALIGN.v.second_v_room; turned++) {
        const EncodedRead *read = window_strand(workspace, workspace->found.reverse != turned);
        int from = turned ? len - end : start, to = from + end - start;
        if (!KERNEL_CALL(guide_find)(&aligner->index, read, from, to, 'V').target)
            continue;
        Guide guide = KERNEL_CALL(guide_best)(&aligner->index, read, from, to);
        if (guide.surplus >= ALIGN.v.sure_surplus)
            return guide.target->allele->locus;
    }
    return LOCUS_ANY;
}

Locus find_second_v(const Aligner *aligner, Workspace *workspace, size_t stretch[2])
{
    const Rearrangement *found = &workspace->found;
    int len = found->read->len;
    const int flanks[N_ENDS][2] = {
        {0, path_read_start(&found->v.path)},
        {path_read_end(found->j.target ? &found->j.path : &found->v.path), len}};
    for (int side = 0; side < N_ENDS; side++) {
        int start = flanks[side][0], end = flanks[side][1];
        Locus locus = locus_of_v_in(aligner, workspace, start, end);
        stretch[0] = workspace->window_start + (size_t)(found->reverse ? len - end : start);
        stretch[1] = stretch[0] + (size_t)(end - start);
        if (locus != LOCUS_ANY)
            return locus;
    }
    return LOCUS_ANY;
}
