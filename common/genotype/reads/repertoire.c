#include "genotype/reads/repertoire.h"

#include "base/hash.h"
#include "base/threads.h"
#include "clone/cells.h"
#include "genotype/parameters.h"
#include "io/table/columns.h"
#include "io/table/rows.h"
#include "model/evidence.h"
#include "seq/imgt.h"

#include <inttypes.h>

enum { MIN_JUNCTION = 15, JUNCTION_END = 6, MAX_J_BASES_KEPT = 40 };

/* Rows are counted by their ReadFate, and by these. */
enum { ROWS = N_READ_FATES, FILTERED, SAME_ALLELE, NAMESAKES, WITH_CLONE_SIGNS, N_COUNTS };

typedef struct {
    Repertoire *repertoire;
    const ReadRules *rules;
    const GroupColumns *by;
    int call_columns[N_SEGMENTS], alignment, v_cigar, sequence, germline;
    int junction, clone, chimeric;
    CellColumns cell;
    uint64_t counts[N_COUNTS];
} Scan;

typedef struct {
    Dict keys;
    VEC(ReadGroup) groups; /* by number in `keys` */
    Buf key;
    uint64_t counts[N_COUNTS];
    ReadStore store;
    char *next, *end; /* the store's room for reads */
    CallReader calls;
    ReadFitter fitter;
} ScanWorker;

static void start(const void *context, void *state)
{
    const Scan *scan = context;
    ScanWorker *worker = state;
    const Panel *panel = worker->fitter.panel = scan->repertoire->panel;
    worker->fitter.store = &worker->store;
    worker->fitter.rules = scan->rules;
    worker->calls = (CallReader){panel, &scan->repertoire->names, &worker->store,
                                 scan->rules->needs_sequences, scan->rules->unmutated_to != 0};
}

static ReadGroup *group_of(const Scan *scan, ScanWorker *worker, const Row *row)
{
    if (scan->by->len == 0 && worker->groups.len)
        return worker->groups.at;
    worker->key.len = 0;
    groups_key(scan->by, row, &worker->key);
    uint32_t number = dict_add(&worker->keys, buf_view(&worker->key));
    if (number == worker->groups.len)
        vec_push(&worker->groups, (ReadGroup){0});
    return &worker->groups.at[number];
}

/* One row in so many is asked whether its call is the set's allele or another set's namesake. */
static void check_namesake(const Scan *scan, ScanWorker *worker, const Row *row, const Call *call)
{
    enum { FIRST_ROWS = 64, ONE_IN = 1024 };
    if (scan->germline == NO_COLUMN || (row_index(row) >= FIRST_ROWS && row_index(row) % ONE_IN) ||
        call->home == NO_ALLELE || call->by_gene)
        return;
    double agreement = allele_agreement(scan->repertoire->panel->alleles.at[call->home].known,
                                        row_text(row, scan->germline));
    worker->counts[SAME_ALLELE] += agreement >= GENOTYPE.namesake_agreement;
    worker->counts[NAMESAKES] += agreement < GENOTYPE.namesake_agreement;
}

/* Does the alignment's tail, from the Cys on, hold the junction there, with any masked bases? */
static bool starts_with_junction(Str tail, Str junction)
{
    bool alike = junction.len >= JUNCTION_END && junction.len <= tail.len;
    for (size_t i = junction.len - JUNCTION_END; alike && i < junction.len; i++)
        alike = tail.at[i] == junction.at[i] || tail.at[i] == 'N';
    return alike;
}

/* A blank read, with room after it for the longest texts. */
static CalledRead *new_read(ScanWorker *worker)
{
    enum { MOST = sizeof(CalledRead) + 4 * (size_t)V_COLUMNS + 2 * (size_t)UINT8_MAX };
    enum { BLOCK = 1 << 17, AHEAD = 512 };
    if (worker->end - worker->next < MOST) {
        worker->next = arena_alloc(&worker->store.read_memory, BLOCK / 2, 2);
        worker->end = worker->next + BLOCK;
    }
    for (size_t byte = AHEAD; byte < AHEAD + 3 * sizeof(CalledRead); byte += 64)
        __builtin_prefetch(worker->next + byte, 1);
    static const CalledRead BLANK;
    return memcpy(worker->next, &BLANK, sizeof BLANK);
}

