#include "clone/chains.h"

#include "seq/allele.h"
#include "seq/bases.h"
#include "seq/hamming.h"
#include "stats/union_find.h"

/* Names beyond this many in one call are ignored, since every V is paired with every J. */
enum { MAX_CALLS = 256 };
enum { MAX_CHAINS = 1000000000 };

static const char *chain_fault(const ChainText *chain)
{
    if (call_first(chain->v_call).len == 0 || call_first(chain->j_call).len == 0)
        return "no V call or no J call";
    if (chain->junction.len == 0)
        return "no junction";
    if (chain->junction.len > HAMMING_MAX_LENGTH)
        return "the junction has more than 255 bases";
    return only_acgt(chain->junction) ? NULL
                                      : "the junction holds a letter other than A, C, G and T";
}

/* The J gene tells the locus, since TRA and TRD share V genes. */
static Locus locus_of_calls(Str v_call, Str j_call)
{
    Locus locus = locus_of(call_first(j_call));
    return locus != LOCUS_ANY ? locus : locus_of(call_first(v_call));
}

static void append_key(Buf *key, Str group, Str v, Str j, size_t length)
{
    buf_str(key, group);
    buf_str(key, v);
    buf_char(key, '\t');
    buf_str(key, j);
    buf_char(key, '\t');
    buf_char(key, (char)length);
}

/* The batch's text holds its kind's key, its cell and its junction, of these lengths. */
struct ReadyChain {
    size_t key, group, cell, junction;
    uint64_t key_hash;
    uint32_t junction_hash;
    bool productive;
};

void batch_add(ChainBatch *batch, const ChainText *chain)
{
    struct ReadyChain ready = {0};
    const char *fault = chain_fault(chain);
    if (fault) {
        tally(fault);
    } else {
        size_t start = batch->text.len;
        append_key(&batch->text, chain->group, chain->v_call, chain->j_call, chain->junction.len);
        Str key = str_slice(buf_view(&batch->text), start, batch->text.len);
        ready = (struct ReadyChain){.key = key.len,
                                    .group = chain->group.len,
                                    .cell = chain->cell.len,
                                    .junction = chain->junction.len,
                                    .key_hash = hash_bytes(key),
                                    .junction_hash = (uint32_t)hash_bytes(chain->junction),
                                    .productive = chain->productive};
        buf_str(&batch->text, chain->cell);
        buf_str(&batch->text, chain->junction);
    }
    vec_push(&batch->ready, ready);
}

void batch_free(ChainBatch *batch)
{
    vec_free(&batch->ready);
    buf_free(&batch->text);
}

static uint32_t find_kind(Chains *chains, const char *key, const struct ReadyChain *ready)
{
    uint32_t number = dict_add_hashed(&chains->kind_keys, (Str){key, ready->key}, ready->key_hash);
    if (number >= chains->kinds.len) {
        Str kept = chains->kind_keys.keys.at[number];
        Str calls = str_slice(kept, ready->group, kept.len);
        ChainKind kind = {.group = {kept.at, ready->group}, .length = ready->junction};
        str_next(&calls, '\t', &kind.v_call);
        str_next(&calls, '\t', &kind.j_call);
        kind.locus = locus_of_calls(kind.v_call, kind.j_call);
        vec_push(&chains->kinds, kind);
    }
    return number;
}

void chains_take(Chains *chains, ChainBatch *batch)
{
    if (chains->all.len + batch->ready.len > MAX_CHAINS)
        fail("the table has more than a billion rows; run each subject by itself");
    const char *text = batch->text.at;
    for (size_t i = 0; i < batch->ready.len; i++) {
        const struct ReadyChain *ready = &batch->ready.at[i];
        Chain chain = {NULL, NO_NUMBER, NO_NUMBER, ready->junction_hash, ready->productive};
        if (ready->junction) {
            Str cell = {text + ready->key, ready->cell};
            chain.kind = find_kind(chains, text, ready);
            chain.cell = cell.len ? dict_add(&chains->cells, cell) : NO_NUMBER;
            chain.junction = str_keep(&chains->text, (Str){cell.at + cell.len, ready->junction}).at;
            text += ready->key + ready->cell + ready->junction;
        }
        vec_push(&chains->all, chain);
    }
    batch->ready.len = batch->text.len = 0;
}

void chains_free(Chains *chains)
{
    vec_free(&chains->all);
    vec_free(&chains->kinds);
    dict_free(&chains->kind_keys);
    dict_free(&chains->cells);
    arena_free(&chains->text);
}

/* Without the D that follows a number in the name of a duplicated gene. */
static Str original_gene(Str gene, Buf *room)
{
    room->len = 0;
    for (size_t i = 0; i < gene.len; i++) {
        bool ends_part = i + 1 == gene.len || gene.at[i + 1] == '-';
        if (!(gene.at[i] == 'D' && i > 0 && ascii_digit(gene.at[i - 1]) && ends_part))
            buf_char(room, gene.at[i]);
    }
    return buf_view(room);
}

static size_t genes_of_call(Str call, size_t limit, Str *genes)
{
    size_t count = 0;
    for (Str name; count < limit && call_next(&call, &name);)
        if (count == 0 || !str_equal(genes[count - 1], allele_gene(name)))
            genes[count++] = allele_gene(name);
    return count;
}

