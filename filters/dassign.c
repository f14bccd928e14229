#include "dgene/assign/assign.h"
#include "germline/row_locus.h"
#include "io/table/rows.h"
#include "seq/bases.h"

static TextList germline_paths;
static bool decoys;

static const Option OPTIONS[] = {
    OPTION_GERMLINE(&germline_paths),
    {"decoys", .help = "add false alleles, which show how often one is called by chance",
     .flag = &decoys},
    {0}};

static const Program PROGRAM = {
    "dassign", "[FILE...]", "Trace each CDR3 to a D gene and allele by unique k-mers.", OPTIONS};

static const char *const ADDED[] = {"d_call", "d_gene", "d_kmer", "d_kmer_start", NULL};

typedef struct {
    Cdr3Columns cdr3;
    LocusColumns locus;
    Tracer *tracers[LOCUS_ANY + 1]; /* NULL where there are no genes; LOCUS_ANY has them all */
    bool two_kinds;                 /* the set has both IGH and TRB genes */
} Job;

typedef struct {
    uint64_t untraceable, other_letters, without_genes;
} Worker;

static Locus cdr3_locus(const Job *job, const Row *row, Str cdr3)
{
    Locus locus = row_locus(row, job->locus);
    return locus == LOCUS_ANY && job->two_kinds ? junction_locus(cdr3) : locus;
}

static void assign_row(const void *context, void *state, const Row *row, Buf *out)
{
    const Job *job = context;
    Worker *worker = state;
    Str cdr3 = cdr3_of_row(row, job->cdr3);
    const Tracer *tracer = job->tracers[cdr3_locus(job, row, cdr3)];
    Trace trace = tracer ? trace_cdr3(tracer, cdr3) : (Trace){0};
    if (trace.gene.len == 0) {
        if (tracer && !only_acgt(cdr3))
            worker->other_letters++;
        else
            *(tracer ? &worker->untraceable : &worker->without_genes) += cdr3.len > 0;
        cells_empty(out, COUNT_OF(ADDED) - 1);
        return;
    }
    cell_str(out, trace.call);
    cell_str(out, trace.gene);
    cell_str(out, trace.kmer);
    cell_integer(out, trace.kmer.at - cdr3.at + 1);
}

static void report(void *context, void *state)
{
    (void)context;
    const Worker *worker = state;
    if (worker->untraceable)
        tally_many("not traceable to one D gene", worker->untraceable);
    if (worker->other_letters)
        tally_many("not traceable, with letters other than A, C, G and T (N, or amino acids)",
                   worker->other_letters);
    if (worker->without_genes)
        tally_many("the set has no D genes of the row's locus", worker->without_genes);
}

/* Genes whose names tell no locus, as inferred ones do not, serve each locus that has D genes. */
static Tracer *tracer_for(AlleleList genes, Locus locus)
{
    VEC(const Allele *) chosen = {0};
    for (size_t i = 0; i < genes.len; i++) {
        Locus own = locus_of(genes.at[i]->name);
        if (locus == LOCUS_ANY || own == locus || (own == LOCUS_ANY && locus_has_d(locus)))
            vec_push(&chosen, genes.at[i]);
    }
    Tracer *tracer = chosen.len ? tracer_new((AlleleList){chosen.at, chosen.len}, decoys) : NULL;
    vec_free(&chosen);
    return tracer;
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    Job job = {find_cdr3_columns(table), find_locus_columns(table)};
    AlleleList genes;
    Germline *set = known_genes_load(germline_paths, &genes);
    for (Locus locus = 0; locus <= LOCUS_ANY; locus++)
        job.tracers[locus] = tracer_for(genes, locus);
    job.two_kinds = job.tracers[LOCUS_IGH] && job.tracers[LOCUS_TRB];

    rows_extend(table, ADDED, &(RowJob){&job, sizeof(Worker), .row = assign_row, .finish = report});

    for (Locus locus = 0; locus <= LOCUS_ANY; locus++)
        if (job.tracers[locus])
            tracer_free(job.tracers[locus]);
    germline_free(set);
    table_close(table);
    return 0;
}
