/* Site tables: for each site of each allele, its context, coverage and mutations. */
#ifndef IGSIEVE_SHM_SITE_TABLE_H
#define IGSIEVE_SHM_SITE_TABLE_H

#include "base/dict.h"
#include "io/output.h"
#include "io/table.h"
#include "shm/site.h"

typedef struct {
    ShmSite site;
    const char *allele, *family; /* the table's single copies, so equal names are equal pointers */
    int64_t position;            /* 1-based in the ungapped allele, or 0 if unknown */
    double coverage, to[4];      /* reads, and those of them with each new base */
    /* The part of the counts that comes from reads used at their silent sites alone. */
    double silent_coverage, silent_mutations;
    /* Such reads where only some changes are silent, and those changes. They are in no other count,
     * so that `to` over `coverage` is always a frequency of all changes. */
    double partial_coverage, partial_mutations;
} SiteCount;

/* Empty when zeroed. */
typedef struct {
    VEC(SiteCount) rows;
    Dict names;
    int width; /* of the widest k-mer, up to SHM_CONTEXT */
} SiteTable;

static inline double site_mutations(const SiteCount *count)
{
    return count->to[0] + count->to[1] + count->to[2] + count->to[3];
}

/* The column kmer21, kmer19, ... kmer5 or kmer; NO_COLUMN if there is none. */
int site_kmer_column(Table *table);
/* Why `kmer` is no site's context, for tally(); NULL if it is one. */
const char *site_kmer_fault(Str kmer);

const char *site_table_name(SiteTable *sites, Str name);
void site_table_read(SiteTable *sites, Table *table);
void site_table_free(SiteTable *sites);

/* By allele, position and context: an order that does not depend on the input's. */
void site_table_sort(SiteTable *sites);
/* Sorts, and sums the rows of one site. Where reads began or ended near it, one row may know bases
 * of the context that another does not. */
void site_table_merge(SiteTable *sites);
void site_table_write(const SiteTable *sites, Output *output);

/* The columns that name a site, from `allele` to the counts. */
void site_header_cells(int width, Buf *out);
void site_cells(const SiteCount *count, int width, Buf *out);

#endif
