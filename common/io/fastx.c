/* FASTA and FASTQ, as tables of sequence_id and sequence. */
#include "io/input.h"

static size_t read_header(Input *input, Str head)
{
    (void)head;
    vec_push(&input->names, STR("sequence_id"));
    vec_push(&input->names, STR("sequence"));
    return 0;
}

static size_t whole_fasta(const Input *input, Str text)
{
    (void)input;
    const char *title = text.at + text.len;
    while ((title = memrchr(text.at, '>', (size_t)(title - text.at))) && title > text.at)
        if (title[-1] == '\n')
            return (size_t)(title - text.at);
    return 0;
}

static size_t whole_fastq(const Input *input, Str text)
{
    (void)input;
    size_t whole = 0, lines = 0;
    for (const char *c = text.at; (c = memchr(c, '\n', text.len - (size_t)(c - text.at))); c++)
        if (++lines % 4 == 0)
            whole = (size_t)(c + 1 - text.at);
    return whole;
}

static void add_record(Chunk *chunk, Str title, Str bases, uint32_t line)
{
    title = str_trim(str_slice(title, 1, title.len));
    Str *fields = chunk_add_row(chunk, (Row){.text = title, .line = line}, 2);
    size_t end = 0;
    while (end < title.len && !ascii_space(title.at[end]))
        end++;
    fields[0] = str_slice(title, 0, end);
    fields[1] = bases;
    for (size_t i = 0; i < bases.len; i++)
        ((char *)bases.at)[i] = ascii_upper(bases.at[i]);
}

static void split_fasta(const Input *input, Chunk *chunk)
{
    (void)input;
    Str rest = buf_view(&chunk->text);
    for (Str title, line; str_next(&rest, '\n', &title);) {
        uint32_t first_line = chunk->n_lines++;
        Str bases = {rest.at, 0};
        for (; rest.len && rest.at[0] != '>' && str_next(&rest, '\n', &line); chunk->n_lines++) {
            line = str_trim(line);
            memmove((char *)bases.at + bases.len, line.at, line.len);
            bases.len += line.len;
        }
        if (str_starts_with(title, ">"))
            add_record(chunk, title, bases, first_line);
    }
}

static void split_fastq(const Input *input, Chunk *chunk)
{
    (void)input;
    Str rest = buf_view(&chunk->text);
    for (Str title, bases, plus, quality; str_next(&rest, '\n', &title); chunk->n_lines += 4) {
        if (!str_next(&rest, '\n', &bases) || !str_next(&rest, '\n', &plus) ||
            !str_next(&rest, '\n', &quality) || quality.len != bases.len) {
            chunk_problem(chunk, chunk->n_lines, "the FASTQ record is incomplete");
            return;
        }
        add_record(chunk, title, str_trim(bases), chunk->n_lines);
    }
}

const Format FORMAT_FASTA = {read_header, whole_fasta, split_fasta, true};
const Format FORMAT_FASTQ = {read_header, whole_fastq, split_fastq, true};
