/* The ancestors' bases that make a tree shortest, by Hartigan's (1973) form of Fitch's algorithm,
 * which allows any number of children. */
#include "clone/tree/topology.h"

/* The node after `node` in a preorder walk of the subtree at `top`, or NONE. The walk skips the
 * node's own descendants unless `descend`. */
static uint32_t next_node(const TreeNode *nodes, uint32_t top, uint32_t node, bool descend)
{
    if (descend && nodes[node].child != NONE)
        return nodes[node].child;
    while (node != top && nodes[node].next == NONE)
        node = nodes[node].parent;
    return node == top ? NONE : nodes[node].next;
}

/* Adds 1 to the counters that `ones` marks. There are 64, and bits[k] holds bit k of each. */
static inline void count_up(uint64_t *bits, unsigned n_bits, uint64_t ones)
{
    for (unsigned k = 0; k < n_bits; k++) {
        bits[k] ^= ones;
        ones &= ~bits[k];
    }
}

/* A base is best if it is best for the most children, and second best if for one fewer. */
static void choose_best(Topology *tree, uint32_t node, size_t word)
{
    const TreeNode *nodes = tree->nodes;
    uint64_t votes[32], best = UINT64_MAX, second = UINT64_MAX;
    unsigned n_bits = 0, n_children = 0;
    for (uint32_t child = nodes[node].child; child != NONE; child = nodes[child].next) {
        if (++n_children >> n_bits)
            votes[n_bits++] = 0;
        count_up(votes, n_bits, states_of(tree, child, STATE_BEST)[word]);
    }
    for (unsigned k = n_bits; k-- > 0;)
        best = or_else(best & votes[k], best);
    uint64_t carry = UINT64_MAX;
    for (unsigned k = 0; k < n_bits; k++) { /* is votes + 1 the best base's count? */
        second &= ~(votes[k] ^ carry ^ occupied(best & votes[k]) * ANY_BASE);
        carry &= votes[k];
    }
    states_of(tree, node, STATE_BEST)[word] = best;
    states_of(tree, node, STATE_SECOND)[word] = second;
}

/* Gives a node the bases that suit its parent, and returns whether any changed. */
static bool follow(Topology *tree, uint32_t node)
{
    bool root = node == tree->root;
    const uint64_t *above =
        root ? tree->sites->germline : states_of(tree, tree->nodes[node].parent, STATE_BASES);
    const uint64_t *best = states_of(tree, node, STATE_BEST);
    const uint64_t *second = states_of(tree, node, STATE_SECOND);
    uint64_t *restrict bases = states_of(tree, node, STATE_BASES), changed = 0;
    for (size_t i = 0, n_words = tree->n_words; i < n_words; i++) {
        uint64_t chosen = root ? choose_bases(0, bases[i], or_else(above[i] & best[i], above[i]), 0)
                               : choose_bases(above[i], bases[i], best[i], second[i]);
        changed |= chosen ^ bases[i];
        bases[i] = chosen;
    }
    if (!root)
        topology_measure(tree, node);
    return changed;
}

void ancestors_follow_parent(Topology *tree, uint32_t node)
{
    for (uint32_t next = node; next != NONE;)
        next = next_node(tree->nodes, node, next, follow(tree, next));
}

/* Returns whether it removed any. */
static bool remove_needless_nodes(Topology *tree)
{
    const TreeNode *nodes = tree->nodes;
    uint32_t before = tree->unused;
    for (size_t i = 1; i < tree->n_used; i++) {
        uint32_t node = tree->order[i];
        if (node > tree->root && (nodes[node].length == 0 || nodes[nodes[node].child].next == NONE))
            topology_dissolve(tree, node);
    }
    return tree->unused != before;
}

uint64_t ancestors_infer(Topology *tree)
{
    uint32_t root = tree->root, *order = tree->order;
    size_t n_words = tree->n_words;
    do {
        tree->n_used = 0;
        for (uint32_t node = root; node != NONE; node = next_node(tree->nodes, root, node, true))
            order[tree->n_used++] = node;
        for (size_t i = tree->n_used; i-- > 0;)
            for (size_t word = 0; word < n_words && order[i] >= root; word++)
                choose_best(tree, order[i], word);
        for (size_t i = 0; i < tree->n_used; i++) {
            follow(tree, order[i]);
            memcpy(states_of(tree, order[i], STATE_BELOW), states_of(tree, order[i], STATE_BASES),
                   n_words * sizeof(uint64_t));
        }
    } while (remove_needless_nodes(tree));
    uint64_t length = 0;
    for (size_t i = tree->n_used; i-- > 1;) {
        topology_set_back(tree, order[i]);
        length += tree->nodes[order[i]].length;
        add_bases(states_of(tree, tree->nodes[order[i]].parent, STATE_BELOW),
                  states_of(tree, order[i], STATE_BELOW), n_words);
    }
    return length;
}

/* Returns whether a base changed. */
static bool avoid_stops(Topology *tree, uint32_t node, size_t word)
{
    const Sites *sites = tree->sites;
    uint64_t *bases = states_of(tree, node, STATE_BASES), before = bases[word];
    uint64_t parent = states_of(tree, tree->nodes[node].parent, STATE_BASES)[word];
    uint64_t best = states_of(tree, node, STATE_BEST)[word];
    for (uint64_t others = or_else(parent & best, best) & ~before; others; others &= others - 1) {
        size_t site = first_site(word, others);
        if (site < sites->n_columns && site_makes_stop(sites, site, bases, base_at(bases, site)) &&
            !site_makes_stop(sites, site, bases, first_code(others)))
            bases[word] = or_else(others & -others, bases[word]);
    }
    return bases[word] != before;
}

void ancestors_avoid_stops(Topology *tree)
{
    bool changed = false;
    for (size_t i = 1; i < tree->n_used; i++)
        for (size_t word = 0; word < tree->n_words && tree->order[i] > tree->root; word++)
            changed |= avoid_stops(tree, tree->order[i], word);
    if (changed)
        ancestors_infer(tree);
}
