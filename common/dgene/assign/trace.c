#include "dgene/assign/assign.h"

#include "dgene/relation.h"
#include "seq/allele.h"
#include "seq/kmers.h"
#include "stats/union_find.h"

enum { MIN_KMER = 8, MAX_NODES = 20000000 };

#define SHARED UINT32_MAX

/* Where alleles differ at more sites than this, decoys differ from an allele at one site only. */
enum { MAX_COMBINED_SITES = 4 };

typedef struct {
    Str name;
    Dict sequences; /* of its alleles, each once */
    VEC(Str) calls; /* by sequence */
    uint32_t root;  /* of its own trie, whose owners are alleles */
    size_t longest;
} TracedGene;

/* Adds every other combination of bases at the sites where the first `n_real` alleles differ from
 * this one and have its length, with names such as IGHD2-2*decoy_1C_29T. Hypermutation and inserted
 * bases hit these decoys as often as a real allele that the subject lacks. */
static void add_decoys(TracedGene *gene, Str allele, size_t n_real, Arena *arena)
{
    size_t sites[MAX_D_BASES], n_sites = 0;
    for (size_t site = 0; site < allele.len; site++) {
        bool differs = false;
        for (const Str *real = gene->sequences.keys.at, *end = real + n_real; real < end; real++)
            differs |= real->len == allele.len && real->at[site] != allele.at[site];
        if (differs)
            sites[n_sites++] = site;
    }
    bool combined = n_sites <= MAX_COMBINED_SITES;
    Buf name = {0};
    for (size_t choice = 0; choice < (combined ? (size_t)1 << 2 * n_sites : 4 * n_sites);
         choice++) {
        char bases[MAX_D_BASES];
        memcpy(bases, allele.at, allele.len);
        name.len = 0;
        buf_str(&name, str_slice(gene->name, 0, str_find(gene->name, ',')));
        buf_text(&name, DECOY_MARK);
        for (size_t i = 0; i < n_sites; i++) {
            if (combined || i == choice / 4)
                bases[sites[i]] = BASE_LETTERS[(combined ? choice >> 2 * i : choice) % 4];
            buf_printf(&name, "_%zu%c", sites[i] + 1, bases[sites[i]]);
        }
        if (dict_add(&gene->sequences, (Str){bases, allele.len}) == gene->calls.len)
            vec_push(&gene->calls, str_keep(arena, buf_view(&name)));
    }
    buf_free(&name);
}

/* Of a trie of suffixes. Node 0 stands for none, and no path goes through BASE_OTHER. */
typedef struct {
    uint32_t next[BASE_OTHER + 1];
    uint32_t owner; /* the one gene or allele that holds the node's text, or SHARED */
} TrieNode;

struct Tracer {
    VEC(TrieNode) nodes;
    VEC(TracedGene) genes;
    uint32_t entries[1 << 2 * MIN_KMER]; /* in the trie whose owners are genes, by k-mer */
    Arena names;
};

static uint32_t add_node(Tracer *tracer, uint32_t owner)
{
    if (tracer->nodes.len == MAX_NODES)
        fail("the D genes and their decoys are too many and too long to index; give a smaller set");
    vec_push(&tracer->nodes, (TrieNode){.owner = owner});
    return (uint32_t)tracer->nodes.len - 1;
}

static void add_suffixes(Tracer *tracer, uint32_t root, Str bases, uint32_t owner)
{
    for (size_t start = 0; start + MIN_KMER <= bases.len; start++) {
        uint32_t node = root;
        for (size_t i = start; i < bases.len && base_code(bases.at[i]) != BASE_OTHER; i++) {
            uint32_t next = tracer->nodes.at[node].next[base_code(bases.at[i])];
            next = next ? next : add_node(tracer, owner);
            node = tracer->nodes.at[node].next[base_code(bases.at[i])] = next;
            if (tracer->nodes.at[node].owner != owner)
                tracer->nodes.at[node].owner = SHARED;
        }
    }
}

static void fill_entries(Tracer *tracer, uint32_t node, size_t depth, uint32_t kmer)
{
    if (depth == MIN_KMER)
        tracer->entries[kmer] = node;
    for (uint32_t base = 0; base < BASE_OTHER && depth < MIN_KMER; base++)
        if (tracer->nodes.at[node].next[base])
            fill_entries(tracer, tracer->nodes.at[node].next[base], depth + 1, kmer << 2 | base);
}

/* The names in `list`, and `name` if it is not among them. */
static Str with_name(Tracer *tracer, Str list, Str name)
{
    for (Str rest = list, listed; str_next(&rest, ',', &listed);)
        if (str_equal(listed, name))
            return list;
    char *joined = arena_alloc(&tracer->names, list.len + 1 + name.len, 1), *end = joined;
    if (list.len) {
        end = mempcpy(end, list.at, list.len);
        *end++ = ',';
    }
    end = mempcpy(end, name.at, name.len);
    return (Str){joined, (size_t)(end - joined)};
}

/* Inferred sequences have names such as D7, which tell no gene. */
static bool unplaced(const Allele *allele)
{
    return locus_of(allele->name) == LOCUS_ANY && str_equal(allele->name, allele->gene);
}

/* Kept apart, two inferred alleles would lose every CDR3 that misses the site between them. */
static bool same_gene(const Allele *a, const Allele *b)
{
    return str_equal(a->gene, b->gene) || str_equal(a->bases, b->bases) ||
           (unplaced(a) && unplaced(b) && find_substitution(a->bases, b->bases, &(Mismatch){0}));
}

