/* Finds the sites at which reads differ from their germline by birth; see site_table.h. */
#include "shm/sites/site_table.h"

#include "shm/shm.h"

#include <gsl/gsl_cdf.h>

typedef struct {
    double mutations, coverage;
} MutationLoad;

/* Where only some changes are silent they are mostly transitions, about half of all. */
static MutationLoad load_of(const SiteCount *row)
{
    return (MutationLoad){site_mutations(row) + row->partial_mutations,
                          row->coverage + row->partial_coverage / 2};
}

static bool exceeds(double changed, double reads, double rate)
{
    double chance = -expm1(-rate);
    if (changed < SHM.fewest_reads || changed <= chance * reads)
        return false;
    /* The binomial's upper tail, for counts that need not be whole. */
    return gsl_cdf_beta_P(chance, changed, MAX(reads - changed, 0) + 1) < SHM.significance;
}

/* Hypermutation spreads over an allele's sites and over the three new bases, so both bound how
 * often it can make one change. An inherited base is in a fixed share of the reads, however little
 * else is mutated. */
static bool is_inherited(const SiteCount *row, MutationLoad allele)
{
    MutationLoad own = load_of(row);
    if (own.mutations < SHM.fewest_reads)
        return false;
    /* One is added to each count, so that an allele of few sites bounds nothing. */
    double load = (allele.mutations - own.mutations + 1) / (allele.coverage - own.coverage + 1);
    double commonest = MAX(MAX(row->to[0], row->to[1]), MAX(row->to[2], row->to[3]));
    double mutations = site_mutations(row);
    double others = mutations > 0 ? (mutations - commonest) / row->coverage : 0;
    return commonest >= MAX(SHM.many_reads, MAX(SHM.share_of_reads * row->coverage,
                                                SHM.share_of_mutations * mutations)) ||
           row->partial_mutations >=
               MAX(SHM.many_reads, SHM.share_of_reads * row->partial_coverage) ||
           exceeds(commonest, row->coverage, SHM.over_load * load + SHM.over_others * others) ||
           exceeds(row->partial_mutations, row->partial_coverage, SHM.silent_over_load * load);
}

static Str subject_key(const SiteCount *row)
{
    return (Str){(const char *)&row->subject, sizeof row->subject};
}

static void judge_allele(const SiteCount *rows, size_t count, bool *verdicts)
{
    Dict subjects = {0};
    MutationLoad *loads = xcalloc(count, sizeof *loads);
    for (size_t i = 0; i < count; i++) {
        MutationLoad *load = &loads[dict_add(&subjects, subject_key(&rows[i]))],
                     own = load_of(&rows[i]);
        load->mutations += own.mutations;
        load->coverage += own.coverage;
    }
    for (size_t i = 0; i < count; i++)
        verdicts[i] = is_inherited(&rows[i], loads[dict_find(&subjects, subject_key(&rows[i]))]);
    free(loads);
    dict_free(&subjects);
}

bool *find_inherited(const SiteCount *rows, size_t count)
{
    bool *verdicts = xcalloc(count + 1, sizeof *verdicts);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && rows[end].allele == rows[first].allele)
            end++;
        judge_allele(rows + first, end - first, verdicts + first);
    }
    return verdicts;
}
