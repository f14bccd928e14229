/* FASTA and FASTQ, as tables: sequence_id, sequence, FASTQ's quality, and any pRESTO fields of the
 * titles. */
#include "base/byte_range.h"
#include "io/dialect/derive.h"
#include "io/table/reader/input.h"
#include "seq/bases.h"

#include <simde/x86/sse2.h>

enum { ID, SEQUENCE, QUALITY, MAX_FIELDS = 100 };

typedef struct {
    Str title;                    /* without its > or @ */
    Str body, quality;            /* the lines of each */
    uint32_t first_line, n_lines; /* the blank lines before the title, and all the lines taken */
    const char *problem;
} FastxEntry;

static inline bool next_line(Str *text, Str *line, FastxEntry *entry)
{
    size_t end = str_find(*text, '\n');
    if (end == text->len)
        return false;
    *line = str_trim((Str){text->at, end});
    *text = (Str){text->at + end + 1, text->len - end - 1};
    entry->n_lines++;
    return true;
}

static inline bool next_title(Str *text, char mark, FastxEntry *entry)
{
    *entry = (FastxEntry){0};
    Str line;
    do {
        entry->first_line = entry->n_lines;
        if (!next_line(text, &line, entry))
            return false;
    } while (line.len == 0);
    line = without_mark(line);
    if (line.len == 0 || line.at[0] != mark)
        entry->problem = "a record's title should start here; the file is damaged or mixes formats";
    entry->title = str_trim(str_slice(line, 1, line.len));
    entry->body = (Str){text->at, 0};
    return true;
}

/* The offset of the first byte outside a range; the text's final newline is one. A step of several
 * vectors saves the branches that lines of differing lengths would mislead. */
static inline size_t span_within(const char *text, char lowest, char highest, size_t step)
{
    simde__m128i low = simde_mm_set1_epi8(lowest), high = simde_mm_set1_epi8(highest);
    for (size_t start = 0;; start += step) {
        uint64_t outside = 0;
        for (size_t i = 0; i < step; i += sizeof low) {
            simde__m128i bytes = simde_mm_loadu_si128(text + start + i);
            outside |= (uint64_t)simde_mm_movemask_epi8(simde_mm_cmplt_epi8(bytes, low) |
                                                        simde_mm_cmpgt_epi8(bytes, high))
                       << i;
        }
        if (outside)
            return start + (size_t)__builtin_ctzll(outside);
    }
}

/* Takes the records that are a bare id and one line of capitals, which need no further look. */
static void take_plain_fasta(Str *text, Chunk *chunk)
{
    const char *at = text->at, *end = at + text->len;
    while (at < end && *at == '>') {
        Str id = {at + 1, span_within(at + 1, '!', '~', 16)};
        if (id.at[id.len] != '\n' || id.at + id.len + 1 == end)
            break;
        Str bases = {id.at + id.len + 1, span_within(id.at + id.len + 1, 'A', 'Z', READ_SLACK)};
        const char *next = bases.at + bases.len + 1;
        if (next[-1] != '\n' || (next < end && *next != '>'))
            break;
        Str *cells = chunk_add_row(chunk, (Row){.text = id, .line = chunk->n_lines}, SEQUENCE + 1);
        cells[ID] = id;
        cells[SEQUENCE] = bases;
        chunk->n_lines += 2;
        at = next;
    }
    *text = (Str){at, (size_t)(end - at)};
}

static inline Str first_word(Str text)
{
    size_t end = 0;
    while (end < text.len && (unsigned char)text.at[end] > ' ')
        end++;
    return (Str){text.at, end};
}

/* The same for FASTQ records of four lines with no stray spaces. Titles may have several words. */
static void take_plain_fastq(Str *text, Chunk *chunk)
{
    const char *at = text->at, *end = at + text->len;
    while (at < end && *at == '@') {
        Str title = {at + 1, span_within(at + 1, ' ', '~', READ_SLACK)};
        const char *line = title.at + title.len + 1;
        if (line[-1] != '\n' || line == end || title.at[0] == ' ' || line[-2] == ' ')
            break;
        Str bases = {line, span_within(line, 'A', 'Z', READ_SLACK)};
        line += bases.len + 1;
        if ((size_t)(end - line) < bases.len + 3 || memcmp(line - 1, "\n+\n", 3) != 0)
            break;
        Str quality = {line + 2, span_within(line + 2, '!', '~', READ_SLACK)};
        if (quality.len != bases.len || quality.at[quality.len] != '\n')
            break;
        Str *cells =
            chunk_add_row(chunk, (Row){.text = title, .line = chunk->n_lines}, QUALITY + 1);
        cells[ID] = str_slice(title, 0, str_find(title, ' '));
        cells[SEQUENCE] = bases;
        cells[QUALITY] = quality;
        chunk->n_lines += 4;
        at = quality.at + quality.len + 1;
    }
    *text = (Str){at, (size_t)(end - at)};
}

