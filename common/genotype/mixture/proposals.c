/* Sequences that may explain some of an allele's clones better than it does. */
#include "base/dict.h"
#include "genotype/mixture/search.h"
#include "genotype/parameters.h"
#include "model/errors.h"

#include <math.h>

enum { MIN_CARRIERS = 3, MAX_SEEDS = 4, MAX_REPEATED = 6, MAX_DROPPED = 3 };
enum { MAX_VOTERS = 150, MAX_TAIL_VOTERS = 300 };
enum { START_WINDOW = 48, MAX_SHIFT = 18 }; /* bases by which a known allele's start is placed */
enum { MAX_DOUBLINGS = 3 };
enum { SPLIT_RATIO = 2 }; /* of the first base's votes to the others'; more needs no weighing */

static unsigned greatest_of(const float *votes)
{
    unsigned best = 0;
    for (unsigned base = 1; base < BASE_OTHER; base++)
        best = votes[base] > votes[best] ? base : best;
    return best;
}

typedef struct {
    const Mixture *mixture;
    const MutationModel *model;
    const MixtureAllele *guess;
    size_t count;
    float margin; /* nats for the base of `guess` */
    const CloneRead *clones[MAX_VOTERS];
    uint8_t bins[MAX_VOTERS]; /* of their mutations */
} Voters;

/* ln of the likelihood that the allele has `own` at a position, from the clones with each base in
 * each bin. A hot spot may be hotter than the model has it, by the likeliest factor. */
static double site_likelihood(const Voters *voters, unsigned at, unsigned own,
                              double clones[LOAD_BINS][BASE_OTHER + 1])
{
    MixtureAllele allele = *voters->guess;
    allele.letters[at] = BASE_LETTERS[own];
    double mutability[BASE_OTHER] = {0}, to_any = 0, best = -INFINITY, which = 0;
    for (unsigned base = 0; base < BASE_OTHER; base++)
        if (base != own)
            to_any += mutability[base] =
                site_change(voters->model, voters->mixture, &allele, at, base).mutability;
    double kept[LOAD_BINS] = {0}, changed[LOAD_BINS] = {0};
    for (unsigned base = 0; base < BASE_OTHER; base++) {
        double with = 0;
        for (size_t bin = 0; bin < LOAD_BINS; bin++) {
            (base == own ? kept : changed)[bin] += clones[bin][base];
            with += clones[bin][base];
        }
        which += base == own ? 0 : with * log(mutability[base] / to_any);
    }
    for (int doublings = 0; doublings <= MAX_DOUBLINGS; doublings++) {
        double sum = -doublings * M_LN2 / voters->model->spread;
        for (size_t bin = 0; bin + 1 < LOAD_BINS; bin++) {
            if (kept[bin] + changed[bin] == 0)
                continue;
            double hits = ldexp(to_any, doublings) * voters->model->rates.given[usual_load(bin)];
            double chance = -0.75 * expm1(-(hits + ERROR_RATES.copying) / 0.75); /* Jukes-Cantor */
            sum += kept[bin] * log1p(-chance) + changed[bin] * log(chance);
        }
        best = MAX(best, sum);
    }
    return best + which;
}

/* Where mutated clones are split, a hot spot's new base may have most votes. The allele's base is
 * then the one that the less mutated clones have, and that readily becomes the others. */
static unsigned settle_split(const Voters *voters, unsigned at, const float *votes)
{
    unsigned best = greatest_of(votes);
    unsigned usual = base_code(voters->guess->letters[at]);
    float others = votes[0] + votes[1] + votes[2] + votes[3] - votes[best];
    if (SPLIT_RATIO * others < votes[best])
        return best;
    double clones[LOAD_BINS][BASE_OTHER + 1] = {0}, greatest = -INFINITY;
    for (size_t i = 0; i < voters->count; i++)
        clones[voters->bins[i]][packed_base(&voters->clones[i]->bases, at)] +=
            voters->clones[i]->weight;
    for (unsigned base = 0; base < BASE_OTHER; base++) {
        double likelihood =
            site_likelihood(voters, at, base, clones) + (base == usual ? voters->margin : 0);
        best = likelihood > greatest ? base : best;
        greatest = MAX(greatest, likelihood);
    }
    return best;
}

/* A clone's vote is the log likelihood that its base gives an allele, so the less mutated it is,
 * the more it counts. Positions that few clones cover stay N. */
