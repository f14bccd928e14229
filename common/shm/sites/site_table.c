#include "shm/sites/site_table.h"

#include "io/table/cells.h"
#include "seq/allele.h"

#include <stdio.h>

enum { COUNT_DIGITS = 12 };

/* Weighted counts need not be whole. */
static const double LEAST_COUNT = 1e-6, LARGEST_COUNT = 1e12;
static const char *const COUNT_COLUMNS[SITE_COUNTS] = {"coverage",
                                                       "to_A",
                                                       "to_C",
                                                       "to_G",
                                                       "to_T",
                                                       "silent_coverage",
                                                       "silent_mutations",
                                                       "partial_coverage",
                                                       "partial_mutations"};
static const char ADVICE[] = "give a site table, as mutsites writes";

/* SUBJECT_COUNTS is this, then for each subject '|', its number, and ':' before each count. */
static const char SUBJECTS_VERSION[] = "v1";

typedef struct {
    int allele, family, position, imgt_position, kmer, subjects, counts[SITE_COUNTS];
} SiteColumns;

void site_add_counts(SiteCount *sum, const SiteCount *part)
{
    for (size_t i = 0; i < SITE_COUNTS; i++)
        sum->counts[i] += part->counts[i];
}

void sum_site(SiteList *rows, Dict *seen, const SiteCount *count)
{
    char key[SHM_SITE_KEY + sizeof count->allele];
    shm_site_key(&count->site, key);
    memcpy(key + SHM_SITE_KEY, &count->allele, sizeof count->allele);
    size_t row = dict_add(seen, (Str){key, sizeof key});
    if (row == rows->len) {
        vec_push(rows, *count);
    } else {
        site_add_counts(&rows->at[row], count);
        rows->at[row].position = MAX(rows->at[row].position, count->position);
    }
}

int site_kmer_column(Table *table)
{
    for (int width = SHM_CONTEXT; width >= 5; width -= 2) {
        char name[16];
        snprintf(name, sizeof name, "kmer%d", width);
        int column = table_find(table, name);
        if (column != NO_COLUMN)
            return column;
    }
    return table_find(table, "kmer");
}

const char *site_kmer_fault(Str kmer)
{
    if (kmer.len % 2 == 0)
        return "the k-mer is empty or has an even length, and so no centre";
    bool letters = true;
    for (size_t i = 0; i < kmer.len; i++)
        letters &= base_set(kmer.at[i]) != 0;
    if (!letters)
        return "the k-mer holds a character that is not a base";
    return base_code(kmer.at[kmer.len / 2]) == BASE_OTHER ? "the centre base is unknown" : NULL;
}

/* The single copy. */
static const char *keep_name(Dict *names, Str name)
{
    uint32_t number = dict_add(names, name);
    return names->keys.at[number].at;
}

static SiteColumns find_columns(Table *table, bool by_subject)
{
    SiteColumns columns = {.allele = table_find(table, "allele"),
                           .family = table_find(table, "family"),
                           .position = table_find(table, "position"),
                           .imgt_position = table_find(table, "imgt_position"),
                           .kmer = site_kmer_column(table),
                           .subjects = by_subject ? table_find(table, SUBJECT_COUNTS) : NO_COLUMN};
    for (size_t i = 0; i < SITE_COUNTS; i++)
        columns.counts[i] = i < FIRST_SILENT_COUNT ? table_require(table, COUNT_COLUMNS[i], ADVICE)
                                                   : table_find(table, COUNT_COLUMNS[i]);
    table_require(table, columns.kmer == NO_COLUMN ? "kmer21" : table_name(table, columns.kmer).at,
                  "give site tables of one width, as mutsites writes");
    return columns;
}

static void check_counts(const Row *row, const SiteCount *count)
{
    for (const double *value = count->counts; value < count->counts + SITE_COUNTS; value++)
        if ((*value != 0 && *value < LEAST_COUNT) || *value > LARGEST_COUNT)
            row_fail(row, "%g is not a count of reads", *value);
    unsigned centre = count->site.bases[SHM_FLANK];
    if (count->to[centre] > 0)
        row_fail(row, "%s is not 0, though the k-mer's centre is that base; count only changes",
                 COUNT_COLUMNS[1 + centre]);
    if (site_mutations(count) > count->coverage * (1 + 1e-9) ||
        count->partial_mutations > count->partial_coverage)
        row_fail(row, "the site has more mutations than its coverage");
    if (count->silent_coverage > count->coverage || count->silent_mutations > site_mutations(count))
        row_fail(row, "silent_coverage and silent_mutations must be parts of the site's counts");
}

static void add_subjects(SiteTable *sites, const Row *row, Str text, SiteCount count)
{
    Str part = {0}, word = {0};
    if (!str_next(&text, '|', &part) || !str_is(part, SUBJECTS_VERSION) || text.len == 0)
        row_fail(row, SUBJECT_COUNTS " is damaged, or from a later release; upgrade igsieve");
    while (str_next(&text, '|', &part)) {
        int64_t subject = 0;
        bool whole = str_next(&part, ':', &word) && parse_integer(word, &subject);
        for (size_t i = 0; i < SITE_COUNTS && whole; i++)
            whole = str_next(&part, ':', &word) && parse_real(word, &count.counts[i]);
        if (!whole || part.len)
            row_fail(row, SUBJECT_COUNTS " is damaged; run mutsites on the reads again");
        count.subject = (uint32_t)subject;
        check_counts(row, &count);
        vec_push(&sites->rows, count);
    }
}

