/* An annotated table, reduced to what genotyping needs: each group's reads, weighed by clone. */
#ifndef IGSIEVE_GENOTYPE_REPERTOIRE_H
#define IGSIEVE_GENOTYPE_REPERTOIRE_H

#include "genotype/calls.h"
#include "genotype/reads.h"
#include "io/groups.h"

/* The read filters are those of Peres et al. 2023. Columns are IMGT's, 1-based; 0 is no filter. */
typedef struct {
    bool calls_only;      /* do not look at the sequences */
    bool needs_sequences; /* stop if they are not there */
    int64_t unmutated_to; /* keep reads that match a called allele up to this column */
    int64_t reach;        /* keep reads that get as far as this column */
    int64_t from;         /* ignore the columns before this one */
    bool complete;        /* keep reads that cover the first column */
    bool least_mutated;   /* keep each clone's least mutated read */
} ReadRules;

#define OPTION_FROM(column)                                                                        \
    {                                                                                              \
        "from", 0, "COLUMN", "1", "ignore IMGT columns before this one, as under a primer", 1,     \
            288, .integer = (column)                                                               \
    }

typedef struct {
    Str key; /* as groups_key() writes it */
    ReadList reads;
    unsigned loci[N_SEGMENTS]; /* bit `locus` tells that some read has such a call */
} Group;

typedef struct {
    const Panel *panel;
    VEC(Group) groups; /* in their keys' order */
    CalledNames names;
    bool clones_told; /* some read has a junction or a clone_id */

    Store store;
    Dict keys;
    ReadParts by_group;
} Repertoire;

Repertoire *repertoire_read(Table *table, const GroupColumns *by, const Germline *germline,
                            const Panel *panel, const ReadRules *rules);
void repertoire_free(Repertoire *repertoire);

#endif
