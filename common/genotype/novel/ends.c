/* A vote cannot tell a gene's last bases, as most clones have added bases there, or the other
 * gene's. So a tail g of L bases is judged by the whole joint. With t bases trimmed (P bases if t
 * is negative), a clone's junction x has the likelihood
 *
 *     P(x | g) = sum over t of  T(t)  P(first L - t bases of x | g)  P(the rest of x).
 *
 * The rest is added bases and, in a locus without D genes, the trimmed end of the clone's other
 * gene. Genes differ in T, so it has a Dirichlet prior around the mean of the subject's genes, and
 * is integrated out clone by clone (the quasi-Bayes rule of Smith and Makov 1978).
 *
 * The prior of g is that it copies a known allele's tail, and differs from it as often as their
 * bodies differ. Hill climbing finds the greatest posterior. */
#include "base/threads.h"
#include "genotype/novel/novel.h"
#include "genotype/parameters.h"
#include "model/errors.h"
#include "model/recombination.h"

#include <math.h>

enum { MAX_TAIL = 44, MAX_KEPT = MAX_TAIL + MAX_PALINDROME }; /* bases */
enum { TRIMMINGS = 24 }; /* t + MAX_PALINDROME; the last stands for the loss of the whole tail */
enum { MAX_JOINTS = 300, POOLED_JOINTS = 40 }; /* of one allele: for its tail, and for the mean T */
enum { OPEN_BASES = 6, SPLICED_BASES = 3 };    /* at the end, that a step may change or copy */

/* Codes of seq/bases.h, from the anchor outwards. */
typedef struct {
    uint8_t bases[MAX_KEPT];
    int length;
} Tail;

/* One clone's junction. Likelihoods are relative to that of added bases alone. */
typedef struct {
    uint8_t bases[MAX_KEPT];
    float as_same[MAX_KEPT], as_other[MAX_KEPT]; /* of each, if the gene has it or another there */
    float rest[MAX_KEPT + 1];                    /* of all that follows so many of them */
} Joint;

typedef struct {
    Tail tail;
    double divergence; /* changes per base, from the nearest allele that has it */
} Donor;

typedef struct {
    AlleleSearch *search;
    Mixture *mixture;
    Lineup j_alleles;
    float added[UINT8_MAX + 1];     /* P(so many added bases) */
    float other_trimming[MAX_KEPT]; /* T of the other segment, by t + MAX_PALINDROME */
    float trimming[TRIMMINGS];      /* the mean T */
} Ends;

/* The search for one allele's tail. */
typedef struct {
    const Ends *ends;
    Joint *joints;
    size_t n_joints;
    int longest; /* bases of the tail that any of them has read */
    VEC(Donor) donors;
    Tail best;
    double log_posterior;
} Climb;

static Tail tail_of(const PackedBases *bases, unsigned end)
{
    Tail tail = {.length = (int)MIN(end - BODY_END, MAX_TAIL)};
    for (unsigned i = 0; i < MAX_KEPT; i++)
        tail.bases[i] = (uint8_t)packed_base(bases, BODY_END + i);
    return tail;
}

static Tail with_palindrome(Tail tail)
{
    for (int i = 0; i < MAX_PALINDROME; i++) {
        unsigned mirrored = i < tail.length ? tail.bases[tail.length - 1 - i] : BASE_OTHER;
        tail.bases[tail.length + i] =
            (uint8_t)(mirrored < BASE_OTHER ? BASE_T - mirrored : mirrored);
    }
    return tail;
}

static float base_likelihood(unsigned base, bool same, float rate)
{
    return base == BASE_OTHER ? 1 : (same ? 1 - rate : rate / 3) / insertion_base_share(base);
}

/* The allele at the joint's far side, or NULL if a D lies between or the read does not show it. */
static const MixtureAllele *other_gene(const Ends *ends, const CloneRead *clone)
{
    if (locus_has_d(ends->mixture->locus) || !clone->read->holds_j)
        return NULL;
    if (ends->mixture->segment == SEGMENT_J)
        return &ends->search->v.alleles.at[clone->v_allele];
    PackedBases bases = j_bases_of(clone->read);
    int cost = NO_COST;
    const Lineup *j = &ends->j_alleles;
    size_t best = KERNEL_CALL(cheapest_allele)(&bases, j->bases.at, j->bases.len, &cost);
    return best < j->bases.len ? &ends->search->j.alleles.at[j->numbers.at[best]] : NULL;
}

