/* The rearranged chains of a table, reduced to what calling clones needs. Empty when zeroed. */
#ifndef IGSIEVE_CLONE_GROUPING_CHAINS_H
#define IGSIEVE_CLONE_GROUPING_CHAINS_H

#include "base/buf.h"
#include "base/dict.h"
#include "model/kinship.h"

#define NO_NUMBER UINT32_MAX

/* Chains of one group with the same calls and junction length. */
typedef struct {
    Str group, v_call, j_call;
    size_t length;
    Locus locus;
    uint32_t n_chains;
} ChainKind;

void kind_key(Buf *key, Str group, Str v, Str j, size_t length); /* appends */

typedef struct {
    const char *junction; /* of its kind's length */
    uint32_t kind;        /* NO_NUMBER if the chain can have no clone */
    uint32_t cell;        /* or NO_NUMBER */
    uint32_t tiebreak;    /* this and the next two as in a KinshipChain */
    uint8_t n_mutations, templated;
    bool productive;
} Chain;

/* Apart from the Chain, so that a table of junctions alone needs no room for them. */
typedef struct {
    const Substitution *mutations;
    const char *germline;
} ChainAlignment;

/* Chains made ready on any thread, to be added in the table's order. Empty when zeroed. */
typedef struct {
    VEC(struct ReadyChain) ready;
    Buf keys, scratch;
    Arena kept;
    Dict germlines;
} ChainBatch;

typedef struct {
    VEC(Chain) all;
    VEC(ChainAlignment) alignments; /* of the same chains, up to the last that has one */
    VEC(ChainKind) kinds;
    Dict kind_keys, cells;
    VEC(ChainBatch) batches; /* spent, but holding what the chains point to */
} Chains;

typedef struct {
    Str group, v_call, j_call, junction;
    uint64_t cell;          /* a hash that is unique in the table, or 0 */
    Str id, read, germline; /* any may be empty; the alignments have READ_SLACK */
    Locus locus;
    bool productive, chimeric;
} ChainText;

void batch_add(ChainBatch *batch, const ChainText *text); /* tallies one that can have no clone */

void chains_take(Chains *chains, ChainBatch *batch);  /* empties the batch */
void chains_adopt(Chains *chains, ChainBatch *batch); /* after its last use; releases it */

static inline ChainAlignment chain_alignment(const Chains *chains, size_t chain)
{
    return chain < chains->alignments.len ? chains->alignments.at[chain] : (ChainAlignment){0};
}

void chains_free(Chains *chains);

#endif
