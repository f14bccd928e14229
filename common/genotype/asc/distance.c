#include "genotype/asc/distance.h"

#include "base/threads.h"
#include "genotype/asc/distance_kernel.h"
#include "seq/bases.h"
#include "seq/edit_distance.h"

#include <math.h>

typedef struct {
    ColumnBits *bits;
    size_t words, count;
    float *distances;
    const Str *gapped;
    size_t width;
} ColumnJob;

static void set_bits(void *context, size_t row, size_t worker)
{
    (void)worker;
    const ColumnJob *job = context;
    Str gapped = job->gapped[row];
    size_t first = 0, end = job->width;
    while (first < gapped.len && is_gap(gapped.at[first]))
        first++;
    while (end > first && end <= gapped.len && is_gap(gapped.at[end - 1]))
        end--;
    for (size_t column = first; column < end;) {
        size_t number = column / 64;
        ColumnBits word = {0};
        for (; column < MIN(end, 64 * number + 64); column++) {
            unsigned set = column < gapped.len ? base_set(gapped.at[column]) : base_set('N');
            for (unsigned base = 0; base < 4; base++)
                word.may_be[base] |= (uint64_t)(set >> base & 1) << column % 64;
            word.letter |= (uint64_t)(set != 0) << column % 64;
            word.inside |= UINT64_C(1) << column % 64;
        }
        job->bits[row * job->words + number] = word;
    }
}

/* Threads that took single rows would wait for each other at every fresh page of the distances. */
enum { TASK_ROWS = 64 };

static void measure_rows(void *context, size_t task, size_t worker)
{
    (void)worker;
    const ColumnJob *job = context;
    for (size_t row = task * TASK_ROWS; row < MIN((task + 1) * TASK_ROWS, job->count - 1); row++) {
        const ColumnBits *one = job->bits + row * job->words;
        float *distances = job->distances + pair_index(job->count, row, row + 1);
        KERNEL_CALL(column_distances)
        (one, one + job->words, job->words, job->count - row - 1, distances);
    }
}

static void by_columns(const Str *gapped, size_t count, float *distances)
{
    size_t width = 0;
    for (size_t i = 0; i < count; i++)
        width = MAX(width, gapped[i].len);
    size_t words = width / 64 + 1;
    ColumnJob job = {
        xcalloc(count * words, sizeof(ColumnBits)), words, count, distances, gapped, width};
    parallel_for(count, set_bits, &job);
    parallel_for(count_blocks(count, TASK_ROWS), measure_rows, &job);
    free(job.bits);
}

typedef struct {
    Str bases;
    uint32_t index;
} Ungapped;

typedef struct {
    Ungapped *sorted; /* by length */
    Str *bases;       /* by index */
    size_t count;
    float *distances;
    Dendrogram tree;
    VEC(DendrogramNode) clusters;
} EditJob;

static float edit_fraction(size_t edits, Str one, Str other)
{
    return (float)edits / (float)MAX(MAX(one.len, other.len), 1);
}

static void bound_batch(void *context, size_t item, size_t worker)
{
    (void)worker;
    const EditJob *job = context;
    size_t first = item * EDIT_LANES, lanes = MIN(job->count - first, EDIT_LANES);
    Str patterns[EDIT_LANES];
    for (size_t lane = 0; lane < lanes; lane++)
        patterns[lane] = job->sorted[first + lane].bases;
    EditBatch *batch = edit_batch_new(patterns, lanes);
    for (size_t later = first + 1; later < job->count; later++) {
        Ungapped text = job->sorted[later];
        uint32_t bounds[EDIT_LANES];
        edit_batch_bounds(batch, text.bases, ASC_EXACT_EDITS, bounds);
        for (size_t lane = 0; lane < lanes && first + lane < later; lane++)
            job->distances[pair_index(job->count, job->sorted[first + lane].index, text.index)] =
                edit_fraction(bounds[lane], patterns[lane], text.bases);
    }
    edit_batch_free(batch);
}

/* Up to EDIT_LANES members of a cluster. */
typedef struct {
    const uint32_t *members;
    size_t count;
    Str patterns[EDIT_LANES];
    EditBatch *batch;
} ClusterLanes;

static float greatest_bound(const EditJob *job, const ClusterLanes *lanes, size_t other)
{
    float greatest = 0;
    for (size_t lane = 0; lane < lanes->count; lane++) {
        float bound = job->distances[pair_index(job->count, lanes->members[lane], other)];
        greatest = MAX(greatest, bound);
    }
    return greatest;
}

