#include "clone/tree/lineage.h"

#include "seq/imgt.h"

static uint32_t add_node(Lineage *lineage, uint32_t parent, const uint64_t *bases,
                         const Observation *observation)
{
    CloneSample *sample = lineage->sample;
    char *letters =
        observation ? observation->letters : arena_alloc(&sample->arena, sample->width, 1);
    const char *germline = sample->germline;
    for (size_t i = 0, width = observation ? 0 : sample->width; i < width; i++)
        letters[i] = (char)(((parent == NONE) | (germline[i] == '.')) ? germline[i] : 'N');
    lineage->nodes[lineage->count] =
        (LineageNode){observation, parent, observation != NULL, false, bases, letters};
    return lineage->count++;
}

static size_t count_missing(const char *letters, size_t width)
{
    uint32_t missing = 0;
    for (size_t i = 0; i < width; i++)
        missing += (letters[i] == 'N') | (letters[i] == '-');
    return missing;
}

/* Of a leaf's observations, the first that was read most fully is the node. The others hang from
 * it. */
static uint32_t add_leaf(Lineage *lineage, uint32_t parent, const Topology *tree, uint32_t leaf)
{
    const Observation *first = tree->sites->leaves[leaf].first, *fullest = first;
    const uint64_t *bases = states_of(tree, leaf, STATE_BASES);
    size_t width = lineage->sample->width;
    for (const Observation *other = first->same; other; other = other->same)
        if (count_missing(other->letters, width) < count_missing(fullest->letters, width))
            fullest = other;
    uint32_t node = add_node(lineage, parent, bases, fullest);
    for (const Observation *other = first; other; other = other->same)
        if (other != fullest)
            add_node(lineage, node, bases, other);
    return node;
}

/* The leaf that shows an inner node to have been observed: of those without a mutation, the one
 * that was read most fully. NONE if there is none. */
static uint32_t find_observed(const Topology *tree, uint32_t node)
{
    const TreeNode *nodes = tree->nodes;
    uint32_t found = NONE, fewest = UINT32_MAX;
    for (uint32_t child = nodes[node].child; child != NONE; child = nodes[child].next) {
        if (child >= tree->root || nodes[child].length)
            continue;
        uint32_t allowed = 0;
        for (size_t i = 0; i < tree->n_words; i++)
            allowed += (uint32_t)__builtin_popcountll(states_of(tree, child, STATE_BEST)[i]);
        if (allowed < fewest || (allowed == fewest && child < found)) {
            fewest = allowed;
            found = child;
        }
    }
    return found;
}

static void list_nodes(Lineage *lineage, const Topology *tree)
{
    uint32_t *numbers = arena_alloc(&lineage->sample->arena, tree->capacity, sizeof *numbers);
    memset(numbers, 0, tree->capacity * sizeof *numbers);
    add_node(lineage, NONE, states_of(tree, tree->root, STATE_BASES), NULL);
    for (size_t i = 0; i < tree->n_used; i++) {
        uint32_t node = tree->order[i], parent = i ? numbers[tree->nodes[node].parent] : 0;
        if (numbers[node])
            continue;
        uint32_t leaf = node < tree->root ? node : find_observed(tree, node);
        if (leaf != NONE)
            numbers[node] = numbers[leaf] = add_leaf(lineage, parent, tree, leaf);
        else if (i)
            numbers[node] = add_node(lineage, parent, states_of(tree, node, STATE_BASES), NULL);
        lineage->nodes[parent].has_mutated_child |= tree->nodes[node].length > 0;
    }
}

/* A deletion that shifts the frame is a read error, which an ancestor did not have. */
static void undo_frame_shifts(char *letters, size_t width)
{
    size_t start, end = 0;
    for (uint32_t length; (length = next_deletion((Str){letters, width}, &start, &end));)
        for (size_t i = start; i < end && length % 3; i++)
            letters[i] = letters[i] == '-' ? 'N' : '.';
}

static void take_known_bases(char *restrict parent, const char *restrict child, size_t width)
{
    for (size_t i = 0; i < width; i++)
        parent[i] = (char)(((parent[i] == 'N') & (child[i] != '-')) ? child[i] : parent[i]);
}

/* Writes an ancestor's own bases and deletions over those that it took from its descendants. */
static void write_sites(const Sites *sites, LineageNode *node)
{
    for (size_t i = 0; i < sites->count; i++) {
        const Site *site = &sites->at[i];
        unsigned base = base_at(node->bases, i);
        if (!site->indel_length && base_code(node->letters[site->column]) != BASE_OTHER)
            node->letters[site->column] = BASE_LETTERS[base];
        if (!site->indel_length || site->inserted || base != BASE_C || node->observation)
            continue;
        for (size_t column = site->column, left = site->indel_length; left; column++) {
            if (node->letters[column] != '.') {
                node->letters[column] = '-';
                left--;
            }
        }
    }
}

Lineage lineage_of(const Topology *tree)
{
    CloneSample *sample = tree->sites->sample;
    LineageNode *nodes =
        arena_alloc(&sample->arena, sample->n_observations + tree->n_used, sizeof *nodes);
    Lineage lineage = {sample, tree->sites->at, tree->n_words, nodes};
    list_nodes(&lineage, tree);
    for (uint32_t i = 1; i + 1 < lineage.count; i++)
        if (nodes[i + 1].parent == i)
            undo_frame_shifts(nodes[i].letters, sample->width);
    for (LineageNode *node = nodes + lineage.count; --node > nodes;) {
        if (node->size > 1 || !node->observation)
            write_sites(tree->sites, node);
        take_known_bases(nodes[node->parent].letters, node->letters, sample->width);
        nodes[node->parent].size += node->size;
    }
    write_sites(tree->sites, nodes);
    return lineage;
}

unsigned lineage_mutations(const Lineage *lineage, uint32_t node, size_t chain)
{
    const LineageNode *own = &lineage->nodes[node], *parent = &lineage->nodes[own->parent];
    if (chain == NONE || lineage->sample->n_chains == 1)
        return count_unmatched(own->bases, parent->bases, parent->bases, lineage->n_words);
    unsigned count = 0;
    for (size_t word = 0; word < lineage->n_words; word++)
        for (uint64_t bits = own->bases[word] & ~parent->bases[word]; bits; bits &= bits - 1)
            count += lineage->sites[first_site(word, bits)].chain == chain;
    return count;
}

Str lineage_sequence(const Lineage *lineage, uint32_t node, size_t chain)
{
    const SampleChain *own = &lineage->sample->chains[chain];
    return (Str){lineage->nodes[node].letters + own->start, own->width};
}

/* An inferred node's junction has the columns of the representative's. */
Str lineage_junction(const Lineage *lineage, uint32_t node, size_t chain)
{
    const Observation *observation = lineage->nodes[node].observation;
    if (observation && observation->rows[chain])
        return observation->rows[chain]->junction;
    const SampleRow *model = lineage->sample->chains[chain].model;
    Str read = model->sequence, usual = model->junction;
    size_t start = IMGT_JUNCTION_OFFSET;
    if (!str_equal(str_slice(read, start, start + usual.len), usual)) {
        const char *elsewhere = memmem(read.at, read.len, usual.at, usual.len);
        start = elsewhere ? (size_t)(elsewhere - read.at) : start;
    }
    Str found = str_slice(lineage_sequence(lineage, node, chain), start, start + usual.len);
    return found.len == usual.len && only_acgt(found) ? found : usual;
}
