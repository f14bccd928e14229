/* Backward elimination: drops from a mixture each allele whose clones the others explain. */
#include "base/threads.h"
#include "genotype/mixture/search.h"
#include "model/kinship.h"

#include <math.h>

enum { MAX_SISTERS = 4, MAX_NEIGHBOURS = 8 }; /* that an allele is tested against; looked at */
enum { MAX_RELINKED = 64 };                   /* clones; no lineage gets more pairs of calls */

/* So many of an allele's clones, which are in random order, stand for all of them in a test. */
static size_t counted_clones(const MixtureAllele *allele)
{
    enum { MAX_COUNTED = 500 };
    bool sampled_already = allele->weight > (double)allele->clones.len;
    return sampled_already ? allele->clones.len : MIN(allele->clones.len, (size_t)MAX_COUNTED);
}

bool contrast_of(const Mixture *mixture, const MutationModel *model, uint32_t number,
                 const MixtureAllele *target, unsigned from, Contrast *contrast)
{
    const MixtureAllele *source = &mixture->alleles.at[number];
    Difference *difference = &contrast->difference;
    unsigned count = 0;
    bool ended = false;
    for (unsigned word = 0; word <= BODY_WORDS; word++) {
        uint64_t differ = word_mismatches(source->bases.words[word], target->bases.words[word]);
        for (; differ && !ended; differ &= differ - 1) {
            unsigned at = 64 * word + (unsigned)__builtin_ctzll(differ);
            if (at < from)
                continue;
            if (count == MAX_SITES)
                return false;
            contrast->positions[count++] = at;
            /* Past a difference that trimming may make, a read that has it tells no more. */
            ended = at >= BODY_END && at + 1 + GENOTYPE.trimmed_bases >= source->end;
        }
    }
    for (unsigned i = 0; i < count; i++) {
        unsigned at = contrast->positions[i];
        difference->to_target[i] =
            site_change(model, mixture, source, at, packed_base(&target->bases, at));
        difference->to_source[i] =
            site_change(model, mixture, target, at, packed_base(&source->bases, at));
    }
    difference->n_sites = count;
    /* The subject's spread was fitted on the bodies of V alleles that had clones; other sites get
     * at least real reads'. */
    bool unlearnt = (count && contrast->positions[0] >= BODY_END) || source->origin == NO_ALLELE;
    difference->spread = MAX(model->spread, unlearnt ? GENOTYPE.unlearnt_spread : 0);
    return true;
}

typedef struct {
    CloneCounts clones;
    double by_site[MAX_SITES][2]; /* with the source's base, and with the target's */
} ContrastCounts;

/* Counts the clones of one of the two alleles. A site in the tail is read only if the clone has the
 * bases that both alleles have before it. */
static void count_clones(const Mixture *mixture, const MixtureAllele *source,
                         const MixtureAllele *target, bool of_target, const Contrast *contrast,
                         ContrastCounts *counts)
{
    const MixtureAllele *owner = of_target ? target : source, *other = of_target ? source : target;
    unsigned n_sites = contrast->difference.n_sites;
    if (n_sites == 0)
        return;
    uint64_t sites[BODY_WORDS + 1] = {0};
    for (unsigned site = 0; site < n_sites; site++)
        sites[contrast->positions[site] / 64] |= 1ULL << contrast->positions[site] % 64;
    unsigned first = contrast->positions[0] / 64, last = contrast->positions[n_sites - 1] / 64;
    /* Most clones have all their own allele's bases, which spares a look at each site. */
    if (last == BODY_WORDS)
        sites[last] = ~0ULL >> (PACKED_BASES - 1 - contrast->positions[n_sites - 1]);
    double plain[LOAD_BINS] = {0};
    /* A target without clones is a proposal, whose few carriers are among the source's. */
    size_t count = target->clones.len ? counted_clones(owner) : owner->clones.len;
    float scale = (float)owner->clones.len / (float)MAX(count, 1U);
    for (size_t i = 0; i < count; i++) {
        const CloneRead *clone = clone_in(mixture, owner->clones, i);
        float weight = scale * clone->weight;
        const PackedWord *words = clone->bases.words;
        uint64_t lacking = 0;
        for (unsigned word = first; word <= last; word++)
            lacking |=
                (word_mismatches(words[word], owner->bases.words[word]) | ~words[word].known) &
                sites[word];
        if (!lacking) {
            plain[load_bin(clone->mutations)] += weight;
            continue;
        }
        uint64_t neither = word_mismatches(words[BODY_WORDS], source->bases.words[BODY_WORDS]) &
                           word_mismatches(words[BODY_WORDS], target->bases.words[BODY_WORDS]);
        unsigned end = neither ? BODY_END + (unsigned)__builtin_ctzll(neither) : PACKED_BASES;
        unsigned with[2] = {0}, mutations = clone->mutations;
        for (unsigned site = 0; site < n_sites && contrast->positions[site] < end; site++) {
            unsigned at = contrast->positions[site];
            char letter = BASE_LETTERS[packed_base(&clone->bases, at)];
            bool changed = letter == other->letters[at],
                 read = changed | (letter == owner->letters[at]);
            with[changed != of_target] += read;
            counts->by_site[site][changed != of_target] += (float)read * weight;
            mutations -= changed & (at < BODY_END);
        }
        counts->clones[load_bin(mutations)][with[0] + with[1]][with[1]] += weight;
    }
    for (size_t bin = 0; bin < LOAD_BINS; bin++) {
        counts->clones[bin][n_sites][of_target ? n_sites : 0] += (float)plain[bin];
        for (unsigned site = 0; site < n_sites; site++)
            counts->by_site[site][of_target] += plain[bin];
    }
}

