/* Divides the rows of one clone_id into clones. Each rearrangement starts a clone, the heavy chains
 * first, but a light chain follows its cell. Where a clone then has two light chains of one locus,
 * the stronger stands for it. */
#include "base/sort.h"
#include "clone/members/store.h"
#include "stats/union_find.h"

#define NONE UINT32_MAX

struct Placed {
    const Member *member;
    uint32_t rearrangement, clone;
};

struct Rearranged {
    const Member *first;
    uint64_t support; /* of its productive members */
    uint32_t count, number;
};

static bool is_light(const Member *member)
{
    return locus_lacks_d((Locus)member->signature.locus);
}

static int compare_kinds(const Member *one, const Member *other)
{
    if (one->productive != other->productive)
        return COMPARE(other->productive, one->productive);
    if (one->signature.length != other->signature.length)
        return COMPARE(other->signature.length, one->signature.length);
    return COMPARE(one->signature.v_genes, other->signature.v_genes);
}

static int by_kind_then_support(const void *left, const void *right)
{
    const Member *one = ((const struct Placed *)left)->member;
    const Member *other = ((const struct Placed *)right)->member;
    int order = compare_kinds(one, other);
    order = order ? order : COMPARE(other->in_step, one->in_step);
    order = order ? order : COMPARE(member_support(other), member_support(one));
    return order ? order : COMPARE(one->hash, other->hash);
}

/* Does a cell have two chains of one locus whose V genes differ? Then a sister gene is no miscall.
 */
static bool cell_has_two_genes(Division *division)
{
    dict_clear(&division->cells);
    division->genes_of_cell.len = 0;
    for (size_t i = 0; i < division->placed.len; i++) {
        const Member *member = division->placed.at[i].member;
        uint32_t genes = member->signature.v_genes;
        if (!member->cell || !genes)
            continue;
        uint64_t key = member->cell + member->signature.locus;
        uint32_t cell = dict_add(&division->cells, (Str){(const char *)&key, sizeof key});
        if (cell == division->genes_of_cell.len)
            vec_push(&division->genes_of_cell, genes);
        if (!(division->genes_of_cell.at[cell] & genes))
            return true;
    }
    return false;
}

static bool may_link(const CloneSignature *one, const CloneSignature *other, bool same_gene_only)
{
    return (!same_gene_only || one->v_genes & other->v_genes) && could_be_one_clone(one, other);
}

/* Single linkage, in which each member is compared with the first of each rearrangement so far and,
 * since a much mutated one may be far from that, with the few before it. Release with free(). */
static uint32_t *link_members(Division *division)
{
    enum { LOOK_BACK = 32 };
    const struct Placed *placed = division->placed.at;
    uint32_t *sets = sets_new(division->placed.len);
    VEC(uint32_t) firsts = {0};
    bool same_gene_only = cell_has_two_genes(division);
    for (uint32_t i = 0; i < division->placed.len; i++) {
        const CloneSignature *own = &placed[i].member->signature;
        for (size_t k = 0; k < firsts.len; k++)
            if (may_link(&placed[firsts.at[k]].member->signature, own, same_gene_only))
                sets_join(sets, firsts.at[k], i);
        for (uint32_t other = i - MIN(i, LOOK_BACK); other < i && (firsts.len > 1 || sets[i] == i);
             other++)
            if (sets_root(sets, other) != sets_root(sets, i) &&
                may_link(&placed[other].member->signature, own, same_gene_only))
                sets_join(sets, other, i);
        if (sets[i] == i)
            vec_push(&firsts, i);
        check_reuses(firsts.len);
    }
    vec_free(&firsts);
    return sets;
}

static void find_rearrangements(Division *division)
{
    uint32_t *sets = link_members(division);
    division->rearrangements.len = 0;
    for (uint32_t i = 0; i < division->placed.len; i++) {
        const Member *member = division->placed.at[i].member;
        uint32_t first = sets_root(sets, i);
        uint32_t number = first == i ? (uint32_t)division->rearrangements.len
                                     : division->placed.at[first].rearrangement;
        if (number == division->rearrangements.len)
            vec_push(&division->rearrangements, (struct Rearranged){member, .number = number});
        division->rearrangements.at[number].count++;
        division->rearrangements.at[number].support +=
            member->productive ? member_support(member) : 0;
        division->placed.at[i].rearrangement = number;
    }
    free(sets);
}

static int heavy_then_stronger(const void *left, const void *right)
{
    const struct Rearranged *one = left, *other = right;
    int order = COMPARE(is_light(one->first), is_light(other->first));
    order = order ? order : COMPARE(other->support, one->support);
    order = order ? order : COMPARE(other->count, one->count);
    return order ? order : COMPARE(one->first->hash, other->first->hash);
}

/* The clone of the member's cell, which is NONE until one is set; NULL if it has no cell. */
static uint32_t *clone_of_cell(Division *division, const Member *member)
{
    if (!member->cell)
        return NULL;
    uint32_t cell =
        dict_add(&division->cells, (Str){(const char *)&member->cell, sizeof member->cell});
    if (cell == division->clone_of_cell.len)
        vec_push(&division->clone_of_cell, NONE);
    return &division->clone_of_cell.at[cell];
}