static void vote_on_body(const Mixture *mixture, const MutationModel *model, CloneList clones,
                         const MixtureAllele *guess, char *letters)
{
    Voters voters = {mixture, model, guess, MIN(clones.len, (size_t)MAX_VOTERS)};
    BaseCounts counts = {0};
    for (size_t i = 0; i < voters.count; i++) {
        const CloneRead *clone = voters.clones[i] = clone_in(mixture, clones, i);
        unsigned load =
            clone->v_mutations + KERNEL_CALL(body_mismatches)(&clone->bases, &guess->bases);
        voters.bins[i] = (uint8_t)load_bin(load);
        double odds = change_odds((SiteChange){1.0 / 3}, model->rates.given[MIN(load, MAX_LOAD)]);
        float vote = -logf((float)odds) * clone->weight;
        base_counts_add(&counts, &clone->bases, &guess->bases, vote, vote);
    }
    /* The prior odds for a base of `guess`: the more changes most clones share, the lower. */
    unsigned changes = 1 + changes_between(guess, &mixture->alleles.at[guess->reference]);
    for (unsigned at = guess->start; at < BODY_END; at++)
        changes += 4 * counts.changed[at][greatest_of(counts.changed[at])] > 3 * counts.all;
    float margin = voters.margin = logf(3.0F * BODY_END / (float)changes);
    for (unsigned at = 0; at < BODY_END; at++) {
        float *votes = counts.changed[at], others = votes[0] + votes[1] + votes[2] + votes[3];
        unsigned own = base_code(guess->letters[at]);
        float cast = own == BASE_OTHER ? others : counts.all - counts.unread[at];
        if (own != BASE_OTHER)
            votes[own] = cast - others + margin;
        bool covered = cast > MAX(margin, counts.all / 10);
        letters[at] = BASE_LETTERS[covered ? settle_split(&voters, at, votes) : BASE_OTHER];
    }
}

/* Where most of the clones that have their gene's first base start, or BODY_END if few have it. */
static unsigned gene_start(const Mixture *mixture, CloneList clones)
{
    uint8_t starting[BODY_END + 1] = {0};
    unsigned start = BODY_END;
    size_t count = MIN(clones.len, (size_t)MAX_VOTERS);
    for (size_t i = 0; i < count; i++) {
        const CloneRead *clone = clone_in(mixture, clones, i);
        unsigned its = packed_start(&clone->bases);
        if (clone->whole && ++starting[its] > starting[start])
            start = its;
    }
    return 4 * (size_t)starting[start] > count ? start : BODY_END;
}

static uint32_t nearest_known(const Mixture *mixture, const PackedBases *bases, uint32_t preferred)
{
    int cost = NO_COST;
    KERNEL_CALL(cheapest_allele)(bases, &mixture->known_bases[preferred], 1, &cost);
    size_t nearer =
        KERNEL_CALL(cheapest_allele)(bases, mixture->known_bases, mixture->n_known, &cost);
    return nearer < mixture->n_known ? (uint32_t)nearer : preferred;
}

/* Gives the unread positions the known allele's bases. The first bases read say how far an indel
 * after them has moved the gene's start. */
static void fill_body(const MixtureAllele *known, unsigned first, bool may_shift, char *letters)
{
    int best_shift = 0, fewest = START_WINDOW + 1, reach = may_shift ? MAX_SHIFT : 0;
    for (int shift = -reach; shift <= reach; shift += 3) {
        int wrong = shift ? START_WINDOW / 8 : 0;
        for (int at = (int)first; at < MIN((int)first + START_WINDOW, BODY_END); at++)
            wrong += at + shift < 0 || letters[at] != known->letters[at + shift];
        best_shift = wrong < fewest ? shift : best_shift;
        fewest = MIN(wrong, fewest);
    }
    for (int at = 0; at < BODY_END; at++) {
        if (at + best_shift < (int)known->start)
            letters[at] = 'N';
        else if (letters[at] == 'N')
            letters[at] = known->letters[at + (at < (int)first ? best_shift : 0)];
    }
}

/* Base by base, among the clones that have all the bases so far. The last bases, which are mostly
 * trimmed, stay the known allele's until novel/ends.c weighs them. */
