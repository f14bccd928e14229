#include "clone/tree/topology.h"

Topology topology_new(const Sites *sites)
{
    Arena *arena = &sites->sample->arena;
    Topology tree = {sites, sites->n_words, sites->n_leaves, 2 * sites->n_leaves + 2};
    tree.nodes = arena_alloc(arena, tree.capacity, sizeof *tree.nodes);
    tree.states = arena_alloc(arena, tree.capacity * tree.n_words, N_STATES * sizeof *tree.states);
    tree.order = arena_alloc(arena, tree.capacity, sizeof *tree.order);
    return tree;
}

void topology_start(Topology *tree)
{
    tree->unused = 0;
    for (uint32_t node = 0; node < tree->capacity; node++)
        tree->nodes[node].next = node + 1;
    for (uint32_t leaf = 0; leaf < tree->root; leaf++) {
        topology_add(tree, tree->sites->leaves[leaf].states);
        tree->nodes[leaf].size = 1;
        tree->nodes[leaf].offspring = tree->sites->leaves[leaf].copies;
    }
    topology_add(tree, tree->sites->germline);
}

uint32_t topology_add(Topology *tree, const uint64_t *bases)
{
    uint32_t node = tree->unused;
    tree->unused = tree->nodes[node].next;
    tree->nodes[node] = (TreeNode){NONE, NONE, NONE, NONE};
    for (size_t i = 0, n_words = tree->n_words; i < n_words; i++) {
        uint64_t *states = states_of(tree, node, STATE_BASES) + i;
        states[0] = first_bases(bases[i]);
        states[STATE_BEST * n_words] = bases[i];
        states[STATE_SECOND * n_words] = states[STATE_BELOW * n_words] = 0;
    }
    return node;
}

/* An inner node without a mutation is its parent's genotype, so the change goes on up. */
static void change_offspring(Topology *tree, uint32_t node, uint32_t lost, uint32_t gained)
{
    for (; node != NONE; node = tree->nodes[node].length ? NONE : tree->nodes[node].parent)
        tree->nodes[node].offspring += gained - lost;
}

static void change_sizes(Topology *tree, uint32_t node, uint32_t lost, uint32_t gained)
{
    for (; node != NONE; node = tree->nodes[node].parent)
        tree->nodes[node].size += gained - lost;
}

void topology_measure(Topology *tree, uint32_t node)
{
    TreeNode *own = &tree->nodes[node];
    const uint64_t *above = states_of(tree, own->parent, STATE_BASES);
    uint32_t before = offspring_given(own, own->length);
    own->length = count_unmatched(states_of(tree, node, STATE_BASES), above, above, tree->n_words);
    change_offspring(tree, own->parent, before, offspring_given(own, own->length));
}

void topology_attach(Topology *tree, uint32_t node, uint32_t parent)
{
    TreeNode *nodes = tree->nodes, *own = &nodes[node];
    own->parent = parent;
    own->next = nodes[parent].child;
    own->previous = own->next == NONE ? node : nodes[own->next].previous;
    if (own->next != NONE)
        nodes[own->next].previous = node;
    nodes[parent].child = node;
    change_offspring(tree, parent, 0, offspring_given(own, own->length));
    change_sizes(tree, parent, 0, own->size);
}

void topology_detach(Topology *tree, uint32_t node)
{
    TreeNode *nodes = tree->nodes, *own = &nodes[node];
    uint32_t *first = &nodes[own->parent].child;
    nodes[own->next == NONE ? *first : own->next].previous = own->previous;
    *(*first == node ? first : &nodes[own->previous].next) = own->next;
    own->set_back = false;
    change_offspring(tree, own->parent, offspring_given(own, own->length), 0);
    change_sizes(tree, own->parent, own->size, 0);
    own->parent = own->next = own->previous = NONE;
}

void topology_set_back(Topology *tree, uint32_t node)
{
    TreeNode *nodes = tree->nodes, *own = &nodes[node];
    if (node >= tree->root || own->set_back == (own->length == 0))
        return;
    uint32_t parent = own->parent;
    topology_detach(tree, node);
    topology_attach(tree, node, parent);
    own->set_back = own->length == 0;
    if (own->set_back && own->next != NONE) { /* the first becomes the last */
        nodes[parent].child = own->next;
        nodes[own->previous].next = node;
        own->next = NONE;
    }
}

void topology_dissolve(Topology *tree, uint32_t node)
{
    uint32_t parent = tree->nodes[node].parent;
    topology_detach(tree, node);
    for (uint32_t child; (child = tree->nodes[node].child) != NONE;) {
        topology_detach(tree, child);
        topology_attach(tree, child, parent);
        topology_measure(tree, child);
    }
    tree->nodes[node].next = tree->unused;
    tree->unused = node;
}
