/* The lineage trees of clonetree: the germline at the left, and mutations along the x axis. */
#include "figure/kinds/kinds.h"

#include "base/sort.h"

#include <stdio.h>

enum { CLONE = 1, LOCUS, NAME, PARENT, COLOUR, INFERRED };
enum { EDGE_MUTATIONS, ABUNDANCE, NODE_ID, OBSERVED };
enum { DEFAULT_TREES = 12, MAX_TIPS = 150 }; /* more tips would merge into a blot */

typedef struct {
    const Mark *mark;
    uint32_t parent, children;
    double abundance; /* 0 if it is inferred */
    bool hidden;
    double depth, top, tips; /* mutations from the germline; its tips fill [top, top + tips) */
} DrawnNode;

/* Node 0 is the germline, and each node comes after its parent. */
typedef VEC(DrawnNode) DrawnTree;

/* A cell's chains have a row each, with one node_id. The first locus gives the tree its shape and
 * its OBSERVED nodes, and gains the other chains' mutations. */
static void join_chains(const Dataset *data, Marks clone)
{
    Dict ids = {0};
    VEC(Mark *) nodes = {0};
    for (Mark *mark = clone.at; mark < clone.end; mark++) {
        double *number = mark->number;
        number[EDGE_MUTATIONS] = fmax(number[EDGE_MUTATIONS], 0);
        bool first = mark->label[LOCUS] == clone.at->label[LOCUS];
        number[OBSERVED] = first && ascii_upper(mark_name(data, mark, INFERRED).at[0]) != 'T';
        if (isnan(number[NODE_ID]) || clone.end[-1].label[LOCUS] == clone.at->label[LOCUS])
            continue;
        uint32_t id = dict_add(&ids, (Str){(const char *)&number[NODE_ID], sizeof(double)});
        if (id >= nodes.len)
            vec_push(&nodes, mark);
        else if (!first)
            nodes.at[id]->number[EDGE_MUTATIONS] += number[EDGE_MUTATIONS];
    }
    vec_free(&nodes);
    dict_free(&ids);
}

/* The children of each of the `count` marks, and then those of the germline. */
static Bins find_children(const Dataset *data, const Mark *marks, size_t count)
{
    Dict names = {0};
    for (size_t i = 0; i < count; i++)
        dict_add(&names, mark_name(data, &marks[i], NAME));
    uint32_t *parents = xcalloc(count, sizeof *parents);
    for (size_t i = 0; i < count; i++) {
        Str parent = mark_name(data, &marks[i], PARENT);
        parents[i] = parent.len ? dict_find(&names, parent) : (uint32_t)count;
    }
    Bins children = counting_sort(parents, count, count + 1);
    free(parents);
    dict_free(&names);
    return children;
}

/* By breadth-first search from the germline. */
static DrawnTree read_tree(const Dataset *data, Marks clone)
{
    Marks rows;
    next_run(&clone, LOCUS, LOCUS, &rows);
    size_t count = (size_t)(rows.end - rows.at);
    Bins children = find_children(data, rows.at, count);
    DrawnTree tree = {0};
    vec_push(&tree, (DrawnNode){0});
    for (uint32_t parent = 0; parent < tree.len; parent++) {
        size_t bin = parent ? (size_t)(tree.at[parent].mark - rows.at) : count;
        tree.at[parent].children = children.starts[bin + 1] - children.starts[bin];
        for (size_t i = children.starts[bin]; i < children.starts[bin + 1]; i++) {
            const Mark *mark = &rows.at[children.items[i]];
            double abundance = mark->number[OBSERVED] * fmax(mark->number[ABUNDANCE], 1);
            vec_push(&tree, (DrawnNode){mark, parent, .abundance = abundance});
        }
    }
    if (tree.len != count + 1)
        fail("clone " STR_FORMAT " has nodes that parent_id does not lead back to the germline; "
             "give all of a tree's rows, and -b no column that differs within a tree",
             STR_ARGS(mark_name(data, rows.at, CLONE)));
    bins_free(&children);
    return tree;
}

/* Copies of one sequence hang from it by edges without a mutation. Those of one colour become one
 * larger node. */
static void fold_copies(DrawnTree *tree)
{
    Dict places = {0};
    VEC(DrawnNode *) firsts = {0};
    for (uint32_t i = 1; i < tree->len; i++) {
        DrawnNode *node = &tree->at[i];
        if (node->abundance == 0)
            continue;
        bool is_copy = node->mark->number[EDGE_MUTATIONS] == 0 && node->children == 0;
        uint32_t key[] = {is_copy ? node->parent : i, node->mark->label[COLOUR]};
        uint32_t place = dict_add(&places, (Str){(const char *)key, sizeof key});
        if (place >= firsts.len) {
            vec_push(&firsts, node);
        } else {
            firsts.at[place]->abundance += node->abundance;
            node->hidden = true;
            tree->at[node->parent].children--;
        }
    }
    vec_free(&firsts);
    dict_free(&places);
}

