#include "stats/linkage.h"

#include "base/number.h"
#include "stats/newick.h"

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