static char *append(char *end, const void *bytes, size_t count)
{
    return count ? (char *)memcpy(end, bytes, count) + count : end;
}

/* Gives the new read its changes and texts, once it is fitted, and the hashes that need them. */
static void keep_read(ScanWorker *worker, CalledRead *read, Str alignment, Str junction)
{
    junction = str_slice(junction, 0, UINT8_MAX);
    size_t most = junction.len ? MIN(junction.len + MAX_J_BASES_KEPT, UINT8_MAX) : UINT8_MAX;
    Str tail = str_slice(alignment, IMGT_JUNCTION_OFFSET, IMGT_JUNCTION_OFFSET + most);
    tail.len = read->nearest || read->n_own_bases ? tail.len : 0;
    bool holds_j = starts_with_junction(tail, junction) && tail.len >= junction.len + MIN_J_BASES;
    /* Without a junction column, the alignment's end serves. */
    junction = junction.len || tail.len < MIN_JUNCTION ? junction : tail;
    bool apart = !holds_j && junction.at != tail.at;
    read->holds_j = holds_j;
    read->junction_apart = apart;
    read->junction_length = (uint8_t)junction.len;
    read->n_from_cys = (uint8_t)tail.len;
    read->room = read->n_changes;

    uint64_t hash = hash_bytes(apart && junction.len ? junction : tail) + read->content;
    for (size_t i = 0; i < read->room; i++)
        hash = 31 * hash + (read->changes[i] = worker->fitter.fit.changes[i]);
    if (read->n_own_bases)
        hash += hash_bytes(buf_view(&worker->fitter.own_bases));
    hash = hash_combine(hash, (uint64_t)read->start << 48 | (uint64_t)read->end << 32 |
                                  4U * read->parent | 2U * read->chimeric | read->excluded);
    hash = hash_combine(hash, (uint64_t)read->label << 32 | read->cell);
    if (read->nearest && read->counted)
        hash = hash_combine(hash, 64ULL * read->counted->members[0] + read->counted->size);
    read->content = (uint32_t)(hash >> 32);
    read->recombination = junction.len  ? read->j_gene + read->junction_length
                          : read->label ? read->label
                                        : read->content;

    char *end = append((char *)(read->changes + read->room), tail.at, tail.len);
    end = append(end, worker->fitter.own_bases.at, read->n_own_bases);
    end = append(end, junction.at, apart ? junction.len : 0);
    worker->next = end + -(uintptr_t)end % _Alignof(CalledRead);
}

static void scan_row(const void *context, void *state, const Row *row, Buf *out)
{
    (void)out;
    const Scan *scan = context;
    ScanWorker *worker = state;
    ReadGroup *group = group_of(scan, worker, row);
    bool chimeric = row_is_chimeric(row, scan->chimeric);
    group->chimeras += chimeric;
    if (chimeric && !scan->rules->needs_sequences)
        return;
    CalledRead *read = new_read(worker);
    read->chimeric = chimeric;
    Call calls[N_SEGMENTS];
    for (size_t segment = 0; segment < N_SEGMENTS; segment++) {
        uint32_t number = call_in(&worker->calls, row, scan->call_columns[segment]);
        calls[segment] = worker->calls.calls.at[number];
        const AlleleSet *set = read->called[segment] = calls[segment].set;
        group->loci[segment] |= set ? 1U << set->locus : 0;
        read->content = 31 * read->content + calls[segment].hash;
    }
    const Call *v = &calls[SEGMENT_V];
    Str clone_id = row_text(row, scan->clone);
    read->v_gene = v->kin;
    read->j_gene = calls[SEGMENT_J].gene_hash;
    read->cell = (uint32_t)row_cell(row, &scan->cell);
    read->label = clone_id.len ? (uint32_t)hash_bytes(clone_id) | 1 : 0;
    /* A clone_id may split a lineage, so junctions that can tell are asked too. */
    read->by_label =
        read->label && (scan->rules->least_mutated || !v->set || !locus_has_d(v->set->locus));

    AlignedCells cells = {row_text(row, scan->alignment), row_text(row, scan->v_cigar),
                          row_text(row, scan->sequence)};
    ReadFate fate = fit_read(&worker->fitter, read, v, cells);
    if (fate == READ_FITTED)
        group->aligned[v->set->locus]++;
    check_namesake(scan, worker, row, v);
    keep_read(worker, read, cells.alignment, row_text(row, scan->junction));
    vec_push(&group->reads, read);
    vec_push(&group->batches, clone_batch(read, scan->clone != NO_COLUMN));
    worker->counts[fate]++;
    worker->counts[ROWS]++;
    worker->counts[FILTERED] += read->excluded && read->nearest;
    worker->counts[WITH_CLONE_SIGNS] += read->junction_length || read->label;
}

