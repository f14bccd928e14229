#include "clone/genes.h"

#include "seq/allele.h"

typedef struct {
    Dict names;
    Buf name;
    VEC(uint32_t) n_clusters; /* by gene; a cluster counts for each gene of its call */
} Census;

static uint32_t gene_number(Census *census, Str group, Str gene)
{
    census->name.len = 0;
    buf_str(&census->name, group);
    buf_str(&census->name, gene);
    uint32_t number = dict_add(&census->names, buf_view(&census->name));
    if (number >= census->n_clusters.len)
        vec_push(&census->n_clusters, 0);
    return number;
}

/* Takes the call's next gene, past any other alleles of `*gene`. */
static bool next_gene(Str *call, Str *gene)
{
    for (Str name; call_next(call, &name);) {
        if (!str_equal(allele_gene(name), *gene)) {
            *gene = allele_gene(name);
            return true;
        }
    }
    return false;
}

static void count_clusters(Census *census, const Chains *chains, const Buckets *buckets,
                           const uint32_t *clusters)
{
    uint32_t *of_kind = xcalloc(chains->kinds.len, sizeof *of_kind);
    for (uint32_t i = 0; i < chains->all.len; i++)
        if (chains->all.at[i].junction)
            of_kind[chains->all.at[i].kind] += buckets->chains[clusters[i]] == i;
    for (size_t i = 0; i < chains->kinds.len; i++) {
        const ChainKind *kind = &chains->kinds.at[i];
        for (Str call = kind->v_call, gene = STR(""); of_kind[i] && next_gene(&call, &gene);) {
            uint32_t number = gene_number(census, kind->group, gene);
            census->n_clusters.at[number] += of_kind[i];
        }
    }
    free(of_kind);
}

VGenes v_genes_list(const Chains *chains, const Buckets *buckets, const uint32_t *clusters)
{
    Census census = {0};
    count_clusters(&census, chains, buckets, clusters);
    VGenes genes = {.earlier = xmalloc(buckets->count, sizeof(uint32_t)),
                    .n_clusters = xcalloc(buckets->count, sizeof(uint32_t))};
    for (uint32_t bucket = 0; bucket < buckets->count; bucket++) {
        const ChainKind *kind = &chains->kinds.at[buckets->kinds[bucket]];
        Str least = allele_gene(call_first(kind->v_call)); /* a call's order may vary */
        for (Str call = kind->v_call, gene = STR(""); next_gene(&call, &gene);) {
            uint32_t number = gene_number(&census, kind->group, gene);
            genes.n_clusters[bucket] = MAX(genes.n_clusters[bucket], census.n_clusters.at[number]);
            least = str_compare(gene, least) < 0 ? gene : least;
        }
        uint32_t own = gene_number(&census, kind->group, least);
        while (genes.last.len <= own)
            vec_push(&genes.last, NO_NUMBER);
        genes.earlier[bucket] = genes.last.at[own];
        genes.last.at[own] = bucket;
    }
    dict_free(&census.names);
    buf_free(&census.name);
    vec_free(&census.n_clusters);
    return genes;
}

void v_genes_free(VGenes *genes)
{
    vec_free(&genes->last);
    free(genes->earlier);
    free(genes->n_clusters);
}
