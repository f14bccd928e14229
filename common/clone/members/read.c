/* From a table's rows to members. */
#include "base/threads.h"
#include "clone/members/store.h"
#include "io/table/columns.h"
#include "io/table/groups.h"
#include "io/table/rows.h"
#include "model/evidence.h"
#include "seq/cigar.h"
#include "seq/gapped.h"
#include "seq/imgt.h"

#include <stdatomic.h>

enum { LONGEST_ALIGNMENT = 10000, KEYS_AHEAD = 8 };

typedef struct {
    MemberStore *store;
    GroupColumns groups;
    SignatureColumns signature;
    CellColumns cell;
    int clone_id, productive, v_cigar, parts[N_PARTS], counts[N_COUNTS];
    EvidenceColumns evidence;
    atomic_size_t *n_threads;
    bool seen[GAPPED_FAULTS];
} MemberReading;

typedef struct {
    MemberPlace place;
    size_t key_end;
    uint64_t key_hash;
} PendingMember;

typedef struct {
    size_t thread;
    Buf keys, text, cells, uninserted[2];
    VEC(PendingMember) pending;
    bool seen[GAPPED_FAULTS];
} MemberReader;

static void start_reader(const void *context, void *worker)
{
    ((MemberReader *)worker)->thread =
        atomic_fetch_add(((const MemberReading *)context)->n_threads, 1);
}

static void add_insertion(Insertion *insertions, size_t position, size_t length)
{
    for (size_t i = 0; i < MAX_INSERTIONS && length % 3 == 0; i++) {
        if (insertions[i].length == 0) {
            insertions[i] = (Insertion){(uint16_t)position, (uint16_t)length};
            return;
        }
    }
}

/* From the dashes of the germline, or where insertions were left out of that, from the CIGAR. */
static void find_insertions(Str germline, Str cigar, Insertion *insertions)
{
    if (str_find(germline, '-') < germline.len) {
        for (size_t i = 0, position = 0, run = 0; i < germline.len; i++) {
            if (germline.at[i] != '-' && run)
                add_insertion(insertions, position, run);
            run = germline.at[i] == '-' ? run + 1 : 0;
            position += ascii_letter(germline.at[i]);
        }
        return;
    }
    size_t position = 0;
    for (CigarOperation operation; cigar_next(&cigar, &operation);) {
        if (operation.kind == 'I')
            add_insertion(insertions, position, operation.count);
        else if (strchr("MND", operation.kind))
            position += operation.count;
    }
}

static void read_parts(const MemberReading *reading, MemberReader *reader, const Row *row,
                       MemberText *text)
{
    Str *parts = text->parts;
    for (MemberPart part = 0; part < N_PARTS; part++) {
        parts[part] = row_text(row, reading->parts[part]);
        if (parts[part].len > LONGEST_ALIGNMENT)
            row_fail(row, "an alignment may have up to %d columns", LONGEST_ALIGNMENT);
    }
    if (reading->store->settings.for_trees)
        find_insertions(text_germline(text), row_text(row, reading->v_cigar), text->insertions);
    Str read = parts[PART_SEQUENCE];
    gapped_drop_insertions(&parts[PART_SEQUENCE], &parts[PART_GERMLINE], &reader->uninserted[0]);
    gapped_drop_insertions(&read, &parts[PART_D_MASK], &reader->uninserted[1]);
    if (parts[PART_D_MASK].len)
        parts[PART_SEQUENCE] = read;
}

/* A member with no germline is judged by its read. */
static GappedFault alignment_fault(const MemberText *text, bool for_trees)
{
    Str read = text->parts[PART_SEQUENCE], germline = text_germline(text);
    if (germline.len == 0 && read.len && !for_trees)
        return imgt_gapped(read) ? GAPPED_OK : GAPPED_UNNUMBERED;
    GappedFault fault = gapped_check(read, germline);
    if (fault == GAPPED_UNNUMBERED && for_trees)
        return differ_by_over(read, germline, 0, MAX_ALIGNED_DIFFERENCE) ? GAPPED_UNALIGNED
                                                                         : GAPPED_OK;
    return fault;
}

