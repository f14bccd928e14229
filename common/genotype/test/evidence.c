/* Which of a sample's candidates do the reads bear out? Thresholds play no part. */
#include "genotype/parameters.h"
#include "genotype/test/test.h"
#include "seq/allele.h"

#include <math.h>

uint32_t mixture_number(const SegmentSample *sample, const Mixture *mixture, uint32_t candidate)
{
    const Panel *panel = sample->catalogue->panel;
    uint32_t allele = sample->candidates.at[candidate].allele;
    if (mixture->clones.len == 0 || mixture->segment != sample->segment ||
        allele >= panel->alleles.len)
        return NO_ALLELE;
    return mixture->number_of[panel->alleles.at[allele].letters ? panel->alleles.at[allele].stand_in
                                                                : panel->alleles.at[allele].twin];
}

typedef struct {
    SegmentSample *sample;
    const AlleleSearch *search;
    double *support; /* by candidate: clones that fit it, alone or among others */
    bool *taken;     /* by class: it has an accepted member */
} AlleleWeighing;

/* The candidate's number among the V alleles, if it is judged by the reads' bases. */
static uint32_t by_bases(const AlleleWeighing *weighing, uint32_t candidate)
{
    const SegmentSample *sample = weighing->sample;
    return mostly_aligned(sample) && sample->candidates.at[candidate].n_classes
               ? mixture_number(sample, &weighing->search->v, candidate)
               : NO_ALLELE;
}

static bool are_sisters(const SegmentSample *sample, uint32_t one, uint32_t other)
{
    const Candidate *first = &sample->candidates.at[one], *second = &sample->candidates.at[other];
    return str_equal(first->gene, second->gene) || remnants_alike(sample, one, other) ||
           (sample_letters(sample, one) && sample_letters(sample, other) &&
            panel_distance(sample->catalogue->panel, first->allele, second->allele) <=
                GENOTYPE.confused_mismatches);
}

static void accept(AlleleWeighing *weighing, Candidate *candidate)
{
    candidate->accepted = true;
    for (size_t i = 0; i < candidate->n_classes; i++)
        weighing->taken[candidate->classes[i]] = true;
}

/* The reads have gone to a sequence that the set lacks, or none of them is near the allele. */
static bool is_unshown(const AlleleWeighing *weighing, const Mixture *mixture, uint32_t number)
{
    const MixtureAllele *allele = &mixture->alleles.at[number];
    return allele->displaced ||
           (allele->carried && !is_shown(mixture, &weighing->search->model, allele));
}

static void take_from_mixture(AlleleWeighing *weighing, Candidate *candidate, uint32_t number)
{
    const Mixture *v = &weighing->search->v;
    const MixtureAllele *allele = &v->alleles.at[number];
    candidate->clones = allele->own;
    candidate->log10_odds = allele->log_odds / M_LN10;
    candidate->evidence = allele->evidence;
    if (allele->sister != NO_ALLELE && is_known(&v->alleles.at[allele->sister]))
        candidate->sister =
            weighing->sample->catalogue->labels[v->alleles.at[allele->sister].known].name;
    if (allele->carried || allele->displaced)
        accept(weighing, candidate);
}

/* Adds the clones of a candidate's classes that lack `without`, or with NO_CANDIDATE of those that
 * are not taken, as having `as_target` of one site. Returns how many. */
static double count_calls(const AlleleWeighing *weighing, uint32_t number, uint32_t without,
                          unsigned as_target, CloneCounts counts)
{
    const Candidate *candidate = &weighing->sample->candidates.at[number];
    double all = 0;
    for (const uint32_t *at = candidate->classes; at < candidate->classes + candidate->n_classes;
         at++) {
        const ReadClass *class = &weighing->sample->classes.at[*at];
        if (without == NO_CANDIDATE ? weighing->taken[*at] : class_has(class, without))
            continue;
        all += class->all_clones;
        for (size_t bin = 0; bin < LOAD_BINS; bin++)
            counts[bin][1][as_target] += (float)class->clones[bin];
    }
    return all;
}

/* Where only calls are known, a target differs from its sisters at one site, which wrong calls
 * change too. Empty when zeroed. */
typedef struct {
    CloneCounts counts;
    double clones,
        miscalls; /* the sisters' clones, and those of them that are due to be miscalled */
} SisterCalls;