static Joint joint_of(const Ends *ends, const CloneRead *clone)
{
    double expected = ends->search->model.rates.given[MIN(clone->mutations, MAX_LOAD)];
    float rate = (float)MIN(expected + ERROR_RATES.without_quality, 0.5);
    const MixtureAllele *other = other_gene(ends, clone);
    Joint joint;
    for (unsigned i = 0; i < MAX_KEPT; i++) {
        joint.bases[i] = (uint8_t)packed_base(&clone->bases, BODY_END + i);
        joint.as_same[i] = base_likelihood(joint.bases[i], true, rate);
        joint.as_other[i] = base_likelihood(joint.bases[i], false, rate);
    }
    for (unsigned kept = 0; kept <= MAX_KEPT; kept++)
        joint.rest[kept] = other ? 1e-9F : 1;
    if (!other)
        return joint;
    /* The two tails share the junction but for its last codon, and run towards each other. */
    int span = clone->read->junction_length - 3;
    Tail far = with_palindrome(tail_of(&other->bases, other->end));
    float likelihood = 1;
    for (int theirs = 0; theirs <= MIN(span, far.length + MAX_PALINDROME); theirs++) {
        int lost = MIN(far.length + MAX_PALINDROME - theirs, MAX_KEPT - 1), at = span - 1 - theirs;
        for (int kept = 0; kept <= MIN(span - theirs, MAX_KEPT); kept++)
            joint.rest[kept] +=
                likelihood * ends->other_trimming[lost] * ends->added[span - theirs - kept];
        if (at >= 0 && at < MAX_KEPT && theirs < MAX_KEPT && far.bases[theirs] != BASE_OTHER)
            likelihood *=
                joint.bases[at] == far.bases[theirs] ? joint.as_same[at] : joint.as_other[at];
    }
    return joint;
}

static Climb climb_new(const Ends *ends, const MixtureAllele *allele, size_t most)
{
    Climb climb = {ends, xmalloc(most, sizeof *climb.joints), .log_posterior = -INFINITY};
    for (size_t i = 0; i < MIN(allele->clones.len, most); i++) {
        const CloneRead *clone = clone_in(ends->mixture, allele->clones, i);
        climb.joints[climb.n_joints++] = joint_of(ends, clone);
        climb.longest = MAX(climb.longest, MIN(clone->read->n_from_cys, MAX_TAIL));
    }
    return climb;
}

/* Also gives the Dirichlet's parameters after the last clone. */
static double log_likelihood(const Climb *climb, Tail tail, float counts[TRIMMINGS])
{
    int most = tail.length + MAX_PALINDROME;
    float weight = (float)GENOTYPE.trimming_clones;
    tail = with_palindrome(tail);
    for (int t = 0; t < TRIMMINGS; t++)
        counts[t] = weight * climb->ends->trimming[t];
    double sum = 0;
    for (const Joint *joint = climb->joints; joint < climb->joints + climb->n_joints; joint++) {
        float by_kept[MAX_KEPT + 1] = {joint->rest[0]}, shares[TRIMMINGS], gene = 1, total = 0;
        for (int i = 0; i < most && gene > 1e-15F; i++) {
            gene *= joint->bases[i] == tail.bases[i] ? joint->as_same[i] : joint->as_other[i];
            by_kept[i + 1] = gene * joint->rest[i + 1];
        }
        for (int t = 0; t < TRIMMINGS; t++)
            total += shares[t] = counts[t] * by_kept[t < MIN(most, TRIMMINGS - 1) ? most - t : 0];
        for (int t = 0; t < TRIMMINGS; t++)
            counts[t] += shares[t] / total;
        sum += logf(total / weight++);
    }
    return sum;
}

/* Expectation-maximisation, from the shared model and the tails that the search gave. */
static void fit_trimming(Ends *ends)
{
    enum { ROUNDS = 3 };
    char own = SEGMENT_LETTERS[ends->mixture->segment], other = own == 'V' ? 'J' : 'V';
    for (int t = 0; t < MAX_KEPT; t++)
        ends->other_trimming[t] = trimming_probability(other, t - MAX_PALINDROME);
    for (int t = 0; t < TRIMMINGS; t++)
        ends->trimming[t] = trimming_probability(own, t - MAX_PALINDROME);
    for (int round = 0; round < ROUNDS; round++) {
        float pooled[TRIMMINGS] = {0}, counts[TRIMMINGS], all = 0;
        for (size_t i = 0; i < ends->mixture->alleles.len; i++) {
            const MixtureAllele *allele = &ends->mixture->alleles.at[i];
            if (!allele->carried)
                continue;
            Climb climb = climb_new(ends, allele, POOLED_JOINTS);
            log_likelihood(&climb, tail_of(&allele->bases, allele->end), counts);
            for (int t = 0; t < TRIMMINGS; t++) {
                pooled[t] += counts[t];
                all += counts[t];
            }
            free(climb.joints);
        }
        for (int t = 0; t < TRIMMINGS; t++)
            ends->trimming[t] = pooled[t] / all;
    }
}

/* Each distinct tail that a record gives, as it is in the nearest allele that has it. */
static void list_donors(Climb *climb, const MixtureAllele *allele)
{
    const Mixture *mixture = climb->ends->mixture;
    for (const MixtureAllele *known = mixture->alleles.at;
         known < mixture->alleles.at + mixture->n_known; known++) {
        const Allele *record = mixture->panel->alleles.at[known->known].known;
        if (record->anchor == NO_ANCHOR)
            continue;
        size_t length = mixture->segment == SEGMENT_V ? record->bases.len - (size_t)record->anchor
                                                      : (size_t)record->anchor;
        double changes = changes_between(allele, known);
        Donor donor = {tail_of(&known->bases, MIN(BODY_END + (unsigned)length, known->end)),
                       MIN((changes + 1) / (allele->end - allele->start), 0.5)};
        Donor *same = climb->donors.at, *end = same + climb->donors.len;
        while (same < end &&
               (same->tail.length != donor.tail.length ||
                memcmp(same->tail.bases, donor.tail.bases, (size_t)donor.tail.length) != 0))
            same++;
        if (same == end)
            vec_push(&climb->donors, donor);
        else if (donor.divergence < same->divergence)
            *same = donor;
    }
}

