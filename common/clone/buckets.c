#include "clone/buckets.h"

#include "seq/allele.h"
#include "stats/union_find.h"

/* Names beyond this many in one call are ignored, since every V is paired with every J. */
enum { MAX_CALLS = 256 };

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
            kind_key(&key, kind->group, v_gene, j_genes[i % n_j], kind->length);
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
    Buckets buckets = {.of_kind = xcalloc(chains->kinds.len, sizeof(uint32_t)),
                       .kinds = xcalloc(chains->kinds.len, sizeof(uint32_t))};
    for (uint32_t place = 0; place < chains->kinds.len; place++) {
        uint32_t root = sets_root(parent, place), kind = order[place];
        if (root == place)
            buckets.kinds[buckets.count] = kind;
        buckets.of_kind[kind] =
            root == place ? (uint32_t)buckets.count++ : buckets.of_kind[order[root]];
        uint32_t *commonest = &buckets.kinds[buckets.of_kind[kind]];
        if (chains->kinds.at[kind].n_chains > chains->kinds.at[*commonest].n_chains)
            *commonest = kind;
    }
    free(order);
    free(parent);

    buckets.starts = xcalloc(buckets.count + 1, sizeof(uint32_t));
    buckets.chains = xmalloc(chains->all.len, sizeof(uint32_t));
    for (size_t kind = 0; kind < chains->kinds.len; kind++)
        buckets.starts[buckets.of_kind[kind]] += chains->kinds.at[kind].n_chains;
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
    free(buckets->kinds);
    free(buckets->starts);
    free(buckets->chains);
}

typedef struct {
    uint32_t hash, tiebreak, chain;
    const char *junction;
} Hashed;

static int compare_junctions(const Hashed *one, const Hashed *other)
{
    return one->hash != other->hash ? COMPARE(one->hash, other->hash)
                                    : strcmp(one->junction, other->junction);
}

static int compare_hashed(const void *left, const void *right)
{
    const Hashed *one = left, *other = right;
    int order = compare_junctions(one, other);
    return order ? order : COMPARE(one->tiebreak, other->tiebreak);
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
    for (size_t i = 0; i < count; i++) {
        const Chain *chain = &chains->all.at[members[i]];
        sorted[ends[(uint64_t)chain->hash * count >> 32]++] =
            (Hashed){chain->hash, chain->tiebreak, members[i], chain->junction};
    }
    for (size_t slot = 0, start = 0; slot < count; start = ends[slot++]) {
        Hashed *own = sorted + start;
        if (ends[slot] - start > 2) {
            sort_items(own, ends[slot] - start, sizeof *own, compare_hashed);
        } else if (ends[slot] - start == 2 && compare_hashed(own, own + 1) > 0) {
            Hashed first = own[0];
            own[0] = own[1];
            own[1] = first;
        }
    }
    free(ends);
    return sorted;
}

Bucket bucket_open(const Chains *chains, const Buckets *buckets, size_t number)
{
    uint32_t *members = buckets->chains + buckets->starts[number];
    Bucket bucket = {.kind = &chains->kinds.at[buckets->kinds[number]],
                     .chains = members,
                     .n_chains = buckets->starts[number + 1] - buckets->starts[number]};
    bucket.junctions = xmalloc(bucket.n_chains, sizeof *bucket.junctions);
    bucket.starts = xmalloc(bucket.n_chains + 1, sizeof *bucket.starts);

    Hashed *hashed = sort_by_hash(chains, members, bucket.n_chains);
    for (uint32_t i = 0; i < bucket.n_chains; i++) {
        if (i == 0 || compare_junctions(&hashed[i - 1], &hashed[i]) != 0) {
            bucket.starts[bucket.count] = i;
            bucket.junctions[bucket.count++] = (Str){hashed[i].junction, bucket.kind->length};
        }
        members[i] = hashed[i].chain;
    }
    bucket.starts[bucket.count] = (uint32_t)bucket.n_chains;
    free(hashed);
    return bucket;
}

void bucket_close(Bucket *bucket)
{
    free(bucket->junctions);
    free(bucket->starts);
}
