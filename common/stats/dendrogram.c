#include "stats/linkage.h"

#include "base/number.h"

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
