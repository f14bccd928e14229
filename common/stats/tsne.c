#include "stats/tsne.h"

#include "base/diag.h"
#include "base/threads.h"
#include "stats/barnes_hut.h"
#include "stats/random.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

/* The schedule of van der Maaten 2014. The learning rate is the number of points over the
 * exaggeration (Belkina et al. 2019), with a cap on the step. */
static const struct {
    float exaggeration, early_momentum, late_momentum, gain_rise, gain_fall, least_gain;
    float longest_step, first_spread;  /* in the map's units */
    int relist_every, rearrange_every; /* iterations; the second is a multiple of the first */
} TSNE = {
    .exaggeration = 12,
    .early_momentum = 0.5F,
    .late_momentum = 0.8F,
    .gain_rise = 0.2F,
    .gain_fall = 0.8F,
    .least_gain = 0.01F,
    .longest_step = 5,
    .first_spread = 1e-4F,
    /* Places move little from one iteration to the next. Chosen. */
    .relist_every = 5,
    .rearrange_every = 25,
};

enum { TASK_LEAVES = 16, TASK_POINTS = TASK_LEAVES * LEAF_POINTS };

typedef struct {
    size_t count;
    Affinities affinities;
    PlaneTree tree;
    Place *places, *attraction, *repulsion, *velocity, *gain;
    double *weights; /* each task's part of the sum of w */
    pthread_mutex_t tree_lock;
    int64_t iteration, tree_iteration; /* the tree has the places of the latter */
} Descent;

static void attract(const Descent *descent, size_t task)
{
    const size_t *starts = descent->affinities.starts;
    for (size_t i = task * TASK_POINTS; i < MIN((task + 1) * TASK_POINTS, descent->count); i++)
        descent->attraction[i] = KERNEL_CALL(tsne_attraction)(descent->places[i], descent->places,
                                                              descent->affinities.edges + starts[i],
                                                              starts[i + 1] - starts[i]);
}

static void require_tree(Descent *descent)
{
    pthread_mutex_lock(&descent->tree_lock);
    if (descent->tree_iteration != descent->iteration)
        plane_tree_update(&descent->tree, descent->places,
                          descent->iteration % TSNE.rearrange_every == 0);
    descent->tree_iteration = descent->iteration;
    pthread_mutex_unlock(&descent->tree_lock);
}

static void repel(Descent *descent, size_t task)
{
    require_tree(descent);
    size_t start = task * TASK_POINTS, end = MIN(start + TASK_POINTS, descent->count);
    double weight = 0;
    for (size_t first = start; first < end; first += LEAF_POINTS) {
        Repulsion sums;
        plane_tree_repel(&descent->tree, first / LEAF_POINTS,
                         descent->iteration % TSNE.relist_every == 0, &sums);
        for (size_t i = 0; i < MIN(LEAF_POINTS, end - first); i++) {
            descent->repulsion[descent->tree.order[first + i]] = (Place){sums.x[i], sums.y[i]};
            weight += sums.weight[i] - 1; /* less the point's own */
        }
    }
    descent->weights[task] = weight;
}

/* Attraction needs no tree, so other threads sum it while one fits the tree. */
static void sum_forces(void *context, size_t item, size_t worker)
{
    (void)worker;
    Descent *descent = context;
    size_t n_tasks = count_blocks(descent->count, TASK_POINTS);
    if (item == 0)
        require_tree(descent);
    else if (item <= n_tasks)
        attract(descent, item - 1);
    else
        repel(descent, item - 1 - n_tasks);
}

/* Both coordinates are treated alike, so the places are taken as a run of numbers. */
static void move(Descent *descent, bool early, double total_weight)
{
    /* The affinities sum to the number of points, so the learning rate is in the gradient. */
    float rate = (float)descent->count / (early ? TSNE.exaggeration : 1);
    float momentum = early ? TSNE.early_momentum : TSNE.late_momentum,
          share = (float)(rate / total_weight);
    const float *attraction = (float *)descent->attraction,
                *repulsion = (float *)descent->repulsion;
    float *restrict place = (float *)descent->places, *restrict gain = (float *)descent->gain;
    float *restrict velocity = (float *)descent->velocity;
    for (size_t i = 0; i < 2 * descent->count; i++) {
        float gradient = attraction[i] - share * repulsion[i];
        float risen = gain[i] + TSNE.gain_rise, fallen = gain[i] * TSNE.gain_fall + TSNE.least_gain;
        gain[i] = gradient * velocity[i] < 0 ? risen : fallen;
        float step = momentum * velocity[i] - gain[i] * gradient;
        step = MIN(step, TSNE.longest_step);
        velocity[i] = MAX(step, -TSNE.longest_step);
        place[i] += velocity[i];
    }
}

