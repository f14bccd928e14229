#include "genotype/mixture/search.h"

#include "base/buf.h"
#include "base/report.h"
#include "base/threads.h"
#include "genotype/parameters.h"
#include "genotype/reads/fit.h"

/* A sequence that failed is tried again, as the model improves with each allele found. */
enum { MAX_ROUNDS = 12, MAX_TRIES = 3, MAX_SUGGESTED = 5000 };

typedef struct {
    Mixture *mixture;
    const MutationModel *model;
    bool split;
    bool afresh; /* the model is new, so the same clones may propose something else */
    Lineup carried;
    Proposals *proposals; /* by place in `carried` */
} Round;

static void propose_for(void *context, size_t item, size_t worker)
{
    (void)worker;
    const Round *round = context;
    uint32_t number = round->carried.numbers.at[item];
    MixtureAllele *allele = &round->mixture->alleles.at[number];
    if (round->afresh || allele->searched != allele->clones.len)
        round->proposals[item] =
            propose_alleles(round->mixture, round->model, number, round->split);
    allele->searched = allele->clones.len;
}

/* Its number in the mixture, or NO_ALLELE if that is full. `suggested` numbers the unknown ones. */
static uint32_t enrol(Mixture *mixture, Dict *suggested, const MixtureAllele *proposal)
{
    if (is_known(proposal))
        return proposal->reference;
    if (suggested->keys.len == MAX_SUGGESTED)
        return NO_ALLELE;
    uint32_t number =
        mixture->n_known + dict_add(suggested, (Str){proposal->letters, PACKED_BASES});
    if (number == mixture->alleles.len)
        vec_push(&mixture->alleles, *proposal);
    return number;
}

static Lineup next_proposals(Mixture *mixture, const MutationModel *model, bool split, bool afresh,
                             Dict *suggested)
{
    Round round = {mixture, model, split, afresh, carried_alleles(mixture)};
    round.proposals = xcalloc(round.carried.numbers.len, sizeof *round.proposals);
    parallel_for(round.carried.numbers.len, propose_for, &round);
    Lineup added = {0};
    for (Proposals *some = round.proposals; some < round.proposals + round.carried.numbers.len;
         some++) {
        for (size_t i = 0; i < some->len; i++) {
            uint32_t number = enrol(mixture, suggested, &some->at[i]);
            if (number == NO_ALLELE)
                continue;
            MixtureAllele *allele = &mixture->alleles.at[number];
            if (!allele->carried && allele->tries++ < MAX_TRIES) {
                allele->carried = true;
                allele->origin = some->at[i].origin;
                lineup_add(&added, mixture, number);
            }
        }
        vec_free(some);
    }
    free(round.proposals);
    lineup_free(&round.carried);
    return added;
}

static void fit_model(MutationModel *model, const Mixture *v, const SearchSettings *settings)
{
    mutation_model_fit(model, v);
    model->chimeras = chimera_rate(v, settings->flagged);
}

/* A hot spot that is taken for an allele would hide from the model, so that is fitted again only
 * once new alleles explain a good part of the mutations. J alleles use the V alleles' model. */
static void search_mixture(Mixture *mixture, MutationModel *model, const SearchSettings *settings)
{
    bool is_v = mixture->segment == SEGMENT_V;
    if (is_v)
        fit_model(model, mixture, settings);
    mixture_prune(mixture, model, settings->min_clones);
    for (size_t i = 0; i < mixture->n_known; i++)
        mixture->alleles.at[i].displaced = mixture->alleles.at[i].carried;
    Dict suggested = {0};
    bool gained = true;
    for (int round = 0; round < MAX_ROUNDS && gained; round++) {
        bool refit =
            is_v && (round > 0 ? mean_rate(mixture) < GENOTYPE.refit_below * model->rates.mean
                               : settings->discover);
        if (refit)
            fit_model(model, mixture, settings);
        Lineup added =
            next_proposals(mixture, model, settings->discover || round > 0, refit, &suggested);
        if (added.numbers.len || (refit && round > 0)) {
            mixture_add(mixture, &added);
            mixture_prune(mixture, model, settings->min_clones);
        }
        gained = false;
        for (size_t i = 0; i < added.numbers.len; i++)
            gained |= mixture->alleles.at[added.numbers.at[i]].carried;
        lineup_free(&added);
    }
    for (size_t i = 0; i < mixture->n_known; i++)
        mixture->alleles.at[i].displaced &= !mixture->alleles.at[i].carried;
    dict_free(&suggested);
}

AlleleSearch search_alleles(const Panel *panel, ReadList reads, Locus locus,
                            const SearchSettings *settings)
{
    size_t sampled = settings->discover ? SIZE_MAX : GENOTYPE.sampled_clones;
    AlleleSearch search = {mixture_of_v(panel, reads, locus, sampled, 0)};
    if (search.v.clones.len == 0)
        return search;
    search_mixture(&search.v, &search.model, settings);
    search.primer_end = find_primer(&search.v);
    if (search.primer_end) {
        allele_mixture_free(&search.v);
        reads_refit(reads, panel, locus, search.primer_end, settings->store);
        search.v = mixture_of_v(panel, reads, locus, sampled, search.primer_end);
        search_mixture(&search.v, &search.model, settings);
    }
    if (settings->with_j) {
        search.j = mixture_of_j(&search.v, settings->discover);
        search_mixture(&search.j, &search.model, settings);
    }
    return search;
}

void search_free(AlleleSearch *search)
{
    allele_mixture_free(&search->v);
    allele_mixture_free(&search->j);
    mutation_model_free(&search->model);
}

SearchFit search_fit(const AlleleSearch *search)
{
    const Mixture *v = &search->v;
    double all = 0, known = 0;
    for (const MixtureAllele *allele = v->alleles.at; allele < v->alleles.at + v->alleles.len;
         allele++) {
        all += allele->weight;
        known += is_known(allele) && is_shown(v, &search->model, allele) ? allele->weight : 0;
    }
    return all > 0 ? (SearchFit){true, known / all, search->model.chimeras} : (SearchFit){0};
}

void report_fits(const SearchFit fits[LOCUS_ANY + 1], Str group)
{
    Buf key = {0};
    for (Locus locus = 0; locus <= LOCUS_ANY; locus++, key.len = 0) {
        if (!fits[locus].searched)
            continue;
        buf_str(&key, group);
        buf_printf(&key, "%s\t", locus_name(locus));
        report_finding("germline_fit", buf_view(&key), "%.3f", fits[locus].known_share);
        report_finding("chimera_rate", buf_view(&key), "%.3f", fits[locus].chimera_rate);
    }
    buf_free(&key);
}
