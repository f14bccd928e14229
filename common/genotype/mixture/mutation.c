#include "genotype/mixture/mutation.h"

#include "base/dict.h"
#include "base/threads.h"
#include "genotype/parameters.h"
#include "model/errors.h"
#include "model/recombination.h"
#include "model/targeting.h"
#include "seq/codons.h"

#include <math.h>

enum { MAX_LEARNT_CLONES = 1000 };

void base_counts_add(BaseCounts *counts, const PackedBases *read, const PackedBases *allele,
                     float change, float weight)
{
    counts->all += weight;
    for (unsigned i = 0; i < BODY_WORDS; i++) {
        PackedWord ours = read->words[i], theirs = allele->words[i];
        uint64_t changed = word_mismatches(ours, theirs) | (ours.known & ~theirs.known);
        for (; changed; changed &= changed - 1) {
            unsigned bit = (unsigned)__builtin_ctzll(changed);
            counts->changed[64 * i + bit][word_base(ours, bit)] += change;
        }
        for (uint64_t unread = theirs.known & ~ours.known; unread; unread &= unread - 1)
            counts->unread[64 * i + (unsigned)__builtin_ctzll(unread)] += weight;
    }
}

/* Mutations to each base. The expected ones are by the shared model alone. */
typedef struct {
    float seen[BASE_OTHER], due[BASE_OTHER];
} Mutations;

typedef struct {
    uint32_t fivemer, ninemer; /* the latter is its bases, until learnt_context() numbers it */
} Context;

typedef struct {
    Context contexts[BODY_END];
    Mutations at[BODY_END];
    float changed[BODY_END][BASE_OTHER]; /* clones */
} AlleleSites;

struct LearntSites {
    Mutations by_fivemer[TARGETING_CONTEXTS];
    Dict ninemers;
    VEC(Mutations) by_ninemer; /* one more than those, for any other */
    size_t n_alleles;
    AlleleSites *alleles[]; /* NULL for one that nothing was learnt from */
};

/* `forward` is -1 for a J gene, which lies backwards. */
static Context context_at(const MixtureAllele *allele, unsigned position, int forward)
{
    uint32_t fivemer = 0, ninemer = 0;
    for (int offset = -4; offset <= 4; offset++) {
        unsigned at = position + (unsigned)(forward * offset);
        unsigned code = at < PACKED_BASES ? base_code(allele->letters[at]) : BASE_OTHER;
        ninemer = 8 * ninemer + code;
        fivemer = abs(offset) <= 2 ? 5 * fivemer + code : fivemer;
    }
    return (Context){fivemer, ninemer};
}

static Str ninemer_key(const Context *context)
{
    return (Str){(const char *)&context->ninemer, sizeof context->ninemer};
}

static Context learnt_context(const struct LearntSites *learnt, Context context)
{
    context.ninemer = MIN(dict_find(&learnt->ninemers, ninemer_key(&context)),
                          (uint32_t)learnt->ninemers.keys.len);
    return context;
}

/* The mutations at the other sites with a site's 5-mer and 9-mer. */
typedef struct {
    float seen5, due5, seen9, due9;
} Elsewhere;

/* `own` are left out: the sites of the allele that had these clones when the model was fitted. */
static inline Elsewhere elsewhere(const struct LearntSites *learnt, Context context,
                                  const AlleleSites *own, unsigned at, unsigned base)
{
    const Mutations *five = &learnt->by_fivemer[context.fivemer];
    const Mutations *nine = &learnt->by_ninemer.at[context.ninemer];
    Elsewhere sums = {five->seen[base], five->due[base], nine->seen[base], nine->due[base]};
    if (own && own->contexts[at].fivemer == context.fivemer) {
        sums.seen5 -= own->at[at].seen[base];
        sums.due5 -= own->at[at].due[base];
    }
    if (own && own->contexts[at].ninemer == context.ninemer) {
        sums.seen9 -= own->at[at].seen[base];
        sums.due9 -= own->at[at].due[base];
    }
    return sums;
}

/* Each factor is shrunk towards 1. */
static inline float fivemer_factor(Elsewhere sums)
{
    float prior = (float)GENOTYPE.prior_mutations;
    return (sums.seen5 + prior) / (sums.due5 + prior);
}

static inline float learnt_factor(Elsewhere sums)
{
    float prior = (float)GENOTYPE.prior_mutations, factor = fivemer_factor(sums);
    float in_relatives = (sums.seen9 + prior) / (factor * sums.due9 + prior);
    /* A related gene's site also looks cold if a sister allele takes the clones that changed. */
    return factor * MAX(in_relatives, (float)GENOTYPE.least_site_factor);
}

/* The weight that the shared model keeps in a 5-mer, which the other sites may seldom have. */
static inline float unlearnt_share(Elsewhere sums)
{
    float prior = (float)GENOTYPE.prior_mutations;
    return prior / (prior + MAX(sums.due5, 0));
}

