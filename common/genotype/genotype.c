/* The model. A subject's reads fall into clones, which are independent, and each clone is
 * represented by its least mutated read x. With alleles a of usage u(a),
 *
 *     P(x) = sum over a of  u(a)  integral of  G(t)  product over sites s of  P(x_s | a_s, t)  dt.
 *
 * t is the clone's rate of change, with a distribution G that is learnt from the subject. A site
 * takes another base by hypermutation (model/targeting.h), by a read error (model/errors.h), or
 * near the joined end by trimming (model/recombination.h). Its true mutability may differ from the
 * model's, by as much as the subject's other sites do. A sequence that joins two alleles also has
 * the usage that PCR gives such crossovers.
 *
 * An allele is carried if the clones are much likelier with it than without it, which is weighed
 * against each allele that might explain them (mixture/odds.h). The stages, for each subject and
 * locus:
 *
 * 1. reads/    Fit each read to the known V alleles, and find the clones.
 * 2. mixture/  Give each clone to its nearest allele, and learn G and the sites' mutabilities. Drop
 *              each allele that the others explain. Propose sequences that the clones share, and
 *              repeat until none is kept. Then do the same for the J alleles.
 * 3. novel/    novelcall finds where the kept sequences that the set lacks end, and names them.
 *    test/     genocall gives the known ones their verdicts and their shares of the reads. D and J
 *              alleles are weighed by their calls, under the same odds.
 *
 * TIgGER's and PIgLET's methods, in published/, take the place of stage 2. */
#include "genotype/genotype.h"

#include "base/report.h"
#include "base/threads.h"
#include "genotype/parameters.h"
#include "genotype/test/test.h"
#include "seq/allele.h"

#include <inttypes.h>

/* "Fitted" values were chosen on vdjsim's subjects and checked on real ones. "On cells" means on
 * the 10x contigs of one person (Jaffe et al. 2022), with alleles taken from the set, and of six
 * macaques. The rest are round figures for the reason given. */
