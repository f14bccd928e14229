#include "genotype/mixture/proposals.h"

#include "base/dict.h"
#include "genotype/mixture/consensus.h"
#include "genotype/mixture/prune.h"
#include "genotype/parameters.h"

#include <math.h>

enum {
    MIN_CARRIERS = 3,
    MAX_SEEDS = 4,
    MAX_REPEATED = 6,
    REFINEMENTS = 2,
    MAX_DROPPED = 3,
    MAX_COUNTED = 200
};

/* A base may stand out only among the less mutated clones, so these are looked at by themselves. */
static const unsigned TIER_MUTATIONS[] = {1, 4, 12, PACKED_BASES + PACKED_BASES};
enum { TIERS = COUNT_OF(TIER_MUTATIONS) };

typedef VEC(uint32_t) Numbers;

typedef struct {
    const Mixture *mixture;
    const MutationModel *model;
    uint32_t number;
    const MixtureAllele *allele;
    unsigned from; /* the first position that is not under a primer, or 0 */
    Proposals found;
} Search;

static CloneList list_of(const Numbers *numbers)
{
    return (CloneList){numbers->at, numbers->len};
}

static bool same_letters(const MixtureAllele *one, const MixtureAllele *other)
{
    return memcmp(one->letters, other->letters, PACKED_BASES) == 0;
}

static bool is_new(const Search *search, const MixtureAllele *proposal)
{
    for (size_t i = 0; i < search->found.len; i++)
        if (same_letters(proposal, &search->found.at[i]))
            return false;
    return !same_letters(proposal, search->allele);
}

/* The allele's clones that the proposal fits better. */
static void list_carriers(const Search *search, const MixtureAllele *proposal, Numbers *carriers)
{
    CloneList clones = search->allele->clones;
    carriers->len = 0;
    for (size_t i = 0; i < clones.len; i++) {
        const CloneRead *clone = clone_in(search->mixture, clones, i);
        int cost = clone->cost;
        if (KERNEL_CALL(cheapest_allele)(&clone->bases, &proposal->bases, 1, &cost) == 0)
            vec_push(carriers, clones.at[i]);
    }
}

/* Of the proposal's changes, the one that the fewest of these clones have, if a quarter lack it, or
 * else PACKED_BASES. */
static unsigned weakest_change(const Search *search, CloneList clones,
                               const MixtureAllele *proposal, const Contrast *contrast)
{
    size_t count = MIN(clones.len, (size_t)MAX_COUNTED), most = count / 4;
    unsigned weakest = PACKED_BASES;
    for (unsigned site = 0; site < contrast->difference.n_sites; site++) {
        unsigned at = contrast->positions[site];
        size_t lacking = 0;
        for (size_t i = 0; i < count; i++)
            lacking += packed_base(&search->mixture->clones.at[clones.at[i]].bases, at) !=
                       base_code(proposal->letters[at]);
        weakest = lacking > most ? at : weakest;
        most = MAX(most, lacking);
    }
    return weakest;
}

/* A change that the set lacks, and that even the least mutated of these clones would more likely
 * have than not, or else PACKED_BASES. Nothing can show that an allele has it. */
static unsigned saturated_change(const Search *search, CloneList clones,
                                 const MixtureAllele *proposal, const Contrast *contrast)
{
    const char *reference = search->mixture->alleles.at[proposal->reference].letters;
    unsigned least = MAX_LOAD;
    for (size_t i = 0; i < MIN(clones.len, (size_t)MAX_COUNTED); i++) {
        const CloneRead *clone = clone_in(search->mixture, clones, i);
        least = MIN(least, clone->v_mutations +
                               KERNEL_CALL(body_mismatches)(&clone->bases, &proposal->bases));
    }
    for (unsigned site = 0; site < contrast->difference.n_sites; site++) {
        unsigned at = contrast->positions[site];
        if (at < BODY_END && proposal->letters[at] != reference[at] &&
            change_odds(contrast->difference.to_target[site], search->model->rates.given[least]) >
                1)
            return at;
    }
    return PACKED_BASES;
}

/* A hot spot's base may win the vote among mutated clones, so the proposal is also tried without
 * its weakest changes. */
