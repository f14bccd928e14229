/* Tests between groups; see groups.h. */
#include "selection/pooled/groups.h"

#include "base/threads.h"
#include "io/table/writers.h"
#include "selection/baseline/baseline.h"
#include "selection/pooled/pooled.h"
#include "stats/fdr.h"

enum { MAX_PAIRS = 20000000, TESTS_PER_BATCH = 64, ROWS_PER_BATCH = 4096 };

typedef struct {
    uint32_t first, second; /* among the groups */
    Comparison result;
} GroupPair;

typedef struct {
    PairRules rules;
    const SelectionGroup *groups;
    size_t n_groups;
    GroupFit *fits; /* by group */
    VEC(GroupPair) pairs;
    double *pvalues, *fdr; /* by pair */
} PairTests;

static Str name_in_stratum(const SelectionGroup *group)
{
    return str_slice(group->key, group_stratum(group).len, group->key.len - 1);
}

/* The end of the stratum whose first group is `start`. */
static uint32_t stratum_end(const PairTests *tests, uint32_t start)
{
    uint32_t end = start + 1;
    while (end < tests->n_groups &&
           str_equal(group_stratum(&tests->groups[end]), group_stratum(&tests->groups[start])))
        end++;
    return end;
}

/* Too many are still sound input, so a study goes on, as it does with too few groups. */
static size_t count_all_pairs(const PairTests *tests)
{
    uint64_t pairs = 0;
    for (uint32_t start = 0, end = 0; start < tests->n_groups; start = end) {
        end = stratum_end(tests, start);
        pairs += (uint64_t)(end - start) * (end - start - 1) / 2;
    }
    if (pairs > MAX_PAIRS)
        fail_too_few("over %d pairs of groups; compare fewer, or use --control or --within",
                     MAX_PAIRS);
    return pairs;
}

static void pair_with_control(PairTests *tests, uint32_t start, uint32_t end)
{
    uint32_t control = start;
    while (control < end && !str_is(name_in_stratum(&tests->groups[control]), tests->rules.control))
        control++;
    for (uint32_t first = start; control < end && first < end; first++)
        if (first != control)
            vec_push(&tests->pairs, (GroupPair){first, control});
}

static void pair_all(PairTests *tests, uint32_t start, uint32_t end)
{
    for (uint32_t first = start; first < end; first++)
        for (uint32_t second = first + 1; second < end; second++)
            vec_push(&tests->pairs, (GroupPair){first, second});
}

static void pairs_list(PairTests *tests)
{
    const char *control = tests->rules.control;
    size_t count = tests->n_groups, unpaired = 0;
    tests->pairs.cap = control ? count : count_all_pairs(tests);
    tests->pairs.at = xmalloc_aligned(tests->pairs.cap, sizeof(GroupPair));
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        end = stratum_end(tests, start);
        size_t before = tests->pairs.len;
        (control ? pair_with_control : pair_all)(tests, start, end);
        unpaired += tests->pairs.len == before ? end - start : 0;
    }
    if (count && tests->pairs.len == 0 && control)
        fail("no group is called %s, or it is alone in its region; check --control", control);
    if (count && tests->pairs.len == 0)
        fail_too_few("%s has one value in each region, so there is nothing to compare",
                     tests->rules.by);
    if (unpaired)
        notice("groups left out, with no %s in their region and stratum: %zu",
               control ? "control" : "other group", unpaired);
}

static Comparison compare_pair(const PairTests *tests, const GroupPair *pair)
{
    const SelectionGroup *first = &tests->groups[pair->first],
                         *second = &tests->groups[pair->second];
    if (first->n_subjects == 0 || second->n_subjects == 0) {
        tally("a group has no sequence with an estimate");
        return (Comparison){NAN, NAN};
    }
    if (!tests->rules.baseline)
        return pooled_compare(&tests->fits[pair->first], &tests->fits[pair->second]);
    ZeroTail tail;
    Distribution difference = baseline_distribution(first, second, tests->rules.equal, &tail);
    Comparison result = {difference.mean, fmin(M_LN2 + tail.log_mass, 0)};
    distribution_free(&difference);
    return result;
}

static void compare_batch(void *context, size_t batch, size_t worker)
{
    (void)worker;
    const PairTests *tests = context;
    size_t end = MIN((batch + 1) * TESTS_PER_BATCH, tests->pairs.len);
    for (size_t i = batch * TESTS_PER_BATCH; i < end; i++) {
        GroupPair *pair = &tests->pairs.at[i];
        pair->result = compare_pair(tests, pair);
        pair->result.log_pvalue -= tests->rules.one_sided ? M_LN2 : 0;
        tests->pvalues[i] = exp(pair->result.log_pvalue);
    }
}

static void estimate_group(void *context, size_t group, size_t worker)
{
    (void)worker;
    const PairTests *tests = context;
    tests->fits[group] = pooled_fit(&tests->groups[group]);
}

static void write_rows(void *context, size_t first, size_t end, Buf *out)
{
    const PairTests *tests = context;
    for (size_t i = first; i < end; i++) {
        const GroupPair *pair = &tests->pairs.at[i];
        buf_str(out, tests->groups[pair->first].key);
        cell_str(out, name_in_stratum(&tests->groups[pair->second]));
        cell_real(out, pair->result.difference);
        cell_real(out, tests->pvalues[i]);
        cell_digits(out, pair->result.log_pvalue / M_LN10, LOGARITHM_DIGITS);
        cell_real(out, tests->fdr[i]);
        end_row(out);
    }
}

void write_pairs(const GroupSet *set, PairRules rules, Output *output)
{
    PairTests tests = {rules, set->groups.at, set->groups.len,
                       xcalloc(set->groups.len, sizeof(GroupFit))};
    pairs_list(&tests);
    tests.pvalues = xmalloc_aligned(2 * tests.pairs.len, sizeof(double));
    tests.fdr = tests.pvalues + tests.pairs.len;
    parallel_for(tests.n_groups, estimate_group, &tests);
    parallel_for(count_blocks(tests.pairs.len, TESTS_PER_BATCH), compare_batch, &tests);
    if (set->most_subjects > 1)
        notice(!rules.baseline ? "took each group's subjects or rows (up to %zu) as its "
                                 "replicates; see --subjects and --within"
                               : "groups have up to %zu subjects, whose differences only --method "
                                 "pooled allows for",
               set->most_subjects);
    adjust_fdr(tests.pvalues, tests.pairs.len, tests.fdr);
    write_items(output, tests.pairs.len, ROWS_PER_BATCH, write_rows, &tests);
    for (size_t i = 0; i < tests.n_groups; i++)
        group_fit_free(&tests.fits[i]);
    free(tests.fits);
    free(tests.pvalues);
    vec_free(&tests.pairs);
}