static void gather_genes(Tracer *tracer, AlleleList alleles)
{
    uint32_t *parent = sets_new(alleles.len), *gene_of = xmalloc(alleles.len, sizeof *gene_of);
    for (uint32_t i = 0; i < alleles.len; i++)
        for (uint32_t j = 0; j < i; j++)
            if (same_gene(alleles.at[i], alleles.at[j]))
                sets_join(parent, i, j);
    for (uint32_t i = 0; i < alleles.len; i++) {
        const Allele *allele = alleles.at[i];
        uint32_t root = sets_root(parent, i);
        gene_of[i] = root == i ? (uint32_t)tracer->genes.len : gene_of[root];
        if (root == i)
            vec_push(&tracer->genes, (TracedGene){0});
        TracedGene *gene = &tracer->genes.at[gene_of[i]];
        gene->name = with_name(tracer, gene->name, allele->gene);
        gene->longest = MAX(gene->longest, allele->bases.len);
        uint32_t number = dict_add(&gene->sequences, allele->bases);
        if (number == gene->calls.len)
            vec_push(&gene->calls, (Str){0});
        Str *name = &gene->calls.at[number];
        *name = with_name(tracer, *name, allele->call);
    }
    free(parent);
    free(gene_of);
}

Tracer *tracer_new(AlleleList alleles, bool decoys)
{
    Tracer *tracer = xcalloc(1, sizeof *tracer);
    gather_genes(tracer, alleles);
    add_node(tracer, SHARED);
    uint32_t root = add_node(tracer, SHARED);
    for (uint32_t number = 0; number < tracer->genes.len; number++) {
        TracedGene *gene = &tracer->genes.at[number];
        const Dict *sequences = &gene->sequences;
        for (size_t i = 0; i < sequences->keys.len; i++)
            add_suffixes(tracer, root, sequences->keys.at[i], number);
        for (size_t i = 0, n_real = sequences->keys.len; decoys && i < n_real; i++)
            add_decoys(gene, sequences->keys.at[i], n_real, &tracer->names);
        gene->root = add_node(tracer, SHARED);
        for (uint32_t i = 0; sequences->keys.len > 1 && i < sequences->keys.len; i++)
            add_suffixes(tracer, gene->root, sequences->keys.at[i], i);
    }
    fill_entries(tracer, root, 0, 0);
    return tracer;
}

void tracer_free(Tracer *tracer)
{
    for (size_t i = 0; i < tracer->genes.len; i++) {
        dict_free(&tracer->genes.at[i].sequences);
        vec_free(&tracer->genes.at[i].calls);
    }
    vec_free(&tracer->genes);
    vec_free(&tracer->nodes);
    arena_free(&tracer->names);
    free(tracer);
}

typedef struct {
    size_t start, length;
    uint32_t owner;
} TrieMatch;

/* Follows the codes, which end with BASE_OTHER, from `node` at `end` for as long as it can. */
static TrieMatch extend(const Tracer *tracer, const uint8_t *codes, size_t start, size_t end,
                        uint32_t node)
{
    for (uint32_t next; (next = tracer->nodes.at[node].next[codes[end]]); end++)
        node = next;
    return (TrieMatch){start, end - start, tracer->nodes.at[node].owner};
}

static void keep_longest(TrieMatch *best, TrieMatch match)
{
    if (match.length > best->length)
        *best = match;
    else if (match.length == best->length && match.owner != best->owner)
        best->owner = SHARED;
}

/* The allele with the longest match through the middle of the gene's k-mer, or SHARED. */
static uint32_t choose_allele(const Tracer *tracer, const TracedGene *gene, const uint8_t *codes,
                              TrieMatch kmer)
{
    if (gene->calls.len == 1)
        return 0;
    TrieMatch best = {.owner = SHARED};
    size_t middle = kmer.start + kmer.length / 2;
    for (size_t start = middle - MIN(middle, gene->longest); start <= middle; start++) {
        TrieMatch match = extend(tracer, codes, start, start, gene->root);
        if (start + match.length > middle)
            keep_longest(&best, match);
    }
    return best.owner;
}

Trace trace_cdr3(const Tracer *tracer, Str cdr3)
{
    uint8_t codes[MAX_CDR3 + 1];
    struct {
        uint32_t end, node;
    } seeds[MAX_CDR3];
    size_t n_seeds = 0;
    for (uint32_t end = 1, kmer = 0, run = 0; end <= cdr3.len; end++) {
        unsigned code = codes[end - 1] = (uint8_t)base_code(cdr3.at[end - 1]);
        kmer = (kmer << 2 | (code & 3)) & kmer_mask(MIN_KMER);
        run = code == BASE_OTHER ? 0 : run + 1;
        seeds[n_seeds].end = end;
        seeds[n_seeds].node = tracer->entries[kmer];
        n_seeds += (seeds[n_seeds].node != 0) & (run >= MIN_KMER);
    }
    codes[cdr3.len] = BASE_OTHER;

    /* A k-mer that is unique stays so as it grows, so the longest match from each start will do. */
    TrieMatch best = {.owner = SHARED};
    for (size_t i = 0; i < n_seeds; i++) {
        TrieMatch match =
            extend(tracer, codes, seeds[i].end - MIN_KMER, seeds[i].end, seeds[i].node);
        if (match.owner != SHARED)
            keep_longest(&best, match);
    }
    if (best.owner == SHARED)
        return (Trace){0};
    const TracedGene *gene = &tracer->genes.at[best.owner];
    uint32_t allele = choose_allele(tracer, gene, codes, best);
    return (Trace){gene->name, allele == SHARED ? gene->name : gene->calls.at[allele],
                   str_slice(cdr3, best.start, best.start + best.length)};
}
