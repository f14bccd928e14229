/* DeepSHM's network (Tang, Krantsevich and MacCarthy 2022): a one-hot k-mer, a convolution padded
 * to keep its length, two dense layers and a linear output. */
#ifndef IGSIEVE_SHM_NETWORK_NETWORK_H
#define IGSIEVE_SHM_NETWORK_NETWORK_H

#include "shm/model_text.h"
#include "shm/network/layer_kernel.h"
#include "shm/site.h"

#include <pthread.h>

typedef enum {
    TASK_FREQUENCY,    /* one output: the log of the mutation frequency */
    TASK_SUBSTITUTION, /* four: each new base's share */
    TASK_WEIGHTED,     /* four: frequency x share */
    N_TASKS
} NetworkTask;

extern const char *const NETWORK_PARTS[N_TASKS]; /* their names in a model file */

enum { LAYER_CONVOLUTION, LAYER_DENSE_1, LAYER_DENSE_2, LAYER_OUTPUT, N_LAYERS };
enum { N_HIDDEN = LAYER_OUTPUT, MAX_UNITS = 1024 };

typedef struct {
    NetworkTask task;
    size_t k, window;       /* bases in the k-mer, and under a filter */
    size_t units[N_HIDDEN]; /* the filters, then the dense layers' sizes */
    Activation activations[N_HIDDEN];
} NetworkShape;

/* The convolution's filters are taken in bands. A band has its own weights there and in the first
 * dense layer, which is nearly all the work, so threads can share out a batch by bands. Its weights
 * lie together, or one core's prefetcher would keep taking those that another is writing. */
enum { BAND_FILTERS = 64 };

/* Each layer's outputs are padded to whole vectors with units whose weights are all 0. A
 * convolution's inputs go by offset and then base, and it has a matrix for each band. The first
 * dense layer's go by band, position and filter. A matrix's biases are the row after it. */
typedef struct {
    NetworkShape shape;
    size_t n_parameters;
    float *parameters;
    Matrix weights[N_LAYERS]; /* views into the parameters */
} Network;

static inline float *layer_biases(Matrix weights)
{
    return weights.at + weights.rows * weights.stride;
}

static inline Matrix network_band(const Network *network, size_t band)
{
    Matrix weights = network->weights[LAYER_CONVOLUTION];
    weights.at += band * BAND_FILTERS * (weights.rows + 1);
    weights.stride = weights.columns = MIN(weights.columns - band * BAND_FILTERS, BAND_FILTERS);
    return weights;
}

/* A layer's size without the padding. */
size_t network_inputs(const Network *network, size_t layer);
size_t network_outputs(const Network *network, size_t layer);

/* The first dense layer's inputs are numbered by position and then filter, as in a file. The input
 * after a layer's last is its bias. */
float *network_weight(const Network *network, size_t layer, size_t input, size_t output);

Network *network_new(NetworkShape shape); /* all weights 0 */
void network_free(Network *network);      /* accepts NULL */

Network *network_read(const ModelText *text, NetworkTask task); /* NULL if it has none */
void network_write(const Network *network, Buf *out);

/* Passes through a network (network_pass.c): forward to predict, and back for gradients or
 * attributions. A pass is one thread's space, and takes batches of 1 to MAX_BATCH_ROWS sites. */
typedef struct NetworkPass NetworkPass;

NetworkPass *pass_new(const Network *network);
void pass_free(NetworkPass *pass); /* accepts NULL */

/* Returns the outputs, a row for each site. They last until the next call. */
Matrix pass_predict(NetworkPass *pass, const ShmSite *sites, size_t count);
/* The last hidden layer's values in that prediction. */
Matrix pass_encodings(const NetworkPass *pass);

typedef struct {
    ShmSite site;
    float weight, outputs[4];
} NetworkTarget;

/* The arguments of rmsprop_step(). */
typedef struct {
    float *mean_squares;
    float rate, kept;
} DescentStep;

/* Adds to `gradient`, which is laid out as the parameters are, that of the sum of
 * weight x (output - target)^2, and returns the sum. `key` decides what is dropped. Given a `step`,
 * it also moves each weight while that is in the cache, and clears the gradient. It uses the
 * threads that are free. */
double pass_gradient(NetworkPass *pass, const NetworkTarget *targets, size_t count,
                     const float *dropout, uint32_t key, float *gradient, const DescentStep *step);

enum { MAX_PATH_STEPS = MAX_BATCH_ROWS - 1 };

/* One output of a network, to explain. Alleles and reads share most of their k-mers, so all threads
 * share its recent answers. */
typedef struct {
    int new_base; /* chooses among four outputs; with -1 those of the three new bases are summed */
    size_t steps;
    pthread_mutex_t lock; /* guards the slots */
    struct ExplainedKmer {
        char kmer[SHM_CONTEXT];
        Attribution attribution;
    } slots[1 << 15];
} Explainer;

Explainer *explainer_new(int new_base, size_t steps); /* release with free() */

/* That output for the site in row `row` of the pass's last batch. */
double explained_output(const Explainer *explainer, const NetworkPass *pass, const ShmSite *site,
                        size_t row);

/* Its Integrated Gradients (Sundararajan, Taly and Yan 2017). */
Attribution explain_site(Explainer *explainer, NetworkPass *pass, const ShmSite *site);

#endif
