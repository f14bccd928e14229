/* MINING-D (Bhardwaj et al. 2020, PLoS Comput Biol 16:e1007837): D genes from CDR3s alone. Each
 * stage is a filter. miningd.c gives the method. */
#ifndef IGSIEVE_DGENE_MININGD_MININGD_H
#define IGSIEVE_DGENE_MININGD_MININGD_H

#include "dgene/cdr3/index.h"
#include "seq/kmer_counter.h"

enum {
    SMALL_SET = 15000,    /* CDR3s; the paper ignored smaller sets */
    MAX_CANDIDATES = 5000 /* distinct sequences to merge or pool */
};

/* Seeds (kmercount). Stops with fail_too_few() if there are CDR3s and none holds a k-mer. */
KmerRanking seeds_rank(Table *table, unsigned k, size_t top);

/* Extension (dextend). */
typedef struct {
    double pvalue; /* a test rejects below it */
    int64_t depth; /* counts in a set of more CDR3s are scaled down to this many; 0: never */
} ExtensionRule;

/* The threshold is the paper's. */
/* clang-format off */
#define OPTIONS_EXTENSION(rule) \
    {"pvalue", 'p', "P", "4.5e-36", "threshold of the extension tests", 1e-300, 0.01, \
     .real = &(rule)->pvalue}, \
    {"depth", 0, "N", "100000", "test deeper sets as if they had N CDR3s; 0 for MINING-D's way", \
     0, 1e12, .integer = &(rule)->depth}
/* clang-format on */

size_t fewest_cdr3s(ExtensionRule rule); /* with fewer than this no test can reject */
/* Adds the seed's extensions, branches included, to `extensions`. Thread-safe. */
void extend_seed(Cdr3Index *index, ExtensionRule rule, Str seed, Dict *extensions);
/* The extension that always takes the commonest base. */
Str extend_unbranched(Cdr3Index *index, ExtensionRule rule, Str seed, Arena *arena);

/* Merging (dmerge). The result does not depend on the extensions' order. */
bool grew_both_ways(Str seed, Str extension);
Dict merge_extensions(Cdr3Index *index, ExtensionRule rule, const Dict *extensions);

/* Pooling many sets' genes (dmerge --pool). */
typedef struct {
    uint32_t sequence, set; /* numbers, from 0 */
} PoolMember;

typedef struct {
    Dict genes;
    size_t *sets; /* how many are behind each gene; release with free() */
} Pool;

Pool pool_genes(const Dict *sequences, const PoolMember *members, size_t n_members);

#endif