static Str keep_cells(const MemberStore *store, const Row *row, Buf *cells)
{
    const size_t *kept = store->kept.at;
    cells->len = 0;
    for (size_t first = 0, last = 0; first < store->kept.len; first = ++last) {
        while (row->verbatim && last + 1 < store->kept.len && kept[last + 1] == kept[last] + 1)
            last++;
        Str from = row->fields[kept[first]], to = row->fields[kept[last]];
        cell_str(cells, (Str){from.at, (size_t)(to.at + to.len - from.at)});
    }
    return buf_view(cells);
}

static Member read_member(const MemberReading *reading, const Row *row, const MemberText *text)
{
    Str read = text->parts[PART_SEQUENCE];
    Member member = {row_signature(row, &reading->signature), row_cell(row, &reading->cell),
                     .productive = true,
                     .in_step = !differ_by_over(read, text_germline(text), IMGT_FWR3_END,
                                                MAX_ALIGNED_DIFFERENCE)};
    for (size_t i = 0; i < N_SAMPLE_COLUMNS; i++)
        if (reading->cell.library[i] != NO_COLUMN)
            member.samples[i] = (uint16_t)hash_bytes(row->fields[reading->cell.library[i]]);
    row_bool(row, reading->productive, &member.productive);
    for (CountKind kind = 0; kind < N_COUNTS; kind++) {
        int64_t count = -1;
        if (row_integer(row, reading->counts[kind], &count) && (count < 0 || count > INT32_MAX))
            row_fail(row, "a count must be from 0 to %d", INT32_MAX);
        member.counts[kind] = (int32_t)count;
    }
    return member;
}

static void read_row(const MemberReading *reading, MemberReader *reader, const Row *row)
{
    const MemberStore *store = reading->store;
    Str clone_id = row_text(row, reading->clone_id);
    const char *left_out = why_no_read(row, reading->evidence);
    if (left_out || clone_id.len == 0) {
        tally(left_out ? left_out : "no clone_id");
        return;
    }
    MemberText text = {.cells = keep_cells(store, row, &reader->cells)};
    read_parts(reading, reader, row, &text);
    GappedFault fault = alignment_fault(&text, store->settings.for_trees);
    reader->seen[fault] = true;
    if (fault != GAPPED_OK) {
        tally(gapped_fault_text(fault));
        return;
    }
    MemberPlace place = {reader->text.len, .thread = (uint32_t)reader->thread};
    store_member(&store->threads[reader->thread], read_member(reading, row, &text), &text,
                 &reader->text);
    place.bytes = (uint32_t)(reader->text.len - place.offset);

    Buf *keys = &reader->keys;
    size_t mark = keys->len;
    groups_key(&reading->groups, row, keys);
    buf_char(keys, (char)(' ' + MIN(clone_id.len, 90))); /* so that 9 comes before 10 */
    buf_str(keys, clone_id);
    uint64_t hash = hash_bytes(str_slice(buf_view(keys), mark, keys->len));
    vec_push(&reader->pending, (PendingMember){place, keys->len, hash});
}

static void read_rows(const void *context, void *worker, const Row *rows, size_t count, Buf *out)
{
    (void)out;
    const MemberReading *reading = context;
    MemberReader *reader = worker;
    for (const Row *row = rows; row < rows + count; row++)
        read_row(reading, reader, row);
    uint64_t offset =
        spool_add(&reading->store->threads[reader->thread].spool, buf_view(&reader->text));
    for (size_t i = 0; i < reader->pending.len; i++)
        reader->pending.at[i].place.offset += offset;
}

