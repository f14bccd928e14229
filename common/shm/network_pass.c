#include "shm/network_pass.h"

/* Rows a power of two apart would compete for the same few sets of the cache. */
enum { ROW_PADDING = 16 };

typedef enum { PREDICTING, TRAINING, ALONG_PATH } Purpose;

struct NetworkPass {
    const Network *network;
    size_t rows;  /* in the batch */
    Matrix input; /* one-hot, with the convolution's zero padding */
    /* Each layer's outputs; for the convolution, one batch after another by position. */
    Matrix values[N_LAYERS];
    /* Laid out alike: the activations' slopes, which the backward pass turns into deltas. */
    float *slopes[N_LAYERS];

    Purpose purpose;
    const float *dropout;
    uint32_t key;
};

NetworkPass *pass_new(const Network *network)
{
    NetworkPass *pass = xcalloc(1, sizeof *pass);
    pass->network = network;
    size_t columns = 4 * (network->shape.k + network->shape.window - 1);
    size_t stride = columns + FLOAT_LANES;
    pass->input =
        (Matrix){xcalloc_aligned(MAX_BATCH_ROWS * stride, sizeof(float)), 0, columns, stride};
    for (size_t layer = 0; layer < N_LAYERS; layer++) {
        columns = network->weights[layer].columns;
        stride = columns + (layer == LAYER_CONVOLUTION ? ROW_PADDING : 0);
        size_t size = MAX_BATCH_ROWS * stride * (layer == LAYER_CONVOLUTION ? network->shape.k : 1);
        pass->values[layer] = (Matrix){xcalloc_aligned(size, sizeof(float)), 0, columns, stride};
        pass->slopes[layer] = xcalloc_aligned(size, sizeof(float));
    }
    return pass;
}

void pass_free(NetworkPass *pass)
{
    if (!pass)
        return;
    for (size_t layer = 0; layer < N_LAYERS; layer++) {
        free(pass->values[layer].at);
        free(pass->slopes[layer]);
    }
    free(pass->input.at);
    free(pass);
}

/* `position` is 0 but for the convolution. A prediction needs only one position at a time. */
static Matrix values_at(const NetworkPass *pass, size_t layer, size_t position)
{
    Matrix values = pass->values[layer];
    values.rows = pass->rows;
    values.at += pass->purpose == PREDICTING ? 0 : position * values.rows * values.stride;
    return values;
}

static Matrix slopes_at(const NetworkPass *pass, size_t layer, size_t position)
{
    Matrix slopes = values_at(pass, layer, position);
    slopes.at = pass->slopes[layer] + (slopes.at - pass->values[layer].at);
    return slopes;
}

static Matrix window_at(const NetworkPass *pass, size_t position)
{
    return (Matrix){pass->input.at + 4 * position, pass->rows, 4 * pass->network->shape.window,
                    pass->input.stride};
}

/* The first dense layer's weights for one position's filters. */
static Matrix dense_at(const Network *network, size_t position)
{
    Matrix weights = network->weights[LAYER_DENSE_1];
    weights.rows = network->weights[LAYER_CONVOLUTION].columns;
    weights.at += position * weights.rows * weights.stride;
    return weights;
}

static size_t left_padding(const Network *network)
{
    return (network->shape.window - 1) / 2;
}

static void set_input(NetworkPass *pass, size_t row, const ShmSite *site, float value)
{
    size_t k = pass->network->shape.k;
    float *input = pass->input.at + row * pass->input.stride + 4 * left_padding(pass->network);
    memset(input, 0, 4 * k * sizeof *input);
    for (size_t i = 0; i < k; i++) {
        unsigned base = site->bases[SHM_FLANK - k / 2 + i];
        if (base != BASE_OTHER)
            input[4 * i + base] = value;
    }
}

