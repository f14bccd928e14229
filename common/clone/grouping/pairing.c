#include "clone/grouping/stages.h"

#include "stats/union_find.h"

/* A barcode with more productive light chains than this is several cells, and tells nothing. */
enum { MAX_LIGHTS = 2 };

#define SEVERAL (NO_NUMBER - 1)

typedef struct {
    uint32_t n_lights, lights[MAX_LIGHTS]; /* the buckets of its productive light chains */
    uint32_t heavy[2];                     /* its clone, by productivity: or NO_NUMBER or SEVERAL */
} Cell;

/* A heavy chain and one light chain of its cell. */
typedef struct {
    uint32_t clone, light, chain;
} Pair;

typedef struct {
    const Chains *chains;
    Cell *cells;
    uint32_t *parts; /* by chain: the part of its clone, or NO_NUMBER where no light chain tells */
    size_t n_parts;
} Pairing;

static bool is_light(const Chains *chains, const Chain *chain)
{
    Locus locus = chains->kinds.at[chain->kind].locus;
    return locus_lacks_d(locus);
}

static Cell *cell_of(const Pairing *pairing, size_t chain, bool light)
{
    const Chain *own = &pairing->chains->all.at[chain];
    bool wanted = own->cell != NO_NUMBER && is_light(pairing->chains, own) == light;
    return wanted ? &pairing->cells[own->cell] : NULL;
}

static void add_light(Cell *cell, uint32_t bucket)
{
    for (size_t i = 0; i < MIN(cell->n_lights, MAX_LIGHTS); i++)
        if (cell->lights[i] == bucket)
            return;
    if (cell->n_lights < MAX_LIGHTS)
        cell->lights[cell->n_lights] = bucket;
    cell->n_lights++;
}

static int compare_pairs(const void *left, const void *right)
{
    const Pair *one = left, *other = right;
    return one->clone != other->clone ? COMPARE(one->clone, other->clone)
                                      : COMPARE(one->light, other->light);
}

/* Cells of a clone stay together when they share a light chain's V gene, J gene and length. */
static void split_clones(Pairing *pairing, const uint32_t *clones)
{
    size_t count = pairing->chains->all.len;
    VEC(Pair) pairs = {0};
    for (uint32_t chain = 0; chain < count; chain++) {
        const Cell *cell = cell_of(pairing, chain, false);
        for (size_t i = 0; cell && cell->n_lights <= MAX_LIGHTS && i < cell->n_lights; i++)
            vec_push(&pairs, (Pair){clones[chain], cell->lights[i], chain});
    }
    sort_items(pairs.at, pairs.len, sizeof *pairs.at, compare_pairs);
    uint32_t *parent = sets_new(pairs.len), *parts = pairing->parts;
    for (uint32_t i = 0; i < pairs.len; i++) {
        if (i && compare_pairs(&pairs.at[i - 1], &pairs.at[i]) == 0)
            sets_join(parent, i - 1, i);
        if (parts[pairs.at[i].chain] != NO_NUMBER)
            sets_join(parent, parts[pairs.at[i].chain], i);
        parts[pairs.at[i].chain] = i;
    }
    for (size_t chain = 0; chain < count; chain++)
        if (parts[chain] != NO_NUMBER)
            parts[chain] = sets_root(parent, parts[chain]);
    pairing->n_parts = pairs.len;
    free(parent);
    vec_free(&pairs);
}

