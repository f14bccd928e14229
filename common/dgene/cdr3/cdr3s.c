#include "dgene/cdr3/cdr3s.h"

#include "base/hash_set.h"
#include "base/threads.h"
#include "io/table/columns.h"
#include "io/table/rows.h"
#include "model/evidence.h"
#include "seq/codons.h"
#include "seq/imgt.h"

#include <pthread.h>
#include <stdatomic.h>

Cdr3Columns find_cdr3_columns(Table *table)
{
    return (Cdr3Columns){
        table_require(table, "junction|cdr3|sequence", "make a table of CDR3s with cdr3extract"),
        table_find(table, "sequence_alignment"), find_chimeric_column(table),
        table_find_subject(table)};
}

/* The alignment's copy of the junction, if it differs by N alone. */
static Str masked(Str junction, Str alignment)
{
    Str copy = str_slice(alignment, IMGT_JUNCTION_OFFSET, IMGT_JUNCTION_OFFSET + junction.len);
    if (copy.len < junction.len || str_find(copy, 'N') == copy.len)
        return junction;
    for (size_t i = 0; i < copy.len; i++)
        if (copy.at[i] != 'N' && copy.at[i] != junction.at[i])
            return junction;
    return copy;
}

Str cdr3_of_row(const Row *row, Cdr3Columns columns)
{
    Str cdr3 = row_text(row, columns.cdr3);
    if (cdr3.len && cdr3.len <= MAX_CDR3)
        return columns.alignment == NO_COLUMN ? cdr3
                                              : masked(cdr3, row_text(row, columns.alignment));
    tally(cdr3.len ? "too long for a CDR3 (pass whole reads through cdr3extract)" : "no CDR3");
    return STR("");
}

Str cdr3_evidence(const Row *row, Cdr3Columns columns)
{
    if (row_is_chimeric(row, columns.chimeric)) {
        tally(CHIMERIC_READ);
        return STR("");
    }
    Str cdr3 = cdr3_of_row(row, columns);
    while (columns.alignment != NO_COLUMN && cdr3.len > 1 &&
           (cdr3.at[0] == 'N' || cdr3.at[cdr3.len - 1] == 'N'))
        cdr3 = (Str){cdr3.at + (cdr3.at[0] == 'N'), cdr3.len - 1};
    return cdr3;
}

Locus junction_locus(Str junction)
{
    if (junction.len < 6 || translate_codon(junction.at) != 'C')
        return LOCUS_ANY;
    char last = translate_codon(junction.at + junction.len - 3);
    return last == 'F' ? LOCUS_TRB : last == 'W' ? LOCUS_IGH : LOCUS_ANY;
}

/* The hashes seen are kept in several sets, so that threads seldom wait for one. */
enum { SHARDS = 4, FIRST_SLOTS = 1 << 11 };

typedef struct {
    Cdr3Columns columns;
    TakeCdr3s *take;
    void *context;
    atomic_size_t n_workers;
    uint32_t in_any, in_not_all; /* bits of the subjects' hashes; none is in both if all are one */
    struct {
        _Alignas(64) pthread_mutex_t lock;
        HashSet hashes;
    } seen[SHARDS];
} Cdr3Scan;

typedef struct {
    size_t number;
    uint32_t in_any, in_not_all;
    Arena scratch;
} Cdr3Scanner;

static void start_scanner(const void *context, void *scanner)
{
    ((Cdr3Scanner *)scanner)->number = (*(Cdr3Scan *const *)context)->n_workers++;
}

static void scan_rows(const void *context, void *worker, const Row *rows, size_t count, Buf *out)
{
    (void)out;
    Cdr3Scan *scan = *(Cdr3Scan *const *)context;
    Cdr3Scanner *scanner = worker;
    Arena *scratch = &scanner->scratch;
    arena_reset(scratch);
    Str *cdr3s = arena_alloc(scratch, count, sizeof *cdr3s);
    uint32_t *subjects = arena_alloc(scratch, 2 * count, sizeof *subjects);
    uint32_t *places = subjects + count, n_hashes[SHARDS] = {0};
    uint64_t *hashes = arena_alloc(scratch, SHARDS * count, sizeof *hashes); /* by shard */
    bool *fresh = arena_alloc(scratch, SHARDS * count, sizeof *fresh);
    size_t n_read = 0, n_fresh = 0;
    for (const Row *row = rows; row < rows + count; row++) {
        Str cdr3 = cdr3s[n_read] = cdr3_evidence(row, scan->columns);
        if (cdr3.len == 0)
            continue;
        uint32_t subject = subjects[n_read] =
            scan->columns.subject == NO_COLUMN
                ? 0
                : (uint32_t)hash_bytes(row_text(row, scan->columns.subject));
        scanner->in_any |= subject;
        scanner->in_not_all |= ~subject;
        uint64_t hash = hash_bytes(cdr3) + subject;
        places[n_read] = (uint32_t)(hash % SHARDS * count + n_hashes[hash % SHARDS]++);
        hashes[places[n_read++]] = hash;
    }
    for (size_t turn = 0; turn < SHARDS; turn++) {
        size_t shard = (scanner->number + turn) % SHARDS;
        pthread_mutex_lock(&scan->seen[shard].lock);
        hash_set_add(&scan->seen[shard].hashes, hashes + shard * count, n_hashes[shard],
                     fresh + shard * count);
        pthread_mutex_unlock(&scan->seen[shard].lock);
    }
    for (size_t i = 0; i < n_read; n_fresh += fresh[places[i++]]) {
        cdr3s[n_fresh] = cdr3s[i];
        subjects[n_fresh] = subjects[i];
    }
    if (n_fresh)
        scan->take(scan->context, scanner->number, cdr3s, subjects, n_fresh);
}

