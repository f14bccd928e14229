/* A CDR3 holds a D gene trimmed at random, between random inserted bases. So if a string lies
 * inside a gene, one base dominates among those that follow it in the CDR3s, and past the gene's
 * end the four are about equal. The stages:
 *
 * 1. Seeds: the most frequent k-mers of the distinct CDR3s.
 * 2. Extension (extend.c): a seed takes the commonest next base while a chi-square test rejects
 *    equal shares, and branches where the other three bases are unequal too.
 * 3. Filtering: an extension must have grown both ways and lie in the middle of its CDR3s.
 * 4. Merging: each clique of similar extensions gives way to the extension of their common core.
 *
 * Beyond the paper, pieces of V and J genes and hypermutated copies of a gene are dropped. */
#include "dgene/miningd/miningd.h"

#include "base/threads.h"
#include "dgene/relation.h"

static const struct {
    double max_lopsidedness;           /* the two sides' difference in growth, over the greater */
    double min_position, max_position; /* mean relative position in the CDR3s */
    size_t min_core;                   /* bases that a clique has in common */
    size_t site_context;               /* bases on each side of a site whose variants are counted */
    size_t max_rounds;                 /* of merging; only a guard against a cycle */
} MINING_D = {.max_lopsidedness = 0.5, /* the paper's, as are the positions */
              .min_position = 0.2,
              .max_position = 0.7,
              .min_core = 8,     /* the word of the index */
              .site_context = 8, /* enough to single out one gene */
              .max_rounds = 20};

typedef struct {
    unsigned k;
    KmerCounter *counters[MAX_THREADS]; /* by worker; NULL until it has CDR3s */
} SeedCounting;

static void count_kmers(void *context, size_t worker, const Str *cdr3s, const uint32_t *subjects,
                        size_t count)
{
    (void)subjects;
    SeedCounting *counting = context;
    if (!counting->counters[worker])
        counting->counters[worker] = kmer_counter_new(counting->k);
    kmer_counter_add(counting->counters[worker], cdr3s, count);
}

KmerRanking seeds_rank(Table *table, unsigned k, size_t top)
{
    SeedCounting counting = {k};
    cdr3s_scan(table, count_kmers, &counting);
    size_t used = 0;
    for (size_t worker = 0; worker < thread_count(); worker++)
        if (counting.counters[worker])
            counting.counters[used++] = counting.counters[worker];
    KmerRanking ranking =
        used ? kmer_counters_rank(counting.counters, used, top) : (KmerRanking){0};
    if (used && ranking.len == 0)
        fail_too_few(
            "no CDR3 has %u bases in a row; give nucleotides, not amino acids, or a smaller -k", k);
    return ranking;
}

typedef VEC(Str) Strings;

static const char *find_in(Str text, Str part)
{
    return memmem(text.at, text.len, part.at, part.len);
}

bool grew_both_ways(Str seed, Str extension)
{
    /* A repetitive seed may fit at several places. */
    for (size_t left = 0; left + seed.len <= extension.len; left++) {
        size_t right = extension.len - seed.len - left, most = MAX(left, right);
        if (str_equal(str_slice(extension, left, left + seed.len), seed) &&
            (double)(most - MIN(left, right)) < MINING_D.max_lopsidedness * (double)most)
            return true;
    }
    return false;
}

static int longest_first(const void *left, const void *right)
{
    const Str *a = left, *b = right;
    return a->len != b->len ? COMPARE(b->len, a->len) : str_compare(*a, *b);
}

static void sort_distinct(Strings *strings)
{
    sort_items(strings->at, strings->len, sizeof *strings->at, longest_first);
    size_t kept = 0;
    for (size_t i = 0; i < strings->len; i++)
        if (kept == 0 || !str_equal(strings->at[kept - 1], strings->at[i]))
            strings->at[kept++] = strings->at[i];
    strings->len = kept;
}

/* Drops each string for which `covers` holds with some other. */
static void drop_covered(Strings *strings, bool (*covers)(const void *, Str other, Str string),
                         const void *context)
{
    sort_distinct(strings);
    Strings kept = {0};
    for (size_t i = 0; i < strings->len; i++) {
        bool covered = false;
        for (size_t j = 0; j < strings->len && !covered; j++)
            covered = j != i && covers(context, strings->at[j], strings->at[i]);
        if (!covered)
            vec_push(&kept, strings->at[i]);
    }
    free(strings->at);
    *strings = kept;
}

