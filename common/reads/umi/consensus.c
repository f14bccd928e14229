/* The first read is the model that the others are lined up on. An indel or end that most of them
 * have against it is put into it, and then each column is voted on. A base's quality is the lead of
 * its weight over the next base's. */
#include "reads/umi/copies.h"

static void note_edit(ConsensusWork *work, const CopyRead *read, CopyBlock before, CopyBlock after)
{
    ModelEdit edit = {before.in_model + before.length, 0,
                      str_slice(read->called.bases, before.in_read + before.length, after.in_read),
                      read->count};
    edit.removed = after.in_model - edit.start;
    if (edit.removed || edit.added.len)
        vec_push(&work->edits, edit);
}

static void note_edits(ConsensusWork *work, const CopyRead *model, const CopyRead *read,
                       const CopyAlignment *alignment)
{
    CopyBlock before = {0};
    for (size_t i = 0; i < alignment->n_blocks; before = alignment->blocks[i++])
        note_edit(work, read, before, alignment->blocks[i]);
    note_edit(work, read, before, (CopyBlock){read->called.bases.len, model->called.bases.len});
}

/* Returns how many reads had a say in the edits: those without an unread run. */
static uint64_t vote(ConsensusWork *work, const CopyRead *model, const CopyRead *reads,
                     size_t count)
{
    size_t length = model->called.bases.len, stride = length + READ_SLACK;
    vec_reserve(&work->weights, 4 * stride);
    uint16_t *weights = memset(work->weights.at, 0, 4 * stride * sizeof *weights);
    BaseVotes votes = {{weights, weights + stride, weights + 2 * stride, weights + 3 * stride}};
    int usual_phred = model->called.quality.len ? 0 : phred_of(usual_quality());
    uint64_t all = 0, whole = 0;
    work->edits.len = 0;
    for (const CopyRead *read = reads; read < reads + count; read++) {
        CopyAlignment alignment = {1, {{0, 0, length}}};
        if (read != model && !align_copy(model, read, &alignment))
            continue;
        for (const CopyBlock *block = alignment.blocks;
             block < alignment.blocks + alignment.n_blocks; block++) {
            CalledBases part =
                slice_read(read->called, block->in_read, block->in_read + block->length);
            KERNEL_CALL(votes_add)(&votes, block->in_model, part, usual_phred, read->count);
        }
        all += read->count;
        if (!model->unread_end && !read->unread_end) {
            whole += read->count;
            note_edits(work, model, read, &alignment);
        }
    }
    KERNEL_CALL(votes_call)
    (&votes, length, all > 1 ? READS.best_molecule : READS.best_read,
     buf_room(&work->bases, length), buf_room(&work->quality, length));
    return whole;
}

static int compare_edits(const void *one, const void *other)
{
    const ModelEdit *a = one, *b = other;
    return a->start != b->start       ? COMPARE(a->start, b->start)
           : a->removed != b->removed ? COMPARE(a->removed, b->removed)
                                      : str_compare(a->added, b->added);
}

static void sum_equal_edits(ConsensusWork *work)
{
    ModelEdit *edits = work->edits.at;
    sort_items(edits, work->edits.len, sizeof *edits, compare_edits);
    size_t kept = 0;
    for (size_t i = 0; i < work->edits.len; i++) {
        if (kept && !compare_edits(&edits[kept - 1], &edits[i]))
            edits[kept - 1].reads += edits[i].reads;
        else
            edits[kept++] = edits[i];
    }
    work->edits.len = kept;
}

/* Makes work->model of the consensus so far and the edits of most reads; false if there are none.
 * Where just half have an indel, the base beside it is in doubt. */
static bool edit_model(ConsensusWork *work, size_t length, uint64_t voters)
{
    sum_equal_edits(work);
    Str bases = {work->bases.at, length};
    size_t done = 0, made = 0;
    work->model.len = 0;
    for (const ModelEdit *edit = work->edits.at; edit < work->edits.at + work->edits.len; edit++) {
        if (2 * edit->reads == voters && edit->start > 0 && edit->start + edit->removed < length)
            work->quality.at[edit->start] = PHRED_OFFSET + EVEN_ODDS;
        if (2 * edit->reads > voters && edit->start >= done) {
            buf_str(&work->model, str_slice(bases, done, edit->start));
            buf_str(&work->model, edit->added);
            done = edit->start + edit->removed;
            made++;
        }
    }
    if (made)
        buf_str(&work->model, str_slice(bases, done, length));
    return made > 0;
}

CalledBases consensus_call(ConsensusWork *work, const CopyRead *reads, size_t count)
{
    size_t length = reads->called.bases.len;
    uint64_t voters = vote(work, reads, reads, count);
    if (work->edits.len && edit_model(work, length, voters)) {
        length = work->model.len;
        vote(work, &(CopyRead){{buf_view(&work->model)}}, reads, count);
    }
    /* Bases that may be a primer's (layout/trim.c) are no surer for being read often. */
    Str own = reads->called.quality;
    for (size_t i = 0; i < MIN(own.len, length) && own.at[i] == DOUBTFUL_QUALITY; i++)
        work->quality.at[i] = DOUBTFUL_QUALITY;
    for (size_t i = 1; i <= MIN(own.len, length) && own.at[own.len - i] == DOUBTFUL_QUALITY; i++)
        work->quality.at[length - i] = DOUBTFUL_QUALITY;
    return (CalledBases){{work->bases.at, length}, {work->quality.at, own.len ? length : 0}};
}

bool close_unread(ConsensusWork *work, const CopyRead *model, CalledBases *molecule)
{
    char *bases = work->bases.at, *quality = work->quality.at;
    size_t length = model->called.bases.len, start = model->unread_start;
    Str placed = find_rearrangement(&work->aligning, (Str){bases, length})->sequence;
    /* The aligner took out the run and the bases that both mates have, or else there is a gap. */
    size_t end = start + length - MIN(placed.len, length), shared = end - model->unread_end;
    if (end < model->unread_end || shared > start || end >= length ||
        !str_equal(str_slice(placed, start, placed.len), (Str){bases + end, length - end}))
        return false;
    for (size_t i = start - shared, j = model->unread_end; i < start; i++, j++) {
        if (quality[j] > quality[i]) {
            bases[i] = bases[j];
            quality[i] = quality[j];
        }
    }
    memmove(bases + start, bases + end, length - end);
    memmove(quality + start, quality + end, length - end);
    *molecule = slice_read(*molecule, 0, placed.len);
    return true;
}

void consensus_work_free(ConsensusWork *work)
{
    vec_free(&work->weights);
    vec_free(&work->edits);
    if (work->aligning)
        workspace_free(work->aligning);
    buf_free(&work->model);
    buf_free(&work->bases);
    buf_free(&work->quality);
}
