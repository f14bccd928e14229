/* Chooses the aligned reads that mutsites counts, and finds their changes. An edge of a tree is
 * compared with its parent, and covers each site once for each of its mutations, since a long edge
 * has had more chances. */
#include "shm/sites/sites.h"

#include "base/report.h"
#include "io/table/columns.h"
#include "io/table/rows.h"
#include "model/evidence.h"
#include "model/frameshift.h"
#include "seq/allele.h"
#include "seq/gapped.h"
#include "shm/sites/read_store.h"

enum { V_BLOCKS = V_COLUMNS / BLOCK_COLUMNS + 1 };

static const char NO_FRAMESHIFT[] = "the junction shows no frameshift";

typedef struct {
    uint64_t rows, without_clone, edges;
    const char *last_fault;
} RowTotals;

typedef struct {
    ReadChoice choice;
    bool screens; /* asking for selected changes or clonal copies is asking for the plain counts */
    int id, v_call, j_call, read, parent, masked_germline, germline, chimeric, clone, subject;
    FrameColumns frame;
    SignatureColumns signature;
    Germline *set;
    RowTotals totals;
    ReadStore store;
} SiteCounter;

typedef struct {
    VEC(PreparedRead) prepared;
    Buf keys, aligned[2], drawn;
    RowTotals totals;
} PreparedReads;

/* A sequence that is too short is copied to `room`, and padded with N. */
static const char *all_columns(Str sequence, char *room)
{
    if (sequence.len >= V_COLUMNS)
        return sequence.at;
    memset(room, 'N', V_COLUMNS);
    return memcpy(room, sequence.at, sequence.len);
}

/* The last codon is not compared: where V was trimmed, a row's germline goes on with D or N. */
static bool agrees_with_allele(const char *columns, const char *allele_columns)
{
    unsigned char conflicts = 0;
    for (size_t i = 0; i < IMGT_JUNCTION_OFFSET; i++)
        conflicts |= (columns[i] != allele_columns[i]) & (columns[i] != '.') & (columns[i] != 'N');
    return !conflicts;
}

static uint16_t count_edge_mutations(Str read, Str parent)
{
    ColumnBlock blocks[V_BLOCKS] = {{0}};
    KERNEL_CALL(compare_columns)
    (read.at, parent.at, MIN(MIN(read.len, parent.len), V_COLUMNS), blocks);
    uint16_t count = 0;
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        count += blocks[i].mismatches;
    return count;
}

/* In IMGT columns. The parent is empty unless the row is an edge of a tree. */
typedef struct {
    Str allele_name, read, parent, germline;
    const Allele *allele; /* or NULL */
} AlignedRow;

/* Returns why the row has none, or NULL. */
static const char *find_alignment(const SiteCounter *job, PreparedReads *worker, const Row *row,
                                  AlignedRow *found)
{
    Str name = call_first(row_text(row, job->v_call));
    if (name.len == 0)
        return "no V call; pipe the reads through vdjalign";
    const Allele *allele = germline_find_call(job->set, name);
    Str read = row_text(row, job->read), parent = row_text(row, job->parent);
    Str masked = row_text(row, job->masked_germline);
    Str germline = masked.len ? masked : row_text(row, job->germline), given = germline;
    if (germline.len == 0 && read.len && !(allele && str_find(name, '*') < name.len))
        return "no germline_alignment, and the V allele is not in the germline set; give -g";
    if (germline.len == 0 && allele)
        germline = allele->gapped;
    else
        gapped_drop_insertions(&read, &germline, &worker->aligned[0]);
    if (parent.len)
        gapped_drop_insertions(&parent, &given, &worker->aligned[1]);
    *found = (AlignedRow){name, read, parent, germline, allele};
    GappedFault fault = gapped_check(read, germline);
    return fault == GAPPED_OK ? NULL : gapped_fault_text(fault);
}

/* Appends where `letters` differ from `germline`, and the `unread` columns; returns how many. */
static uint16_t add_read_changes(Buf *keys, const char *letters, const char *germline,
                                 const uint64_t *unread)
{
    ColumnBlock blocks[V_BLOCKS];
    KERNEL_CALL(compare_columns)(letters, germline, V_COLUMNS, blocks);
    BaseChange changes[V_COLUMNS];
    uint16_t count = 0;
    for (size_t i = 0; i < V_BLOCKS; i++) {
        for (uint64_t bits = blocks[i].differ | unread[i]; bits; bits &= bits - 1) {
            size_t bit = (size_t)__builtin_ctzll(bits), column = i * BLOCK_COLUMNS + bit;
            changes[count++] = (BaseChange){
                (uint16_t)column, unread[i] >> bit & 1 ? BASE_OTHER : base_code(letters[column])};
        }
    }
    buf_str(keys, (Str){(const char *)changes, count * sizeof *changes});
    return count;
}