static void vote_on_tail(const Mixture *mixture, CloneList clones, const MixtureAllele *known,
                         char *letters)
{
    PackedWord tails[MAX_TAIL_VOTERS];
    size_t count = MIN(clones.len, (size_t)MAX_TAIL_VOTERS);
    for (size_t i = 0; i < count; i++)
        tails[i] = mixture->clones.at[clones.at[i]].bases.words[BODY_WORDS];
    memcpy(letters + BODY_END, known->letters + BODY_END, PACKED_BASES - BODY_END);
    for (unsigned bit = 0, at = BODY_END; at + unsure_bases(mixture) < known->end; bit++, at++) {
        float votes[BASE_OTHER + 1] = {0};
        for (size_t i = 0; i < count; i++)
            votes[word_base(tails[i], bit)] += (float)(tails[i].known >> bit & 1);
        unsigned best = greatest_of(votes), base = base_code(letters[at]);
        base = votes[best] > GENOTYPE.tail_lead * votes[base] + 2 ? best : base;
        letters[at] = BASE_LETTERS[base];
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            tails[kept] = tails[i];
            kept += !(tails[i].known >> bit & 1) || word_base(tails[i], bit) == base;
        }
        count = kept;
    }
}

static bool differs_from_known(const Mixture *mixture, const MixtureAllele *allele,
                               const MixtureAllele *known)
{
    uint64_t in_tail =
        word_mismatches(allele->bases.words[BODY_WORDS], known->bases.words[BODY_WORDS]);
    return KERNEL_CALL(body_mismatches)(&allele->bases, &known->bases) ||
           (in_tail &&
            BODY_END + (unsigned)__builtin_ctzll(in_tail) + unsure_bases(mixture) < known->end);
}

/* An allele of these letters, or a copy of the nearest known one if nothing tells the two apart. */
static MixtureAllele allele_near(const Mixture *mixture, const char *letters, uint32_t reference,
                                 uint32_t origin)
{
    MixtureAllele found = allele_of_letters(letters);
    reference = nearest_known(mixture, &found.bases, reference);
    const MixtureAllele *known = &mixture->alleles.at[reference];
    if (!differs_from_known(mixture, &found, known)) {
        found = allele_of_letters(known->letters);
        found.known = known->known;
    }
    found.reference = reference;
    found.origin = origin;
    return found;
}

/* The likeliest allele behind some clones. The body keeps the bases of `guess` unless they outvote
 * them. What lies before position `from`, what they do not cover, and what is too often trimmed is
 * as in the nearest known allele. */
static MixtureAllele consensus_of(const Mixture *mixture, const MutationModel *model,
                                  CloneList clones, const MixtureAllele *guess, unsigned from)
{
    char letters[PACKED_BASES];
    memset(letters, 'N', sizeof letters);
    vote_on_body(mixture, model, clones, guess, letters);
    unsigned start = from ? BODY_END : gene_start(mixture, clones);
    memset(letters, 'N', start < BODY_END ? start : from);
    /* A first vote on the tail, since J genes may differ nowhere else. */
    vote_on_tail(mixture, clones, guess, letters);
    MixtureAllele found = allele_of_letters(letters);
    uint32_t reference = nearest_known(mixture, &found.bases, guess->reference);
    const MixtureAllele *known = &mixture->alleles.at[reference];
    if (start == BODY_END || memchr(letters + start, 'N', BODY_END - start))
        fill_body(known, found.start, mixture->segment == SEGMENT_V, letters);
    if (known != guess)
        vote_on_tail(mixture, clones, known, letters);
    return allele_near(mixture, letters, reference, guess->origin);
}

typedef struct {
    const Mixture *mixture;
    const MutationModel *model;
    uint32_t number;
    const MixtureAllele *allele;
    unsigned from; /* the first position that is not under a primer, or 0 */
    Proposals found;
} Proposing;

/* Of the proposal's changes, the one that the fewest of these clones have, if a quarter lack it, or
 * else PACKED_BASES. */
static unsigned weakest_change(const Proposing *proposing, CloneList clones,
                               const MixtureAllele *proposal, const Contrast *contrast)
{
    size_t count = MIN(clones.len, (size_t)MAX_VOTERS), most = count / 4;
    unsigned weakest = PACKED_BASES;
    for (unsigned site = 0; site < contrast->difference.n_sites; site++) {
        unsigned at = contrast->positions[site];
        size_t lacking = 0;
        for (size_t i = 0; i < count; i++)
            lacking += packed_base(&clone_in(proposing->mixture, clones, i)->bases, at) !=
                       base_code(proposal->letters[at]);
        weakest = lacking > most ? at : weakest;
        most = MAX(most, lacking);
    }
    return weakest;
}