static uint32_t *no_numbers(size_t count)
{
    return memset(xmalloc(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

/* For each value of `keys`, the largest part that has it. Release with free(). */
static uint32_t *largest_parts(const Pairing *pairing, const uint32_t *keys)
{
    size_t count = pairing->chains->all.len;
    uint32_t *sizes = xcalloc(pairing->n_parts, sizeof *sizes), *largest = no_numbers(count);
    for (size_t chain = 0; chain < count; chain++)
        if (pairing->parts[chain] != NO_NUMBER)
            sizes[pairing->parts[chain]]++;
    for (size_t chain = 0; chain < count; chain++) {
        uint32_t part = pairing->parts[chain];
        if (part == NO_NUMBER)
            continue;
        uint32_t *best = &largest[keys[chain]];
        if (*best == NO_NUMBER || sizes[part] > sizes[*best] ||
            (sizes[part] == sizes[*best] && part < *best))
            *best = part;
    }
    free(sizes);
    return largest;
}

/* For each chain, a number that those of its clone with the same junction share. */
static uint32_t *number_junctions(const Chains *chains, const uint32_t *clones)
{
    uint32_t *numbers = xmalloc(chains->all.len, sizeof *numbers);
    Dict seen = {0};
    for (size_t i = 0; i < chains->all.len; i++) {
        const char *junction = chains->all.at[i].junction;
        uint64_t key[] = {clones[i], junction ? hash_bytes(str_of(junction)) : 0};
        numbers[i] = dict_add(&seen, (Str){(const char *)key, sizeof key});
    }
    dict_free(&seen);
    return numbers;
}

/* An unpaired heavy chain goes to a part with its own junction, or else to the largest. */
static void assign_parts(const Pairing *pairing, uint32_t *clones)
{
    uint32_t *junctions = number_junctions(pairing->chains, clones);
    uint32_t *of_junction = largest_parts(pairing, junctions);
    uint32_t *of_clone = largest_parts(pairing, clones);
    for (size_t chain = 0; chain < pairing->chains->all.len; chain++) {
        if (clones[chain] == NO_NUMBER)
            continue;
        uint32_t part = pairing->parts[chain];
        part = part != NO_NUMBER ? part : of_junction[junctions[chain]];
        part = part != NO_NUMBER ? part : of_clone[clones[chain]];
        clones[chain] = part != NO_NUMBER ? part : (uint32_t)pairing->n_parts + clones[chain];
    }
    free(junctions);
    free(of_junction);
    free(of_clone);
}

/* A light chain takes its cell's clone, if there is just one. Where the cell has a productive heavy
 * chain, only those count. */
static void join_lights(const Pairing *pairing, uint32_t *clones)
{
    const Chains *chains = pairing->chains;
    for (size_t chain = 0; chain < chains->all.len; chain++) {
        Cell *cell = cell_of(pairing, chain, false);
        if (cell) {
            uint32_t *clone = &cell->heavy[chains->all.at[chain].productive];
            *clone = *clone == NO_NUMBER || *clone == clones[chain] ? clones[chain] : SEVERAL;
        }
    }
    for (size_t chain = 0; chain < chains->all.len; chain++) {
        const Cell *cell = cell_of(pairing, chain, true);
        uint32_t clone = cell ? cell->heavy[cell->heavy[true] != NO_NUMBER] : NO_NUMBER;
        if (clone < SEVERAL)
            clones[chain] = clone;
    }
}

size_t pair_chains(const Chains *chains, const Buckets *buckets, uint32_t *clones)
{
    size_t n_cells = chains->cells.keys.len;
    Pairing pairing = {chains, xmalloc(n_cells, sizeof(Cell)), no_numbers(chains->all.len)};
    for (size_t cell = 0; cell < n_cells; cell++)
        pairing.cells[cell] = (Cell){.heavy = {NO_NUMBER, NO_NUMBER}};
    for (size_t chain = 0; chain < chains->all.len; chain++) {
        Cell *cell = cell_of(&pairing, chain, true);
        if (cell && chains->all.at[chain].productive)
            add_light(cell, buckets->of_kind[chains->all.at[chain].kind]);
    }
    split_clones(&pairing, clones);
    assign_parts(&pairing, clones);
    join_lights(&pairing, clones);
    free(pairing.cells);
    free(pairing.parts);
    return pairing.n_parts + chains->all.len;
}
