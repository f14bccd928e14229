#include "shm/fit/training.h"

#include "base/threads.h"
#include "stats/random.h"

#include <gsl/gsl_randist.h>

NetworkRecipe network_recipe(NetworkTask task, size_t k)
{
    NetworkRecipe recipe = {
        .shape = {task, k, 8, {256, 64, 16}, {ACTIVATION_RELU, ACTIVATION_ELU, ACTIVATION_ELU}},
        .dropout = {0.3F, 0, 0.4F},
        .epochs = 30,
        .batch = 32,
        .rate = 0x1p-10,
        .decay = 1};
    if (task == TASK_SUBSTITUTION) {
        recipe.shape.window = 4;
        recipe.shape.units[LAYER_DENSE_2] = 32;
        memcpy(recipe.dropout, (float[]){0.4F, 0.1F, 0.2F}, sizeof recipe.dropout);
        recipe.epochs = 15;
    }
    return recipe;
}

/* The paper weighs all sites alike and takes the log of each frequency. Real tables have sites of
 * little coverage or no mutation, so here each is weighed by its precision. */
static NetworkTarget target_of(NetworkTask task, const Example *example, const ShmRate *fivemers)
{
    NetworkTarget target = {example->site};
    const ShmRate *expected = fivemer_rate(fivemers, &example->site);
    if (task == TASK_FREQUENCY) {
        LogRate seen = observe_log_rate(example, log(expected->mutability));
        target.outputs[0] = (float)seen.value;
        target.weight = (float)(1 / (seen.variance + SHM.site_variance));
        return target;
    }
    double changes = changes_with_shares(example), exposure = example->exposure;
    double scale = task == TASK_WEIGHTED ? example->mutations / exposure : 1;
    for (int base = 0; base < 4; base++)
        target.outputs[base] =
            (float)(scale * (changes > 0 ? example->to[base] / changes : expected->to[base]));
    target.weight = (float)(task == TASK_WEIGHTED
                                ? 1 / (1 / exposure + expected->mutability * SHM.site_variance)
                                : changes / (1 + changes * SHM.share_variance));
    return target;
}

/* Outputs are learnt as (output - mean) / unit. */
typedef struct {
    double means[4], unit;
} OutputScale;

/* Also makes the weights' sum over a batch about 1. Frequencies have no natural unit, so they are
 * measured against their mean. */
static OutputScale standardise(const NetworkRecipe *recipe, NetworkTarget *targets, size_t count)
{
    OutputScale scale = {.unit = 1};
    double weight = 0;
    for (size_t i = 0; i < count; i++)
        weight += targets[i].weight;
    for (size_t i = 0; i < count; i++)
        for (int output = 0; output < 4; output++)
            scale.means[output] += targets[i].weight / weight * targets[i].outputs[output];
    if (recipe->shape.task == TASK_WEIGHTED)
        scale.unit = scale.means[0] + scale.means[1] + scale.means[2] + scale.means[3];
    for (size_t i = 0; i < count; i++) {
        targets[i].weight *= (float)((double)count / weight / (double)recipe->batch);
        for (int output = 0; output < 4; output++)
            targets[i].outputs[output] =
                (float)((targets[i].outputs[output] - scale.means[output]) / scale.unit);
    }
    return scale;
}

static void restore_scale(Network *network, OutputScale scale)
{
    Matrix weights = network->weights[LAYER_OUTPUT];
    for (size_t i = 0; i < (weights.rows + 1) * weights.stride; i++)
        weights.at[i] *= (float)scale.unit;
    for (size_t output = 0; output < network_outputs(network, LAYER_OUTPUT); output++)
        layer_biases(weights)[output] += (float)scale.means[output];
}

/* He's normal start for the hidden layers, and Glorot's for the output. */
static void draw_weights(Network *network, gsl_rng *generator)
{
    for (size_t layer = 0; layer < N_LAYERS; layer++) {
        size_t inputs = network_inputs(network, layer), outputs = network_outputs(network, layer);
        double sd = sqrt(2.0 / (double)(layer == LAYER_OUTPUT ? inputs + outputs : inputs));
        for (size_t input = 0; input < inputs; input++)
            for (size_t output = 0; output < outputs; output++)
                *network_weight(network, layer, input, output) =
                    (float)gsl_ran_gaussian_ziggurat(generator, sd);
    }
}

