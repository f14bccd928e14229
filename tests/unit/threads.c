/* Loops and pipelines against their promises, on more threads than there are CPUs. */
#include "unit.h"

#include "base/mem.h"
#include "base/threads.h"

#include <stdatomic.h>

enum { THREADS = 5, SIDE = 23, ROUNDS = 200, BATCHES = 500 };

typedef struct {
    atomic_int visits[SIDE], at_work[THREADS], clashes;
} Visits;

static void visit(void *context, size_t item, size_t worker)
{
    Visits *row = context;
    row->clashes += row->at_work[worker]++;
    row->visits[item]++;
    row->at_work[worker]--;
}

static void visit_row(void *context, size_t item, size_t worker)
{
    (void)worker;
    parallel_for(SIDE, visit, (Visits *)context + item);
}

TEST(loops_within_loops_visit_each_item_once)
{
    threads_set(THREADS);
    for (size_t round = 0; round < ROUNDS; round++) {
        Visits rows[SIDE] = {0};
        size_t n_rows = round % (SIDE + 1);
        parallel_for(n_rows, visit_row, rows);
        for (size_t row = 0; row < SIDE; row++) {
            assert_int_equal(rows[row].clashes, 0);
            for (size_t item = 0; item < SIDE; item++)
                assert_int_equal(rows[row].visits[item], row < n_rows);
        }
    }
}

typedef struct {
    size_t n_fetched, in_hand[THREADS], n_done, done[BATCHES];
    Visits loops[BATCHES];
} Line;

static bool fetch(void *context, size_t worker)
{
    Line *line = context;
    line->in_hand[worker] = line->n_fetched++;
    return line->in_hand[worker] < BATCHES;
}

static void work(void *context, size_t worker)
{
    Line *line = context;
    parallel_for(SIDE, visit, &line->loops[line->in_hand[worker]]);
}

static void record(void *context, size_t worker)
{
    Line *line = context;
    line->done[line->n_done++] = line->in_hand[worker];
}

TEST(a_pipeline_keeps_its_order_and_stops_fetching_at_the_end)
{
    static const Stage STAGES[] = {{work, false}, {record, true}};
    static Line line;
    threads_set(THREADS);
    pipeline_run(fetch, STAGES, COUNT_OF(STAGES), &line);
    assert_int_equal(line.n_fetched, BATCHES + 1);
    assert_int_equal(line.n_done, BATCHES);
    for (size_t batch = 0; batch < BATCHES; batch++) {
        assert_int_equal(line.done[batch], batch);
        for (size_t item = 0; item < SIDE; item++)
            assert_int_equal(line.loops[batch].visits[item], 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_within_loops_visit_each_item_once),
        cmocka_unit_test(a_pipeline_keeps_its_order_and_stops_fetching_at_the_end)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
