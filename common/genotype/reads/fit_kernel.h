/* Sets a read against all the V alleles of a cluster at once. */
#ifndef IGSIEVE_GENOTYPE_READS_FIT_KERNEL_H
#define IGSIEVE_GENOTYPE_READS_FIT_KERNEL_H

#include "base/kernel.h"
#include "genotype/reads/reads.h"

/* The numbers and `changes` are as in a CalledRead. */
typedef struct {
    uint32_t n_nearest, parent;
    unsigned start, end, n_changes, mutations;
    bool bases_at_gaps; /* of the parent */
    Change changes[V_COLUMNS + 1];
    uint32_t nearest[MAX_PANEL_ALLELES]; /* in the order of the cluster's members */
    uint8_t distances[MAX_PANEL_ALLELES + CLUSTER_LANES]; /* scratch */
} Fit;

/* `home` is a stand-in, and the parent if it is among the nearest. The letters need READ_SLACK.
 * False if they are not aligned to it. */
KERNEL_DECLARE(bool, fit_letters, (Str letters, const Panel *panel, uint32_t home, Fit *fit));

/* Columns, of V_COLUMNS, at which both have a letter other than NUL and these differ. */
KERNEL_DECLARE(unsigned, letters_apart, (const char *one, const char *other));

#endif
