/* A filter that answers for each site. A table of k-mers keeps its rows and gains columns; a table
 * of sequences gives a row for each base. */
#ifndef IGSIEVE_SHM_SITES_SITE_ROWS_H
#define IGSIEVE_SHM_SITES_SITE_ROWS_H

#include "io/table/rows.h"
#include "shm/model.h"

enum { SITE_BATCH = MAX_BATCH_ROWS, MAX_SEQUENCE_BASES = 100000 };
/* Each is some milliseconds of work. */
enum { NETWORK_CHUNK_BYTES = 16384, ATTRIBUTION_CHUNK_BYTES = 4096 };

#define OPTION_SITE_COLUMN(column)                                                                 \
    {                                                                                              \
        "column", 'c', "COL", .text = (column),                                                    \
                              .help = "read whole sequences from this column, not k-mers"          \
    }

typedef struct {
    const char *sequence_column; /* NULL: k-mers if the table has them, and else `sequence` */
    int width;                   /* the bases that the model reads */
    const char *const *added;    /* ends with NULL */
    size_t chunk_bytes;          /* of k-mers in a thread's turn; 0 unless sites are slow */

    const void *context;
    /* Appends a line of the added cells for each of up to SITE_BATCH sites, whose centres are
     * known. */
    void (*lines)(const void *context, ShmScratch *scratch, const ShmSite *sites, size_t count,
                  Buf *out);
} SiteJob;

/* Writes the whole result to the program's output. */
void site_rows_run(TextList paths, const SiteJob *job);

#endif
