/* A clone comes from one recombination, so it is one observation of which genes lie together. Each
 * counts once, with the calls that most of its junctions have. */
#include "base/hash.h"
#include "base/hash_set.h"
#include "base/sort.h"
#include "genotype/haplotype/stages.h"
#include "germline/row_locus.h"
#include "io/table/columns.h"
#include "io/table/rows.h"
#include "model/evidence.h"
#include "model/kinship.h"
#include "seq/allele.h"
#include "seq/gapped.h"

typedef struct {
    const HaplotypeSettings *columns;
    const DMarkers *markers;
    Dict *keys;
    LocusColumns locus;
    int clone_id, chimeric, read, germline;
    CallCountList result;
    HashSet seen;
    /* Each distinct junction or clone_id with one combination of calls, and that combination. */
    VEC(KinshipChain) chains;
    VEC(uint32_t) calls;
    VEC(Arena) arenas;
} CallReading;

/* A row of the chunk in hand. */
typedef struct {
    size_t start, group_len, len; /* of its key, in the worker's text */
    uint64_t hash, ruled_out;
    KinshipChain chain; /* its v_gene is 0 if the row counts by itself */
} PendingCalls;

typedef struct {
    Buf text, alignment;
    Arena kept;
    VEC(PendingCalls) pending;
    VEC(uint64_t) identities; /* of the pending rows that have a chain */
    VEC(bool) fresh;
} CallWorker;

/* A junction with a D tells its clone. Without one a clone_id tells more, or else the mutations. */
static KinshipChain read_chain(const CallReading *reading, const Row *row, Str group,
                               CallWorker *worker)
{
    const HaplotypeSettings *columns = reading->columns;
    Str junction = row_text(row, columns->junction), id = row_text(row, reading->clone_id);
    Locus locus = row_locus(row, reading->locus);
    if (junction.len > UINT8_MAX)
        junction.len = 0;
    if (columns->every_read || (id.len == 0 && junction.len == 0))
        return (KinshipChain){0};
    Str v_gene = allele_gene(call_first(row_text(row, columns->v_call)));
    Str j_gene = allele_gene(call_first(row_text(row, columns->j_call)));
    KinshipChain chain = {.v_gene = hash_combine(hash_bytes(group), hash_bytes(v_gene)) | 1,
                          .j_gene = (uint32_t)hash_bytes(j_gene),
                          .locus = (uint8_t)locus};
    if (id.len && !(junction.len && locus == LOCUS_IGH)) {
        chain.label = (uint32_t)(hash_bytes(id) + chain.j_gene + junction.len) | 1;
        return chain;
    }
    chain.junction = str_keep(&worker->kept, junction).at;
    chain.length = (uint8_t)junction.len;
    Str read = row_text(row, reading->read), germline = row_text(row, reading->germline);
    if (kinship_needs_mutations(locus) && read.len) {
        gapped_drop_insertions(&read, &germline, &worker->alignment);
        kinship_read_alignment(&chain, read, germline, &worker->kept);
    }
    return chain;
}

static void read_row(const void *context, void *state, const Row *row, Buf *out)
{
    (void)out;
    const CallReading *reading = context;
    const HaplotypeSettings *columns = reading->columns;
    CallWorker *worker = state;
    if (row_is_chimeric(row, reading->chimeric)) {
        tally(CHIMERIC_READ);
        return;
    }
    Str d_call = row_text(row, columns->d_call), junction = row_text(row, columns->junction);
    Buf *text = &worker->text;
    PendingCalls key = {text->len,
                        .ruled_out = d_markers_rule_out(reading->markers, d_call, junction)};
    groups_key(&columns->groups, row, text);
    key.group_len = text->len - key.start;
    cell_str(text, row_text(row, columns->v_call));
    cell_str(text, d_call);
    cell_str(text, row_text(row, columns->j_call));
    cell_integer(text, (int64_t)key.ruled_out);
    key.len = text->len - key.start;
    key.hash = hash_bytes((Str){text->at + key.start, key.len});

    key.chain = read_chain(reading, row, (Str){text->at + key.start, key.group_len}, worker);
    if (key.chain.v_gene) {
        uint64_t identity = hash_combine(key.hash + key.chain.label, hash_bytes(junction));
        Str mutations = {(const char *)key.chain.mutations,
                         key.chain.n_mutations * sizeof(Substitution)};
        identity += mutations.len ? hash_bytes(mutations) : 0;
        key.chain.tiebreak = (uint32_t)hash_integer(identity, 32);
        vec_push(&worker->identities, identity);
    }
    vec_push(&worker->pending, key);
}

