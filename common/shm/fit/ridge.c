#include "shm/fit/ridge.h"

#include "shm/shm.h"

/* A small table has few of the terms. */
static void keep_seen_terms(Ridge *ridge)
{
    TermLayout *layout = &ridge->layout;
    uint16_t *numbers = ridge->numbers = xcalloc(layout->n_terms, sizeof *numbers);
    for (size_t i = 0; i < ridge->terms.len; i++)
        numbers[ridge->terms.at[i]] = ridge->terms.at[i] != ABSENT_TERM;
    layout->n_terms = FIRST_CENTRE_TERM;
    for (size_t group = 0, term = FIRST_CENTRE_TERM; group < layout->n_groups; group++) {
        for (; term < layout->group_end[group]; term++)
            numbers[term] = numbers[term] ? (uint16_t)layout->n_terms++ : ABSENT_TERM;
        layout->group_end[group] = layout->n_terms;
    }
    for (size_t i = 0; i < ridge->terms.len; i++)
        ridge->terms.at[i] = numbers[ridge->terms.at[i]];
    Four **vectors[] = {&ridge->seen,      &ridge->right,     &ridge->weights, &ridge->adjoint,
                        &ridge->pull,      &ridge->penalties, &ridge->scales,  &ridge->residual,
                        &ridge->direction, &ridge->product};
    Four *block = xcalloc_aligned(COUNT_OF(vectors) * layout->n_terms, sizeof(Four));
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = block + i * layout->n_terms;
}

static inline void add_to_terms(const Ridge *ridge, const RidgeRow *row, Four amount, Four *sums)
{
    const uint16_t *terms = ridge->terms.at + row->first_term;
#pragma GCC unroll 4
    for (size_t i = 0, count = row->n_terms; i < count; i++)
        sums[terms[i]] += amount;
}

static void sum_rows(Ridge *ridge, bool holding_out)
{
    memset(ridge->seen, 0, ridge->layout.n_terms * sizeof(Four));
    memset(ridge->right, 0, ridge->layout.n_terms * sizeof(Four));
    for (size_t i = 0; i < ridge->rows.len; i++) {
        RidgeRow *row = &ridge->rows.at[i];
        row->lanes = (Four){1, 1, 1, 1} * row->precision;
        if (holding_out)
            row->lanes[row->fold] = 0;
        add_to_terms(ridge, row, row->lanes, ridge->seen);
        add_to_terms(ridge, row, row->lanes * row->target, ridge->right);
    }
}

/* The preconditioner is the geometric mean of the prior's diagonal and the whole one: the latter
 * alone would break up the large cluster of eigenvalues that the prior gives. It leaves the absent
 * term's scale at 0, which keeps that weight at 0. */
static void apply_priors(Ridge *ridge)
{
    const TermLayout *layout = &ridge->layout;
    for (size_t group = 0, term = FIRST_CENTRE_TERM; group < layout->n_groups; group++) {
        float penalty = 1 / (layout->prior_sd[group] * layout->prior_sd[group]);
        for (; term < layout->group_end[group]; term++) {
            ridge->penalties[term] = (Four){1, 1, 1, 1} * penalty;
            for (int lane = 0; lane < 4; lane++)
                ridge->scales[term][lane] =
                    1 / sqrtf(penalty * (penalty + ridge->seen[term][lane]));
        }
    }
}

static void multiply(const Ridge *ridge, const Four *weights, Four *product)
{
    for (size_t term = 0; term < ridge->layout.n_terms; term++)
        product[term] = ridge->penalties[term] * weights[term];
    for (size_t i = 0; i < ridge->rows.len; i++) {
        const RidgeRow *row = &ridge->rows.at[i];
        add_to_terms(ridge, row, ridge_predict(ridge, weights, row) * row->lanes, product);
    }
}

