#include "shm/explain/explainer.h"

#include "base/dict.h"

#include <pthread.h>

enum { SLOTS = 1 << 15 };

/* Each k-mer has one slot, and the latest answer takes it. */
typedef struct {
    char kmer[SHM_CONTEXT];
    Attribution attribution;
} ExplainedKmer;

struct Explainer {
    const Network *network;
    int new_base;
    size_t steps;
    pthread_mutex_t lock; /* guards the slots */
    ExplainedKmer *slots;
};

Explainer *explainer_new(const Network *network, int new_base, size_t steps)
{
    Explainer *explainer = xmalloc(1, sizeof *explainer);
    *explainer = (Explainer){network, new_base, steps, PTHREAD_MUTEX_INITIALIZER,
                             xcalloc(SLOTS, sizeof(ExplainedKmer))};
    return explainer;
}

void explainer_free(Explainer *explainer)
{
    free(explainer->slots);
    free(explainer);
}

static void choose_outputs(const Explainer *explainer, const ShmSite *site, float *mix)
{
    int chosen = explainer->network->shape.task == TASK_FREQUENCY ? 0 : explainer->new_base;
    for (int base = 0; base < 4; base++)
        mix[base] = (chosen < 0 ? base != site->bases[SHM_FLANK] : base == chosen) ? 1 : 0;
}

double explained_output(const Explainer *explainer, const ShmSite *site, Matrix outputs, size_t row)
{
    float mix[4];
    choose_outputs(explainer, site, mix);
    return mixed_output(explainer->network, outputs, row, mix);
}

Attribution explain_site(Explainer *explainer, NetworkPass *pass, const ShmSite *site)
{
    size_t k = explainer->network->shape.k;
    ExplainedKmer answer = {0};
    shm_site_letters(site, (int)k, answer.kmer);
    ExplainedKmer *slot = &explainer->slots[hash_bytes((Str){answer.kmer, k}) % SLOTS];
    pthread_mutex_lock(&explainer->lock);
    ExplainedKmer held = *slot;
    pthread_mutex_unlock(&explainer->lock);
    if (memcmp(held.kmer, answer.kmer, k) == 0)
        return held.attribution;

    float mix[4];
    choose_outputs(explainer, site, mix);
    answer.attribution = pass_attribute(pass, site, mix, explainer->steps);
    pthread_mutex_lock(&explainer->lock);
    *slot = answer;
    pthread_mutex_unlock(&explainer->lock);
    return answer.attribution;
}