/* One factor is fitted for all the sites, so their mutabilities are first put in the proportions
 * that the clones show. Their product stays. */
static void level_sites(const Contrast *contrast, double by_site[][2], Difference *difference)
{
    double excess[MAX_SITES], mean = 0;
    unsigned count = 0;
    for (; count < difference->n_sites && contrast->positions[count] < BODY_END; count++)
        mean += excess[count] = log((by_site[count][1] + 1) / (by_site[count][0] + 1) /
                                    difference->to_target[count].mutability);
    for (unsigned i = 0; i < count; i++)
        difference->to_target[i].mutability *= exp(excess[i] - mean / count);
}

double contrast_log_odds(const Mixture *mixture, const MutationModel *model, uint32_t number,
                         const MixtureAllele *target, const Contrast *contrast)
{
    const MixtureAllele *source = &mixture->alleles.at[number];
    ContrastCounts counts = {0};
    count_clones(mixture, source, target, false, contrast, &counts);
    count_clones(mixture, source, target, true, contrast, &counts);
    Difference difference = contrast->difference;
    level_sites(contrast, counts.by_site, &difference);
    return target_log_odds(&difference, &model->rates, counts.clones);
}

/* A substitution is no novelty if it only restores the set's base to another novel allele that is
 * not much commoner. */
double bar_for(const Mixture *mixture, uint32_t source, const MixtureAllele *target,
               const Contrast *contrast)
{
    if (is_known(target))
        return GENOTYPE.known_bar;
    const char *reference = mixture->alleles.at[target->reference].letters;
    bool are_rivals = source >= mixture->n_known &&
                      GENOTYPE.rival_ratio * target->weight > mixture->alleles.at[source].weight;
    unsigned novel = 0;
    for (const unsigned *at = contrast->positions;
         at < contrast->positions + contrast->difference.n_sites; at++)
        novel += !are_rivals || target->letters[*at] != reference[*at];
    return novel ? GENOTYPE.novel_bar + GENOTYPE.bar_per_site * (novel - 1) : GENOTYPE.rival_bar;
}

typedef struct {
    Mixture *mixture;
    const MutationModel *model;
    unsigned min_clones;
    Lineup carried;
    VEC(uint32_t) tested;
} Pruning;

/* The other carried alleles that are nearest in the positions that the allele's clones cover. */
typedef struct {
    Lineup alleles;
    unsigned distances[MAX_NEIGHBOURS];
} Sisters;

static Sisters neighbours_of(const Pruning *pruning, uint32_t number, unsigned start)
{
    const Lineup *carried = &pruning->carried;
    PackedBases read_part = pruning->mixture->alleles.at[number].bases;
    for (unsigned word = 0; 64 * word < start; word++)
        read_part.words[word].known &= start - 64 * word < 64 ? ~0ULL << start % 64 : 0;
    Sisters neighbours = {0};
    uint32_t nearest[MAX_NEIGHBOURS];
    size_t count = 0;
    for (size_t i = 0; i < carried->numbers.len; i++) {
        unsigned distance = KERNEL_CALL(body_mismatches)(&read_part, &carried->bases.at[i]);
        if (carried->numbers.at[i] == number ||
            (count == MAX_NEIGHBOURS && distance >= neighbours.distances[count - 1]))
            continue;
        count += count < MAX_NEIGHBOURS;
        size_t at = count - 1;
        for (; at > 0 && neighbours.distances[at - 1] > distance; at--) {
            neighbours.distances[at] = neighbours.distances[at - 1];
            nearest[at] = nearest[at - 1];
        }
        neighbours.distances[at] = distance;
        nearest[at] = carried->numbers.at[i];
    }
    for (size_t i = 0; i < count; i++)
        lineup_add(&neighbours.alleles, pruning->mixture, nearest[i]);
    return neighbours;
}

