/* Inside the reader: one file, cut into chunks of whole records. */
#ifndef IGSIEVE_IO_INPUT_H
#define IGSIEVE_IO_INPUT_H

#include "io/chunk.h"
#include "io/source.h"

enum { MAX_RECORD_BYTES = 16 << 20, MAX_COLUMNS = 10000 };

typedef struct Input Input;

typedef struct {
    /* Names the columns from the start of the file. Returns the bytes before the first record. */
    size_t (*read_header)(Input *input, Str head);
    /* The length of the whole records that `text` starts with; more text may follow it. */
    size_t (*whole_records)(const Input *input, Str text);
    /* Makes the chunk's rows, with the file's own columns, and counts its lines. */
    void (*split)(const Input *input, Chunk *chunk);
    bool has_titles;
} Format;

extern const Format FORMAT_DELIMITED, FORMAT_FASTA, FORMAT_FASTQ;

struct Input {
    Source *source;
    const Format *format;
    char separator;
    VEC(Str) names;
    Arena arena;
    size_t header_bytes;
    uint64_t header_lines;

    /* Set by the table. */
    int *slots; /* the table's column for each of this file's; NULL if they are the same */
    uint64_t lines_numbered;

    Buf unread;
    bool at_end, before_header;
};

void input_open(Input *input, Source *source); /* reads the header; takes over the source */
void input_restart(Input *input);
void input_close(Input *input);
const char *input_name(const Input *input);

bool input_fill(Input *input, Chunk *chunk); /* false at the end of the file */

#endif