static inline bool next_fasta(Str *text, FastxEntry *entry)
{
    if (!next_title(text, '>', entry))
        return false;
    for (Str line; !str_starts_with(without_mark(*text), ">") && next_line(text, &line, entry);)
        if (line.len)
            entry->body.len = (size_t)(line.at + line.len - entry->body.at);
    return true;
}

static const char CUT_OFF[] = "the FASTQ record is cut off; copy or download the file again";

/* A quality line may start with @ or +, so the record's end is found by counting letters. */
static inline bool next_fastq(Str *text, FastxEntry *entry)
{
    if (!next_title(text, '@', entry))
        return false;
    size_t n_bases = 0, n_qualities = 0;
    Str line = {0};
    while (!entry->problem && !str_starts_with(line, "+")) {
        n_bases += line.len;
        if (line.len)
            entry->body.len = (size_t)(line.at + line.len - entry->body.at);
        if (!next_line(text, &line, entry))
            entry->problem = CUT_OFF;
        else if (str_starts_with(line, "@"))
            entry->problem = "the FASTQ record has no + line; repair or remove it";
    }
    entry->quality = (Str){text->at, 0};
    for (; !entry->problem && n_qualities < n_bases; n_qualities += line.len) {
        if (next_line(text, &line, entry))
            entry->quality.len = (size_t)(line.at + line.len - entry->quality.at);
        else
            entry->problem = CUT_OFF;
    }
    if (!entry->problem && n_qualities != n_bases)
        entry->problem =
            "the bases and the qualities differ in number; repair or remove the record";
    return true;
}

static inline bool next_entry(const Input *input, Str *text, FastxEntry *entry)
{
    return input->format == &FORMAT_FASTA ? next_fasta(text, entry) : next_fastq(text, entry);
}

/* The KEY of pRESTO's KEY=value, or nothing if `field` is not of that form. */
static Str key_of(Str field)
{
    size_t end = 0;
    while (end < field.len && (ascii_letter(field.at[end]) || field.at[end] == '_' ||
                               (end > 0 && ascii_digit(field.at[end]))))
        end++;
    return str_slice(field, 0, end < field.len && field.at[end] == '=' ? end : 0);
}

static size_t column_of(const Input *input, Str key)
{
    size_t column = 0;
    while (column < input->names.len && !str_equal_nocase(input->names.at[column], key))
        column++;
    return column;
}

