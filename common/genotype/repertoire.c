#include "genotype/repertoire.h"

#include "base/threads.h"
#include "genotype/fit.h"
#include "genotype/lineages.h"
#include "io/rows.h"
#include "seq/bases.h"
#include "seq/gapped_kernel.h"
#include "seq/imgt.h"

#include <inttypes.h>

enum { MIN_JUNCTION = 15, SLAB_READS = 256 };

typedef struct {
    uint64_t rows, fitted, unaligned, unknown, uncalled, filtered;
} Counts;

typedef struct {
    Read *reads;
    size_t len;
} Slab;

typedef VEC(Slab) Slabs;

typedef struct {
    Repertoire *repertoire;
    const Panel *panel;
    const ReadRules *rules;
    const GroupColumns *by;
    int call_columns[N_SEGMENTS], alignment, junction, clone;
    CallBook *book; /* its lock guards the repertoire's keys too */

    Slabs slabs;
    Counts counts;
} Scan;

/* What one thread has seen of a group. */
typedef struct {
    uint32_t number;
    unsigned loci[N_SEGMENTS];
} GroupSeen;

typedef struct {
    Dict keys;
    VEC(GroupSeen) groups;
    Slabs slabs;
    Counts counts;
    bool clones_told;
    Fitter fitter;
    CallReader calls;
    VEC(uint32_t) numbers;
    Buf text;
} Worker;

static GroupSeen *group_of(const Scan *scan, Worker *worker, const Row *row)
{
    if (scan->by->len == 0 && worker->groups.len)
        return worker->groups.at;
    worker->text.len = 0;
    groups_key(scan->by, row, &worker->text);
    uint32_t number = dict_add(&worker->keys, buf_view(&worker->text));
    if (number >= worker->groups.len) {
        pthread_mutex_lock(&scan->book->lock);
        uint32_t shared = dict_add(&scan->repertoire->keys, buf_view(&worker->text));
        pthread_mutex_unlock(&scan->book->lock);
        vec_push(&worker->groups, (GroupSeen){shared});
    }
    return &worker->groups.at[number];
}

/* The 0-based column of the first mismatch with a record as it stands, or V_COLUMNS. */
static size_t first_mismatch(Str letters, Str record)
{
    ColumnBlock blocks[V_WORDS];
    size_t columns = MIN(MIN(letters.len, record.len), (size_t)V_COLUMNS);
    KERNEL_CALL(compare_columns)(letters.at, record.at, columns, blocks);
    for (size_t word = 0; word < blocks_for(columns); word++) {
        uint64_t differ = blocks[word].differ & blocks[word].read_base & blocks[word].germline_base;
        if (differ)
            return 64 * word + (size_t)__builtin_ctzll(differ);
    }
    return V_COLUMNS;
}

/* Is there a base at this 0-based column or after it? */
static bool has_base_from(Str letters, size_t column)
{
    while (column < letters.len && base_code(letters.at[column]) == BASE_OTHER)
        column++;
    return column < letters.len;
}

/* Of the called alleles and their novel variants, those that the read matches furthest, if that
 * is far enough. As in TIgGER, no other allele is tried. */
static const AlleleSet *unmutated_alleles(const Scan *scan, Worker *worker, const Call *call,
                                          const Read *read, Str letters)
{
    /* A call that names only a gene stands for the nearest alleles. */
    const uint32_t *tried = call->by_gene ? read->nearest->members : call->with_novel;
    size_t count = call->by_gene ? read->nearest->size : call->n_with_novel;
    size_t furthest = (size_t)scan->rules->unmutated_to;
    worker->numbers.len = 0;
    for (size_t i = 0; i < count; i++) {
        const PanelAllele *allele = &scan->panel->alleles.at[tried[i]];
        size_t reached = first_mismatch(letters, allele->sequence);
        if (reached > furthest)
            worker->numbers.len = 0;
        furthest = MAX(furthest, reached);
        if (reached == furthest)
            vec_push(&worker->numbers, tried[i]);
    }
    if (worker->numbers.len == 0)
        return NULL;
    return store_set(&worker->fitter.access, worker->numbers.at, worker->numbers.len,
                     call->set->locus);
}

