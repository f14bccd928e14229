#include "genotype/reads/reads.h"

const AlleleSet *store_set(ReadStore *store, const uint32_t *members, size_t size, Locus locus)
{
    if (size == 1 && *members < store->singles.len && store->singles.at[*members])
        return store->singles.at[*members];
    size_t bytes = size * sizeof *members;
    uint32_t number = dict_add(&store->index, (Str){(const char *)members, bytes});
    if (number < store->sets.len)
        return store->sets.at[number];
    AlleleSet *set = arena_alloc(&store->set_memory, 1, sizeof *set + bytes);
    *set = (AlleleSet){store->first_set + number, locus, (uint32_t)size};
    memcpy(set->members, members, bytes);
    vec_push(&store->sets, set);
    while (store->singles.len <= *members)
        vec_push(&store->singles, NULL);
    if (size == 1)
        store->singles.at[*members] = set;
    return set;
}

void store_free(ReadStore *store)
{
    dict_free(&store->index);
    vec_free(&store->sets);
    vec_free(&store->singles);
    arena_free(&store->set_memory);
    arena_free(&store->read_memory);
}