static int most_abundant_first(const void *left, const void *right)
{
    const DrawnNode *a = *(const DrawnNode *const *)left, *b = *(const DrawnNode *const *)right;
    return a->abundance != b->abundance ? COMPARE(b->abundance, a->abundance)
                                        : COMPARE(a->mark, b->mark);
}

/* Hides all but the most abundant tips and their ancestors. Returns how many tips there were. */
static size_t prune(DrawnTree *tree)
{
    DrawnNode **tips = xcalloc(tree->len, sizeof(DrawnNode *));
    size_t count = 0;
    for (DrawnNode *node = tree->at + 1; node < tree->at + tree->len; node++) {
        if (node->children == 0 && !node->hidden)
            tips[count++] = node;
        node->hidden = true;
    }
    sort_items(tips, count, sizeof(DrawnNode *), most_abundant_first);
    for (size_t i = 0; i < MIN(count, MAX_TIPS); i++) {
        for (DrawnNode *node = tips[i]; node > tree->at; node = &tree->at[node->parent]) {
            node->hidden = false;
            node->tips++;
        }
        tree->at[0].tips++;
    }
    free(tips);
    return count;
}

/* Siblings are neighbours in the tree's order, and fill their parent's band from the top. */
static void write_nodes(const Dataset *data, DrawnTree *tree, const Dict *colours, Script *script)
{
    double deepest = 1, most = 1;
    for (DrawnNode *node = tree->at + 1; node < tree->at + tree->len; node++) {
        const DrawnNode *parent = &tree->at[node->parent], *before = node - 1;
        bool has_sibling = before > tree->at && before->parent == node->parent;
        node->depth = parent->depth + node->mark->number[EDGE_MUTATIONS];
        node->top = has_sibling ? before->top + before->tips : parent->top;
        if (node->hidden)
            continue;
        uint32_t key =
            node->abundance > 0 ? dict_find(colours, mark_name(data, node->mark, COLOUR)) : 0;
        block_row(script, node->depth, node->top + node->tips / 2, parent->depth,
                  parent->top + parent->tips / 2, node->abundance, key + 1);
        deepest = fmax(deepest, node->depth);
        most = fmax(most, node->abundance);
    }
    script_add_number(script, "Tips", "%.1f", tree->at[0].tips);
    script_add_number(script, "Depth", "%.1f", deepest);
    script_add_number(script, "Most", "%.1f", most);
}

static void write_clone(const Dataset *data, Marks clone, const Dict *colours, Script *script)
{
    DrawnTree tree = read_tree(data, clone);
    fold_copies(&tree);
    size_t tips = prune(&tree);
    write_nodes(data, &tree, colours, script);
    vec_free(&tree);
    Str group = mark_name(data, clone.at, GROUP);
    double size = marks_sum(clone, OBSERVED);
    char shown[64] = "";
    if (tips > MAX_TIPS)
        snprintf(shown, sizeof shown, ", %d of %zu tips", MAX_TIPS, tips);
    script_add_name(script, "Panel", "%s%s %s: %.0f sequence%s%s", group.at,
                    group.len ? ", clone" : "Clone", mark_name(data, clone.at, CLONE).at, size,
                    size == 1 ? "" : "s", shown);
}

void write_tree(Figure *figure, Script *script)
{
    DatasetColumns columns = {"give the output of clonetree",
                              {[CLONE] = "clone_id",
                               "?locus",
                               "sequence_id",
                               "parent_id",
                               figure->options.colour,
                               "inferred"},
                              {"edge_mutations", "?abundance|duplicate_count", "?node_id"},
                              NAME};
    size_t count = figure->options.top ? (size_t)figure->options.top : DEFAULT_TREES;
    figure->options.top = 0; /* it counts clones here, and not groups */
    Dataset *data =
        figure_read(figure, groups_within_subjects(figure->table, figure->options.by), &columns);
    for (Marks rest = data->marks, clone; next_run(&rest, GROUP, CLONE, &clone);)
        join_chains(data, clone);
    Runs clones = largest_runs(data->marks, GROUP, CLONE, OBSERVED, count);
    script_limit(clones.len, MAX_PANELS, "trees");
    Dict colours = {0};
    for (size_t i = 0; i < clones.len; i++)
        for (const Mark *mark = clones.at[i].at; mark < clones.at[i].end; mark++)
            if (mark->number[OBSERVED] > 0)
                dict_add(&colours, mark_name(data, mark, COLOUR));
    names_sort(&colours);
    if (names_tell(&colours))
        script_add_key(script, "Key", &colours, "colours");
    for (size_t i = 0; i < clones.len; i++) {
        block_begin(script, "nodes", i);
        write_clone(data, clones.at[i], &colours, script);
    }
    dict_free(&colours);
    vec_free(&clones);
}
