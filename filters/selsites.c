#include "io/table/groups.h"
#include "io/table/rows.h"
#include "io/table/writers.h"
#include "selection/counts/count_rows.h"
#include "selection/pooled/clones.h"
#include "selection/positions.h"

static const char *by;
static bool independent;
static CountSettings settings;
static RowChoice choice;
static TextList germline_paths;

static const Option OPTIONS[] = {OPTION_BY(&by),
                                 OPTION_INDEPENDENT(&independent),
                                 OPTION_MODEL(&settings.model, SHM_DEFAULT_MODEL),
                                 OPTION_NONPRODUCTIVE(&choice),
                                 OPTION_OUT_OF_FRAME(&choice),
                                 OPTION_GERMLINE(&germline_paths),
                                 {0}};

static const Program PROGRAM = {
    "selsites", "[FILE...]", "Estimate selection strength at each codon of the V gene.", OPTIONS};

typedef struct {
    Dict keys;
    VEC(CodonEvidence) evidence;
} Groups;

typedef struct {
    RowCounter rows;
    GroupColumns by;
    bool adds_locus; /* to each group's key, as the positions of two loci are not the same */
    LocusColumns locus;
    ErrorColumns errors;
    int subject;
    CloneCheck clones;
    Dict subjects; /* with their groups */
    Groups groups;
    uint32_t *order;
} Job;

typedef struct {
    CountWorker counting;
    Groups groups;
    Buf key;
    GeneKeys genes;
    VEC(const Row *) members; /* the chunk's rows that have a mutation */
} Worker;

static CodonEvidence *evidence_of(Groups *groups, Str key)
{
    uint32_t number = dict_add(&groups->keys, key);
    if (number == groups->evidence.len)
        vec_push(&groups->evidence, (CodonEvidence){0});
    return &groups->evidence.at[number];
}

static void groups_free(Groups *groups)
{
    for (size_t i = 0; i < groups->evidence.len; i++)
        vec_free(&groups->evidence.at[i].genes);
    vec_free(&groups->evidence);
    dict_free(&groups->keys);
}

static void each_row(const void *context, void *own, const Row *row, Buf *out)
{
    (void)out;
    const Job *job = context;
    Worker *worker = own;
    const char *problem = row_left_out(&choice, row);
    if (problem)
        tally(problem);
    if (problem || !count_row(&job->rows, &worker->counting, row))
        return;
    worker->key.len = 0;
    groups_key(&job->by, row, &worker->key);
    if (job->adds_locus)
        cell_text(&worker->key, locus_name(row_locus(row, job->locus)));
    bool mutated = codon_evidence_add(
        evidence_of(&worker->groups, buf_view(&worker->key)), &worker->counting.counting,
        gene_key(&worker->genes, STR(""), row_text(row, job->locus.v_call)),
        row_expected_errors(row, job->errors));
    if (mutated)
        vec_push(&worker->members, row);
}

static void commit(void *context, void *own)
{
    Job *job = context;
    Worker *worker = own;
    count_rows_commit(&job->rows, &worker->counting);
    for (size_t i = 0; i < worker->members.len; i++) {
        const Row *row = worker->members.at[i];
        worker->key.len = 0;
        groups_key(&job->by, row, &worker->key);
        buf_str(&worker->key, row_text(row, job->subject));
        clone_check_add(&job->clones, row, dict_add(&job->subjects, buf_view(&worker->key)),
                        &(Replicate){0});
    }
    worker->members.len = 0;
}

static void finish(void *context, void *own)
{
    Job *job = context;
    Worker *worker = own;
    for (size_t i = 0; i < worker->groups.evidence.len; i++)
        codon_evidence_merge(evidence_of(&job->groups, worker->groups.keys.keys.at[i]),
                             &worker->groups.evidence.at[i]);
    groups_free(&worker->groups);
    count_rows_finish(&job->rows, &worker->counting);
    buf_free(&worker->key);
    vec_free(&worker->members);
}

static void write_groups(void *context, size_t first, size_t end, Buf *out)
{
    const Job *job = context;
    for (const uint32_t *group = job->order + first; group < job->order + end; group++)
        write_positions(&job->groups.evidence.at[*group], job->groups.keys.keys.at[*group], out);
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    Job job = {row_counter_new(table, regions_open("IMGT_V_BY_CODONS"), settings, germline_paths),
               groups_find(table, by),
               true,
               find_locus_columns(table),
               find_error_columns(table),
               find_subject_column(table, NULL),
               clone_check_new(table, independent)};
    for (size_t i = 0; i < job.by.len; i++)
        job.adds_locus &= job.by.columns[i] != job.locus.locus;
    row_choice_find(&choice, table);
    Output *output = output_open();
    rows_run(table,
             &(RowJob){&job, sizeof(Worker), .row = each_row, .commit = commit, .finish = finish},
             NULL);
    row_counter_close(&job.rows);
    clone_check_finish(&job.clones, table_file(table), NULL);

    static const char *const COLUMNS[] = {"locus", POSITION_COLUMNS, NULL};
    groups_header(&job.by, table, output_text(output));
    cells_named(output_text(output), COLUMNS + !job.adds_locus);
    end_row(output_text(output));
    job.order = dict_sorted(&job.groups.keys);
    write_items(output, job.groups.evidence.len, 4, write_groups, &job);
    output_close(output);

    free(job.order);
    groups_free(&job.groups);
    dict_free(&job.subjects);

    table_close(table);
    return 0;
}