/* Exaggeration shrinks a map that has no clusters, until rounding would make points coincide. This
 * centres the map and keeps it at least as wide as it began. */
static void recentre(Place *places, size_t count)
{
    double x = 0, y = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        x += places[i].x / (double)count;
        y += places[i].y / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        squares += (places[i].x - x) * (places[i].x - x) + (places[i].y - y) * (places[i].y - y);
    double spread = sqrt(squares / (double)count);
    double scale = spread > 0 && spread < TSNE.first_spread ? TSNE.first_spread / spread : 1;
    for (size_t i = 0; i < count; i++)
        places[i] = (Place){(float)((places[i].x - x) * scale), (float)((places[i].y - y) * scale)};
}

static void descend(Descent *descent, const TsneRecipe *recipe)
{
    gsl_rng *generator = random_new(recipe->seed);
    for (size_t i = 0; i < descent->count; i++) {
        descent->places[i].x = (float)gsl_ran_gaussian(generator, TSNE.first_spread);
        descent->places[i].y = (float)gsl_ran_gaussian(generator, TSNE.first_spread);
        descent->gain[i] = (Place){1, 1};
    }
    gsl_rng_free(generator);
    size_t n_tasks = count_blocks(descent->count, TASK_POINTS);
    for (int64_t iteration = 0; iteration < recipe->iterations; iteration++) {
        descent->iteration = iteration;
        if (iteration % TSNE.rearrange_every == 0)
            recentre(descent->places, descent->count);
        if (n_tasks > 1)
            parallel_for(1 + 2 * n_tasks, sum_forces, descent);
        else /* too little to be worth waking a thread */
            for (size_t item = 0; item <= 2; item++)
                sum_forces(descent, item, 0);
        double total_weight = 0;
        for (size_t task = 0; task < n_tasks; task++)
            total_weight += descent->weights[task];
        move(descent, iteration < recipe->iterations / 3, fmax(total_weight, 1e-6));
        progress("iterations", (uint64_t)iteration + 1, (uint64_t)recipe->iterations);
    }
    recentre(descent->places, descent->count);
}

/* Numbers the points so that near ones are near in memory; point i was order[i]. */
static Affinities arranged_affinities(const Points *points, const TsneRecipe *recipe,
                                      uint32_t *order)
{
    size_t count = points->count, width = points->dimensions;
    float *scaled = points_rescaled(points, recipe->scale);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    points_arrange(scaled, count, width, POINT_BLOCK, order);
    float *arranged = xmalloc(count * width, sizeof *arranged);
    for (size_t i = 0; i < count; i++)
        memcpy(arranged + i * width, scaled + order[i] * width, width * sizeof *arranged);
    free(scaled);
    Affinities affinities = affinities_find(arranged, count, width,
                                            fmin(recipe->perplexity, tsne_perplexity_limit(count)));
    free(arranged);
    return affinities;
}

void tsne_embed(const Points *points, const TsneRecipe *recipe, Place *places)
{
    size_t count = points->count;
    if (count < 2) {
        memset(places, 0, count * sizeof *places);
        return;
    }
    uint32_t *order = xmalloc(count, sizeof *order);
    Descent descent = {count, arranged_affinities(points, recipe, order), plane_tree_new(count),
                       .tree_lock = PTHREAD_MUTEX_INITIALIZER, .tree_iteration = -1};
    descent.places = xcalloc(5 * count, sizeof(Place));
    descent.attraction = descent.places + count;
    descent.repulsion = descent.attraction + count;
    descent.velocity = descent.repulsion + count;
    descent.gain = descent.velocity + count;
    descent.weights = xcalloc(count_blocks(count, TASK_POINTS), sizeof *descent.weights);

    descend(&descent, recipe);
    for (size_t i = 0; i < count; i++)
        places[order[i]] = descent.places[i];

    free(descent.places);
    free(descent.weights);
    plane_tree_free(&descent.tree);
    free(descent.affinities.edges);
    free(descent.affinities.starts);
    free(order);
}