static uint32_t number_of_calls(CallReading *reading, const PendingCalls *key, const char *text)
{
    uint32_t number = dict_add_hashed(reading->keys, (Str){text + key->start, key->len}, key->hash);
    if (number == reading->result.len) {
        Str kept = reading->keys->keys.at[number],
            cells = str_slice(kept, key->group_len, kept.len);
        CallCount calls = {str_slice(kept, 0, key->group_len), .ruled_out = key->ruled_out};
        str_next(&cells, '\t', &calls.v);
        str_next(&cells, '\t', &calls.d);
        str_next(&cells, '\t', &calls.j);
        vec_push(&reading->result, calls);
    }
    return number;
}

static void commit(void *context, void *state)
{
    CallReading *reading = context;
    CallWorker *worker = state;
    vec_reserve(&worker->fresh, worker->identities.len);
    hash_set_add(&reading->seen, worker->identities.at, worker->identities.len, worker->fresh.at);
    for (size_t i = 0; i < worker->pending.len; i++)
        dict_prefetch(reading->keys, worker->pending.at[i].hash);
    for (size_t i = 0, identity = 0; i < worker->pending.len; i++) {
        const PendingCalls *key = &worker->pending.at[i];
        if (key->chain.v_gene && !worker->fresh.at[identity++])
            continue;
        uint32_t calls = number_of_calls(reading, key, worker->text.at);
        if (key->chain.v_gene) {
            vec_push(&reading->chains, key->chain);
            vec_push(&reading->calls, calls);
        } else {
            reading->result.at[calls].reads++;
        }
    }
    worker->pending.len = worker->identities.len = worker->text.len = 0;
}

static void finish(void *context, void *state)
{
    CallWorker *worker = state;
    vec_push(&((CallReading *)context)->arenas, worker->kept);
    buf_free(&worker->text);
    buf_free(&worker->alignment);
    vec_free(&worker->pending);
    vec_free(&worker->identities);
    vec_free(&worker->fresh);
}

/* The commonest calls of a clone's members. The least tiebreak settles a tie. `votes`, by calls, is
 * left at 0. */
static uint32_t elect_calls(const CallReading *reading, const uint32_t *members, size_t count,
                            uint32_t *votes)
{
    const uint32_t *calls = reading->calls.at;
    uint32_t best = members[0];
    for (size_t i = 0; i < count; i++)
        votes[calls[members[i]]]++;
    for (size_t i = 1; i < count; i++) {
        int order = COMPARE(votes[calls[members[i]]], votes[calls[best]]);
        if (order > 0 || (order == 0 && reading->chains.at[members[i]].tiebreak <
                                            reading->chains.at[best].tiebreak))
            best = members[i];
    }
    for (size_t i = 0; i < count; i++)
        votes[calls[members[i]]] = 0;
    return calls[best];
}

static void count_clones(CallReading *reading)
{
    size_t count = reading->chains.len;
    uint32_t *clones = kinship_clones(reading->chains.at, count, NULL);
    uint32_t *votes = xcalloc(reading->result.len, sizeof *votes);
    Bins bins = counting_sort(clones, count, count);
    for (const uint32_t *start = bins.starts; start < bins.starts + count; start++)
        if (start[1] > *start)
            reading->result.at[elect_calls(reading, bins.items + *start, start[1] - *start, votes)]
                .reads++;
    bins_free(&bins);
    free(votes);
    free(clones);
}

CallCountList call_counts_read(Table *table, const HaplotypeSettings *settings,
                               const DMarkers *markers, Dict *keys)
{
    CallReading reading = {settings,
                           markers,
                           keys,
                           find_locus_columns(table),
                           table_find(table, "clone_id"),
                           find_chimeric_column(table),
                           table_find(table, "sequence_alignment"),
                           table_find_first(table, "germline_alignment_d_mask|germline_alignment")};
    rows_run(table,
             &(RowJob){&reading, sizeof(CallWorker), .row = read_row, .commit = commit,
                       .finish = finish},
             NULL);
    hash_set_free(&reading.seen);
    count_clones(&reading);
    vec_free(&reading.chains);
    vec_free(&reading.calls);
    for (size_t i = 0; i < reading.arenas.len; i++)
        arena_free(&reading.arenas.at[i]);
    vec_free(&reading.arenas);

    CallCountList sorted = {0};
    uint32_t *order = dict_sorted(keys);
    for (size_t i = 0; i < reading.result.len; i++)
        if (reading.result.at[order[i]].reads)
            vec_push(&sorted, reading.result.at[order[i]]);
    free(order);
    vec_free(&reading.result);
    return sorted;
}
