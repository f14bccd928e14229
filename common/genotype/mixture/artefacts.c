/* Sequences that many clones share and that are no alleles: PCR crossovers, mutations that
 * selection favours together, a sequencer's slips, and primers. */
#include "base/hash.h"
#include "base/hash_set.h"
#include "base/report.h"
#include "genotype/mixture/search.h"
#include "genotype/parameters.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { CHIMERA_SAMPLE = 1000 };
enum { FWR3_BASES = 108 }; /* before the Cys */

/* The position of the first mismatch, or BODY_END. */
static unsigned agrees_until(const PackedBases *one, const PackedBases *other)
{
    for (unsigned i = 0; i < BODY_WORDS; i++) {
        uint64_t wrong = word_mismatches(one->words[i], other->words[i]);
        if (wrong)
            return 64 * i + (unsigned)__builtin_ctzll(wrong);
    }
    return BODY_END;
}

/* The position after the body's last mismatch, or 0. */
static unsigned agrees_from(const PackedBases *one, const PackedBases *other)
{
    for (unsigned i = BODY_WORDS; i-- > 0;) {
        uint64_t wrong = word_mismatches(one->words[i], other->words[i]);
        if (wrong)
            return 64 * i + 64 - (unsigned)__builtin_clzll(wrong);
    }
    return 0;
}

/* A hash of the two alleles whose exact crossover the read is, or 0. */
static uint64_t crossover_of(const PackedBases *read, const Lineup *carried)
{
    unsigned until = 0, from = BODY_END;
    size_t first = 0, second = 0;
    for (size_t i = 0; i < carried->bases.len; i++) {
        unsigned its_until = agrees_until(read, &carried->bases.at[i]);
        unsigned its_from = agrees_from(read, &carried->bases.at[i]);
        first = its_until > until ? i : first;
        second = its_from < from ? i : second;
        until = MAX(until, its_until);
        from = MIN(from, its_from);
    }
    return from <= until ? hash_combine(hash_combine(from, first), second) | 1 : 0;
}

/* Only unmutated molecules are exact, so exact crossovers are set against exact alleles. A repeated
 * crossover counts once, as it may be an allele that is not found yet. */
double chimera_rate(const Mixture *v, double flagged)
{
    Lineup carried = carried_alleles(v);
    HashSet seen = {0};
    double crossovers = GENOTYPE.prior_chimeras * GENOTYPE.prior_molecules;
    double exact = GENOTYPE.prior_molecules;
    for (size_t i = 0; i < MIN(v->clones.len, (size_t)CHIMERA_SAMPLE); i++) {
        const CloneRead *clone = &v->clones.at[i * MAX(v->clones.len / CHIMERA_SAMPLE, 1)];
        if (clone->read->chimeric)
            continue;
        uint64_t hash = clone->mutations >= GENOTYPE.crossover_changes
                            ? crossover_of(&clone->bases, &carried)
                            : 0;
        bool fresh = false;
        if (hash)
            hash_set_add(&seen, &hash, 1, &fresh);
        crossovers += fresh ? clone->weight : 0;
        exact += fresh || clone->mutations == 0 ? clone->weight : 0;
    }
    hash_set_free(&seen);
    lineup_free(&carried);
    return flagged + (1 - flagged) * crossovers / exact;
}

/* As agrees_until(), from position `from`, with the two genes' first bases laid together. */
static unsigned starts_alike_until(const MixtureAllele *allele, const MixtureAllele *other,
                                   unsigned from)
{
    unsigned at = MAX(from, allele->start);
    while (at < BODY_END && at - allele->start + other->start < BODY_END &&
           allele->letters[at] == other->letters[at - allele->start + other->start])
        at++;
    return at;
}

/* A carried allele as a possible template of another sequence, which has its bases before `until`,
 * and from `from`: [0] exactly, and [1] but for one, if the two are far enough apart for that to
 * mean much. A consensus of crossovers at several places is not quite any of them. */
typedef struct {
    uint32_t number;
    unsigned until[2], from[2], apart;
    double clones;
} Template;

static Template template_of(const Mixture *v, const MixtureAllele *allele, uint32_t number,
                            unsigned start)
{
    const MixtureAllele *other = &v->alleles.at[number];
    unsigned until = starts_alike_until(allele, other, start),
             from = agrees_from(&allele->bases, &other->bases);
    unsigned apart =
        is_known(allele) ? 0 : KERNEL_CALL(body_mismatches)(&allele->bases, &other->bases);
    Template template = {number, {until, until}, {from, from}, apart, other->weight};
    if (apart >= GENOTYPE.crossover_changes) {
        PackedBases forgiven = allele->bases;
        forgiven.words[(from - 1) / 64].known &= ~(1ULL << (from - 1) % 64);
        template.until[1] = starts_alike_until(allele, other, until + 1);
        template.from[1] = agrees_from(&forgiven, &other->bases);
    }
    return template;
}

