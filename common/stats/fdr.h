/* False discovery rates (Benjamini and Hochberg 1995). */
#ifndef IGSIEVE_STATS_FDR_H
#define IGSIEVE_STATS_FDR_H

#include <stddef.h>

/* As R's p.adjust(method = "BH"). A NaN is not counted as a test, and stays NaN. */
void adjust_fdr(const double *pvalues, size_t count, double *fdr);

#endif
