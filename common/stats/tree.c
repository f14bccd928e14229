#include "stats/tree.h"

#include "base/number.h"

static void order_leaves(Dendrogram *tree)
{
    tree->nodes[dendrogram_root(tree)].parent = dendrogram_root(tree);
    for (size_t node = dendrogram_root(tree); node >= tree->leaves; node--) {
        const DendrogramNode *merge = &tree->nodes[node];
        DendrogramNode *left = &tree->nodes[merge->left], *right = &tree->nodes[merge->right];
        left->parent = right->parent = (uint32_t)node;
        left->first = merge->first;
        right->first = merge->first + left->size;
    }
    for (size_t leaf = 0; leaf < tree->leaves; leaf++)
        tree->order[tree->nodes[leaf].first] = (uint32_t)leaf;
}

Dendrogram dendrogram_of_merges(const Merge *merges, size_t leaves)
{
    Dendrogram tree = {leaves, xcalloc(2 * leaves, sizeof(DendrogramNode)),
                       xcalloc(leaves, sizeof(uint32_t))};
    uint32_t *node_of = xcalloc(leaves, sizeof *node_of);
    for (size_t leaf = 0; leaf < leaves; leaf++) {
        node_of[leaf] = (uint32_t)leaf;
        tree.nodes[leaf].size = 1;
    }
    for (size_t node = leaves; node <= dendrogram_root(&tree); node++) {
        Merge merge = merges[node - leaves];
        uint32_t left = MIN(node_of[merge.kept], node_of[merge.gone]);
        uint32_t right = MAX(node_of[merge.kept], node_of[merge.gone]);
        node_of[merge.kept] = (uint32_t)node;
        tree.nodes[node] = (DendrogramNode){left, right, .height = merge.height,
                                            .size = tree.nodes[left].size + tree.nodes[right].size};
    }
    free(node_of);
    order_leaves(&tree);
    return tree;
}

void dendrogram_free(Dendrogram *tree)
{
    free(tree->nodes);
    free(tree->order);
}

size_t dendrogram_cut(const Dendrogram *tree, double height, uint32_t *cluster)
{
    uint32_t clusters = 0;
    for (size_t place = 0; place < tree->leaves; clusters++) {
        uint32_t top = tree->order[place];
        while (top != dendrogram_root(tree) &&
               tree->nodes[tree->nodes[top].parent].height <= (float)height)
            top = tree->nodes[top].parent;
        for (size_t i = 0; i < tree->nodes[top].size; i++)
            cluster[tree->order[place++]] = clusters;
    }
    return clusters;
}

void newick_label(Str label, Buf *out)
{
    bool quoted = false;
    for (const char *special = "()[]':;, "; *special; special++)
        quoted |= str_find(label, *special) < label.len;
    buf_fill(out, '\'', quoted);
    for (size_t i = 0; i < label.len; i++)
        buf_fill(out, label.at[i], label.at[i] == '\'' ? 2 : 1);
    buf_fill(out, '\'', quoted);
}

void dendrogram_newick(const Dendrogram *tree, const Str *labels, Buf *out)
{
    enum { LENGTH_DIGITS = 6 };
    const DendrogramNode *nodes = tree->nodes;
    for (uint32_t node = dendrogram_root(tree);; node = nodes[nodes[node].parent].right) {
        for (; node >= tree->leaves; node = nodes[node].left)
            buf_char(out, '(');
        newick_label(labels[node], out);
        for (; node != dendrogram_root(tree); node = nodes[node].parent) {
            const DendrogramNode *parent = &nodes[nodes[node].parent];
            buf_char(out, ':');
            buf_real(out, ((double)parent->height - nodes[node].height) / 2, LENGTH_DIGITS);
            buf_char(out, parent->left == node ? ',' : ')');
            if (parent->left == node)
                break;
        }
        if (node == dendrogram_root(tree))
            break;
    }
    buf_text(out, ";\n");
}
