#include "clone/chains.h"

#include "seq/allele.h"
#include "seq/bases.h"
#include "seq/hamming.h"
#include "stats/union_find.h"

/* Names beyond this many in one call are ignored, since every V is paired with every J. */
enum { MAX_CALLS = 256 };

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
static Locus locus_of_calls(const ChainText *chain)
{
    Locus locus = locus_of(call_first(chain->j_call));
    return locus != LOCUS_ANY ? locus : locus_of(call_first(chain->v_call));
}

static Str make_key(Buf *key, Str group, Str v, Str j, size_t length)
{
    key->len = 0;
    buf_str(key, group);
    buf_str(key, v);
    buf_char(key, '\t');
    buf_str(key, j);
    buf_char(key, '\t');
    buf_char(key, (char)length);
    return buf_view(key);
}

void chains_add(Chains *chains, const ChainText *chain)
{
    const char *fault = chain_fault(chain);
    if (fault) {
        tally(fault);
        vec_push(&chains->all, (Chain){NULL, NO_NUMBER, NO_NUMBER, false});
        return;
    }
    size_t length = chain->junction.len;
    Str key = make_key(&chains->key, chain->group, chain->v_call, chain->j_call, length);
    uint32_t kind = dict_add(&chains->kind_keys, key);
    if (kind == chains->kinds.len) {
        Str group = {chains->kind_keys.keys.at[kind].at, chain->group.len};
        Str v_call = {group.at + group.len, chain->v_call.len};
        Str j_call = {v_call.at + v_call.len + 1, chain->j_call.len};
        vec_push(&chains->kinds, (ChainKind){group, v_call, j_call, length, locus_of_calls(chain)});
    }
    uint32_t cell = chain->cell.len ? dict_add(&chains->cells, chain->cell) : NO_NUMBER;
    const char *junction = str_keep(&chains->text, chain->junction).at;
    vec_push(&chains->all, (Chain){junction, kind, cell, chain->productive});
}

void chains_free(Chains *chains)
{
    vec_free(&chains->all);
    vec_free(&chains->kinds);
    dict_free(&chains->kind_keys);
    dict_free(&chains->cells);
    arena_free(&chains->text);
    buf_free(&chains->key);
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
            make_key(&key, kind->group, v_gene, j_genes[i % n_j], kind->length);
            uint32_t pair = dict_add(&pairs, buf_view(&key));
            if (pair == first_with_pair.len)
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

Bucket bucket_open(const Chains *chains, const Buckets *buckets, size_t number)
{
    Bucket bucket = {.chains = buckets->chains + buckets->starts[number],
                     .n_chains = buckets->starts[number + 1] - buckets->starts[number]};
    bucket.kind = &chains->kinds.at[chains->all.at[bucket.chains[0]].kind];
    bucket.junctions = xmalloc(bucket.n_chains, sizeof *bucket.junctions);
    bucket.junction_of = xmalloc(bucket.n_chains, sizeof *bucket.junction_of);

    Hashed *hashed = xmalloc(bucket.n_chains, sizeof *hashed);
    for (uint32_t i = 0; i < bucket.n_chains; i++) {
        Str junction = {chains->all.at[bucket.chains[i]].junction, bucket.kind->length};
        hashed[i] = (Hashed){(uint32_t)hash_bytes(junction), i, junction.at};
    }
    sort_items(hashed, bucket.n_chains, sizeof *hashed, compare_hashed);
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
