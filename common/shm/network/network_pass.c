#include "shm/network/network.h"

#include "base/dict.h"
#include "base/threads.h"

#include <stdatomic.h>

typedef enum { PREDICTING, TRAINING, ALONG_PATH } Purpose;

/* A layer's outputs for a batch, and their activations' slopes, which the backward pass turns into
 * deltas. */
typedef struct {
    Matrix values, slopes;
} Units;

struct NetworkPass {
    const Network *network;
    size_t n_bands;
    size_t rows;  /* in the batch */
    Matrix input; /* one-hot, with the convolution's zero padding */
    /* For the convolution, one batch after another by band and then position. */
    float *values[N_LAYERS], *slopes[N_LAYERS];
    float *shares; /* each band's part of the first dense layer's sums */

    Purpose purpose;
    const float *dropout;
    uint32_t key;
    float *gradient;
    const DescentStep *step;
};

NetworkPass *pass_new(const Network *network)
{
    NetworkPass *pass = xcalloc(1, sizeof *pass);
    pass->network = network;
    pass->n_bands = count_blocks(network->weights[LAYER_CONVOLUTION].columns, BAND_FILTERS);
    size_t columns = 4 * (network->shape.k + network->shape.window - 1);
    size_t stride = columns + FLOAT_LANES;
    pass->input =
        (Matrix){xcalloc_aligned(MAX_BATCH_ROWS * stride, sizeof(float)), 0, columns, stride};
    for (size_t layer = 0; layer < N_LAYERS; layer++) {
        size_t size = MAX_BATCH_ROWS * network->weights[layer].columns *
                      (layer == LAYER_CONVOLUTION ? network->shape.k : 1);
        pass->values[layer] = xcalloc_aligned(size, sizeof(float));
        pass->slopes[layer] = xcalloc_aligned(size, sizeof(float));
    }
    pass->shares = xcalloc_aligned(
        pass->n_bands * MAX_BATCH_ROWS * network->weights[LAYER_DENSE_1].columns, sizeof(float));
    return pass;
}

void pass_free(NetworkPass *pass)
{
    if (!pass)
        return;
    for (size_t layer = 0; layer < N_LAYERS; layer++) {
        free(pass->values[layer]);
        free(pass->slopes[layer]);
    }
    free(pass->input.at);
    free(pass->shares);
    free(pass);
}

static Units units_at(const NetworkPass *pass, size_t layer, size_t offset, size_t columns)
{
    return (Units){{pass->values[layer] + offset, pass->rows, columns, columns},
                   {pass->slopes[layer] + offset, pass->rows, columns, columns}};
}

static Units dense_units(const NetworkPass *pass, size_t layer)
{
    return units_at(pass, layer, 0, pass->network->weights[layer].columns);
}

/* A prediction needs only one position at a time. */
static Units band_units(const NetworkPass *pass, size_t band, size_t position)
{
    size_t columns = network_band(pass->network, band).columns;
    size_t before = band * BAND_FILTERS * pass->network->shape.k +
                    (pass->purpose == PREDICTING ? 0 : position * columns);
    return units_at(pass, LAYER_CONVOLUTION, before * pass->rows, columns);
}

static Matrix band_share(const NetworkPass *pass, size_t band)
{
    Matrix share = dense_units(pass, LAYER_DENSE_1).values;
    share.at = pass->shares + band * share.rows * share.stride;
    return share;
}

/* A path has one site, in row 0. */
static Matrix window_at(const NetworkPass *pass, size_t position)
{
    return (Matrix){pass->input.at + 4 * position, pass->purpose == ALONG_PATH ? 1 : pass->rows,
                    4 * pass->network->shape.window, pass->input.stride};
}

/* The first dense layer's weights for a band's filters at one position. */
static Matrix dense_at(const Network *network, size_t band, size_t position)
{
    Matrix weights = network->weights[LAYER_DENSE_1];
    weights.rows = network_band(network, band).columns;
    weights.at +=
        (band * BAND_FILTERS * network->shape.k + position * weights.rows) * weights.stride;
    return weights;
}

static size_t left_padding(const Network *network)
{
    return (network->shape.window - 1) / 2;
}

static void set_input(NetworkPass *pass, size_t row, const ShmSite *site)
{
    size_t k = pass->network->shape.k;
    float *input = pass->input.at + row * pass->input.stride + 4 * left_padding(pass->network);
    memset(input, 0, 4 * k * sizeof *input);
    for (size_t i = 0; i < k; i++) {
        unsigned base = site->bases[SHM_FLANK - k / 2 + i];
        if (base != BASE_OTHER)
            input[4 * i + base] = 1;
    }
}