static Str without_primer(Worker *worker, Str letters, size_t columns)
{
    if (columns == 0 || letters.len == 0)
        return letters;
    worker->text.len = 0;
    buf_fill(&worker->text, 'N', MIN(columns, letters.len));
    buf_str(&worker->text, str_slice(letters, columns, V_COLUMNS));
    return buf_view(&worker->text);
}

static bool filters_by_sequence(const ReadRules *rules)
{
    return rules->unmutated_to || rules->reach || rules->complete;
}

static void fit_v(const Scan *scan, Worker *worker, Read *read, const Call *call, Str alignment)
{
    const ReadRules *rules = scan->rules;
    size_t skipped = rules->from > 1 ? (size_t)rules->from - 1 : 0;
    Str letters = without_primer(worker, alignment, skipped);
    read->counted = call->set;
    read->excluded = filters_by_sequence(rules);
    if (!call->set) {
        worker->counts.uncalled++;
        return;
    }
    if (letters.len == 0)
        return;
    if (call->has_unknown || call->home == NO_ALLELE) {
        worker->counts.unknown++;
        return;
    }
    if (!read_fit(read, letters, scan->panel, call->home, call->set->locus, &worker->fitter)) {
        worker->counts.unaligned++;
        read->unaligned = true;
        return;
    }
    worker->counts.fitted++;
    if (rules->unmutated_to)
        read->counted = unmutated_alleles(scan, worker, call, read, letters);
    else if (!rules->calls_only || call->by_gene)
        read->counted = read->nearest;
    read->excluded = !read->counted || (rules->complete && read->start > skipped) ||
                     (rules->reach && !has_base_from(alignment, (size_t)rules->reach - 1));
}

/* Without a junction column, the alignment's end serves. */
static Str junction_of(const Scan *scan, const Row *row, const Read *read, Str alignment)
{
    Str junction = row_text(row, scan->junction);
    if (junction.len == 0 && read->nearest && alignment.len >= IMGT_JUNCTION_OFFSET + MIN_JUNCTION)
        return str_slice(alignment, IMGT_JUNCTION_OFFSET, alignment.len);
    return junction;
}

static Read *new_read(const Scan *scan, Worker *worker)
{
    Slabs *slabs = &worker->slabs;
    if (slabs->len == 0 || slabs->at[slabs->len - 1].len == SLAB_READS)
        vec_push(slabs, (Slab){store_block(&scan->repertoire->store,
                                           (SLAB_READS + 5) * sizeof(Read), sizeof(Read))});
    Slab *last = &slabs->at[slabs->len - 1];
    Read *read = &last->reads[last->len++];
    __builtin_prefetch(read + 4, 1);
    __builtin_prefetch(read[4].junction, 1);
    static const Read BLANK;
    return memcpy(read, &BLANK, sizeof *read);
}

static void start(const void *context, void *state)
{
    const Scan *scan = context;
    Worker *worker = state;
    worker->fitter.access.store = &scan->repertoire->store;
    worker->calls.book = scan->book;
    worker->calls.access = &worker->fitter.access;
}

static void scan_row(const void *context, void *state, const Row *row, Buf *out)
{
    (void)out;
    const Scan *scan = context;
    Worker *worker = state;
    Read *read = new_read(scan, worker);
    GroupSeen *group = group_of(scan, worker, row);
    read->group = group->number;
    CloneSigns signs = {.clone_id = row_text(row, scan->clone),
                        .has_ids = scan->clone != NO_COLUMN,
                        .trust_ids = scan->rules->least_mutated};
    for (size_t segment = 0; segment < N_SEGMENTS; segment++) {
        signs.calls[segment] = call_in(&worker->calls, row, scan->call_columns[segment]);
        const AlleleSet *set = read->called[segment] = signs.calls[segment]->set;
        group->loci[segment] |= set ? 1U << set->locus : 0;
    }
    Str alignment = row_text(row, scan->alignment);
    fit_v(scan, worker, read, signs.calls[SEGMENT_V], alignment);
    signs.junction = junction_of(scan, row, read, alignment);
    lineage_mark(read, &signs);
    worker->clones_told |= read->bucket || read->clone;
    worker->counts.rows++;
    worker->counts.filtered += read->excluded && read->nearest;
}

