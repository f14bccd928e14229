/* The network's kernels and passes against a plain forward pass in double precision. */
#include "unit.h"

#include "shm/model.h"
#include "stats/random.h"

enum { ROWS = 37, MAX_WIDTH = 2048 };

/* Sizes that leave every kind of remainder in the kernels' blocks. */
static const NetworkShape SHAPES[] = {
    {TASK_FREQUENCY, 5, 4, {107, 64, 5}, {ACTIVATION_RELU, ACTIVATION_ELU, ACTIVATION_ELU}},
    {TASK_SUBSTITUTION, 21, 19, {9, 75, 33}, {ACTIVATION_ELU, ACTIVATION_RELU, ACTIVATION_ELU}},
    {TASK_WEIGHTED, 9, 1, {3, 8, 16}, {ACTIVATION_ELU, ACTIVATION_ELU, ACTIVATION_ELU}}};

static Network *random_network(NetworkShape shape, gsl_rng *generator)
{
    Network *network = network_new(shape);
    for (size_t layer = 0; layer < N_LAYERS; layer++) {
        size_t inputs = network_inputs(network, layer);
        for (size_t input = 0; input <= inputs; input++)
            for (size_t output = 0; output < network_outputs(network, layer); output++)
                *network_weight(network, layer, input, output) =
                    (float)((gsl_rng_uniform(generator) - 0.5) * 4 / sqrt((double)inputs));
    }
    return network;
}

static ShmSite random_site(gsl_rng *generator, bool with_unknown)
{
    ShmSite site = {.imgt_position = (uint16_t)gsl_rng_uniform_int(generator, 313)};
    for (size_t i = 0; i < SHM_CONTEXT; i++)
        site.bases[i] =
            (uint8_t)gsl_rng_uniform_int(generator, with_unknown && i != SHM_FLANK ? 5 : 4);
    return site;
}

static void plain_layer(const Network *network, size_t layer, const double *in, double *out)
{
    size_t inputs = network_inputs(network, layer);
    for (size_t output = 0; output < network_outputs(network, layer); output++) {
        double sum = *network_weight(network, layer, inputs, output);
        for (size_t input = 0; input < inputs; input++)
            sum += in[input] * *network_weight(network, layer, input, output);
        if (layer < N_HIDDEN && sum < 0)
            sum = network->shape.activations[layer] == ACTIVATION_ELU ? expm1(sum) : 0;
        out[output] = sum;
    }
}

/* Each base's one-hot value is `level`, and that of base `moved` is `nudge` more. */
static void plain_forward(const Network *network, const ShmSite *site, double level, size_t moved,
                          double nudge, double *outputs)
{
    const NetworkShape *shape = &network->shape;
    double input[8 * SHM_CONTEXT] = {0}, values[N_HIDDEN][MAX_WIDTH] = {{0}};
    for (size_t i = 0; i < shape->k; i++) {
        unsigned base = site->bases[SHM_FLANK - shape->k / 2 + i];
        if (base != BASE_OTHER)
            input[4 * (i + (shape->window - 1) / 2) + base] = level + (i == moved ? nudge : 0);
    }
    for (size_t i = 0; i < shape->k; i++)
        plain_layer(network, 0, input + 4 * i, values[0] + i * shape->units[0]);
    for (size_t layer = 1; layer < N_LAYERS; layer++)
        plain_layer(network, layer, values[layer - 1], layer < N_HIDDEN ? values[layer] : outputs);
}

static double plain_loss(const Network *network, const NetworkTarget *targets)
{
    double loss = 0, outputs[4] = {0};
    for (size_t row = 0; row < ROWS; row++) {
        plain_forward(network, &targets[row].site, 1, 0, 0, outputs);
        for (size_t i = 0; i < network_outputs(network, LAYER_OUTPUT); i++)
            loss += targets[row].weight * pow(outputs[i] - targets[row].outputs[i], 2);
    }
    return loss;
}

typedef void Check(const Network *network, NetworkPass *pass, const NetworkTarget *targets,
                   gsl_rng *generator);

static void for_each_network(Check *check)
{
    bool has_avx2 = kernel_use_avx2, has_avx512 = kernel_use_avx512;
    for (size_t i = 0; i < 3 * COUNT_OF(SHAPES); i++) {
        kernel_use_avx2 = has_avx2 && i % 3;
        kernel_use_avx512 = has_avx512 && i % 3 == 2;
        gsl_rng *generator = random_new((int64_t)i);
        Network *network = random_network(SHAPES[i / 3], generator);
        NetworkPass *pass = pass_new(network);
        NetworkTarget targets[ROWS];
        for (size_t row = 0; row < ROWS; row++)
            targets[row] = (NetworkTarget){random_site(generator, row % 2),
                                           (float)gsl_rng_uniform(generator) / ROWS,
                                           {1, 0, -1, (float)gsl_rng_uniform(generator)}};
        check(network, pass, targets, generator);
        pass_free(pass);
        network_free(network);
        gsl_rng_free(generator);
    }
    kernel_use_avx2 = has_avx2;
    kernel_use_avx512 = has_avx512;
}

