/* The page holds its data as JSON, and the style and scripts of page/, which read it. Its
 * clusters and subjects are the reference book of Peres et al. (2023). The scripts, which
 * mk/figure.mk joins, are:
 *
 *   what is known     cohort.js      genotypes and haplotypes, and the rule of the thresholds
 *                     tables.js      the other tables, and how any is saved
 *                     accounting.js  the reads lost at each step
 *                     guide.js       where each figure and table belongs, and how to read it
 *                     checks.js      can I trust this run?
 *                     findings.js    what did it find?
 *                     address.js     the address of each view
 *   what is shown     elements.js    pieces that the views share
 *                     exhibits.js    the chapters of figures and tables
 *                     summary.js     the first page
 *                     search.js, clusters.js, thresholds.js, subjects.js, novel.js
 *   and last          main.js        shows the view that the address names
 */
#include "figure/book/book.h"

#include "base/embed.h"
#include "figure/dataset.h"
#include "figure/names.h"
#include "genotype/asc/table.h"
#include "io/stream/json.h"
#include "io/stream/source.h"
#include "io/table/cells.h"
#include "seq/allele.h"

#include <sys/stat.h>

EMBED(page_html, "../figure/book/page/book.html");
EMBED(page_style, "../figure/book/page/book.css");
#undef DATA_DIR
#define DATA_DIR "common/figure" /* in the build folder */
EMBED(page_scripts, "book.js");

enum { MAX_TABLE_BYTES = 10 << 20, MAX_CELL_BYTES = 2000, MAX_FIGURE_BYTES = 64 << 20 };

/* Values and members are each written with a comma, which close_with() takes back from the last. */
static void write_string(Buf *json, Str text)
{
    Buf quoted = {0};
    buf_json(&quoted, utf8_string(text), 0);
    for (size_t i = 0; i < quoted.len; i++)
        buf_str(json, quoted.at[i] == '<' ? STR("\\u003c") : (Str){quoted.at + i, 1});
    buf_free(&quoted);
    buf_char(json, ',');
}

static void write_number(Buf *json, double value)
{
    if (isnan(value))
        buf_text(json, "null");
    else
        buf_real(json, value, 12);
    buf_char(json, ',');
}

static void close_with(Buf *json, const char *brackets)
{
    json->len -= json->at[json->len - 1] == ',';
    buf_text(json, brackets);
    buf_char(json, ',');
}

/* A step with nothing to say may leave an empty file, and /dev/null stands for none. */
static bool is_empty(const char *path)
{
    struct stat file;
    return strcmp(path, "/dev/null") == 0 ||
           (stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size == 0);
}

/* NULL if all are empty. `kept` must outlive the table. */
static Table *open_filled(TextList paths, const char **kept)
{
    size_t count = 0;
    for (size_t i = 0; i < paths.len; i++)
        if (!is_empty(paths.at[i]))
            kept[count++] = paths.at[i];
    return count ? table_open((TextList){kept, count}) : NULL;
}

/* {names: a list for each label, rows: each row's numbers in those lists, and then its numbers}.
 * Closes the table, which may be NULL. */
static Dataset write_dataset(Buf *json, Table *table, GroupColumns groups,
                             const DatasetColumns *columns)
{
    Dataset data = {0};
    if (table) {
        data = dataset_read(table, &groups, columns, 0);
        table_close(table);
    }
    size_t labels = 1;
    while (labels < MAX_LABELS && columns->labels[labels])
        labels++;
    buf_text(json, "{\"names\":[");
    for (size_t label = 0; label < labels; label++) {
        buf_char(json, '[');
        for (size_t i = 0; i < data.names[label].keys.len; i++)
            write_string(json, data.names[label].keys.at[i]);
        close_with(json, "]");
    }
    close_with(json, "]");
    buf_text(json, "\"rows\":[");
    for (const Mark *mark = data.marks.at; mark != data.marks.end; mark++) {
        buf_text(json, "\n[");
        for (size_t label = 0; label < labels; label++)
            write_number(json, mark->label[label]);
        for (size_t j = 0; j < MAX_NUMBERS && columns->numbers[j]; j++)
            write_number(json, mark->number[j]);
        close_with(json, "]");
    }
    close_with(json, "]}");
    return data;
}

/* The columns' order is known to page/cohort.js. */
static void write_cohort(Buf *json, const BookSources *sources)
{
    static const DatasetColumns GENOTYPES = {
        "give the output of genocall",
        {NULL, "allele", "gene", "in_genotype", "?evidence", "?note", "?sequence", "?identical_to"},
        {"frequency", "threshold", "?count", "?depth"},
        1};
    static const DatasetColumns HAPLOTYPES = {
        "give --haplotypes the output of haplocall",
        {NULL, "gene", "anchor_allele", "alleles", "state", "?ambiguous"},
        {"?reads", "?confidence"},
        2};
    const char **kept = xcalloc(sources->genotypes.len + sources->haplotypes.len, sizeof *kept);
    Table *table =
        sources->genotypes.len ? open_filled(sources->genotypes, kept) : table_open_path("-");
    GroupColumns groups =
        table ? dataset_groups(table, sources->by, "locus|gene") : (GroupColumns){0};
    /* A subject's haplotype is found by the columns that name its genotype. */
    Buf by = {0};
    for (size_t i = 0; i < groups.len; i++)
        buf_printf(&by, "%s%s", i ? "," : "", table_name(table, groups.columns[i]).at);
    buf_text(json, "\"genotypes\":");
    Dataset data = write_dataset(json, table, groups, &GENOTYPES);
    buf_text(json, "\"namedNovel\":[");
    for (size_t i = 0; i < data.names[1].keys.len; i++)
        if (allele_is_novel(data.names[1].keys.at[i]))
            write_string(json, data.names[1].keys.at[i]);
    close_with(json, "]");
    dataset_free(&data);

    table = open_filled(sources->haplotypes, kept);
    if (table)
        groups = dataset_groups(table, by.len ? buf_cstring(&by) : sources->by, "gene");
    buf_text(json, "\"haplotypes\":");
    data = write_dataset(json, table, groups, &HAPLOTYPES);
    dataset_free(&data);
    buf_free(&by);
    free(kept);
}

