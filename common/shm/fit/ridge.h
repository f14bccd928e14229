/* Ridge regression on indicator terms, whose priors are tuned by cross-validation:
 *
 *     (P + X'WX) weights = X'W targets,
 *
 * where W is the rows' precisions and P the priors'. Conjugate gradients solve this in four lanes
 * at once. While the priors are tuned, each lane leaves out the fold of its own number. */
#ifndef IGSIEVE_SHM_FIT_RIDGE_H
#define IGSIEVE_SHM_FIT_RIDGE_H

#include "shm/loglinear.h"

typedef struct {
    Four lanes; /* W */
    float target, precision;
    float error; /* of the lane that leaves it out */
    uint8_t fold, n_terms;
    size_t first_term; /* in the regression's list */
} RidgeRow;

/* The caller fills the first three, and the rest is zeroed. */
typedef struct {
    TermLayout layout;
    VEC(RidgeRow) rows;
    VEC(uint16_t) terms;
    /* Only the terms that some row has are solved for. This gives each one's number among those,
     * or ABSENT_TERM, and `layout` and `terms` are numbered in the same way. */
    uint16_t *numbers;
    /* By that number, in one block. `seen` is the diagonal of X'WX, and `penalties` is P. */
    Four *seen, *right, *weights, *adjoint, *pull, *penalties, *scales, *residual, *direction,
        *product;
} Ridge;

/* Call it once, first. It moves the priors towards those that best predict each fold from the
 * others, and leaves the weights at 0. */
void ridge_tune(Ridge *ridge);

/* Fits the weights to all rows, by that many steps from where they stand. */
void ridge_fit(Ridge *ridge, int steps);

/* In each lane; after ridge_fit() all are the same. */
static inline Four ridge_predict(const Ridge *ridge, const Four *weights, const RidgeRow *row)
{
    return sum_terms(weights, ridge->terms.at + row->first_term, row->n_terms);
}

void ridge_free(Ridge *ridge);

#endif
