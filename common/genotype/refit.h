/* Moves fitted reads from one extension of a panel to another. */
#ifndef IGSIEVE_GENOTYPE_REFIT_H
#define IGSIEVE_GENOTYPE_REFIT_H

#include "genotype/reads.h"

/* What the moved reads point to. */
typedef struct {
    AlleleSets sets;
    Arena *changes; /* by worker */
    size_t n_workers;
} RefitStore;

/* The new sets are numbered from `first_set`. */
RefitStore refit_store(uint32_t first_set, bool in_parallel);
void refit_store_free(RefitStore *store);

/* Forgets each read's first `forgotten` columns, and drops those that then fit nothing. */
void refit_reads(ReadList *reads, const Panel *old, const Panel *panel, size_t forgotten,
                 RefitStore *store);

#endif