static void start_at_biases(Matrix weights, Matrix values)
{
    for (size_t row = 0; row < values.rows; row++)
        for (size_t column = 0; column < values.columns; column += FLOAT_LANES)
            memcpy(values.at + row * values.stride + column, layer_biases(weights) + column,
                   FLOAT_LANES * sizeof(float));
}

static void activate_units(const NetworkPass *pass, size_t layer, Units units)
{
    Activation kind = pass->network->shape.activations[layer];
    size_t count = units.values.rows * units.values.stride;
    if (pass->purpose == PREDICTING) {
        WIDE_KERNEL_CALL(activate)(kind, units.values.at, count);
    } else if (pass->purpose == ALONG_PATH) {
        WIDE_KERNEL_CALL(activate_along)(kind, units.values, units.slopes.at);
    } else {
        /* Each unit of each layer has a key of its own. */
        size_t place = layer << 24 | (size_t)(units.values.at - pass->values[layer]);
        WIDE_KERNEL_CALL(activate_dropping)
        (kind, pass->dropout[layer], pass->key + (uint32_t)place, units.values.at, units.slopes.at,
         count);
    }
}

/* The convolution is linear, so its sums run straight from the biases to those of the site. */
static void follow_path(const NetworkPass *pass, size_t position, Matrix weights, Units filters)
{
    float sums[BAND_FILTERS];
    Matrix end = {sums, 1, weights.columns};
    start_at_biases(weights, end);
    WIDE_KERNEL_CALL(layer_forward)(window_at(pass, position), weights, end);
    WIDE_KERNEL_CALL(activate_straight)
    (pass->network->shape.activations[LAYER_CONVOLUTION], layer_biases(weights), sums,
     filters.values, filters.slopes.at);
}

static void add_row(Matrix matrix, size_t from, size_t to)
{
    for (size_t column = 0; column < matrix.columns; column++)
        matrix.at[to * matrix.stride + column] += matrix.at[from * matrix.stride + column];
}

static void forward_band(const NetworkPass *pass, size_t band)
{
    Matrix weights = network_band(pass->network, band), share = band_share(pass, band);
    memset(share.at, 0, share.rows * share.stride * sizeof *share.at);
    for (size_t position = 0; position < pass->network->shape.k; position++) {
        Units filters = band_units(pass, band, position);
        if (pass->purpose == ALONG_PATH) {
            follow_path(pass, position, weights, filters);
        } else {
            start_at_biases(weights, filters.values);
            WIDE_KERNEL_CALL(layer_forward)(window_at(pass, position), weights, filters.values);
            activate_units(pass, LAYER_CONVOLUTION, filters);
        }
        WIDE_KERNEL_CALL(layer_forward)
        (filters.values, dense_at(pass->network, band, position), share);
    }
    /* Two running sums undo a path's second differences. */
    for (size_t first = pass->purpose == ALONG_PATH ? 2 : 0; first > 0; first--)
        for (size_t row = first; row < share.rows; row++)
            add_row(share, row - 1, row);
}

typedef struct {
    const NetworkPass *pass;
    void (*work)(const NetworkPass *pass, size_t band);
    atomic_uint taken; /* a bit for each band */
} BandJob;

/* A thread starts at the same band in every step, so that the weights stay in its cache. */
static void take_band(void *context, size_t item, size_t worker)
{
    (void)item;
    BandJob *job = context;
    size_t count = job->pass->n_bands, band = worker * count / MIN(thread_count(), count);
    while (atomic_fetch_or(&job->taken, 1U << band) >> band & 1)
        band = (band + 1) % count;
    job->work(job->pass, band);
}

static void share_bands(const NetworkPass *pass, void (*work)(const NetworkPass *, size_t))
{
    _Static_assert(MAX_UNITS / BAND_FILTERS <= 32, "a bit for each band");
    parallel_for(pass->n_bands, take_band, &(BandJob){pass, work});
}

static void add_rows(Matrix matrix, float *restrict sums)
{
    for (size_t row = 0; row < matrix.rows; row++)
        for (size_t column = 0; column < matrix.columns; column++)
            sums[column] += matrix.at[row * matrix.stride + column];
}

static Matrix forward(NetworkPass *pass, Purpose purpose, size_t rows)
{
    const Network *network = pass->network;
    pass->purpose = purpose;
    pass->rows = rows;
    if (purpose == TRAINING)
        share_bands(pass, forward_band);
    else
        for (size_t band = 0; band < pass->n_bands; band++)
            forward_band(pass, band);
    Units units = dense_units(pass, LAYER_DENSE_1);
    size_t size = rows * units.values.stride;
    start_at_biases(network->weights[LAYER_DENSE_1], units.values);
    add_rows((Matrix){pass->shares, pass->n_bands, size, size}, units.values.at);
    for (size_t layer = LAYER_DENSE_2; layer < N_LAYERS; layer++) {
        activate_units(pass, layer - 1, units);
        Units next = dense_units(pass, layer);
        start_at_biases(network->weights[layer], next.values);
        WIDE_KERNEL_CALL(layer_forward)(units.values, network->weights[layer], next.values);
        units = next;
    }
    return units.values;
}

