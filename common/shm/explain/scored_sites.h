/* What shmmotif reads and writes: sites with a value or attributions, by group. Equal ones are kept
 * once, with a count. */
#ifndef IGSIEVE_SHM_EXPLAIN_SCORED_SITES_H
#define IGSIEVE_SHM_EXPLAIN_SCORED_SITES_H

#include "io/stream/output.h"
#include "io/table/row_counts.h"
#include "shm/sites/site_table.h"

typedef struct {
    ShmSite site;
    int width; /* of its attributions if they were read, else of its k-mer */
    double value;
    SiteTally counts;                /* where the value is a frequency */
    float attributions[SHM_CONTEXT]; /* placed as the bases; 0 outside the width */
    double copies;
} ScoredSite;

typedef struct {
    Str group;
    ScoredSite *at; /* in an order that does not depend on the input's */
    size_t len, cap;
} ScoredList;

typedef enum { READ_KMERS, READ_VALUES, READ_ATTRIBUTIONS } SiteReading;

typedef struct {
    GroupColumns by;
    VEC(ScoredList) lists; /* in the groups' order */
    int width;             /* the widest site's */
    ScoredSite *all;       /* which the lists divide */
    Arena names;
} ScoredSites;

/* With no `value_column`, a value is the levelled mutation frequency, else `mutability`. */
ScoredSites scored_sites_read(Table *table, const char *by, SiteReading reading,
                              const char *value_column);
void scored_sites_free(ScoredSites *sites);

/* A context such as WR[C]: IUPAC letters around a mutated base (contexts.c). */
typedef struct {
    uint8_t sets[SHM_CONTEXT];  /* placed as ShmSite's bases; 0 where anything goes */
    int reach;                  /* the farthest letter's distance from the site */
    char name[SHM_CONTEXT + 3]; /* in upper case, with the brackets */
} ShmContext;

typedef enum { STRAND_BOTH, STRAND_TOP, STRAND_BOTTOM } Strand;

/* Returns NULL, or why `text` is no context. Brackets may be left out of a single letter, or where
 * the text holds exactly one of the known hotspots and coldspots. */
const char *context_parse(Str text, ShmContext *context);

/* An unknown base matches only N. */
bool context_matches(const ShmContext *context, const ShmSite *site, Strand strand);

typedef struct {
    VEC(ShmContext) list;
    Strand strand;
} ContextChoice;

/* Each report appends the header's own columns, and then the rows.
 *
 * Do the sites of one context have higher values than those of another? The contexts are in pairs,
 * the one expected to be higher first. A site that fits both counts for the one with fewer sites,
 * so that a context can be tested against the rest of a wider one; if they have equally many, for
 * neither. Unless they are `independent`, the sites at one IMGT position are a cluster. */
void report_context_tests(const ScoredSites *sites, const ContextChoice *pairs, bool independent,
                          Output *output);

enum { MOTIF_FLANK = 2, MAX_MOTIF_WINDOW = SHM_CONTEXT - 2 * MOTIF_FLANK };

typedef struct {
    int64_t window, min_seqlets;
    double similarity; /* the least cosine between a seqlet and its motif */
} MotifRecipe;

/* With a `recipe`, the motifs in the attributions; with NULL, one matrix of all the k-mers. Each
 * group is taken apart, and within it each of the contexts, if there are any. */
void report_motifs(const ScoredSites *sites, const ContextChoice *within, const MotifRecipe *recipe,
                   Output *output);

bool is_matrix_column(Str name);

#endif
