#include "io/input.h"

#include "base/number.h"

enum { HEAD_BYTES = 1 << 18, CHUNK_BYTES = 1 << 18 };

/* Tests shrink the chunks to move the boundaries between them. */
static size_t chunk_bytes(void)
{
    const char *text = getenv("IGSIEVE_CHUNK_BYTES");
    int64_t bytes = CHUNK_BYTES;
    return text && parse_integer(str_of(text), &bytes) && bytes > 0 && bytes < CHUNK_BYTES
               ? (size_t)bytes
               : CHUNK_BYTES;
}

static void read_more(Input *input, Buf *text, size_t count)
{
    if (text->len > MAX_RECORD_BYTES)
        fail_at(input_name(input), 0, "a record is over the limit of %d MB; is it the right file?",
                MAX_RECORD_BYTES >> 20);
    input->at_end = source_read(input->source, text, count) < count;
    if (input->at_end && text->len && text->at[text->len - 1] != '\n')
        buf_char(text, '\n');
}

static void drop_start(Buf *text, size_t count)
{
    count = MIN(count, text->len);
    text->len -= count;
    memmove(text->at, text->at + count, text->len);
}

void input_open(Input *input, Source *source)
{
    *input = (Input){.source = source};
    Buf *head = &input->unread;
    do
        read_more(input, head, MAX(head->len, HEAD_BYTES));
    while (!input->at_end && !memchr(head->at, '\n', head->len));

    Str content = str_trim(buf_view(head));
    if (content.len == 0)
        fail_at(input_name(input), 0, "the input is empty; check the step that wrote it");
    input->format = content.at[0] == '>'   ? &FORMAT_FASTA
                    : content.at[0] == '@' ? &FORMAT_FASTQ
                                           : &FORMAT_DELIMITED;
    input->header_bytes = input->format->read_header(input, buf_view(head));
    for (size_t i = 0; i < input->header_bytes; i++)
        input->header_lines += head->at[i] == '\n';
    input->lines_numbered = input->header_lines;
    drop_start(head, input->header_bytes);
}

void input_restart(Input *input)
{
    source_restart(input->source);
    buf_free(&input->unread);
    input->at_end = false;
    input->before_header = true;
    input->lines_numbered = input->header_lines;
}

void input_close(Input *input)
{
    source_close(input->source);
    vec_free(&input->names);
    arena_free(&input->arena);
    buf_free(&input->unread);
}

const char *input_name(const Input *input)
{
    return source_name(input->source);
}

bool input_fill(Input *input, Chunk *chunk)
{
    Buf *text = &chunk->text;
    if (input->before_header)
        source_read(input->source, text, input->header_bytes);
    input->before_header = false;
    text->len = 0;
    buf_str(text, buf_view(&input->unread));
    size_t whole = text->len;
    for (size_t wanted = chunk_bytes(); !input->at_end; wanted = 2 * text->len) {
        if (text->len < wanted)
            read_more(input, text, wanted - text->len);
        whole = input->at_end ? text->len : input->format->whole_records(input, buf_view(text));
        if (whole)
            break;
    }
    input->unread.len = 0;
    buf_str(&input->unread, str_slice(buf_view(text), whole, text->len));
    text->len = whole;
    chunk->input = input;
    return whole > 0;
}
