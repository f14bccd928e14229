/* What the calls in a table's cells come to, as numbers of a panel's alleles. */
#ifndef IGSIEVE_GENOTYPE_READS_CALLS_H
#define IGSIEVE_GENOTYPE_READS_CALLS_H

#include "genotype/reads/reads.h"
#include "io/table/row.h"

#include <pthread.h>

/* The names that the calls have used, which all threads share. */
typedef struct {
    Dict unknown;   /* that the germline set lacks; their numbers follow the panel's */
    Str *spellings; /* by allele: what the calls name it, which may be an alias; or empty */
    bool asc_names; /* the calls use the ASC names of the germline set */
    Arena text;
    pthread_mutex_t lock;
} CalledNames;

typedef struct {
    const AlleleSet *set;        /* NULL for no call */
    const AlleleSet *with_novel; /* the same, and the novel alleles named after them */
    uint32_t home;               /* the first allele with letters, or NO_ALLELE */
    bool has_unknown;            /* a name that the germline set lacks */
    bool by_gene;                /* the same, but its gene serves to find the allele */
    uint32_t hash, gene_hash;
    uint32_t kin; /* shared by the V calls that one clone's reads may have */
} Call;

enum { RECENT_BITS = 11 };

typedef uint64_t WordPair __attribute__((vector_size(16)));

/* One thread's. */
typedef struct {
    const Panel *panel;
    CalledNames *names;
    ReadStore *store;
    bool any_allele_leads; /* a name that the set lacks stands for its gene */
    bool wants_novel;      /* fill in `with_novel` */

    /* These start as zero. */
    Dict spellings;
    VEC(Call) calls; /* by spelling */
    VEC(uint32_t) numbers;
    /* Three calls are looked up for each row, and short ones are found here without a branch. */
    struct RecentCall {
        WordPair head, rest; /* the text, padded with zeros */
        uint32_t length, number;
    } recent[1 << RECENT_BITS];
} CallReader;

/* Its number among the reader's `calls`. */
uint32_t call_in(CallReader *reader, const Row *row, int column);
void call_reader_free(CallReader *reader);

#endif
