/* Calls a table's clones. What makes two chains one clone is stated in model/kinship.c; this adds
 * what a whole table can tell. The stages, in grouping/:
 *
 * 1. chains.c keeps what each row tells, and buckets.c brings together rows whose calls overlap.
 * 2. distances.c finds each junction's nearest neighbour, and threshold.c each locus's threshold.
 * 3. kinship_clones() links the junctions and weighs shared mutations.
 * 4. pairing.c splits clones by their cells' light chains, and gives those the heavy chain's clone.
 * 5. The clones are numbered in an order that the rows' does not affect.
 *
 * The other folders take clones that are already called: members/ gathers each one's rows for
 * consensus.c and tree/, and diversity/ counts them. */
#include "clone/clones.h"

#include "base/hash.h"
#include "base/report.h"
#include "base/threads.h"
#include "clone/grouping/stages.h"
#include "seq/allele.h"

typedef struct {
    const Chains *chains;
    Buckets by_rule[N_BUCKET_RULES];
} Bucketing;

static void fill_buckets(void *context, size_t rule, size_t worker)
{
    (void)worker;
    Bucketing *bucketing = context;
    bucketing->by_rule[rule] = buckets_new(bucketing->chains, (BucketRule)rule);
}

/* A gene's number among all groups' genes. */
static uint32_t number_of_gene(Dict *genes, Str group, Str allele)
{
    uint64_t hash = hash_combine(hash_bytes(group), hash_bytes(allele_gene(allele)));
    return dict_add(genes, (Str){(const char *)&hash, sizeof hash});
}

/* By bucket, a hash of its group and V gene. Of an ambiguous call, the gene that most chains name
 * counts, so that the bucket is judged beside that gene's others. Release with free(). */
static uint64_t *choose_v_genes(const Chains *chains, const Buckets *buckets)
{
    Dict genes = {0};
    VEC(uint64_t) named = {0};
    vec_reserve(&named, 1);
    for (size_t i = 0; i < chains->kinds.len; i++) {
        const ChainKind *kind = &chains->kinds.at[i];
        for (Str call = kind->v_call, name; call_next(&call, &name);) {
            uint32_t gene = number_of_gene(&genes, kind->group, name);
            while (gene >= named.len)
                vec_push(&named, 0);
            named.at[gene] += kind->n_chains;
        }
    }
    uint64_t *chosen = xcalloc(buckets->count, sizeof *chosen);
    for (size_t bucket = 0; bucket < buckets->count; bucket++) {
        const ChainKind *kind = &chains->kinds.at[buckets->kinds[bucket]];
        uint64_t most = 0;
        for (Str call = kind->v_call, name; call_next(&call, &name);) {
            uint32_t gene = number_of_gene(&genes, kind->group, name);
            uint64_t hash = hash_bytes(genes.keys.at[gene]);
            if (named.at[gene] > most || (named.at[gene] == most && hash > chosen[bucket])) {
                most = named.at[gene];
                chosen[bucket] = hash;
            }
        }
    }
    vec_free(&named);
    dict_free(&genes);
    return chosen;
}

typedef struct {
    const Chains *chains;
    KinshipChain *of_kind; /* what the chains of each kind have in common */
} ChainSource;

/* A kind has the genes of its bucket, whose number can stand for the J. Release with free(). */
static KinshipChain *describe_kinds(const Chains *chains, const Buckets *buckets)
{
    uint64_t *v_genes = choose_v_genes(chains, buckets);
    KinshipChain *kinds = xmalloc(chains->kinds.len, sizeof *kinds);
    for (size_t kind = 0; kind < chains->kinds.len; kind++) {
        uint32_t bucket = buckets->of_kind[kind];
        const ChainKind *usual = &chains->kinds.at[buckets->kinds[bucket]];
        kinds[kind] = (KinshipChain){.v_gene = v_genes[bucket],
                                     .j_gene = bucket,
                                     .length = (uint8_t)usual->length,
                                     .locus = (uint8_t)usual->locus};
    }
    free(v_genes);
    return kinds;
}

static void fetch_chains(const void *context, const uint32_t *indices, size_t count,
                         KinshipChain *fetched)
{
    const ChainSource *source = context;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&source->chains->all.at[indices[i]]);
    for (size_t i = 0; i < count; i++) {
        const Chain *own = &source->chains->all.at[indices[i]];
        ChainAlignment alignment = chain_alignment(source->chains, indices[i]);
        KinshipChain *chain = &fetched[i];
        *chain = source->of_kind[own->kind];
        chain->junction = own->junction;
        chain->mutations = alignment.mutations;
        chain->germline = alignment.germline;
        chain->tiebreak = own->tiebreak;
        chain->n_mutations = own->n_mutations;
        chain->templated = own->templated;
    }
}