/* Improves `weights`, which start as zeros or an earlier answer. */
static void solve(Ridge *ridge, const Four *right, int steps, Four *weights)
{
    const float tiny = 1e-20F; /* a lane that is solved already gives 0 / 0 */
    size_t n_terms = ridge->layout.n_terms;
    Four *residual = ridge->residual, *direction = ridge->direction, *product = ridge->product;
    multiply(ridge, weights, product);
    Four size = {0};
    for (size_t term = 0; term < n_terms; term++) {
        residual[term] = right[term] - product[term];
        direction[term] = residual[term] * ridge->scales[term];
        size += residual[term] * direction[term];
    }
    for (int step = 0; step < steps; step++) {
        multiply(ridge, direction, product);
        Four curvature = {0}, new_size = {0};
        for (size_t term = 0; term < n_terms; term++)
            curvature += direction[term] * product[term];
        Four length = size / (curvature + tiny);
        for (size_t term = 0; term < n_terms; term++) {
            weights[term] += length * direction[term];
            residual[term] -= length * product[term];
            new_size += residual[term] * residual[term] * ridge->scales[term];
        }
        Four kept = new_size / (size + tiny);
        for (size_t term = 0; term < n_terms; term++)
            direction[term] = residual[term] * ridge->scales[term] + kept * direction[term];
        size = new_size;
    }
}

/* Minus the gradient of the held-out rows' half squared error, less each fold's mean error. */
static void held_out_pull(Ridge *ridge)
{
    double error_sums[4] = {0}, precision_sums[4] = {0};
    for (size_t i = 0; i < ridge->rows.len; i++) {
        RidgeRow *row = &ridge->rows.at[i];
        row->error = row->target - ridge_predict(ridge, ridge->weights, row)[row->fold];
        error_sums[row->fold] += row->error * row->precision;
        precision_sums[row->fold] += row->precision;
    }
    memset(ridge->pull, 0, ridge->layout.n_terms * sizeof(Four));
    for (size_t i = 0; i < ridge->rows.len; i++) {
        const RidgeRow *row = &ridge->rows.at[i];
        float mean = (float)(error_sums[row->fold] / (precision_sums[row->fold] + 1e-20));
        Four amount = {0};
        amount[row->fold] = (row->error - mean) * row->precision;
        add_to_terms(ridge, row, amount, ridge->pull);
    }
}

/* Widening a group's prior lowers the held-out error in proportion to the sum of its
 * adjoint x penalty x weight (implicit differentiation; Bengio 2000). That gain is in units of log
 * likelihood, so a gain far below 1 moves the prior little, and a small table keeps its start. */
static void move_priors(Ridge *ridge, double stride)
{
    TermLayout *layout = &ridge->layout;
    double gains[MAX_TERM_GROUPS] = {0}, mean_square = 0;
    for (size_t group = 0, term = FIRST_CENTRE_TERM; group < layout->n_groups; group++) {
        Four sum = {0};
        for (; term < layout->group_end[group]; term++)
            sum += ridge->adjoint[term] * ridge->penalties[term] * ridge->weights[term];
        gains[group] = sum[0] + sum[1] + sum[2] + sum[3];
        mean_square += gains[group] * gains[group] / (double)layout->n_groups;
    }
    for (size_t group = 0; group < layout->n_groups; group++) {
        double gain = gains[group];
        layout->prior_sd[group] *=
            (float)exp(stride * gain / sqrt(gain * gain + mean_square / SHM.gain_ratio + 1));
    }
}

void ridge_tune(Ridge *ridge)
{
    keep_seen_terms(ridge);
    sum_rows(ridge, true);
    for (int round = 0; round < SHM.tuning_rounds; round++) {
        int steps = round ? SHM.tuning_steps : 2 * SHM.tuning_steps;
        apply_priors(ridge);
        solve(ridge, ridge->right, steps, ridge->weights);
        held_out_pull(ridge);
        solve(ridge, ridge->pull, steps, ridge->adjoint);
        move_priors(ridge, SHM.first_stride -
                               (SHM.first_stride - SHM.last_stride) * round / SHM.tuning_rounds);
    }
    memset(ridge->weights, 0, ridge->layout.n_terms * sizeof(Four));
}

void ridge_fit(Ridge *ridge, int steps)
{
    sum_rows(ridge, false);
    apply_priors(ridge);
    solve(ridge, ridge->right, steps, ridge->weights);
}

void ridge_free(Ridge *ridge)
{
    vec_free(&ridge->rows);
    vec_free(&ridge->terms);
    free(ridge->numbers);
    free(ridge->seen);
}
