#include "base/report.h"
#include "base/sort.h"
#include "base/threads.h"
#include "clone/members/store.h"
#include "io/table/writers.h"
#include "seq/gapped.h"
#include "seq/imgt.h"

enum { BATCH_ROWS = 256 };
/* Columns. Among fewer, two or three mutations would pass for another sequence. */
enum { MIN_COMPARED = 16 };
/* Percent of columns. Hypermutation can move a V call to a sister gene, but not out of a family,
 * whose genes are over 80% alike. */
enum { MAX_SISTER_DIFFERENCE = 15 };

bool differ_by_over(Str one, Str other, size_t start, unsigned percent)
{
    one = str_slice(one, start, MIN(other.len, start + IMGT_FWR3_END));
    if (one.len == 0 || memcmp(one.at, other.at + start, one.len) == 0)
        return false;
    ColumnBlock blocks[IMGT_FWR3_END / BLOCK_COLUMNS + 1];
    KERNEL_CALL(compare_columns)(one.at, other.at + start, one.len, blocks);
    unsigned compared = 0, mismatches = 0;
    for (size_t i = 0; i < blocks_for(one.len); i++) {
        compared += blocks[i].compared;
        mismatches += blocks[i].mismatches;
    }
    return compared >= MIN_COMPARED && 100 * mismatches > percent * compared;
}

bool member_fit(MemberText *member, const MemberText *representative)
{
    Str read = member->parts[PART_SEQUENCE], model = representative->parts[PART_SEQUENCE];
    Str germline = text_germline(member), model_germline = text_germline(representative);
    if (germline.len && model_germline.len
            ? differ_by_over(germline, model_germline, 0, MAX_SISTER_DIFFERENCE)
            : differ_by_over(read, model, 0, MAX_ALIGNED_DIFFERENCE)) {
        tally("its V gene is not its clone's");
        return false;
    }
    size_t length = member->parts[PART_JUNCTION].len;
    size_t model_length = representative->parts[PART_JUNCTION].len;
    if ((length && model_length && length != model_length) ||
        differ_by_over(read, model, IMGT_FWR3_END, MAX_ALIGNED_DIFFERENCE))
        for (MemberPart part = 0; part < N_PARTS; part++)
            member->parts[part] =
                str_slice(member->parts[part], 0, part == PART_JUNCTION ? 0 : IMGT_FWR3_END);
    return true;
}

/* A thread's share of the keys, by rank. */
typedef struct {
    _Alignas(64) size_t first; /* threads do not share a cache line */
    size_t end, n_clones, n_reused;
    void *worker;
    Division division;
    Buf id;
} CloneWriter;

typedef struct {
    const MemberStore *store;
    const CloneJob *job;
    Str *keys;    /* sorted */
    Bins members; /* by their key's rank */
    size_t next;
    CloneWriter *writers;
} CloneWriting;

static bool take_keys(void *context, size_t worker)
{
    CloneWriting *writing = context;
    CloneWriter *writer = &writing->writers[worker];
    writer->first = writing->next;
    for (size_t rows = 0; rows < BATCH_ROWS && writing->next < writing->store->keys.keys.len;) {
        const uint32_t *start = writing->members.starts + writing->next++;
        rows += start[1] - start[0];
    }
    writer->end = writing->next;
    return writer->first < writer->end;
}

/* Clones of different loci, as unpaired heavy and light chains are, may keep one name. */
static void name_clone(Clone *clone, Str key, unsigned *uses_by_locus, CloneWriter *writer)
{
    size_t group = key.len;
    while (group && key.at[group - 1] != '\t')
        group--;
    clone->group = str_slice(key, 0, group);
    clone->id = str_slice(key, group + 1, key.len);
    unsigned use = 1;
    for (size_t i = 0; i < clone->n_chains; i++)
        use = MAX(use, uses_by_locus[clone->chains[i].locus] + 1);
    for (size_t i = 0; i < clone->n_chains; i++)
        uses_by_locus[clone->chains[i].locus] = use;
    if (use == 1)
        return;
    writer->n_reused += !clone->second_chain;
    writer->id.len = 0;
    buf_printf(&writer->id, "%.*s_%u", (int)clone->id.len, clone->id.at, use);
    clone->id = buf_view(&writer->id);
}

static void write_keys(void *context, size_t worker, Buf *out)
{
    const CloneWriting *writing = context;
    const CloneJob *job = writing->job;
    const Bins *bins = &writing->members;
    CloneWriter *writer = &writing->writers[worker];
    if (!writer->worker)
        writer->worker = xcalloc_aligned(1, job->worker_size);
    for (size_t i = bins->starts[writer->first]; i < bins->starts[writer->end]; i++)
        __builtin_prefetch(&writing->store->places.at[bins->items[i]]);
    for (size_t key = writer->first; key < writer->end; key++) {
        divide_clones(writing->store, bins->items + bins->starts[key],
                      bins->starts[key + 1] - bins->starts[key], &writer->division);
        unsigned uses_by_locus[N_LOCI + 1] = {0};
        for (size_t k = 0; k < writer->division.clones.len; k++) {
            Clone *clone = &writer->division.clones.at[k];
            name_clone(clone, writing->keys[key], uses_by_locus, writer);
            job->write(job->context, writer->worker, clone, out);
        }
        writer->n_clones += writer->division.clones.len;
    }
}

static void sort_by_key(CloneWriting *writing, MemberStore *store)
{
    size_t n_keys = store->keys.keys.len;
    uint32_t *order = dict_sorted(&store->keys), *ranks = xmalloc(n_keys, sizeof *ranks);
    writing->keys = xmalloc(n_keys, sizeof *writing->keys);
    for (uint32_t rank = 0; rank < n_keys; rank++) {
        ranks[order[rank]] = rank;
        writing->keys[rank] = store->keys.keys.at[order[rank]];
    }
    for (size_t i = 0; i < store->key_of.len; i++)
        store->key_of.at[i] = ranks[store->key_of.at[i]];
    writing->members = counting_sort(store->key_of.at, store->key_of.len, n_keys);
    vec_free(&store->key_of);
    free(ranks);
    free(order);
}

void members_write(MemberStore *store, const CloneJob *job, Output *output)
{
    CloneWriting writing = {store, job,
                            .writers = xcalloc_aligned(thread_count(), sizeof(CloneWriter))};
    sort_by_key(&writing, store);
    Buf first = {0};
    while (job->skip && first.len == 0 && take_keys(&writing, 0))
        write_keys(&writing, 0, &first);
    buf_str(output_text(output), str_slice(buf_view(&first), job->skip, first.len));
    buf_free(&first);
    write_batches(output, take_keys, write_keys, &writing);

    size_t n_clones = 0, n_reused = 0;
    for (CloneWriter *writer = writing.writers; writer < writing.writers + thread_count();
         writer++) {
        n_clones += writer->n_clones;
        n_reused += writer->n_reused;
        if (writer->worker)
            job->finish(writer->worker);
        free(writer->worker);
        division_free(&writer->division);
        buf_free(&writer->id);
    }
    report_count("clones", NO_GROUP, n_clones);
    warn_of_reused_ids(n_reused);
    free(writing.writers);
    free(writing.keys);
    bins_free(&writing.members);
}