/* Sets of kinds, each kind standing as its place in `order`. */
static uint32_t *merge_kinds(const Chains *chains, const uint32_t *order, BucketRule rule)
{
    uint32_t *parent = sets_new(chains->kinds.len);
    Dict pairs = {0};
    VEC(uint32_t) first_with_pair = {0};
    Buf key = {0}, room = {0};
    size_t limit = rule == BUCKET_FIRST_CALL ? 1 : MAX_CALLS;
    for (uint32_t place = 0; place < chains->kinds.len; place++) {
        const ChainKind *kind = &chains->kinds.at[order[place]];
        Str v_genes[MAX_CALLS], j_genes[MAX_CALLS];
        size_t n_v = genes_of_call(kind->v_call, limit, v_genes);
        size_t n_j = genes_of_call(kind->j_call, limit, j_genes);
        for (size_t i = 0; i < n_v * n_j; i++) {
            Str v_gene = v_genes[i / n_j];
            if (rule == BUCKET_FIRST_CALL)
                v_gene = original_gene(v_gene, &room);
            key.len = 0;
            append_key(&key, kind->group, v_gene, j_genes[i % n_j], kind->length);
            uint32_t pair = dict_add(&pairs, buf_view(&key));
            if (pair >= first_with_pair.len)
                vec_push(&first_with_pair, place);
            sets_join(parent, place, first_with_pair.at[pair]);
        }
    }
    dict_free(&pairs);
    vec_free(&first_with_pair);
    buf_free(&key);
    buf_free(&room);
    return parent;
}

Buckets buckets_new(const Chains *chains, BucketRule rule)
{
    uint32_t *order = dict_sorted(&chains->kind_keys), *parent = merge_kinds(chains, order, rule);
    Buckets buckets = {.of_kind = xcalloc(chains->kinds.len, sizeof(uint32_t))};
    for (uint32_t place = 0; place < chains->kinds.len; place++) {
        uint32_t root = sets_root(parent, place);
        buckets.of_kind[order[place]] =
            root == place ? (uint32_t)buckets.count++ : buckets.of_kind[order[root]];
    }
    free(order);
    free(parent);

    buckets.starts = xcalloc(buckets.count + 1, sizeof(uint32_t));
    buckets.chains = xmalloc(chains->all.len, sizeof(uint32_t));
    for (size_t i = 0; i < chains->all.len; i++)
        if (chains->all.at[i].junction)
            buckets.starts[buckets.of_kind[chains->all.at[i].kind]]++;
    for (size_t number = 0; number < buckets.count; number++)
        buckets.starts[number + 1] += buckets.starts[number];
    for (size_t i = chains->all.len; i--;)
        if (chains->all.at[i].junction)
            buckets.chains[--buckets.starts[buckets.of_kind[chains->all.at[i].kind]]] = (uint32_t)i;
    return buckets;
}

void buckets_free(Buckets *buckets)
{
    free(buckets->of_kind);
    free(buckets->starts);
    free(buckets->chains);
}

typedef struct {
    uint32_t hash, place;
    const char *junction;
} Hashed;

static int compare_hashed(const void *left, const void *right)
{
    const Hashed *one = left, *other = right;
    return one->hash != other->hash ? COMPARE(one->hash, other->hash)
                                    : strcmp(one->junction, other->junction);
}

/* The hash's high bits give each its place but for a few neighbours. Release with free(). */
static Hashed *sort_by_hash(const Chains *chains, const uint32_t *members, size_t count)
{
    Hashed *sorted = xcalloc(count, sizeof *sorted);
    uint32_t *ends = xcalloc(count + 1, sizeof *ends);
    for (size_t i = 0; i < count; i++) {
        const Chain *chain = &chains->all.at[members[i]];
        __builtin_prefetch(chain->junction);
        ends[((uint64_t)chain->hash * count >> 32) + 1]++;
    }
    for (size_t slot = 0; slot < count; slot++)
        ends[slot + 1] += ends[slot];
    for (uint32_t i = 0; i < count; i++) {
        const Chain *chain = &chains->all.at[members[i]];
        sorted[ends[(uint64_t)chain->hash * count >> 32]++] =
            (Hashed){chain->hash, i, chain->junction};
    }
    for (size_t slot = 0, start = 0; slot < count; start = ends[slot++])
        if (ends[slot] - start > 1)
            sort_items(sorted + start, ends[slot] - start, sizeof *sorted, compare_hashed);
    free(ends);
    return sorted;
}

Bucket bucket_open(const Chains *chains, const Buckets *buckets, size_t number)
{
    Bucket bucket = {.chains = buckets->chains + buckets->starts[number],
                     .n_chains = buckets->starts[number + 1] - buckets->starts[number]};
    bucket.kind = &chains->kinds.at[chains->all.at[bucket.chains[0]].kind];
    bucket.junctions = xmalloc(bucket.n_chains, sizeof *bucket.junctions);
    bucket.junction_of = xmalloc(bucket.n_chains, sizeof *bucket.junction_of);

    Hashed *hashed = sort_by_hash(chains, bucket.chains, bucket.n_chains);
    for (size_t i = 0; i < bucket.n_chains; i++) {
        if (i == 0 || compare_hashed(&hashed[i - 1], &hashed[i]) != 0)
            bucket.junctions[bucket.count++] = (Str){hashed[i].junction, bucket.kind->length};
        bucket.junction_of[hashed[i].place] = (uint32_t)bucket.count - 1;
    }
    free(hashed);
    return bucket;
}

void bucket_close(Bucket *bucket)
{
    free(bucket->junctions);
    free(bucket->junction_of);
}
