#include "genotype/proposals.h"

#include "base/threads.h"
#include "genotype/evidence.h"
#include "seq/bases.h"

#include <math.h>

enum { CELLS = 8 * V_COLUMNS, MAX_SUBSTITUTIONS = 40 };

static const double MIN_CLONES = 2.5;
static const double SAMPLE_CLONES = 60;  /* of a seed's, enough to show what goes with it */
static const double CONSENSUS = 0.6;     /* share of a seed's reads that a substitution needs */
static const double KEPT = 0.9;          /* share of an allele's reads that keep one of its bases */
static const double MEMBER_SURPRISE = 6; /* ln of the likelihood ratio for its being the allele's */
static const double PAIR_SURPRISE = 10;  /* ln of the likelihood ratio for two going together */
static const double WORTH_LOG10_ODDS = 3; /* against the parent alone */

typedef struct {
    Change changes[MAX_SUBSTITUTIONS];
    size_t count;
    double clones, mutations; /* that have them all; the sum of those clones' other mutations */
} Haplotype;

/* What the search needs of a read, kept small so that one parent's reads stay in the cache. */
typedef struct {
    const Change *changes;
    float weight;
    uint16_t n_changes;
    uint8_t mutations, bin;
} Holder;

/* A substitution is a Change, and so an index into the arrays here. */
typedef struct {
    const Panel *panel;
    const ErrorModel *model;
    uint32_t parent;
    bool has_d;
    Holder *reads;
    Change last_change; /* the first that may not be suggested */
    size_t n_reads;

    double clones[LOAD_BINS], all_clones, all_changes;
    double covering[V_COLUMNS + 1];
    double with[CELLS];         /* clones that have it */
    uint32_t starts[CELLS + 2]; /* of its reads in `holders` */
    uint32_t *holders;

    /* Among the reads in hand: clones with each substitution, and the same with the less mutated
     * reads weighing more, so that a hotspot does not pass for part of an allele. */
    struct {
        float clones, votes;
    } together[CELLS];
    Change touched[CELLS + 1]; /* the substitutions with a tally */
    size_t n_touched;
    Dict tried;
    Arena arena;
    VEC(Haplotype) passed;
} Search;

static void index_reads(Search *search, ReadList reads)
{
    search->n_reads = reads.len;
    search->reads = arena_alloc(&search->arena, reads.len, sizeof *search->reads);
    for (size_t i = 0; i < reads.len; i++) {
        prefetch_read(reads, i);
        prefetch_changes(reads, i);
        const Read *read = reads.at[i];
        Change *changes = arena_alloc(&search->arena, read->n_changes + 1U, sizeof *changes);
        search->reads[i] = (Holder){changes, read->weight, read->n_changes, read->mutations,
                                    (uint8_t)load_bin(read->mutations)};
        search->clones[search->reads[i].bin] += read->weight;
        search->all_clones += read->weight;
        search->all_changes += (double)read->weight * read->n_changes;
        search->covering[read->start] += read->weight;
        search->covering[read->end] -= read->weight;
        for (size_t j = 0; j < read->n_changes; j++) {
            changes[j] = read->changes[j];
            search->with[changes[j]] += read->weight;
            search->starts[changes[j] + 2]++;
        }
    }
    for (size_t column = 0; column < V_COLUMNS; column++)
        search->covering[column + 1] += search->covering[column];
    for (size_t cell = 2; cell < CELLS + 2; cell++)
        search->starts[cell] += search->starts[cell - 1];
    search->holders = xmalloc(search->starts[CELLS + 1], sizeof *search->holders);
    for (uint32_t i = 0; i < search->n_reads; i++)
        for (size_t j = 0; j < search->reads[i].n_changes; j++)
            search->holders[search->starts[search->reads[i].changes[j] + 1]++] = i;
}

static Suggestion suggestion_of(const Search *search, const Haplotype *haplotype)
{
    Suggestion suggestion = {search->parent};
    memcpy(suggestion.letters, search->panel->alleles.at[search->parent].letters, V_COLUMNS);
    for (const Change *at = haplotype->changes; at < haplotype->changes + haplotype->count; at++)
        suggestion.letters[change_column(*at)] = BASE_LETTERS[change_base(*at)];
    return suggestion;
}

static Difference difference_of(const Search *search, const Haplotype *haplotype)
{
    return difference_by(search->model, search->panel, search->parent, haplotype->changes,
                         haplotype->count);
}