static bool holds(const void *context, Str other, Str string)
{
    (void)context;
    return find_in(other, string);
}

static bool only_g_or_c(Str bases)
{
    for (size_t i = 0; i < bases.len; i++)
        if (bases.at[i] != 'G' && bases.at[i] != 'C')
            return false;
    return true;
}

/* TdT favours G and C, so such flanks are more likely inserted than inherited. */
static bool lacks_only_gc_flanks(const void *context, Str other, Str string)
{
    (void)context;
    const char *found = find_in(string, other);
    size_t start = found ? (size_t)(found - string.at) : 0;
    return found && only_g_or_c(str_slice(string, 0, start)) &&
           only_g_or_c(str_slice(string, start + other.len, string.len));
}

static bool mutates_into(const void *index, Str parent, Str variant)
{
    Mismatch site;
    if (!find_substitution(variant, parent, &site))
        return false;
    size_t before = MIN(site.before, MINING_D.site_context),
           after = MIN(site.after, MINING_D.site_context);
    char window[MAX_CDR3];
    memcpy(window, parent.at + site.in_parent - before, before + 1 + after);
    double cdr3s[4];
    for (unsigned base = 0; base < 4; base++) {
        window[before] = BASE_LETTERS[base];
        cdr3s[base] = (double)index_placement(index, (Str){window, before + 1 + after}).cdr3s;
    }
    ChangeLimits change =
        any_change(base_code(parent.at[site.in_parent]), base_code(variant.at[site.in_variant]));
    return cdr3s[change.variant] < cdr3s[change.parent] && mutation_explains(cdr3s, change, 0);
}

typedef Str (*Replace)(void *context, const Strings *clique, Str core);

/* Covers the strings with cliques of similar ones, greedily from the longest, and replaces each
 * clique of several, until none is left. A short string may be in more than one. */
static void merge_cliques(Strings *strings, Replace replace, void *context)
{
    Strings clique = {0};
    for (size_t round = 0, n_merged = 1; n_merged && round < MINING_D.max_rounds; round++) {
        sort_distinct(strings);
        Strings next = {0};
        bool *covered = xcalloc(strings->len, sizeof *covered);
        n_merged = 0;
        for (size_t i = 0; i < strings->len; i++) {
            if (covered[i])
                continue;
            Str core = strings->at[i];
            clique.len = 0;
            vec_push(&clique, core);
            for (size_t j = i + 1; j < strings->len; j++) {
                Str string = strings->at[j];
                bool joins = true;
                for (size_t member = 0; member < clique.len && joins; member++)
                    joins = genes_similar(clique.at[member], string);
                if (!joins || common_substring(core, string).len < MINING_D.min_core)
                    continue;
                core = common_substring(core, string);
                covered[j] = true;
                vec_push(&clique, string);
            }
            n_merged += clique.len > 1;
            vec_push(&next, clique.len > 1 ? replace(context, &clique, core) : core);
        }
        free(covered);
        free(strings->at);
        *strings = next;
    }
    sort_distinct(strings);
    vec_free(&clique);
}

static Strings strings_of(const Dict *dict)
{
    Strings strings = {0};
    for (size_t i = 0; i < dict->keys.len; i++)
        vec_push(&strings, dict->keys.at[i]);
    return strings;
}

static Dict dict_of(Strings *strings)
{
    Dict dict = {0};
    for (size_t i = 0; i < strings->len; i++)
        dict_add(&dict, strings->at[i]);
    vec_free(strings);
    return dict;
}

typedef struct {
    const Cdr3Index *index;
    Str *strings;
} Placing;

static void empty_unless_central(void *context, size_t number, size_t worker)
{
    (void)worker;
    Str *string = &((Placing *)context)->strings[number];
    Placement placement = index_placement(((Placing *)context)->index, *string);
    string->len *= placement.relative_position >= MINING_D.min_position &&
                   placement.relative_position <= MINING_D.max_position &&
                   placement.anchored <= MAX_ANCHORED;
}