const GenotypeParameters GENOTYPE = {
    .known_bar = 2.3,         /* nats; about one known allele in ten is carried */
    .novel_bar = 10.4,        /* nats; and one possible substitution in 30,000 */
    .bar_per_site = 3,        /* nats more for each further substitution; fitted */
    .rival_bar = 4.5,         /* nats for a second novel allele, with a base of the set; on cells */
    .rival_ratio = 3,         /* times its clones, that the first may have; assumed */
    .refuted = -1.1,          /* nats; odds of 1 to 3 */
    .refuted_by_calls = -1.6, /* nats; 1 to 5, as wrong calls are predicted less well */
    .usage_mean = -0.9,       /* of ln(an allele's clones / its commoner sister's) */
    .usage_deviation = 1.8,   /* of the same; wide enough for 1 to 100 */
    .least_clones = 1.5,      /* two, of which one may be shared with another allele */
    .well_read_clones = 10,   /* of a gene; with fewer, its second allele is easily missed */
    .known_misfit_p = 1e-4, /* p value that no clone is nearer its allele; for hundreds of tests */
    .novel_misfit_p = 0.01, /* the same for a novel allele; a true one in a hundred is lost */
    .misfit_clones = 30,    /* the most that count towards that p value; on cells */
    .misfit_power = 4,      /* of the clones' share on novel alleles, a higher p; assumed */
    .sister_margin = 3,     /* sites beyond the nearest, up to which an allele may explain it */
    .confused_mismatches = 2, /* between alleles of different genes that calls confuse */
    .doubting_clones = 3,     /* that put a known allele in doubt by agreeing on another */

    .prior_mutations = 4,       /* by which a context's factor is shrunk towards 1; fitted */
    .unlearnt_mutability = 0.4, /* added where that prior is all there is; fitted */
    .least_site_factor = 0.5,   /* of a site's mutability over its 5-mer's; fitted */
    .prior_spread = 0.45,       /* logistic scale of ln(true / predicted); real reads: 0.35 */
    .prior_changes = 100,       /* the weight of that, in changes that are each due once */
    .widest_deviation = 3.5,    /* of a normal prior on the same, which bounds it; fitted */
    .unlearnt_spread = 0.35,    /* the least where few clones or trimming tell: real reads' */
    .surprise = 4, /* times (due + 1) changes at a site, which Poisson noise does not give */

    .joint_mimicry = {0.6, 0.3},      /* chance of a given base after trimming: a J's, or added */
    .miscalls = {0.005, 0.01, 0.005}, /* odds of a sister's call, in unmutated V, D, J; fitted */
    .miscall_mutability = 0.5,        /* of the site that tells them apart; fitted */
    .miscall_spread = 0.45,           /* logistic scale of those odds; fitted */

    .prior_chimeras = 0.003,  /* share of molecules, as in single cells, where none is seen */
    .prior_molecules = 20,    /* the weight of that */
    .detected_chimeras = 0.5, /* share that differs enough from both templates to be seen */
    .many_chimeras = 0.03, /* share from which known alleles are suspect; single cells have less */

    .convergent_share = 0.007, /* of a gene's mutated clones; up to 9% in real memory cells */
    .mutated_crossovers = 0.1, /* more of the same, over the rate of chimeras; fitted on a run */
    .convergent_tiers = {0, 3, 999},          /* other mutations: none, a few read errors, or any */
    .convergent_clones = {0.005, 0.07, 0.35}, /* due in each tier, however small the gene */
    .convergent_fading = 0.88, /* of those, with each further change; both fitted on cells */
    .convergent_half = 3,   /* other clones of the gene, at which half of those are due; fitted */
    .pattern_share = 0.75,  /* of an allele's changes, that a clone needs to count for it */
    .hot_spot_share = 0.1,  /* of clones with a hot spot's commonest change, at 5% mutation */
    .somatic_indels = 0.03, /* of mutated clones, for each sign; 2 to 6% of memory cells have one */
    .misread_j = {0.0005, 0.01}, /* of a J's clones, to a far or near J; up to 7% in 454 reads */
    .read_slips = 0.01,          /* clones with one lost and one gained base, as in 454 reads */
    .crossover_changes = 3,      /* from both templates; mutation often gives fewer */
    .longest_slip = 2,           /* bases, in a homopolymer */
    .realign_ratio = 4,          /* a novel allele's reads for each flagged as a chimera; assumed */
    .indel_companions = 8,       /* substitutions that the clones with a somatic indel may share */
    .family_mismatches = 18,     /* in the 108 bases before the Cys, between genes of one family */

    .seed_score = 3,    /* nats for a base to be followed up; saves time */
    .tail_lead = 1.4,   /* times the known base's votes, to replace it; fitted */
    .refit_below = 0.9, /* of the mean rate: new alleles explain enough to learn the sites again */

    .trimming_clones = 60,  /* the weight of the mean trimming in a gene's; on cells, 30 to 100 */
    .end_margin = 3,        /* nats to change a tail; on cells, 2 to 4 */
    .unsure_bases = {5, 2}, /* at a joined end, without and with D genes: usually trimmed */
    .trimmed_bases = 11,    /* trimming seldom goes deeper */

    .primer_columns = 27,  /* a long V primer */
    .primer_alleles = 3,   /* that differ only there */
    .primer_remnant = 4,   /* bases that readtrim may leave of one */
    .primer_chance = 0.02, /* that as many real alleles would */

    .remnant_score = 11,        /* matching bases that show a D allele, as in IgScout's 11-mers */
    .remnant_margin = 4,        /* bases more than an accepted allele; one mutation gives 3 */
    .extended_share = 1.0 / 30, /* of an accepted allele's remnants that added bases take so far */
    .remnant_chance = 1e-4,     /* of as many telling junctions; for dozens of D alleles */

    .cluster_step = 16,   /* mismatches up to which a read is set against its call's relatives */
    .kin_step = 4,        /* mismatches that hypermutation may bridge within a clone */
    .sampled_clones = 24, /* of one allele and bin of mutations, in genocall; saves time */
    .j_clones = {1000, 8000},   /* for a dozen J genes, in genocall and novelcall; saves time */
    .named_substitutions = 8,   /* most in a name, which stays under 70 characters */
    .namesake_agreement = 0.7}; /* see allele_agreement() */

enum { MAX_NAMES_LISTED = 8 };

typedef struct {
    const Repertoire *repertoire;
    Judging judging;
    Catalogue catalogue;
    Genotype *genotypes;
} Genotyping;

