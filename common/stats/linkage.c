/* Up to any height, merges stay within islands: the sets of items that distances of at most that
 * height connect. So the many low merges are made island by island, in small tables and on several
 * threads, and the others in a table of the clusters that those leave. */
#include "stats/linkage.h"

#include "base/sort.h"
#include "base/threads.h"
#include "stats/union_find.h"

#include <math.h>
#include <pthread.h>

/* A cluster lives in the row of its lowest item. Distances only grow, so a row's remembered
 * minimum stays a lower bound, and is renewed only when it comes first (Müllner 2011). */
typedef struct {
    float *distances, *least;
    uint32_t *nearest;
    size_t count;
} Triangle;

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

static void renew_row(Triangle *rows, size_t row)
{
    const float *values = rows->distances + pair_index(rows->count, row, row + 1);
    size_t best = first_least(values, rows->count - row - 1);
    rows->least[row] = values[best];
    rows->nearest[row] = (uint32_t)(row + 1 + best);
}

static size_t closest_row(Triangle *rows)
{
    for (;;) {
        size_t row = first_least(rows->least, rows->count - 1);
        if (rows->distances[pair_index(rows->count, row, rows->nearest[row])] == rows->least[row])
            return row;
        renew_row(rows, row);
    }
}

/* Folds row `gone` into row `kept`, and takes it off the list of the `n_alive` living rows. */
static void merge_rows(Triangle *rows, size_t kept, size_t gone, uint32_t *alive, size_t n_alive)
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

/* Each of the two clusters is known by its lowest item. */
typedef struct {
    uint32_t kept, gone;
    float height;
} Merge;

/* Adds the merges up to `height` among `items`, which ascend. Each is stored under its `gone`,
 * so threads that merge other items do not meet. The distances are overwritten. */
static void merge_items(float *distances, const uint32_t *items, size_t count, float height,
                        Merge *merges)
{
    Triangle rows = {distances, xcalloc(count, sizeof(float)), xcalloc(count, sizeof(uint32_t)),
                     count};
    uint32_t *alive = xcalloc(count, sizeof *alive);
    for (size_t row = 0; row < count; row++) {
        alive[row] = (uint32_t)row;
        if (row + 1 < count)
            renew_row(&rows, row);
    }
    for (size_t n_alive = count; n_alive > 1; n_alive--) {
        size_t kept = closest_row(&rows), gone = rows.nearest[kept];
        if (rows.least[kept] > height)
            break;
        merges[items[gone]] = (Merge){items[kept], items[gone], rows.least[kept]};
        merge_rows(&rows, kept, gone, alive, n_alive);
    }
    free(alive);
    free(rows.least);
    free(rows.nearest);
}

/* Sets of items, numbered in the order of their lowest. */
typedef struct {
    size_t count;
    uint32_t *of_item;
    Bins members;
} Partition;

/* Releases `sets`. */
static Partition partition_of(uint32_t *sets, size_t n_items)
{
    Partition parts = {0, xcalloc(n_items, sizeof(uint32_t))};
    for (uint32_t i = 0; i < n_items; i++) {
        uint32_t root = sets_root(sets, i);
        parts.of_item[i] = root == i ? (uint32_t)parts.count++ : parts.of_item[root];
    }
    parts.members = counting_sort(parts.of_item, n_items, parts.count);
    free(sets);
    return parts;
}

static void partition_free(Partition *parts)
{
    free(parts->of_item);
    bins_free(&parts->members);
}

typedef struct {
    const float *distances;
    size_t count;
    float low;         /* the height that makes the islands */
    uint32_t **linked; /* for each thread, the sets that its rows connect */
    Partition islands, clusters;
    Merge *merges;        /* by `gone`; zeros until it has merged */
    pthread_mutex_t lock; /* guards `between` */
    float *between;       /* the clusters' distances */
} Linkage;

static inline float distance_to(const Linkage *linkage, size_t row, size_t later)
{
    return linkage->distances[pair_index(linkage->count, row, row + 1) + later - row - 1];
}

static int ascending(const void *left, const void *right)
{
    return COMPARE(*(const float *)left, *(const float *)right);
}

/* Any height gives the same tree. One pair in 32 is nearer than this one. */
static float choose_low_height(const float *distances, size_t pairs)
{
    float sample[1024];
    size_t size = MIN(pairs, COUNT_OF(sample));
    for (size_t i = 0; i < size; i++)
        sample[i] = distances[i * pairs / size];
    sort_items(sample, size, sizeof *sample, ascending);
    return size ? sample[size / 32] : 0;
}

static void connect_row(void *context, size_t row, size_t worker)
{
    const Linkage *linkage = context;
    if (!linkage->linked[worker])
        linkage->linked[worker] = sets_new(linkage->count);
    uint32_t *sets = linkage->linked[worker];
    for (size_t later = row + 1; later < linkage->count; later++)
        if (distance_to(linkage, row, later) <= linkage->low && sets[later] != sets[row])
            sets_join(sets, (uint32_t)row, (uint32_t)later);
}

static Partition find_islands(Linkage *linkage)
{
    linkage->linked = xcalloc(thread_count(), sizeof *linkage->linked);
    parallel_for(linkage->count, connect_row, linkage);
    uint32_t *sets = sets_new(linkage->count);
    for (size_t worker = 0; worker < thread_count(); worker++) {
        for (uint32_t i = 0; linkage->linked[worker] && i < linkage->count; i++)
            sets_join(sets, i, linkage->linked[worker][i]);
        free(linkage->linked[worker]);
    }
    free(linkage->linked);
    return partition_of(sets, linkage->count);
}

