#include "shm/site_table.h"

#include "io/cells.h"
#include "seq/allele.h"

#include <stdio.h>

enum { COUNT_DIGITS = 12 };

static const double LEAST_COUNT = 1e-6,
                    LARGEST_COUNT = 1e12; /* weighted counts need not be whole */
static const char *const TO_COLUMNS[] = {"to_A", "to_C", "to_G", "to_T", NULL};
static const char ADVICE[] = "give a site table, as mutsites writes";

typedef struct {
    int allele, family, position, imgt_position, kmer, coverage, to[4];
    int silent_coverage, silent_mutations, partial_coverage, partial_mutations;
} Columns;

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

const char *site_table_name(SiteTable *sites, Str name)
{
    uint32_t number = dict_add(&sites->names, name);
    return sites->names.keys.at[number].at;
}

static Columns find_columns(Table *table)
{
    Columns columns = {.allele = table_find(table, "allele"),
                       .family = table_find(table, "family"),
                       .position = table_find(table, "position"),
                       .imgt_position = table_find(table, "imgt_position"),
                       .kmer = site_kmer_column(table),
                       .coverage = table_require(table, "coverage", ADVICE),
                       .silent_coverage = table_find(table, "silent_coverage"),
                       .silent_mutations = table_find(table, "silent_mutations"),
                       .partial_coverage = table_find(table, "partial_coverage"),
                       .partial_mutations = table_find(table, "partial_mutations")};
    table_require(table, columns.kmer == NO_COLUMN ? "kmer21" : table_name(table, columns.kmer).at,
                  "give site tables of one width, as mutsites writes");
    for (int base = 0; base < 4; base++)
        columns.to[base] = table_require(table, TO_COLUMNS[base], ADVICE);
    return columns;
}

/* An empty count is 0. */
static double read_count(const Row *row, int column)
{
    double count = 0;
    row_real(row, column, &count);
    if ((count != 0 && count < LEAST_COUNT) || count > LARGEST_COUNT)
        row_fail(row, "%g is not a count of reads", count);
    return count;
}

static void read_counts(const Row *row, const Columns *columns, SiteCount *count)
{
    count->coverage = read_count(row, columns->coverage);
    for (int base = 0; base < 4; base++)
        count->to[base] = read_count(row, columns->to[base]);
    count->silent_coverage = read_count(row, columns->silent_coverage);
    count->silent_mutations = read_count(row, columns->silent_mutations);
    count->partial_coverage = read_count(row, columns->partial_coverage);
    count->partial_mutations = read_count(row, columns->partial_mutations);
    unsigned centre = count->site.bases[SHM_FLANK];
    if (count->to[centre] > 0)
        row_fail(row, "%s is not 0, though the k-mer's centre is that base; count only changes",
                 TO_COLUMNS[centre]);
    if (site_mutations(count) > count->coverage * (1 + 1e-9) ||
        count->partial_mutations > count->partial_coverage)
        row_fail(row, "the site has more mutations than its coverage");
    if (count->silent_coverage > count->coverage || count->silent_mutations > site_mutations(count))
        row_fail(row, "silent_coverage and silent_mutations must be parts of the site's counts");
}

void site_table_read(SiteTable *sites, Table *table)
{
    Columns columns = find_columns(table);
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
                           .allele = site_table_name(sites, allele)};
        count.family = site_table_name(sites, family.len ? family : allele_family(allele));
        row_integer(row, columns.position, &count.position);
        read_counts(row, &columns, &count);
        sites->width = MAX(sites->width, (int)MIN(kmer.len, SHM_CONTEXT));
        vec_push(&sites->rows, count);
    }
}

void site_table_free(SiteTable *sites)
{
    vec_free(&sites->rows);
    dict_free(&sites->names);
}

static int compare_places(const SiteCount *a, const SiteCount *b)
{
    if (a->allele != b->allele)
        return strcmp(a->allele, b->allele);
    if (a->site.imgt_position || b->site.imgt_position)
        return COMPARE(a->site.imgt_position, b->site.imgt_position);
    return COMPARE(a->position, b->position);
}