static void keep_central(const Cdr3Index *index, Strings *strings)
{
    parallel_for(strings->len, empty_unless_central, &(Placing){index, strings->at});
    sort_distinct(strings);
    strings->len -= strings->len && strings->at[strings->len - 1].len == 0;
}

typedef struct {
    Cdr3Index *index;
    ExtensionRule rule;
    Arena arena;
} Merging;

static Str extend_again(void *context, const Strings *clique, Str core)
{
    (void)clique;
    Merging *merging = context;
    return extend_unbranched(merging->index, merging->rule, core, &merging->arena);
}

Dict merge_extensions(Cdr3Index *index, ExtensionRule rule, const Dict *extensions)
{
    Strings strings = strings_of(extensions);
    keep_central(index, &strings);
    if (strings.len > MAX_CANDIDATES)
        fail("over %d distinct candidates; give kmercount a smaller --top", MAX_CANDIDATES);
    drop_covered(&strings, lacks_only_gc_flanks, NULL);
    Merging merging = {index, rule};
    merge_cliques(&strings, extend_again, &merging);
    keep_central(index, &strings);
    drop_covered(&strings, mutates_into, index);
    Dict genes = dict_of(&strings);
    arena_free(&merging.arena);
    return genes;
}

/* The base that most of the members reaching `offset` from the core have there, or 0. */
static char majority_base(const Strings *clique, Str core, long offset)
{
    size_t votes[BASE_OTHER + 1] = {0}, voters = 0;
    for (size_t i = 0; i < clique->len; i++) {
        Str member = clique->at[i];
        long at = find_in(member, core) - member.at + offset;
        if (at >= 0 && at < (long)member.len) {
            votes[base_code(member.at[at])]++;
            voters++;
        }
    }
    for (unsigned base = 0; base < 4; base++)
        if (2 * votes[base] > voters)
            return BASE_LETTERS[base];
    return 0;
}

static Str overlay(void *arena, const Strings *clique, Str core)
{
    long offset = 0;
    while (majority_base(clique, core, offset - 1))
        offset--;
    Buf text = {0};
    for (char base; (base = majority_base(clique, core, offset)); offset++)
        buf_char(&text, base);
    Str gene = str_keep(arena, buf_view(&text));
    buf_free(&text);
    return gene;
}

/* The one gene that shares most with the sequence, or DICT_ABSENT if several tie. */
static uint32_t closest_gene(const Dict *genes, Str sequence)
{
    uint32_t closest = dict_find(genes, sequence);
    if (closest != DICT_ABSENT)
        return closest;
    size_t most = 0;
    for (uint32_t gene = 0; gene < genes->keys.len; gene++) {
        size_t shared = common_substring(sequence, genes->keys.at[gene]).len;
        if (shared >= most)
            closest = shared > most ? gene : DICT_ABSENT;
        most = MAX(most, shared);
    }
    return closest;
}

Pool pool_genes(const Dict *sequences, const PoolMember *members, size_t n_members)
{
    if (sequences->keys.len > MAX_CANDIDATES)
        fail("over %d distinct sequences; --pool takes inferred genes, not CDR3s", MAX_CANDIDATES);
    Strings strings = strings_of(sequences);
    Arena arena = {0};
    drop_covered(&strings, holds, NULL);
    merge_cliques(&strings, overlay, &arena);
    Pool pool = {.genes = dict_of(&strings)};
    pool.sets = xcalloc(pool.genes.keys.len, sizeof *pool.sets);

    uint32_t *gene_of = arena_alloc(&arena, sequences->keys.len, sizeof *gene_of);
    for (size_t i = 0; i < sequences->keys.len; i++)
        gene_of[i] = closest_gene(&pool.genes, sequences->keys.at[i]);
    Dict counted = {0};
    for (size_t i = 0; i < n_members; i++) {
        uint32_t pair[2] = {gene_of[members[i].sequence], members[i].set};
        size_t before = counted.keys.len;
        if (pair[0] != DICT_ABSENT)
            pool.sets[pair[0]] += dict_add(&counted, (Str){(char *)pair, sizeof pair}) == before;
    }
    dict_free(&counted);
    arena_free(&arena);
    return pool;
}