/* One group's reads of one locus. */
typedef struct {
    const Genotyping *genotyping;
    SegmentSample samples[N_SEGMENTS];
    AlleleSearch search;
} LocusCall;

static bool weighs_evidence(const GenotypeRules *rules)
{
    return rules->method == METHOD_THRESHOLD && !rules->published;
}

static void weigh_segment(void *context, size_t segment, size_t worker)
{
    (void)worker;
    LocusCall *call = context;
    const GenotypeRules *rules = call->genotyping->judging.rules;
    SegmentSample *sample = &call->samples[segment];
    if (weighs_evidence(rules)) {
        evidence_weigh(sample, &call->search);
        share_by_likelihood(sample, &call->search);
    } else if (rules->method == METHOD_THRESHOLD) {
        share_as_published(sample, 0, (uint32_t)sample->candidates.len);
    }
}

static void call_locus(const Genotyping *genotyping, const ReadGroup *group, Locus locus,
                       ReadStore *store, Genotype *genotype)
{
    LocusCall call = {genotyping};
    Catalogue catalogue = genotyping->catalogue;
    unsigned segments = 0;
    for (size_t i = 0; i < N_SEGMENTS; i++)
        segments |= (group->loci[i] >> locus & 1) << i & genotyping->judging.rules->segments;
    if (!segments)
        return;
    if (weighs_evidence(genotyping->judging.rules) && group->aligned[locus]) {
        SearchSettings settings = {
            false, segments >> SEGMENT_J & 1, GENOTYPE.doubting_clones,
            (double)group->chimeras / (double)(group->chimeras + group->reads.len), store};
        call.search = search_alleles(catalogue.panel, group->reads, locus, &settings);
        genotype->fits[locus] = search_fit(&call.search);
    }
    genotype->primer_end = MAX(genotype->primer_end, call.search.primer_end);
    catalogue.n_sets += store->sets.len;
    samples_take(&catalogue, group->reads, locus, segments, call.samples);
    parallel_for(N_SEGMENTS, weigh_segment, &call);
    for (size_t i = 0; i < N_SEGMENTS; i++) {
        verdicts_add(&genotyping->judging, &call.samples[i], locus, genotype);
        segment_sample_free(&call.samples[i]);
    }
    search_free(&call.search);
}

static void call_group(void *context, size_t item, size_t worker)
{
    (void)worker;
    const Genotyping *genotyping = context;
    const ReadGroup *group = &genotyping->repertoire->groups.at[item];
    genotyping->genotypes[item].key = group->key;
    ReadStore store = {(uint32_t)genotyping->catalogue.n_sets};
    for (Locus locus = 0; locus <= LOCUS_ANY; locus++)
        call_locus(genotyping, group, locus, &store, &genotyping->genotypes[item]);
    store_free(&store);
}

static bool has_verdict(const Genotype *genotype)
{
    for (size_t i = 0; i < genotype->verdicts.len; i++) {
        const AlleleVerdict *verdict = &genotype->verdicts.at[i];
        if (verdict->evidence != EVIDENCE_TOO_FEW_READS && verdict->count > 0)
            return true;
    }
    return false;
}

/* Counts the genes that have an undecided allele and no carried one, and lists the first. */
static size_t list_open_genes(const Genotype *genotype, Buf *names)
{
    Dict genes = {0};
    unsigned *seen = xcalloc(genotype->verdicts.len, sizeof *seen);
    for (size_t i = 0; i < genotype->verdicts.len; i++) {
        const AlleleVerdict *verdict = &genotype->verdicts.at[i];
        seen[dict_add(&genes, allele_gene(verdict->name))] |= 1U << verdict->carried;
    }
    size_t open = 0;
    for (size_t i = 0; i < genes.keys.len; i++)
        if (seen[i] & 1U << CARRIED_UNKNOWN && !(seen[i] & 1U << CARRIED_YES) &&
            open++ < MAX_NAMES_LISTED)
            buf_printf(names, " " STR_FORMAT, STR_ARGS(genes.keys.at[i]));
    free(seen);
    dict_free(&genes);
    return open;
}

