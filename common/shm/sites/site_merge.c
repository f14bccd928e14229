/* From counts by shard, germline and subject to the table that mutsites writes. */
#include "shm/sites/sites.h"

#include "base/sort.h"
#include "io/table/cells.h"
#include "io/table/writers.h"
#include "shm/shm.h"

/* Sorting puts a context's partial forms close after it, so the search can be bounded. */
enum { MAX_LOOKBACK = 256 };

static bool contexts_agree(const ShmSite *a, const ShmSite *b)
{
    uint8_t conflicts = 0;
    for (size_t i = 0; i < SHM_CONTEXT; i++)
        conflicts |= (a->bases[i] != b->bases[i]) & ((a->bases[i] | b->bases[i]) < BASE_OTHER);
    return !conflicts;
}

static bool same_site(const SiteCount *a, const SiteCount *b)
{
    return site_compare_places(a, b) == 0 && memcmp(a->site.bases, b->site.bases, SHM_CONTEXT) == 0;
}

static SiteCount without_counts(const SiteCount *row)
{
    return (SiteCount){row->site, row->allele, row->family, row->position};
}

/* The rows are sorted, and of one place in one allele. */
static void complete_contexts(SiteCount *rows, size_t count)
{
    SiteList forms = {0};
    size_t *form_of = xmalloc(count, sizeof *form_of);
    for (size_t i = 0; i < count; i++) {
        size_t match = forms.len - MIN(forms.len, MAX_LOOKBACK);
        while (match < forms.len && !contexts_agree(&forms.at[match].site, &rows[i].site))
            match++;
        if (match == forms.len)
            vec_push(&forms, without_counts(&rows[i]));
        SiteCount *form = &forms.at[match];
        for (size_t k = 0; k < SHM_CONTEXT; k++)
            form->site.bases[k] = MIN(form->site.bases[k], rows[i].site.bases[k]);
        /* A germline that is cut at 5' counts too few. */
        form->position = MAX(form->position, rows[i].position);
        form_of[i] = match;
    }
    for (size_t i = 0; i < count; i++) {
        const SiteCount *form = &forms.at[form_of[i]];
        rows[i].site = form->site;
        rows[i].family = form->family;
        rows[i].position = form->position;
    }
    free(form_of);
    vec_free(&forms);
}

/* Sorts, and sums the rows of one site and subject. Where reads began or ended near a site, one row
 * may know bases of the context that another does not; afterwards all have the same. */