/* The further the sequence is from both templates, the more of its bases may be neither's. */
static bool can_join(const Template *first, const Template *second)
{
    unsigned apart = MIN(first->apart, second->apart);
    if (apart == GENOTYPE.crossover_changes)
        return second->from[1] <= first->until[0] || second->from[0] <= first->until[1];
    bool far = apart > GENOTYPE.crossover_changes;
    return second->from[far] <= first->until[far];
}

static bool of_one_family(const MixtureAllele *one, const MixtureAllele *other)
{
    const PackedWord *ours = one->bases.words + BODY_WORDS,
                     *theirs = other->bases.words + BODY_WORDS;
    return __builtin_popcountll(word_mismatches(ours[-1], theirs[-1])) +
               __builtin_popcountll(word_mismatches(ours[-2], theirs[-2]) >> (128 - FWR3_BASES)) <=
           (int)GENOTYPE.family_mismatches;
}

/* An unfinished strand of one gene primes on another of its family, anywhere that the two agree.
 * Crossovers recur at a few places, and those at others also lie nearest to the allele, as if
 * mutated. So if it is a crossover at all, all of those between the two genes are due to it. */
static double crossovers_due(const Mixture *v, const MutationModel *model, uint32_t number,
                             uint32_t *source)
{
    const MixtureAllele *allele = &v->alleles.at[number];
    unsigned start = usual_start(v, allele->clones);
    VEC(Template) templates = {0};
    unsigned furthest = 0;
    double family = allele->weight, due = 0, greatest = 0;
    for (uint32_t i = 0; i < v->alleles.len; i++) {
        const MixtureAllele *other = &v->alleles.at[i];
        if (!other->carried || i == number)
            continue;
        family += of_one_family(allele, other) ? other->weight : 0;
        Template template = template_of(v, allele, i, start);
        if (template.from[0] > start) {
            vec_push(&templates, template);
            furthest = MAX(furthest, template.until[1]);
        }
    }
    for (const Template *end = templates.at; end < templates.at + templates.len; end++)
        for (const Template *first = templates.at;
             end->from[1] <= furthest && first < templates.at + templates.len; first++) {
            if (first == end || !can_join(first, end) ||
                !of_one_family(allele, &v->alleles.at[end->number]))
                continue;
            double joined = model->chimeras / GENOTYPE.detected_chimeras * end->clones *
                            first->clones / MAX(family, first->clones);
            due += joined;
            *source = joined > greatest ? end->number : *source;
            greatest = MAX(greatest, joined);
        }
    vec_free(&templates);
    return due;
}

/* Whose mutated clones may pass for an allele's: its reference's or a nearer commoner allele's; a
 * commoner one's of another length; or any commoner one's, with the help of crossovers. */
typedef enum { BY_SUBSTITUTION, BY_INDEL, BY_CROSSOVER, N_ROUTES } Route;

/* The nearest of those in its family, or NO_ALLELE. */
static uint32_t nearest_relative(const Mixture *v, uint32_t number, Route route, unsigned *changes)
{
    const MixtureAllele *alleles = v->alleles.at;
    uint32_t nearest = NO_ALLELE;
    *changes =
        route == BY_INDEL ? INDEL_COST + GENOTYPE.indel_companions : GENOTYPE.family_mismatches;
    if (route == BY_SUBSTITUTION) {
        nearest = alleles[number].reference;
        *changes = changes_between(&alleles[number], &alleles[nearest]);
    }
    for (uint32_t i = 0; i < v->alleles.len; i++) {
        if (!alleles[i].carried || i == number || alleles[i].weight < alleles[number].weight ||
            (route == BY_INDEL && alleles[i].start == alleles[number].start) ||
            !of_one_family(&alleles[number], &alleles[i]))
            continue;
        unsigned its = changes_between(&alleles[number], &alleles[i]);
        if (its < *changes || (its == *changes && nearest != NO_ALLELE &&
                               alleles[i].weight > alleles[nearest].weight)) {
            nearest = i;
            *changes = its;
        }
    }
    return nearest;
}