/* A change that the set lacks, and that even the least mutated of these clones would more likely
 * have than not, or else PACKED_BASES. Nothing can show that an allele has it. */
static unsigned saturated_change(const Proposing *proposing, CloneList clones,
                                 const MixtureAllele *proposal, const Contrast *contrast)
{
    const char *reference = proposing->mixture->alleles.at[proposal->reference].letters;
    unsigned least = MAX_LOAD;
    for (size_t i = 0; i < MIN(clones.len, (size_t)MAX_VOTERS); i++) {
        const CloneRead *clone = clone_in(proposing->mixture, clones, i);
        least = MIN(least, clone->v_mutations +
                               KERNEL_CALL(body_mismatches)(&clone->bases, &proposal->bases));
    }
    double rate = proposing->model->rates.given[least];
    for (unsigned site = 0; site < contrast->difference.n_sites; site++) {
        unsigned at = contrast->positions[site];
        if (at < BODY_END && proposal->letters[at] != reference[at] &&
            change_odds(contrast->difference.to_target[site], rate) > 1)
            return at;
    }
    return PACKED_BASES;
}

/* The first of the allele's clones that the proposal fits better. */
static CloneList list_carriers(const Proposing *proposing, const MixtureAllele *proposal,
                               uint32_t carriers[MAX_TAIL_VOTERS])
{
    CloneList clones = proposing->allele->clones;
    size_t count = 0;
    for (size_t i = 0; i < clones.len && count < MAX_TAIL_VOTERS; i++) {
        const CloneRead *clone = clone_in(proposing->mixture, clones, i);
        int cost = clone->cost;
        carriers[count] = clones.at[i];
        count += KERNEL_CALL(cheapest_allele)(&clone->bases, &proposal->bases, 1, &cost) == 0;
    }
    return (CloneList){carriers, count};
}

static bool is_new(const Proposing *proposing, const MixtureAllele *proposal)
{
    for (size_t i = 0; i <= proposing->found.len; i++) {
        const MixtureAllele *other = i ? &proposing->found.at[i - 1] : proposing->allele;
        if (memcmp(proposal->letters, other->letters, PACKED_BASES) == 0)
            return false;
    }
    return true;
}

/* Keeps the clones' consensus, if it is new and has half the log odds that it will need. A hot
 * spot's base may win the vote among mutated clones, so it is also tried without such changes.
 * Clones that were picked for one base are a biased sample, so to `refine` is to vote again among
 * all that the first consensus fits, as a step of k-means does. */
static void propose_from(Proposing *proposing, CloneList clones, bool refine)
{
    const Mixture *mixture = proposing->mixture;
    const MixtureAllele *source = proposing->allele;
    MixtureAllele proposal =
        consensus_of(mixture, proposing->model, clones, source, proposing->from);
    uint32_t carriers[MAX_TAIL_VOTERS];
    if (refine && is_new(proposing, &proposal)) {
        MixtureAllele first = proposal;
        clones = list_carriers(proposing, &first, carriers);
        proposal = consensus_of(mixture, proposing->model, clones, &first, proposing->from);
    }
    for (int dropped = 0; dropped <= MAX_DROPPED && is_new(proposing, &proposal); dropped++) {
        Contrast contrast;
        if (!contrast_of(mixture, proposing->model, proposing->number, &proposal, 0, &contrast)) {
            vec_push(&proposing->found, proposal);
            return;
        }
        unsigned at = saturated_change(proposing, clones, &proposal, &contrast);
        if (at == PACKED_BASES) {
            if (contrast_log_odds(mixture, proposing->model, proposing->number, &proposal,
                                  &contrast) >
                bar_for(mixture, proposing->number, &proposal, &contrast) / 2)
                vec_push(&proposing->found, proposal);
            at = weakest_change(proposing, clones, &proposal, &contrast);
        }
        if (at == PACKED_BASES)
            return;
        proposal.letters[at] = source->letters[at];
        proposal = allele_near(mixture, proposal.letters, proposal.reference, proposal.origin);
    }
}