static void merge_island(void *context, size_t island, size_t worker)
{
    (void)worker;
    Linkage *linkage = context;
    const uint32_t *starts = linkage->islands.members.starts + island;
    const uint32_t *items = linkage->islands.members.items + starts[0];
    size_t count = starts[1] - starts[0];
    float *distances = xmalloc_aligned(pair_count(count) + 1, sizeof *distances), *next = distances;
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count; j++)
            *next++ = distance_to(linkage, items[i], items[j]);
    merge_items(distances, items, count, linkage->low, linkage->merges);
    free(distances);
}

/* Takes in the distances from a cluster's items to all later items. */
static void measure_cluster(void *context, size_t cluster, size_t worker)
{
    (void)worker;
    Linkage *linkage = context;
    const Partition *clusters = &linkage->clusters;
    size_t count = linkage->count, first = clusters->members.starts[cluster];
    float *restrict to_item = xcalloc(count + clusters->count, sizeof *to_item);
    float *to_cluster = to_item + count;
    for (size_t i = first; i < clusters->members.starts[cluster + 1]; i++)
        for (size_t row = clusters->members.items[i], later = row + 1; later < count; later++)
            to_item[later] = MAX(to_item[later], distance_to(linkage, row, later));
    for (size_t later = clusters->members.items[first]; later < count; later++) {
        float *greatest = &to_cluster[clusters->of_item[later]];
        *greatest = MAX(*greatest, to_item[later]);
    }
    pthread_mutex_lock(&linkage->lock);
    for (size_t other = 0; other < clusters->count; other++) {
        if (other == cluster || to_cluster[other] == 0)
            continue;
        float *greatest = &linkage->between[pair_index(clusters->count, cluster, other)];
        *greatest = MAX(*greatest, to_cluster[other]);
    }
    pthread_mutex_unlock(&linkage->lock);
    free(to_item);
}

static void merge_clusters(Linkage *linkage)
{
    uint32_t *sets = sets_new(linkage->count);
    for (size_t i = 0; i < linkage->count; i++)
        sets_join(sets, linkage->merges[i].kept, linkage->merges[i].gone);
    Partition *clusters = &linkage->clusters;
    *clusters = partition_of(sets, linkage->count);
    linkage->between = xcalloc_aligned(pair_count(clusters->count) + 1, sizeof(float));
    parallel_for(clusters->count, measure_cluster, linkage);
    uint32_t *lowest = xmalloc(clusters->count, sizeof *lowest);
    for (size_t i = 0; i < clusters->count; i++)
        lowest[i] = clusters->members.items[clusters->members.starts[i]];
    merge_items(linkage->between, lowest, clusters->count, INFINITY, linkage->merges);
    free(lowest);
    free(linkage->between);
    partition_free(clusters);
}

static int in_merging_order(const void *left, const void *right)
{
    const Merge *a = left, *b = right;
    if (a->height != b->height)
        return COMPARE(a->height, b->height);
    return a->kept != b->kept ? COMPARE(a->kept, b->kept) : COMPARE(a->gone, b->gone);
}

/* The merges are sorted. As in R's hclust, the older node goes left. */
static Dendrogram dendrogram_of(const Merge *merges, size_t leaves)
{
    DendrogramNode *nodes = xcalloc(2 * leaves, sizeof *nodes);
    Dendrogram tree = {leaves, nodes, xmalloc(leaves, sizeof(uint32_t))};
    uint32_t *node_of = sets_new(leaves), root = dendrogram_root(&tree);
    for (size_t leaf = 0; leaf < leaves; leaf++)
        nodes[leaf].size = 1;
    for (uint32_t node = (uint32_t)leaves; node <= root; node++, merges++) {
        uint32_t left = MIN(node_of[merges->kept], node_of[merges->gone]);
        uint32_t right = MAX(node_of[merges->kept], node_of[merges->gone]);
        node_of[merges->kept] = nodes[left].parent = nodes[right].parent = node;
        nodes[node] = (DendrogramNode){
            left, right, node, 0, nodes[left].size + nodes[right].size, merges->height};
    }
    for (const DendrogramNode *node = nodes + root; node >= nodes + leaves; node--) {
        nodes[node->left].first = node->first;
        nodes[node->right].first = node->first + nodes[node->left].size;
    }
    for (uint32_t leaf = 0; leaf < leaves; leaf++)
        tree.order[nodes[leaf].first] = leaf;
    free(node_of);
    return tree;
}

Dendrogram link_complete(const float *distances, size_t count)
{
    Linkage linkage = {distances, count, choose_low_height(distances, pair_count(count)),
                       .merges = xcalloc(count, sizeof(Merge)), .lock = PTHREAD_MUTEX_INITIALIZER};
    linkage.islands = find_islands(&linkage);
    parallel_for(linkage.islands.count, merge_island, &linkage);
    partition_free(&linkage.islands);
    merge_clusters(&linkage);
    sort_items(linkage.merges + 1, count - 1, sizeof(Merge), in_merging_order);
    Dendrogram tree = dendrogram_of(linkage.merges + 1, count);
    free(linkage.merges);
    return tree;
}
