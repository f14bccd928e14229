/* The pooled estimate of selection/selection.h: one sigma for all of a subject's sequences, with a
 * variance that lets replicates differ. Unlike the mean of posteriors it has no bias that outlasts
 * its interval. Groups must have a sequence. */
#ifndef IGSIEVE_SELECTION_POOLED_POOLED_H
#define IGSIEVE_SELECTION_POOLED_POOLED_H

#include "selection/pooled/evidence.h"

typedef struct {
    double sigma;
    double variance, freedom; /* of sigma, for Student's t */
    /* The standard error from saturation and read errors. More sequences or subjects do not shrink
     * it, so it joins the variance only in a verdict. */
    double shared_error;
} SigmaEstimate;

typedef struct {
    SigmaEstimate estimate; /* with the shared error and the model's in its variance */
    double lower, upper;
    double log_pvalue;  /* two-sided, against sigma = 0 */
    double model_error; /* a standard error, of the wider side */
    double read_errors; /* their share of the weighted mutations */
} Pooled;

/* With several subjects they are the replicates: sigma is the mean of theirs. */
Pooled pooled_summary(const SelectionGroup *group);

/* A curve for plots: Student's t, stretched on each side to put 95% within the interval. */
double pooled_density(const Pooled *pooled, double critical, double sigma);

typedef struct {
    const SelectionGroup *group;
    SigmaEstimate *subjects; /* in the group's order */
    KeySums genes;           /* of the subjects' mean, as model_error_of_difference() takes them */
    SilentCount silent;
    double read_errors; /* the mean of the subjects' shares */
} GroupFit;

GroupFit pooled_fit(const SelectionGroup *group);
void group_fit_free(GroupFit *fit);

typedef struct {
    double difference; /* the first group's sigma less the second's */
    double log_pvalue; /* two-sided */
} Comparison;

/* Pairs the subjects if both groups have the same ones. */
Comparison pooled_compare(const GroupFit *one, const GroupFit *other);

#endif