double trimming_odds(Locus locus, size_t segment, unsigned depth)
{
    char letter = SEGMENT_LETTERS[segment];
    double just_here = trimming_probability(letter, (int)depth + 1);
    double spared = 1 - trimming_reaches(letter, (int)depth);
    return GENOTYPE.joint_mimicry[locus_has_d(locus)] * just_here / spared;
}

SiteChange site_change(const MutationModel *model, const Mixture *mixture,
                       const MixtureAllele *allele, unsigned position, unsigned base)
{
    const struct LearntSites *learnt = model->learnt;
    bool is_v = mixture->segment == SEGMENT_V;
    const AlleleSites *own = is_v && allele->origin < learnt->n_alleles && position < BODY_END
                                 ? learnt->alleles[allele->origin]
                                 : NULL;
    Context context = learnt_context(learnt, context_at(allele, position, is_v ? 1 : -1));
    const Targeting *usual = &targeting_table(mixture->locus)[context.fivemer];
    SiteChange change = {0};
    float factors[BASE_OTHER];
    for (unsigned other = 0; other < BASE_OTHER; other++) {
        factors[other] = learnt_factor(elsewhere(learnt, context, own, position, other));
        change.to_any += usual->rate[other] * factors[other];
    }
    /* A 5-mer is not taken for a cold spot on the shared model's word alone. */
    change.mutability = usual->rate[base] * factors[base] +
                        GENOTYPE.unlearnt_mutability *
                            sqrtf(unlearnt_share(elsewhere(learnt, context, own, position, base)));
    if (position >= BODY_END)
        change.otherwise =
            trimming_odds(mixture->locus, mixture->segment, allele->end - 1 - position);
    return change;
}

/* The clones by their mutations. Returns the mean number of bases that they cover. */
static double count_loads(const Mixture *v, double clones[MAX_LOAD + 1])
{
    double all = 1e-9, bases = 0;
    for (size_t i = 0; i < v->clones.len; i++) {
        const CloneRead *clone = &v->clones.at[i];
        clones[MIN(clone->mutations, (unsigned)MAX_LOAD)] += clone->weight;
        all += clone->weight;
        bases += (BODY_END - packed_start(&clone->bases)) * (double)clone->weight;
    }
    return MAX(bases / all, 1);
}

static double rate_of_loads(const double *clones, double length)
{
    double all = 1e-9, mutations = 0;
    for (size_t load = 0; load <= MAX_LOAD; load++) {
        all += clones[load];
        mutations += (double)load * clones[load];
    }
    return mutations / all / length;
}

double mean_rate(const Mixture *v)
{
    double clones[MAX_LOAD + 1] = {0}, length = count_loads(v, clones);
    return rate_of_loads(clones, length);
}

static void fit_rates(MutationModel *model, const Mixture *v)
{
    double clones[MAX_LOAD + 1] = {0}, length = count_loads(v, clones), all = 1e-9;
    expected_loads(clones, model->rates.given);
    for (size_t load = 0; load <= MAX_LOAD; load++) {
        model->rates.given[load] /= length;
        model->fewer[load] = all;
        all += clones[load];
    }
    for (size_t load = 0; load <= MAX_LOAD; load++)
        model->fewer[load] /= all;
    model->rates.mean = rate_of_loads(clones, length);
}

/* A change is a surprise if it is seen far more often than is due. Changes are counted by their
 * due, in steps of 1 / STEPS; the last bin holds all greater ones. */
enum { STEPS = 4, DUE_BINS = 40 };

typedef struct {
    unsigned changes[DUE_BINS], surprises;
} Surprises;

typedef struct {
    const Mixture *mixture;
    struct LearntSites *learnt;
    Surprises *surprises; /* by allele */
} Learning;

/* Cells with such a change die, so its rarity says nothing of its 5-mer. */
static bool makes_stop(const MixtureAllele *allele, unsigned position, unsigned base)
{
    unsigned in_codon = (position + 3 - BODY_END % 3) % 3;
    if (position < in_codon ||
        (in_codon ? allele->letters[position - in_codon] : BASE_LETTERS[base]) != 'T')
        return false;
    char codon[3];
    memcpy(codon, allele->letters + position - in_codon, sizeof codon);
    codon[in_codon] = BASE_LETTERS[base];
    return translate_codon(codon) == '*';
}

