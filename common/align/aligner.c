/* The aligner.
 *
 * Model. A read is a V allele, a junction and a J allele, between flanks of random bases. It has
 * one mutation rate r. Germline base g becomes b with the chance m(b | g, r) that follows from r
 * and the hot-spot model (compare/model.c), and gaps have affine costs. Against random bases, the
 * odds of a read with the alleles V, D and J are
 *
 *     P(V) P(D) P(J)  x  product over the cores of V and J of 4 m(b | g, r)  x  exp(-gap costs)
 *     x  sum over trimmings and N lengths of
 *            P(trimmings) P(lengths)  x  product of m(b | g, r) / n(b)
 *
 * The cores are what trimming spares: the V up to its Cys, and the J from its Trp or Phe. The last
 * product is over the junction's germline bases, and n(b) is the share of b among N bases
 * (model/recombination.h). Bases that are not evidence are left out of the V's product.
 *
 * Stages, which maximise these odds one part at a time:
 *   1. window.c           cleans the letters, and chooses a window of a long read.
 *   2. unread.c           gives an unread stretch the length that the V needs.
 *   3. locate.c           finds the V and r, then the J, and keeps those that beat chance.
 *   4. constant_kernel.c  finds the constant gene.
 *   5. evidence.c         masks primers and poor bases; the V allele is chosen again without them.
 *   6. chimera_kernel.c   weighs a crossover of two V genes against one.
 *   7. junction/          finds the D, by the forward algorithm, and the ends of V, D and J.
 *   8. compare/match.h    lists the alleles that the read cannot tell apart.
 *
 * parameters.h has the tuned values, and the folders have the rest:
 *   compare/   a read beside one allele: their encodings, the scores and the gapped alignment
 *   search/    from a read to the few V and J alleles worth comparing; start at search.h
 *   survey/    what a library's first rows tell of its primers and of the germline set's fit
 *   table/     from a table of reads to AIRR rows; annotation.c is vdjalign's way in */
#include "align/workspace.h"
#include "model/errors.h"

#include <math.h>

const char AMINO_ACID_SEQUENCE[] = "the sequence is of amino acids";

Aligner *aligner_new(const Germline *germline)
{
    Aligner *aligner = xcalloc(1, sizeof *aligner);
    model_init(&aligner->model);
    gene_index_build(&aligner->index, germline, &aligner->arena);
    for (Locus locus = 0; locus < N_LOCI; locus++) {
        d_panel_build(&aligner->d_panels[locus], germline_select(germline, 'D', locus),
                      &aligner->model, &aligner->arena);
        aligner->constant_genes[locus] = germline_select(germline, 'C', locus);
        int genes = 1;
        for (size_t i = 0; i < aligner->index.j_clusters.len; i++)
            genes += v_locus(aligner->index.j_clusters.at[i].members) == locus;
        aligner->log_j_genes[locus] = logf((float)genes);
    }
    return aligner;
}

void aligner_free(Aligner *aligner)
{
    gene_index_free(&aligner->index);
    arena_free(&aligner->arena);
    free(aligner);
}

Workspace *workspace_new(void)
{
    Workspace *workspace = xcalloc_aligned(1, sizeof *workspace);
    read_init(&workspace->forward);
    read_init(&workspace->backward);
    read_init(&workspace->other);
    for (int letter = 0; letter < 256; letter++)
        workspace->errors[letter] = (uint32_t)(ERROR_UNITS * error_chance((char)letter));
    return workspace;
}

void workspace_free(Workspace *workspace)
{
    Rearrangement *found = &workspace->found;
    vec_free(&found->v.alleles);
    vec_free(&found->j.alleles);
    vec_free(&found->v_calls);
    vec_free(&found->j_calls);
    vec_free(&found->d.calls);
    vec_free(&found->d.lanes);
    vec_free(&found->d.weights);
    vec_free(&found->c.calls);
    vec_free(&workspace->room.scan.rows);
    vec_free(&workspace->room.fitted);
    buf_free(&workspace->cleaned);
    buf_free(&workspace->resized_quality);
    free(workspace);
}

/* Of two chains in one read, as in an scFv, the one with a D is kept. */
static void find_chain(const Aligner *aligner, Workspace *workspace)
{
    Rearrangement *found = &workspace->found;
    find_v_and_j(aligner, workspace);
    if (!found->v.target)
        return;
    size_t stretch[2], start = workspace->window_start, len = (size_t)workspace->forward.len;
    Locus first = found->v.target->allele->locus;
    found->second_locus = find_second_v(aligner, workspace, stretch);
    if (locus_has_d(first) || !locus_has_d(found->second_locus))
        return;
    load_window(workspace, stretch[0], stretch[1]);
    find_v_and_j(aligner, workspace);
    if (found->j.target) {
        found->second_locus = first;
        return;
    }
    load_window(workspace, start, start + len);
    find_v_and_j(aligner, workspace);
}

/* T-cell receptors do not hypermutate, so such a read is of a gene that the set lacks. */
static bool is_distant_t_cell(const EncodedRead *read, const GeneMatch *match)
{
    if (!match->target || !locus_of_t_cells(match->target->allele->locus))
        return false;
    MismatchCount counts = KERNEL_CALL(path_mismatches)(read, match->target, &match->path);
    return (float)counts.mismatches >
           ALIGN.t_cell.share * (float)counts.compared + (float)ALIGN.t_cell.errors;
}