static int compare_rows(const void *left, const void *right)
{
    const SiteCount *a = left, *b = right;
    int order = compare_places(a, b);
    order = order ? order : memcmp(a->site.bases, b->site.bases, SHM_CONTEXT);
    order = order ? order : COMPARE(a->position, b->position);
    order = order ? order : strcmp(a->family, b->family);
    order = order ? order : COMPARE(a->coverage, b->coverage);
    for (int base = 0; base < 4 && !order; base++)
        order = COMPARE(a->to[base], b->to[base]);
    order = order ? order : COMPARE(a->silent_coverage, b->silent_coverage);
    order = order ? order : COMPARE(a->partial_coverage, b->partial_coverage);
    return order ? order : COMPARE(a->partial_mutations, b->partial_mutations);
}

void site_table_sort(SiteTable *sites)
{
    sort_items(sites->rows.at, sites->rows.len, sizeof(SiteCount), compare_rows);
}

static bool contexts_agree(const ShmSite *a, const ShmSite *b)
{
    for (size_t i = 0; i < SHM_CONTEXT; i++)
        if (a->bases[i] != b->bases[i] && a->bases[i] != BASE_OTHER && b->bases[i] != BASE_OTHER)
            return false;
    return true;
}

static void absorb(SiteCount *sum, const SiteCount *part)
{
    for (size_t i = 0; i < SHM_CONTEXT; i++)
        sum->site.bases[i] = MIN(sum->site.bases[i], part->site.bases[i]);
    sum->position = MAX(sum->position, part->position); /* a germline cut at 5' counts too few */
    sum->coverage += part->coverage;
    for (int base = 0; base < 4; base++)
        sum->to[base] += part->to[base];
    sum->silent_coverage += part->silent_coverage;
    sum->silent_mutations += part->silent_mutations;
    sum->partial_coverage += part->partial_coverage;
    sum->partial_mutations += part->partial_mutations;
}

void site_table_merge(SiteTable *sites)
{
    /* Sorting puts a context's partial forms close after it, so the search can be bounded. */
    enum { MAX_LOOKBACK = 256 };
    site_table_sort(sites);
    SiteCount *rows = sites->rows.at;
    size_t kept = 0, place = 0; /* rows from `place` to `kept` are the same site of one allele */
    for (size_t i = 0; i < sites->rows.len; i++) {
        if (place < kept && compare_places(&rows[place], &rows[i]) != 0)
            place = kept;
        size_t match = kept - MIN(kept - place, MAX_LOOKBACK);
        while (match < kept && !contexts_agree(&rows[match].site, &rows[i].site))
            match++;
        if (match < kept)
            absorb(&rows[match], &rows[i]);
        else
            rows[kept++] = rows[i];
    }
    sites->rows.len = kept;
}

void site_header_cells(int width, Buf *out)
{
    buf_printf(out, "allele\tfamily\tposition\timgt_position\tkmer%d\tcoverage\t", width);
    cells_named(out, TO_COLUMNS);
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
    cell_digits(out, count->coverage, COUNT_DIGITS);
    for (int base = 0; base < 4; base++)
        cell_digits(out, count->to[base], COUNT_DIGITS);
}

void site_table_write(const SiteTable *sites, Output *output)
{
    Buf *out = output_text(output);
    site_header_cells(sites->width, out);
    buf_text(out, "silent_coverage\tsilent_mutations\tpartial_coverage\tpartial_mutations\n");
    for (size_t i = 0; i < sites->rows.len; i++) {
        site_cells(&sites->rows.at[i], sites->width, out);
        cell_digits(out, sites->rows.at[i].silent_coverage, COUNT_DIGITS);
        cell_digits(out, sites->rows.at[i].silent_mutations, COUNT_DIGITS);
        cell_digits(out, sites->rows.at[i].partial_coverage, COUNT_DIGITS);
        cell_digits(out, sites->rows.at[i].partial_mutations, COUNT_DIGITS);
        end_row(out);
        output_drain(output);
    }
}
