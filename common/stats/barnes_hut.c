#include "stats/barnes_hut.h"

#include "stats/points.h"

/* A cell is one body if half its diagonal is below this share of its distance. With the
 * next value, it keeps the forces within 3% of the exact ones (tests/unit/points.c). */
static const float OPENING = 0.45F;
/* 1 / (1 + d^2) is flat near 0, so this much is added to each squared distance in that test. */
static const float SOFTENING = 0.25F;

/* Cells are in preorder, so a cell's first child follows it. */
typedef struct PlaneCell {
    Body body;
    float reach;          /* it must be opened for points within this squared distance */
    uint32_t span, first; /* the cells of its subtree; its first point */
    Place low, high;
} PlaneCell;

PlaneTree plane_tree_new(size_t count)
{
    size_t n_leaves = count_blocks(count, LEAF_POINTS);
    PlaneTree tree = {count,
                      n_leaves,
                      xmalloc(count, sizeof(uint32_t)),
                      xcalloc(n_leaves * (LEAF_POINTS + 2), sizeof(Body)),
                      xmalloc(2 * n_leaves, sizeof(PlaneCell)),
                      xmalloc(n_leaves, sizeof(PlaneCell *)),
                      xcalloc(n_leaves, sizeof *tree.lists)};
    for (size_t i = 0; i < count; i++)
        tree.order[i] = (uint32_t)i;
    return tree;
}

void plane_tree_free(PlaneTree *tree)
{
    free(tree->order);
    for (size_t leaf = 0; leaf < tree->n_leaves; leaf++)
        vec_free(&tree->lists[leaf]);
    free(tree->lists);
    free(tree->bodies);
    free(tree->cells);
    free(tree->leaves);
}

static void widen(PlaneCell *cell, Place low, Place high)
{
    cell->low = (Place){MIN(cell->low.x, low.x), MIN(cell->low.y, low.y)};
    cell->high = (Place){MAX(cell->high.x, high.x), MAX(cell->high.y, high.y)};
}

static void fit_cell(PlaneTree *tree, const Place *places, PlaneCell *at, size_t first,
                     size_t count)
{
    Place sum = {0}, some = places[tree->order[first]];
    PlaneCell cell = {.span = 1, .first = (uint32_t)first, .low = some, .high = some};
    if (count <= LEAF_POINTS) {
        tree->leaves[first / LEAF_POINTS] = at;
        for (size_t i = first; i < first + count; i++) {
            Place place = places[tree->order[i]];
            tree->bodies[i] = (Body){place, 1};
            sum = (Place){sum.x + place.x, sum.y + place.y};
            widen(&cell, place, place);
        }
    } else {
        size_t half = points_half(count, LEAF_POINTS);
        for (int side = 0; side < 2; side++) {
            PlaneCell *child = at + cell.span;
            fit_cell(tree, places, child, side ? first + half : first, side ? count - half : half);
            sum.x += child->body.place.x * child->body.mass;
            sum.y += child->body.place.y * child->body.mass;
            widen(&cell, child->low, child->high);
            cell.span += child->span;
        }
    }
    float mass = (float)count, width = cell.high.x - cell.low.x, height = cell.high.y - cell.low.y;
    cell.body = (Body){{sum.x / mass, sum.y / mass}, mass};
    cell.reach = (width * width + height * height) / (4 * OPENING * OPENING) - SOFTENING;
    *at = cell;
    tree->bodies[tree->n_leaves * LEAF_POINTS + (size_t)(at - tree->cells)] = cell.body;
}

void plane_tree_update(PlaneTree *tree, const Place *places, bool rearrange)
{
    if (rearrange)
        points_arrange((const float *)places, tree->count, 2, LEAF_POINTS, tree->order);
    fit_cell(tree, places, tree->cells, 0, tree->count);
}

static inline float outside(float value, float low, float high)
{
    float raised = MAX(value, low);
    return value - MIN(raised, high);
}

static void list_bodies(const PlaneTree *tree, size_t leaf)
{
    Place low = tree->leaves[leaf]->low, high = tree->leaves[leaf]->high;
    tree->lists[leaf].len = 0;
    for (uint32_t number = 0; number < tree->cells->span;) {
        const PlaneCell *cell = &tree->cells[number];
        float x = outside(cell->body.place.x, low.x, high.x);
        float y = outside(cell->body.place.y, low.y, high.y);
        bool far = x * x + y * y > cell->reach;
        if (far)
            vec_push(&tree->lists[leaf], (uint32_t)tree->n_leaves * LEAF_POINTS + number);
        for (uint32_t i = 0; i < LEAF_POINTS && !far && cell->span == 1; i++)
            vec_push(&tree->lists[leaf], cell->first + i);
        number += far ? cell->span : 1;
    }
}

void plane_tree_repel(const PlaneTree *tree, size_t leaf, bool relist, Repulsion *sums)
{
    if (relist)
        list_bodies(tree, leaf);
    WIDE_KERNEL_CALL(tsne_repulsion)
    (tree->bodies + leaf * LEAF_POINTS, tree->bodies, tree->lists[leaf].at, tree->lists[leaf].len,
     sums);
}
