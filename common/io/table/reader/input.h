/* Inside the reader: one file, cut into chunks of whole records. */
#ifndef IGSIEVE_IO_TABLE_READER_INPUT_H
#define IGSIEVE_IO_TABLE_READER_INPUT_H

#include "io/dialect/rules.h"
#include "io/dialect/spelling.h"
#include "io/stream/source.h"
#include "io/table/reader/chunk.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { N_OUTLINES = 4096 };
enum { TITLE_LINES = 30 }; /* a header, or a first FASTA record, is sought in that many lines */

typedef struct Input Input;

typedef struct {
    /* Plans the columns from the start of the file. Returns the bytes before the first record. */
    size_t (*read_header)(Input *input, Str head);
    /* The length of the whole records that `text` starts with; more text may follow it. */
    size_t (*whole_records)(const Input *input, Str text);
    /* Makes the chunk's rows, with the file's own cells, and counts its lines. */
    void (*split)(const Input *input, Chunk *chunk);
    bool has_titles;
} Format;

extern const Format FORMAT_DELIMITED, FORMAT_FASTA, FORMAT_FASTQ;

/* A column as filters see it. */
typedef struct {
    Str name;
    const Rule *rule;      /* NULL: it is the cell from[0] */
    int from[MAX_SOURCES]; /* the file's own cells */
    int light;             /* the cell for the second row of a pair, or NO_COLUMN if the same */
} InputColumn;

struct Input {
    Source *source;
    const Format *format;
    Quotation quotation;
    bool carriage_returns; /* end the lines, alone */

    Str header_text;
    size_t header_bytes;
    uint64_t header_lines;
    VEC(Str) names; /* of the file's own cells; empty for those that are dropped */
    bool name_outlines[N_OUTLINES];
    size_t n_row_numbers;     /* leading cells; each save by R or pandas adds one */
    size_t first_title_field; /* FASTA and FASTQ: the cells from here on are pRESTO's fields */
    bool title_like_row;      /* a line above the header has as many cells as it */
    Conventions conventions;
    const Dialect *dialect;
    VEC(InputColumn) columns;
    Arena arena;
    Arena passing; /* these two serve only to read the header */
    Record record;

    /* Set by the table. */
    const InputColumn **by_slot; /* by the table's column; NULL if they are the file's own */
    uint64_t lines_numbered;
    size_t chunk_limit; /* in bytes; 0 for the usual size */

    Buf head;
    Str unread_head;
    Buf leftover; /* the start of a record that the last chunk did not hold whole */
    bool source_ended, before_header;
};

void input_open(Input *input, Source *source); /* reads the header; takes over the source */
void input_restart(Input *input);
void input_close(Input *input);
const char *input_name(const Input *input);

bool input_fill(Input *input, Chunk *chunk); /* false at the end of the file */

static inline Str without_mark(Str text)
{
    return text.len >= 3 && memcmp(text.at, BYTE_ORDER_MARK, 3) == 0 ? str_slice(text, 3, text.len)
                                                                     : text;
}

/* A name's length and its first, middle and last letters, the same for names that are alike: enough
 * to tell nearly all data from a header. */
static inline size_t name_outline(Str name)
{
    char middle = name.at[name.len / 2];
    size_t ends = (size_t)(name.at[0] | ' ') * 37 + (size_t)(name.at[name.len - 1] | ' ');
    return (name.len * 1031 + ends +
            (middle < '0' || middle == '_' ? 0 : (size_t)(middle | ' ') * 211)) %
           N_OUTLINES;
}

/* header.c: the read_header of FORMAT_DELIMITED. */
size_t header_read(Input *input, Str head);

/* plan.c: sets the input's `dialect` and `columns` from its `names`. */
void plan_columns(Input *input);
void plan_rule(Input *input, const Rule *rule); /* one more, after plan_columns() */

/* sniff.c: what kind of file it is. */
void sniff_refuse_binary(const char *name, Str head); /* stops the program unless it is text */

/* Also takes any title or comments above the first FASTA record off `lines`. */
const Format *sniff_format(Str *lines);

#endif
