#include "clone/diversity/sizes.h"

#include "base/hash.h"
#include "base/hash_set.h"
#include "base/sort.h"
#include "clone/cells.h"
#include "io/table/columns.h"
#include "io/table/rows.h"
#include "model/clone_ids.h"
#include "model/evidence.h"
#include "seq/codons.h"
#include "stats/union_find.h"

/* A row that counts, between the thread that read it and the one that numbers it. */
typedef struct {
    size_t start, group_len, unit_len; /* in the worker's text: the group's key, then the unit's */
    uint64_t unit_hash, cell_hash;     /* the latter is 0 for bulk reads */
    uint64_t origin_hash;              /* of the subject and the locus, for consensus rows */
    uint32_t weight;
    CloneSignature signature;
} PendingSize;

typedef struct {
    Buf text, amino_acids;
    VEC(PendingSize) pending;
} SizeWorker;

typedef struct {
    uint32_t group, weight;
} CountedRow;

typedef struct {
    uint32_t namesake; /* the first unit with its key */
    uint16_t length;
    uint8_t v_family;
    bool light;
} Unit;

typedef struct {
    const SizeSettings *settings;
    int unit, subject, weight;
    EvidenceColumns evidence;
    CellColumns cell;
    int clone_size; /* set if the rows may be cloneconsensus's, each standing for so many */
    SignatureColumns signature;

    Sizes result;
    CloneNumbers numbers;
    VEC(Unit) units;
    VEC(uint32_t) joined; /* by unit, as stats/union_find.h has them: those that are one clone */
    Dict cells;           /* of a cell, a key and a group */
    VEC(uint32_t) cell_units;
    /* For consensus rows: is a subject's locus in several groups, and is a clone? */
    HashSet seen;
    bool several_groups, clone_recurs;
    VEC(uint32_t) member_units; /* these two have an entry for each row */
    VEC(CountedRow) members;
    VEC(bool) group_has_heavy;
} SizeReader;

/* Many tables leave junction_aa empty. */
static Str unit_name(const SizeReader *reader, const Row *row, Buf *scratch)
{
    Str name = row_text(row, reader->unit), junction = row_text(row, reader->signature.junction);
    if (name.len || reader->settings->unit != UNIT_JUNCTION_AA || junction.len % 3)
        return name;
    char *letters = buf_room(scratch, junction.len + 1);
    return (Str){letters, translate(junction, letters)};
}

/* Why a row does not count, or NULL. */
static const char *left_out(const SizeReader *reader, const Row *row, Str unit)
{
    const char *reason = why_no_read(row, reader->evidence);
    if (reason)
        return reason;
    if (unit.len == 0)
        return reader->settings->unit == UNIT_CLONE ? "no clone_id" : "no junction";
    return NULL;
}

static void read_row(const void *context, void *own, const Row *row, Buf *out)
{
    (void)out;
    const SizeReader *reader = context;
    SizeWorker *worker = own;
    Str unit = unit_name(reader, row, &worker->amino_acids);
    const char *reason = left_out(reader, row, unit);
    if (reason) {
        tally(reason);
        return;
    }
    int64_t weight = 1;
    if (row_integer(row, MAX(reader->weight, reader->clone_size), &weight) &&
        (weight < 0 || weight > UINT32_MAX))
        row_fail(row, "%s must be a count of reads",
                 reader->settings->weight ? reader->settings->weight : "clone_size");
    if (weight == 0)
        return;

    Buf *text = &worker->text;
    PendingSize pending = {text->len, .weight = (uint32_t)weight};
    groups_key(&reader->settings->within, row, text);
    groups_key(&reader->settings->by, row, text);
    pending.group_len = text->len - pending.start;
    bool clones = reader->settings->unit == UNIT_CLONE;
    if (clones)
        pending.signature = row_signature(row, &reader->signature);
    else
        pending.signature.locus = (uint8_t)row_locus(row, reader->signature.locus);
    groups_key(&reader->settings->within, row, text);
    cell_str(text, clones ? row_text(row, reader->subject) : STR(""));
    buf_char(text, (char)('a' + pending.signature.locus));
    end_cell(text);
    buf_str(text, unit);
    Str key = str_slice(buf_view(text), pending.start + pending.group_len, text->len);
    pending.unit_len = key.len;
    pending.unit_hash = hash_bytes(key);
    if (reader->clone_size != NO_COLUMN)
        pending.origin_hash =
            hash_combine(hash_bytes(row_text(row, reader->subject)), pending.signature.locus);
    pending.cell_hash = row_cell(row, &reader->cell);
    vec_push(&worker->pending, pending);
}

