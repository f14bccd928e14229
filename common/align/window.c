/* From a sequence as given to the strands of the window that is searched. */
#include "align/workspace.h"

/* Without gaps and spaces, with T for U, and with N for anything that is no IUPAC letter. */
static Str clean(Str sequence, Buf *cleaned)
{
    cleaned->len = 0;
    char *out = buf_room(cleaned, sequence.len);
    for (const char *letter = sequence.at; letter < sequence.at + sequence.len; letter++)
        if (!is_gap(*letter) && !ascii_space(*letter))
            out[cleaned->len++] = IUPAC_LETTERS[base_set(*letter) ? base_set(*letter) : 15];
    return buf_view(cleaned);
}

/* Seven tenths of a protein are of other letters than the plain bases and N. */
static bool is_protein(Str sequence)
{
    size_t letters = 0, others = 0;
    for (size_t i = 0; i < sequence.len; i++) {
        letters += ascii_letter(sequence.at[i]);
        others += ascii_letter(sequence.at[i]) && !strchr("ACGTUN", ascii_upper(sequence.at[i]));
    }
    return 5 * others > 2 * letters;
}

/* The start of a window centred on the V that fits best. */
static size_t choose_window(const Aligner *aligner, Workspace *workspace, size_t len)
{
    size_t best = 0;
    int most = 0;
    for (size_t start = 0; start < len; start += READ_WINDOW - MAX_TARGET) {
        bool reverse;
        load_window(workspace, start, len);
        Guide guide = best_guide(aligner, workspace, &reverse);
        int at = guide.diagonal + guide.position;
        if (guide.surplus > most) {
            most = guide.surplus;
            best = start + (size_t)(reverse ? workspace->forward.len - at : at);
        }
    }
    return MIN(best - MIN(best, READ_WINDOW / 2), len - READ_WINDOW);
}

bool load_window(Workspace *workspace, size_t start, size_t end)
{
    Str window = str_slice(workspace->found.sequence, start, MIN(end, start + READ_WINDOW));
    bool plain = KERNEL_CALL(read_load)(&workspace->forward, window);
    workspace->window_start = start;
    workspace->has_backward = false;
    workspace->room.scan.panel = NULL;
    take_strand(workspace, false);
    return plain;
}

bool load_sequence(const Aligner *aligner, Workspace *workspace, Str sequence)
{
    workspace->found.sequence = sequence;
    if (load_window(workspace, 0, sequence.len) && sequence.len <= READ_WINDOW)
        return true;
    if (is_protein(sequence))
        return false;
    sequence = workspace->found.sequence = clean(sequence, &workspace->cleaned);
    size_t start = sequence.len > READ_WINDOW ? choose_window(aligner, workspace, sequence.len) : 0;
    load_window(workspace, start, sequence.len);
    return true;
}

const EncodedRead *window_strand(Workspace *workspace, bool reverse)
{
    if (!reverse)
        return &workspace->forward;
    if (!workspace->has_backward) {
        Str window = {workspace->forward.letters, (size_t)workspace->forward.len};
        reverse_complement(window, workspace->reversed);
        KERNEL_CALL(read_load)(&workspace->backward, (Str){workspace->reversed, window.len});
        workspace->has_backward = true;
    }
    return &workspace->backward;
}

void take_strand(Workspace *workspace, bool reverse)
{
    Rearrangement *found = &workspace->found;
    size_t after = found->sequence.len - workspace->window_start - (size_t)workspace->forward.len;
    found->reverse = reverse;
    found->read = window_strand(workspace, reverse);
    found->offset = (int64_t)(reverse ? after : workspace->window_start);
}
