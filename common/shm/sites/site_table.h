/* Site tables: for each site of each allele, its context, coverage and mutations. */
#ifndef IGSIEVE_SHM_SITES_SITE_TABLE_H
#define IGSIEVE_SHM_SITES_SITE_TABLE_H

#include "base/buf.h"
#include "base/dict.h"
#include "io/table/table.h"
#include "shm/site.h"

enum { SITE_COUNTS = 9, FIRST_SILENT_COUNT = 5 };

typedef struct {
    ShmSite site;
    const char *allele, *family; /* the table's single copies, so equal names are equal pointers */
    int64_t position;            /* 1-based in the ungapped allele, or 0 if unknown */
    union {
        struct {
            double coverage, to[4]; /* reads, and those of them with each new base */
            /* The part of those that comes from reads used at their silent sites alone. */
            double silent_coverage, silent_mutations;
            /* Such reads where only some changes are silent, and those changes. They are in no
             * other count, so that `to` over `coverage` is always a frequency of all changes. */
            double partial_coverage, partial_mutations;
        };
        double counts[SITE_COUNTS]; /* the same, in the order of a table's columns */
    };
    uint32_t subject; /* a hash of the name; 0 if there is none, or if subjects are summed */
} SiteCount;

typedef VEC(SiteCount) SiteList;

/* Empty when zeroed. */
typedef struct {
    SiteList rows;
    Dict names;
    int width; /* of the widest k-mer, up to SHM_CONTEXT */
} SiteTable;

static inline double site_mutations(const SiteCount *count)
{
    return count->to[0] + count->to[1] + count->to[2] + count->to[3];
}

void site_add_counts(SiteCount *sum, const SiteCount *part);
/* Adds to the row of the same allele and site, or else appends one. `seen` numbers all the rows. */
void sum_site(SiteList *rows, Dict *seen, const SiteCount *count);

/* The column kmer21, kmer19, ... kmer5 or kmer; NO_COLUMN if there is none. */
int site_kmer_column(Table *table);
/* Why `kmer` is no site's context, for tally(); NULL if it is one. */
const char *site_kmer_fault(Str kmer);

/* The column in which mutsites keeps each subject's counts, before any were left out. */
#define SUBJECT_COUNTS "subject_counts"
/* With `by_subject`, a row that has SUBJECT_COUNTS gives those, and not its own counts. The rows of
 * parents in trees, which are most of a table, are summed as they come. */
void site_table_read(SiteTable *sites, Table *table, bool by_subject);
void site_table_free(SiteTable *sites);

int site_compare_places(const SiteCount *a, const SiteCount *b); /* by allele and position */
/* By place, context, subject and counts: an order that does not depend on the input's. */
int site_compare_rows(const void *left, const void *right);
void sort_sites(SiteList *sites);

/* For each row, do its reads differ from their germline by birth, as those of an allele that the
 * set lacks do? An allele's rows are neighbours. Release the result with free(). See inherited.c.
 */
bool *find_inherited(const SiteCount *rows, size_t count);

/* The columns that name a site, from `allele` to the counts. */
void site_header_cells(int width, Buf *out);
void site_cells(const SiteCount *count, int width, Buf *out);
void site_silent_cells(const SiteCount *count, Buf *out); /* silent_coverage to partial_mutations */
void site_subjects_cell(const SiteCount *rows, size_t count, Buf *out);

/* LEVELLING. Frameshifted reads count at every site, and the others only where changes are silent.
 * The two classes differ in how mutated they are, so raw frequencies would rank sites by their
 * codons. The last two counts are the parts that come from the second class. */
typedef struct {
    double coverage, mutations, silent_coverage, silent_mutations;
} SiteTally;

static inline SiteTally site_tally(const SiteCount *count)
{
    return (SiteTally){count->coverage, site_mutations(count), count->silent_coverage,
                       count->silent_mutations};
}

/* The terms of Mantel and Haenszel's rate ratio, from the sites that have both classes. Empty when
 * zeroed. */
typedef struct {
    double silent, whole;
} SilentLoad;

static inline void silent_load_add(SilentLoad *load, SiteTally site, double copies)
{
    double share = site.silent_coverage > 0 ? site.silent_coverage / site.coverage : 0;
    load->silent += copies * site.silent_mutations * (1 - share);
    load->whole += copies * (site.mutations - site.silent_mutations) * share;
}

/* How much more mutated the reads used at silent sites are, shrunk towards 1. */
static inline double silent_load_ratio(SilentLoad load)
{
    return (1 + load.silent) / (1 + load.whole);
}

/* The frequency in reads as mutated as the frameshifted ones. */
static inline double levelled_frequency(SiteTally site, SilentLoad load)
{
    return site.mutations / (site.coverage + site.silent_coverage * (silent_load_ratio(load) - 1));
}

#endif
