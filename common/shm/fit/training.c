#include "shm/fit/training.h"

typedef struct {
    const char *name;
    size_t sites;
} Family;

static int larger_family_first(const void *left, const void *right)
{
    const Family *a = left, *b = right;
    return a->sites != b->sites ? COMPARE(b->sites, a->sites) : strcmp(a->name, b->name);
}

size_t family_folds(const SiteCount *rows, size_t count, uint8_t *folds)
{
    Dict names = {0};
    VEC(Family) families = {0};
    for (size_t i = 0, number = 0; i < count; i++) {
        if (i == 0 || rows[i].family != rows[i - 1].family)
            number = dict_add(&names, str_of(rows[i].family));
        if (number >= families.len)
            vec_push(&families, (Family){rows[i].family, 0});
        families.at[number].sites++;
    }
    sort_items(families.at, families.len, sizeof(Family), larger_family_first);
    size_t n_folds = MIN(families.len, MAX_FOLDS);
    for (size_t i = 0; i < count; i++) {
        folds[i] = 0;
        while (folds[i] + 1U < n_folds && families.at[folds[i]].name != rows[i].family)
            folds[i]++;
    }
    vec_free(&families);
    dict_free(&names);
    return n_folds;
}

static void add_example(TrainingSet *set, Example example, TrainingView view)
{
    if (example.exposure == 0 || example.observable == 0)
        return;
    /* Parents' 5-mers each say little, and without positions they pool into few examples. */
    if (!view.use_position || (view.width > 5 && shm_site_is_fivemer(&example.site)))
        example.site.imgt_position = 0;
    shm_site_narrow(&example.site, view.width);
    set->mutations += example.mutations;
    bool whole_fivemer = !memchr(example.site.bases + SHM_FLANK - 2, BASE_OTHER, 5);
    set->informative += whole_fivemer ? changes_with_shares(&example) : 0;
    vec_push(&set->examples, example);
}

/* The two classes of read have their own mutation loads, and so their own examples. */
static void add_site(TrainingSet *set, const SiteCount *row, uint8_t fold, double load,
                     TrainingView view)
{
    uint8_t silent = (uint8_t)shm_silent_changes(&row->site);
    uint8_t all = (uint8_t)(15U ^ 1U << row->site.bases[SHM_FLANK]);
    double silent_part =
        row->silent_mutations > 0 ? row->silent_mutations / site_mutations(row) : 0;
    for (int silent_reads = 0; silent_reads < 2; silent_reads++) {
        double exposure =
            silent_reads ? row->silent_coverage : (row->coverage - row->silent_coverage) / load;
        Example example = {row->site,    row->allele, fold, view.silent ? silent : all,
                           silent_reads, exposure};
        for (unsigned base = 0; base < 4; base++) {
            double changes = row->to[base] * (silent_reads ? silent_part : 1 - silent_part);
            example.mutations += example.observable >> base & 1 ? changes : 0;
            example.to[base] = example.observable == all ? changes : 0;
        }
        add_example(set, example, view);
    }
    Example partial = {
        row->site, row->allele, fold, silent, true, row->partial_coverage, row->partial_mutations};
    add_example(set, partial, view);
}

TrainingSet training_set(const SiteCount *rows, size_t count, TrainingView view)
{
    TrainingSet set = {0};
    uint8_t *folds = xmalloc(count + 1, sizeof *folds);
    family_folds(rows, count, folds);
    bool *inherited = find_inherited(rows, count);
    SilentLoad load = {0};
    for (size_t i = 0; i < count; i++)
        if (!inherited[i])
            silent_load_add(&load, site_tally(&rows[i]), 1);
    for (size_t i = 0; i < count; i++) {
        if (inherited[i])
            set.inherited++;
        else
            add_site(&set, &rows[i], folds[i], silent_load_ratio(load), view);
    }
    free(inherited);
    free(folds);
    return set;
}

double observable_share(const Example *example, const ShmRate *rate)
{
    double share = 0;
    for (unsigned base = 0; base < 4; base++)
        share += example->observable >> base & 1 ? rate->to[base] : 0;
    return share;
}

void training_pool(TrainingSet *set, const ShmRate *fivemers)
{
    Dict seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < set->examples.len; i++) {
        Example example = set->examples.at[i];
        example.exposure *= observable_share(&example, fivemer_rate(fivemers, &example.site));
        char key[1 + SHM_SITE_KEY] = {(char)example.fold};
        shm_site_key(&example.site, key + 1);
        size_t number = dict_add(&seen, (Str){key, sizeof key});
        Example *sum = &set->examples.at[number];
        if (number == kept) {
            set->examples.at[kept++] = example;
            continue;
        }
        sum->exposure += example.exposure;
        sum->mutations += example.mutations;
        for (int base = 0; base < 4; base++)
            sum->to[base] += example.to[base];
    }
    set->examples.len = kept;
    dict_free(&seen);
}

/* The count is Poisson, with a log rate that is normal about the expected one. Its likelihood is
 * expanded to second order about the posterior's mode (Breslow and Clayton 1993): for a large count
 * that gives log(count / exposure), and for a small one the working response of Poisson regression.
 */
LogRate observe_log_rate(const Example *example, double expected_log_rate)
{
    /* Newton's method descends steadily from any start above the mode. */
    double mode = MAX(expected_log_rate, log((example->mutations + 1e-9) / example->exposure));
    for (double step = 1; step > 1e-6;) {
        double mean = example->exposure * exp(mode);
        step = (mean - example->mutations + (mode - expected_log_rate) / SHM.site_variance) /
               (mean + 1 / SHM.site_variance);
        mode -= step;
    }
    double mean = MAX(example->exposure * exp(mode), 1e-9);
    return (LogRate){mode + (example->mutations - mean) / mean, 1 / mean};
}