static void keep_if_promising(Search *search, CloneList voters, MixtureAllele proposal)
{
    for (int dropped = 0; dropped <= MAX_DROPPED && is_new(search, &proposal); dropped++) {
        Contrast contrast;
        if (!contrast_of(search->mixture, search->model, search->number, &proposal, 0, &contrast)) {
            vec_push(&search->found, proposal);
            return;
        }
        unsigned at = saturated_change(search, voters, &proposal, &contrast);
        if (at == PACKED_BASES) {
            if (contrast_log_odds(search->mixture, search->model, search->number, &proposal,
                                  &contrast) >
                bar_for(search->mixture, search->number, &proposal, &contrast) / 2)
                vec_push(&search->found, proposal);
            at = weakest_change(search, voters, &proposal, &contrast);
        }
        if (at == PACKED_BASES)
            return;
        proposal.letters[at] = search->allele->letters[at];
        proposal =
            allele_near(search->mixture, proposal.letters, proposal.reference, proposal.origin);
    }
}

/* Takes the seeds' consensus, then that of the clones which it wins, as k-means would. */
static void propose_from(Search *search, CloneList seeds, int refinements)
{
    MixtureAllele proposal =
        consensus_of(search->mixture, search->model, seeds, search->allele, search->from);
    Numbers carriers = {0};
    for (int round = 0; round < refinements && is_new(search, &proposal); round++) {
        list_carriers(search, &proposal, &carriers);
        MixtureAllele before = proposal;
        proposal =
            consensus_of(search->mixture, search->model, list_of(&carriers), &before, search->from);
        if (same_letters(&proposal, &before))
            break;
    }
    keep_if_promising(search, carriers.len ? list_of(&carriers) : seeds, proposal);
    vec_free(&carriers);
}

/* A base that more clones have than mutation explains, among those with at most so many mutations.
 */
typedef struct {
    unsigned position, base, mutations;
    double score; /* nats */
} Seed;

/* The position of the clone's first mismatch in the tail, after which it tells nothing. */
static unsigned leaves_at(const CloneRead *clone, const MixtureAllele *allele)
{
    uint64_t wrong =
        word_mismatches(clone->bases.words[BODY_WORDS], allele->bases.words[BODY_WORDS]);
    return wrong ? BODY_END + (unsigned)__builtin_ctzll(wrong) : PACKED_BASES;
}

/* The clones of one tier and those below it. */
typedef struct {
    BaseCounts counts;
    double rates; /* summed */
} Tier;

static void count_tiers(const Search *search, CloneList clones, Tier tiers[TIERS])
{
    for (size_t i = 0; i < clones.len; i++) {
        const CloneRead *clone = clone_in(search->mixture, clones, i);
        Tier *tier = tiers;
        while (clone->mutations > TIER_MUTATIONS[tier - tiers])
            tier++;
        base_counts_add(&tier->counts, &clone->bases, &search->allele->bases, 1, 1);
        tier->rates += search->model->rates.given[MIN(MAX(clone->mutations, 1) - 1, MAX_LOAD)];
        unsigned at = leaves_at(clone, search->allele);
        if (at < PACKED_BASES)
            tier->counts.changed[at][packed_base(&clone->bases, at)]++;
    }
    for (Tier *tier = tiers + 1; tier < tiers + TIERS; tier++) {
        tier->rates += tier[-1].rates;
        tier->counts.all += tier[-1].counts.all;
        for (unsigned at = 0; at < PACKED_BASES; at++) {
            tier->counts.unread[at] += tier[-1].counts.unread[at];
            for (unsigned base = 0; base < BASE_OTHER; base++)
                tier->counts.changed[at][base] += tier[-1].counts.changed[at][base];
        }
    }
}

/* The Poisson log likelihood ratio against twice the expected count, in the best tier. */
static Seed score_seed(const Search *search, const Tier tiers[TIERS], unsigned at, unsigned base)
{
    Seed seed = {at, base};
    SiteChange change = site_change(search->model, search->mixture, search->allele, at, base);
    for (size_t i = 0; i < TIERS; i++) {
        const BaseCounts *counts = &tiers[i].counts;
        double seen = counts->changed[at][base];
        if (seen < MIN_CARRIERS)
            continue;
        double odds = change_odds(change, tiers[i].rates / counts->all);
        double due = 2 * (counts->all - counts->unread[at]) * odds / (1 + odds);
        double score = seen > due ? seen * log(seen / due) - seen + due : 0;
        if (score > seed.score)
            seed = (Seed){at, base, TIER_MUTATIONS[i], score};
    }
    return seed;
}

