/* Neighbours, medoids and t-SNE's sums against their definitions, on random points. */
#include "unit.h"

#include "stats/barnes_hut.h"
#include "stats/pam.h"
#include "stats/random.h"
#include "stats/tsne.h"

#include <gsl/gsl_randist.h>
#include <string.h>

static gsl_rng *generator;

/* In overlapping clumps; release with free_points(). */
static Points random_points(size_t count, size_t dimensions)
{
    Points points = {count, dimensions, xmalloc(count * dimensions, sizeof(double)),
                     xmalloc(count, sizeof(double))};
    for (size_t i = 0; i < count; i++) {
        points.copies[i] = 1 + gsl_rng_uniform(generator);
        for (size_t d = 0; d < dimensions; d++)
            points.values[i * dimensions + d] =
                gsl_ran_gaussian(generator, 1) + 2.0 * (double)(i * (d + 1) % 5);
    }
    return points;
}

static void free_points(Points *points)
{
    free(points->values);
    free(points->copies);
}

static double apart(const float *values, size_t dimensions, size_t one, size_t other, bool squared)
{
    double sum = 0;
    for (size_t d = 0; d < dimensions; d++) {
        double step = fabs((double)values[one * dimensions + d] - values[other * dimensions + d]);
        sum += squared ? step * step : step;
    }
    return sum;
}

static double plain_cost(const Points *points, const float *scaled, const size_t *medoids, size_t k)
{
    double cost = 0;
    for (size_t i = 0; i < points->count; i++) {
        double nearest = INFINITY;
        for (size_t m = 0; m < k; m++)
            nearest = fmin(nearest, apart(scaled, points->dimensions, i, medoids[m], false));
        cost += points->copies[i] * nearest;
    }
    return cost / (double)points->dimensions;
}

/* Tries every point in every place from `first` on, keeps the best, and returns its cost. */
static double plain_move(const Points *points, const float *scaled, size_t *medoids, size_t first,
                         size_t k)
{
    double least = INFINITY;
    size_t best_place = 0, best_point = 0;
    for (size_t place = first; place < k; place++) {
        size_t kept = medoids[place];
        for (medoids[place] = 0; medoids[place] < points->count; medoids[place]++) {
            double cost = plain_cost(points, scaled, medoids, k);
            if (cost < least) {
                least = cost;
                best_place = place;
                best_point = medoids[place];
            }
        }
        medoids[place] = kept;
    }
    medoids[best_place] = best_point;
    return least;
}

static double plain_pam(const Points *points, size_t k)
{
    float *scaled = points_rescaled(points, true);
    size_t medoids[8] = {0};
    double cost = 0, before;
    for (size_t built = 0; built < k; built++)
        cost = plain_move(points, scaled, medoids, built, built + 1);
    do {
        before = cost;
        cost = plain_move(points, scaled, medoids, 0, k);
    } while (cost < before);
    free(scaled);
    return cost;
}

TEST(pam_costs_what_the_plain_algorithm_does)
{
    for (size_t trial = 0; trial < 12; trial++) {
        Points points = random_points(20 + 11 * trial, 2 + trial % 4);
        size_t k = 1 + trial % 8;
        double expected = plain_pam(&points, k);
        Membership members[160];
        pam_cluster(&points, k, members);
        double cost = 0;
        size_t medoids = 0;
        for (size_t i = 0; i < points.count; i++) {
            cost += points.copies[i] * members[i].distance;
            medoids += members[i].is_medoid;
        }
        assert_near(cost, expected, 1e-5);
        assert_int_equal(medoids, k);
        free_points(&points);
    }
}

static float *arranged(const Points *points)
{
    size_t width = points->dimensions;
    float *scaled = points_rescaled(points, false);
    float *values = xmalloc(points->count * width, sizeof *values);
    uint32_t *order = xmalloc(points->count, sizeof *order);
    for (size_t i = 0; i < points->count; i++)
        order[i] = (uint32_t)i;
    points_arrange(scaled, points->count, width, POINT_BLOCK, order);
    for (size_t i = 0; i < points->count; i++)
        memcpy(values + i * width, scaled + order[i] * width, width * sizeof *values);
    free(scaled);
    free(order);
    return values;
}

/* The share of the neighbours found that fewer than k points are nearer than. */
static double recall(size_t count, size_t dimensions)
{
    enum { K = 10, CHECKED = 40 };
    Points points = random_points(count, dimensions);
    float *values = arranged(&points);
    PointValue *found = neighbours_find(values, count, dimensions, K);
    double right = 0;
    for (size_t i = 0; i < (size_t)CHECKED * K; i++) {
        size_t point = i / K * count / CHECKED, nearer = 0;
        PointValue neighbour = found[point * K + i % K];
        double distance = apart(values, dimensions, point, neighbour.point, true);
        assert_int_not_equal(neighbour.point, point);
        assert_near(neighbour.value, distance, 1e-6);
        for (size_t other = 0; other < count; other++)
            nearer += other != point && apart(values, dimensions, point, other, true) < distance;
        right += nearer < K;
    }
    free(found);
    free(values);
    free_points(&points);
    return right / (CHECKED * K);
}

