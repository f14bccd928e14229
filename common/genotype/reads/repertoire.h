/* An annotated table, reduced to what genotyping needs: each group's reads, weighed by clone. */
#ifndef IGSIEVE_GENOTYPE_READS_REPERTOIRE_H
#define IGSIEVE_GENOTYPE_READS_REPERTOIRE_H

#include "genotype/reads/fit.h"
#include "io/table/groups.h"

typedef struct {
    Str key; /* as groups_key() writes it */
    ReadList reads;
    VEC(uint32_t) batches;      /* of each, until its clone is found */
    unsigned loci[N_SEGMENTS];  /* bit `locus` tells that some read has such a call */
    size_t aligned[N_LOCI + 1]; /* by locus: reads whose V bases are known */
    size_t chimeras;            /* rows that are flagged as such */
} ReadGroup;

typedef struct {
    const Panel *panel;
    VEC(ReadGroup) groups; /* in their keys' order */
    CalledNames names;
    bool clones_told; /* some read has a junction or a clone_id */

    VEC(ReadStore) stores;
    Dict keys, sets;
} Repertoire;

Repertoire *repertoire_read(Table *table, const GroupColumns *by, const Panel *panel,
                            const ReadRules *rules);
void repertoire_free(Repertoire *repertoire);

/* Finds a group's clones by model/kinship.h; a cell's light chain is of its heavy chain's. Sets the
 * reads' `clone_reads` and representatives, and may exclude all other reads. */
void clones_find(ReadGroup *group, bool only_least_mutated, bool drop_unaligned);

/* A number that the read shares with all of its clone. `labelled` tells that reads may have ids. */
uint32_t clone_batch(const CalledRead *read, bool labelled);

#endif
