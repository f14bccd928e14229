#include "shm/explain/scored_sites.h"

#include <stdio.h>

/* Sums of squares of larger attributions would overflow a float. */
static const double MAX_ATTRIBUTION = 1e15;

typedef struct {
    SiteReading reading;
    int kmer, position, value, coverage, to[4], silent_coverage, silent_mutations;
    int attributions[SHM_CONTEXT], n_attributions;
} ScoreColumns;

static void find_attributions(Table *table, ScoreColumns *columns)
{
    table_require(table, "ig_1", "run shmexplain first, or choose --logo or --compare");
    for (;;) {
        char name[16];
        snprintf(name, sizeof name, "ig_%d", columns->n_attributions + 1);
        int column = table_find(table, name);
        if (column == NO_COLUMN)
            break;
        if (columns->n_attributions == SHM_CONTEXT)
            fail_at(table_file(table), 0, "k-mers may have at most %d attributions", SHM_CONTEXT);
        columns->attributions[columns->n_attributions++] = column;
    }
    if (columns->n_attributions % 2 == 0)
        fail_at(table_file(table), 0,
                "ig_1 to ig_%d have no centre; keep all of shmexplain's columns",
                columns->n_attributions);
}

static ScoreColumns find_columns(Table *table, SiteReading reading, const char *value_column)
{
    static const char *const COUNTS[] = {"to_A", "to_C", "to_G", "to_T"};
    static const char ADVICE[] = "name the column to compare with --value";
    ScoreColumns columns = {reading, site_kmer_column(table), NO_COLUMN, NO_COLUMN};
    if (columns.kmer == NO_COLUMN)
        table_require(table, "kmer", "give a table from mutsites, shmpredict or shmexplain");
    if (reading == READ_ATTRIBUTIONS)
        find_attributions(table, &columns);
    if (reading != READ_VALUES)
        return columns;
    columns.position = table_find(table, "imgt_position");
    columns.coverage = table_find(table, "coverage");
    columns.silent_coverage = table_find(table, "silent_coverage");
    columns.silent_mutations = table_find(table, "silent_mutations");
    if (value_column || columns.coverage == NO_COLUMN)
        columns.value = table_require(table, value_column ? value_column : "mutability", ADVICE);
    else
        for (int base = 0; base < 4; base++)
            columns.to[base] = table_require(table, COUNTS[base], ADVICE);
    return columns;
}

static bool read_value(const ScoreColumns *columns, const Row *row, ScoredSite *scored)
{
    if (columns->value != NO_COLUMN)
        return row_real(row, columns->value, &scored->value);
    SiteTally *counts = &scored->counts;
    row_real(row, columns->coverage, &counts->coverage);
    for (int base = 0; base < 4; base++) {
        double count = 0;
        row_real(row, columns->to[base], &count);
        counts->mutations += count;
    }
    row_real(row, columns->silent_coverage, &counts->silent_coverage);
    row_real(row, columns->silent_mutations, &counts->silent_mutations);
    if (counts->silent_coverage < 0 || counts->silent_mutations < 0 ||
        counts->silent_coverage > fmax(counts->coverage, 0) ||
        counts->silent_mutations > fmax(counts->mutations, 0))
        row_fail(row, "silent_coverage and silent_mutations must be parts of the site's counts");
    return counts->coverage > 0;
}

static void set_frequencies(ScoredList *list)
{
    SilentLoad load = {0};
    for (const ScoredSite *at = list->at; at < list->at + list->len; at++)
        silent_load_add(&load, at->counts, at->copies);
    for (ScoredSite *at = list->at; at < list->at + list->len; at++)
        at->value = levelled_frequency(at->counts, load);
}

/* Returns why the row cannot be used, or NULL. */
static const char *read_site(const ScoreColumns *columns, const Row *row, ScoredSite *scored)
{
    Str kmer = row_text(row, columns->kmer);
    const char *fault = site_kmer_fault(kmer);
    if (fault)
        return fault;
    int64_t position = 0;
    row_integer(row, columns->position, &position);
    ShmSite site = shm_site_of_kmer(kmer, position);
    if (kmer.len > 5 && shm_site_is_fivemer(&site))
        return "only the 5-mer is known, as of a parent in a tree";
    if (columns->reading == READ_VALUES && !read_value(columns, row, scored))
        return "the site has no value or no coverage";
    for (int i = 0; i < columns->n_attributions; i++) {
        double value;
        if (!row_real(row, columns->attributions[i], &value))
            return "an attribution is missing";
        if (fabs(value) > MAX_ATTRIBUTION)
            row_fail(row, "ig_%d is beyond %g; scale the attributions down", i + 1,
                     MAX_ATTRIBUTION);
        int place = SHM_FLANK - columns->n_attributions / 2 + i;
        scored->attributions[place] = site.bases[place] == BASE_OTHER ? 0 : (float)value;
    }
    if (columns->n_attributions)
        shm_site_narrow(&site, columns->n_attributions);
    memcpy(scored->site.bases, site.bases, sizeof site.bases);
    scored->site.imgt_position = site.imgt_position;
    scored->width =
        columns->n_attributions ? columns->n_attributions : (int)MIN(kmer.len, SHM_CONTEXT);
    return NULL;
}

/* Rows are counted by the bytes of their ScoredSite, as far as the reading fills it. */
static int64_t site_bytes(const void *context, const Row *row, Buf *out)
{
    static const size_t FILLED[] = {[READ_KMERS] = offsetof(ScoredSite, value),
                                    [READ_VALUES] = offsetof(ScoredSite, attributions),
                                    [READ_ATTRIBUTIONS] = offsetof(ScoredSite, copies)};
    const ScoreColumns *columns = context;
    ScoredSite scored;
    memset(&scored, 0, sizeof scored);
    const char *fault = read_site(columns, row, &scored);
    if (fault) {
        tally(fault);
        return ROW_LEFT_OUT;
    }
    buf_str(out, (Str){(const char *)&scored, FILLED[columns->reading]});
    return 1;
}

ScoredSites scored_sites_read(Table *table, const char *by, SiteReading reading,
                              const char *value_column)
{
    ScoreColumns columns = find_columns(table, reading, value_column);
    ScoredSites sites = {groups_find(table, by)};
    RowCounts distinct = row_counts_read(table, &(RowCounting){&sites.by, site_bytes, &columns});
    sites.all = xcalloc_aligned(distinct.counts.len, sizeof(ScoredSite));
    for (size_t i = 0; i < distinct.counts.len; i++) {
        const RowCount *count = &distinct.counts.at[i];
        if (i == 0 || !str_equal(count->group, count[-1].group))
            vec_push(&sites.lists,
                     (ScoredList){str_keep(&sites.names, count->group), sites.all + i});
        memcpy(&sites.all[i], count->cells.at, count->cells.len);
        sites.all[i].copies = (double)count->rows;
        sites.lists.at[sites.lists.len - 1].len++;
        sites.width = MAX(sites.width, sites.all[i].width);
    }
    row_counts_free(&distinct);
    for (size_t i = 0; reading == READ_VALUES && columns.value == NO_COLUMN && i < sites.lists.len;
         i++)
        set_frequencies(&sites.lists.at[i]);
    return sites;
}

void scored_sites_free(ScoredSites *sites)
{
    free(sites->all);
    vec_free(&sites->lists);
    arena_free(&sites->names);
}
