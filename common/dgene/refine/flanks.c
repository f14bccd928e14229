/* Each side's flanks are a tree of a pilot's common beginnings, read from that end. A branch is
 * kept as far as its bases are predictable. */
#include "dgene/refine/refine_kernel.h"

#include "base/threads.h"

typedef struct {
    Sample *sample;
    Side side;
    size_t on_path[MAX_FLANK + 1]; /* CDR3s at each depth of the branch in hand */
    VEC(FlankNode) nodes;
} FlankTree;

static bool inherited(const FlankTree *tree, size_t depth)
{
    double cdr3s = (double)tree->on_path[depth];
    return depth >= REFINE.run &&
           cdr3s >= REFINE.min_run_share * (double)tree->on_path[depth - REFINE.run];
}

/* Moves the CDR3s that have `base` at `depth` to the front, and counts them. */
static size_t gather(const FlankTree *tree, Cdr3 *cdr3s, size_t count, size_t depth, unsigned base)
{
    const uint8_t *bases = tree->sample->bases[tree->side];
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        Cdr3 cdr3 = cdr3s[i];
        cdr3s[i] = cdr3s[front];
        cdr3s[front] = cdr3;
        front += depth < cdr3.length && bases[cdr3.start + depth] == base;
    }
    return front;
}

/* Adds the node for these CDR3s and its descendants; false if it is not part of any flank. */
static bool grow(FlankTree *tree, Cdr3 *cdr3s, size_t count, size_t depth, size_t last_base)
{
    size_t number = tree->nodes.len, stopping = count;
    vec_push(&tree->nodes, (FlankNode){0});
    tree->on_path[depth] = count;
    for (size_t base = 0, done = 0; base < 4 && depth < MAX_FLANK; base++) {
        size_t with_base = gather(tree, cdr3s + done, count - done, depth, (unsigned)base);
        if (with_base >= REFINE.min_branch_cdr3s &&
            grow(tree, cdr3s + done, with_base, depth + 1, base))
            stopping -= with_base;
        done += with_base;
    }
    if (depth && stopping == count && !inherited(tree, depth)) {
        tree->nodes.len = number;
        return false;
    }
    double stop = (double)stopping / (double)tree->on_path[0];
    tree->nodes.at[number] = (FlankNode){(float)stop, (uint8_t)depth, (uint8_t)last_base};
    return true;
}

static void build_tree(void *trees, size_t side, size_t worker)
{
    (void)worker;
    FlankTree *tree = (FlankTree *)trees + side;
    const Sample *sample = tree->sample;
    size_t count = MIN(sample->n_cdr3s, REFINE.pilot);
    Cdr3 *cdr3s = xmalloc(count, sizeof *cdr3s);
    memcpy(cdr3s, sample->cdr3s, count * sizeof *cdr3s);
    grow(tree, cdr3s, count, 0, 0);
    free(cdr3s);
}

/* The window ends at the longest flank that matters, unless that leaves out the likeliest. */
static void keep_window(Sample *sample, size_t number, Side side, const FlankBlock *block)
{
    Cdr3 *cdr3 = &sample->cdr3s[number];
    size_t lane = number % FLANK_LANES;
    int best = block->likeliest[lane], first = MAX_FLANK;
    float greatest = block->weights[best][lane];
    while (block->weights[first][lane] < REFINE.negligible_longer_flank * greatest)
        first--;
    first = MIN(MAX(first + 1 - FLANK_WINDOW, 0), best);
    while (block->weights[first][lane] < REFINE.negligible_flank * greatest)
        first++;
    cdr3->flank[side] = (uint8_t)best;
    cdr3->margin[side] = (uint8_t)first;
    for (int i = 0; i < FLANK_WINDOW; i++)
        sample->flanks[number][side][i] = block->weights[first + i][lane] / greatest;
}

static void weigh_block(void *trees, size_t number, size_t worker)
{
    (void)worker;
    for (const FlankTree *tree = trees; tree < (FlankTree *)trees + 2; tree++) {
        Sample *sample = tree->sample;
        size_t first = number * FLANK_LANES, count = MIN(sample->n_sampled - first, FLANK_LANES);
        FlankBlock block;
        WIDE_KERNEL_CALL(weigh_flanks)
        (tree->nodes.at, tree->nodes.len, sample->bases[tree->side], sample->cdr3s + first, count,
         &block);
        for (size_t cdr3 = first; cdr3 < first + count; cdr3++)
            keep_window(sample, cdr3, tree->side, &block);
    }
}

void find_flanks(Sample *sample)
{
    if (sample->n_cdr3s == 0)
        return;
    FlankTree trees[2] = {{sample, LEFT}, {sample, RIGHT}};
    parallel_for(2, build_tree, trees);
    parallel_for(count_blocks(sample->n_sampled, FLANK_LANES), weigh_block, trees);
    vec_free(&trees[LEFT].nodes);
    vec_free(&trees[RIGHT].nodes);
}
