#include "align/table/annotation.h"

#include "align/survey/survey.h"
#include "align/table/airr.h"
#include "base/report.h"
#include "io/table/rows.h"
#include "model/evidence.h"

static const char ONLY_JUNCTION[] = "the sequence is only a junction";

/* Of rows. The names are those of --report. */
typedef enum {
    READS,
    WITH_V,
    CHIMERIC,
    WITH_PRIMER,
    MOSTLY_MASKED,
    TWO_CHAINS,
    ODD_QUALITY,
    AMINO_ACIDS,
    N_COUNTS
} AnnotationCount;
static const char *const COUNT_NAMES[N_COUNTS] = {"reads",       "with_v",        "chimeric",
                                                  "with_primer", "mostly_masked", "two_chains",
                                                  "odd_quality", "amino_acids"};

typedef struct {
    AnnotationSettings settings;
    const Aligner *aligner;
    Primers primers;
    SetFit fits[N_LOCI];
    AlleleList constant_genes; /* of heavy chains */
    bool constants_given;      /* by the user, and not built in */
    size_t width;
    int sequence, quality, junction;
    bool adds_id, adds_sequence; /* AIRR requires both */
    EarlierColumns earlier;
    AirrLayout layout;
    Projection *projection;
    uint64_t counts[N_COUNTS];
} Annotation;

typedef struct {
    Workspace *workspace;
    Str *fields;
    Buf masks;
    uint64_t counts[N_COUNTS];
} Annotator;

static void start(const void *context, void *state)
{
    const Annotation *job = context;
    *(Annotator *)state = (Annotator){workspace_new(), xcalloc(job->width, sizeof(Str))};
}

static const Rearrangement *align_row(const Annotation *job, Annotator *worker, const Row *row,
                                      Str bases)
{
    AlignQuery query = {bases, row_text(row, job->quality), &job->primers, .sure_calls = true,
                        .fits = airr_writes(&job->layout, AIRR_CHIMERIC) ? job->fits : NULL};
    bool has_quality = query.quality.len;
    if (!has_quality)
        query.quality = earlier_masks(&job->earlier, row, bases, &worker->masks);
    for (int end = 0; end < N_ENDS; end++)
        row_integer(row, job->earlier.primer_lengths[end], &query.primer_lengths[end]);
    const Rearrangement *found = align_query(job->aligner, worker->workspace, &query,
                                             job->settings.all_ties ? ALIGN_ALL_TIES : ALIGN_ALL);
    worker->counts[ODD_QUALITY] += has_quality && !found->quality.len;
    return found;
}

static AirrRow describe(const Annotation *job, const Row *row, const Rearrangement *found)
{
    AirrRow out = {found, row, .v_errors = NAN};
    if (row_text(row, job->quality).len)
        out.v_errors = found->v_errors;
    else if (found->v.target)
        row_real(row, job->earlier.v_errors, &out.v_errors);
    if (found->v.target) {
        out.v_identity = airr_identity(found->read, &found->v);
        out.chimeric = found->chimeric || stays_chimeric(&job->earlier, row, out.v_identity);
    }
    const AlignTarget *last = found->j.target ? found->j.target : found->v.target;
    if (!last || last->allele->locus == LOCUS_IGH)
        out.isotype = best_isotype(&job->earlier, row, &found->c, job->constant_genes);
    out.keeps_constant =
        row_text(row, job->earlier.c_call).len && !(job->constants_given && found->c.calls.len);
    return out;
}

static void count_row(const AirrRow *described, uint64_t *counts)
{
    const Rearrangement *found = described->found;
    if (found->failure)
        tally(found->failure);
    counts[AMINO_ACIDS] += found->failure == AMINO_ACID_SEQUENCE;
    counts[WITH_V] += found->v.target != NULL;
    counts[CHIMERIC] += described->chimeric;
    counts[WITH_PRIMER] += found->primer_lengths[END_5] || found->primer_lengths[END_3];
    counts[MOSTLY_MASKED] += found->mostly_masked;
    counts[TWO_CHAINS] += found->second_locus != LOCUS_ANY;
}

/* The coordinates count the bases that were aligned, so the row shows those. */
static Row shown_row(const Annotation *job, Annotator *worker, const Row *row, Str bases,
                     Str quality)
{
    Row shown = *row;
    if (job->adds_sequence || bases.len == row_text(row, job->sequence).len)
        return shown;
    shown.fields = memcpy(worker->fields, row->fields, job->width * sizeof(Str));
    shown.fields[job->sequence] = bases;
    if (row_text(row, job->quality).len && quality.len)
        shown.fields[job->quality] = quality;
    shown.verbatim = false;
    return shown;
}