static bool stops_short(const Rearrangement *found)
{
    const GeneMatch *v = &found->v, *j = &found->j;
    return v->target->anchor > path_last(&v->path)->end + ALIGN.j.anchor_reach ||
           j->target->core_start < j->path.blocks[0].start - ALIGN.j.anchor_reach;
}

/* An unread stretch after the Cys hides the junction's length, or else ends the J. */
static void heed_unread(Rearrangement *found)
{
    GeneMatch *j = &found->j;
    int unread = next_unread(found->read, path_read_end(&found->v.path) - 1);
    if (unread == found->read->len)
        return;
    int anchor_end = path_locate(&j->path, j->target->core_start) + 3;
    found->junction_unread = unread < MAX(anchor_end, path_read_start(&j->path) + 1);
    if (!found->junction_unread)
        path_cut_read(&j->path, 0, unread);
}

/* Sets the junction, or says why there is none. */
static const char *locate_junction(const Aligner *aligner, Workspace *workspace)
{
    Rearrangement *found = &workspace->found;
    const GeneMatch *v = &found->v, *j = &found->j;
    if (!found->sequence.len)
        return "empty sequence";
    if (!v->target)
        return j->target ? "no V gene" : "no V or J gene";
    if (!j->target)
        return has_remote_j(aligner, workspace) ? "the junction is too long" : "no J gene";
    heed_unread(found);
    if (found->junction_unread)
        return "part of the junction was not read";
    if (v->target->anchor == NO_ANCHOR || j->target->anchor == NO_ANCHOR)
        return "the V or J gene lacks its CDR3 anchor";
    if (stops_short(found))
        return "the V or J alignment stops short of the junction";
    int start = path_locate(&v->path, v->target->anchor);
    int end = path_locate(&j->path, j->target->anchor) + 3;
    if (start < 0 || end > found->read->len || end - start < 6)
        return "the read lacks an end of the junction";
    found->junction_start = start;
    found->junction_end = end;
    return NULL;
}

static void find_constant(const Aligner *aligner, Rearrangement *found)
{
    const GeneMatch *j = &found->j, *last = j->target ? j : &found->v;
    int splice = j->target ? j->target->end + path_last(&j->path)->diagonal : found->read->len;
    KERNEL_CALL(constant_find)
    (aligner->constant_genes[last->target->allele->locus], found->read, splice,
     path_read_end(&last->path), &found->c);
}

static void clear_result(Rearrangement *found)
{
    found->v.target = found->j.target = NULL;
    found->v_calls.len = found->d.calls.len = found->j_calls.len = found->c.calls.len = 0;
    found->junction_start = found->junction_end = 0;
    found->junction_unread = found->mostly_masked = found->chimeric = false;
    found->crossover.target = NULL;
    found->second_locus = LOCUS_ANY;
    found->primer_lengths[END_5] = found->primer_lengths[END_3] = 0;
    found->v_errors = NAN;
}

const Rearrangement *align_query(const Aligner *aligner, Workspace *workspace,
                                 const AlignQuery *query, AlignDepth depth)
{
    Rearrangement *found = &workspace->found;
    clear_result(found);
    bool nucleotides = load_sequence(aligner, workspace, query->sequence);
    found->quality = query->quality.len == found->sequence.len ? query->quality : STR("");
    if (!nucleotides) {
        found->failure = AMINO_ACID_SEQUENCE;
        return found;
    }
    resize_unread(aligner, workspace);

    find_chain(aligner, workspace);
    if (!found->v.target)
        find_j_alone(aligner, workspace);
    mask_non_evidence(aligner, workspace, query);
    if (found->v.target || found->j.target)
        find_constant(aligner, found);

    if (query->sure_calls && is_distant_t_cell(found->read, &found->v)) {
        found->failure = "far from every T-cell V gene of the set";
        found->v.target = NULL;
        if (is_distant_t_cell(found->read, &found->j))
            found->j.target = NULL;
    } else {
        found->failure = locate_junction(aligner, workspace);
    }
    if (found->v.target && query->fits)
        found->crossover = KERNEL_CALL(find_crossover)(
            aligner, found, query->fits[found->v.target->allele->locus], &workspace->room.scan);
    found->chimeric = found->crossover.target != NULL;
    if (depth == ALIGN_JUNCTION || (!found->v.target && !found->j.target))
        return found;

    GeneMatch *v = &found->v, *j = &found->j;
    JunctionQuery junction = {&aligner->model, NULL, found->read, found->rate};
    if (j->target && !found->junction_unread && !(v->target && stops_short(found)))
        junction.panel = &aligner->d_panels[j->target->allele->locus];
    junction_divide(&junction, v, &found->d, j);
    if (v->target)
        KERNEL_CALL(match_calls)(found->read, v, depth == ALIGN_ALL_TIES, &found->v_calls);
    if (j->target)
        KERNEL_CALL(match_calls)(found->read, j, true, &found->j_calls);
    if (found->v.target && found->quality.len)
        found->v_errors = expected_v_errors(workspace);
    return found;
}
