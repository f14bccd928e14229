/* A 5-mer's rate, and each of its shares, is a product of factors for its centre base, 3-mer, 4-mer
 * and 5-mer, some of them common to both strands. Each factor has a gamma prior, and so is
 * (observed + prior) / (expected + prior). A rare or unseen 5-mer keeps what its relatives imply.
 */
#include "shm/fit/training.h"

typedef struct {
    unsigned mask; /* of a 5-mer's ten bits */
    bool both_strands;
} FactorLevel;

static const FactorLevel LEVELS[] = {{0, true},     {0x030, true}, {0x0f0, true},  {0x03c, true},
                                     {0x0fc, true}, {0x3fc, true}, {0x030, false}, {0x0fc, false},
                                     {0x3ff, true}, {0x3ff, false}};

enum { N_LEVELS = COUNT_OF(LEVELS) };

/* Changes are numbered by centre base XOR new base, which is the same on both strands. */
typedef struct {
    double mutations;
    double exposure[4]; /* of the sites where that change was counted */
    double changes[4];  /* at sites where all three were counted */
} FivemerCounts;

typedef struct {
    FivemerCounts counts[FIVEMERS];
    double rate[FIVEMERS], shares[FIVEMERS][4];
    uint16_t groups[N_LEVELS][FIVEMERS];
    double factors[N_LEVELS][FIVEMERS];
} FivemerFit;

static unsigned group_of(unsigned fivemer, FactorLevel level)
{
    if (!level.both_strands || (fivemer >> 4 & 3) < BASE_G)
        return fivemer & level.mask;
    unsigned reversed = 0;
    for (int i = 0; i < 5; i++)
        reversed = reversed << 2 | code_complement(fivemer >> 2 * i & 3);
    return reversed & level.mask;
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

static void gather_counts(const TrainingSet *set, FivemerFit *fit)
{
    for (size_t i = 0; i < set->examples.len; i++) {
        const Example *example = &set->examples.at[i];
        unsigned fivemer = fivemer_of(&example->site);
        if (fivemer == FIVEMERS)
            continue;
        FivemerCounts *counts = &fit->counts[fivemer];
        counts->mutations += example->mutations;
        for (unsigned change = 1; change < 4; change++) {
            unsigned base = example->site.bases[SHM_FLANK] ^ change;
            counts->exposure[change] += example->observable >> base & 1 ? example->exposure : 0;
            counts->changes[change] += example->to[base];
        }
    }
}

static void refine_shares(FivemerFit *fit, const uint16_t *groups)
{
    double observed[FIVEMERS][4] = {{0}}, expected[FIVEMERS][4] = {{0}};
    for (size_t fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        const double *seen = fit->counts[fivemer].changes;
        for (size_t change = 1, group = groups[fivemer]; change < 4; change++) {
            observed[group][change] += seen[change];
            expected[group][change] += (seen[1] + seen[2] + seen[3]) * fit->shares[fivemer][change];
        }
    }
    for (size_t fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        double *shares = fit->shares[fivemer], total = 0;
        for (size_t change = 1, group = groups[fivemer]; change < 4; change++) {
            shares[change] *= (observed[group][change] + SHM.share_prior) /
                              (expected[group][change] + SHM.share_prior);
            total += shares[change];
        }
        for (size_t change = 1; change < 4; change++)
            shares[change] /= total;
    }
}

/* The overall rate has half a count, as in Jeffreys' prior. */
static double prior_of(FactorLevel level)
{
    if (level.mask == 0)
        return 0.5;
    return level.both_strands && level.mask != FIVEMERS - 1 ? SHM.broad_prior : SHM.narrow_prior;
}

/* Sets one level's factors to their best, given all the others. */
static void refine_rates(FivemerFit *fit, size_t level, const double *exposures)
{
    const uint16_t *groups = fit->groups[level];
    double *factors = fit->factors[level], prior = prior_of(LEVELS[level]);
    double observed[FIVEMERS] = {0}, expected[FIVEMERS] = {0};
    for (size_t fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        fit->rate[fivemer] /= factors[groups[fivemer]];
        observed[groups[fivemer]] += fit->counts[fivemer].mutations;
        expected[groups[fivemer]] += exposures[fivemer] * fit->rate[fivemer];
    }
    for (size_t group = 0; group < FIVEMERS; group++)
        factors[group] = (observed[group] + prior) / (expected[group] + prior);
    for (size_t fivemer = 0; fivemer < FIVEMERS; fivemer++)
        fit->rate[fivemer] *= factors[groups[fivemer]];
}

static ShmRate *fit_table(const TrainingSet *set)
{
    FivemerFit *fit = xcalloc(1, sizeof *fit);
    gather_counts(set, fit);
    for (unsigned fivemer = 0; fivemer < FIVEMERS; fivemer++) {
        fit->rate[fivemer] = 1;
        for (size_t change = 1; change < 4; change++)
            fit->shares[fivemer][change] = 1.0 / 3;
        for (size_t level = 0; level < N_LEVELS; level++) {
            fit->groups[level][fivemer] = (uint16_t)group_of(fivemer, LEVELS[level]);
            fit->factors[level][fivemer] = 1;
        }
    }
    for (size_t level = 0; level < N_LEVELS; level++)
        refine_shares(fit, fit->groups[level]);
    double exposures[FIVEMERS] = {0};
    for (size_t fivemer = 0; fivemer < FIVEMERS; fivemer++)
        for (size_t change = 1; change < 4; change++)
            exposures[fivemer] +=
                fit->counts[fivemer].exposure[change] * fit->shares[fivemer][change];
    for (int sweep = 0; sweep < SHM.sweeps; sweep++)
        for (size_t level = 0; level < N_LEVELS; level++)
            refine_rates(fit, level, exposures);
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
        double observed[2] = {SHM.load_prior, SHM.load_prior},
               expected[2] = {SHM.load_prior, SHM.load_prior};
        for (; end < set->examples.len && examples[end].allele == examples[first].allele; end++) {
            const Example *example = &examples[end];
            const ShmRate *rate = fivemer_rate(table, &example->site);
            observed[example->silent_reads] += example->mutations;
            expected[example->silent_reads] +=
                example->exposure * rate->mutability * observable_share(example, rate);
        }
        for (Example *example = examples + first; example < examples + end; example++)
            example->exposure *= observed[example->silent_reads] / expected[example->silent_reads];
    }
}

ShmRate *fivemer_fit(TrainingSet *set)
{
    ShmRate *rough = fit_table(set);
    scale_by_allele(set, rough);
    free(rough);
    return fit_table(set);
}
