#include "genotype/asc_distance.h"

#include "base/threads.h"
#include "genotype/asc_distance_kernel.h"
#include "seq/bases.h"
#include "seq/edit_distance.h"

Tree asc_tree(const float *distances, size_t count)
{
    float *copy = xcalloc_aligned(pair_count(count) + 1, sizeof *copy);
    memcpy(copy, distances, pair_count(count) * sizeof *copy);
    Tree tree = link_complete(copy, count);
    free(copy);
    return tree;
}

typedef struct {
    ColumnBits *bits;
    size_t words, count;
    float *distances;
} ColumnJob;

static void set_bits(Str gapped, size_t width, ColumnBits *bits)
{
    size_t first = 0, end = width;
    while (first < gapped.len && is_gap(gapped.at[first]))
        first++;
    while (end > first && end <= gapped.len && is_gap(gapped.at[end - 1]))
        end--;
    for (size_t column = first; column < end; column++) {
        unsigned set = base_set(column < gapped.len ? gapped.at[column] : (char)'N');
        ColumnBits *word = &bits[column / 64];
        for (unsigned base = 0; base < 4; base++)
            word->may_be[base] |= (uint64_t)(set >> base & 1) << column % 64;
        word->letter |= (uint64_t)(set != 0) << column % 64;
        word->inside |= UINT64_C(1) << column % 64;
    }
}

static void column_row(void *context, size_t row, size_t worker)
{
    (void)worker;
    const ColumnJob *job = context;
    const ColumnBits *one = job->bits + row * job->words;
    float *distances = job->distances + pair_index(job->count, row, row + 1);
    KERNEL_CALL(column_distances)
    (one, one + job->words, job->words, job->count - row - 1, distances);
}

static void by_columns(const Str *gapped, size_t count, float *distances)
{
    size_t width = 0;
    for (size_t i = 0; i < count; i++)
        width = MAX(width, gapped[i].len);
    size_t words = width / 64 + 1;
    ColumnJob job = {xcalloc(count * words, sizeof(ColumnBits)), words, count, distances};
    for (size_t i = 0; i < count; i++)
        set_bits(gapped[i], width, job.bits + i * words);
    parallel_for(count - 1, column_row, &job);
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
    Tree tree;
    VEC(TreeNode) clusters;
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
        edit_batch_bounds(batch, text.bases, bounds);
        for (size_t lane = 0; lane < lanes && first + lane < later; lane++)
            job->distances[pair_index(job->count, job->sorted[first + lane].index, text.index)] =
                edit_fraction(bounds[lane], patterns[lane], text.bases);
    }
    edit_batch_free(batch);
}

static float make_exact(const EditJob *job, size_t a, size_t b)
{
    Str one = job->bases[a], other = job->bases[b];
    return job->distances[pair_index(job->count, a, b)] =
               edit_fraction(edit_distance(one, other), one, other);
}

/* Linkage sees only the greatest distance between two clusters, so only that must be exact. */
static void settle_greatest(const EditJob *job, TreeNode one, TreeNode other)
{
    const uint32_t *these = job->tree.order + one.first, *those = job->tree.order + other.first;
    size_t far_one = 0, far_other = 0;
    float greatest = -1;
    for (size_t i = 0; i < one.size; i++)
        for (size_t j = 0; j < other.size; j++) {
            float bound = job->distances[pair_index(job->count, these[i], those[j])];
            if (bound > greatest) {
                greatest = bound;
                far_one = these[i];
                far_other = those[j];
            }
        }
    float proven = make_exact(job, far_one, far_other);
    for (size_t i = 0; i < one.size && proven < greatest; i++)
        for (size_t j = 0; j < other.size; j++)
            if (job->distances[pair_index(job->count, these[i], those[j])] > proven) {
                float exact = make_exact(job, these[i], those[j]);
                proven = MAX(proven, exact);
            }
}

static void settle_cluster(void *context, size_t cluster, size_t worker)
{
    (void)worker;
    const EditJob *job = context;
    for (size_t later = cluster + 1; later < job->clusters.len; later++)
        settle_greatest(job, job->clusters.at[cluster], job->clusters.at[later]);
}

static int by_length(const void *left, const void *right)
{
    const Ungapped *a = left, *b = right;
    return a->bases.len != b->bases.len ? COMPARE(a->bases.len, b->bases.len)
                                        : COMPARE(a->index, b->index);
}

/* The banded bounds are exact for near pairs, so the tree that they give is right up to that
 * height. Above it, each pair of its clusters needs about one distance computed in full. */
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
    parallel_for((count + EDIT_LANES - 1) / EDIT_LANES, bound_batch, &job);

    Str longest = job.sorted[count - 1].bases;
    uint32_t *cluster = arena_alloc(&arena, count, sizeof *cluster);
    job.tree = asc_tree(distances, count);
    tree_cut(&job.tree, edit_fraction(EDIT_BOUND_EXACT, longest, longest), cluster);
    for (uint32_t place = 0; place < count; place++) {
        if (cluster[job.tree.order[place]] == job.clusters.len)
            vec_push(&job.clusters, (TreeNode){.first = place});
        job.clusters.at[job.clusters.len - 1].size++;
    }
    parallel_for(job.clusters.len, settle_cluster, &job);
    vec_free(&job.clusters);
    tree_free(&job.tree);
    arena_free(&arena);
}

float *asc_distances(const Str *gapped, size_t count, AscDistance kind)
{
    float *distances = xcalloc_aligned(pair_count(count) + 1, sizeof *distances);
    if (count > 1)
        (kind == ASC_COLUMNS ? by_columns : by_edits)(gapped, count, distances);
    return distances;
}