/* The best seeds that not nearly all of the clones have, best first. Returns how many. */
static size_t find_seeds(const Search *search, CloneList clones, Seed seeds[MAX_SEEDS])
{
    Tier tiers[TIERS] = {0};
    count_tiers(search, clones, tiers);
    size_t count = 0;
    for (unsigned at = MAX(search->allele->start, search->from);
         at + untold_bases(search->mixture) < search->allele->end; at++)
        for (unsigned base = 0; base < BASE_OTHER; base++) {
            float seen = tiers[TIERS - 1].counts.changed[at][base];
            if (seen < MIN_CARRIERS || seen > 0.9F * (float)clones.len)
                continue;
            Seed seed = score_seed(search, tiers, at, base);
            if (seed.score < (count < MAX_SEEDS ? GENOTYPE.seed_score : seeds[count - 1].score))
                continue;
            count += count < MAX_SEEDS;
            size_t place = count - 1;
            for (; place > 0 && seeds[place - 1].score < seed.score; place--)
                seeds[place] = seeds[place - 1];
            seeds[place] = seed;
        }
    return count;
}

static Numbers clones_with(const Search *search, CloneList clones, Seed seed)
{
    Numbers with = {0};
    for (size_t i = 0; i < clones.len; i++) {
        const CloneRead *clone = clone_in(search->mixture, clones, i);
        if (clone->mutations <= seed.mutations &&
            packed_base(&clone->bases, seed.position) == seed.base &&
            seed.position <= leaves_at(clone, search->allele))
            vec_push(&with, clones.at[i]);
    }
    return with;
}

static void propose_by_bases(Search *search)
{
    Seed seeds[MAX_SEEDS];
    size_t count = find_seeds(search, search->allele->clones, seeds);
    for (size_t i = 0; i < count; i++) {
        Numbers with = clones_with(search, search->allele->clones, seeds[i]);
        propose_from(search, list_of(&with), REFINEMENTS);
        vec_free(&with);
    }
}

/* Unmutated clones of an allele are identical, however far it is from every other. */
static void propose_repeated(Search *search)
{
    CloneList clones = search->allele->clones;
    Dict bodies = {0};
    uint32_t *keys = xmalloc(clones.len, sizeof *keys);
    for (size_t i = 0; i < clones.len; i++) {
        const CloneRead *clone = clone_in(search->mixture, clones, i);
        Str body = {(const char *)clone->bases.words, BODY_WORDS * sizeof(PackedWord)};
        keys[i] = clone->mutations > clone->v_mutations + 1 ? dict_add(&bodies, body) : DICT_ABSENT;
    }
    Bins bins = counting_sort(keys, clones.len, bodies.keys.len);
    for (size_t key = 0, tried = 0; key < bodies.keys.len && tried < MAX_REPEATED; key++) {
        uint32_t *same = bins.items + bins.starts[key];
        size_t count = bins.starts[key + 1] - bins.starts[key];
        if (count < MIN_CARRIERS)
            continue;
        for (size_t i = 0; i < count; i++)
            same[i] = clones.at[same[i]];
        propose_from(search, (CloneList){same, count}, 0);
        tried++;
    }
    bins_free(&bins);
    free(keys);
    dict_free(&bodies);
}

/* If many of a V gene's reads start at one place inside it, that is where a primer was cut off. Its
 * last bases may be left on, and reads that start sooner have all of it. */
static unsigned past_primer(const Mixture *mixture, CloneList clones)
{
    unsigned start = usual_start(mixture, clones), slack = GENOTYPE.primer_remnant;
    size_t count = MIN(clones.len, (size_t)MAX_COUNTED), there = 0;
    for (size_t i = 0; i < count; i++) {
        const CloneRead *clone = clone_in(mixture, clones, i);
        there += !clone->whole && packed_start(&clone->bases) + slack - start <= 2 * slack;
    }
    return mixture->segment == SEGMENT_V && 3 * there > count
               ? MIN(start + slack, (unsigned)BODY_END)
               : 0;
}

Proposals propose_alleles(const Mixture *mixture, const MutationModel *model, uint32_t allele,
                          bool split)
{
    Search search = {mixture, model, allele, &mixture->alleles.at[allele]};
    if (search.allele->clones.len < MIN_CARRIERS)
        return search.found;
    search.from = past_primer(mixture, search.allele->clones);
    propose_from(&search, search.allele->clones, 0);
    if (split) {
        propose_repeated(&search);
        propose_by_bases(&search);
    }
    return search.found;
}