static void merge_rows(SiteList *sites)
{
    sort_sites(sites);
    SiteCount *rows = sites->at;
    for (size_t first = 0, end = 0; first < sites->len; first = end) {
        while (end < sites->len && site_compare_places(&rows[first], &rows[end]) == 0)
            end++;
        if (!same_site(&rows[first], &rows[end - 1]) ||
            rows[first].position != rows[end - 1].position ||
            rows[first].family != rows[end - 1].family) {
            complete_contexts(rows + first, end - first);
            sort_items(rows + first, end - first, sizeof *rows, site_compare_rows);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < sites->len; i++) {
        if (kept && same_site(&rows[kept - 1], &rows[i]) &&
            rows[kept - 1].subject == rows[i].subject)
            site_add_counts(&rows[kept - 1], &rows[i]);
        else
            rows[kept++] = rows[i];
    }
    sites->len = kept;
}

/* One allele's sites whose counts were left out. */
typedef struct {
    size_t count;
    int first_column;
    double most_mutations; /* that were left out at one site */
} Screened;

/* Each site's row is the sum of its subjects', less those that are inherited. Subjects who each
 * have too few reads to show an allele may show it together, so the sums are judged too. */
static Screened write_allele(const SiteSource *source, const SiteList *sites, Buf *out)
{
    const SiteCount *rows = sites->at;
    bool *inherited = source->screen ? find_inherited(rows, sites->len) : NULL;
    SiteList sums = {0};
    for (size_t i = 0; i < sites->len; i++) {
        if (i == 0 || !same_site(&rows[i - 1], &rows[i]))
            vec_push(&sums, without_counts(&rows[i]));
        if (!inherited || !inherited[i])
            site_add_counts(&sums.at[sums.len - 1], &rows[i]);
    }
    bool *sum_inherited = source->screen ? find_inherited(sums.at, sums.len) : NULL;
    Screened screened = {0};
    for (size_t i = 0, first = 0, end = 0; i < sums.len; i++, first = end) {
        SiteCount sum =
            sum_inherited && sum_inherited[i] ? without_counts(&sums.at[i]) : sums.at[i];
        double left_out = -site_mutations(&sum) - sum.partial_mutations;
        bool any = sum_inherited && sum_inherited[i];
        for (; end < sites->len && same_site(&rows[end], &sum); end++) {
            left_out += site_mutations(&rows[end]) + rows[end].partial_mutations;
            any |= inherited && inherited[end];
        }
        if (any && screened.count++ == 0)
            screened.first_column = sum.site.imgt_position;
        screened.most_mutations = MAX(screened.most_mutations, left_out);
        site_cells(&sum, source->width, out);
        site_silent_cells(&sum, out);
        if (source->screen) /* empty where the other columns say it all */
            site_subjects_cell(
                rows + first, any || end - first > 1 || rows[first].subject ? end - first : 0, out);
        end_row(out);
    }
    free(inherited);
    free(sum_inherited);
    vec_free(&sums);
    return screened;
}

typedef struct {
    const SiteSource *source;
    uint32_t *order;    /* of the alleles' names */
    Screened *screened; /* in that order */
} SiteWriting;

static void write_alleles(void *context, size_t first, size_t end, Buf *out)
{
    const SiteWriting *job = context;
    for (size_t i = first; i < end; i++) {
        SiteList sites = {0};
        job->source->rows_of(job->source->source, job->order[i], &sites);
        for (size_t row = 0; row < sites.len; row++)
            shm_site_narrow(&sites.at[row].site, job->source->width);
        merge_rows(&sites);
        job->screened[i] = write_allele(job->source, &sites, out);
        vec_free(&sites);
    }
}

#define LEFT_OUT                                                                                   \
    "left out counts at %zu site(s), first %s column %d, where too many reads share one change"

void write_sites(const SiteSource *source)
{
    size_t n_alleles = source->alleles->keys.len;
    Output *output = output_open();
    Buf *out = output_text(output);
    site_header_cells(source->width, out);
    buf_text(out, "silent_coverage\tsilent_mutations\tpartial_coverage\tpartial_mutations");
    buf_text(out, source->screen ? "\t" SUBJECT_COUNTS "\n" : "\n");
    SiteWriting job = {source, dict_sorted(source->alleles),
                       xcalloc(n_alleles + 1, sizeof(Screened))};
    write_items(output, n_alleles, 1, write_alleles, &job);
    Screened all = {0};
    const char *allele = NULL;
    for (size_t i = 0; i < n_alleles; i++) {
        if (all.count == 0) {
            allele = source->alleles->keys.at[job.order[i]].at;
            all.first_column = job.screened[i].first_column;
        }
        all.count += job.screened[i].count;
        all.most_mutations = MAX(all.most_mutations, job.screened[i].most_mutations);
    }
    if (all.most_mutations >= SHM.many_reads)
        warning("unknown_allele",
                LEFT_OUT ", as those of an allele that novelcall has not found do; mutation models "
                         "will not see them",
                all.count, allele, all.first_column);
    else if (all.count)
        notice(LEFT_OUT "; they are few, and may do so by chance", all.count, allele,
               all.first_column);
    free(job.order);
    free(job.screened);
    output_close(output);
}

typedef struct {
    SiteTable table;
    Bins by_allele;
} SiteMerge;

static void merged_rows(const void *source, size_t allele, SiteList *rows)
{
    const SiteMerge *merge = source;
    for (size_t i = merge->by_allele.starts[allele]; i < merge->by_allele.starts[allele + 1]; i++)
        vec_push(rows, merge->table.rows.at[merge->by_allele.items[i]]);
}

void merge_sites(Table *table, int width)
{
    SiteMerge merge = {0};
    SiteTable *sites = &merge.table;
    bool screen = table_find(table, SUBJECT_COUNTS) != NO_COLUMN;
    site_table_read(sites, table, true);
    uint32_t *alleles = xmalloc(sites->rows.len + 1, sizeof *alleles);
    for (size_t i = 0; i < sites->rows.len; i++)
        alleles[i] = dict_find(&sites->names, str_of(sites->rows.at[i].allele));
    merge.by_allele = counting_sort(alleles, sites->rows.len, sites->names.keys.len);
    width = width ? width : sites->width ? sites->width : SHM_CONTEXT;
    write_sites(&(SiteSource){&sites->names, merged_rows, &merge, width, screen});
    free(alleles);
    bins_free(&merge.by_allele);
    site_table_free(sites);
}