typedef struct {
    const NetworkRecipe *recipe;
    const TrainingSet *set;
    const ShmRate *fivemers;
    NetworkTarget *targets;
    size_t n_targets;
    OutputScale scale;
    Network *network;
    NetworkPass *pass;
    gsl_rng *generator;
    float *gradient, *mean_squares;
    size_t epoch, last_epoch; /* the next to run, and the one to stop before */
} NetworkFit;

static void begin_fit(NetworkFit *fit)
{
    const NetworkRecipe *recipe = fit->recipe;
    fit->targets = xmalloc(fit->set->examples.len, sizeof *fit->targets);
    for (size_t i = 0; i < fit->set->examples.len; i++) {
        NetworkTarget target =
            target_of(recipe->shape.task, &fit->set->examples.at[i], fit->fivemers);
        if (target.weight > 0) /* without a mutation a site has no shares */
            fit->targets[fit->n_targets++] = target;
    }
    fit->scale = standardise(recipe, fit->targets, fit->n_targets);
    fit->network = network_new(recipe->shape);
    fit->pass = pass_new(fit->network);
    fit->generator = random_new(recipe->seed);
    random_restart(fit->generator, recipe->seed, recipe->shape.task);
    draw_weights(fit->network, fit->generator);
    fit->gradient = xcalloc_aligned(2 * fit->network->n_parameters, sizeof(float));
    fit->mean_squares = fit->gradient + fit->network->n_parameters;
}

static void run_epoch(NetworkFit *fit, size_t epoch)
{
    const NetworkRecipe *recipe = fit->recipe;
    size_t count = fit->n_targets;
    gsl_ran_shuffle(fit->generator, fit->targets, count, sizeof *fit->targets);
    for (size_t first = 0; first < count; first += recipe->batch) {
        double done = ((double)epoch + (double)first / (double)count) / (double)recipe->epochs;
        float rate = (float)(recipe->rate * (1 - done));
        DescentStep step = {fit->mean_squares, rate, (float)exp(-rate * recipe->decay)};
        size_t end = MIN(first + recipe->batch, count);
        for (size_t row = first; row < end; row += MAX_BATCH_ROWS)
            pass_gradient(fit->pass, fit->targets + row, MIN(end - row, MAX_BATCH_ROWS),
                          recipe->dropout, (uint32_t)gsl_rng_get(fit->generator), fit->gradient,
                          row + MAX_BATCH_ROWS >= end ? &step : NULL);
    }
}

static void run_epochs(void *fits, size_t number, size_t worker)
{
    (void)worker;
    NetworkFit *fit = (NetworkFit *)fits + number;
    if (fit->epoch == 0)
        begin_fit(fit);
    while (fit->epoch < fit->last_epoch) {
        run_epoch(fit, fit->epoch++);
        if (fit->set->show_progress && number == 0)
            progress("epochs", fit->epoch, fit->recipe->epochs);
    }
}

/* The networks train side by side until one is done. Then the other's bands share the threads. */
void networks_fit(const NetworkRecipe *recipes, size_t count, const TrainingSet *set,
                  const ShmRate *fivemers, Buf *model)
{
    NetworkFit fits[N_TASKS] = {0};
    size_t together = count > 1 ? MIN(recipes[0].epochs, recipes[1].epochs) : 0;
    for (size_t i = 0; i < count; i++)
        fits[i] = (NetworkFit){&recipes[i], set, fivemers, .last_epoch = together};
    parallel_for(together ? count : 0, run_epochs, fits);
    for (NetworkFit *fit = fits; fit < fits + count; fit++) {
        fit->last_epoch = fit->recipe->epochs;
        run_epochs(fits, (size_t)(fit - fits), 0);
        restore_scale(fit->network, fit->scale);
        network_write(fit->network, model);
        pass_free(fit->pass);
        network_free(fit->network);
        gsl_rng_free(fit->generator);
        free(fit->gradient);
        free(fit->targets);
    }
}