static Matrix begin_layer(const NetworkPass *pass, size_t layer, size_t position)
{
    Matrix values = values_at(pass, layer, position);
    const float *biases = layer_biases(pass->network->weights[layer]);
    for (size_t row = 0; row < values.rows; row++)
        memcpy(values.at + row * values.stride, biases, values.columns * sizeof *biases);
    return values;
}

static void end_layer(NetworkPass *pass, size_t layer, size_t position)
{
    Activation kind = pass->network->shape.activations[layer];
    Matrix values = values_at(pass, layer, position);
    float *slopes = slopes_at(pass, layer, position).at;
    size_t count = values.rows * values.stride;
    if (pass->purpose == PREDICTING) {
        KERNEL_CALL(activate)(kind, values.at, count);
    } else if (pass->purpose == ALONG_PATH) {
        KERNEL_CALL(activate_along)(kind, values, slopes);
    } else {
        float dropout = pass->dropout[layer];
        KERNEL_CALL(activate_dropping)(kind, dropout, pass->key, values.at, slopes, count);
        pass->key += (uint32_t)count;
    }
}

static Matrix forward(NetworkPass *pass, Purpose purpose, size_t rows)
{
    const Network *network = pass->network;
    pass->purpose = purpose;
    pass->rows = rows;
    Matrix values = begin_layer(pass, LAYER_DENSE_1, 0);
    for (size_t position = 0; position < network->shape.k; position++) {
        Matrix filters = begin_layer(pass, LAYER_CONVOLUTION, position);
        KERNEL_CALL(layer_forward)(window_at(pass, position), network->weights[0], filters);
        end_layer(pass, LAYER_CONVOLUTION, position);
        KERNEL_CALL(layer_forward)(filters, dense_at(network, position), values);
    }
    for (size_t layer = LAYER_DENSE_2; layer < N_LAYERS; layer++) {
        end_layer(pass, layer - 1, 0);
        Matrix next = begin_layer(pass, layer, 0);
        KERNEL_CALL(layer_forward)(values, network->weights[layer], next);
        values = next;
    }
    return values;
}

Matrix pass_predict(NetworkPass *pass, const ShmSite *sites, size_t count)
{
    for (size_t row = 0; row < count; row++)
        set_input(pass, row, &sites[row], 1);
    return forward(pass, PREDICTING, count);
}

Matrix pass_encodings(const NetworkPass *pass)
{
    Matrix encodings = values_at(pass, LAYER_DENSE_2, 0);
    encodings.columns = network_outputs(pass->network, LAYER_DENSE_2);
    return encodings;
}

/* From the output's deltas to the first dense layer's, for the first `rows`. */
static Matrix backward_to_dense(const NetworkPass *pass, size_t rows)
{
    Matrix deltas = slopes_at(pass, LAYER_OUTPUT, 0);
    deltas.rows = rows;
    for (size_t layer = LAYER_OUTPUT; layer > LAYER_DENSE_1; layer--) {
        Matrix slopes = slopes_at(pass, layer - 1, 0);
        slopes.rows = rows;
        KERNEL_CALL(layer_backward)(deltas, pass->network->weights[layer], slopes);
        deltas = slopes;
    }
    return deltas;
}

static void add_rows(Matrix matrix, float *restrict sums)
{
    for (size_t row = 0; row < matrix.rows; row++)
        for (size_t column = 0; column < matrix.columns; column++)
            sums[column] += matrix.at[row * matrix.stride + column];
}

static Matrix gradient_of(const Network *network, Matrix weights, float *gradient)
{
    weights.at = gradient + (weights.at - network->parameters);
    return weights;
}