/* A much mutated lineage gets various V and J calls, and so passes for several clones. Where a D
 * gene makes junctions telling, the allele's first `count` clones are linked again without their
 * calls. Returns as kinship_clones() does. */
static uint32_t *lineages_of(const Mixture *mixture, CloneList clones, size_t count)
{
    KinshipChain chains[MAX_RELINKED];
    for (size_t i = 0; i < count; i++) {
        const CloneRead *clone = clone_in(mixture, clones, i);
        chains[i] = (KinshipChain){junction_of(clone->read).at, .tiebreak = clone->mutations,
                                   .length = clone->read->junction_length,
                                   .locus = (uint8_t)mixture->locus};
    }
    return count ? kinship_clones(chains, count, NULL) : NULL;
}

/* Sets `own`, and as the sister an allele that ties for the other clones. Returns whether enough of
 * its own unflagged clones differ in J gene or junction length, so that they cannot be relatives.
 */
static bool count_own(const Pruning *pruning, MixtureAllele *allele, const Lineup *neighbours)
{
    VEC(uint32_t) recombinations = {0};
    allele->own = 0;
    allele->sister = neighbours->numbers.len ? neighbours->numbers.at[0] : NO_ALLELE;
    size_t count = is_known(allele) ? counted_clones(allele) : allele->clones.len;
    size_t relinked =
        !is_known(allele) && locus_has_d(pruning->mixture->locus) ? MIN(count, MAX_RELINKED) : 0;
    uint32_t *lineages = lineages_of(pruning->mixture, allele->clones, relinked);
    for (size_t i = 0; i < count; i++) {
        const CloneRead *clone = clone_in(pruning->mixture, allele->clones, i);
        if ((!is_known(allele) && is_misaligned(clone)) || (i < relinked && lineages[i] != i))
            continue;
        int cost = clone->cost + 1;
        size_t rival = KERNEL_CALL(cheapest_allele)(&clone->bases, neighbours->bases.at,
                                                    neighbours->bases.len, &cost);
        if (rival < neighbours->bases.len) {
            allele->sister = neighbours->numbers.at[rival];
            continue;
        }
        allele->own += clone->weight * (double)allele->clones.len / (double)count;
        bool wanted =
            !is_known(allele) && !clone->read->chimeric && recombinations.len < pruning->min_clones;
        for (size_t j = 0; wanted && j < recombinations.len; j++)
            wanted = recombinations.at[j] != clone->read->recombination;
        if (wanted)
            vec_push(&recombinations, clone->read->recombination);
    }
    bool enough = is_known(allele) ? allele->own >= GENOTYPE.least_clones
                                   : recombinations.len >= pruning->min_clones;
    vec_free(&recombinations);
    free(lineages);
    return enough;
}

/* Keeps the explanation that leaves the allele least above its bar, and that `margin`. */
static void note_explanation(MixtureAllele *allele, uint32_t source, double log_odds, double bar,
                             double *margin)
{
    if (!(log_odds - bar < *margin))
        return;
    *margin = log_odds - bar;
    allele->log_odds = log_odds;
    allele->sister = source;
}

static void try_source(const Pruning *pruning, MixtureAllele *allele, uint32_t source,
                       unsigned from, double *margin)
{
    Contrast contrast;
    if (*margin >= 0 &&
        contrast_of(pruning->mixture, pruning->model, source, allele, from, &contrast))
        note_explanation(
            allele, source,
            contrast_log_odds(pruning->mixture, pruning->model, source, allele, &contrast),
            bar_for(pruning->mixture, source, allele, &contrast), margin);
}

