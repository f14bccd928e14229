#include "shm/network/network.h"

const char *const NETWORK_PARTS[N_TASKS] = {"mf", "sub", "ws"};
static const char *const ACTIVATION_NAMES[] = {"relu", "elu"};

static const struct {
    const char *weight, *bias, *activation;
} ENTRIES[N_LAYERS] = {{"conv.weight", "conv.bias", "conv.activation"},
                       {"dense1.weight", "dense1.bias", "dense1.activation"},
                       {"dense2.weight", "dense2.bias", "dense2.activation"},
                       {"out.weight", "out.bias"}};

size_t network_outputs(const Network *network, size_t layer)
{
    if (layer == LAYER_OUTPUT)
        return network->shape.task == TASK_FREQUENCY ? 1 : 4;
    return network->shape.units[layer];
}

size_t network_inputs(const Network *network, size_t layer)
{
    if (layer == LAYER_CONVOLUTION)
        return 4 * network->shape.window;
    return network->shape.units[layer - 1] * (layer == LAYER_DENSE_1 ? network->shape.k : 1);
}

float *network_weight(const Network *network, size_t layer, size_t input, size_t output)
{
    Matrix weights = network->weights[layer];
    if (layer == LAYER_CONVOLUTION) {
        weights = network_band(network, output / BAND_FILTERS);
        output %= BAND_FILTERS;
    }
    if (input == network_inputs(network, layer))
        return layer_biases(weights) + output;
    if (layer == LAYER_DENSE_1) {
        size_t filters = network->shape.units[LAYER_CONVOLUTION];
        size_t position = input / filters, filter = input % filters, band = filter / BAND_FILTERS;
        input = band * BAND_FILTERS * network->shape.k +
                position * network_band(network, band).columns + filter % BAND_FILTERS;
    }
    return weights.at + input * weights.stride + output;
}

Network *network_new(NetworkShape shape)
{
    Network *network = xcalloc(1, sizeof *network);
    network->shape = shape;
    size_t rows = 4 * shape.window;
    for (size_t layer = 0; layer < N_LAYERS; layer++) {
        size_t columns = count_blocks(network_outputs(network, layer), FLOAT_LANES) * FLOAT_LANES;
        network->weights[layer] = (Matrix){NULL, rows, columns, columns};
        network->n_parameters += (rows + 1) * columns;
        rows = layer == LAYER_CONVOLUTION ? shape.k * columns : columns;
    }
    float *next = network->parameters = xcalloc_aligned(network->n_parameters, sizeof(float));
    for (Matrix *weights = network->weights; weights < network->weights + N_LAYERS; weights++) {
        weights->at = next;
        next = layer_biases(*weights) + weights->columns;
    }
    return network;
}

void network_free(Network *network)
{
    if (network)
        free(network->parameters);
    free(network);
}

/* The published networks have ReLU after the convolution and ELU after the dense layers. */
static Activation read_activation(const ModelText *text, const char *part, size_t layer)
{
    const ModelEntry *entry = model_text_find(text, part, ENTRIES[layer].activation);
    if (!entry)
        return layer == LAYER_CONVOLUTION ? ACTIVATION_RELU : ACTIVATION_ELU;
    for (size_t kind = 0; kind < COUNT_OF(ACTIVATION_NAMES); kind++)
        if (str_is(entry->values, ACTIVATION_NAMES[kind]))
            return (Activation)kind;
    fail_at(text->file, entry->line, "the activation \"" STR_FORMAT "\" is not relu or elu",
            STR_ARGS(entry->values));
}

static NetworkShape read_shape(const ModelText *text, NetworkTask task)
{
    const char *part = NETWORK_PARTS[task];
    NetworkShape shape = {.task = task};
    for (size_t layer = 0; layer < N_HIDDEN; layer++) {
        const ModelEntry *entry = model_text_require(text, part, ENTRIES[layer].weight);
        shape.units[layer] = entry->rows;
        shape.activations[layer] = read_activation(text, part, layer);
        if (layer == LAYER_CONVOLUTION)
            shape.window = entry->columns / 4;
        if (layer == LAYER_DENSE_1)
            shape.k = entry->columns / shape.units[LAYER_CONVOLUTION];
        if (entry->rows > MAX_UNITS)
            fail_at(text->file, entry->line, "a layer has more than %d units", MAX_UNITS);
    }
    if (shape.k % 2 == 0 || shape.k < 5 || shape.k > SHM_CONTEXT || shape.window == 0 ||
        shape.window > SHM_CONTEXT)
        fail_at(text->file, 0,
                "the network must read 5 to 21 bases, an odd number, with filters "
                "of at most 21");
    return shape;
}

/* A file has each layer as outputs x inputs. */
static void read_layer(const ModelText *text, const Network *network, size_t layer)
{
    const char *part = NETWORK_PARTS[network->shape.task];
    size_t inputs = network_inputs(network, layer), outputs = network_outputs(network, layer);
    double *weights = model_text_doubles(text, part, ENTRIES[layer].weight, outputs, inputs);
    double *biases = model_text_doubles(text, part, ENTRIES[layer].bias, outputs, 1);
    for (size_t input = 0; input <= inputs; input++)
        for (size_t output = 0; output < outputs; output++)
            *network_weight(network, layer, input, output) =
                (float)(input < inputs ? weights[output * inputs + input] : biases[output]);
    free(weights);
    free(biases);
}

Network *network_read(const ModelText *text, NetworkTask task)
{
    const char *part = NETWORK_PARTS[task];
    bool present = false;
    for (size_t i = 0; i < text->entries.len; i++)
        present |= str_is(text->entries.at[i].part, part);
    if (!present)
        return NULL;
    Network *network = network_new(read_shape(text, task));
    for (size_t layer = 0; layer < N_LAYERS; layer++)
        read_layer(text, network, layer);
    return network;
}

void network_write(const Network *network, Buf *out)
{
    enum { DIGITS = 6 };
    const char *part = NETWORK_PARTS[network->shape.task];
    for (size_t layer = 0; layer < N_LAYERS; layer++) {
        size_t inputs = network_inputs(network, layer), outputs = network_outputs(network, layer);
        float *stored = xmalloc((inputs + 1) * outputs, sizeof *stored);
        float *biases = stored + inputs * outputs;
        for (size_t input = 0; input <= inputs; input++)
            for (size_t output = 0; output < outputs; output++)
                *(input < inputs ? &stored[output * inputs + input] : &biases[output]) =
                    *network_weight(network, layer, input, output);
        if (layer < N_HIDDEN)
            model_text_put(out, part, ENTRIES[layer].activation,
                           str_of(ACTIVATION_NAMES[network->shape.activations[layer]]));
        model_text_put_floats(out, part, ENTRIES[layer].weight, stored, outputs, inputs, DIGITS);
        model_text_put_floats(out, part, ENTRIES[layer].bias, biases, outputs, 1, DIGITS);
        free(stored);
    }
}
