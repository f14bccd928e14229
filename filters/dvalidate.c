#include "base/dict.h"
#include "dgene/assign/assign.h"
#include "io/table/rows.h"
#include "seq/bases.h"

static TextList germline_paths;
static int64_t min_reads, extension, penalty;

static const Option OPTIONS[] = {
    OPTION_GERMLINE(&germline_paths),
    {"min-reads", 0, "N", "2", "reads with both signals that validate a gene", 1, 1e9,
     .integer = &min_reads},
    {"extension", 0, "N", "20", "most bases between a gene and a heptamer", 0, 200,
     .integer = &extension},
    {"mismatches", 0, "N", "5", "most mismatches in one signal", 0, 8, .integer = &penalty},
    {0}};

static const Program PROGRAM = {"dvalidate", "[READS...]",
                                "Look for D genes between recombination signals in genomic reads.",
                                OPTIONS};

static const char *const COLUMNS[] = {"sequence_id", "sequence",        "validated", "reads",
                                      "rss_reads",   "full_sequence",   "spacer_5",  "spacer_3",
                                      "full_reads",  "other_sequences", NULL};

typedef struct {
    int64_t reads, rss_reads;
    Dict forms; /* the cells full_sequence, spacer_5 and spacer_3 */
    VEC(int64_t) form_reads;
} GeneSupport;

typedef struct {
    int sequence;
    GeneFinder *finder;
    GeneSupport *evidence; /* by gene */
    Buf form;
    bool any_read;
} Job;

typedef struct {
    Occurrences in_read, in_chunk;
    bool any_read;
} Worker;

static void search_read(const void *context, void *state, const Row *row, Buf *out)
{
    (void)out;
    const Job *job = context;
    Worker *worker = state;
    worker->any_read = true;
    find_genes(job->finder, row_text(row, job->sequence), &worker->in_read);
    for (size_t i = 0; i < worker->in_read.len; i++)
        vec_push(&worker->in_chunk, worker->in_read.at[i]);
}

static void count_form(GeneSupport *evidence, const Occurrence *found, Buf *form)
{
    form->len = 0;
    buf_str(form, found->between);
    if (found->reverse)
        reverse_complement(found->between, form->at);
    end_cell(form);
    cell_integer(form, found->spacers[0]);
    cell_integer(form, found->spacers[1]);
    uint32_t number = dict_add(&evidence->forms, buf_view(form));
    if (number == evidence->form_reads.len)
        vec_push(&evidence->form_reads, 0);
    evidence->form_reads.at[number]++;
    evidence->rss_reads++;
}

static void count_chunk(void *context, void *state)
{
    Job *job = context;
    Occurrences *found = &((Worker *)state)->in_chunk;
    job->any_read |= ((Worker *)state)->any_read;
    for (size_t i = 0; i < found->len; i++) {
        GeneSupport *evidence = &job->evidence[found->at[i].gene];
        evidence->reads++;
        if (found->at[i].between.len)
            count_form(evidence, &found->at[i], &job->form);
    }
    found->len = 0;
}

static void release(void *context, void *state)
{
    (void)context;
    Worker *worker = state;
    vec_free(&worker->in_read);
    vec_free(&worker->in_chunk);
}

static Str sequence_of_form(Str form)
{
    return str_slice(form, 0, str_find(form, '\t'));
}

static void write_forms(const GeneSupport *evidence, Buf *out)
{
    const Str *forms = evidence->forms.keys.at;
    const int64_t *reads = evidence->form_reads.at;
    uint32_t *order = dict_sorted(&evidence->forms), best = order[0];
    for (size_t i = 1; i < evidence->form_reads.len; i++)
        best = reads[order[i]] > reads[best] ? order[i] : best;
    buf_str(out, forms[best]);
    cell_integer(out, reads[best]);
    Str last = {0};
    for (size_t i = 0; i < evidence->form_reads.len; i++) {
        Str other = sequence_of_form(forms[order[i]]);
        if (reads[order[i]] < min_reads || str_equal(other, last) ||
            str_equal(other, sequence_of_form(forms[best])))
            continue;
        if (last.len)
            buf_char(out, ',');
        buf_str(out, last = other);
    }
    end_cell(out);
    free(order);
}

static void write_gene(const Allele *gene, const GeneSupport *evidence, Buf *out)
{
    cell_str(out, gene->name);
    cell_str(out, gene->bases);
    if (gene_can_be_sought(gene->bases)) {
        cell_bool(out, evidence->rss_reads >= min_reads);
        cell_integer(out, evidence->reads);
        cell_integer(out, evidence->rss_reads);
    } else {
        tally("the gene is under 8 bases long, or has letters other than A, C, G and T");
        cells_empty(out, 3);
    }
    if (evidence->rss_reads)
        write_forms(evidence, out);
    else
        cells_empty(out, 5);
    end_row(out);
}

int main(int argc, char **argv)
{
    TextList paths = options_parse(&PROGRAM, argc, argv);
    AlleleList genes;
    Germline *set = known_genes_load(germline_paths, &genes);
    Table *table = table_open(paths);
    Job job = {table_require(table, "sequence", "give genomic reads as FASTA or FASTQ"),
               gene_finder_new(genes, (SignalRule){(unsigned)extension, (unsigned)penalty}),
               xcalloc(genes.len, sizeof(GeneSupport))};
    Output *output = output_open();
    RowJob searching = {&job, sizeof(Worker), .row = search_read, .commit = count_chunk,
                        .finish = release};
    rows_run(table, &searching, NULL);

    Buf *out = output_text(output);
    cells_named(out, COLUMNS);
    end_row(out);
    for (size_t i = 0; i < genes.len; i++) {
        if (job.any_read)
            write_gene(genes.at[i], &job.evidence[i], out);
        dict_free(&job.evidence[i].forms);
        vec_free(&job.evidence[i].form_reads);
    }
    output_close(output);
    free(job.evidence);
    buf_free(&job.form);
    gene_finder_free(job.finder);
    germline_free(set);
    table_close(table);
    return 0;
}