/* The chance of one substitution in a read with so many mutations, if the site is rather hotter
 * than predicted. */
static double hot_chance(const Search *search, Change change, double mutations)
{
    Difference difference = difference_by(search->model, search->panel, search->parent, &change, 1);
    double odds[LOAD_BINS];
    confusion_odds(search->model, &difference, 0, difference.count, odds);
    double hot =
        odds[load_bin((unsigned)lround(mutations))] * exp(2 * confusion_spread(&difference));
    return hot / (1 + hot);
}

static bool has_all(const Holder *read, const Change *changes, size_t count)
{
    size_t matched = 0;
    for (size_t i = 0; i < read->n_changes && matched < count; i++)
        matched += read->changes[i] == changes[matched];
    return matched == count;
}

/* A quick test against the parent alone, from the reads that hold `seed`. */
static double log10_odds_of(const Search *search, Haplotype *haplotype, Change seed)
{
    const PanelAllele *parent = &search->panel->alleles.at[search->parent];
    unsigned in_body = 0;
    double covering = search->all_clones, own = 0;
    for (size_t i = 0; i < haplotype->count; i++) {
        unsigned column = change_column(haplotype->changes[i]);
        in_body += column < parent->tail;
        /* The sisters are the reads with the parent's own base. */
        double intact = search->covering[column];
        for (unsigned base = 0; base <= BASE_OTHER; base++)
            intact -= search->with[change_of(column, base)];
        covering = MIN(covering, MAX(intact, 0));
    }
    Contest contest = {.nearest_share = 1};
    double left[LOAD_BINS];
    memcpy(left, search->clones, sizeof left);
    for (uint32_t i = search->starts[seed]; i < search->starts[seed + 1]; i++) {
        const Holder *read = &search->reads[search->holders[i]];
        if (haplotype->count > 1 && !has_all(read, haplotype->changes, haplotype->count))
            continue;
        unsigned others = read->mutations - MIN(in_body, read->mutations);
        contest.own[load_bin(others)] += read->weight;
        haplotype->mutations += (double)read->weight * others;
        left[read->bin] -= read->weight;
        own += read->weight;
    }
    haplotype->clones = own;
    if (own < MIN_CLONES)
        return -INFINITY;
    Difference difference = difference_of(search, haplotype);
    if (difference.count > MAX_SITES)
        return INFINITY;
    double odds[LOAD_BINS];
    confusion_odds(search->model, &difference, 0, difference.count, odds);
    contest.spread = MAX(confusion_spread(&difference), MIN_NOVEL_SPREAD);
    double scale = covering / MAX(search->all_clones - own, 1e-3), errors = 0;
    for (size_t bin = 0; bin < LOAD_BINS; bin++) {
        contest.sisters[bin] = scale * MAX(left[bin], 0) + 1e-3 * contest.own[bin];
        errors += contest.errors[bin] = contest.sisters[bin] * odds[bin];
    }
    /* Most sites are within their noise of the prediction, and need no integral. */
    if (own < 1.3 * errors + 3 * sqrt(errors))
        return -INFINITY;
    return contest_log10_odds(&contest);
}

static void consider(Search *search, Haplotype haplotype, Change seed)
{
    size_t before = search->tried.keys.len;
    Str key = {(const char *)haplotype.changes, haplotype.count * sizeof(Change)};
    if (haplotype.count == 0 || (haplotype.count > 1 && dict_add(&search->tried, key) < before))
        return;
    if (log10_odds_of(search, &haplotype, seed) >= WORTH_LOG10_ODDS)
        vec_push(&search->passed, haplotype);
}

typedef struct {
    double clones, votes, changes, mutations;
} Totals;

static int by_change(const void *left, const void *right)
{
    return COMPARE(*(const Change *)left, *(const Change *)right);
}

/* Keeps, of the touched substitutions, those that enough clones share. */
static void keep_shared(Search *search)
{
    size_t kept = 0;
    for (size_t i = 0; i < search->n_touched; i++) {
        Change change = search->touched[i];
        if (search->together[change].clones >= MIN_CLONES && change_base(change) != BASE_OTHER &&
            change < search->last_change)
            search->touched[kept++] = change;
        else
            search->together[change].clones = search->together[change].votes = 0;
    }
    search->n_touched = kept;
}

