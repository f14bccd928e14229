/* Fits a model of any kind to a site table, or cross-validates the fit by gene family. */
#include "shm/fit/training.h"

#include "base/threads.h"

#include <gsl/gsl_statistics_double.h>

static const char *const KIND_NAMES[] = {"loglinear", "s5f", "deepshm"};

static void require_mutations(const TrainingSet *set, bool silent)
{
    if (set->informative < SHM.fewest_mutations)
        fail_too_few("%.0f usable mutations are too few to fit a model, which needs %d; %s",
                     set->informative, SHM.fewest_mutations,
                     silent ? "--silent counts only at sites with an imgt_position"
                            : "count more reads, with five known bases around each site");
}

static bool has_silent_counts(const SiteCount *site)
{
    for (size_t i = FIRST_SILENT_COUNT; i < SITE_COUNTS; i++)
        if (site->counts[i] > 0)
            return true;
    return false;
}

/* Tells one table from another of the same name, whatever the order and spelling of its rows. */
static uint64_t fingerprint(const SiteTable *sites)
{
    Buf text = {0};
    uint64_t sum = 0;
    for (size_t i = 0; i < sites->rows.len; i++, text.len = 0) {
        site_cells(&sites->rows.at[i], SHM_CONTEXT, &text);
        if (has_silent_counts(&sites->rows.at[i]))
            site_silent_cells(&sites->rows.at[i], &text);
        sum += hash_bytes(buf_view(&text));
    }
    buf_free(&text);
    return sum;
}

static void describe(const Trainer *trainer, const TrainingSet *set, Buf *model)
{
    buf_printf(model, "model\tmutations\t1\t%.0f\nmodel\tchanges\t1\t%s\n", set->mutations,
               trainer->view.silent ? "silent" : "all");
    for (size_t i = 0; i < trainer->n_networks && trainer->kind == KIND_DEEPSHM; i++) {
        const NetworkRecipe *recipe = &trainer->networks[i];
        buf_printf(model,
                   "%s\tschedule\t1\tepochs %zu, batch %zu, rate %g, decay %g, dropout %g %g %g, "
                   "seed %lld\n",
                   NETWORK_PARTS[recipe->shape.task], recipe->epochs, recipe->batch, recipe->rate,
                   recipe->decay, recipe->dropout[0], recipe->dropout[1], recipe->dropout[2],
                   (long long)recipe->seed);
    }
}

/* `whole` is false for a fold, which is quiet. */
static void train(const Trainer *trainer, const SiteCount *rows, size_t count, bool whole,
                  Buf *model)
{
    TrainingSet set = training_set(rows, count, trainer->view);
    set.show_progress = whole;
    if (whole && set.inherited)
        notice("left out %zu site(s) where too many reads share one change, as those of an unknown "
               "allele do",
               set.inherited);
    require_mutations(&set, trainer->view.silent);
    describe(trainer, &set, model);
    ShmRate *fivemers = fivemer_fit(&set);
    if (trainer->kind != KIND_S5F)
        training_pool(&set, fivemers);
    if (trainer->kind == KIND_S5F)
        fivemer_write(fivemers, model);
    else if (trainer->kind == KIND_LOGLINEAR)
        loglinear_fit(&set, fivemers, trainer->view.width, model);
    else
        networks_fit(trainer->networks, trainer->n_networks, &set, fivemers, model);
    free(fivemers);
    vec_free(&set.examples);
}

void train_model(const Trainer *trainer, const SiteTable *sites, Str origin, Buf *model)
{
    model_text_begin(model, KIND_NAMES[trainer->kind]);
    model_text_put(model, "model", "trained_on", origin);
    buf_printf(model, "model\tsites\t1\t%zu\n", sites->rows.len);
    buf_printf(model, "model\tfingerprint\t1\t%016llx\n", (unsigned long long)fingerprint(sites));
    train(trainer, sites->rows.at, sites->rows.len, true, model);
}