Matrix pass_predict(NetworkPass *pass, const ShmSite *sites, size_t count)
{
    for (size_t row = 0; row < count; row++)
        set_input(pass, row, &sites[row]);
    return forward(pass, PREDICTING, count);
}

Matrix pass_encodings(const NetworkPass *pass)
{
    Matrix encodings = dense_units(pass, LAYER_DENSE_2).values;
    encodings.columns = network_outputs(pass->network, LAYER_DENSE_2);
    return encodings;
}

/* From the output's deltas to the first dense layer's, for the first `rows`. */
static Matrix backward_to_dense(const NetworkPass *pass, size_t rows)
{
    Matrix deltas = dense_units(pass, LAYER_OUTPUT).slopes;
    deltas.rows = rows;
    for (size_t layer = LAYER_OUTPUT; layer > LAYER_DENSE_1; layer--) {
        Matrix slopes = dense_units(pass, layer - 1).slopes;
        slopes.rows = rows;
        WIDE_KERNEL_CALL(layer_backward)(deltas, pass->network->weights[layer], slopes);
        deltas = slopes;
    }
    return deltas;
}

static Matrix gradient_of(const NetworkPass *pass, Matrix weights)
{
    weights.at = pass->gradient + (weights.at - pass->network->parameters);
    return weights;
}

static void take_step(const NetworkPass *pass, float *weights, size_t count)
{
    const DescentStep *step = pass->step;
    size_t first = (size_t)(weights - pass->network->parameters);
    if (!step)
        return;
    WIDE_KERNEL_CALL(rmsprop_step)
    (weights, pass->gradient + first, step->mean_squares + first, count, step->rate, step->kept);
}

static void backward_band(const NetworkPass *pass, size_t band)
{
    Matrix deltas = dense_units(pass, LAYER_DENSE_1).slopes;
    Matrix weights = network_band(pass->network, band), sums = gradient_of(pass, weights);
    for (size_t position = pass->network->shape.k; position-- > 0;) {
        Matrix dense = dense_at(pass->network, band, position);
        Units filters = band_units(pass, band, position);
        WIDE_KERNEL_CALL(layer_gradient)(filters.values, deltas, gradient_of(pass, dense));
        WIDE_KERNEL_CALL(layer_backward)(deltas, dense, filters.slopes);
        take_step(pass, dense.at, dense.rows * dense.stride);
        WIDE_KERNEL_CALL(layer_gradient)(window_at(pass, position), filters.slopes, sums);
        add_rows(filters.slopes, layer_biases(sums));
    }
    for (size_t row = 0; row <= weights.rows; row++)
        take_step(pass, weights.at + row * weights.stride, weights.columns);
}

/* The weights that belong to no band: all from the first dense layer's biases on. */
static void backward_rest(const NetworkPass *pass)
{
    const Network *network = pass->network;
    for (size_t layer = LAYER_DENSE_1; layer < N_LAYERS; layer++) {
        Matrix sums = gradient_of(pass, network->weights[layer]);
        Matrix deltas = dense_units(pass, layer).slopes;
        add_rows(deltas, layer_biases(sums));
        if (layer > LAYER_DENSE_1)
            WIDE_KERNEL_CALL(layer_gradient)(dense_units(pass, layer - 1).values, deltas, sums);
    }
    float *first = layer_biases(network->weights[LAYER_DENSE_1]);
    take_step(pass, first, (size_t)(network->parameters + network->n_parameters - first));
}

double pass_gradient(NetworkPass *pass, const NetworkTarget *targets, size_t count,
                     const float *dropout, uint32_t key, float *gradient, const DescentStep *step)
{
    const Network *network = pass->network;
    for (size_t row = 0; row < count; row++)
        set_input(pass, row, &targets[row].site);
    pass->dropout = dropout;
    pass->key = key;
    pass->gradient = gradient;
    pass->step = step;
    Matrix outputs = forward(pass, TRAINING, count);
    double loss = 0;
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < network_outputs(network, LAYER_OUTPUT); i++) {
            float error = outputs.at[row * outputs.stride + i] - targets[row].outputs[i];
            pass->slopes[LAYER_OUTPUT][row * outputs.stride + i] = 2 * targets[row].weight * error;
            loss += (double)targets[row].weight * error * error;
        }
    }
    backward_to_dense(pass, count);
    backward_rest(pass);
    share_bands(pass, backward_band);
    return loss;
}