static void write_clusters(Buf *json, const char *path)
{
    AscTable asc = path && !is_empty(path) ? asc_table_read(path) : (AscTable){0};
    buf_text(json, "\"asc\":[");
    for (size_t i = 0; i < asc.alleles.len; i++) {
        const AscAllele *allele = &asc.alleles.at[i];
        buf_text(json, "\n[");
        write_string(json, allele->name);
        write_string(json, allele->asc_name);
        write_string(json, allele_gene(allele->asc_name));
        write_string(json, allele->sequence);
        close_with(json, "]");
    }
    close_with(json, "]");
    asc_table_free(&asc);
}

static void write_cell(Buf *json, Str text)
{
    size_t end = MIN(text.len, MAX_CELL_BYTES);
    while (end && end < text.len && (text.at[end] & 0xc0) == 0x80)
        end--; /* not inside a letter */
    Buf cell = {0};
    buf_str(&cell, str_slice(text, 0, end));
    buf_text(&cell, end < text.len ? "\u2026" : "");
    write_string(json, buf_view(&cell));
    buf_free(&cell);
}

/* pdfconv's `posterior` is for programs to read. */
static void write_rows(Buf *json, Table *table)
{
    table_use_all(table);
    int width = (int)table_width(table), hidden = table_find(table, "posterior");
    buf_text(json, "\"header\":[");
    for (int column = 0; column < width; column++)
        if (column != hidden)
            write_cell(json, table_name(table, column));
    close_with(json, "]");
    buf_text(json, "\"rows\":[");
    size_t total = 0, start = json->len;
    for (const Row *row; (row = table_next(table));) {
        total++;
        if (json->len - start >= MAX_TABLE_BYTES)
            continue;
        buf_text(json, "\n[");
        for (int column = 0; column < width; column++)
            if (column != hidden)
                write_cell(json, row_text(row, column));
        close_with(json, "]");
    }
    close_with(json, "]");
    buf_printf(json, "\"total\":%zu,", total);
    table_close(table);
}

static void write_table(Buf *json, const char *path)
{
    write_rows(json, table_open_path(path));
}

static void write_novel(Buf *json, const char *path)
{
    Table *table = table_open_path(path);
    table_require(table, "allele", "give --novel the output of novelcall");
    write_rows(json, table);
}

static void write_base64(Buf *json, Str bytes)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.len; at += 3) {
        size_t count = MIN(bytes.len - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)(unsigned char)bytes.at[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            buf_char(json, (char)(i <= count ? DIGITS[bits >> (18 - 6 * i) & 63] : '='));
    }
}

/* As an image's source, where a browser runs no script that an SVG may hold. */
static void write_figure(Buf *json, const char *path)
{
    Buf file = source_read_all(path, MAX_FIGURE_BYTES);
    bool png = str_starts_with(buf_view(&file), "\x89PNG");
    if (!png && !str_contains(buf_view(&file), STR("<svg")))
        fail_at(path, 0, "is not SVG or PNG, which a page can show; draw it as one of those");
    buf_printf(json, "\"source\":\"data:image/%s;base64,", png ? "png" : "svg+xml");
    write_base64(json, buf_view(&file));
    buf_char(json, '"');
    buf_free(&file);
}

static void write_files(Buf *json, const char *name, TextList paths,
                        void (*write)(Buf *, const char *))
{
    buf_printf(json, "\"%s\":[", name);
    for (size_t i = 0; i < paths.len; i++) {
        if (strcmp(paths.at[i], "/dev/null") == 0)
            continue;
        buf_text(json, "\n{\"file\":"); /* the page makes a caption of it */
        write_string(json, str_of(basename(paths.at[i])));
        if (!is_empty(paths.at[i]))
            write(json, paths.at[i]);
        close_with(json, "}");
    }
    close_with(json, "]");
}

/* Copies the template up to its next slot, an empty comment. */
static void copy_to_slot(Str *template, Buf *page)
{
    static const char SLOT[] = "/**/";
    const char *slot = memmem(template->at, template->len, SLOT, strlen(SLOT));
    size_t end = slot ? (size_t)(slot - template->at) : template->len;
    buf_str(page, str_slice(*template, 0, end));
    *template = str_slice(*template, end + strlen(SLOT), template->len);
}

/* The JSON holds no '<', and so cannot end or alter the element around it. */
void book_page(const BookSources *sources, Buf *page)
{
    Str template = EMBEDDED(page_html);
    copy_to_slot(&template, page);
    buf_str(page, EMBEDDED(page_style));
    copy_to_slot(&template, page);
    buf_text(page, "{\"version\":\"" PACKAGE_VERSION "\",\"title\":");
    write_string(page, str_of(sources->title));
    write_cohort(page, sources);
    write_clusters(page, sources->asc);
    write_files(page, "novel", (TextList){&sources->novel, sources->novel != NULL}, write_novel);
    write_files(page, "tables", sources->tables, write_table);
    write_files(page, "figures", sources->figures, write_figure);
    close_with(page, "}");
    page->len--;
    copy_to_slot(&template, page);
    buf_str(page, EMBEDDED(page_scripts));
    buf_str(page, template);
}
