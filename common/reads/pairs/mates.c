/* Reads the files of a run in step, and writes a row for each cluster. Each file is read by one
 * thread at a time, but different files, and the work on what was read, go on at once. */
#include "reads/pairs/mates.h"

#include "base/dict.h"
#include "base/threads.h"
#include "io/stream/output.h"
#include "io/table/cells.h"

enum { BATCH = 1024, PREVIEW = 1000, MAX_FILES = 2 + MAX_INDEX_FILES };

static const char *const FAILURES[PAIR_OUTCOMES] = {
    [PAIR_UNREAD] = "no bases were read", [PAIR_DIMER] = "a primer or adapter dimer"};

typedef struct {
    Table *table;
    ReadColumns columns;
    int id;
    VEC(int) carried; /* its other columns, such as pRESTO's fields */
} RunFile;

/* A copy, since a row lasts only until the next. */
typedef struct {
    Str id, umi, carried;
    CalledBases read;
    uint64_t line;
} MateRecord;

typedef struct {
    _Alignas(64) MateRecord records[MAX_FILES][BATCH];
    size_t counts[MAX_FILES];
    Arena text;
    PairMerger *merger;
    Buf out, scratch;
    Str packed;
    uint64_t outcomes[PAIR_OUTCOMES];
} MateBatch;

typedef struct {
    RunFile
        files[MAX_FILES]; /* the mates', and then the indexes; interleaved mates share a table */
    size_t n_files, n_mates;
    bool interleaved, with_quality, umi_in_titles, ended;
    MateBatch *batches;
    Output *output;
    MergeCounts counts;
} SequencingRun;

/* An id without its mate's number: that of NAME/1, or of the SRA's SRR123.45.1. */
static Str pair_name(Str id)
{
    if (id.len < 3 || !ascii_digit(id.at[id.len - 1]))
        return id;
    Str name = {id.at, id.len - 2};
    bool from_sra = name.len > 3 && strchr("SED", name.at[0]) && name.at[1] == 'R' &&
                    name.at[2] == 'R' && str_find(name, '.') < name.len;
    return id.at[name.len] == '/' || (id.at[name.len] == '.' && from_sra) ? name : id;
}

/* + or - joins the two halves of a dual UMI. */
static bool in_umi(char c)
{
    return c == 'A' || c == 'C' || c == 'G' || c == 'T' || c == 'N' || c == '+' || c == '-';
}

static Str umi_after(Str title, Str tag)
{
    const char *found = title.len ? memmem(title.at, title.len, tag.at, tag.len) : NULL;
    if (!found)
        return STR("");
    Str umi = {found + tag.len, 0};
    while (umi.at + umi.len < title.at + title.len && in_umi(umi.at[umi.len]))
        umi.len++;
    return umi;
}

/* The UMI that ends the id after : or _ (Illumina's software, UMI-tools, fastp), or that follows
 * RX:Z: (SAM's tag), UMI: (MIGEC) or UMI= in the title. Empty if there is none. */
static Str title_umi(Str id, Str title)
{
    id = pair_name(id);
    size_t start = id.len;
    while (start > 0 && in_umi(id.at[start - 1]))
        start--;
    if (start > 0 && id.len - start >= READS.least_title_umi && strchr(":_", id.at[start - 1]))
        return str_slice(id, start, id.len);
    Str tags[] = {STR("RX:Z:"), STR("UMI:"), STR("UMI=")};
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        Str umi = umi_after(title, tags[i]);
        if (umi.len >= READS.least_title_umi)
            return umi;
    }
    return STR("");
}

typedef struct {
    int id;
    size_t rows, with_umi, commonest;
    Buf first_name;
    bool interleaved;
    Dict umis;
    size_t uses[PREVIEW];
} TitlePreview;

static bool see_title(void *context, const Row *row)
{
    TitlePreview *preview = context;
    Str id = row_text(row, preview->id), umi = title_umi(id, row_title(row));
    if (preview->rows == 0)
        buf_str(&preview->first_name, pair_name(id));
    if (preview->rows == 1)
        preview->interleaved = str_equal(pair_name(id), buf_view(&preview->first_name));
    if (umi.len) {
        size_t uses = ++preview->uses[dict_add(&preview->umis, umi)];
        preview->commonest = MAX(preview->commonest, uses);
        preview->with_umi++;
    }
    return ++preview->rows < PREVIEW;
}

static void open_file(SequencingRun *run, TextList path)
{
    RunFile *file = &run->files[run->n_files++];
    file->table = table_open(path);
    file->columns = read_columns_find(file->table);
    file->id = table_require(file->table, "sequence_id", "give the sequencer's FASTQ files");
}