static void finish(void *context, void *state)
{
    Scan *scan = context;
    Repertoire *repertoire = scan->repertoire;
    Worker *worker = state;
    for (size_t i = 0; i < worker->slabs.len; i++)
        vec_push(&scan->slabs, worker->slabs.at[i]);
    while (repertoire->groups.len < repertoire->keys.keys.len) {
        Str key = repertoire->keys.keys.at[repertoire->groups.len];
        vec_push(&repertoire->groups, (Group){key});
    }
    for (size_t i = 0; i < worker->groups.len; i++) {
        const GroupSeen *seen = &worker->groups.at[i];
        for (size_t segment = 0; segment < N_SEGMENTS; segment++)
            repertoire->groups.at[seen->number].loci[segment] |= seen->loci[segment];
    }
    repertoire->clones_told |= worker->clones_told;
    scan->counts.rows += worker->counts.rows;
    scan->counts.fitted += worker->counts.fitted;
    scan->counts.unaligned += worker->counts.unaligned;
    scan->counts.unknown += worker->counts.unknown;
    scan->counts.uncalled += worker->counts.uncalled;
    scan->counts.filtered += worker->counts.filtered;
    dict_free(&worker->keys);
    vec_free(&worker->groups);
    vec_free(&worker->slabs);
    vec_free(&worker->numbers);
    call_reader_free(&worker->calls);
    fitter_free(&worker->fitter);
    buf_free(&worker->text);
}

/* Says what became of the reads that could not be set against the germline set. */
static void report(const Scan *scan, const Table *table, bool needs_sequences)
{
    const Counts *counts = &scan->counts;
    uint64_t rows = counts->rows;
    const char *file = table_file(table);
    if (needs_sequences && counts->unaligned > counts->fitted)
        fail_at(file, 0,
                "sequence_alignment is not IMGT-gapped as the germline set is; pipe the "
                "table through vdjalign");
    if (needs_sequences && counts->unknown && !counts->fitted)
        fail_at(file, 0,
                "the germline set has none of the V alleles called; give -g the set that "
                "the reads were annotated with");
    if (needs_sequences && rows && !counts->fitted)
        fail_at(file, 0,
                "no row has a V call and a sequence_alignment; annotate the reads with "
                "vdjalign");
    if (scan->call_columns[SEGMENT_V] != NO_COLUMN)
        tally_many("no V call", counts->uncalled);
    tally_many("left out by the read filters", counts->filtered);
    if (needs_sequences) {
        tally_many("not aligned to the V allele in IMGT columns", counts->unaligned);
        tally_many("a V call that the germline set lacks (see -g)", counts->unknown);
        tally_many("no sequence_alignment",
                   rows - counts->uncalled - counts->unaligned - counts->unknown - counts->fitted);
        return;
    }
    if (counts->unaligned > counts->fitted)
        notice("sequence_alignment is not IMGT-gapped as the germline set is, so only the calls "
               "count; for a better genotype pipe the table through vdjalign");
    if (counts->unknown)
        notice("%" PRIu64 " reads have a V call that the germline set lacks, and count by their "
               "call alone; give -g the set that they were annotated with",
               counts->unknown);
}

