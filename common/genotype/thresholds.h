/* Allele thresholds (Peres et al. 2023): the least frequency at which an allele counts as carried.
 *
 * A table has names under `allele` or `imgt_allele`, ASC names under `asc_allele` or `new_allele`,
 * or both, and the value under `threshold` or `thresh`. That covers ours, PIgLET's and the paper's.
 */
#ifndef IGSIEVE_GENOTYPE_THRESHOLDS_H
#define IGSIEVE_GENOTYPE_THRESHOLDS_H

#include "base/dict.h"

#define DEFAULT_THRESHOLD 1e-4

/* Empty when zeroed. */
typedef struct {
    Dict names;
    VEC(double) values; /* by number in `names` */
} Thresholds;

/* A row whose threshold cannot be read is reported by its line and left out. */
Thresholds thresholds_read(const char *path);
void thresholds_free(Thresholds *thresholds);

/* False for an unlisted allele, which leaves `value` alone. */
bool thresholds_find(const Thresholds *thresholds, Str allele, double *value);

/* A number from 0 to 1, also as the paper typesets it: "10-04" and "5x10-04", with any dash. */
bool parse_threshold(Str text, double *value);

/* Takes the next name off a list joined by commas or slashes, as in "IGHV1-69D*01/IGHV1-69*01".
 * The slash inside a name such as IGHV1/OR15-1*01 stays. */
bool joined_next(Str *joined, Str *name);

#endif
