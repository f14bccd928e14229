#include "stats/points.h"

#include <math.h>

float *points_rescaled(const Points *points, bool each_dimension)
{
    size_t width = points->dimensions;
    double *low = xmalloc(width, sizeof *low), *range = xmalloc(width, sizeof *range), widest = 0;
    /* Everything is halved, so that no difference overflows. */
    for (size_t d = 0; d < width; d++) {
        double high = -INFINITY;
        low[d] = INFINITY;
        for (size_t i = 0; i < points->count; i++) {
            low[d] = MIN(low[d], points->values[i * width + d] / 2);
            high = MAX(high, points->values[i * width + d] / 2);
        }
        range[d] = high - low[d];
        widest = MAX(widest, range[d]);
    }
    float *scaled = xmalloc(points->count * width, sizeof *scaled);
    for (size_t i = 0; i < points->count; i++) {
        for (size_t d = 0; d < width; d++) {
            double above = points->values[i * width + d] / 2 - low[d];
            double unit = each_dimension ? range[d] : widest;
            scaled[i * width + d] = unit > 0 ? (float)(above / unit) : 0;
        }
    }
    free(low);
    free(range);
    return scaled;
}

float *points_in_blocks(const float *values, size_t count, size_t dimensions)
{
    float *blocks = xcalloc_aligned(count_blocks(count, POINT_BLOCK) * POINT_BLOCK * dimensions,
                                    sizeof *blocks);
    for (size_t i = 0; i < count; i++)
        for (size_t d = 0; d < dimensions; d++)
            blocks[(i / POINT_BLOCK * dimensions + d) * POINT_BLOCK + i % POINT_BLOCK] =
                values[i * dimensions + d];
    return blocks;
}

/* Hoare's selection. */
void select_rank(PointValue *items, ptrdiff_t count, ptrdiff_t rank)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        float pivot = items[rank].value;
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (items[left].value < pivot)
                left++;
            while (items[right].value > pivot)
                right--;
            if (left <= right) {
                PointValue kept = items[left];
                items[left++] = items[right];
                items[right--] = kept;
            }
        }
        low = right < rank ? left : low;
        high = rank < left ? right : high;
    }
}

static size_t most_varied(const float *values, size_t dimensions, const PointValue *items,
                          size_t count)
{
    enum { SAMPLE = 64 };
    size_t best = 0, step = count / SAMPLE + 1;
    double most = 0;
    for (size_t d = 0; d < dimensions; d++) {
        double sum = 0, squares = 0, taken = 0;
        for (size_t i = 0; i < count; i += step) {
            double value = values[items[i].point * dimensions + d];
            sum += value;
            squares += value * value;
            taken++;
        }
        double spread = squares - sum * sum / taken;
        if (spread > most) {
            most = spread;
            best = d;
        }
    }
    return best;
}

static void split(const float *values, size_t dimensions, size_t block, PointValue *items,
                  size_t count)
{
    if (count <= block || block == 0)
        return;
    size_t axis = most_varied(values, dimensions, items, count), half = points_half(count, block);
    for (size_t i = 0; i < count; i++)
        items[i].value = values[items[i].point * dimensions + axis];
    select_rank(items, (ptrdiff_t)count, (ptrdiff_t)half);
    split(values, dimensions, block, items, half);
    split(values, dimensions, block, items + half, count - half);
}

void points_arrange(const float *values, size_t count, size_t dimensions, size_t block,
                    uint32_t *order)
{
    PointValue *items = xcalloc(count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i].point = order[i];
    split(values, dimensions, block, items, count);
    for (size_t i = 0; i < count; i++)
        order[i] = items[i].point;
    free(items);
}