static void add_group(Repertoire *repertoire, Str key, ReadGroup *seen)
{
    uint32_t number = dict_add(&repertoire->keys, key);
    if (number == repertoire->groups.len) {
        seen->key = repertoire->keys.keys.at[number];
        vec_push(&repertoire->groups, *seen);
        return;
    }
    ReadGroup *group = &repertoire->groups.at[number];
    for (size_t i = 0; i < seen->reads.len; i++) {
        vec_push(&group->reads, seen->reads.at[i]);
        vec_push(&group->batches, seen->batches.at[i]);
    }
    for (size_t segment = 0; segment < N_SEGMENTS; segment++)
        group->loci[segment] |= seen->loci[segment];
    for (Locus locus = 0; locus <= LOCUS_ANY; locus++)
        group->aligned[locus] += seen->aligned[locus];
    group->chimeras += seen->chimeras;
    vec_free(&seen->reads);
    vec_free(&seen->batches);
}

static void finish(void *context, void *state)
{
    Scan *scan = context;
    Repertoire *repertoire = scan->repertoire;
    ScanWorker *worker = state;
    for (size_t i = 0; i < worker->groups.len; i++) {
        tally_many(CHIMERIC_READ, scan->rules->needs_sequences ? 0 : worker->groups.at[i].chimeras);
        add_group(repertoire, worker->keys.keys.at[i], &worker->groups.at[i]);
    }
    for (size_t i = 0; i < worker->store.sets.len; i++)
        worker->store.sets.at[i]->number =
            dict_add(&repertoire->sets, worker->store.index.keys.at[i]);
    vec_push(&repertoire->stores, worker->store);
    for (size_t i = 0; i < N_COUNTS; i++)
        scan->counts[i] += worker->counts[i];
    dict_free(&worker->keys);
    vec_free(&worker->groups);
    buf_free(&worker->key);
    call_reader_free(&worker->calls);
    buf_free(&worker->fitter.own_bases);
    buf_free(&worker->fitter.masked);
}

/* Says what became of the reads that could not be set against the germline set. */
static void report(const Scan *scan, const Table *table, bool needs_sequences)
{
    const uint64_t *reads = scan->counts;
    const char *file = table_file(table);
    if (reads[NAMESAKES] > reads[SAME_ALLELE])
        fail_at(
            file, 0,
            "germline_alignment shows that the calls name another germline set's alleles, as of "
            "another species; give -g the set that the reads were annotated with");
    if (needs_sequences && reads[READ_UNALIGNED] > reads[READ_FITTED])
        fail_at(file, 0,
                "sequence_alignment is not IMGT-gapped as the germline set is; pipe the "
                "table through vdjalign");
    if (needs_sequences && reads[READ_UNKNOWN] && !reads[READ_FITTED])
        fail_at(file, 0,
                "the germline set has none of the V alleles called; give -g the set that "
                "the reads were annotated with");
    if (needs_sequences && reads[ROWS] && !reads[READ_FITTED])
        fail_at(file, 0,
                "no row has a V call and a sequence_alignment; annotate the reads with "
                "vdjalign");
    if (scan->call_columns[SEGMENT_V] != NO_COLUMN)
        tally_many("no V call", reads[READ_UNCALLED]);
    tally_many("left out by the read filters", reads[FILTERED]);
    if (needs_sequences) {
        tally_many("not aligned to the V allele in IMGT columns", reads[READ_UNALIGNED]);
        tally_many("a V call that the germline set lacks (see -g)", reads[READ_UNKNOWN]);
        tally_many("no sequence_alignment", reads[READ_WITHOUT_ALIGNMENT]);
        return;
    }
    if (reads[READ_UNALIGNED] > reads[READ_FITTED])
        warning("not_gapped",
                "sequence_alignment is not IMGT-gapped as the germline set is, so only the calls "
                "count; for a better genotype pipe the table through vdjalign");
    if (reads[READ_UNKNOWN])
        warning("unknown_calls",
                "%" PRIu64 " reads have a V call that the germline set lacks, and count by their "
                "call alone; give -g the set that they were annotated with",
                reads[READ_UNKNOWN]);
}

