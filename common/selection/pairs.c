#include "selection/pairs.h"

#include "base/diag.h"
#include "base/threads.h"

#include <math.h>

enum { MAX_PAIRS = 20000000 };

static Str stratum_of(const Group *group)
{
    const char *tab = memrchr(group->key.at, '\t', group->key.len - 1);
    return (Str){group->key.at, (size_t)(tab + 1 - group->key.at)};
}

Str name_in_stratum(const Group *group)
{
    return str_slice(group->key, stratum_of(group).len, group->key.len - 1);
}

void pairs_list(PairTests *tests, const char *by)
{
    const char *control = tests->rules.control;
    const Group *groups = tests->gathering.groups.at;
    size_t count = tests->gathering.groups.len, unpaired = 0;
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        while (end < count && str_equal(stratum_of(&groups[end]), stratum_of(&groups[start])))
            end++;
        size_t before = tests->pairs.len;
        for (uint32_t second = start; control && second < end; second++)
            for (uint32_t first = start;
                 first < end && str_is(name_in_stratum(&groups[second]), control); first++)
                if (first != second)
                    vec_push(&tests->pairs, (Pair){first, second});
        if (!control &&
            tests->pairs.len + (size_t)(end - start) * (end - start - 1) / 2 > MAX_PAIRS)
            fail("over %d pairs of groups; use --control or --within", MAX_PAIRS);
        for (uint32_t first = start; !control && first < end; first++)
            for (uint32_t second = first + 1; second < end; second++)
                vec_push(&tests->pairs, (Pair){first, second});
        unpaired += tests->pairs.len == before ? end - start : 0;
    }
    if (count && tests->pairs.len == 0 && control)
        fail("no group is called %s, or it is alone in its region; check --control", control);
    if (count && tests->pairs.len == 0)
        fail_too_few("%s has one value in each region, so there is nothing to compare", by);
    if (unpaired)
        notice("groups left out, with no %s in their region and stratum: %zu",
               control ? "control" : "other group", unpaired);
}

static void compare_pair(void *context, size_t item, size_t worker)
{
    (void)worker;
    PairTests *tests = context;
    Pair *pair = &tests->pairs.at[item];
    const Group *first = &tests->gathering.groups.at[pair->first];
    const Group *second = &tests->gathering.groups.at[pair->second];
    if (first->n_subjects == 0 || second->n_subjects == 0) {
        tally("a group has no sequence with an estimate");
        pair->result = (Comparison){NAN, NAN};
    } else if (tests->rules.baseline) {
        pair->result = baseline_compare(first, second, tests->rules.equal);
    } else {
        pair->result = pooled_compare(first, tests->estimates[pair->first], second,
                                      tests->estimates[pair->second]);
    }
    pair->result.log_pvalue -= tests->rules.one_sided ? M_LN2 : 0;
}

void pairs_compare(PairTests *tests)
{
    size_t count = tests->gathering.groups.len, most_subjects = 0;
    tests->estimates = xcalloc(count, sizeof *tests->estimates);
    for (size_t i = 0; i < count; i++) {
        tests->estimates[i] = pooled_subjects(&tests->gathering.groups.at[i]);
        most_subjects = MAX(most_subjects, tests->gathering.groups.at[i].n_subjects);
    }
    parallel_for(tests->pairs.len, compare_pair, tests);
    for (size_t i = 0; i < count; i++)
        free(tests->estimates[i]);
    free(tests->estimates);
    if (most_subjects > 1)
        notice(!tests->rules.baseline ? "took each group's subjects or rows (up to %zu) as its "
                                        "replicates; see --subjects and --within"
                                      : "groups have up to %zu subjects, whose differences only "
                                        "--method pooled allows for",
               most_subjects);
}
