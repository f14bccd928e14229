/* An unread stretch (seq/unread.h) has no length of its own. The V is found in the piece on one
 * side of it, and the piece on the other side is slid along that V. The stretch is then rewritten
 * with the length that fits, so that the later stages see an ordinary read with Ns. */
#include "seq/unread.h"
#include "align/workspace.h"

#include <math.h>

enum { MAX_UNREAD = 8 }; /* stretches of a read that are resized */

typedef struct {
    size_t start, end;
} UnreadRun;

/* The first run that ends after `from` and has bases on both sides; or else an empty one. */
static UnreadRun find_run(Str letters, size_t from)
{
    for (size_t end = from; end < letters.len;) {
        size_t start = end += str_find(str_slice(letters, end, letters.len), 'N');
        while (start > 0 && start < letters.len && letters.at[start - 1] == 'N')
            start--;
        while (end < letters.len && letters.at[end] == 'N')
            end++;
        if (end - start >= UNREAD_RUN && start > 0 && end < letters.len)
            return (UnreadRun){start, end};
    }
    return (UnreadRun){letters.len, letters.len};
}

int next_unread(const EncodedRead *read, int from)
{
    return (int)find_run((Str){read->letters, (size_t)read->len}, (size_t)from).start;
}

/* The piece with the V, and the other one, both on the genes' strand. */
typedef struct {
    const EncodedRead *own, *other;
    GeneSide side; /* of the own piece, where the stretch is */
    const BaseScores *scores;
} UnreadPieces;

/* The allele's bases between the own piece and that end of the core. */
static int bases_left(const UnreadPieces *pieces, const ScoredAllele *v)
{
    return pieces->side == END_5
               ? -v->path->blocks[0].diagonal
               : v->target->core_end - (pieces->own->len - path_last(v->path)->diagonal);
}

/* The score of the other piece's nearest bases, if the stretch has `len`. */
static float score_length(const UnreadPieces *pieces, const ScoredAllele *v, int len)
{
    int left = bases_left(pieces, v) - len, judged = MIN(left, ALIGN.unread.judged);
    if (left <= 0 || left > v->target->core_end || len < -ALIGN.unread.overlap)
        return -INFINITY;
    int next = v->target->core_end - left;
    AlignPath path = {1,
                      .blocks = {pieces->side == END_5
                                     ? (PathBlock){left - judged, left, pieces->other->len - left}
                                     : (PathBlock){next, next + judged, -next}}};
    MismatchCount counts = KERNEL_CALL(path_mismatches)(pieces->other, v->target, &path);
    return (float)(counts.compared - counts.mismatches) * pieces->scores->match +
           (float)counts.mismatches * pieces->scores->mismatch;
}

/* Below 0 if the pieces overlap. Where the other piece has nothing of the V, the stretch is made
 * long enough to hold the rest of it, and too long for a gap to bridge. */
static int best_length(const UnreadPieces *pieces, const GeneMatch *match, int given)
{
    const ScoredAllele *leader = match->alleles.at, *last = leader + match->alleles.len;
    while (leader->target != match->target)
        leader++;
    int room = bases_left(pieces, leader), len = given;
    float best = score_length(pieces, leader, given) + ALIGN.unread.as_given;
    for (int other = -ALIGN.unread.overlap; other < room; other++) {
        float score = score_length(pieces, leader, other);
        len = score > best ? other : len;
        best = MAX(best, score);
    }
    if (best < ALIGN.unread.level)
        return room > 0 ? MAX(given, room + 2 * BAND_SLACK) : given;

    /* Alleles that fit the own piece as well may have a CDR of another length in the stretch. */
    int chosen = len;
    for (const ScoredAllele *v = match->alleles.at; v < last; v++) {
        int same_end = len + bases_left(pieces, v) - room;
        float score = score_length(pieces, v, same_end) + v->score - leader->score;
        chosen = score > best ? same_end : chosen;
        best = MAX(best, score);
    }
    return chosen;
}