static void add_members(void *context, void *worker)
{
    MemberStore *store = ((MemberReading *)context)->store;
    MemberReader *reader = worker;
    if (store->places.len + reader->pending.len >= UINT32_MAX)
        fail("more than 4 billion rows; split the table");
    for (size_t i = 0, start = 0; i < reader->pending.len; i++) {
        if (i + KEYS_AHEAD < reader->pending.len)
            dict_prefetch(&store->keys, reader->pending.at[i + KEYS_AHEAD].key_hash);
        PendingMember *pending = &reader->pending.at[i];
        Str key = str_slice(buf_view(&reader->keys), start, pending->key_end);
        start = pending->key_end;
        vec_push(&store->key_of, dict_add_hashed(&store->keys, key, pending->key_hash));
        vec_push(&store->places, pending->place);
    }
    reader->keys.len = reader->text.len = reader->pending.len = 0;
}

static void finish_reader(void *context, void *worker)
{
    MemberReading *reading = context;
    MemberReader *reader = worker;
    for (GappedFault fault = 0; fault < GAPPED_FAULTS; fault++)
        reading->seen[fault] |= reader->seen[fault];
    buf_free(&reader->keys);
    buf_free(&reader->text);
    buf_free(&reader->cells);
    buf_free(&reader->uninserted[0]);
    buf_free(&reader->uninserted[1]);
    vec_free(&reader->pending);
}

static MemberReading find_columns(Table *table, MemberStore *store)
{
    MemberReading reading = {store, groups_within_subjects(table, store->settings.by),
                             find_signature_columns(table), find_cell_columns(table),
                             table_require(table, "clone_id", "call clones with clonecall first")};
    reading.productive = table_find(table, "productive");
    reading.evidence = find_evidence_columns(table);
    reading.v_cigar = table_find(table, "v_cigar");
    reading.parts[PART_SEQUENCE] = table_require(table, "sequence_alignment", ANNOTATE_FIRST);
    reading.parts[PART_JUNCTION] = table_find(table, "junction");
    reading.parts[PART_GERMLINE] = table_find(table, "germline_alignment");
    reading.parts[PART_D_MASK] = table_find(table, "germline_alignment_d_mask");
    reading.counts[COUNT_DUPLICATE] = table_find(table, "duplicate_count");
    reading.counts[COUNT_CONSENSUS] = table_find(table, "consensus_count");
    reading.counts[COUNT_UMI] = table_find(table, "umi_count");
    for (int column = 0; column < (int)store->width; column++)
        if (!store->settings.drop(table_name(table, column)))
            vec_push(&store->kept, (size_t)table_find(table, table_name(table, column).at));
    return reading;
}

MemberStore *members_read(Table *table, const MemberSettings *settings)
{
    MemberStore *store = xcalloc(1, sizeof *store);
    store->settings = *settings;
    store->width = table_width(table);
    store->threads = xcalloc_aligned(thread_count(), sizeof *store->threads);
    MemberReading reading = find_columns(table, store);
    atomic_size_t n_threads = 0;
    reading.n_threads = &n_threads;
    rows_run(table,
             &(RowJob){&reading, sizeof(MemberReader), start_reader, .batch = read_rows,
                       .commit = add_members, .finish = finish_reader},
             NULL);
    for (GappedFault fault = GAPPED_FAULTS - 1; fault > GAPPED_OK; fault--)
        if (reading.seen[fault] && !reading.seen[GAPPED_OK])
            fail_at(table_file(table), 0, "%s", gapped_fault_text(fault));
    return store;
}

/* In parallel, because the system takes a while to drop a large file. */
static void release_thread(void *context, size_t thread, size_t worker)
{
    (void)worker;
    ThreadStore *own = &((MemberStore *)context)->threads[thread];
    spool_free(&own->spool);
    dict_free(&own->germlines);
}

void members_free(MemberStore *store)
{
    parallel_for(thread_count(), release_thread, store);
    free(store->threads);
    vec_free(&store->kept);
    vec_free(&store->places);
    vec_free(&store->key_of);
    dict_free(&store->keys);
    free(store);
}