static bool is_fresh(SizeReader *reader, uint64_t hash)
{
    bool fresh;
    hash_set_add(&reader->seen, &hash, 1, &fresh);
    return fresh;
}

static uint32_t number_unit(SizeReader *reader, Str key, Str name, const PendingSize *pending)
{
    const CloneSignature *signature = &pending->signature;
    size_t n_reused = reader->numbers.n_reused;
    uint32_t number = clone_number(&reader->numbers, key, pending->unit_hash, signature);
    if (number < reader->units.len)
        return number;
    Unit unit = {number, signature->length, signature->v_family, locus_lacks_d(signature->locus)};
    if (reader->numbers.n_reused > n_reused)
        unit.namesake = reader->numbers.first.at[dict_find(&reader->numbers.keys, key)];
    vec_push(&reader->units, unit);
    vec_push(&reader->joined, number);
    if (reader->settings->with_names)
        vec_push(&reader->result.names, str_keep(&reader->result.text, name));
    return number;
}

/* A cell's second chain of one locus has the cell's clone_id, and is no other clone. */
static bool repeats_cell(SizeReader *reader, const PendingSize *pending, uint32_t unit,
                         uint32_t group)
{
    uint64_t hash = hash_combine(hash_combine(pending->cell_hash, pending->unit_hash), group);
    uint32_t cell = dict_add_hashed(&reader->cells, (Str){(const char *)&hash, sizeof hash}, hash);
    bool repeated = cell < reader->cell_units.len;
    if (repeated)
        sets_join(reader->joined.at, unit, reader->cell_units.at[cell]);
    else
        vec_push(&reader->cell_units, unit);
    return repeated;
}

static void add_member(SizeReader *reader, const PendingSize *pending, const char *text)
{
    uint32_t group = dict_add(&reader->result.groups, (Str){text, pending->group_len});
    if (group == reader->group_has_heavy.len)
        vec_push(&reader->group_has_heavy, false);
    reader->group_has_heavy.at[group] |= locus_has_d(pending->signature.locus);

    Str key = {text + pending->group_len, pending->unit_len};
    Str name = str_slice(key, (size_t)((const char *)memrchr(key.at, '\t', key.len) + 1 - key.at),
                         key.len);
    uint32_t unit = number_unit(reader, key, name, pending);
    if (pending->origin_hash) {
        bool fresh_origin = is_fresh(reader, pending->origin_hash);
        reader->several_groups |=
            is_fresh(reader, hash_combine(pending->origin_hash, group)) && !fresh_origin;
        reader->clone_recurs |=
            !is_fresh(reader, hash_combine(pending->origin_hash, hash_bytes(name)));
    }
    if (pending->cell_hash && repeats_cell(reader, pending, unit, group))
        return;
    if (reader->members.len == UINT32_MAX)
        fail("over the limit of 4 billion rows; count each subject apart");
    vec_push(&reader->member_units, unit);
    vec_push(&reader->members, (CountedRow){group, pending->weight});
}

static void commit(void *context, void *own)
{
    enum { AHEAD = 8 };
    SizeReader *reader = context;
    SizeWorker *worker = own;
    for (size_t i = 0; i < worker->pending.len; i++) {
        const PendingSize *pending = &worker->pending.at[i];
        if (i + AHEAD < worker->pending.len)
            dict_prefetch(&reader->numbers.keys, pending[AHEAD].unit_hash);
        add_member(reader, pending, worker->text.at + pending->start);
    }
    worker->pending.len = worker->text.len = 0;
}

static void finish(void *context, void *own)
{
    (void)context;
    SizeWorker *worker = own;
    buf_free(&worker->text);
    buf_free(&worker->amino_acids);
    vec_free(&worker->pending);
}

/* Ids that were given sample by sample join clones at random, so that few have the same V family
 * and junction length. If most do, the ids come from a laxer method than ours, and are believed. */
static void settle_reused_ids(SizeReader *reader)
{
    uint32_t *joined = reader->joined.at;
    VEC(uint32_t) alike = {0};
    for (uint32_t i = 0; i < reader->units.len; i++) {
        Unit unit = reader->units.at[i], first = reader->units.at[unit.namesake];
        if (unit.namesake == i || sets_root(joined, i) != i)
            continue;
        reader->result.n_reused++;
        if (unit.length == first.length && unit.v_family == first.v_family)
            vec_push(&alike, i);
    }
    if (2 * alike.len > reader->result.n_reused) {
        reader->result.n_reused -= alike.len;
        for (size_t i = 0; i < alike.len; i++)
            sets_join(joined, alike.at[i], reader->units.at[alike.at[i]].namesake);
    }
    vec_free(&alike);
    for (size_t i = 0; i < reader->member_units.len && reader->numbers.n_reused; i++)
        reader->member_units.at[i] = sets_root(joined, reader->member_units.at[i]);
}

