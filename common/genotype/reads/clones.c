/* A clone's reads share their mutations, so together they count once. Clones are found in batches
 * of reads that fit in the cache. */
#include "base/diag.h"
#include "base/hash.h"
#include "base/sort.h"
#include "base/threads.h"
#include "genotype/reads/repertoire.h"
#include "model/kinship.h"
#include "seq/bases.h"

enum { BATCH_BITS = 8, BATCHES = 1 << BATCH_BITS };

typedef struct {
    CalledRead *const *reads;
    Bins batches; /* those of loci with D genes, and then as many of the others */
    size_t first;
    bool only_least_mutated, drop_unaligned;
    Dict cells;
    VEC(const CalledRead *) heavy; /* by number in `cells`: its chain with a D gene */
} CloneFinding;

static Locus locus_of_read(const CalledRead *read)
{
    const AlleleSet *call = read->called[read->called[SEGMENT_V] ? SEGMENT_V : SEGMENT_J];
    return call ? call->locus : LOCUS_ANY;
}

static KinshipChain chain_of(const CalledRead *read, Arena *arena)
{
    KinshipChain chain = {junction_of(read).at,
                          .v_gene = read->v_gene,
                          .j_gene = read->j_gene,
                          .label = read->label,
                          .tiebreak = read->content,
                          .length = read->by_label ? 0 : read->junction_length,
                          .locus = (uint8_t)locus_of_read(read)};
    if (!chain.length || !read->nearest || !kinship_needs_mutations(chain.locus))
        return chain;
    Substitution *mutations = arena_alloc(arena, read->n_changes + 1U, sizeof *mutations);
    for (const Change *at = read->changes; at < read->changes + read->n_changes; at++)
        if (change_base(*at) != BASE_OTHER && change_column(*at) < IMGT_JUNCTION_OFFSET &&
            chain.n_mutations < UINT8_MAX)
            mutations[chain.n_mutations++] = substitution_of(change_column(*at), change_base(*at));
    chain.mutations = mutations;
    return chain;
}

/* The lowest is the read that shows its allele best: the least mutated, unless it is short. */
static uint64_t rank_of(const CalledRead *read)
{
    unsigned flaws = read->nearest ? 16U * read->mutations + read->start : 1U << 13;
    return (uint64_t)(flaws + (1U << 14) * (read->excluded | read->chimeric)) << 32 | read->content;
}

static Str cell_key(const CalledRead *read)
{
    return (Str){(const char *)&read->cell, sizeof read->cell};
}

static void note_heavy_chain(CloneFinding *finding, const CalledRead *read)
{
    if (!read->cell || !read->junction_length)
        return;
    uint32_t cell = dict_add(&finding->cells, cell_key(read));
    if (cell == finding->heavy.len)
        vec_push(&finding->heavy, read);
    if (read->content < finding->heavy.at[cell]->content)
        finding->heavy.at[cell] = read;
}

static void follow_heavy_chain(const CloneFinding *finding, CalledRead *read)
{
    uint32_t cell = read->cell ? dict_find(&finding->cells, cell_key(read)) : DICT_ABSENT;
    if (cell == DICT_ABSENT)
        return;
    read->label = finding->heavy.at[cell]->label;
    read->recombination = finding->heavy.at[cell]->recombination;
    read->by_label = true;
}

typedef struct {
    CalledRead *representative;
    uint32_t kept; /* reads that no filter excludes */
} CloneTally;

/* Each read's label becomes that of its clone. */
static void weigh_reads(CalledRead **reads, size_t count, const uint32_t *roots,
                        bool only_least_mutated)
{
    CloneTally *clones = xcalloc(count, sizeof *clones);
    for (size_t i = 0; i < count; i++) {
        CloneTally *clone = &clones[roots[i]];
        clone->kept += !reads[i]->excluded;
        if (!clone->representative || rank_of(reads[i]) < rank_of(clone->representative))
            clone->representative = reads[i];
    }
    uint64_t left_out = 0;
    for (size_t i = 0; i < count; i++) {
        CalledRead *read = reads[i], *representative = clones[roots[i]].representative;
        read->label = reads[roots[i]]->content | 1;
        read->clone_reads = only_least_mutated ? 1 : MAX(clones[roots[i]].kept, 1);
        read->representative = read == representative;
        representative->copies +=
            read->mutations == representative->mutations && representative->copies < UINT16_MAX;
        if (only_least_mutated && !read->representative) {
            left_out += !read->excluded;
            read->excluded = true;
        }
    }
    tally_many("left out by the read filters", left_out);
    free(clones);
}

static void find_in_batch(void *context, size_t batch, size_t worker)
{
    (void)worker;
    enum { AHEAD = 12 };
    const CloneFinding *finding = context;
    const uint32_t *start = finding->batches.starts + finding->first + batch;
    size_t count = start[1] - start[0];
    if (count == 0)
        return;
    CalledRead **reads = xmalloc(count, sizeof(CalledRead *));
    for (size_t i = 0; i < count; i++)
        reads[i] = finding->reads[finding->batches.items[*start + i]];
    Arena arena = {0};
    KinshipChain *chains = xmalloc(count, sizeof *chains);
    for (size_t i = 0; i < count; i++) {
        for (size_t byte = 0; i + AHEAD < count && byte < 3 * sizeof(CalledRead); byte += 64)
            __builtin_prefetch((const char *)reads[i + AHEAD] + byte);
        if (finding->drop_unaligned && reads[i]->unaligned)
            reads[i]->counted = NULL;
        follow_heavy_chain(finding, reads[i]);
        chains[i] = chain_of(reads[i], &arena);
    }
    uint32_t *roots = kinship_clones(chains, count, NULL);
    weigh_reads(reads, count, roots, finding->only_least_mutated);
    free(roots);
    free(chains);
    arena_free(&arena);
    free(reads);
}

uint32_t clone_batch(const CalledRead *read, bool labelled)
{
    /* Only ids, and the mutations of light chains, are compared across a V gene's junctions. */
    bool has_d = locus_has_d(locus_of_read(read));
    uint64_t key = hash_combine(read->v_gene, has_d && !labelled ? read->recombination : 0);
    return (uint32_t)hash_integer(key, BATCH_BITS) + (has_d ? 0 : BATCHES);
}

void clones_find(ReadGroup *group, bool only_least_mutated, bool drop_unaligned)
{
    CalledRead *const *reads = group->reads.at;
    const uint32_t *keys = group->batches.at;
    CloneFinding finding = {reads, counting_sort(keys, group->reads.len, 2 * (size_t)BATCHES), 0,
                            only_least_mutated, drop_unaligned};
    parallel_for(BATCHES, find_in_batch, &finding);
    bool has_light = finding.batches.starts[BATCHES] < group->reads.len;
    for (size_t i = 0; has_light && i < group->reads.len; i++)
        if (keys[i] < BATCHES)
            note_heavy_chain(&finding, reads[i]);
    finding.first = BATCHES;
    parallel_for(BATCHES, find_in_batch, &finding);
    dict_free(&finding.cells);
    vec_free(&finding.heavy);
    bins_free(&finding.batches);
    vec_free(&group->batches);
}
