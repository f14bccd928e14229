#include "base/hash_set.h"
#include "dgene/cdr3s.h"
#include "io/rows.h"
#include "seq/kmers.h"

#include <pthread.h>

enum { LONGEST_ENDING = 32, ROWS_PER_DRAIN = 1024 };

static int64_t k, top = INT64_MAX;

static const Option OPTIONS[] = {
    {"width", 'k', "K", "10", "bases in a k-mer", 1, MAX_KMER, .integer = &k},
    {"top", 0, "N", NULL, "write only the N most frequent", 1, 1e15, .integer = &top},
    {0}};

static const Program PROGRAM = {"kmercount", "[FILE...]", "Count the k-mers of distinct CDR3s.",
                                OPTIONS};

typedef struct {
    pthread_mutex_t lock;
    HashSet hashes;
} Seen;

typedef struct {
    int column;
    Seen *seen;
    KmerCounter *total;
    bool any_cdr3;
} Counting;

typedef struct {
    KmerCounter *counter;
    Arena scratch;
    bool any_cdr3;
} Worker;

static void start(const void *context, void *worker)
{
    (void)context;
    ((Worker *)worker)->counter = kmer_counter_new((unsigned)k);
}

static void count_rows(const void *context, void *own, const Row *rows, size_t count, Buf *out)
{
    (void)out;
    const Counting *counting = context;
    Worker *worker = own;
    arena_reset(&worker->scratch);
    Str *cdr3s = arena_alloc(&worker->scratch, count, sizeof *cdr3s);
    uint64_t *hashes = arena_alloc(&worker->scratch, count, sizeof *hashes);
    bool *fresh = arena_alloc(&worker->scratch, count, sizeof *fresh);
    for (size_t i = 0; i < count; i++) {
        cdr3s[i] = cdr3_of_row(&rows[i], counting->column);
        hashes[i] = hash_bytes(cdr3s[i]);
    }
    pthread_mutex_lock(&counting->seen->lock);
    hash_set_add(&counting->seen->hashes, hashes, count, fresh);
    pthread_mutex_unlock(&counting->seen->lock);
    for (size_t i = 0; i < count && !worker->any_cdr3; i++)
        worker->any_cdr3 = cdr3s[i].len > 0;
    for (size_t i = 0; i < count; i++)
        cdr3s[i].len *= fresh[i];
    kmer_counter_add(worker->counter, cdr3s, count);
}

static void finish(void *context, void *own)
{
    Counting *counting = context;
    Worker *worker = own;
    counting->any_cdr3 |= worker->any_cdr3;
    if (counting->total)
        kmer_counter_absorb(counting->total, worker->counter);
    else
        counting->total = worker->counter;
    arena_free(&worker->scratch);
}

static void write_counts(KmerCounter *counter, size_t count)
{
    Output *output = output_open();
    Buf *out = output_text(output), ending = {0};
    buf_text(out, "kmer\tcount\n");
    uint64_t last_count = 0;
    for (size_t i = 0; i < count; i++) {
        KmerCount ranked = kmer_counter_at(counter, i);
        if (i == 0 || ranked.count != last_count) {
            ending.len = 0;
            end_cell(&ending);
            cell_integer(&ending, (int64_t)(last_count = ranked.count));
            end_row(&ending);
        }
        char *room = buf_room(out, (size_t)k + ending.len);
        kmer_text(ranked.kmer, (unsigned)k, room);
        memcpy(room + k, ending.at, LONGEST_ENDING); /* into the slack: a fixed size is quicker */
        out->len += (size_t)k + ending.len;
        if (i % ROWS_PER_DRAIN == 0)
            output_drain(output);
    }
    buf_free(&ending);
    output_close(output);
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    Seen seen = {.lock = PTHREAD_MUTEX_INITIALIZER};
    Counting counting = {.column = cdr3_column(table), .seen = &seen};
    RowJob job = {.context = &counting,
                  .worker_size = sizeof(Worker),
                  .start = start,
                  .batch = count_rows,
                  .finish = finish};
    rows_run(table, &job, NULL);
    table_close(table);
    hash_set_free(&seen.hashes);

    KmerCounter *counter = counting.total ? counting.total : kmer_counter_new((unsigned)k);
    size_t count = kmer_counter_rank(counter, (size_t)top);
    if (count == 0 && counting.any_cdr3)
        fail_too_few(
            "no CDR3 has %d bases in a row; give nucleotides, not amino acids, or a smaller -k",
            (int)k);
    write_counts(counter, count);
    kmer_counter_free(counter);
    return 0;
}