/* Other programs write a clone's size on each of its reads. Then the rows of a clone repeat one
 * value, which the consensuses of its parts seldom do. */
static bool sizes_repeat(const SizeReader *reader, const Bins *by_unit)
{
    size_t n_repeats = 0, n_others = 0;
    for (size_t unit = 0; unit < reader->units.len; unit++) {
        const uint32_t *first = by_unit->items + by_unit->starts[unit],
                       *end = by_unit->items + by_unit->starts[unit + 1];
        size_t n_large = 0, n_equal = 0;
        for (const uint32_t *row = first; row < end; row++) {
            n_large += reader->members.at[*row].weight > 1;
            n_equal += reader->members.at[*row].weight == reader->members.at[*first].weight;
        }
        *(n_equal > 1 && first + n_equal == end ? &n_repeats : &n_others) += n_large;
    }
    return n_repeats > n_others;
}

static void sum_members(SizeReader *reader)
{
    Sizes *result = &reader->result;
    size_t n_units = reader->units.len, n_light = 0;
    Bins by_unit = counting_sort(reader->member_units.at, reader->members.len, n_units);
    bool once_each = reader->clone_size != NO_COLUMN && sizes_repeat(reader, &by_unit);
    if (!once_each && reader->several_groups && !reader->clone_recurs &&
        reader->settings->unit == UNIT_CLONE)
        fail("each row is a whole clone, so its reads cannot be shared out among groups; give the "
             "rows from clonecall, or add --weight clone_size if no clone spans two groups");
    size_t *end_of_last = xcalloc(result->groups.keys.len, sizeof *end_of_last); /* each group's */
    for (uint32_t unit = 0; unit < n_units; unit++) {
        size_t first = result->sizes.len;
        for (size_t i = by_unit.starts[unit]; i < by_unit.starts[unit + 1]; i++) {
            CountedRow member = reader->members.at[by_unit.items[i]];
            if (reader->units.at[unit].light && reader->group_has_heavy.at[member.group]) {
                n_light++;
                continue;
            }
            if (end_of_last[member.group] <= first) {
                vec_push(&result->sizes, (Size){unit, member.group});
                end_of_last[member.group] = result->sizes.len;
            }
            result->sizes.at[end_of_last[member.group] - 1].count += once_each ? 1 : member.weight;
        }
    }
    tally_many("a light chain beside heavy ones; -b locus counts these apart", n_light);
    free(end_of_last);
    bins_free(&by_unit);
}

Sizes sizes_read(Table *table, const SizeSettings *settings)
{
    static const char *const COLUMNS[] = {"clone_id", "junction", "junction_aa"};
    bool translated =
        settings->unit == UNIT_JUNCTION_AA && table_find(table, "junction") != NO_COLUMN;
    SizeReader reader = {
        settings,
        .unit = translated ? table_find(table, "junction_aa")
                           : table_require(table, COLUMNS[settings->unit],
                                           settings->unit == UNIT_CLONE ? "run clonecall first"
                                                                        : ANNOTATE_FIRST),
        .subject = table_find_subject(table),
        .cell = find_cell_columns(table),
        .weight =
            settings->weight ? table_require(table, settings->weight, "check --weight") : NO_COLUMN,
        .evidence = find_evidence_columns(table),
        .signature = find_signature_columns(table)};
    /* A tree has a row for each read. */
    reader.clone_size = settings->weight || reader.evidence.inferred != NO_COLUMN
                            ? NO_COLUMN
                            : table_find(table, "clone_size");
    rows_run(
        table,
        &(RowJob){&reader, sizeof(SizeWorker), .row = read_row, .commit = commit, .finish = finish},
        NULL);
    settle_reused_ids(&reader);
    vec_free(&reader.joined);
    dict_free(&reader.cells);
    vec_free(&reader.cell_units);
    clone_numbers_free(&reader.numbers);
    hash_set_free(&reader.seen);
    sum_members(&reader);
    vec_free(&reader.member_units);
    vec_free(&reader.members);
    vec_free(&reader.units);
    vec_free(&reader.group_has_heavy);
    return reader.result;
}

void sizes_free(Sizes *sizes)
{
    dict_free(&sizes->groups);
    vec_free(&sizes->sizes);
    vec_free(&sizes->names);
    arena_free(&sizes->text);
}
