/* What mutsites does: it chooses the reads, and the changes in them, that show targeting and not
 * selection or descent, (site_reads.c) and counts them by site (read_store.h); or it adds tables up
 * (site_merge.c). Both write the table to the program's output. */
#ifndef IGSIEVE_SHM_SITES_SITES_H
#define IGSIEVE_SHM_SITES_SITES_H

#include "shm/sites/site_table.h"

typedef enum { KEEP_NEUTRAL, KEEP_FRAMESHIFT, KEEP_SILENT, KEEP_ALL } KeptChanges;

typedef struct {
    KeptChanges keep;
    bool every_read; /* not one for each clone and allele */
    int64_t seed;    /* of the choice within a clone */
    TextList germline_paths;
} ReadChoice;

/* Takes an annotated table's reads or a table of trees' edges, and says on stderr what was kept.
 * Stops the program if there are reads and none can be counted. */
void count_sites(Table *table, ReadChoice choice, int width);

void merge_sites(Table *table, int width); /* a width of 0 keeps the tables' own */

/* Rows that come an allele at a time. */
typedef struct {
    const Dict *alleles; /* their names */
    /* Appends the rows of one of those, in any order. Threads may call it at once. */
    void (*rows_of)(const void *source, size_t allele, SiteList *rows);
    const void *source;
    int width;
    /* Leave inherited differences out of the counts, with a warning. SUBJECT_COUNTS then keeps what
     * a later merge needs to judge anew. */
    bool screen;
} SiteSource;

void write_sites(const SiteSource *source); /* a row for each site */

#endif