static void test_allele(void *context, size_t item, size_t worker)
{
    (void)worker;
    const Pruning *pruning = context;
    const Mixture *mixture = pruning->mixture;
    uint32_t number = pruning->tested.at[item];
    MixtureAllele *allele = &mixture->alleles.at[number];
    Sisters neighbours = neighbours_of(pruning, number, usual_start(mixture, allele->clones));
    allele->log_odds = NAN;
    allele->evidence = EVIDENCE_FEW_CLONES;
    if (count_own(pruning, allele, &neighbours.alleles)) {
        unsigned from = BODY_END;
        for (size_t i = 0; i < allele->clones.len && from > allele->start; i++)
            from = MIN(from, packed_start(&mixture->clones.at[allele->clones.at[i]].bases));
        double margin = INFINITY;
        for (size_t i = 0; i < MIN(neighbours.alleles.numbers.len, (size_t)MAX_SISTERS); i++)
            if (neighbours.distances[i] <= neighbours.distances[0] + GENOTYPE.sister_margin)
                try_source(pruning, allele, neighbours.alleles.numbers.at[i], from, &margin);
        if (!is_known(allele))
            try_source(pruning, allele, allele->reference, from, &margin);
        uint32_t source = NO_ALLELE;
        double log_odds = artefact_log_odds(mixture, pruning->model, number, &source);
        note_explanation(allele, source, log_odds,
                         is_known(allele) ? GENOTYPE.known_bar : GENOTYPE.novel_bar, &margin);
        allele->evidence = margin >= 0                           ? EVIDENCE_SUPPORTED
                           : allele->log_odds < GENOTYPE.refuted ? EVIDENCE_SISTER_ERRORS
                                                                 : EVIDENCE_AMBIGUOUS;
    }
    lineup_free(&neighbours.alleles);
}

/* An allele that gains clones, or loses its sister, waits for another test. */
static void drop_failures(Pruning *pruning)
{
    Mixture *mixture = pruning->mixture;
    MixtureAllele *alleles = mixture->alleles.at;
    const Lineup *carried = &pruning->carried;
    for (size_t i = carried->numbers.len; i-- > 0;) {
        MixtureAllele *allele = &alleles[carried->numbers.at[i]];
        if (allele->evidence == EVIDENCE_SUPPORTED || allele->untested)
            continue;
        Lineup others = {0};
        for (size_t j = 0; j < carried->numbers.len; j++) {
            MixtureAllele *other = &alleles[carried->numbers.at[j]];
            if (j != i && other->carried)
                lineup_add(&others, mixture, carried->numbers.at[j]);
            other->untested |= other->sister == carried->numbers.at[i];
        }
        if (!is_known(allele))
            lineup_add(&others, mixture, allele->reference);
        mixture_drop(mixture, carried->numbers.at[i], &others);
        lineup_free(&others);
    }
}

void mixture_prune(Mixture *mixture, const MutationModel *model, unsigned min_clones)
{
    Pruning pruning = {mixture, model, min_clones};
    do {
        pruning.carried = carried_alleles(mixture);
        pruning.tested.len = 0;
        for (size_t i = 0; i < pruning.carried.numbers.len; i++) {
            MixtureAllele *allele = &mixture->alleles.at[pruning.carried.numbers.at[i]];
            if (allele->untested)
                vec_push(&pruning.tested, pruning.carried.numbers.at[i]);
            allele->untested = false;
        }
        parallel_for(pruning.tested.len, test_allele, &pruning);
        drop_failures(&pruning);
        if (pruning.tested.len)
            mixture_regroup(mixture);
        lineup_free(&pruning.carried);
    } while (pruning.tested.len);
    vec_free(&pruning.tested);
}

bool is_shown(const Mixture *mixture, const MutationModel *model, const MixtureAllele *allele)
{
    unsigned least = MAX_LOAD;
    for (size_t i = 0; i < allele->clones.len; i++)
        least = MIN(least, mixture->clones.at[allele->clones.at[i]].mutations);
    /* Genes differ in their share of naive cells, so many clones tell little more than a few. */
    double clones = 1 / (1 / (double)allele->clones.len + 1 / GENOTYPE.misfit_clones);
    double chance = pow(1 - model->fewer[least], clones);
    if (!is_known(allele))
        return chance >= GENOTYPE.novel_misfit_p;
    /* The more of the subject's alleles the set lacks, the likelier that these clones' is one. */
    double all = 0, unknown = 0;
    for (size_t i = 0; i < mixture->alleles.len; i++) {
        all += mixture->alleles.at[i].weight;
        unknown += i < mixture->n_known ? 0 : mixture->alleles.at[i].weight;
    }
    return chance >=
           MAX(GENOTYPE.known_misfit_p, pow(unknown / MAX(all, 1), GENOTYPE.misfit_power));
}