static double log_prior(const Climb *climb, const Tail *tail)
{
    double best = climb->donors.len ? -INFINITY : 0;
    for (const Donor *donor = climb->donors.at; donor < climb->donors.at + climb->donors.len;
         donor++) {
        int changes = 0, longer = tail->length - donor->tail.length;
        for (int i = 0; i < MIN(tail->length, donor->tail.length); i++)
            changes += tail->bases[i] != donor->tail.bases[i];
        /* Another length counts as one change, and is half as likely for each base more. */
        double cost = (abs(longer) + 2 * MAX(longer, 0)) * M_LN2;
        if (-cost > best)
            best = MAX(best, (changes + (longer != 0)) * log(donor->divergence / 3) - cost);
    }
    return best;
}

/* Without a D gene, selection keeps so many of the V's last bases before a J that they would pass
 * for the J's. So there a J starts as its nearest known allele does. */
static bool is_allowed(const Climb *climb, const Tail *tail)
{
    const Mixture *mixture = climb->ends->mixture;
    int last = climb->best.length - 1;
    if (mixture->segment == SEGMENT_J && !locus_has_d(mixture->locus) && last >= 0)
        return tail->length == last + 1 && tail->bases[last] == climb->best.bases[last];
    return last < 0 || (tail->length > 0 && tail->length <= MAX(climb->longest, last + 1));
}

static void try_tail(Climb *climb, Tail tail)
{
    if (!is_allowed(climb, &tail))
        return;
    float counts[TRIMMINGS];
    double log_posterior = log_prior(climb, &tail) + log_likelihood(climb, tail, counts);
    if (log_posterior > climb->log_posterior) {
        climb->log_posterior = log_posterior;
        climb->best = tail;
    }
}

/* A step ends the tail as a donor's does, or changes, adds or drops a base. */
static void try_steps(Climb *climb, Tail from)
{
    for (const Donor *donor = climb->donors.at; donor < climb->donors.at + climb->donors.len;
         donor++) {
        Tail tail = donor->tail;
        memcpy(tail.bases, from.bases,
               (size_t)MAX(MIN(from.length, tail.length - SPLICED_BASES), 0));
        if (abs(tail.length - from.length) <= OPEN_BASES)
            try_tail(climb, tail);
    }
    for (int at = MAX(from.length - OPEN_BASES, 0); at <= from.length; at++) {
        Tail tail = from;
        tail.length = at;
        try_tail(climb, tail);
        tail.length = MAX(from.length, at + 1);
        for (tail.bases[at] = 0; tail.bases[at] < BASE_OTHER; tail.bases[at]++)
            try_tail(climb, tail);
    }
}

static void settle_end(void *context, size_t item, size_t worker)
{
    (void)worker;
    const Ends *ends = context;
    MixtureAllele *allele = &ends->mixture->alleles.at[ends->mixture->n_known + item];
    if (!allele->carried)
        return;
    Climb climb = climb_new(ends, allele, MAX_JOINTS);
    list_donors(&climb, allele);
    try_tail(&climb, tail_of(&allele->bases, allele->end));
    climb.log_posterior += GENOTYPE.end_margin;
    for (double before = -INFINITY; climb.log_posterior > before;) {
        before = climb.log_posterior;
        try_steps(&climb, climb.best);
    }
    memset(allele->letters + BODY_END, 'N', PACKED_BASES - BODY_END);
    for (int i = 0; i < climb.best.length; i++)
        allele->letters[BODY_END + i] = BASE_LETTERS[climb.best.bases[i]];
    allele->end = BODY_END + (unsigned)climb.best.length;
    KERNEL_CALL(pack_letters)(allele->letters, BODY_WORDS + 1, allele->bases.words);
    vec_free(&climb.donors);
    free(climb.joints);
}

void settle_ends(AlleleSearch *search)
{
    Mixture *const mixtures[] = {&search->j, &search->v};
    for (size_t i = 0; i < COUNT_OF(mixtures); i++) {
        Mixture *mixture = mixtures[i];
        size_t first = mixture->n_known;
        while (first < mixture->alleles.len && !mixture->alleles.at[first].carried)
            first++;
        if (first >= mixture->alleles.len)
            continue;
        Ends ends = {search, mixture, carried_alleles(&search->j)};
        insertion_lengths(mixture->locus, INSERTION_ONE_JOINT, UINT8_MAX, ends.added);
        fit_trimming(&ends);
        parallel_for(mixture->alleles.len - mixture->n_known, settle_end, &ends);
        lineup_free(&ends.j_alleles);
    }
}
