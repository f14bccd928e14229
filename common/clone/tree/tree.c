/* The tree is the shortest that is found (maximum parsimony), and of equally short ones the
 * likeliest. Lineages have so few mutations on each edge that many trees tie in length.
 *
 * The likelihood is that of a branching process of genotypes. A genotype persists for a time that
 * is exponentially distributed, in which it leaves observed copies and mutated children, each as a
 * Poisson process. Summing over that time, and over the orders of an edge's mutations, trees of
 * one length differ by
 *
 *     L = the product over nodes of (copies + mutated children)!
 *       x the product over edges of k! r(1) ... r(k) / s^k,
 *
 * where r is the rate of each of an edge's k mutations, in the context that the parent gives it
 * (model/targeting.h), and s is the number of distinct sequences below the edge. The factor 1 / s
 * stands for time: a mutation comes before every event below it, and the share of the orders of
 * events in which it does so is about 1 / s (the hook-length formula for trees).
 *
 * So a mutation that must have happened twice is put at a hot spot; a sequence descends from the
 * more abundant of two possible parents, as in GCtree (DeWitt et al. 2018); and a large clade,
 * which needed time to grow, starts near the root rather than after a mutation and its reversion.
 *
 * The stages:
 * 1. sample.c puts each cell's chains side by side, and sites.c keeps the columns that vary.
 * 2. Stepwise addition: each sequence is put at its best place (placement_kernel.c).
 * 3. Subtree pruning and regrafting, between inferences of the ancestors (ancestors.c), until the
 *    tree gets no shorter.
 * 4. Stages 2 and 3 are started again, with the sequences in a random order, and the best tree is
 *    kept. Every second start also settles ties at random at first, which finds shorter trees.
 * 5. lineage.c puts observed sequences in their ancestors' places, and spells the others out.
 * 6. rows.c writes the nodes as a table, or formats.c the tree as Newick or JSON. */
#include "clone/tree/tree.h"

#include "base/hash.h"
#include "clone/tree/placement_kernel.h"

/* "Chosen" values are the least that gave as few mutations on 90 real clones, and as few wrong
 * clades on 3,600 simulated ones under three models of hypermutation, as larger ones did. */
const TreeParameters TREE = {
    .indel_rate = 0.01F,  /* of a mean base's mutability; indels are a few percent of events */
    .indel_drift = 12,    /* columns by which two reads' alignments may place one indel apart */
    .max_detour = 3,      /* mutations, as reach_node() counts them; chosen */
    .max_visits = 500,    /* nodes, in one placement; chosen on a simulated clone of 25,000 */
    .visit_budget = 1000, /* nodes for each sequence, after which no round begins; the same */
    .start_budget = 1000, /* sequences placed over all of a clone's starts; chosen */
    .max_starts = 16,     /* chosen */
    .starts_per_leaf = 3, /* after the second, as few sequences have few trees; chosen */
    .agreeing_starts = 6, /* that reach the best tree, after which no more are made; chosen */
    .settling_rounds = 2, /* by the likelihood, after random ties; chosen */
};

/* The first start adds the least mutated and best read sequences first, as they are likely to be
 * ancestors, which saves a large clone a fifth of its time. `order` has room for the leaves.
 * Returns the length. */
static uint64_t add_leaves(Placer *placer, Topology *tree, uint64_t start, uint64_t *order)
{
    const uint64_t *germline = tree->sites->germline;
    topology_start(tree);
    placer->visits = 0;
    placer->at_random = start % 2;
    for (uint32_t leaf = 0; leaf < tree->root; leaf++) {
        const uint64_t *best = states_of(tree, leaf, STATE_BEST);
        uint64_t rank = 0;
        for (size_t i = 0; i < tree->n_words; i++)
            rank += (uint64_t)__builtin_popcountll(occupied(best[i] ^ germline[i]));
        if (start)
            rank = hash_integer(hash_combine(hash_combine(start, leaf), leaf), 32);
        order[leaf] = rank << 32 | leaf;
    }
    sort_items(order, tree->root, sizeof *order, compare_uint64);
    /* Where the germline is not known, the root starts with the first sequence's base. */
    const uint64_t *first = states_of(tree, (uint32_t)order[0], STATE_BEST);
    for (size_t i = 0; i < tree->n_words; i++)
        states_of(tree, tree->root, STATE_BASES)[i] =
            first_bases(or_else(germline[i] & first[i], germline[i]));
    for (uint32_t i = 0; i < tree->root; i++)
        KERNEL_CALL(place_subtree)(placer, tree, (uint32_t)order[i]);
    return ancestors_infer(tree);
}