void site_table_read(SiteTable *sites, Table *table, bool by_subject)
{
    SiteColumns columns = find_columns(table, by_subject);
    SiteList parents = {0};
    Dict seen = {0};
    for (const Row *row; (row = table_next(table));) {
        Str kmer = row_text(row, columns.kmer);
        const char *fault = site_kmer_fault(kmer);
        if (fault) {
            tally(fault);
            continue;
        }
        int64_t imgt_position = 0;
        row_integer(row, columns.imgt_position, &imgt_position);
        Str allele = row_text(row, columns.allele), family = row_text(row, columns.family);
        SiteCount count = {.site = shm_site_of_kmer(kmer, imgt_position),
                           .allele = keep_name(&sites->names, allele)};
        count.family = keep_name(&sites->names, family.len ? family : allele_family(allele));
        row_integer(row, columns.position, &count.position);
        sites->width = MAX(sites->width, (int)MIN(kmer.len, SHM_CONTEXT));
        Str subjects = row_text(row, columns.subjects);
        for (size_t i = 0; i < SITE_COUNTS && subjects.len == 0; i++)
            row_real(row, columns.counts[i], &count.counts[i]); /* an empty one stays 0 */
        check_counts(row, &count);
        if (subjects.len)
            add_subjects(sites, row, subjects, count);
        else if (by_subject && kmer.len > 5 && count.site.imgt_position &&
                 shm_site_is_fivemer(&count.site))
            sum_site(&parents, &seen, &count);
        else
            vec_push(&sites->rows, count);
    }
    dict_free(&seen);
    for (size_t i = 0; i < parents.len; i++)
        vec_push(&sites->rows, parents.at[i]);
    vec_free(&parents);
}

void site_table_free(SiteTable *sites)
{
    vec_free(&sites->rows);
    dict_free(&sites->names);
}

int site_compare_places(const SiteCount *a, const SiteCount *b)
{
    if (a->allele != b->allele)
        return strcmp(a->allele, b->allele);
    if (a->site.imgt_position || b->site.imgt_position)
        return COMPARE(a->site.imgt_position, b->site.imgt_position);
    return COMPARE(a->position, b->position);
}

int site_compare_rows(const void *left, const void *right)
{
    const SiteCount *a = left, *b = right;
    int order = site_compare_places(a, b);
    order = order ? order : memcmp(a->site.bases, b->site.bases, SHM_CONTEXT);
    order = order ? order : COMPARE(a->position, b->position);
    order = order ? order : strcmp(a->family, b->family);
    order = order ? order : COMPARE(a->subject, b->subject);
    for (size_t i = 0; i < SITE_COUNTS && !order; i++)
        order = COMPARE(a->counts[i], b->counts[i]);
    return order;
}

void sort_sites(SiteList *sites)
{
    sort_items(sites->at, sites->len, sizeof(SiteCount), site_compare_rows);
}

void site_header_cells(int width, Buf *out)
{
    buf_printf(out, "allele\tfamily\tposition\timgt_position\tkmer%d\t", width);
    for (size_t i = 0; i < FIRST_SILENT_COUNT; i++)
        cell_text(out, COUNT_COLUMNS[i]);
}

static void buf_count(Buf *out, double count)
{
    if (count == (double)(int64_t)count)
        buf_integer(out, (int64_t)count);
    else
        buf_real(out, count, COUNT_DIGITS);
}

static void cells_counts(Buf *out, const double *counts, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        buf_count(out, counts[i]);
        end_cell(out);
    }
}

static void cell_position(Buf *out, int64_t position)
{
    if (position)
        buf_integer(out, position);
    end_cell(out);
}

void site_cells(const SiteCount *count, int width, Buf *out)
{
    char letters[SHM_CONTEXT];
    shm_site_letters(&count->site, width, letters);
    cell_text(out, count->allele);
    cell_text(out, count->family);
    cell_position(out, count->position);
    cell_position(out, count->site.imgt_position);
    cell_str(out, (Str){letters, (size_t)width});
    cells_counts(out, count->counts, 0, FIRST_SILENT_COUNT);
}

void site_silent_cells(const SiteCount *count, Buf *out)
{
    cells_counts(out, count->counts, FIRST_SILENT_COUNT, SITE_COUNTS);
}

void site_subjects_cell(const SiteCount *rows, size_t count, Buf *out)
{
    buf_text(out, count ? SUBJECTS_VERSION : "");
    for (const SiteCount *row = rows; row < rows + count; row++) {
        buf_char(out, '|');
        buf_integer(out, row->subject);
        for (size_t i = 0; i < SITE_COUNTS; i++) {
            buf_char(out, ':');
            buf_count(out, row->counts[i]);
        }
    }
    end_cell(out);
}