/* Returns the miscalls that it adds. */
static double add_sister(const AlleleWeighing *weighing, uint32_t sister, uint32_t target,
                         SisterCalls *calls)
{
    const SegmentSample *sample = weighing->sample;
    double clones = count_calls(weighing, sister, target, 0, calls->counts) + 1e-3;
    double miscalls =
        clones * (GENOTYPE.miscalls[sample->segment] + remnants_mimicry(sample, sister, target));
    calls->clones += clones;
    calls->miscalls += miscalls;
    return miscalls;
}

static double log_odds_by_calls(const AlleleWeighing *weighing, SisterCalls *calls)
{
    SiteChange change = {GENOTYPE.miscall_mutability, calls->miscalls / calls->clones};
    Difference difference = {1, {change}, {change}, GENOTYPE.miscall_spread};
    return target_log_odds(&difference, &weighing->search->model.rates, calls->counts);
}

static void judge_by_calls(AlleleWeighing *weighing, uint32_t number)
{
    const SegmentSample *sample = weighing->sample;
    Candidate *candidate = &sample->candidates.at[number];
    SisterCalls calls = {0};
    candidate->clones = count_calls(weighing, number, NO_CANDIDATE, 1, calls.counts);
    candidate->evidence = EVIDENCE_FEW_CLONES;
    if (candidate->clones < GENOTYPE.least_clones)
        return;
    double most = 0;
    for (uint32_t i = 0; i < sample->candidates.len; i++) {
        bool is_sister = sample->candidates.at[i].accepted && are_sisters(sample, i, number);
        double miscalls = is_sister ? add_sister(weighing, i, number, &calls) : 0;
        candidate->sister = miscalls > most ? sample->candidates.at[i].name : candidate->sister;
        most = MAX(most, miscalls);
    }
    double log_odds = most > 0 ? log_odds_by_calls(weighing, &calls) : NAN;
    candidate->log10_odds = log_odds / M_LN10;
    candidate->evidence =
        log_odds < GENOTYPE.refuted_by_calls ? EVIDENCE_SISTER_ERRORS : EVIDENCE_AMBIGUOUS;
    if (log_odds < GENOTYPE.known_bar)
        return;
    if (!remnants_bear_out(sample, number, weighing->taken)) {
        candidate->doubt = DOUBT_CHANCE;
        return;
    }
    candidate->evidence = EVIDENCE_SUPPORTED;
    accept(weighing, candidate);
}

/* Two subjects' novel alleles that differ only in their last bases are two estimates of one. */
static bool are_one_novel(const AlleleWeighing *weighing, uint32_t one, uint32_t other)
{
    const Mixture *v = &weighing->search->v;
    if (one == NO_ALLELE || other == NO_ALLELE)
        return false;
    const MixtureAllele *first = &v->alleles.at[one], *second = &v->alleles.at[other];
    return allele_is_novel(v->panel->alleles.at[first->known].name) &&
           allele_is_novel(v->panel->alleles.at[second->known].name) &&
           memcmp(first->letters, second->letters,
                  MAX(first->end, second->end) - unsure_bases(v)) == 0;
}

/* Are the reads that fit an accepted allele but not its rival more than errors from the rival? */
static bool beats(const AlleleWeighing *weighing, uint32_t number, uint32_t rival)
{
    uint32_t target = by_bases(weighing, number), source = by_bases(weighing, rival);
    if (are_one_novel(weighing, target, source))
        return true;
    SisterCalls calls = {0};
    if (count_calls(weighing, number, rival, 1, calls.counts) < GENOTYPE.least_clones)
        return false;
    if (target == NO_ALLELE || source == NO_ALLELE) {
        add_sister(weighing, rival, number, &calls);
        return log_odds_by_calls(weighing, &calls) >= GENOTYPE.known_bar;
    }
    const Mixture *v = &weighing->search->v;
    const MutationModel *model = &weighing->search->model;
    Contrast contrast;
    return !contrast_of(v, model, source, &v->alleles.at[target], 0, &contrast) ||
           contrast_log_odds(v, model, source, &v->alleles.at[target], &contrast) >=
               GENOTYPE.known_bar;
}

/* Where the reads seldom cover what tells an accepted allele from another, and those that do
 * settle nothing, one of the two is carried but the data cannot say which. */