static void open_mates(SequencingRun *run, TextList paths)
{
    open_file(run, (TextList){paths.at, MIN(paths.len, 1)});
    if (paths.len == 2)
        open_file(run, (TextList){paths.at + 1, 1});
    Table *first = run->files[0].table;
    TitlePreview preview = {.id = run->files[0].id};
    table_preview(first, see_title, &preview);
    run->interleaved = paths.len < 2 && (preview.interleaved || preview.rows == 0);
    if (run->interleaved)
        run->files[run->n_files++] = run->files[0];
    run->n_mates = run->n_files;
    run->counts.paired = run->n_mates == 2;
    run->with_quality = run->files[0].columns.quality != NO_COLUMN &&
                        run->files[run->n_mates - 1].columns.quality != NO_COLUMN;
    /* Bases that most titles share are the sample's index. */
    bool one_index = preview.rows >= READS.least_sample && 2 * preview.commonest > preview.rows;
    run->umi_in_titles =
        2 * preview.with_umi > preview.rows && !one_index && table_find(first, "umi") == NO_COLUMN;
    buf_free(&preview.first_name);
    dict_free(&preview.umis);
}

static void write_header(SequencingRun *run, Buf *out)
{
    Dict names = {0};
    dict_add(&names, STR("sequence_id"));
    dict_add(&names, STR("sequence"));
    if (run->with_quality)
        dict_add(&names, STR("quality"));
    if (run->counts.paired)
        dict_add(&names, STR("fail_reason"));
    if (run->umi_in_titles)
        dict_add(&names, STR("umi"));
    if (run->n_files > run->n_mates)
        dict_add(&names, STR("index"));
    for (RunFile *file = run->files; file < run->files + run->n_mates; file++) {
        for (int column = 0; column < (int)table_width(file->table); column++) {
            Str name = table_name(file->table, column);
            size_t known = names.keys.len;
            if (column != file->columns.quality && dict_add(&names, name) == known)
                vec_push(&file->carried, table_find(file->table, name.at));
        }
    }
    for (size_t i = 0; i < names.keys.len; i++)
        cell_str(out, names.keys.at[i]);
    end_row(out);
    dict_free(&names);
}

/* Adds the file's next record to the batch; false at its end. */
static bool read_record(const SequencingRun *run, size_t number, MateBatch *batch)
{
    const RunFile *file = &run->files[number];
    const Row *row = table_next(file->table);
    if (!row)
        return false;
    CalledBases read = read_of_row(&file->columns, row);
    if (run->counts.paired && read.bases.len > MAX_MATE)
        row_fail(row, "a mate is over the limit of %d bases; are these paired reads?", MAX_MATE);
    MateRecord *record = &batch->records[number][batch->counts[number]++];
    *record = (MateRecord){str_keep(&batch->text, row_text(row, file->id)),
                           .read = keep_read(&batch->text, read), .line = row_line(row)};
    if (run->umi_in_titles && number == 0)
        record->umi = str_keep(&batch->text, title_umi(record->id, row_title(row)));
    batch->scratch.len = 0;
    for (size_t i = 0; i < file->carried.len; i++)
        cell_str(&batch->scratch, row_text(row, file->carried.at[i]));
    if (file->carried.len)
        record->carried = str_keep(&batch->text, buf_view(&batch->scratch));
    return true;
}

static bool read_first_file(void *context, size_t worker)
{
    SequencingRun *run = context;
    MateBatch *batch = &run->batches[worker];
    if (run->ended)
        return false;
    arena_reset(&batch->text);
    memset(batch->counts, 0, sizeof batch->counts);
    while (batch->counts[0] < BATCH && read_record(run, 0, batch))
        if (run->interleaved)
            read_record(run, 1, batch);
    run->ended = batch->counts[0] < BATCH;
    run->counts.rows += batch->counts[0];
    return true;
}

static void read_files(SequencingRun *run, size_t first, size_t end, size_t worker)
{
    MateBatch *batch = &run->batches[worker];
    for (size_t number = first; number < MIN(end, run->n_files); number++)
        while (batch->counts[number] < BATCH && read_record(run, number, batch))
            continue;
}

static void read_second_file(void *context, size_t worker)
{
    if (!((SequencingRun *)context)->interleaved)
        read_files(context, 1, 2, worker);
}

static void read_other_files(void *context, size_t worker)
{
    read_files(context, 2, MAX_FILES, worker);
}

