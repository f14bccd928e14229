#include "clone/grouping/stages.h"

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
    return buckets;
}

void buckets_free(Buckets *buckets)
{
    free(buckets->of_kind);
    free(buckets->kinds);
}

Bins chains_by_bucket(const Chains *chains, const Buckets *buckets, const bool *wanted)
{
    uint32_t *keys = xmalloc(chains->all.len, sizeof *keys);
    for (size_t i = 0; i < chains->all.len; i++) {
        uint32_t kind = chains->all.at[i].kind;
        keys[i] = kind == NO_NUMBER || (wanted && !wanted[i]) ? NO_NUMBER : buckets->of_kind[kind];
    }
    Bins bins = counting_sort(keys, chains->all.len, buckets->count);
    free(keys);
    return bins;
}