static void warn_of_bare_light_chains(const Chains *chains)
{
    size_t count = 0;
    for (size_t i = 0; i < chains->all.len; i++) {
        const Chain *chain = &chains->all.at[i];
        count += chain->kind != NO_NUMBER && chain->cell == NO_NUMBER &&
                 !chain_alignment(chains, i).mutations &&
                 kinship_needs_mutations(chains->kinds.at[chain->kind].locus);
    }
    if (count)
        warning("bare_light_chains",
                "%zu light chains have no cell_id and no IMGT-gapped alignments, so only large "
                "clones are found among them; pipe the table through vdjalign, or give --threshold "
                "to go by junctions alone",
                count);
}

typedef struct {
    const Chain *chain;
    uint32_t tiebreak;
} Representative;

static int by_content(const void *left, const void *right)
{
    const Representative *one = left, *other = right;
    return one->tiebreak != other->tiebreak ? COMPARE(one->tiebreak, other->tiebreak)
                                            : strcmp(one->chain->junction, other->chain->junction);
}

/* Turns each chain's representative into a number that the rows' order does not affect: by bucket,
 * and then by the representative's content. */
static void number_clones(const Chains *chains, const Buckets *buckets, uint32_t *ids)
{
    const Chain *all = chains->all.at;
    bool *represents = xmalloc(chains->all.len, sizeof *represents);
    for (size_t i = 0; i < chains->all.len; i++)
        represents[i] = ids[i] == i;
    Bins bins = chains_by_bucket(chains, buckets, represents);
    uint32_t *numbers = xmalloc(chains->all.len, sizeof *numbers);
    VEC(Representative) sorted = {0};
    for (const uint32_t *start = bins.starts; start < bins.starts + buckets->count; start++) {
        sorted.len = 0;
        for (const uint32_t *item = bins.items + start[0]; item < bins.items + start[1]; item++)
            vec_push(&sorted, (Representative){&all[*item], all[*item].tiebreak});
        sort_items(sorted.at, sorted.len, sizeof *sorted.at, by_content);
        for (uint32_t i = 0; i < sorted.len; i++)
            numbers[sorted.at[i].chain - all] = *start + i;
    }
    for (size_t i = 0; i < chains->all.len; i++)
        ids[i] = all[i].kind == NO_NUMBER ? NO_NUMBER : numbers[ids[i]];
    vec_free(&sorted);
    free(numbers);
    bins_free(&bins);
    free(represents);
}

/* Closes the gaps between the clones' numbers, which are below `bound`, and starts them at 1. */
static void renumber(const Chains *chains, uint32_t *ids, size_t bound)
{
    uint32_t *rank = xcalloc(bound, sizeof *rank);
    for (size_t i = 0; i < chains->all.len; i++)
        if (ids[i] != NO_NUMBER)
            rank[ids[i]] = 1;
    for (size_t id = 1; id < bound; id++)
        rank[id] += rank[id - 1];
    for (size_t i = 0; i < chains->all.len; i++)
        ids[i] = ids[i] == NO_NUMBER ? 0 : rank[ids[i]];
    report_count("clones", NO_GROUP, bound ? rank[bound - 1] : 0);
    free(rank);
}

Clones clones_call(const Chains *chains, CloneSettings settings)
{
    Bucketing bucketing = {chains};
    Buckets *buckets = &bucketing.by_rule[BUCKET_ANY_CALL];
    parallel_for(N_BUCKET_RULES, fill_buckets, &bucketing);
    Distances distances =
        distances_measure(chains, &bucketing.by_rule[BUCKET_FIRST_CALL], settings);
    buckets_free(&bucketing.by_rule[BUCKET_FIRST_CALL]);

    ChainSource source = {chains, describe_kinds(chains, buckets)};
    KinshipSettings kinship = {distances.thresholds, settings.threshold >= 0, distances.nearest};
    size_t bound = chains->all.len;
    uint32_t *ids = xcalloc(chains->all.len, sizeof *ids);
    kinship_in_buckets(fetch_chains, &source, chains_by_bucket(chains, buckets, NULL),
                       buckets->count, &kinship, ids);
    free(source.of_kind);
    if (kinship.n_crowded)
        notice("used a lower threshold for %zu rows, where unrelated junctions of one V, J and "
               "length would chain",
               kinship.n_crowded);
    if (!kinship.single_linkage)
        warn_of_bare_light_chains(chains);

    number_clones(chains, buckets, ids);
    if (chains->cells.keys.len)
        bound = pair_chains(chains, buckets, ids);
    renumber(chains, ids, bound);
    buckets_free(buckets);
    return (Clones){ids, distances};
}

void clones_free(Clones *clones)
{
    free(clones->ids);
    free(clones->distances.nearest);
}