#define OUT_OF_STEP "give the files as the sequencer wrote them, before any filtering"

static void check_in_step(const SequencingRun *run, const MateBatch *batch, size_t file,
                          size_t cluster)
{
    const MateRecord *first = &batch->records[0][cluster], *own = &batch->records[file][cluster];
    bool in_first = cluster < batch->counts[0], in_own = cluster < batch->counts[file];
    if (in_first != in_own)
        fail_at(table_file(run->files[in_own ? file : 0].table), (in_own ? own : first)->line,
                "read " STR_FORMAT " has no mate, as %s ends before it; " OUT_OF_STEP,
                STR_ARGS((in_own ? own : first)->id),
                table_file(run->files[in_own ? 0 : file].table));
    if (in_own && !str_equal(pair_name(own->id), pair_name(first->id)))
        fail_at(table_file(run->files[file].table), own->line,
                "the reads are out of step: " STR_FORMAT " stands where the mate of " STR_FORMAT
                " should; " OUT_OF_STEP,
                STR_ARGS(own->id), STR_ARGS(first->id));
}

static void write_cluster(const SequencingRun *run, MateBatch *batch, size_t cluster, Buf *out)
{
    const MateRecord *first = &batch->records[0][cluster];
    bool paired = run->counts.paired;
    MergedPair pair = {.read = first->read};
    if (paired) {
        pair = KERNEL_CALL(pair_merge)(batch->merger, first->read, batch->records[1][cluster].read);
        batch->outcomes[pair.outcome]++;
    }
    cell_str(out, paired ? pair_name(first->id) : first->id);
    cell_str(out, pair.read.bases);
    if (run->with_quality)
        cell_str(out, pair.read.quality);
    if (paired)
        cell_text(out, FAILURES[pair.outcome] ? FAILURES[pair.outcome] : "");
    if (FAILURES[pair.outcome])
        tally(FAILURES[pair.outcome]);
    if (run->umi_in_titles)
        cell_str(out, first->umi);
    for (size_t file = run->n_mates; file < run->n_files; file++)
        buf_str(out, batch->records[file][cluster].read.bases);
    if (run->n_files > run->n_mates)
        end_cell(out);
    for (size_t file = 0; file < run->n_mates; file++)
        buf_str(out, batch->records[file][cluster].carried);
    end_row(out);
}

static void merge_batch(void *context, size_t worker)
{
    const SequencingRun *run = context;
    MateBatch *batch = &run->batches[worker];
    if (!batch->merger)
        batch->merger = KERNEL_CALL(pair_merger_new)();
    batch->out.len = 0;
    /* The check goes one further, where no file should have a record. */
    for (size_t cluster = 0; cluster < MIN(batch->counts[0] + 1, BATCH); cluster++) {
        for (size_t file = 1; file < run->n_files; file++)
            check_in_step(run, batch, file, cluster);
        if (cluster < batch->counts[0])
            write_cluster(run, batch, cluster, &batch->out);
    }
    batch->packed = output_pack(run->output, buf_view(&batch->out), &batch->scratch);
}

static void write_batch(void *context, size_t worker)
{
    const SequencingRun *run = context;
    output_write_packed(run->output, run->batches[worker].packed);
}

MergeCounts mates_merge(TextList reads, TextList indexes)
{
    static const Stage STAGES[] = {{read_second_file, true},
                                   {read_other_files, true},
                                   {merge_batch, false},
                                   {write_batch, true}};
    SequencingRun run = {.batches = xcalloc_aligned(thread_count(), sizeof(MateBatch))};
    open_mates(&run, reads);
    for (size_t i = 0; i < indexes.len; i++)
        open_file(&run, (TextList){indexes.at + i, 1});
    run.output = output_open();
    write_header(&run, output_text(run.output));
    pipeline_run(read_first_file, STAGES, COUNT_OF(STAGES), &run);
    output_close(run.output);

    for (MateBatch *batch = run.batches; batch < run.batches + thread_count(); batch++) {
        for (size_t outcome = 0; outcome < PAIR_OUTCOMES; outcome++)
            run.counts.outcomes[outcome] += batch->outcomes[outcome];
        arena_free(&batch->text);
        free(batch->merger);
        buf_free(&batch->out);
        buf_free(&batch->scratch);
    }
    free(run.batches);
    for (size_t i = 0; i < run.n_files; i++) {
        if (i != 1 || !run.interleaved)
            table_close(run.files[i].table);
        vec_free(&run.files[i].carried);
    }
    return run.counts;
}