static void finish_scanner(void *context, void *worker)
{
    Cdr3Scanner *scanner = worker;
    (*(Cdr3Scan **)context)->in_any |= scanner->in_any;
    (*(Cdr3Scan **)context)->in_not_all |= scanner->in_not_all;
    arena_free(&scanner->scratch);
}

void cdr3s_scan(Table *table, TakeCdr3s *take, void *context)
{
    Cdr3Scan scan = {find_cdr3_columns(table), take, context}, *shared = &scan;
    for (size_t shard = 0; shard < SHARDS; shard++) {
        pthread_mutex_init(&scan.seen[shard].lock, NULL);
        scan.seen[shard].hashes = (HashSet){xcalloc(FIRST_SLOTS, sizeof(uint64_t)), FIRST_SLOTS};
    }
    RowJob job = {&shared, sizeof(Cdr3Scanner), start_scanner, .batch = scan_rows,
                  .finish = finish_scanner};
    rows_run(table, &job, NULL);
    for (size_t shard = 0; shard < SHARDS; shard++)
        hash_set_free(&scan.seen[shard].hashes);
    if (scan.in_any & scan.in_not_all)
        warning("subjects_pooled", "the CDR3s are of several subjects, so these are the D genes of "
                                   "all together; for one's own, choose it with airrcat --where");
}

static void keep_cdr3s(void *parts, size_t worker, const Str *cdr3s, const uint32_t *subjects,
                       size_t count)
{
    Cdr3Part part = ((Cdr3Part *)parts)[worker]; /* a copy, as its neighbours share a cache line */
    for (size_t i = 0; i < count; i++) {
        buf_str(&part.text, cdr3s[i]);
        buf_char(&part.text, '\n');
        vec_push(&part.subjects, subjects[i]);
    }
    ((Cdr3Part *)parts)[worker] = part;
}

Cdr3s cdr3s_read(TextList paths)
{
    Table *table = table_open(paths);
    Cdr3s cdr3s = {xcalloc(thread_count(), sizeof(Cdr3Part)), thread_count()};
    cdr3s_scan(table, keep_cdr3s, cdr3s.parts);
    table_close(table);
    for (size_t i = 0; i < cdr3s.n_parts; i++)
        cdr3s.count += cdr3s.parts[i].subjects.len;
    return cdr3s;
}

void cdr3s_free(Cdr3s *cdr3s)
{
    for (size_t i = 0; i < cdr3s->n_parts; i++) {
        buf_free(&cdr3s->parts[i].text);
        vec_free(&cdr3s->parts[i].subjects);
    }
    free(cdr3s->parts);
}

Str candidate_of_row(const Row *row, int column)
{
    Str bases = row_text(row, column);
    if (bases.len && bases.len <= MAX_CDR3 && only_acgt(bases))
        return bases;
    tally("the sequence is empty, longer than a CDR3 or not all A, C, G and T");
    return STR("");
}

Dict candidates_read(TextList paths, CandidateRule rule)
{
    Table *table = table_open(paths);
    int column = table_require(table, rule.columns, rule.advice);
    Dict candidates = {0};
    for (const Row *row; (row = table_next(table));) {
        Str bases = candidate_of_row(row, column);
        if (bases.len && (bases.len < rule.shortest || bases.len > rule.longest))
            tally("the candidate is too short or too long for a D gene");
        else if (bases.len && dict_add(&candidates, bases) == rule.most)
            row_fail(row, "over %zu distinct candidates; %s", rule.most, rule.advice);
    }
    table_close(table);
    return candidates;
}
