/* Tables with one header line. */
#include "io/delimited_kernel.h"
#include "io/input.h"

static size_t read_header(Input *input, Str head)
{
    size_t end = str_find(head, '\n');
    input->separator = '\t';
    Str line = str_slice(head, 0, end);
    for (Str name; str_next(&line, '\t', &name);)
        vec_push(&input->names, str_keep(&input->arena, str_trim(name)));
    return end + 1;
}

static size_t whole_records(const Input *input, Str text)
{
    (void)input;
    const char *newline = memrchr(text.at, '\n', text.len);
    return newline ? (size_t)(newline - text.at) + 1 : 0;
}

static void split(const Input *input, Chunk *chunk)
{
    const char *text = chunk->text.at;
    vec_reserve(&chunk->marks, chunk->text.len + 64);
    vec_reserve(&chunk->line_ends, chunk->text.len);
    Delimiters found = {.marks = chunk->marks.at, .line_ends = chunk->line_ends.at};
    KERNEL_CALL(find_delimiters)(buf_view(&chunk->text), input->separator, &found);
    chunk->n_lines = found.n_lines;
    size_t width = input->names.len;
    for (uint32_t line = 0, mark = 0, start = 0; line < found.n_lines; line++) {
        uint32_t n_fields = found.line_ends[line] + 1 - mark;
        if (n_fields != width) {
            chunk_problem(chunk, line, "%u fields where the header has %zu", n_fields, width);
            return;
        }
        Str whole = {text + start, found.marks[found.line_ends[line]] - start};
        Str *fields =
            chunk_add_row(chunk, (Row){.text = whole, .line = line, .verbatim = true}, width);
        for (size_t i = 0; i < width; start = found.marks[mark++] + 1, i++)
            fields[i] = (Str){text + start, found.marks[mark] - start};
    }
}

const Format FORMAT_DELIMITED = {read_header, whole_records, split, false};
