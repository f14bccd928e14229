#include "genotype/refit.h"

#include "base/threads.h"

#include <pthread.h>

enum { NEIGHBOUR_MARGIN = 6, BLOCK_READS = 2048 };

typedef struct {
    ReadList reads;
    const Panel *old, *panel;
    size_t forgotten;
    bool *changed; /* by known allele */
    RefitStore *store;
    pthread_mutex_t lock; /* guards the store's sets */
} Move;

RefitStore refit_store(uint32_t first_set, bool in_parallel)
{
    size_t n_workers = in_parallel ? thread_count() : 1;
    return (RefitStore){{.first_number = first_set}, xcalloc(n_workers, sizeof(Arena)), n_workers};
}

void refit_store_free(RefitStore *store)
{
    allele_sets_free(&store->sets);
    for (size_t i = 0; i < store->n_workers; i++)
        arena_free(&store->changes[i]);
    free(store->changes);
}

/* Marks the known alleles whose reads a suggestion may take. Mutation seldom carries a read much
 * further from an allele than the allele's origin is. */
static void mark_neighbours(const Panel *panel, bool *marked)
{
    for (uint32_t i = panel->n_known; i < panel->alleles.len; i++) {
        const Clan *clan = &panel->clans.at[panel->alleles.at[i].clan];
        unsigned reach = panel_distance(panel, i, panel->alleles.at[i].origin) + NEIGHBOUR_MARGIN;
        for (const uint32_t *at = clan->members; at < clan->members + clan->size; at++)
            if (*at < panel->n_known && panel_distance(panel, i, *at) <= reach)
                marked[*at] = true;
    }
}

/* Does the set hold a marked allele, or a suggestion? */
static bool fits_any(const AlleleSet *set, const bool *marked, uint32_t n_known)
{
    for (size_t i = 0; i < set->size; i++)
        if (set->members[i] >= n_known || marked[set->members[i]])
            return true;
    return false;
}

/* Most reads keep their set, which spares the lock. */
static const AlleleSet *set_of(Move *move, const AlleleSet *before, const Fitter *fitter)
{
    const uint32_t *members = fitter->nearest.at;
    size_t size = fitter->nearest.len;
    if (size == before->size && memcmp(members, before->members, size * sizeof *members) == 0)
        return before;
    pthread_mutex_lock(&move->lock);
    const AlleleSet *set = allele_set(&move->store->sets, members, size, before->locus);
    pthread_mutex_unlock(&move->lock);
    return set;
}

static void move_block(void *context, size_t block, size_t worker)
{
    Move *move = context;
    size_t first = block * BLOCK_READS;
    ReadList reads = {move->reads.at + first, MIN(move->reads.len - first, BLOCK_READS)};
    Arena changes = move->store->changes[worker]; /* a copy, as the workers' share a cache line */
    Fitter fitter = {0};
    char letters[V_COLUMNS + READ_SLACK] = {0};
    for (size_t i = 0; i < reads.len; i++) {
        prefetch_read(reads, i);
        prefetch_changes(reads, i);
        Read *read = reads.at[i];
        if (!move->forgotten && !fits_any(read->nearest, move->changed, move->panel->n_known))
            continue;
        read_letters(read, move->old, letters);
        memset(letters, 'N', MIN(move->forgotten, (size_t)V_COLUMNS));
        const PanelAllele *parent = &move->old->alleles.at[read->parent];
        uint32_t home = parent->known ? read->parent : parent->origin;
        bool fits = read_fit(read, (Str){letters, V_COLUMNS}, move->panel, home, &fitter, &changes);
        read->nearest = read->counted = fits ? set_of(move, read->nearest, &fitter) : NULL;
        if (!fits)
            reads.at[i] = NULL;
    }
    move->store->changes[worker] = changes;
    fitter_free(&fitter);
}

void refit_reads(ReadList *reads, const Panel *old, const Panel *panel, size_t forgotten,
                 RefitStore *store)
{
    Move move = {*reads,
                 old,
                 panel,
                 forgotten,
                 xcalloc(panel->n_known, sizeof *move.changed),
                 store,
                 PTHREAD_MUTEX_INITIALIZER};
    mark_neighbours(panel, move.changed);
    size_t blocks = (reads->len + BLOCK_READS - 1) / BLOCK_READS, kept = 0;
    if (store->n_workers > 1)
        parallel_for(blocks, move_block, &move);
    else
        for (size_t block = 0; block < blocks; block++)
            move_block(&move, block, 0);
    for (size_t i = 0; i < reads->len; i++)
        if (reads->at[i])
            reads->at[kept++] = reads->at[i];
    reads->len = kept;
    free(move.changed);
}