static void check_prediction(const Network *network, NetworkPass *pass,
                             const NetworkTarget *targets, gsl_rng *generator)
{
    (void)generator;
    ShmSite sites[ROWS];
    for (size_t row = 0; row < ROWS; row++)
        sites[row] = targets[row].site;
    Matrix found = pass_predict(pass, sites, ROWS);
    for (size_t row = 0; row < ROWS; row++) {
        double outputs[4] = {0};
        plain_forward(network, &sites[row], 1, 0, 0, outputs);
        for (size_t i = 0; i < network_outputs(network, LAYER_OUTPUT); i++)
            assert_near(found.at[row * found.stride + i], outputs[i], 1e-5);
    }
}

TEST(predictions_equal_the_plain_pass)
{
    for_each_network(check_prediction);
}

static void check_gradient(const Network *network, NetworkPass *pass, const NetworkTarget *targets,
                           gsl_rng *generator)
{
    float *gradient = xcalloc(network->n_parameters, sizeof *gradient);
    /* In two parts, since batches of up to 32 rows take a shorter way. */
    const float none[N_HIDDEN] = {0};
    double loss = pass_gradient(pass, targets, 3, none, 1, gradient, NULL) +
                  pass_gradient(pass, targets + 3, ROWS - 3, none, 1, gradient, NULL);
    assert_near(loss, plain_loss(network, targets), 1e-5);
    for (size_t trial = 0; trial < 16; trial++) {
        size_t layer = trial % N_LAYERS, inputs = network_inputs(network, layer);
        size_t input = trial < N_LAYERS ? inputs : gsl_rng_uniform_int(generator, inputs);
        float *weight = network_weight(
            network, layer, input, gsl_rng_uniform_int(generator, network_outputs(network, layer)));
        float original = *weight, above = original + 1e-6F, below = original - 1e-6F;
        *weight = above;
        double rise = plain_loss(network, targets);
        *weight = below;
        rise -= plain_loss(network, targets);
        *weight = original;
        assert_near(gradient[weight - network->parameters], rise / (above - below), 1e-5);
    }
    free(gradient);
}

TEST(gradients_equal_finite_differences)
{
    for_each_network(check_gradient);
}

/* With one key the same units are dropped, so the loss is a fixed function of the weights. */
static void check_dropout(const Network *network, NetworkPass *pass, const NetworkTarget *targets,
                          gsl_rng *generator)
{
    (void)generator;
    const float dropout[N_HIDDEN] = {0.3F, 0.2F, 0.4F};
    size_t size = network->n_parameters;
    float *gradient = xcalloc(2 * size, sizeof *gradient), *ignored = gradient + size;
    double loss = pass_gradient(pass, targets, ROWS, dropout, 7, gradient, NULL), square = 0;
    assert_true(fabs(loss - pass_gradient(pass, targets, ROWS, dropout, 1U << 30, ignored, NULL)) >
                1e-4);
    for (size_t i = 0; i < size; i++)
        square += (double)gradient[i] * gradient[i];
    double step = 1e-3 / square; /* along the gradient, for a rise of 1e-3 */
    for (size_t i = 0; i < size; i++)
        network->parameters[i] += (float)(step * gradient[i]);
    assert_near(pass_gradient(pass, targets, ROWS, dropout, 7, ignored, NULL) - loss, 1e-3, 1e-5);
    free(gradient);
}

static void check_step(const Network *network, NetworkPass *pass, const NetworkTarget *targets,
                       gsl_rng *generator)
{
    (void)generator;
    const float dropout[N_HIDDEN] = {0.3F, 0.2F, 0.4F};
    size_t size = network->n_parameters;
    float *expected = xcalloc(4 * size, sizeof *expected), *gradient = expected + size;
    memcpy(expected, network->parameters, size * sizeof *expected);
    pass_gradient(pass, targets, ROWS, dropout, 7, gradient, NULL);
    KERNEL_CALL(rmsprop_step)(expected, gradient, expected + 2 * size, size, 0.01F, 0.9F);
    pass_gradient(pass, targets, ROWS, dropout, 7, gradient,
                  &(DescentStep){expected + 3 * size, 0.01F, 0.9F});
    assert_memory_equal(network->parameters, expected, size * sizeof *expected);
    free(expected);
}

TEST(a_step_within_the_pass_equals_one_after_it)
{
    for_each_network(check_step);
}

TEST(gradients_hold_under_dropout)
{
    for_each_network(check_dropout);
}

TEST(dropout_drops_its_share_and_keeps_the_mean)
{
    enum { COUNT = 20000 };
    static float values[COUNT], slopes[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        values[i] = 1;
    KERNEL_CALL(activate_dropping)(ACTIVATION_RELU, 0.3F, 5, values, slopes, COUNT);
    double dropped = 0, pairs = 0, sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        dropped += values[i] == 0;
        pairs += i > 0 && values[i] == 0 && values[i - 1] == 0;
        sum += values[i];
    }
    assert_near(dropped / COUNT, 0.3, 0.01);
    assert_near(pairs / COUNT, 0.09, 0.01);
    assert_near(sum / COUNT, 1, 0.02);
}

