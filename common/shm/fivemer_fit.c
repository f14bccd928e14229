/* The model is built from coarse to fine: centre base, 3-mer, 4-mer, 5-mer, with the two strands
 * pooled before they are told apart. Each step multiplies by (observed + prior) / (expected +
 * prior), so that a rare or unseen 5-mer keeps what its relatives imply. */
#include "shm/fivemer_fit.h"

#include "shm/fivemer.h"

/* The priors' weights, in mutations. */
static const double RATE_PRIOR = 5, SHARE_PRIOR = 15, ALLELE_PRIOR = 20;

typedef struct {
    unsigned mask; /* of a 5-mer's ten bits */
    bool both_strands;
} Step;

static const Step STEPS[] = {{0, true},     {0x030, true},  {0x030, false}, {0x0fc, true},
                             {0x3fc, true}, {0x0fc, false}, {0x3ff, true},  {0x3ff, false}};

/* Changes are numbered by centre base XOR new base, which is the same on both strands. */
typedef struct {
    double exposure[4], changes[4]; /* by change; the exposure is of sites where it was counted */
    double fully_seen[4];           /* the changes at sites where all three were counted */
} Counts;

typedef struct {
    Counts counts[FIVEMERS];
    double rate[FIVEMERS], shares[FIVEMERS][4];
} Fit;

static unsigned group_of(unsigned fivemer, Step step)
{
    if (!step.both_strands || (fivemer >> 4 & 3) < BASE_G)
        return fivemer & step.mask;
    unsigned reversed = 0;
    for (int i = 0; i < 5; i++)
        reversed = reversed << 2 | (~fivemer >> 2 * i & 3);
    return reversed & step.mask;
}

/* FIVEMERS if a base is unknown. */
static unsigned fivemer_of(const ShmSite *site)
{
    unsigned fivemer = 0;
    for (int i = -2; i <= 2; i++) {
        if (site->bases[SHM_FLANK + i] == BASE_OTHER)
            return FIVEMERS;
        fivemer = fivemer << 2 | site->bases[SHM_FLANK + i];
    }
    return fivemer;
}

static void gather_counts(const TrainingSet *set, Fit *fit)
{
    memset(fit->counts, 0, sizeof fit->counts);
    for (size_t i = 0; i < set->examples.len; i++) {
        const Example *example = &set->examples.at[i];
        unsigned fivemer = fivemer_of(&example->site);
        bool all_three = __builtin_popcount(example->observable) == 3;
        for (unsigned change = 1; change < 4 && fivemer < FIVEMERS; change++) {
            unsigned base = example->site.bases[SHM_FLANK] ^ change;
            Counts *counts = &fit->counts[fivemer];
            counts->exposure[change] += example->observable >> base & 1 ? example->exposure : 0;
            counts->changes[change] += example->to[base];
            counts->fully_seen[change] += all_three ? example->to[base] : 0;
        }
    }
}

static void refine_shares(Fit *fit, Step step)
{
    double observed[FIVEMERS][4] = {{0}}, expected[FIVEMERS][4] = {{0}};
    for (unsigned fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        const double *seen = fit->counts[fivemer].fully_seen;
        for (unsigned change = 1, group = group_of(fivemer, step); change < 4; change++) {
            observed[group][change] += seen[change];
            expected[group][change] += (seen[1] + seen[2] + seen[3]) * fit->shares[fivemer][change];
        }
    }
    for (unsigned fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        double *shares = fit->shares[fivemer], total = 0;
        for (unsigned change = 1, group = group_of(fivemer, step); change < 4; change++) {
            shares[change] *= (observed[group][change] + SHARE_PRIOR / 3) /
                              (expected[group][change] + SHARE_PRIOR / 3);
            total += shares[change];
        }
        for (unsigned change = 1; change < 4; change++)
            shares[change] /= total;
    }
}

static void refine_rates(Fit *fit, Step step)
{
    double observed[FIVEMERS] = {0}, expected[FIVEMERS] = {0};
    for (unsigned fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        const Counts *counts = &fit->counts[fivemer];
        for (unsigned change = 1, group = group_of(fivemer, step); change < 4; change++) {
            observed[group] += counts->changes[change];
            expected[group] +=
                counts->exposure[change] * fit->rate[fivemer] * fit->shares[fivemer][change];
        }
    }
    double prior = step.mask ? RATE_PRIOR : 0.5; /* the first step only sets the scale */
    for (unsigned fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        unsigned group = group_of(fivemer, step);
        fit->rate[fivemer] *= (observed[group] + prior) / (expected[group] + prior);
    }
}

static ShmRate *fit_table(const TrainingSet *set)
{
    Fit *fit = xcalloc(1, sizeof *fit);
    gather_counts(set, fit);
    for (unsigned fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        fit->rate[fivemer] = 1;
        for (unsigned change = 1; change < 4; change++)
            fit->shares[fivemer][change] = 1.0 / 3;
    }
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        refine_shares(fit, STEPS[i]);
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        refine_rates(fit, STEPS[i]);
    double by_base[FIVEMERS * 4];
    for (unsigned fivemer = 0; fivemer < FIVEMERS; fivemer++)
        for (unsigned base = 0; base < 4; base++)
            by_base[4 * fivemer + base] = fit->shares[fivemer][base ^ (fivemer >> 4 & 3)];
    ShmRate *table = fivemer_table("the fit", fit->rate, by_base);
    free(fit);
    return table;
}

/* An allele's examples are neighbours. */
static void scale_by_allele(TrainingSet *set, const ShmRate *table)
{
    Example *examples = set->examples.at;
    for (size_t first = 0, end = 0; first < set->examples.len; first = end) {
        double observed = ALLELE_PRIOR, expected = ALLELE_PRIOR;
        for (; end < set->examples.len && examples[end].allele == examples[first].allele; end++) {
            const ShmRate *rate = &table[fivemer_code(&examples[end].site)];
            observed += examples[end].mutations;
            for (unsigned base = 0; base < 4; base++)
                if (examples[end].observable >> base & 1)
                    expected += examples[end].exposure * rate->mutability * rate->to[base];
        }
        for (size_t i = first; i < end; i++)
            examples[i].exposure *= observed / expected;
    }
}

ShmRate *fivemer_fit(TrainingSet *set)
{
    ShmRate *rough = fit_table(set);
    scale_by_allele(set, rough);
    free(rough);
    return fit_table(set);
}
