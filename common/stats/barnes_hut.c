#include "stats/barnes_hut.h"

#include "stats/points.h"

#include <string.h>

/* A cell is one body if half its diagonal is below this share of its distance. */
static const float OPENING = 0.45F;
/* 1 / (1 + d^2) is flat near 0, so this much is added to each squared distance in that test. */
static const float SOFTENING = 0.25F;

/* Cells are in preorder, so a cell's first child follows it. */
typedef struct Cell {
    Body body;
    float reach;          /* it must be opened for points within this squared distance */
    uint32_t span, first; /* the cells of its subtree; its first point */
    Place low, high;
} Cell;

PlaneTree plane_tree_new(size_t count)
{
    size_t n_leaves = count_blocks(count, LEAF_POINTS);
    PlaneTree tree = {count,
                      n_leaves,
                      xmalloc(count, sizeof(uint32_t)),
                      xcalloc(n_leaves * LEAF_POINTS, sizeof(Body)),
                      xmalloc(2 * n_leaves, sizeof(Cell)),
                      xmalloc(n_leaves, sizeof(Cell *))};
    for (size_t i = 0; i < count; i++)
        tree.order[i] = (uint32_t)i;
    return tree;
}

void plane_tree_free(PlaneTree *tree)
{
    free(tree->order);
    free(tree->points);
    free(tree->cells);
    free(tree->leaves);
}

static void widen(Cell *cell, Place low, Place high)
{
    cell->low = (Place){MIN(cell->low.x, low.x), MIN(cell->low.y, low.y)};
    cell->high = (Place){MAX(cell->high.x, high.x), MAX(cell->high.y, high.y)};
}

static void fit_cell(PlaneTree *tree, const Place *places, Cell *at, size_t first, size_t count)
{
    Place sum = {0}, some = places[tree->order[first]];
    Cell cell = {.span = 1, .first = (uint32_t)first, .low = some, .high = some};
    if (count <= LEAF_POINTS) {
        tree->leaves[first / LEAF_POINTS] = at;
        for (size_t i = first; i < first + count; i++) {
            Place place = places[tree->order[i]];
            tree->points[i] = (Body){place, 1};
            sum = (Place){sum.x + place.x, sum.y + place.y};
            widen(&cell, place, place);
        }
    } else {
        size_t half = points_half(count, LEAF_POINTS);
        for (int side = 0; side < 2; side++) {
            Cell *child = at + cell.span;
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

void plane_tree_repel(const PlaneTree *tree, size_t leaf, BodyList *scratch, Repulsion *sums)
{
    vec_reserve(scratch, tree->n_leaves * LEAF_POINTS);
    Body *next = scratch->at;
    Place low = tree->leaves[leaf]->low, high = tree->leaves[leaf]->high;
    for (const Cell *cell = tree->cells, *end = cell + cell->span; cell < end;) {
        float x = outside(cell->body.place.x, low.x, high.x);
        float y = outside(cell->body.place.y, low.y, high.y);
        if (x * x + y * y > cell->reach) {
            *next++ = cell->body;
            cell += cell->span;
            continue;
        }
        if (cell->span == 1) {
            memcpy(next, tree->points + cell->first, LEAF_POINTS * sizeof *next);
            next += LEAF_POINTS;
        }
        cell++;
    }
    KERNEL_CALL(tsne_repulsion)
    (tree->points + leaf * LEAF_POINTS, scratch->at, (size_t)(next - scratch->at), sums);
}
