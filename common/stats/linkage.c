#include "stats/linkage.h"

#include "base/number.h"

#include <math.h>

/* A cluster lives in the row of its lowest item. Distances only grow, so a row's remembered
 * minimum stays a lower bound, and is renewed only when it comes first (Müllner 2011). */
typedef struct {
    float *distances, *least;
    uint32_t *nearest;
    size_t count;
} Rows;

static size_t first_least(const float *values, size_t count)
{
    size_t best = 0;
    float least = INFINITY;
    for (size_t i = 0; i < count; i++)
        if (__builtin_expect(values[i] < least, 0)) {
            least = values[i];
            best = i;
        }
    return best;
}

static void renew_row(Rows *rows, size_t row)
{
    const float *values = rows->distances + pair_index(rows->count, row, row + 1);
    size_t best = first_least(values, rows->count - row - 1);
    rows->least[row] = values[best];
    rows->nearest[row] = (uint32_t)(row + 1 + best);
}

static size_t closest_row(Rows *rows)
{
    for (;;) {
        size_t row = first_least(rows->least, rows->count - 1);
        if (rows->distances[pair_index(rows->count, row, rows->nearest[row])] == rows->least[row])
            return row;
        renew_row(rows, row);
    }
}

/* Folds row `gone` into row `kept`, and takes it off the list of the `n_alive` living rows. */
static void merge_rows(Rows *rows, size_t kept, size_t gone, uint32_t *alive, size_t n_alive)
{
    size_t remaining = 0;
    for (size_t i = 0; i < n_alive; i++) {
        size_t other = alive[i];
        if (other == gone)
            continue;
        alive[remaining++] = (uint32_t)other;
        float *from = &rows->distances[pair_index(rows->count, gone, other)];
        if (other != kept) {
            float *to = &rows->distances[pair_index(rows->count, kept, other)];
            *to = MAX(*to, *from);
        }
        *from = INFINITY;
    }
    rows->least[gone] = INFINITY;
}

static void order_leaves(Tree *tree)
{
    tree->nodes[tree_root(tree)].parent = tree_root(tree);
    for (size_t node = tree_root(tree); node >= tree->leaves; node--) {
        const TreeNode *merge = &tree->nodes[node];
        TreeNode *left = &tree->nodes[merge->left], *right = &tree->nodes[merge->right];
        left->parent = right->parent = (uint32_t)node;
        left->first = merge->first;
        right->first = merge->first + left->size;
    }
    for (size_t leaf = 0; leaf < tree->leaves; leaf++)
        tree->order[tree->nodes[leaf].first] = (uint32_t)leaf;
}

Tree link_complete(float *distances, size_t count)
{
    Tree tree = {count, xcalloc(2 * count, sizeof(TreeNode)), xcalloc(count, sizeof(uint32_t))};
    Rows rows = {distances, xcalloc(count, sizeof(float)), xcalloc(count, sizeof(uint32_t)), count};
    uint32_t *node_of = xcalloc(count, sizeof *node_of), *alive = xcalloc(count, sizeof *alive);
    for (size_t row = 0; row < count; row++) {
        node_of[row] = alive[row] = (uint32_t)row;
        tree.nodes[row].size = 1;
        if (row + 1 < count)
            renew_row(&rows, row);
    }
    for (size_t step = 0; step + 1 < count; step++) {
        size_t kept = closest_row(&rows), gone = rows.nearest[kept];
        uint32_t left = MIN(node_of[kept], node_of[gone]),
                 right = MAX(node_of[kept], node_of[gone]);
        node_of[kept] = (uint32_t)(count + step);
        tree.nodes[count + step] =
            (TreeNode){left, right, .height = rows.least[kept],
                       .size = tree.nodes[left].size + tree.nodes[right].size};
        merge_rows(&rows, kept, gone, alive, count - step);
    }
    order_leaves(&tree);
    free(node_of);
    free(alive);
    free(rows.least);
    free(rows.nearest);
    return tree;
}

void tree_free(Tree *tree)
{
    free(tree->nodes);
    free(tree->order);
}

size_t tree_cut(const Tree *tree, double height, uint32_t *cluster)
{
    uint32_t clusters = 0;
    for (size_t place = 0; place < tree->leaves; clusters++) {
        uint32_t top = tree->order[place];
        while (top != tree_root(tree) &&
               tree->nodes[tree->nodes[top].parent].height <= (float)height)
            top = tree->nodes[top].parent;
        for (size_t i = 0; i < tree->nodes[top].size; i++)
            cluster[tree->order[place++]] = clusters;
    }
    return clusters;
}

static void write_label(Str label, Buf *out)
{
    bool quoted = false;
    for (const char *special = "()[]':;, "; *special; special++)
        quoted |= str_find(label, *special) < label.len;
    buf_fill(out, '\'', quoted);
    for (size_t i = 0; i < label.len; i++)
        buf_fill(out, label.at[i], label.at[i] == '\'' ? 2 : 1);
    buf_fill(out, '\'', quoted);
}

void tree_newick(const Tree *tree, const Str *labels, Buf *out)
{
    enum { LENGTH_DIGITS = 6 };
    const TreeNode *nodes = tree->nodes;
    for (uint32_t node = tree_root(tree);; node = nodes[nodes[node].parent].right) {
        for (; node >= tree->leaves; node = nodes[node].left)
            buf_char(out, '(');
        write_label(labels[node], out);
        for (; node != tree_root(tree); node = nodes[node].parent) {
            const TreeNode *parent = &nodes[nodes[node].parent];
            buf_char(out, ':');
            buf_real(out, ((double)parent->height - nodes[node].height) / 2, LENGTH_DIGITS);
            buf_char(out, parent->left == node ? ',' : ')');
            if (parent->left == node)
                break;
        }
        if (node == tree_root(tree))
            break;
    }
    buf_text(out, ";\n");
}