/* The position of the clone's first mismatch in the tail, after which it tells nothing. */
static unsigned leaves_at(const CloneRead *clone, const MixtureAllele *allele)
{
    uint64_t wrong =
        word_mismatches(clone->bases.words[BODY_WORDS], allele->bases.words[BODY_WORDS]);
    return wrong ? BODY_END + (unsigned)__builtin_ctzll(wrong) : PACKED_BASES;
}

/* A base that more clones have than mutation explains. */
typedef struct {
    unsigned position, base;
    double score; /* nats: the Poisson log likelihood ratio against twice the expected count */
} SharedBase;

static int best_first(const void *left, const void *right)
{
    const SharedBase *one = left, *other = right;
    if (one->score != other->score)
        return COMPARE(other->score, one->score);
    return COMPARE(4 * one->position + one->base, 4 * other->position + other->base);
}

/* Those that not nearly all of the clones have, best first. Returns how many. */
static size_t find_shared_bases(const Proposing *proposing, SharedBase *shared)
{
    const MixtureAllele *allele = proposing->allele;
    BaseCounts counts = {0};
    double rates = 0;
    for (size_t i = 0; i < allele->clones.len; i++) {
        const CloneRead *clone = clone_in(proposing->mixture, allele->clones, i);
        base_counts_add(&counts, &clone->bases, &allele->bases, 1, 1);
        rates += proposing->model->rates.given[MIN(MAX(clone->mutations, 1) - 1, MAX_LOAD)];
        unsigned at = leaves_at(clone, allele);
        if (at < PACKED_BASES)
            counts.changed[at][packed_base(&clone->bases, at)]++;
    }
    size_t count = 0;
    for (unsigned at = MAX(allele->start, proposing->from);
         at + unsure_bases(proposing->mixture) < allele->end; at++)
        for (unsigned base = 0; base < BASE_OTHER; base++) {
            double seen = counts.changed[at][base];
            if (seen < MIN_CARRIERS || seen > 0.9 * counts.all)
                continue;
            double odds =
                change_odds(site_change(proposing->model, proposing->mixture, allele, at, base),
                            rates / counts.all);
            double due = 2 * (counts.all - counts.unread[at]) * odds / (1 + odds);
            shared[count] =
                (SharedBase){at, base, seen > due ? seen * log(seen / due) - seen + due : 0};
            count += shared[count].score >= GENOTYPE.seed_score;
        }
    sort_items(shared, count, sizeof *shared, best_first);
    return count;
}

static void propose_by_bases(Proposing *proposing)
{
    SharedBase shared[BASE_OTHER * PACKED_BASES];
    size_t count = find_shared_bases(proposing, shared);
    CloneList clones = proposing->allele->clones;
    for (const SharedBase *seed = shared; seed < shared + MIN(count, MAX_SEEDS); seed++) {
        uint32_t with[MAX_TAIL_VOTERS];
        size_t n_with = 0;
        for (size_t i = 0; i < clones.len && n_with < MAX_TAIL_VOTERS; i++) {
            const CloneRead *clone = clone_in(proposing->mixture, clones, i);
            with[n_with] = clones.at[i];
            n_with += packed_base(&clone->bases, seed->position) == seed->base &&
                      seed->position <= leaves_at(clone, proposing->allele);
        }
        propose_from(proposing, (CloneList){with, n_with}, true);
    }
}

/* Unmutated clones of an allele are identical, however far it is from every other. */
static void propose_repeated(Proposing *proposing)
{
    CloneList clones = proposing->allele->clones;
    Dict bodies = {0};
    uint32_t *keys = xmalloc(clones.len, sizeof *keys);
    for (size_t i = 0; i < clones.len; i++) {
        const CloneRead *clone = clone_in(proposing->mixture, clones, i);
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
        propose_from(proposing, (CloneList){same, count}, false);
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
    size_t count = MIN(clones.len, (size_t)MAX_VOTERS), there = 0;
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
    Proposing proposing = {mixture, model, allele, &mixture->alleles.at[allele]};
    if (proposing.allele->clones.len < MIN_CARRIERS)
        return proposing.found;
    proposing.from = past_primer(mixture, proposing.allele->clones);
    propose_from(&proposing, proposing.allele->clones, false);
    if (split) {
        propose_repeated(&proposing);
        propose_by_bases(&proposing);
    }
    return proposing.found;
}