/* The same for a parent. A base that it or the germline lacks is unread, and to its neighbours it
 * is the germline's. */
static uint16_t add_parent_changes(Buf *keys, const char *parent, const char *germline,
                                   uint64_t *unread)
{
    ColumnBlock blocks[V_BLOCKS];
    KERNEL_CALL(compare_columns)(parent, germline, V_COLUMNS, blocks);
    BaseChange changes[V_COLUMNS];
    uint16_t count = 0;
    for (size_t i = 0; i < V_BLOCKS; i++) {
        uint64_t known = blocks[i].read_base & blocks[i].germline_base;
        unread[i] |= blocks[i].differ & ~known;
        for (uint64_t bits = blocks[i].differ & known; bits; bits &= bits - 1) {
            size_t column = i * BLOCK_COLUMNS + (size_t)__builtin_ctzll(bits);
            changes[count++] = (BaseChange){(uint16_t)column, base_code(parent[column])};
        }
    }
    buf_str(keys, (Str){(const char *)changes, count * sizeof *changes});
    return count;
}

/* Appends the germline's key and the changes. The allele completes a germline that agrees with it.
 * In plain counts an edge's germline is its parent. */
static void add_changes(const SiteCounter *job, Buf *keys, const Row *row, const AlignedRow *its,
                        PreparedRead *prepared)
{
    char rooms[3][V_COLUMNS + READ_SLACK];
    const char *given =
        all_columns(its->parent.len && !job->screens ? its->parent : its->germline, rooms[0]);
    const char *complete = its->allele ? all_columns(its->allele->gapped, rooms[1]) : given;
    complete = agrees_with_allele(given, complete) ? complete : given;
    Str subject = row_text(row, job->subject);
    uint32_t number = subject.len && job->screens ? (uint32_t)hash_bytes(subject) : 0;
    size_t start = keys->len;
    buf_str(keys, (Str){complete, V_COLUMNS});
    buf_str(keys, (Str){(const char *)&number, sizeof number});
    buf_str(keys, its->allele_name);
    prepared->germline_bytes = keys->len - start;
    /* The name says what the letters are, if they are the allele's. */
    prepared->germline_hash = hash_bytes(
        str_slice(buf_view(keys), start + (complete != given ? V_COLUMNS : 0), keys->len));

    uint64_t unread[V_BLOCKS] = {0};
    for (size_t i = IMGT_JUNCTION_OFFSET; i < V_COLUMNS; i++)
        unread[i / BLOCK_COLUMNS] |= (uint64_t)(given[i] != complete[i]) << i % BLOCK_COLUMNS;
    if (its->parent.len && job->screens)
        prepared->read.parent_changes =
            add_parent_changes(keys, all_columns(its->parent, rooms[2]), given, unread);
    prepared->read.changes =
        add_read_changes(keys, all_columns(its->read, rooms[2]), complete, unread);
}

/* Without a clone_id, the V allele, J gene and junction length stand in for one. The
 * draw is a function of the read alone, so that row order and sharding do not change the sample. */
static void add_clone_key(const SiteCounter *job, PreparedReads *worker, const Row *row,
                          const AlignedRow *its, PreparedRead *prepared)
{
    Str clone = row_text(row, job->clone);
    Buf *keys = &worker->keys;
    size_t start = keys->len;
    cell_str(keys, its->allele_name);
    cell_str(keys, row_text(row, job->subject));
    cell_str(keys, clone);
    if (clone.len) {
        prepared->signature = row_signature(row, &job->signature);
    } else {
        worker->totals.without_clone++;
        int64_t length = row_junction_bases(row, job->frame);
        cell_str(keys, allele_gene(call_first(row_text(row, job->j_call))));
        cell_integer(keys, length ? length : (int64_t)hash_bytes(its->read));
    }
    prepared->clone_bytes = keys->len - start;
    prepared->clone_hash = hash_bytes(str_slice(buf_view(keys), start, keys->len));
    worker->drawn.len = 0;
    cell_integer(&worker->drawn, job->choice.seed);
    cell_str(&worker->drawn, row_text(row, job->id));
    buf_str(&worker->drawn, its->read);
    prepared->read.draw = hash_bytes(buf_view(&worker->drawn));
}