static void find_confounded(const AlleleWeighing *weighing, uint32_t number)
{
    const SegmentSample *sample = weighing->sample;
    Candidate *candidate = &sample->candidates.at[number];
    double *shared = xcalloc(sample->candidates.len, sizeof *shared);
    for (size_t i = 0; i < candidate->n_classes; i++) {
        const ReadClass *class = &sample->classes.at[candidate->classes[i]];
        for (size_t j = 0; j < class->size; j++)
            shared[class->members[j]] += class->all_clones;
    }
    for (uint32_t i = 0; i < sample->candidates.len; i++) {
        Candidate *other = &sample->candidates.at[i];
        if (!other->accepted && 2 * shared[i] > weighing->support[number] &&
            !beats(weighing, number, i)) {
            other->confounded = candidate->confounded = number;
            other->evidence = candidate->evidence = EVIDENCE_AMBIGUOUS;
        }
    }
    free(shared);
}

/* A lone clone is noise beside a well-read gene or sister; elsewhere it may be all there is. */
static void excuse_if_rare(const AlleleWeighing *weighing, uint32_t number)
{
    const SegmentSample *sample = weighing->sample;
    double clones = 0;
    for (uint32_t i = 0; i < sample->candidates.len; i++)
        if (sample->candidates.at[i].accepted && are_sisters(sample, i, number))
            clones += weighing->support[i];
    if (clones < GENOTYPE.well_read_clones)
        sample->candidates.at[number].evidence = EVIDENCE_TOO_FEW_READS;
}

static bool withhold_if_unshown(const AlleleWeighing *weighing, uint32_t number)
{
    const SegmentSample *sample = weighing->sample;
    const Mixture *mixture =
        sample->segment == SEGMENT_J ? &weighing->search->j : &weighing->search->v;
    uint32_t allele = sample->segment == SEGMENT_J ? mixture_number(sample, mixture, number)
                                                   : by_bases(weighing, number);
    if (allele == NO_ALLELE || !is_unshown(weighing, mixture, allele))
        return false;
    Candidate *candidate = &sample->candidates.at[number];
    candidate->evidence = EVIDENCE_AMBIGUOUS;
    candidate->doubt =
        mixture->alleles.at[allele].displaced ? DOUBT_SHARED_DIFFERENCES : DOUBT_ALL_FAR;
    candidate->log10_odds = NAN;
    return true;
}

typedef struct {
    uint32_t candidate;
    double support;
} Ranked;

static int by_support(const void *left, const void *right)
{
    const Ranked *one = left, *other = right;
    if (one->support != other->support)
        return COMPARE(other->support, one->support);
    return COMPARE(one->candidate, other->candidate);
}

void evidence_weigh(SegmentSample *sample, const AlleleSearch *search)
{
    size_t count = sample->candidates.len;
    Candidate *candidates = sample->candidates.at;
    AlleleWeighing weighing = {sample, search, xcalloc(count, sizeof *weighing.support),
                               xcalloc(sample->classes.len, sizeof *weighing.taken)};
    Ranked *ranks = xcalloc(count, sizeof *ranks);
    for (uint32_t i = 0; i < count; i++) {
        for (size_t j = 0; j < candidates[i].n_classes; j++)
            weighing.support[i] += sample->classes.at[candidates[i].classes[j]].all_clones;
        ranks[i] = (Ranked){i, weighing.support[i]};
    }
    sort_items(ranks, count, sizeof *ranks, by_support);
    for (const Ranked *at = ranks; at < ranks + count; at++) {
        uint32_t number = by_bases(&weighing, at->candidate);
        if (number == NO_ALLELE)
            judge_by_calls(&weighing, at->candidate);
        else
            take_from_mixture(&weighing, &candidates[at->candidate], number);
    }
    for (const Ranked *at = ranks; at < ranks + count; at++)
        if (candidates[at->candidate].accepted && !withhold_if_unshown(&weighing, at->candidate))
            find_confounded(&weighing, at->candidate);
    for (uint32_t i = 0; i < count; i++)
        if (candidates[i].evidence == EVIDENCE_FEW_CLONES)
            excuse_if_rare(&weighing, i);
    free(ranks);
    free(weighing.taken);
    free(weighing.support);
}
