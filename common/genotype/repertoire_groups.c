/* A repertoire's groups and its memory. */
#include "genotype/repertoire.h"

void repertoire_group(Repertoire *repertoire, ReadList reads)
{
    size_t n_groups = repertoire->keys.keys.len;
    size_t *next = xcalloc(n_groups, sizeof *next);
    for (size_t i = 0; i < reads.len; i++)
        next[n_groups > 1 ? reads.at[i]->group : 0]++;
    repertoire->reads = xmalloc(reads.len, sizeof *repertoire->reads);
    uint32_t *order = dict_sorted(&repertoire->keys);
    for (size_t i = 0, start = 0; i < n_groups; i++) {
        Group group = {repertoire->keys.keys.at[order[i]],
                       {repertoire->reads + start, next[order[i]]}};
        vec_push(&repertoire->groups, group);
        next[order[i]] = start;
        start += group.reads.len;
    }
    for (size_t i = 0; i < reads.len; i++)
        repertoire->reads[next[n_groups > 1 ? reads.at[i]->group : 0]++] = reads.at[i];
    free(order);
    free(next);
}

void repertoire_free(Repertoire *repertoire)
{
    for (size_t i = 0; i < repertoire->arenas.len; i++)
        arena_free(&repertoire->arenas.at[i]);
    vec_free(&repertoire->arenas);
    for (size_t i = 0; i < repertoire->slabs.len; i++)
        free(repertoire->slabs.at[i]);
    vec_free(&repertoire->slabs);
    vec_free(&repertoire->groups);
    dict_free(&repertoire->unknown);
    dict_free(&repertoire->keys);
    allele_sets_free(&repertoire->sets);
    free(repertoire->reads);
    free(repertoire->spellings);
    arena_free(&repertoire->names);
    free(repertoire);
}
