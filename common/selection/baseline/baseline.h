/* BASELINe's group posterior: the distribution of the mean of independent sequences' sigmas. With
 * `equal` it is the mean of the subjects' means. Groups must have a sequence. */
#ifndef IGSIEVE_SELECTION_BASELINE_BASELINE_H
#define IGSIEVE_SELECTION_BASELINE_BASELINE_H

#include "selection/pooled/evidence.h"
#include "stats/log_gamma_sum.h"

/* Of the first group's sigma, less the second's unless that is NULL. `tail` may be NULL. */
Distribution baseline_distribution(const SelectionGroup *first, const SelectionGroup *second,
                                   bool equal, ZeroTail *tail);

/* `log_pvalue` gets the natural logarithm of the p-value's size, which does not underflow. */
Summary baseline_summary(const SelectionGroup *group, bool equal, double *log_pvalue);

#endif