typedef VEC(double) ValuePairs; /* predicted, observed, predicted, ... */

static void add_pair(ValuePairs *pairs, double predicted, double observed)
{
    vec_push(pairs, predicted);
    vec_push(pairs, observed);
}

static double take_correlation(ValuePairs *pairs)
{
    const double *values = pairs->at;
    size_t count = pairs->len / 2;
    double r = count < 2 ? NAN : gsl_stats_correlation(values, 2, values + 1, 2, count);
    vec_free(pairs);
    return r;
}

static FoldScore score_fold(const SiteTable *sites, const Validation *validation, size_t fold)
{
    ValuePairs frequencies = {0}, logs = {0}, shares = {0};
    SilentLoad load = {0};
    for (size_t i = 0; i < sites->rows.len; i++)
        silent_load_add(&load, site_tally(&sites->rows.at[i]), 1);
    for (size_t i = 0; i < sites->rows.len; i++) {
        const SiteCount *row = &sites->rows.at[i];
        const ShmRate *rate = &validation->predicted[i];
        double mutations = site_mutations(row);
        if (validation->folds[i] != fold || row->coverage == 0 ||
            (sites->width > 5 && shm_site_is_fivemer(&row->site)))
            continue;
        double frequency = levelled_frequency(site_tally(row), load);
        add_pair(&frequencies, rate->mutability, frequency);
        if (mutations == 0)
            continue;
        add_pair(&logs, log(rate->mutability), log(frequency));
        for (unsigned base = 0; base < 4; base++)
            if (base != row->site.bases[SHM_FLANK])
                add_pair(&shares, rate->to[base], row->to[base] / mutations);
    }
    FoldScore score = {.sites = frequencies.len / 2};
    score.r_freq = take_correlation(&frequencies);
    score.r_log = take_correlation(&logs);
    score.r_sub = take_correlation(&shares);
    return score;
}

typedef struct {
    const Trainer *trainer;
    const SiteTable *sites;
    Validation *validation;
} FoldJobs;

/* The model goes through its text, so that the scores are those of a model as it is stored. */
static void validate_fold(void *context, size_t fold, size_t worker)
{
    const FoldJobs *jobs = context;
    const SiteTable *sites = jobs->sites;
    Validation *validation = jobs->validation;
    VEC(SiteCount) others = {0};
    for (size_t i = 0; i < sites->rows.len; i++)
        if (validation->folds[i] != fold)
            vec_push(&others, sites->rows.at[i]);
    Buf text = {0};
    model_text_begin(&text, KIND_NAMES[jobs->trainer->kind]);
    train(jobs->trainer, others.at, others.len, false, &text);
    ShmModel *model = shm_model_from_memory("a fold's model", buf_view(&text));
    ShmScratch scratch = {0};
    for (size_t i = 0; i < sites->rows.len; i++)
        if (validation->folds[i] == fold)
            shm_predict(model, &scratch, &sites->rows.at[i].site, 1, &validation->predicted[i]);
    validation->scores[fold] = score_fold(sites, validation, fold);
    if (worker == 0)
        progress("folds", fold + 1, validation->n_folds);
    shm_scratch_free(&scratch);
    shm_model_close(model);
    buf_free(&text);
    vec_free(&others);
}

Validation cross_validate(const Trainer *trainer, const SiteTable *sites)
{
    Validation validation = {.folds = xmalloc(sites->rows.len + 1, sizeof(uint8_t)),
                             .predicted = xmalloc(sites->rows.len + 1, sizeof(ShmRate))};
    validation.n_folds = family_folds(sites->rows.at, sites->rows.len, validation.folds);
    if (validation.n_folds == 1)
        fail_too_few(
            "cross-validation needs sites of two gene families or more, named in the column "
            "family or allele");
    parallel_for(validation.n_folds, validate_fold, &(FoldJobs){trainer, sites, &validation});
    return validation;
}

void validation_free(Validation *validation)
{
    free(validation->folds);
    free(validation->predicted);
}