Explainer *explainer_new(int new_base, size_t steps)
{
    Explainer *explainer = xcalloc(1, sizeof *explainer);
    explainer->new_base = new_base;
    explainer->steps = steps;
    pthread_mutex_init(&explainer->lock, NULL);
    return explainer;
}

static bool is_explained(const Explainer *explainer, const Network *network, const ShmSite *site,
                         size_t output)
{
    int chosen = network->shape.task == TASK_FREQUENCY ? 0 : explainer->new_base;
    return chosen < 0 ? output != site->bases[SHM_FLANK] : output == (size_t)chosen;
}

double explained_output(const Explainer *explainer, const NetworkPass *pass, const ShmSite *site,
                        size_t row)
{
    Matrix outputs = dense_units(pass, LAYER_OUTPUT).values;
    double sum = 0;
    for (size_t i = 0; i < network_outputs(pass->network, LAYER_OUTPUT); i++)
        sum += is_explained(explainer, pass->network, site, i)
                   ? outputs.at[row * outputs.stride + i]
                   : 0;
    return sum;
}

/* Adds what reaches each base through a band's filters at one position. `dense` has the first dense
 * layer's deltas, summed from each step to the last. */
static void attribute_filters(const NetworkPass *pass, size_t band, size_t position, Matrix dense,
                              double *of_base)
{
    const Network *network = pass->network;
    size_t steps = dense.rows;
    Matrix deltas = band_units(pass, band, position).slopes;
    WIDE_KERNEL_CALL(layer_backward)(dense, dense_at(network, band, position), deltas);
    /* The convolution is linear, so the steps can be summed before going back through it. */
    Matrix sum = {deltas.at, 1, deltas.columns};
    add_rows((Matrix){deltas.at + deltas.stride, steps - 1, deltas.columns, deltas.stride}, sum.at);
    float window[4 * SHM_CONTEXT + FLOAT_LANES] = {0};
    Matrix inputs = window_at(pass, position);
    memcpy(window, inputs.at, inputs.columns * sizeof *window);
    WIDE_KERNEL_CALL(layer_backward)
    (sum, network_band(network, band), (Matrix){window, 1, inputs.columns});
    for (size_t i = 0; i < inputs.columns; i++)
        if (window[i] != 0)
            of_base[position + i / 4 - left_padding(network)] += window[i];
}

/* On each step of the path an activation's slope is its secant, not a tangent. The sum over bases
 * is then the change in output for any number of steps, even across a ReLU's corner. */
static Attribution attribute(const Explainer *explainer, NetworkPass *pass, const ShmSite *site)
{
    size_t steps = explainer->steps;
    const Network *network = pass->network;
    set_input(pass, 0, site);
    Matrix outputs = forward(pass, ALONG_PATH, steps + 1);
    Attribution attribution = {explained_output(explainer, pass, site, steps),
                               explained_output(explainer, pass, site, 0)};
    for (size_t row = 0; row < steps; row++)
        for (size_t i = 0; i < network_outputs(network, LAYER_OUTPUT); i++)
            pass->slopes[LAYER_OUTPUT][row * outputs.stride + i] =
                (float)is_explained(explainer, network, site, i) / (float)steps;
    Matrix dense = backward_to_dense(pass, steps);
    /* A bend in a filter's slope lasts through all the later steps. */
    for (size_t row = steps - 1; row > 0; row--)
        add_row(dense, row, row - 1);
    for (size_t band = 0; band < pass->n_bands; band++)
        for (size_t position = 0; position < network->shape.k; position++)
            attribute_filters(pass, band, position, dense, attribution.of_base);
    return attribution;
}

/* Each k-mer has one slot, and the latest answer takes it. */
Attribution explain_site(Explainer *explainer, NetworkPass *pass, const ShmSite *site)
{
    size_t k = pass->network->shape.k;
    struct ExplainedKmer answer = {0};
    shm_site_letters(site, (int)k, answer.kmer);
    struct ExplainedKmer *slot =
        &explainer->slots[hash_bytes((Str){answer.kmer, k}) % COUNT_OF(explainer->slots)];
    pthread_mutex_lock(&explainer->lock);
    struct ExplainedKmer held = *slot;
    pthread_mutex_unlock(&explainer->lock);
    if (memcmp(held.kmer, answer.kmer, k) == 0)
        return held.attribution;
    answer.attribution = attribute(explainer, pass, site);
    pthread_mutex_lock(&explainer->lock);
    *slot = answer;
    pthread_mutex_unlock(&explainer->lock);
    return answer.attribution;
}