static double clones_within(const Mixture *mixture, const MixtureAllele *allele, unsigned fewest,
                            unsigned most)
{
    double clones = 0;
    for (size_t i = 0; i < allele->clones.len; i++) {
        const CloneRead *clone = clone_in(mixture, allele->clones, i);
        clones += clone->mutations >= fewest && clone->mutations <= most ? clone->weight : 0;
    }
    return clones;
}

/* The other alleles' clones, each by the chance that it has the changes which it needs beyond so
 * many, as if all were in hot spots. */
static double clones_near(const Mixture *v, const MixtureAllele *allele, unsigned changes)
{
    double clones = 0;
    for (const MixtureAllele *other = v->alleles.at; other < v->alleles.at + v->alleles.len;
         other++)
        if (other->carried && other != allele) {
            unsigned apart = KERNEL_CALL(body_mismatches)(&allele->bases, &other->bases);
            clones += other->weight * pow(GENOTYPE.hot_spot_share, apart - MIN(apart, changes));
        }
    return clones;
}

/* Sites do not mutate independently: antigens select the same changes in unrelated clones, PCR
 * joins mutated strands, and a few relatives pass for unrelated clones. So some of a relative's
 * mutated clones may have any one pattern of changes. A real allele stands out among the least
 * mutated, and only clones with most of its changes count for it. */
static double against_convergence(const Mixture *v, const MutationModel *model,
                                  const MixtureAllele *allele, const MixtureAllele *relative,
                                  unsigned changes)
{
    /* A single site's changes are allowed for by its own mutability. */
    double share =
        changes > 1 ? GENOTYPE.convergent_share + GENOTYPE.mutated_crossovers * model->chimeras : 0;
    /* Wherever it lies, an indel brings a clone nearer to a sequence of its new length. */
    share += allele->start != relative->start ? GENOTYPE.somatic_indels : 0;
    double with_pattern[COUNT_OF(GENOTYPE.convergent_tiers)] = {0};
    unsigned apart = MIN(KERNEL_CALL(body_mismatches)(&allele->bases, &relative->bases), changes);
    for (size_t i = 0; i < allele->clones.len; i++) {
        const CloneRead *clone = clone_in(v, allele->clones, i);
        if (is_misaligned(clone))
            continue;
        int lead =
            (int)KERNEL_CALL(body_mismatches)(&clone->bases, &relative->bases) - clone->mutations;
        for (size_t tier = 0;
             lead >= GENOTYPE.pattern_share * apart && tier < COUNT_OF(GENOTYPE.convergent_tiers);
             tier++)
            with_pattern[tier] +=
                clone->mutations <= GENOTYPE.convergent_tiers[tier] ? clone->weight : 0;
    }
    /* Such clones are some of their gene's, so a gene with hardly any other clone gives fewer. */
    double others = MAX(clones_near(v, allele, changes), relative->weight) + 1;
    double best = -INFINITY, fading = pow(GENOTYPE.convergent_fading, changes - 1.0) * others /
                                      (others + GENOTYPE.convergent_half);
    for (size_t i = 0; i < COUNT_OF(GENOTYPE.convergent_tiers); i++) {
        double due =
            GENOTYPE.convergent_clones[i] * fading +
            share * clones_within(v, relative, changes, changes + GENOTYPE.convergent_tiers[i]);
        best = MAX(best, excess_log_odds(with_pattern[i], due));
    }
    return best;
}

/* If one clone of the allele is far larger than its others, and has just its sequence, that may be
 * the clone's mutated V, which PCR has joined to other junctions in the last quarter of the gene.
 */
static double large_clone_due(const Mixture *v, const MutationModel *model,
                              const MixtureAllele *allele)
{
    double largest = 0, second = 0;
    for (size_t i = 0; i < allele->clones.len; i++) {
        const CloneRead *clone = clone_in(v, allele->clones, i);
        double reads = clone->mutations <= 1 ? clone->read->clone_reads : 0;
        second = MAX(second, MIN(largest, reads));
        largest = MAX(largest, reads);
    }
    return MAX(largest - 2 * second - 1, 0) * model->chimeras / GENOTYPE.detected_chimeras / 4;
}

/* Do a lost and a gained base or two turn one into the other? */
static bool is_slip(const MixtureAllele *one, const MixtureAllele *other)
{
    unsigned first = agrees_until(&one->bases, &other->bases),
             end = agrees_from(&one->bases, &other->bases);
    const char *ours = one->letters + first, *theirs = other->letters + first;
    for (unsigned shift = 1; shift <= GENOTYPE.longest_slip && first + shift < end; shift++)
        if (memcmp(ours, theirs + shift, end - first - shift) == 0 ||
            memcmp(ours + shift, theirs, end - first - shift) == 0)
            return true;
    return false;
}