double pass_gradient(NetworkPass *pass, const NetworkTarget *targets, size_t count,
                     const float *dropout, uint32_t key, float *gradient)
{
    const Network *network = pass->network;
    for (size_t row = 0; row < count; row++)
        set_input(pass, row, &targets[row].site, 1);
    pass->dropout = dropout;
    pass->key = key;
    Matrix outputs = forward(pass, TRAINING, count);
    double loss = 0;
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < network_outputs(network, LAYER_OUTPUT); i++) {
            float error = outputs.at[row * outputs.stride + i] - targets[row].outputs[i];
            pass->slopes[LAYER_OUTPUT][row * outputs.stride + i] = 2 * targets[row].weight * error;
            loss += (double)targets[row].weight * error * error;
        }
    }
    Matrix dense = backward_to_dense(pass, count);
    for (size_t layer = LAYER_DENSE_1; layer < N_LAYERS; layer++) {
        Matrix sums = gradient_of(network, network->weights[layer], gradient);
        add_rows(slopes_at(pass, layer, 0), layer_biases(sums));
        if (layer > LAYER_DENSE_1)
            KERNEL_CALL(layer_gradient)
        (values_at(pass, layer - 1, 0), slopes_at(pass, layer, 0), sums);
    }
    Matrix filter_sums = gradient_of(network, network->weights[LAYER_CONVOLUTION], gradient);
    for (size_t position = network->shape.k; position-- > 0;) {
        Matrix weights = dense_at(network, position);
        Matrix filters = values_at(pass, LAYER_CONVOLUTION, position);
        Matrix deltas = slopes_at(pass, LAYER_CONVOLUTION, position);
        KERNEL_CALL(layer_gradient)(filters, dense, gradient_of(network, weights, gradient));
        KERNEL_CALL(layer_backward)(dense, weights, deltas);
        KERNEL_CALL(layer_gradient)(window_at(pass, position), deltas, filter_sums);
        add_rows(deltas, layer_biases(filter_sums));
    }
    return loss;
}

double mixed_output(const Network *network, Matrix outputs, size_t row, const float *mix)
{
    double sum = 0;
    for (size_t i = 0; i < network_outputs(network, LAYER_OUTPUT); i++)
        sum += (double)mix[i] * outputs.at[row * outputs.stride + i];
    return sum;
}

/* On each step of the path an activation's slope is its secant, not a tangent. The sum over bases
 * is then the change in output for any number of steps, even across a ReLU's corner. */
Attribution pass_attribute(NetworkPass *pass, const ShmSite *site, const float *mix, size_t steps)
{
    const Network *network = pass->network;
    for (size_t row = 0; row <= steps; row++)
        set_input(pass, row, site, (float)row / (float)steps);
    Matrix outputs = forward(pass, ALONG_PATH, steps + 1);
    Attribution attribution = {mixed_output(network, outputs, steps, mix),
                               mixed_output(network, outputs, 0, mix)};
    for (size_t row = 0; row < steps; row++)
        for (size_t i = 0; i < network_outputs(network, LAYER_OUTPUT); i++)
            pass->slopes[LAYER_OUTPUT][row * outputs.stride + i] = mix[i] / (float)steps;
    Matrix dense = backward_to_dense(pass, steps);

    for (size_t position = 0; position < network->shape.k; position++) {
        Matrix deltas = slopes_at(pass, LAYER_CONVOLUTION, position);
        KERNEL_CALL(layer_backward)(dense, dense_at(network, position), deltas);
        /* The convolution is linear, so the steps can be summed before going back through it. */
        Matrix sum = {deltas.at, 1, deltas.columns};
        add_rows((Matrix){deltas.at + deltas.stride, steps - 1, deltas.columns, deltas.stride},
                 sum.at);
        float window[4 * SHM_CONTEXT + FLOAT_LANES] = {0};
        Matrix inputs = window_at(pass, position);
        memcpy(window, inputs.at + steps * inputs.stride, inputs.columns * sizeof *window);
        KERNEL_CALL(layer_backward)(sum, network->weights[0], (Matrix){window, 1, inputs.columns});
        for (size_t i = 0; i < inputs.columns; i++)
            if (window[i] != 0)
                attribution.of_base[position + i / 4 - left_padding(network)] += window[i];
    }
    return attribution;
}