static size_t read_header(Input *input, Str head)
{
    vec_push(&input->names, STR("sequence_id"));
    vec_push(&input->names, STR("sequence"));
    if (input->format == &FORMAT_FASTQ)
        vec_push(&input->names, STR("quality"));
    input->first_title_field = input->names.len;
    FastxEntry entry;
    Str first = head;
    bool contigs = next_entry(input, &first, &entry) && cell_of_contig(first_word(entry.title)).len;
    while (str_find(head, '=') < head.len && next_entry(input, &head, &entry)) {
        Str fields = str_slice(entry.title, str_find(entry.title, '|') + 1, entry.title.len);
        for (Str field; str_next(&fields, '|', &field);) {
            Str key = key_of(field);
            if (key.len && column_of(input, key) == input->names.len &&
                input->names.len < MAX_FIELDS)
                vec_push(&input->names, str_keep(&input->arena, key));
        }
    }
    input->conventions.empty_nulls = input->conventions.count_lists = true;
    plan_columns(input);
    if (contigs)
        plan_rule(input, &CELL_OF_CONTIG_RULE);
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

/* The end of a four-line record among the last few lines, or 0. A quality line may start with @,
 * but then the line after it is a title, and not bases. */
static size_t last_plain_fastq(Str text)
{
    enum { LINES = 8 };
    const char *ends[LINES + 1], *end = text.at + text.len;
    for (size_t n = 0; n <= LINES && (end = memrchr(text.at, '\n', (size_t)(end - text.at))); n++) {
        ends[n] = end;
        if (n < 4)
            continue;
        Str bases = {ends[n - 1] + 1, (size_t)(ends[n - 2] - ends[n - 1] - 1)};
        if (end[1] == '@' && ends[n - 2][1] == '+' && bases.len && only_acgt(bases) &&
            (size_t)(ends[n - 4] - ends[n - 3] - 1) == bases.len)
            return (size_t)(ends[n - 4] + 1 - text.at);
    }
    return 0;
}

static size_t whole_fastq(const Input *input, Str text)
{
    (void)input;
    size_t whole = last_plain_fastq(text);
    if (whole)
        return whole;
    FastxEntry entry;
    for (Str rest = text; next_fastq(&rest, &entry) && entry.problem != CUT_OFF;)
        whole = text.len - rest.len;
    return whole;
}

/* Joins the lines where they stand. Returns a byte that has no place in a sequence, or 0. */
static char join_lines(Str *body)
{
    char *out = (char *)body->at;
    for (Str rest = *body, line; str_next(&rest, '\n', &line);) {
        line = str_trim(line);
        if (all_within(line, 'A', 'Z')) {
            out = (char *)memmove(out, line.at, line.len) + line.len;
            continue;
        }
        for (size_t i = 0; i < line.len && line.at[0] != ';'; i++) {
            char c = line.at[i];
            if (ascii_letter(c) || c == '.' || c == '-' || c == '*')
                *out++ = ascii_upper(c);
            else if (!ascii_space(c))
                return c;
        }
    }
    body->len = (size_t)(out - body->at);
    return 0;
}

/* Joins the lines where they stand. False if a byte is no quality. */
static bool join_qualities(Str *quality)
{
    char *out = (char *)quality->at;
    for (Str rest = *quality, line; str_next(&rest, '\n', &line);) {
        line = str_trim(line);
        if (!all_within(line, '!', '~'))
            return false;
        out = (char *)memmove(out, line.at, line.len) + line.len;
    }
    quality->len = (size_t)(out - quality->at);
    return true;
}

/* A field whose key the start of the file did not have stays in the id, so that it is not lost. */
static void split_title(const Input *input, Chunk *chunk, Str title, Str *cells)
{
    Str part = title;
    str_next(&title, '|', &part);
    Buf *id = &chunk->spelling;
    id->len = 0;
    buf_str(id, first_word(part));
    for (size_t column = input->first_title_field; column < input->names.len; column++)
        cells[column] = (Str){part.at, 0};
    while (str_next(&title, '|', &part)) {
        Str key = key_of(part);
        size_t column = column_of(input, key);
        part = str_keep(&chunk->scratch, str_slice(part, 0, str_find(part, '\t')));
        if (column >= input->first_title_field && column < input->names.len) {
            cells[column] = str_slice(part, key.len + 1, part.len);
        } else {
            buf_char(id, '|');
            buf_str(id, part);
        }
    }
    cells[ID] = str_keep(&chunk->scratch, buf_view(id));
}

static bool has_unread_count(const Input *input, Str text)
{
    return str_find(text, '|') < text.len &&
           column_of(input, STR("DUPCOUNT")) == input->names.len &&
           str_contains(text, STR("|DUPCOUNT="));
}

static void split(const Input *input, Chunk *chunk)
{
    if (chunk_refuse_nul(chunk))
        return;
    Str rest = buf_view(&chunk->text);
    bool late_counts = has_unread_count(input, rest);
    bool fastq = input->format == &FORMAT_FASTQ,
         fields = input->names.len > input->first_title_field;
    if (!fields && !late_counts)
        (fastq ? take_plain_fastq : take_plain_fasta)(&rest, chunk);
    FastxEntry entry;
    for (; next_entry(input, &rest, &entry); chunk->n_lines += entry.n_lines) {
        uint32_t line = chunk->n_lines + entry.first_line;
        if (late_counts && !entry.problem && has_unread_count(input, entry.title))
            entry.problem = "this read has a DUPCOUNT and the first ones have none; give the files "
                            "as separate operands";
        if (!entry.problem && fastq && !join_qualities(&entry.quality))
            entry.problem = "the qualities hold a byte outside ! to ~; repair or remove the record";
        if (entry.problem) {
            chunk_problem(chunk, line, "%s", entry.problem);
            return;
        }
        char stray = (char)(all_within(entry.body, 'A', 'Z') ? 0 : join_lines(&entry.body));
        if (stray) {
            chunk_problem(chunk, line,
                          "the sequence of this record holds '%c'; repair or remove it", stray);
            return;
        }
        Str *cells =
            chunk_add_row(chunk, (Row){.text = entry.title, .line = line}, input->names.len);
        cells[SEQUENCE] = entry.body;
        if (fastq) /* spaces among the bases have gone */
            cells[QUALITY] = str_slice(entry.quality, 0, entry.body.len);
        if (fields)
            split_title(input, chunk, entry.title, cells);
        else
            cells[ID] = first_word(entry.title);
    }
    chunk->n_lines += entry.n_lines;
}

const Format FORMAT_FASTA = {read_header, whole_fasta, split, true};
const Format FORMAT_FASTQ = {read_header, whole_fastq, split, true};