/* Gives a clone to each of one rearrangement's members, and returns how many clones there are. */
static uint32_t place_members(Division *division, const uint32_t *items, size_t count,
                              uint32_t n_clones)
{
    uint32_t usual = NONE; /* for the members that no cell places */
    for (size_t i = 0; i < count; i++) {
        struct Placed *placed = &division->placed.at[items[i]];
        const uint32_t *cell = clone_of_cell(division, placed->member);
        placed->clone = cell && is_light(placed->member) ? *cell : NONE;
        usual = MIN(usual, placed->clone);
    }
    usual = usual == NONE ? n_clones++ : usual;
    for (size_t i = 0; i < count; i++) {
        struct Placed *placed = &division->placed.at[items[i]];
        uint32_t *cell = clone_of_cell(division, placed->member);
        placed->clone = placed->clone == NONE ? usual : placed->clone;
        if (cell && *cell == NONE)
            *cell = placed->clone;
    }
    return n_clones;
}

static int by_clone_and_locus(const void *left, const void *right)
{
    const struct Placed *one = left, *other = right;
    int order = COMPARE(one->clone, other->clone);
    order = order ? order : COMPARE(one->member->signature.locus, other->member->signature.locus);
    order = order ? order : COMPARE(one->rearrangement, other->rearrangement);
    return order ? order : by_kind_then_support(left, right);
}

/* Renumbers the rearrangements by strength, and sorts the members by clone, locus and that. */
static void place_rearrangements(Division *division)
{
    size_t count = division->placed.len, n_rearrangements = division->rearrangements.len;
    uint32_t *numbers = xmalloc(count, sizeof *numbers), n_clones = 0;
    for (size_t i = 0; i < count; i++)
        numbers[i] = division->placed.at[i].rearrangement;
    Bins bins = counting_sort(numbers, count, n_rearrangements);
    sort_items(division->rearrangements.at, n_rearrangements, sizeof(struct Rearranged),
               heavy_then_stronger);
    dict_clear(&division->cells);
    division->clone_of_cell.len = 0;
    for (uint32_t rank = 0; rank < n_rearrangements; rank++) {
        const struct Rearranged *own = &division->rearrangements.at[rank];
        const uint32_t *items = bins.items + bins.starts[own->number];
        n_clones = place_members(division, items, own->count, n_clones);
        for (size_t i = 0; i < own->count; i++)
            division->placed.at[items[i]].rearrangement = rank;
    }
    sort_items(division->placed.at, count, sizeof(struct Placed), by_clone_and_locus);
    bins_free(&bins);
    free(numbers);
}

static int by_row(const void *left, const void *right)
{
    return COMPARE(((const Member *)left)->row, ((const Member *)right)->row);
}

/* The members are sorted by kind and support. */
static void put_representative_first(Member *members, size_t count)
{
    size_t best = 0, best_size = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_kinds(&members[start], &members[end]) == 0)
            end++;
        if (end - start > best_size && members[start].productive == members[0].productive) {
            best = start;
            best_size = end - start;
        }
    }
    Member representative = members[best];
    memmove(members + 1, members, best * sizeof *members);
    members[0] = representative;
}

/* A second light chain that is not productive was never selected, which makes it worth keeping. */
static void add_chain(Division *division, CloneChain chain, bool same_clone)
{
    if (!same_clone) {
        vec_push(&division->clones, (Clone){{chain}, 1});
        return;
    }
    Clone *clone = &division->clones.at[division->clones.len - 1];
    while (clone->second_chain)
        clone--;
    if (clone->chains[clone->n_chains - 1].locus != chain.locus)
        clone->chains[clone->n_chains++] = chain;
    else if (!chain.members->productive)
        vec_push(&division->clones, (Clone){{chain}, 1, .second_chain = true});
    else
        tally_many("the weaker of its clone's light chains of one locus", chain.count);
}

static void list_clones(Division *division, bool first_row_represents)
{
    const struct Placed *placed = division->placed.at;
    size_t count = division->placed.len;
    vec_reserve(&division->members, count);
    division->clones.len = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && placed[end].clone == placed[first].clone &&
               placed[end].rearrangement == placed[first].rearrangement;
             end++)
            division->members.at[end] = *placed[end].member;
        CloneChain chain = {division->members.at + first, end - first,
                            (Locus)placed[first].member->signature.locus};
        if (first_row_represents)
            sort_items(chain.members, chain.count, sizeof(Member), by_row);
        else
            put_representative_first(chain.members, chain.count);
        add_chain(division, chain, first && placed[first - 1].clone == placed[first].clone);
    }
}

void divide_clones(const MemberStore *store, const uint32_t *indices, size_t count,
                   Division *division)
{
    vec_reserve(&division->placed, count);
    division->placed.len = count;
    arena_reset(&division->fetched);
    const Member *members = fetch_members(store, indices, count, &division->fetched);
    for (size_t i = 0; i < count; i++)
        division->placed.at[i] = (struct Placed){&members[i]};
    sort_items(division->placed.at, count, sizeof(struct Placed), by_kind_then_support);
    find_rearrangements(division);
    if (division->rearrangements.len > 1)
        place_rearrangements(division);
    list_clones(division, store->settings.first_row_represents);
}

void division_free(Division *division)
{
    arena_free(&division->fetched);
    vec_free(&division->clones);
    vec_free(&division->placed);
    vec_free(&division->rearrangements);
    vec_free(&division->members);
    dict_free(&division->cells);
    vec_free(&division->clone_of_cell);
    vec_free(&division->genes_of_cell);
}
