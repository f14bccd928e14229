#include "genotype/mixture/consensus.h"

#include "genotype/parameters.h"
#include "model/errors.h"

#include <math.h>

enum { MAX_VOTERS = 150, MAX_TAIL_VOTERS = 300 };
enum { START_WINDOW = 48, MAX_SHIFT = 18 }; /* bases by which a known allele's start is placed */
enum { FAR_MISMATCHES = 40 };               /* from every known allele, as an indel makes it */
enum { MAX_DOUBLINGS = 3 };
enum { SPLIT_RATIO = 4 }; /* of the first base's votes to the second's; more needs no weighing */

unsigned untold_bases(const Mixture *mixture)
{
    return GENOTYPE.untold_bases[locus_has_d(mixture->locus)];
}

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
        which += base == own ? 0
                             : with * log((1 - GENOTYPE.even_changes) * mutability[base] / to_any +
                                          GENOTYPE.even_changes / 3);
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
    if (SPLIT_RATIO * (votes[0] + votes[1] + votes[2] + votes[3] - votes[best]) < 2 * votes[best])
        return best;
    double clones[LOAD_BINS][BASE_OTHER + 1] = {0}, greatest = -INFINITY;
    for (size_t i = 0; i < voters->count; i++)
        clones[voters->bins[i]][packed_base(&voters->clones[i]->bases, at)] +=
            voters->clones[i]->weight;
    for (unsigned base = 0, most = best; base < BASE_OTHER; base++) {
        if (SPLIT_RATIO * votes[base] < votes[most])
            continue;
        double likelihood =
            site_likelihood(voters, at, base, clones) +
            (BASE_LETTERS[base] == voters->guess->letters[at]) * GENOTYPE.vote_margin / 2;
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
    float margin = (float)GENOTYPE.vote_margin;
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

static uint32_t nearest_known(const Mixture *mixture, PackedBases bases, uint32_t preferred)
{
    int cost = NO_COST;
    KERNEL_CALL(cheapest_allele)(&bases, &mixture->known_bases[preferred], 1, &cost);
    size_t nearer =
        KERNEL_CALL(cheapest_allele)(&bases, mixture->known_bases, mixture->n_known, &cost);
    if (cost > MISMATCH_COST * FAR_MISMATCHES && bases.words[2].known) {
        /* The CDRs may differ in length, so go by the bases after them. */
        bases.words[0].known = bases.words[1].known = bases.words[2].known = 0;
        cost = NO_COST;
        nearer =
            KERNEL_CALL(cheapest_allele)(&bases, mixture->known_bases, mixture->n_known, &cost);
    }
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
    for (unsigned bit = 0, at = BODY_END; at + untold_bases(mixture) < known->end; bit++, at++) {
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
            BODY_END + (unsigned)__builtin_ctzll(in_tail) + untold_bases(mixture) < known->end);
}

MixtureAllele consensus_of(const Mixture *mixture, const MutationModel *model, CloneList clones,
                           const MixtureAllele *guess, unsigned from)
{
    char letters[PACKED_BASES];
    memset(letters, 'N', sizeof letters);
    vote_on_body(mixture, model, clones, guess, letters);
    unsigned start = from ? BODY_END : gene_start(mixture, clones);
    memset(letters, 'N', start < BODY_END ? start : from);
    /* A first vote on the tail, since J genes may differ nowhere else. */
    vote_on_tail(mixture, clones, guess, letters);
    MixtureAllele found = allele_of_letters(letters);
    uint32_t reference = nearest_known(mixture, found.bases, guess->reference);
    const MixtureAllele *known = &mixture->alleles.at[reference];
    if (start == BODY_END || memchr(letters + start, 'N', BODY_END - start))
        fill_body(known, found.start, mixture->segment == SEGMENT_V, letters);
    if (known != guess)
        vote_on_tail(mixture, clones, known, letters);
    return allele_near(mixture, letters, reference, guess->origin);
}

MixtureAllele allele_near(const Mixture *mixture, const char *letters, uint32_t reference,
                          uint32_t origin)
{
    MixtureAllele found = allele_of_letters(letters);
    reference = nearest_known(mixture, found.bases, reference);
    const MixtureAllele *known = &mixture->alleles.at[reference];
    if (!differs_from_known(mixture, &found, known)) {
        found = allele_of_letters(known->letters);
        found.known = known->known;
    }
    found.reference = reference;
    found.origin = origin;
    return found;
}