/* Returns the greatest of the distances. */
static float make_exact(const EditJob *job, const ClusterLanes *lanes, size_t other)
{
    uint32_t edits[EDIT_LANES];
    Str text = job->bases[other];
    float limit = 0;
    for (size_t lane = 0; lane < lanes->count; lane++)
        limit = MAX(limit, job->distances[pair_index(job->count, lanes->members[lane], other)] *
                               (float)MAX(lanes->patterns[lane].len, text.len));
    edit_batch_bounds(lanes->batch, text, (size_t)lroundf(limit), edits);
    for (size_t lane = 0; lane < lanes->count; lane++)
        job->distances[pair_index(job->count, lanes->members[lane], other)] =
            edit_fraction(edits[lane], lanes->patterns[lane], text);
    return greatest_bound(job, lanes, other);
}

/* Linkage sees only the greatest distance between two clusters, so a bound below a distance that
 * is already `proven` between them may stay. Returns the greatest proven now. */
static float settle_greatest(const EditJob *job, const ClusterLanes *lanes, DendrogramNode cluster,
                             float proven)
{
    const uint32_t *others = job->tree.order + cluster.first;
    size_t farthest = others[0];
    float greatest = 0;
    for (size_t i = 0; i < cluster.size; i++) {
        float bound = greatest_bound(job, lanes, others[i]);
        if (bound > greatest) {
            greatest = bound;
            farthest = others[i];
        }
    }
    if (greatest > proven)
        proven = fmaxf(proven, make_exact(job, lanes, farthest));
    for (size_t i = 0; i < cluster.size && greatest > proven; i++)
        if (greatest_bound(job, lanes, others[i]) > proven)
            proven = fmaxf(proven, make_exact(job, lanes, others[i]));
    return proven;
}

/* Against each smaller cluster, so that the lanes are as full as can be. */
static void settle_cluster(void *context, size_t number, size_t worker)
{
    (void)worker;
    const EditJob *job = context;
    DendrogramNode cluster = job->clusters.at[number];
    float *proven = xcalloc(job->clusters.len, sizeof *proven);
    for (size_t first = 0; first < cluster.size; first += EDIT_LANES) {
        ClusterLanes lanes = {job->tree.order + cluster.first + first,
                              MIN(cluster.size - first, EDIT_LANES)};
        for (size_t lane = 0; lane < lanes.count; lane++)
            lanes.patterns[lane] = job->bases[lanes.members[lane]];
        lanes.batch = edit_batch_new(lanes.patterns, lanes.count);
        for (size_t other = number + 1; other < job->clusters.len; other++)
            proven[other] = settle_greatest(job, &lanes, job->clusters.at[other], proven[other]);
        edit_batch_free(lanes.batch);
    }
    free(proven);
}

static int largest_first(const void *left, const void *right)
{
    const DendrogramNode *a = left, *b = right;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->first, b->first);
}

static int by_length(const void *left, const void *right)
{
    const Ungapped *a = left, *b = right;
    return a->bases.len != b->bases.len ? COMPARE(a->bases.len, b->bases.len)
                                        : COMPARE(a->index, b->index);
}

/* The banded bounds are exact for near pairs, so the tree that they give is right up to that
 * height. Above it, each pair of its clusters needs only a few distances computed in full. */
static void by_edits(const Str *gapped, size_t count, float *distances)
{
    Arena arena = {0};
    EditJob job = {arena_alloc(&arena, count, sizeof(Ungapped)),
                   arena_alloc(&arena, count, sizeof(Str)), count, distances};
    for (size_t i = 0; i < count; i++) {
        char *letters = arena_alloc(&arena, gapped[i].len + 1, 1);
        job.bases[i] = (Str){letters, remove_gaps(gapped[i], letters)};
        job.sorted[i] = (Ungapped){job.bases[i], (uint32_t)i};
    }
    sort_items(job.sorted, count, sizeof *job.sorted, by_length);
    parallel_for(count_blocks(count, EDIT_LANES), bound_batch, &job);

    Str longest = job.sorted[count - 1].bases;
    uint32_t *cluster = arena_alloc(&arena, count, sizeof *cluster);
    job.tree = link_complete(distances, count);
    dendrogram_cut(&job.tree, edit_fraction(ASC_EXACT_EDITS, longest, longest), cluster);
    for (uint32_t place = 0; place < count; place++) {
        if (cluster[job.tree.order[place]] == job.clusters.len)
            vec_push(&job.clusters, (DendrogramNode){.first = place});
        job.clusters.at[job.clusters.len - 1].size++;
    }
    sort_items(job.clusters.at, job.clusters.len, sizeof(DendrogramNode), largest_first);
    parallel_for(job.clusters.len, settle_cluster, &job);
    vec_free(&job.clusters);
    dendrogram_free(&job.tree);
    arena_free(&arena);
}

float *asc_distances(const Str *gapped, size_t count, AscDistance kind)
{
    float *distances = xmalloc_aligned(pair_count(count) + 1, sizeof *distances);
    if (count > 1)
        (kind == ASC_COLUMNS ? by_columns : by_edits)(gapped, count, distances);
    return distances;
}