static void annotate(const void *context, void *state, const Row *row, Buf *out)
{
    const Annotation *job = context;
    Annotator *worker = state;
    worker->counts[READS]++;
    Str given = row_text(row, job->sequence);
    Str bases = given.len ? given : row_text(row, job->earlier.alignment);
    /* A clonotype table may hold no more than the junction, which cannot tell the genes. Its calls
     * were made from the whole reads, so they stay. */
    AirrRow described = {0};
    if (bases.len && str_equal(bases, row_text(row, job->junction))) {
        tally(ONLY_JUNCTION);
    } else {
        described = describe(job, row, align_row(job, worker, row, bases));
        count_row(&described, worker->counts);
        bases = described.found->sequence;
    }
    const Rearrangement *found = described.found;
    if (job->settings.drop_failed && (!found || found->failure))
        return;

    Row shown = shown_row(job, worker, row, bases, found ? found->quality : STR(""));
    size_t mark = projection_begin(job->projection, &shown, out);
    if (job->adds_id)
        cell_integer(out, (int64_t)row_index(row) + 1);
    if (job->adds_sequence)
        cell_str(out, bases);
    if (found)
        airr_cells(&job->layout, &described, out);
    else
        airr_old_cells(&job->layout, row, ONLY_JUNCTION, out);
    projection_end(job->projection, &shown, out, mark);
}

static void finish(void *context, void *state)
{
    Annotation *job = context;
    Annotator *worker = state;
    for (int i = 0; i < N_COUNTS; i++)
        job->counts[i] += worker->counts[i];
    workspace_free(worker->workspace);
    free(worker->fields);
    buf_free(&worker->masks);
}

static void report_counts(const uint64_t *counts)
{
    typedef unsigned long long Count;
    for (int i = 0; i < N_COUNTS; i++)
        report_count(COUNT_NAMES[i], NO_GROUP, counts[i]);
    if (counts[WITH_PRIMER])
        warning(
            "primers",
            "%llu reads have a primer on the V or J gene; its bases are N in sequence_alignment",
            (Count)counts[WITH_PRIMER]);
    if ((double)counts[CHIMERIC] > ALIGN.warn.chimeras * (double)counts[WITH_V] &&
        counts[CHIMERIC] > 1)
        warning("chimeras",
                "%llu of %llu reads join two V genes, and have chimeric T; other filters leave "
                "them out",
                (Count)counts[CHIMERIC], (Count)counts[WITH_V]);
    if ((double)counts[MOSTLY_MASKED] > ALIGN.warn.masked * (double)counts[WITH_V])
        warning("poor_quality",
                "in %llu of %llu reads most of the V is below quality %d, and is N in "
                "sequence_alignment",
                (Count)counts[MOSTLY_MASKED], (Count)counts[WITH_V], LEAST_QUALITY);
    if (counts[ODD_QUALITY])
        warning("odd_quality", "in %llu rows quality is not as long as sequence, and was not used",
                (Count)counts[ODD_QUALITY]);
    if (counts[TWO_CHAINS])
        warning("two_chains",
                "%llu reads hold a second rearrangement, which is not annotated; second_locus "
                "marks them",
                (Count)counts[TWO_CHAINS]);
    if (counts[AMINO_ACIDS])
        warning("amino_acids", "%llu sequences are of amino acids; give their nucleotides",
                (Count)counts[AMINO_ACIDS]);
}

static void find_columns(Table *table, const Germline *germline, Annotation *job)
{
    table_require(
        table, "sequence|sequence_alignment",
        "give FASTA, FASTQ or a table of reads, such as Cell Ranger's airr_rearrangement.tsv");
    job->width = table_width(table);
    job->sequence = table_find(table, "sequence");
    job->quality = table_find(table, "quality");
    job->junction = table_find(table, "junction");
    job->adds_id = table_find(table, "sequence_id") == NO_COLUMN;
    job->adds_sequence = job->sequence == NO_COLUMN;
    job->earlier = find_earlier_columns(table);
    job->constant_genes = germline_select(germline, 'C', LOCUS_IGH);
    AlleleList constants = germline_select(germline, 'C', LOCUS_ANY);
    for (size_t i = 0; i < constants.len; i++)
        job->constants_given |= !constants.at[i]->built_in;
    airr_layout_init(&job->layout, table, constants.len > 0, job->settings.columns);
}

void annotate_table(Table *table, const Germline *germline, AnnotationSettings settings)
{
    table_limit_chunks(table, ALIGN.chunk_bytes);
    Aligner *aligner = aligner_new(germline);
    Annotation job = {settings, aligner};
    find_columns(table, germline, &job);
    VEC(const char *) added = {0};
    if (job.adds_id)
        vec_push(&added, "sequence_id");
    if (job.adds_sequence)
        vec_push(&added, "sequence");
    for (size_t i = 0; i < job.layout.names.len; i++)
        vec_push(&added, job.layout.names.at[i]);
    vec_push(&added, NULL);
    bool (*stale)(Str) = job.constants_given ? is_stale_with_constant : is_stale;
    if (settings.columns)
        job.projection = projection_chosen(table, settings.columns, added.at, stale);
    else
        job.projection = projection_new(table, added.at, stale);
    survey_reads(table, aligner, germline, settings.no_primers ? NULL : &job.primers, job.fits);

    Output *output = output_open();
    projection_header(job.projection, output_text(output));
    rows_run(table, &(RowJob){&job, sizeof(Annotator), start, annotate, .finish = finish}, output);
    output_close(output);
    report_counts(job.counts);

    projection_free(job.projection);
    vec_free(&added);
    airr_layout_free(&job.layout);
    vec_free(&job.primers.v_columns);
    aligner_free(aligner);
}
