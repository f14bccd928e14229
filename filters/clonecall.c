#include "clone/cells.h"
#include "clone/clones.h"
#include "germline/row_locus.h"
#include "io/table/columns.h"
#include "io/table/groups.h"
#include "io/table/rows.h"
#include "model/evidence.h"

static CloneSettings settings = {.threshold = -1};
static const char *by;
static bool unpaired;

static const Option OPTIONS[] = {
    {"threshold", 0, "D", NULL,
     "link by junctions alone, at most this far apart per base (default: found from the data)", 0,
     1, .real = &settings.threshold},
    OPTION_BY(&by),
    {"unpaired", .help = "ignore cell_id, and group each chain by itself", .flag = &unpaired},
    {"all-distances", .help = "find every dist_nearest, however long it takes",
     .flag = &settings.all_distances},
    {0}};

static const Program PROGRAM = {"clonecall", "[FILE...]", "Group rearrangements into clones.",
                                OPTIONS};

static const char *const ADDED[] = {"clone_id", "dist_nearest", "clone_threshold", NULL};

typedef struct {
    GroupColumns groups;
    int v_call, j_call, junction, productive;
    CellColumns cell;
    LocusColumns locus;
    int chimeric, id, read, germline, masked;
    Chains chains;
    Clones clones;
    Buf threshold_cells[LOCUS_ANY + 1];
} Job;

typedef struct {
    ChainBatch batch;
    Buf key;
} Worker;

static void read_chain(const void *context, void *state, const Row *row, Buf *out)
{
    (void)out;
    const Job *job = context;
    Worker *worker = state;
    Buf *key = &worker->key;
    ChainText chain = {.v_call = row_text(row, job->v_call),
                       .j_call = row_text(row, job->j_call),
                       .junction = row_text(row, job->junction),
                       .id = row_text(row, job->id),
                       .read = row_text(row, job->read),
                       .germline = row_text(row, job->masked),
                       .locus = row_locus(row, job->locus),
                       .productive = true,
                       .chimeric = row_is_chimeric(row, job->chimeric)};
    if (chain.id.len == 0)
        chain.id = row->text;
    if (chain.germline.len == 0)
        chain.germline = row_text(row, job->germline);
    key->len = 0;
    groups_key(&job->groups, row, key);
    chain.group = buf_view(key);
    uint64_t cell = unpaired ? 0 : row_cell(row, &job->cell);
    if (cell) {
        chain.cell = hash_combine(cell, hash_bytes(chain.group)) | 1;
        row_bool(row, job->productive, &chain.productive);
    }
    batch_add(&worker->batch, &chain);
}

static void add_chains(void *context, void *worker)
{
    chains_take(&((Job *)context)->chains, &((Worker *)worker)->batch);
}

static void release(void *context, void *state)
{
    Worker *worker = state;
    chains_adopt(&((Job *)context)->chains, &worker->batch);
    buf_free(&worker->key);
}

/* With up to four decimals, as SHazaM's, and empty for no mismatch. It is several times as fast as
 * cell_real(). */
static void cell_distance(Buf *out, double mismatches, size_t length)
{
    unsigned units = (unsigned)rint(1e4 * mismatches / (double)length);
    write_fixed(buf_room(out, MAX_PRINTED), units / 1e4, 4);
    out->len += (units > 0) + 2 * (units % 10000 > 0) + (units % 1000 > 0) + (units % 100 > 0) +
                (units % 10 > 0);
    end_cell(out);
}

static void write_clone(const void *context, void *worker, const Row *row, Buf *out)
{
    (void)worker;
    const Job *job = context;
    uint64_t index = row_index(row);
    if (index >= job->chains.all.len)
        row_fail(row, "the file grew while it was being read");
    if (job->clones.ids[index] == 0) {
        cells_empty(out, COUNT_OF(ADDED) - 1);
        return;
    }
    const ChainKind *kind = &job->chains.kinds.at[job->chains.all.at[index].kind];
    cell_integer(out, job->clones.ids[index]);
    cell_distance(out, job->clones.distances.nearest[index], kind->length);
    buf_str(out, buf_view(&job->threshold_cells[kind->locus]));
}

static Job find_columns(Table *table)
{
    bool published = settings.threshold >= 0; /* Change-O reads no alignments */
    Job job = {.chimeric = find_chimeric_column(table),
               .id = table_find(table, "sequence_id"),
               .read = published ? NO_COLUMN : table_find(table, "sequence_alignment"),
               .germline = table_find(table, "germline_alignment"),
               .masked = table_find(table, "germline_alignment_d_mask"),
               .cell = find_cell_columns(table),
               .productive = table_find(table, "productive"),
               .locus = find_locus_columns(table)};
    job.v_call = table_require(table, "v_call", ANNOTATE_FIRST);
    job.j_call = table_require(table, "j_call", ANNOTATE_FIRST);
    job.junction = table_require(table, "junction", ANNOTATE_FIRST);
    job.groups = groups_within_subjects(table, by);
    return job;
}

int main(int argc, char **argv)
{
    Table *table = table_open_twice(options_parse(&PROGRAM, argc, argv));
    Job job = find_columns(table);
    RowJob reading = {&job, sizeof(Worker), .row = read_chain, .commit = add_chains,
                      .finish = release};
    rows_run(table, &reading, NULL);
    job.clones = clones_call(&job.chains, settings);
    for (Locus locus = 0; locus <= LOCUS_ANY; locus++)
        cell_real(&job.threshold_cells[locus], job.clones.distances.thresholds[locus]);
    table_rewind(table);
    rows_extend(table, ADDED, &(RowJob){&job, .row = write_clone});

    for (Locus locus = 0; locus <= LOCUS_ANY; locus++)
        buf_free(&job.threshold_cells[locus]);
    clones_free(&job.clones);
    chains_free(&job.chains);
    table_close(table);
    return 0;
}