static void report_open_genes(const Genotype *genotypes, size_t count)
{
    Buf names = {0};
    size_t open = 0, groups = 0;
    for (size_t i = 0; i < count; i++) {
        open = list_open_genes(&genotypes[i], &names);
        groups += open > 0;
    }
    if (groups && count == 1)
        warning("undecided_genes",
                "the data cannot tell the alleles of %zu gene%s, left undecided:%s%s", open,
                open == 1 ? "" : "s", buf_cstring(&names), open > MAX_NAMES_LISTED ? " ..." : "");
    else if (groups)
        warning("undecided_genes",
                "in %zu of %zu groups the data cannot tell some genes' alleles, left undecided",
                groups, count);
    buf_free(&names);
}

/* Returns the number of alleles that their reads do not show. */
static size_t report_verdicts(const Genotype *genotype)
{
    size_t with[CARRIED_YES + 1] = {0}, unshown = 0;
    for (size_t i = 0; i < genotype->verdicts.len; i++) {
        const AlleleVerdict *verdict = &genotype->verdicts.at[i];
        with[verdict->carried]++;
        unshown +=
            verdict->carried == CARRIED_UNKNOWN && verdict->doubt >= DOUBT_SHARED_DIFFERENCES;
    }
    report_count("alleles_carried", genotype->key, with[CARRIED_YES]);
    report_count("alleles_undecided", genotype->key, with[CARRIED_UNKNOWN]);
    report_count("alleles_not_shown", genotype->key, unshown);
    return unshown;
}

static void report_shortfalls(const Genotype *genotypes, size_t count, const GenotypeRules *rules)
{
    size_t without = 0, unshown = 0;
    double deepest = 0;
    for (size_t i = 0; i < count; i++) {
        report_fits(genotypes[i].fits, genotypes[i].key);
        report_primer(genotypes[i].key, genotypes[i].primer_end);
        unshown += report_verdicts(&genotypes[i]);
        without += !has_verdict(&genotypes[i]);
        for (size_t j = 0; j < genotypes[i].verdicts.len; j++)
            deepest = MAX(deepest, genotypes[i].verdicts.at[j].depth);
    }
    if (count && without == count && deepest < (double)rules->min_reads)
        fail_too_few("too few reads for a genotype: %.0f usable, where --min-reads is %" PRId64
                     "; give more, or keep the mutated ones with --reads all",
                     deepest, rules->min_reads);
    if (count && without == count)
        fail_too_few(
            "too few clones for a genotype: no allele is seen in two; give a more diverse sample");
    if (unshown)
        warning("germline_misfit",
                "the reads of %zu allele%s do not show them, so their in_genotype is empty; the "
                "germline set lacks the subject's own, which novelcall finds",
                unshown, unshown == 1 ? "" : "s");
    if (without)
        warning("too_few_groups",
                "%zu of %zu groups have too few reads or clones for a genotype; their in_genotype "
                "is empty",
                without, count);
    report_open_genes(genotypes, count);
}

/* Spares the work on thousands of groups that are too small, as when -b names the wrong column. */
static void check_groups(const Repertoire *repertoire, const GenotypeRules *rules)
{
    size_t count = repertoire->groups.len, largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = MAX(largest, repertoire->groups.at[i].reads.len);
    if (count > 1 && largest < (size_t)rules->min_reads)
        fail_too_few("too few reads for a genotype: the largest of %zu groups has %zu, where "
                     "--min-reads is %" PRId64 "; check --by",
                     count, largest, rules->min_reads);
}

Genotype *genotypes_call(const Repertoire *repertoire, const GenotypeRules *rules)
{
    check_groups(repertoire, rules);
    Catalogue catalogue =
        catalogue_new(repertoire->panel, &repertoire->names, repertoire->sets.keys.len,
                      rules->method != METHOD_THRESHOLD);
    double *thresholds = catalogue_thresholds(&catalogue, &rules->thresholds, rules->threshold);
    Genotyping genotyping = {repertoire,
                             {rules, thresholds, repertoire->clones_told},
                             catalogue,
                             xcalloc(repertoire->groups.len, sizeof *genotyping.genotypes)};
    parallel_for(repertoire->groups.len, call_group, &genotyping);
    free(catalogue.labels);
    free(thresholds);
    report_shortfalls(genotyping.genotypes, repertoire->groups.len, rules);
    return genotyping.genotypes;
}

void genotypes_free(Genotype *genotypes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        vec_free(&genotypes[i].verdicts);
        arena_free(&genotypes[i].text);
    }
    free(genotypes);
}