/* Where reads are mostly aligned, one that is not is a wreck, and its V call means little. */
static void drop_unaligned(const Scan *scan)
{
    const Counts *counts = &scan->counts;
    if (!counts->unaligned || counts->unaligned > counts->fitted || scan->rules->calls_only)
        return;
    for (const Slab *slab = scan->slabs.at; slab < scan->slabs.at + scan->slabs.len; slab++)
        for (Read *read = slab->reads; read < slab->reads + slab->len; read++)
            if (!read->nearest && read->unaligned)
                read->counted = NULL;
    tally_many("not aligned to the V allele in IMGT columns", counts->unaligned);
}

static uint32_t group_number(const void *context, const Read *read)
{
    (void)context;
    return read->group;
}

static int by_key(const void *left, const void *right)
{
    return str_compare(((const Group *)left)->key, ((const Group *)right)->key);
}

static void fill_groups(const Scan *scan)
{
    Repertoire *repertoire = scan->repertoire;
    ReadList reads = {
        store_block(&repertoire->store, scan->counts.rows * sizeof(Read *), sizeof(Read *))};
    for (size_t i = 0; i < scan->slabs.len; i++)
        for (size_t j = 0; j < scan->slabs.at[i].len; j++)
            reads.at[reads.len++] = &scan->slabs.at[i].reads[j];
    size_t n_groups = repertoire->groups.len;
    if (n_groups > 1)
        repertoire->by_group = reads_partition(reads, n_groups, group_number, NULL);
    for (size_t i = 0; i < n_groups; i++)
        repertoire->groups.at[i].reads = n_groups > 1 ? read_part(repertoire->by_group, i) : reads;
    sort_items(repertoire->groups.at, n_groups, sizeof(Group), by_key);
}

static void weigh_group(void *context, size_t item, size_t worker)
{
    (void)worker;
    const Scan *scan = context;
    lineages_weigh(scan->repertoire->groups.at[item].reads, scan->rules->least_mutated);
}

Repertoire *repertoire_read(Table *table, const GroupColumns *by, const Germline *germline,
                            const Panel *panel, const ReadRules *rules)
{
    const char *advice = "annotate the reads with vdjalign first";
    bool needs_sequences = rules->needs_sequences || filters_by_sequence(rules);
    table_require(table, needs_sequences ? "v_call" : "v_call|d_call|j_call", advice);
    if (needs_sequences || rules->least_mutated)
        table_require(table, "sequence_alignment", "the sequences are needed; run vdjalign first");

    Repertoire *repertoire = xcalloc(1, sizeof *repertoire);
    repertoire->panel = panel;
    repertoire->store = NEW_STORE(0);
    repertoire->names.spellings = xcalloc(panel->n_known, sizeof(Str));
    CallBook book = {germline,
                     panel,
                     rules->needs_sequences,
                     rules->unmutated_to != 0,
                     &repertoire->names,
                     PTHREAD_MUTEX_INITIALIZER};
    Scan scan = {.repertoire = repertoire,
                 .panel = panel,
                 .rules = rules,
                 .by = by,
                 .call_columns = {table_find(table, "v_call"), table_find(table, "d_call"),
                                  table_find(table, "j_call")},
                 .alignment = table_find(table, "sequence_alignment"),
                 .junction = table_find(table, "junction"),
                 .clone = table_find(table, "clone_id"),
                 .book = &book};
    if (scan.junction == NO_COLUMN)
        scan.junction = table_find(table, "cdr3");
    rows_run(table,
             &(RowJob){&scan, sizeof(Worker), .start = start, .row = scan_row, .finish = finish},
             NULL);
    report(&scan, table, needs_sequences);
    if (!needs_sequences)
        drop_unaligned(&scan);
    fill_groups(&scan);
    vec_free(&scan.slabs);
    parallel_for(repertoire->groups.len, weigh_group, &scan);
    return repertoire;
}

void repertoire_free(Repertoire *repertoire)
{
    vec_free(&repertoire->groups);
    called_names_free(&repertoire->names);
    dict_free(&repertoire->keys);
    read_parts_free(&repertoire->by_group);
    store_free(&repertoire->store);
    free(repertoire);
}