static void check_attribution(const Network *network, NetworkPass *pass,
                              const NetworkTarget *targets, gsl_rng *generator)
{
    enum { POINTS = 200 };
    const ShmSite *site = &targets[1].site;
    Explainer *explainer = explainer_new(BASE_A, MAX_PATH_STEPS);
    Attribution found = explain_site(explainer, pass, site);
    free(explainer);
    for (int trial = 0; trial < 2; trial++) {
        size_t base = gsl_rng_uniform_int(generator, network->shape.k);
        double integral = 0, above[4] = {0}, below[4] = {0};
        for (int point = 0; point < POINTS; point++) {
            plain_forward(network, site, (point + 0.5) / POINTS, base, 1e-7, above);
            plain_forward(network, site, (point + 0.5) / POINTS, base, -1e-7, below);
            integral += (above[0] - below[0]) / 2e-7 / POINTS;
        }
        assert_near(found.of_base[base], integral, 2e-3);
    }
}

TEST(attributions_equal_the_integral_of_the_gradient)
{
    for_each_network(check_attribution);
}

TEST(rmsprop_follows_its_formula)
{
    float weight = 2, gradient = 3, mean_square = 4;
    KERNEL_CALL(rmsprop_step)(&weight, &gradient, &mean_square, 1, 0.1F, 0.5F);
    assert_near(mean_square, 4.5, 1e-6);
    assert_near(weight, 1 - 0.3 / sqrt(4.5), 1e-6);
    assert_near(gradient, 0, 0);
}

/* Stored log-linear models depend on this layout. */
TEST(terms_stay_in_their_layout)
{
    TermLayout layout = term_layout();
    assert_int_equal(layout.n_terms, 22549);
    assert_true(layout.per_site <= MAX_SITE_TERMS && layout.n_groups <= MAX_TERM_GROUPS);
    gsl_rng *generator = random_new(1);
    for (int trial = 0; trial < 2000; trial++) {
        ShmSite site = random_site(generator, trial % 2);
        uint16_t terms[MAX_SITE_TERMS];
        site_terms(&site, terms);
        assert_int_equal(terms[0], FIRST_CENTRE_TERM + site.bases[SHM_FLANK]);
        size_t group = 0;
        for (size_t i = 0; i < layout.per_site; i++) {
            if (terms[i] == ABSENT_TERM) {
                assert_true(trial % 2 ||
                            (site.imgt_position == 0 && i >= layout.sequence_per_site));
                continue;
            }
            assert_true(terms[i] < layout.n_terms);
            assert_true(group == 0 || terms[i] >= layout.group_end[group - 1]);
            while (terms[i] >= layout.group_end[group])
                group++;
        }
    }
    gsl_rng_free(generator);
}

/* Sites that differ in one base or in position alone, some of them asked about many times. */
TEST(an_answer_does_not_depend_on_the_other_sites)
{
    enum { SITES = 150 };
    gsl_rng *generator = random_new(1);
    const ShmSite founder = random_site(generator, false);
    ShmModel *model = shm_model_open(SHM_DEFAULT_MODEL);
    ShmScratch scratch = {0};
    for (int round = 0; round < 100; round++) {
        ShmSite sites[SITES];
        for (size_t i = 0; i < SITES; i++) {
            sites[i] = founder;
            sites[i].bases[gsl_rng_uniform_int(generator, SHM_CONTEXT)] =
                (uint8_t)gsl_rng_uniform_int(generator, BASE_OTHER + 1);
            sites[i].imgt_position = (uint16_t)(gsl_rng_uniform_int(generator, 40) * 8);
        }
        ShmRate together[SITES], alone[SITES];
        shm_predict(model, &scratch, sites, SITES, together);
        for (size_t i = 0; i < SITES; i++)
            shm_predict(model, &scratch, &sites[i], 1, &alone[i]);
        assert_memory_equal(together, alone, sizeof alone);
    }
    shm_scratch_free(&scratch);
    shm_model_close(model);
    gsl_rng_free(generator);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(predictions_equal_the_plain_pass),
        cmocka_unit_test(gradients_equal_finite_differences),
        cmocka_unit_test(a_step_within_the_pass_equals_one_after_it),
        cmocka_unit_test(gradients_hold_under_dropout),
        cmocka_unit_test(dropout_drops_its_share_and_keeps_the_mean),
        cmocka_unit_test(attributions_equal_the_integral_of_the_gradient),
        cmocka_unit_test(rmsprop_follows_its_formula),
        cmocka_unit_test(an_answer_does_not_depend_on_the_other_sites),
        cmocka_unit_test(terms_stay_in_their_layout)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