/* Tallies the substitutions of the reads that hold `seed` and `partner`, or of an even sample. */
static Totals tally_with(Search *search, Change seed, Change partner)
{
    for (size_t i = 0; i < search->n_touched; i++)
        search->together[search->touched[i]].clones = search->together[search->touched[i]].votes =
            0;
    size_t n_touched = 0;
    Totals totals = {0};
    uint32_t step = partner == seed ? 1 + (uint32_t)(search->with[seed] / SAMPLE_CLONES) : 1;
    for (uint32_t i = search->starts[seed]; i < search->starts[seed + 1]; i += step) {
        const Holder *read = &search->reads[search->holders[i]];
        if (partner != seed && !has_all(read, &partner, 1))
            continue;
        float vote = read->weight / (float)((2 + read->mutations) * (2 + read->mutations));
        for (const Change *at = read->changes; at < read->changes + read->n_changes; at++) {
            search->touched[n_touched] = *at;
            n_touched += search->together[*at].clones == 0;
            search->together[*at].clones += read->weight;
            search->together[*at].votes += vote;
        }
        totals.clones += read->weight;
        totals.votes += vote;
        totals.mutations += (double)read->weight * read->mutations;
        totals.changes += (double)read->weight * read->n_changes;
    }
    search->n_touched = n_touched;
    keep_shared(search);
    return totals;
}

/* Among a few clones, most may share a hotspot's mutation by chance. */
static bool beyond_mutation(const Search *search, Change change, double clones, Totals totals)
{
    double chance = MIN(hot_chance(search, change, totals.mutations / totals.clones), CONSENSUS);
    double with = search->together[change].clones;
    double without = MAX(clones - with, 0);
    return with * log(KEPT / chance) + without * log((1 - KEPT) / (1 - chance)) >= MEMBER_SURPRISE;
}

/* Of the tallied reads. Empty if they differ too much from the parent to be its allele. */
static Haplotype consensus(const Search *search, Change seed, Totals totals)
{
    Haplotype haplotype = {{seed}, 1};
    unsigned tail = search->panel->alleles.at[search->parent].tail;
    double seed_covering = search->covering[change_column(seed)];
    for (const Change *at = search->touched; at < search->touched + search->n_touched; at++) {
        double covering = search->covering[change_column(*at)];
        double covered =
            covering < seed_covering && change_column(*at) < tail ? covering / seed_covering : 1;
        if (*at == seed || search->together[*at].votes < CONSENSUS * covered * totals.votes ||
            !beyond_mutation(search, *at, covered * totals.clones, totals))
            continue;
        if (haplotype.count == MAX_SUBSTITUTIONS)
            return (Haplotype){0};
        haplotype.changes[haplotype.count++] = *at;
    }
    sort_items(haplotype.changes, haplotype.count, sizeof(Change), by_change);
    return haplotype;
}

/* The substitution outside the consensus that goes with the seed most surprisingly, or the seed.
 * A rare allele of several substitutions shows so even where each alone is lost among mutations. */
static Change find_partner(const Search *search, Change seed, Totals totals)
{
    double chance = (totals.changes - totals.clones) / search->all_changes, best = PAIR_SURPRISE;
    Change partner = seed;
    for (const Change *at = search->touched; at < search->touched + search->n_touched; at++) {
        double seen = search->together[*at].clones, due = chance * search->with[*at];
        if (seen < 2 * due + 2 || search->together[*at].votes >= CONSENSUS * totals.votes)
            continue;
        double surprise = seen * log(seen / due) - seen + due;
        if (surprise > best) {
            best = surprise;
            partner = *at;
        }
    }
    return partner;
}

static bool holds_change(const Haplotype *haplotype, Change change)
{
    for (size_t i = 0; i < haplotype->count; i++)
        if (haplotype->changes[i] == change)
            return true;
    return false;
}

/* Is `rare` no more than mutated reads of `common`? Every mutation of a novel allele makes such a
 * haplotype, and if all were suggested they would leave the allele itself no reads. */
static bool is_variant(const Search *search, const Haplotype *rare, const Haplotype *common)
{
    size_t shared = 0;
    for (size_t i = 0; i < rare->count; i++)
        shared += holds_change(common, rare->changes[i]);
    double due = shared ? common->clones : 0;
    for (size_t i = 0; shared && i < rare->count; i++)
        if (!holds_change(common, rare->changes[i]))
            due *= hot_chance(search, rare->changes[i], common->mutations / common->clones);
    /* One that is a single step away can wait until `common` is a parent in its turn. */
    return shared && (rare->count - shared <= 1 || rare->clones < 2 * due + MIN_CLONES + 2);
}

