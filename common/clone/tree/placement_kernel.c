#include "clone/tree/placement_kernel.h"

#include "base/hash.h"

typedef struct {
    Placer *placer;
    Topology *tree;
    uint32_t moved;
    const uint64_t *wanted;  /* its best bases */
    uint32_t fewest, n_best; /* the mutations that the best places add, and their number */
} PlaceSearch;

static void offer(PlaceSearch *search, TreePlace place, uint32_t added)
{
    if (added < search->fewest) {
        search->fewest = added;
        search->n_best = 0;
    }
    if (added == search->fewest)
        search->placer->best[search->n_best++] = place;
}

/* Offers an inner node, and opens it unless it lies too far off the way. Its detour is 0 if it is
 * nearer than all its ancestors, 1 if it is as near as the nearest, and so on. */
static void reach_node(PlaceSearch *search, uint32_t node, uint32_t nearest)
{
    Placer *placer = search->placer;
    const uint64_t *own = states_of(search->tree, node, STATE_BASES);
    uint32_t distance = count_unmatched(search->wanted, own, own, search->tree->n_words);
    offer(search, (TreePlace){node}, distance);
    uint32_t detour = distance < nearest ? 0 : distance - nearest + 1;
    if (detour <= TREE.max_detour) {
        placer->open[node] =
            (OpenNode){distance, MIN(nearest, distance), placer->first_open[detour]};
        placer->first_open[detour] = node;
    }
}

/* The bound on a subtree is the number of wanted bases that none of its nodes has. */
static void visit_children(PlaceSearch *search, uint32_t node)
{
    const Topology *tree = search->tree;
    const TreeNode *nodes = tree->nodes;
    const uint64_t *wanted = search->wanted, *above = states_of(tree, node, STATE_BASES);
    OpenNode from = search->placer->open[node];
    size_t n_words = tree->n_words;
    if (count_unmatched(wanted, above, states_of(tree, node, STATE_BELOW), n_words) >
        search->fewest)
        return;
    for (uint32_t child = nodes[node].child; child != NONE && !nodes[child].set_back;
         child = nodes[child].next) {
        search->placer->visits++;
        uint32_t added =
            count_unmatched(wanted, above, states_of(tree, child, STATE_BELOW), n_words);
        if (added > search->fewest)
            continue;
        added = count_unmatched(wanted, above, states_of(tree, child, STATE_BASES), n_words);
        uint32_t shared = from.distance - added;
        if (shared && (child < tree->root || shared < nodes[child].length))
            offer(search, (TreePlace){child, true}, added);
        if (child > tree->root)
            reach_node(search, child, from.nearest);
    }
}

/* Branch and bound from the root, the least detours first. Once the visits run out it takes none:
 * a node with very many children must not hide the way on. */
static void search_tree(PlaceSearch *search)
{
    Placer *placer = search->placer;
    uint64_t last_visit = placer->visits + TREE.max_visits;
    for (size_t detour = 0; detour <= TREE.max_detour; detour++)
        placer->first_open[detour] = NONE;
    reach_node(search, search->tree->root, UINT32_MAX);
    for (size_t detour = 0; detour <= (placer->visits < last_visit ? TREE.max_detour : 0);) {
        uint32_t node = placer->first_open[detour++];
        if (node != NONE) {
            placer->first_open[detour - 1] = placer->open[node].next;
            visit_children(search, node);
            detour = 0;
        }
    }
}

/* The bases of the node that the subtree would hang from: on an edge, the parent's, with those
 * mutations of the edge that the subtree has too. They last until the next call. */
static uint64_t *find_fork(const PlaceSearch *search, TreePlace place)
{
    const Topology *tree = search->tree;
    const uint64_t *own = states_of(tree, place.node, STATE_BASES), *wanted = search->wanted;
    const uint64_t *above =
        place.on_edge ? states_of(tree, tree->nodes[place.node].parent, STATE_BASES) : own;
    uint64_t *restrict fork = search->placer->bases;
    for (size_t i = 0, n_words = tree->n_words; i < n_words; i++)
        fork[i] = or_else(or_else(above[i] & wanted[i], own[i] & wanted[i]), above[i]);
    return fork;
}