/* Prunes and regrafts every subtree once. A leaf that was read in full and has no mutation stays.
 */
static void regraft_all(Placer *placer, Topology *tree)
{
    for (size_t i = 1; i < tree->n_used; i++) {
        uint32_t node = tree->order[i];
        if (tree->nodes[node].parent != NONE &&
            (tree->nodes[node].length ||
             memcmp(states_of(tree, node, STATE_BASES), states_of(tree, node, STATE_BEST),
                    tree->n_words * sizeof(uint64_t)) != 0))
            KERNEL_CALL(place_subtree)(placer, tree, node);
    }
}

/* Regrafts until the tree gets no shorter, but at least `rounds` times. Returns its length. */
static uint64_t improve(Placer *placer, Topology *tree, uint64_t length, unsigned rounds)
{
    uint64_t before = UINT64_MAX, budget = (uint64_t)TREE.visit_budget * tree->root;
    for (unsigned round = 0; placer->visits <= budget; round++) {
        if (round >= rounds && (length == tree->sites->least_length || length >= before))
            break;
        regraft_all(placer, tree);
        before = length;
        length = ancestors_infer(tree);
    }
    return length;
}

/* -ln L. */
static double tree_cost(const Topology *tree)
{
    double cost = offspring_cost(tree->nodes[tree->root].offspring);
    for (size_t i = 1; i < tree->n_used; i++) {
        const TreeNode *node = &tree->nodes[tree->order[i]];
        if (node->length)
            cost += offspring_cost(node->offspring) + clade_cost(node->length, node->size) +
                    edge_cost(tree->sites, states_of(tree, node->parent, STATE_BASES),
                              states_of(tree, tree->order[i], STATE_BASES));
    }
    return cost;
}

/* The same for trees with the same clades. `sums` has room for the nodes. */
static uint64_t hash_clades(const Topology *tree, uint64_t *sums)
{
    memset(sums, 0, tree->capacity * sizeof *sums);
    for (size_t i = tree->n_used; i-- > 1;) {
        uint32_t node = tree->order[i];
        sums[node] = hash_combine(node < tree->root ? hash_combine(1, node) : sums[node], 1);
        sums[tree->nodes[node].parent] += sums[node];
    }
    return sums[tree->root];
}

static bool same_clades(const Topology *one, const Topology *other, uint64_t *scratch)
{
    return hash_clades(one, scratch) == hash_clades(other, scratch);
}

static Topology search(const Sites *sites)
{
    Arena *arena = &sites->sample->arena;
    Topology best = topology_new(sites);
    Placer placer = {arena_alloc(arena, 2 * sites->n_words, sizeof(uint64_t)),
                     arena_alloc(arena, 2 * (size_t)best.capacity, sizeof(TreePlace)),
                     arena_alloc(arena, best.capacity, sizeof(OpenNode)),
                     arena_alloc(arena, TREE.max_detour + 1, sizeof(uint32_t))};
    uint64_t *scratch = arena_alloc(arena, best.capacity, sizeof *scratch);
    uint64_t shortest = add_leaves(&placer, &best, 0, scratch), n_agreeing = 1;
    if (sites->n_leaves <= 2) /* two sequences have only one tree */
        return best;
    shortest = improve(&placer, &best, shortest, 1);
    uint64_t starts = MIN(TREE.start_budget / sites->n_leaves, TREE.max_starts);
    starts = MIN(starts, TREE.starts_per_leaf * (uint64_t)(sites->n_leaves - 2));
    if (starts <= 1)
        return best;
    Topology tried = topology_new(sites);
    for (uint64_t start = 1;
         start < starts && shortest > sites->least_length && n_agreeing < TREE.agreeing_starts;
         start++) {
        uint64_t length = improve(&placer, &tried, add_leaves(&placer, &tried, start, scratch), 0);
        placer.at_random = false;
        if (length < shortest || (length == shortest && !same_clades(&tried, &best, scratch)))
            length = improve(&placer, &tried, length, TREE.settling_rounds);
        if (length > shortest)
            continue;
        if (length == shortest && same_clades(&tried, &best, scratch)) {
            n_agreeing++;
        } else if (length < shortest || tree_cost(&tried) < tree_cost(&best) - COST_ROUNDING) {
            Topology beaten = best;
            best = tried;
            tried = beaten;
            shortest = length;
            n_agreeing = 1;
        }
    }
    return best;
}

Lineage tree_build(CloneSample *sample, const MemberStore *store, const Clone *clone)
{
    sample_load(sample, store, clone);
    Sites sites = sites_find(sample);
    Topology tree = search(&sites);
    ancestors_avoid_stops(&tree);
    return lineage_of(&tree);
}