static int by_key(const void *left, const void *right)
{
    return str_compare(((const ReadGroup *)left)->key, ((const ReadGroup *)right)->key);
}

/* Where reads are mostly aligned, the V call of one that is not means little. */
static bool drops_unaligned(const Scan *scan)
{
    const ReadRules *rules = scan->rules;
    return scan->counts[READ_UNALIGNED] &&
           scan->counts[READ_UNALIGNED] <= scan->counts[READ_FITTED] && !rules->calls_only &&
           !rules->needs_sequences && !filters_by_sequence(rules);
}

static void finish_group(void *context, size_t item, size_t worker)
{
    (void)worker;
    const Scan *scan = context;
    clones_find(&scan->repertoire->groups.at[item], scan->rules->least_mutated,
                drops_unaligned(scan));
}

Repertoire *repertoire_read(Table *table, const GroupColumns *by, const Panel *panel,
                            const ReadRules *rules)
{
    const char *advice = "annotate the reads with vdjalign first";
    bool needs_sequences = rules->needs_sequences || filters_by_sequence(rules);
    table_require(table, needs_sequences ? "v_call" : "v_call|d_call|j_call", advice);
    if (needs_sequences || rules->least_mutated)
        table_require(table, "sequence_alignment", "the sequences are needed; run vdjalign first");

    Repertoire *repertoire = xcalloc(1, sizeof *repertoire);
    repertoire->panel = panel;
    repertoire->names = (CalledNames){.spellings = xcalloc(panel->alleles.len, sizeof(Str)),
                                      .lock = PTHREAD_MUTEX_INITIALIZER};
    Scan scan = {
        repertoire,
        rules,
        by,
        {table_find(table, "v_call"), table_find(table, "d_call"), table_find(table, "j_call")},
        .alignment = table_find(table, "sequence_alignment"),
        .v_cigar = table_find(table, "v_cigar"),
        .sequence = rules->needs_sequences ? table_find(table, "sequence") : NO_COLUMN,
        .germline = rules->needs_sequences ? NO_COLUMN : table_find(table, "germline_alignment"),
        .junction = table_find_first(table, "junction|cdr3"),
        .clone = table_find(table, "clone_id"),
        .chimeric = find_chimeric_column(table),
        .cell = find_cell_columns(table)};
    rows_run(table, &(RowJob){&scan, sizeof(ScanWorker), start, scan_row, .finish = finish}, NULL);
    report(&scan, table, needs_sequences);
    if (drops_unaligned(&scan))
        tally_many("not aligned to the V allele in IMGT columns", scan.counts[READ_UNALIGNED]);
    repertoire->clones_told = scan.counts[WITH_CLONE_SIGNS] > 0;
    sort_items(repertoire->groups.at, repertoire->groups.len, sizeof(ReadGroup), by_key);
    parallel_for(repertoire->groups.len, finish_group, &scan);
    return repertoire;
}

void repertoire_free(Repertoire *repertoire)
{
    for (size_t i = 0; i < repertoire->groups.len; i++)
        vec_free(&repertoire->groups.at[i].reads);
    vec_free(&repertoire->groups);
    for (size_t i = 0; i < repertoire->stores.len; i++)
        store_free(&repertoire->stores.at[i]);
    vec_free(&repertoire->stores);
    dict_free(&repertoire->names.unknown);
    free(repertoire->names.spellings);
    arena_free(&repertoire->names.text);
    dict_free(&repertoire->keys);
    dict_free(&repertoire->sets);
    free(repertoire);
}