/* What -ln L would gain, up to a constant. */
static double place_cost(const PlaceSearch *search, TreePlace place)
{
    const Topology *tree = search->tree;
    const TreeNode *moved = &tree->nodes[search->moved], *target = &tree->nodes[place.node];
    uint64_t *fork = find_fork(search, place), *bases = fork + tree->n_words;
    const uint64_t *present = states_of(tree, search->moved, STATE_BASES);
    for (size_t i = 0, n_words = tree->n_words; i < n_words; i++)
        bases[i] = choose_bases(fork[i], present[i], search->wanted[i], 0);
    double cost = edge_cost(tree->sites, fork, bases), added = moved->size;
    for (const TreeNode *node = place.on_edge ? &tree->nodes[target->parent] : target;
         node->parent != NONE; node = &tree->nodes[node->parent])
        cost += clade_cost(node->length, 1 + added / node->size);
    uint32_t given = offspring_given(moved, search->fewest);
    if (!place.on_edge)
        return cost + offspring_cost(target->offspring + given) - offspring_cost(target->offspring);
    const uint64_t *own = states_of(tree, place.node, STATE_BASES);
    const uint64_t *above = states_of(tree, target->parent, STATE_BASES);
    uint32_t rest = count_unmatched(own, fork, fork, tree->n_words);
    return cost + clade_cost(target->length - rest, 1 + added / target->size) +
           edge_cost(tree->sites, above, fork) + edge_cost(tree->sites, fork, own) -
           edge_cost(tree->sites, above, own) +
           offspring_cost(offspring_given(target, rest) + given) -
           (rest ? 0 : offspring_cost(target->offspring));
}

/* A tie goes to the first. */
static TreePlace likeliest_place(const PlaceSearch *search)
{
    const TreePlace *places = search->placer->best, *best = places;
    double least = INFINITY;
    for (const TreePlace *place = places + 1; place < places + search->n_best; place++) {
        if (place->node == places->node && place->on_edge == places->on_edge)
            continue;
        least = least < INFINITY ? least : place_cost(search, *places);
        double cost = place_cost(search, *place);
        if (cost < least - COST_ROUNDING) {
            least = cost;
            best = place;
        }
    }
    return *best;
}

/* Takes the subtree off, with its parent if that is then needless, and returns where it hung. */
static TreePlace prune(Topology *tree, uint32_t node)
{
    const TreeNode *nodes = tree->nodes;
    uint32_t parent = nodes[node].parent;
    topology_detach(tree, node);
    uint32_t sibling = nodes[parent].child;
    if (parent == tree->root || nodes[sibling].next != NONE)
        return (TreePlace){parent};
    topology_dissolve(tree, parent);
    ancestors_follow_parent(tree, sibling);
    return (TreePlace){sibling, true};
}

/* Its ancestors' best bases no longer hold with the subtree below them, so theirs are fixed. */
static void graft(Topology *tree, uint32_t node, uint32_t parent)
{
    size_t n_words = tree->n_words;
    topology_attach(tree, node, parent);
    ancestors_follow_parent(tree, node);
    topology_set_back(tree, node);
    uint64_t *below = states_of(tree, node, STATE_BELOW);
    add_bases(below, states_of(tree, node, STATE_BASES), n_words);
    for (; parent != NONE; parent = tree->nodes[parent].parent) {
        add_bases(states_of(tree, parent, STATE_BELOW), below, n_words);
        for (size_t i = 0; i < n_words; i++) {
            states_of(tree, parent, STATE_BEST)[i] = states_of(tree, parent, STATE_BASES)[i];
            states_of(tree, parent, STATE_SECOND)[i] = 0;
        }
    }
}

void KERNEL(place_subtree)(Placer *placer, Topology *tree, uint32_t node)
{
    PlaceSearch search = {placer, tree, node, states_of(tree, node, STATE_BEST), UINT32_MAX};
    if (tree->nodes[node].parent != NONE) {
        TreePlace old = prune(tree, node);
        const uint64_t *fork = find_fork(&search, old);
        offer(&search, old, count_unmatched(search.wanted, fork, fork, tree->n_words));
    }
    search_tree(&search);
    TreePlace place =
        placer->at_random
            ? placer->best[hash_integer(placer->visits + node, 32) * search.n_best >> 32]
            : likeliest_place(&search);
    uint32_t parent = place.node;
    if (place.on_edge) {
        parent = topology_add(tree, find_fork(&search, place));
        topology_attach(tree, parent, tree->nodes[place.node].parent);
        topology_measure(tree, parent);
        topology_detach(tree, place.node);
        graft(tree, place.node, parent);
    }
    graft(tree, node, parent);
}
