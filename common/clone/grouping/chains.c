#include "clone/grouping/chains.h"

#include "model/evidence.h"
#include "seq/allele.h"
#include "seq/bases.h"
#include "seq/gapped.h"
#include "seq/hamming.h"

enum { MAX_CHAINS = 1000000000, KEYS_AHEAD = 8 };

static const char *chain_fault(const ChainText *chain)
{
    if (chain->chimeric)
        return CHIMERIC_READ;
    if (call_first(chain->v_call).len == 0 || call_first(chain->j_call).len == 0)
        return "no V call or no J call";
    if (chain->junction.len == 0)
        return "no junction";
    if (chain->junction.len > HAMMING_MAX_LENGTH)
        return "the junction has more than 255 bases";
    return only_acgt(chain->junction) ? NULL
                                      : "the junction holds a letter other than A, C, G and T";
}

void kind_key(Buf *key, Str group, Str v, Str j, size_t length)
{
    buf_str(key, group);
    buf_str(key, v);
    buf_char(key, '\t');
    buf_str(key, j);
    buf_char(key, '\t');
    buf_char(key, (char)length);
}

/* The batch's keys hold its kind's key, which starts with its group. */
struct ReadyChain {
    KinshipChain evidence;
    uint64_t key_hash, cell;
    size_t key, group; /* lengths; 0 if the chain can have no clone */
    bool productive;
};

static KinshipChain read_evidence(ChainBatch *batch, const ChainText *text)
{
    KinshipChain chain = {str_keep(&batch->kept, text->junction).at,
                          .length = (uint8_t)text->junction.len};
    Str read = text->read, germline = text->germline;
    if (read.len) {
        gapped_drop_insertions(&read, &germline, &batch->scratch);
        kinship_read_alignment(&chain, read, germline, &batch->kept);
    }
    /* A heavy chain's gene has so many buckets that they outweigh any prior. */
    if (chain.mutations && kinship_needs_mutations(text->locus)) {
        uint32_t known = dict_add(&batch->germlines, str_slice(germline, 0, IMGT_JUNCTION_OFFSET));
        chain.germline = batch->germlines.keys.at[known].at;
    }
    Str mutations = {(const char *)chain.mutations, chain.n_mutations * sizeof(Substitution)};
    chain.tiebreak = (uint32_t)(hash_bytes(text->id) + hash_bytes(mutations));
    return chain;
}

void batch_add(ChainBatch *batch, const ChainText *text)
{
    const char *fault = chain_fault(text);
    if (fault) {
        tally(fault);
        vec_push(&batch->ready, (struct ReadyChain){0});
        return;
    }
    size_t start = batch->keys.len;
    kind_key(&batch->keys, text->group, text->v_call, text->j_call, text->junction.len);
    buf_char(&batch->keys, (char)text->locus);
    Str key = str_slice(buf_view(&batch->keys), start, batch->keys.len);
    vec_push(&batch->ready,
             (struct ReadyChain){read_evidence(batch, text), hash_bytes(key), text->cell, key.len,
                                 text->group.len, text->productive});
}

static uint32_t find_kind(Chains *chains, const char *key, const struct ReadyChain *ready)
{
    uint32_t number = dict_add_hashed(&chains->kind_keys, (Str){key, ready->key}, ready->key_hash);
    if (number >= chains->kinds.len) {
        Str kept = chains->kind_keys.keys.at[number];
        Str calls = str_slice(kept, ready->group, kept.len);
        ChainKind kind = {.group = {kept.at, ready->group}, .length = ready->evidence.length};
        str_next(&calls, '\t', &kind.v_call);
        str_next(&calls, '\t', &kind.j_call);
        kind.locus = (Locus)kept.at[kept.len - 1];
        vec_push(&chains->kinds, kind);
    }
    return number;
}

void chains_take(Chains *chains, ChainBatch *batch)
{
    if (chains->all.len + batch->ready.len > MAX_CHAINS)
        fail("the table has more than a billion rows; run each subject by itself");
    const char *keys = batch->keys.at;
    for (size_t i = 0; i < batch->ready.len; i++) {
        const struct ReadyChain *ready = &batch->ready.at[i];
        if (i + KEYS_AHEAD < batch->ready.len)
            dict_prefetch(&chains->kind_keys, ready[KEYS_AHEAD].key_hash);
        const KinshipChain *own = &ready->evidence;
        Chain chain = {own->junction,    NO_NUMBER,      NO_NUMBER,        own->tiebreak,
                       own->n_mutations, own->templated, ready->productive};
        if (ready->key) {
            chain.kind = find_kind(chains, keys, ready);
            chains->kinds.at[chain.kind].n_chains++;
            if (ready->cell)
                chain.cell =
                    dict_add(&chains->cells, (Str){(const char *)&ready->cell, sizeof ready->cell});
            keys += ready->key;
        }
        if (own->mutations) {
            while (chains->alignments.len < chains->all.len)
                vec_push(&chains->alignments, (ChainAlignment){0});
            vec_push(&chains->alignments, (ChainAlignment){own->mutations, own->germline});
        }
        vec_push(&chains->all, chain);
    }
    batch->ready.len = batch->keys.len = 0;
}

void chains_adopt(Chains *chains, ChainBatch *batch)
{
    vec_free(&batch->ready);
    buf_free(&batch->keys);
    buf_free(&batch->scratch);
    vec_push(&chains->batches, *batch);
}

void chains_free(Chains *chains)
{
    vec_free(&chains->all);
    vec_free(&chains->alignments);
    vec_free(&chains->kinds);
    dict_free(&chains->kind_keys);
    dict_free(&chains->cells);
    for (size_t i = 0; i < chains->batches.len; i++) {
        arena_free(&chains->batches.at[i].kept);
        dict_free(&chains->batches.at[i].germlines);
    }
    vec_free(&chains->batches);
}