/* Returns why the row is not counted, or NULL. */
static const char *prepare_row(const SiteCounter *job, PreparedReads *worker, const Row *row)
{
    if (row_is_chimeric(row, job->chimeric))
        return CHIMERIC_READ;
    KeptChanges keep = job->choice.keep;
    bool frameshifted = row_is_frameshifted(row, job->frame);
    if (keep == KEEP_FRAMESHIFT && !frameshifted)
        return NO_FRAMESHIFT;
    AlignedRow its;
    const char *fault = find_alignment(job, worker, row, &its);
    if (fault)
        return fault;
    bool is_edge = its.parent.len > 0;
    worker->totals.edges += is_edge;
    PreparedRead prepared = {
        {.coverage = is_edge ? count_edge_mutations(its.read, its.parent) : 1,
         .silent_only = keep == KEEP_SILENT || (keep == KEEP_NEUTRAL && !frameshifted)}};
    if (prepared.read.coverage == 0)
        return NULL;
    add_changes(job, &worker->keys, row, &its, &prepared);
    if (!is_edge && !job->choice.every_read)
        add_clone_key(job, worker, row, &its, &prepared);
    vec_push(&worker->prepared, prepared);
    return NULL;
}

static void read_row(const void *context, void *own, const Row *row, Buf *out)
{
    (void)out;
    PreparedReads *worker = own;
    const char *fault = prepare_row(context, worker, row);
    worker->totals.rows++;
    if (fault) {
        tally(fault);
        worker->totals.last_fault = fault;
    }
}

static void commit(void *context, void *own)
{
    SiteCounter *job = context;
    PreparedReads *worker = own;
    const char *keys = worker->keys.at;
    for (size_t i = 0; i < worker->prepared.len; i++)
        keys = read_store_add(&job->store, &worker->prepared.at[i], keys);
    RowTotals *all = &job->totals, *chunk = &worker->totals;
    *all = (RowTotals){all->rows + chunk->rows, all->without_clone + chunk->without_clone,
                       all->edges + chunk->edges,
                       chunk->last_fault ? chunk->last_fault : all->last_fault};
    *chunk = (RowTotals){0};
    worker->prepared.len = worker->keys.len = 0;
}

static void finish(void *context, void *own)
{
    (void)context;
    PreparedReads *worker = own;
    vec_free(&worker->prepared);
    buf_free(&worker->keys);
    buf_free(&worker->aligned[0]);
    buf_free(&worker->aligned[1]);
    buf_free(&worker->drawn);
}

static void say_what_was_kept(const SiteCounter *job)
{
    typedef unsigned long long Count;
    RowTotals totals = job->totals;
    const uint64_t *kept = job->store.kept;
    if (totals.last_fault && kept[false] + kept[true] + totals.edges == 0)
        (totals.last_fault == NO_FRAMESHIFT ? fail_too_few : fail)("no read can be counted: %s",
                                                                   totals.last_fault);
    warn_of_reused_ids(job->store.clones.n_reused);
    if (totals.without_clone)
        notice(
            "%llu reads have no clone_id, so one was kept for each V allele, J gene and junction "
            "length (without a junction, each distinct read); clonecall would keep more",
            (Count)totals.without_clone);
    notice("of %llu reads, kept %s: %llu%s at all sites and %llu for silent changes only",
           (Count)totals.rows,
           totals.edges             ? "each edge with a mutation"
           : job->choice.every_read ? "clonal copies too"
                                    : "one for each clone and allele",
           (Count)kept[false],
           job->choice.keep == KEEP_ALL ? ", selected or not," : " frameshifted",
           (Count)kept[true]);
    report_count("kept_whole", NO_GROUP, kept[false]);
    report_count("kept_silent", NO_GROUP, kept[true]);
}

void count_sites(Table *table, ReadChoice choice, int width)
{
    SiteCounter job = {choice,
                       choice.keep != KEEP_ALL && !choice.every_read,
                       .id = table_find(table, "sequence_id"),
                       .v_call = table_require(table, "v_call", ANNOTATE_FIRST),
                       .j_call = table_find(table, "j_call"),
                       .read = table_require(table, "sequence_alignment", ANNOTATE_FIRST),
                       .parent = table_find(table, "parent_sequence"),
                       .masked_germline = table_find(table, "germline_alignment_d_mask"),
                       .germline = table_find(table, "germline_alignment"),
                       .chimeric = find_chimeric_column(table),
                       .clone = table_find(table, "clone_id"),
                       .subject = table_find_subject(table),
                       .frame = find_frame_columns(table),
                       .signature = find_signature_columns(table),
                       .set = germline_load(choice.germline_paths, "V")};
    job.store.by_subject = job.screens && job.subject != NO_COLUMN;
    rows_run(table,
             &(RowJob){&job, sizeof(PreparedReads), .row = read_row, .commit = commit, finish},
             NULL);
    say_what_was_kept(&job);
    read_store_write(&job.store, width, job.screens);
    germline_free(job.set);
}