/* Replaces [start, end) of `text`, which may be the buffer's own, with `count` letters. */
static Str splice(Buf *buf, Str text, UnreadRun run, size_t count, char letter)
{
    if (text.at != buf->at) {
        buf->len = 0;
        buf_str(buf, text);
    }
    buf_room(buf, count);
    memmove(buf->at + run.start + count, buf->at + run.end, text.len - run.end);
    memset(buf->at + run.start, letter, count);
    buf->len = text.len - (run.end - run.start) + count;
    return buf_view(buf);
}

/* The pieces are [first, run.start) and [run.end, last). */
static int measure_run(const Aligner *aligner, Workspace *workspace, size_t first, UnreadRun run,
                       size_t last)
{
    const Rearrangement *found = &workspace->found;
    const size_t bounds[2][2] = {{first, run.start}, {run.end, last}};
    int given = (int)(run.end - run.start), len = given;
    float best = ALIGN.unread.least_v;
    for (int own = 0; own < 2 && best < ALIGN.unread.sure_v; own++) {
        load_window(workspace, bounds[own][0], bounds[own][1]);
        find_v(aligner, workspace);
        if (!found->v.target || found->v.score <= best)
            continue;
        best = found->v.score;
        Str other = str_slice(found->sequence, bounds[!own][0], bounds[!own][1]);
        if (found->reverse) {
            reverse_complement(other, workspace->other_reversed);
            other.at = workspace->other_reversed;
        }
        KERNEL_CALL(read_load)(&workspace->other, other);
        UnreadPieces pieces = {found->read, &workspace->other,
                               own == found->reverse ? END_3 : END_5,
                               &aligner->model.mutation[found->rate]};
        len = best_length(&pieces, &found->v, given);
    }
    return len;
}

/* Rewrites the run with `len` Ns, or takes the bases that overlap, and returns what it has become.
 */
static UnreadRun resize_run(Workspace *workspace, size_t first, UnreadRun run, size_t last, int len)
{
    Rearrangement *found = &workspace->found;
    size_t letters = (size_t)MAX(len, 0);
    run.end = MIN(run.end + (size_t)MAX(-len, 0), last);
    found->sequence = splice(&workspace->cleaned, found->sequence, run, letters, 'N');
    if (found->quality.len)
        found->quality =
            splice(&workspace->resized_quality, found->quality, run, letters, UNREAD_QUALITY);
    load_window(workspace, first, found->sequence.len);
    return (UnreadRun){run.start, run.start + letters};
}

/* The bases that the whole read's V has inserted, less those deleted, at the run. Its allele may be
 * another than either piece suggested, with a CDR of another length. */
static int gap_at_run(const Aligner *aligner, Workspace *workspace, UnreadRun run)
{
    const Rearrangement *found = &workspace->found;
    find_v(aligner, workspace);
    int64_t start =
        (int64_t)(found->reverse ? found->sequence.len - run.end : run.start) - found->offset;
    int64_t end = start + (int64_t)(run.end - run.start);
    int inserted = 0;
    for (int i = 1; found->v.target && i < found->v.path.n_blocks; i++) {
        const PathBlock *before = &found->v.path.blocks[i - 1], *after = before + 1;
        if (after->start + after->diagonal >= start - ALIGN.gap.least_flank &&
            before->end + before->diagonal <= end + ALIGN.gap.least_flank)
            inserted += after->diagonal - before->diagonal;
    }
    return inserted;
}

void resize_unread(const Aligner *aligner, Workspace *workspace)
{
    const Rearrangement *found = &workspace->found;
    size_t first = workspace->window_start, from = first;
    for (int count = 0; count < MAX_UNREAD; count++) {
        Str window = str_slice(found->sequence, 0, first + READ_WINDOW);
        UnreadRun run = find_run(window, from);
        if (run.start == run.end || run.start <= first)
            break;
        size_t last = find_run(window, run.end).start;
        run = resize_run(workspace, first, run, last,
                         measure_run(aligner, workspace, first, run, last));
        int len = (int)(run.end - run.start),
            inserted = len ? gap_at_run(aligner, workspace, run) : 0;
        if (inserted && inserted <= len)
            run = resize_run(workspace, first, run, run.end, len - inserted);
        from = run.end;
    }
}