/* A J gene lies where reads end, and wrong anchors, indels and primers there spoil a share of every
 * gene's reads. Most of those keep one of its two parts. */
static double misread_j_due(const Mixture *j, uint32_t number, uint32_t *source)
{
    const MixtureAllele *allele = &j->alleles.at[number];
    double due = 0, greatest = 0;
    for (uint32_t i = 0; i < j->alleles.len; i++) {
        const MixtureAllele *other = &j->alleles.at[i];
        if (!other->carried || i == number)
            continue;
        uint64_t in_tail =
            word_mismatches(allele->bases.words[BODY_WORDS], other->bases.words[BODY_WORDS]);
        bool near = __builtin_popcountll(in_tail) <= 1 ||
                    KERNEL_CALL(body_mismatches)(&allele->bases, &other->bases) <= 1;
        double its = other->weight * GENOTYPE.misread_j[near];
        *source = its > greatest ? i : *source;
        greatest = MAX(greatest, its);
        due += its;
    }
    return due;
}

double artefact_log_odds(const Mixture *mixture, const MutationModel *model, uint32_t number,
                         uint32_t *source)
{
    const MixtureAllele *allele = &mixture->alleles.at[number];
    bool is_v = mixture->segment == SEGMENT_V;
    double due = is_v               ? crossovers_due(mixture, model, number, source)
                 : is_known(allele) ? 0
                                    : misread_j_due(mixture, number, source);
    due += is_v && !is_known(allele) ? large_clone_due(mixture, model, allele) : 0;
    double log_odds = due > 0 ? excess_log_odds(allele->own, due) : INFINITY;
    for (Route route = 0; is_v && route < N_ROUTES; route++) {
        /* The set has many mosaics of two genes, so crossovers make known alleles suspect too. */
        if (route == BY_CROSSOVER ? model->chimeras < GENOTYPE.many_chimeras : is_known(allele))
            continue;
        unsigned changes;
        uint32_t nearest = nearest_relative(mixture, number, route, &changes);
        if (nearest == NO_ALLELE)
            continue;
        const MixtureAllele *relative = &mixture->alleles.at[nearest];
        double other = against_convergence(mixture, model, allele, relative, changes);
        if (relative->weight > 0 && is_slip(allele, relative))
            other =
                MIN(other, excess_log_odds(allele->own, GENOTYPE.read_slips * relative->weight));
        *source = other < log_odds ? nearest : *source;
        log_odds = MIN(log_odds, other);
    }
    return log_odds;
}

/* The 0-based IMGT column of a position in a known V allele. */
static size_t column_of(const Mixture *v, const MixtureAllele *known, unsigned position)
{
    const PanelAllele *allele = &v->panel->alleles.at[known->known];
    size_t column = 0;
    for (unsigned at = known->start; column + 1 < allele->end; column++)
        if (allele->letters[column] != '.' && at++ >= position)
            break;
    return column;
}

size_t find_primer(const Mixture *v)
{
    unsigned differing = 0, early = 0, columns = GENOTYPE.primer_columns;
    size_t primer_end = 0;
    double due = 0;
    for (size_t i = v->n_known; i < v->alleles.len; i++) {
        const MixtureAllele *allele = &v->alleles.at[i], *known = &v->alleles.at[allele->reference];
        if (!allele->carried)
            continue;
        unsigned start = usual_start(v, allele->clones),
                 last = agrees_from(&allele->bases, &known->bases);
        differing++;
        due += columns / (double)MAX(BODY_END - start, columns);
        if (last > start && last <= start + columns) {
            early++;
            primer_end = MAX(primer_end, column_of(v, known, start) + columns);
        }
    }
    if (early < GENOTYPE.primer_alleles)
        return 0;
    /* In very short reads chance cannot be ruled out, but a primer is still the likelier cause. */
    double chance = gsl_cdf_binomial_Q(early - 1, due / differing, differing);
    return chance < GENOTYPE.primer_chance || early == differing ? primer_end : 0;
}

void report_primer(Str group, size_t end)
{
    if (!end)
        return;
    report_finding("primer_end", group, "%zu", end);
    warning("primer",
            "several genes differ only where the reads start, as under a primer, so those columns "
            "were ignored; for the read filters to ignore them too, give genocall --from %zu",
            end + 1);
}
