#include "dgene/assign/assign.h"
#include "io/table/rows.h"

static TextList germline_paths;
static bool novel;
static int default_locus;

static const Option OPTIONS[] = {
    OPTION_GERMLINE(&germline_paths),
    {"novel", .flag = &novel, .help = "write only the new alleles and genes, as a table for -g"},
    {"locus", 'l', "IGH|TRB|TRD", "IGH", "with --novel, the locus of rows that state none",
     .choice = &default_locus},
    {0}};

static const Program PROGRAM = {"dclassify", "[FILE...]",
                                "Class inferred D genes as known, novel variations or novel genes.",
                                OPTIONS};

static const char *const ADDED[] = {"class",       "nearest_allele", "identity", "nearest_start",
                                    "nearest_end", "differences",    NULL};
static const char *const CLASS_NAMES[] = {"known", "novel_variation", "novel_gene"};

typedef struct {
    AlleleList known;
    int sequence;
} Job;

static void classify_row(const void *context, void *worker, const Row *row, Buf *out)
{
    const Job *job = context;
    Classification *result = worker;
    Str gene = candidate_of_row(row, job->sequence);
    if (gene.len == 0) {
        cells_empty(out, COUNT_OF(ADDED) - 1);
        return;
    }
    classify_gene(gene, job->known, result);
    cell_text(out, CLASS_NAMES[result->gene_class]);
    cell_str(out, buf_view(&result->nearest));
    cell_digits(out, result->identity, 4);
    cell_integer(out, (int64_t)result->start);
    cell_integer(out, (int64_t)result->end);
    cell_str(out, buf_view(&result->differences));
}

static void release(void *context, void *worker)
{
    (void)context;
    classification_free(worker);
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    Job job = {.sequence = table_require(table, "sequence", "give genes from dmerge or drefine")};
    /* Novel genes are to join the set that vdjalign uses, which may be filled. */
    Germline *set =
        novel ? germline_load(germline_paths, "D") : known_genes_load(germline_paths, &job.known);
    if (novel) {
        write_novel_d(table, job.sequence, set,
                      (Locus[]){LOCUS_IGH, LOCUS_TRB, LOCUS_TRD}[default_locus]);
    } else {
        table_limit_chunks(table, 4096); /* a short row is aligned with every known gene */
        rows_extend(
            table, ADDED,
            &(RowJob){&job, sizeof(Classification), .row = classify_row, .finish = release});
    }
    germline_free(set);
    table_close(table);
    return 0;
}