TEST(neighbours_are_exact_among_few_points_and_nearly_so_among_many)
{
    assert_near(recall(11, 3), 1, 0);
    assert_near(recall(700, 9), 1, 0);
    assert_near(recall(12000, 6), 1, 0.02);
}

static double affinity_of(uint32_t edge)
{
    return ldexp(1 + (edge >> 19 & 255) / 256.0, (int)(edge >> 27) - 31);
}

TEST(affinities_of_a_ring_have_the_perplexity_asked_for)
{
    enum { COUNT = 60 };
    float ring[COUNT][2];
    for (int i = 0; i < COUNT; i++) {
        ring[i][0] = (float)cos(2 * M_PI * i / COUNT);
        ring[i][1] = (float)sin(2 * M_PI * i / COUNT);
    }
    Affinities joint = affinities_find(ring[0], COUNT, 2, 8);
    for (size_t i = 0; i < COUNT; i++) {
        double total = 0, entropy = 0;
        for (size_t edge = joint.starts[i]; edge < joint.starts[i + 1]; edge++) {
            double share = affinity_of(joint.edges[edge]);
            total += share;
            entropy -= share > 0 ? share * log(share) : 0;
        }
        assert_near(total, 1, 1 / 512.0); /* an affinity has eight bits after its first */
        assert_near(exp(entropy), 8, 8 * log(8) / 512);
    }
    free(joint.edges);
    free(joint.starts);
}

static void scatter(Place *places, size_t count, double spread)
{
    for (size_t i = 0; i < count; i++)
        places[i] = (Place){(float)(gsl_ran_gaussian(generator, spread) + spread * (double)(i % 7)),
                            (float)gsl_ran_gaussian(generator, spread)};
}

TEST(attraction_is_the_plain_sum)
{
    enum { COUNT = 5 * EDGE_LANES };
    Place places[COUNT], from = {1, -2};
    uint32_t edges[COUNT];
    double x = 0, y = 0;
    scatter(places, COUNT, 2);
    for (size_t i = 0; i < COUNT; i++) {
        uint32_t other = (uint32_t)gsl_rng_uniform_int(generator, COUNT);
        double affinity = pow(gsl_rng_uniform_pos(generator), 2);
        edges[i] = edge_of(other, (float)affinity);
        assert_near(affinity_of(edges[i]) / affinity, 1, 1 / 512.0);
        double across = from.x - places[other].x, up = from.y - places[other].y;
        x += affinity_of(edges[i]) * across / (1 + across * across + up * up);
        y += affinity_of(edges[i]) * up / (1 + across * across + up * up);
    }
    Place sum = KERNEL_CALL(tsne_attraction)(from, places, edges, COUNT);
    assert_near(sum.x, x, 1e-5);
    assert_near(sum.y, y, 1e-5);
}

static void check_repulsion(double spread, bool rearrange)
{
    enum { COUNT = 1003 };
    static Place places[COUNT];
    scatter(places, COUNT, spread);
    PlaneTree tree = plane_tree_new(COUNT);
    plane_tree_update(&tree, places, rearrange);
    Repulsion sums = {0};
    double error = 0, size = 0, weight = 0, tree_weight = 0;
    for (size_t i = 0; i < COUNT; i++) {
        size_t lane = i % LEAF_POINTS;
        if (lane == 0)
            plane_tree_repel(&tree, i / LEAF_POINTS, true, &sums);
        double x = 0, y = 0;
        for (size_t other = 0; other < COUNT; other++) {
            double across = places[tree.order[i]].x - places[other].x;
            double up = places[tree.order[i]].y - places[other].y;
            double w = 1 / (1 + across * across + up * up);
            x += w * w * across;
            y += w * w * up;
            weight += w;
        }
        error += hypot(sums.x[lane] - x, sums.y[lane] - y);
        size += hypot(x, y);
        tree_weight += sums.weight[lane];
    }
    assert_near(error / size, 0, 0.03);
    assert_near(tree_weight / weight, 1, 0.03);
    plane_tree_free(&tree);
}

TEST(the_tree_repels_nearly_as_all_pairs_do_at_any_scale)
{
    static const double SPREADS[] = {1e-4, 0.1, 1, 20};
    for (size_t i = 0; i < COUNT_OF(SPREADS); i++) {
        check_repulsion(SPREADS[i], true);
        check_repulsion(SPREADS[i], false);
    }
}

int main(void)
{
    generator = random_new(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pam_costs_what_the_plain_algorithm_does),
        cmocka_unit_test(neighbours_are_exact_among_few_points_and_nearly_so_among_many),
        cmocka_unit_test(affinities_of_a_ring_have_the_perplexity_asked_for),
        cmocka_unit_test(attraction_is_the_plain_sum),
        cmocka_unit_test(the_tree_repels_nearly_as_all_pairs_do_at_any_scale),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    gsl_rng_free(generator);
    return failed;
}
