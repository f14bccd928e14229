/* Each side's flanks are a tree of the CDR3s' common beginnings, read from that end. A branch is
 * kept as far as its bases are predictable and are found at that distance from the end. */
#include "dgene/refine/sample.h"

#include "base/threads.h"

#include <math.h>

#define MATCH (4 * (1 - REFINE.flank_mutation_rate))
#define MISMATCH (4 * REFINE.flank_mutation_rate / 3)

typedef struct {
    uint32_t children[4]; /* 0 for none */
    double stop;          /* the share of all CDR3s whose flank ends here */
    double best;          /* the greatest weight from here on */
} FlankNode;

typedef struct {
    Sample *sample;
    Side side;
    uint32_t *word_counts;
    size_t on_path[MAX_FLANK + 1]; /* CDR3s at each depth of the branch in hand */
    VEC(FlankNode) nodes;
} FlankTree;

static bool inherited(const FlankTree *tree, size_t depth, uint32_t word)
{
    double cdr3s = (double)tree->on_path[depth];
    return depth >= REFINE.run &&
           cdr3s >= REFINE.min_run_share * (double)tree->on_path[depth - REFINE.run] &&
           (depth < SEED_LENGTH || cdr3s >= REFINE.min_anchored * tree->word_counts[word]);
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
static bool grow(FlankTree *tree, Cdr3 *cdr3s, size_t count, size_t depth, uint32_t word)
{
    size_t number = tree->nodes.len, n_cdr3s = tree->sample->n_cdr3s, stopping = count;
    vec_push(&tree->nodes, (FlankNode){0});
    tree->on_path[depth] = count;
    FlankNode node = {0};
    for (size_t base = 0, done = 0; base < 4 && depth < MAX_FLANK; base++) {
        size_t child = tree->nodes.len;
        size_t with_base = gather(tree, cdr3s + done, count - done, depth, (unsigned)base);
        if (with_base >= MAX(REFINE.min_branch_cdr3s, n_cdr3s / REFINE.cdr3s_per_branch) &&
            grow(tree, cdr3s + done, with_base, depth + 1,
                 (uint32_t)((4 * word + base) & kmer_mask(SEED_LENGTH)))) {
            node.children[base] = (uint32_t)child;
            node.best = fmax(node.best, MATCH * tree->nodes.at[child].best);
            stopping -= with_base;
        }
        done += with_base;
    }
    if (depth && stopping == count && !inherited(tree, depth, word)) {
        tree->nodes.len = number;
        return false;
    }
    node.stop = fmax((double)stopping, REFINE.min_stop_share * (double)count) / (double)n_cdr3s;
    node.best = fmax(node.best, node.stop);
    tree->nodes.at[number] = node;
    return true;
}

static void build_tree(void *trees, size_t side, size_t worker)
{
    (void)worker;
    FlankTree *tree = (FlankTree *)trees + side;
    const Sample *sample = tree->sample;
    tree->word_counts = xcalloc_aligned(kmer_mask(SEED_LENGTH) + 1, sizeof *tree->word_counts);
    Cdr3 *cdr3s = xmalloc(sample->n_cdr3s, sizeof *cdr3s);
    for (size_t i = 0; i < sample->n_cdr3s; i++) {
        Cdr3 cdr3 = cdr3s[i] = sample->cdr3s[i];
        for (size_t k = 0, word = 0; k < cdr3.length; k++) {
            word = (4 * word + sample->bases[side][cdr3.start + k]) & kmer_mask(SEED_LENGTH);
            tree->word_counts[word] += k + 1 >= SEED_LENGTH;
        }
    }
    grow(tree, cdr3s, sample->n_cdr3s, 0, 0);
    free(cdr3s);
    free(tree->word_counts);
}

typedef struct {
    const FlankNode *nodes;
    const uint8_t *bases;
    size_t length;
    double weights[MAX_FLANK + FLANK_WINDOW], best;
} FlankWalk;

static void walk_from(FlankWalk *walk, uint32_t number, size_t depth, double weight)
{
    const FlankNode *node = &walk->nodes[number];
    walk->weights[depth] += weight * node->stop;
    walk->best = MAX(walk->best, walk->weights[depth]);
    if (depth == walk->length)
        return;
    for (unsigned change = 0; change < 4; change++) {
        uint32_t child = node->children[walk->bases[depth] ^ change];
        double next = weight * (change ? MISMATCH : MATCH);
        if (change && next * node->best <= MATCH * REFINE.negligible_branch * walk->best)
            break; /* as no child's best exceeds this node's, less one match */
        if (child && next * walk->nodes[child].best > REFINE.negligible_branch * walk->best)
            walk_from(walk, child, depth + 1, next);
    }
}

static void weigh_flanks(void *trees, size_t number)
{
    for (Side side = LEFT; side <= RIGHT; side++) {
        const FlankTree *tree = (const FlankTree *)trees + side;
        Cdr3 *cdr3 = &tree->sample->cdr3s[number];
        FlankWalk walk = {tree->nodes.at, tree->sample->bases[side] + cdr3->start, cdr3->length};
        walk_from(&walk, 0, 0, 1);
        /* The window ends at the longest flank that matters, unless that leaves out the best. */
        int best = 0, first = MAX_FLANK;
        while (walk.weights[best] < walk.best)
            best++;
        while (walk.weights[first] < REFINE.negligible_branch * walk.best)
            first--;
        first = MIN(MAX(first + 1 - FLANK_WINDOW, 0), best);
        while (walk.weights[first] < REFINE.negligible_flank * walk.best)
            first++;
        cdr3->flank[side] = (uint8_t)best;
        cdr3->margin[side] = (uint8_t)first;
        for (int i = 0; i < FLANK_WINDOW; i++)
            tree->sample->flanks[number][side][i] = (float)(walk.weights[first + i] / walk.best);
    }
}

void find_flanks(Sample *sample)
{
    if (sample->n_cdr3s == 0)
        return;
    FlankTree trees[2] = {{sample, LEFT}, {sample, RIGHT}};
    parallel_for(2, build_tree, trees);
    for_each_cdr3(0, sample->n_sampled, weigh_flanks, trees);
    vec_free(&trees[LEFT].nodes);
    vec_free(&trees[RIGHT].nodes);
}