static void count_sites(void *context, size_t number, size_t worker)
{
    (void)worker;
    const Learning *learning = context;
    const Mixture *mixture = learning->mixture;
    MixtureAllele *allele = &mixture->alleles.at[number];
    allele->origin = allele->clones.len ? (uint32_t)number : NO_ALLELE;
    if (allele->origin == NO_ALLELE)
        return;
    BaseCounts counts = {0};
    float clones = 0;
    for (size_t i = 0; i < MIN(allele->clones.len, (size_t)MAX_LEARNT_CLONES); i++) {
        const CloneRead *clone = clone_in(mixture, allele->clones, i);
        unsigned length = BODY_END - packed_start(&clone->bases);
        if (clone->mutations == 0 || is_misaligned(clone))
            continue;
        float rate = (float)clone->mutations / (float)length;
        base_counts_add(&counts, &clone->bases, &allele->bases, 1, rate);
        clones++;
    }
    AlleleSites *sites = learning->learnt->alleles[number] = xcalloc(1, sizeof *sites);
    const Targeting *table = targeting_table(mixture->locus);
    for (unsigned at = allele->start; at < BODY_END; at++) {
        sites->contexts[at] = context_at(allele, at, 1);
        float exposure = MAX(counts.all - counts.unread[at], 0), *changed = counts.changed[at];
        /* A site that has changed cannot change again, so a share x of changed clones stands for
         * -ln(1 - x) hits in each. This is the Pade approximation of their ratio. */
        float share = (changed[0] + changed[1] + changed[2] + changed[3]) / (clones + 2);
        float hits_per_change = (6 - share) / (6 - 4 * share);
        for (unsigned base = 0; base < BASE_OTHER; base++) {
            if (makes_stop(allele, at, base))
                continue;
            sites->at[at].due[base] = exposure * table[sites->contexts[at].fivemer].rate[base];
            sites->changed[at][base] = changed[base];
            sites->at[at].seen[base] = changed[base] * hits_per_change;
        }
    }
}

static void add_mutations(Mutations *sum, const Mutations *more)
{
    for (unsigned base = 0; base < BASE_OTHER; base++) {
        sum->seen[base] += more->seen[base];
        sum->due[base] += more->due[base];
    }
}

static void sum_contexts(struct LearntSites *learnt)
{
    vec_push(&learnt->by_ninemer, (Mutations){0});
    for (size_t i = 0; i < learnt->n_alleles; i++)
        for (unsigned at = 0; learnt->alleles[i] && at < BODY_END; at++) {
            Context *context = &learnt->alleles[i]->contexts[at];
            context->ninemer = dict_add(&learnt->ninemers, ninemer_key(context));
            if (learnt->by_ninemer.len == learnt->ninemers.keys.len)
                vec_push(&learnt->by_ninemer, (Mutations){0});
            add_mutations(&learnt->by_fivemer[context->fivemer], &learnt->alleles[i]->at[at]);
            add_mutations(&learnt->by_ninemer.at[context->ninemer], &learnt->alleles[i]->at[at]);
        }
}

static void count_surprises(void *context, size_t number, size_t worker)
{
    (void)worker;
    const Learning *learning = context;
    const AlleleSites *sites = learning->learnt->alleles[number];
    Surprises *found = &learning->surprises[number];
    for (unsigned at = 0; sites && at < BODY_END; at++) {
        for (unsigned base = 0; base < BASE_OTHER; base++) {
            Elsewhere sums = elsewhere(learning->learnt, sites->contexts[at], sites, at, base);
            float due = sites->at[at].due[base] * learnt_factor(sums);
            size_t bin = (size_t)MIN(STEPS * due, DUE_BINS - 1);
            found->changes[bin]++;
            found->surprises +=
                bin > 0 && sites->changed[at][base] >= GENOTYPE.surprise * (due + 1);
        }
    }
}

static double surprise_chance(double due, double spread)
{
    return 1 / (1 + pow(GENOTYPE.surprise * (due + 1) / due, 1 / spread));
}

/* The spread that gives as many surprises as were seen, by bisection. It is the upper tail that
 * passes for alleles, so that is what is fitted. */
static double fit_spread(const Surprises *by_allele, size_t count)
{
    double changes[DUE_BINS] = {[STEPS] = GENOTYPE.prior_changes};
    double seen = GENOTYPE.prior_changes * surprise_chance(1, GENOTYPE.prior_spread);
    for (size_t i = 0; i < count; i++) {
        seen += by_allele[i].surprises;
        for (size_t bin = 1; bin < DUE_BINS; bin++)
            changes[bin] += by_allele[i].changes[bin];
    }
    double low = 0, high = 1;
    while (high - low > 0.01) {
        double spread = (low + high) / 2, due = 0;
        for (size_t bin = 1; bin < DUE_BINS; bin++)
            due += changes[bin] * surprise_chance(((double)bin + 0.5) / STEPS, spread);
        *(due < seen ? &low : &high) = spread;
    }
    return high;
}

void mutation_model_fit(MutationModel *model, const Mixture *v)
{
    mutation_model_free(model);
    fit_rates(model, v);
    size_t count = v->alleles.len;
    struct LearntSites *learnt = model->learnt =
        xcalloc(1, sizeof *learnt + count * sizeof(AlleleSites *));
    learnt->n_alleles = count;
    Learning learning = {v, learnt, xcalloc(count, sizeof *learning.surprises)};
    parallel_for(count, count_sites, &learning);
    sum_contexts(learnt);
    parallel_for(count, count_surprises, &learning);
    model->spread = fit_spread(learning.surprises, count);
    free(learning.surprises);
}

void mutation_model_free(MutationModel *model)
{
    if (!model->learnt)
        return;
    for (size_t i = 0; i < model->learnt->n_alleles; i++)
        free(model->learnt->alleles[i]);
    dict_free(&model->learnt->ninemers);
    vec_free(&model->learnt->by_ninemer);
    free(model->learnt);
    model->learnt = NULL;
}
