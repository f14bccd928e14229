/* The buckets of each group and V gene. */
#ifndef IGSIEVE_CLONE_GENES_H
#define IGSIEVE_CLONE_GENES_H

#include "clone/buckets.h"

typedef struct {
    VEC(uint32_t) last;   /* by gene: its last bucket, or NO_NUMBER */
    uint32_t *earlier;    /* by bucket: the one before it of its gene, or NO_NUMBER */
    uint32_t *n_clusters; /* by bucket: the most that any gene of its commonest call has */
} VGenes;

/* `clusters` has, for each chain, the place in buckets->chains of its cluster's first member. */
VGenes v_genes_list(const Chains *chains, const Buckets *buckets, const uint32_t *clusters);
void v_genes_free(VGenes *genes);

#endif