static int commonest_first(const void *left, const void *right)
{
    const Haplotype *one = left, *other = right;
    if (one->clones != other->clones)
        return COMPARE(other->clones, one->clones);
    if (one->count != other->count)
        return COMPARE(other->count, one->count);
    return memcmp(one->changes, other->changes, one->count * sizeof(Change));
}

static void suggest_passed(Search *search, Suggestions *found)
{
    Haplotype *passed = search->passed.at;
    sort_items(passed, search->passed.len, sizeof *passed, commonest_first);
    size_t kept = 0;
    for (size_t i = 0; i < search->passed.len; i++) {
        bool variant = false;
        for (size_t j = 0; j < kept && !variant; j++)
            variant = is_variant(search, &passed[i], &passed[j]);
        if (!variant) {
            passed[kept++] = passed[i];
            vec_push(found, suggestion_of(search, &passed[i]));
        }
    }
    vec_free(&search->passed);
}

static void search_parent(Search *search)
{

    const PanelAllele *parent = &search->panel->alleles.at[search->parent];
    size_t trimmed = search->has_d ? TRIMMED_BEFORE_D : TRIMMED_BEFORE_J;
    size_t end =
        MIN(MAX(parent->sequence.len, parent->tail + trimmed) - trimmed, (size_t)V_COLUMNS);
    search->last_change = change_of((unsigned)end, 0);
    for (Change seed = 0; seed < search->last_change; seed++) {
        if (change_base(seed) >= BASE_OTHER || search->with[seed] < MIN_CLONES)
            continue;
        Totals totals = tally_with(search, seed, seed);
        consider(search, consensus(search, seed, totals), seed);
        Change partner = find_partner(search, seed, totals);
        if (partner == seed)
            continue;
        totals = tally_with(search, seed, partner);
        consider(search, consensus(search, seed, totals), seed);
    }
    free(search->holders);
    dict_free(&search->tried);
}

typedef struct {
    const Panel *panel;
    const ErrorModel *model;
    Read **by_parent;
    size_t *starts;     /* of each allele's reads */
    Suggestions *found; /* by allele */
} Survey;

static void survey_parent(void *context, size_t parent, size_t worker)
{
    (void)worker;
    const Survey *survey = context;
    ReadList reads = {survey->by_parent + survey->starts[parent],
                      survey->starts[parent + 1] - survey->starts[parent]};
    if ((double)reads.len < MIN_CLONES)
        return;
    Search *search = xcalloc(1, sizeof *search);
    search->panel = survey->panel;
    search->model = survey->model;
    search->parent = (uint32_t)parent;
    search->has_d = locus_has_d(reads.at[0]->nearest->locus);

    index_reads(search, reads);
    search_parent(search);
    suggest_passed(search, &survey->found[parent]);
    arena_free(&search->arena);
    free(search);
}

void propose_alleles(const Panel *panel, const ErrorModel *model, ReadList reads, bool in_parallel,
                     Suggestions *suggestions)
{
    size_t n_alleles = panel->alleles.len;
    Survey survey = {panel, model, xmalloc(reads.len, sizeof *reads.at),
                     xcalloc(n_alleles + 2, sizeof(size_t)),
                     xcalloc(n_alleles, sizeof(Suggestions))};
    for (size_t i = 0; i < reads.len; i++)
        survey.starts[reads.at[i]->parent + 2]++;
    for (size_t i = 2; i < n_alleles + 2; i++)
        survey.starts[i] += survey.starts[i - 1];
    for (size_t i = 0; i < reads.len; i++)
        survey.by_parent[survey.starts[reads.at[i]->parent + 1]++] = reads.at[i];
    if (in_parallel)
        parallel_for(n_alleles, survey_parent, &survey);
    for (size_t i = 0; i < n_alleles; i++) {
        if (!in_parallel)
            survey_parent(&survey, i, 0);
        for (size_t j = 0; j < survey.found[i].len; j++)
            vec_push(suggestions, survey.found[i].at[j]);
        vec_free(&survey.found[i]);
    }
    free(survey.by_parent);
    free(survey.starts);
    free(survey.found);
}
