#include "clone/diversity/diversity.h"

#include "base/report.h"
#include "base/sort.h"
#include "clone/diversity/resample.h"
#include "io/table/cells.h"
#include "io/table/writers.h"
#include "stats/tukey.h"

#define Z_95 1.959963984540054 /* standard deviations either side of a 95% interval */

typedef struct {
    Str key;
    uint32_t *clones; /* places in Sizes.sizes */
    size_t n_clones;
    uint64_t count;
} SizedGroup;

typedef struct {
    const Sizes *sizes;
    const DiversitySettings *settings;
    Bins bins;
    VEC(SizedGroup) groups; /* those with enough reads, in order */
    uint64_t depth;
} DiversityJob;

/* A repertoire with the clones that its sample missed: a class for each count that was seen, from
 * the largest down, and then one for any unseen clones. */
typedef VEC(CloneClass) Completed;

static DiversityJob find_groups(const Sizes *sizes, const DiversitySettings *settings)
{
    uint32_t *group_of = xmalloc(sizes->sizes.len, sizeof *group_of);
    for (size_t i = 0; i < sizes->sizes.len; i++)
        group_of[i] = sizes->sizes.at[i].group;
    DiversityJob job = {sizes, settings,
                        counting_sort(group_of, sizes->sizes.len, sizes->groups.keys.len),
                        .depth = UINT64_MAX};
    free(group_of);
    uint64_t least = (uint64_t)MAX(settings->least, settings->depth);
    uint32_t *order = dict_sorted(&sizes->groups);
    for (size_t i = 0; i < sizes->groups.keys.len; i++) {
        const uint32_t *start = job.bins.starts + order[i];
        SizedGroup group = {sizes->groups.keys.at[order[i]], job.bins.items + start[0],
                            start[1] - start[0]};
        for (size_t clone = 0; clone < group.n_clones; clone++)
            group.count += sizes->sizes.at[group.clones[clone]].count;
        if (group.count >= least) {
            vec_push(&job.groups, group);
            job.depth = MIN(job.depth, group.count);
        } else {
            report_count("small_group", group.key, group.count);
            tally_many("in a group with too few reads or cells", group.count);
        }
    }
    free(order);
    job.depth = settings->depth ? (uint64_t)settings->depth : job.depth;
    return job;
}

static Completed complete(const Sizes *sizes, const SizedGroup *group)
{
    Completed whole = {0};
    uint64_t *counts = xmalloc(2 * group->n_clones, sizeof *counts), bits = 1;
    for (size_t i = 0; i < group->n_clones; i++)
        bits |= counts[i] = sizes->sizes.at[group->clones[i]].count;
    const uint64_t *rising = radix_sort(counts, counts + group->n_clones, group->n_clones, 0,
                                        64 - (unsigned)__builtin_clzll(bits));
    double n = (double)group->count, f1 = 0, f2 = 0, doubt = 0;
    for (size_t i = group->n_clones; i-- > 0;) {
        if (i + 1 == group->n_clones || rising[i] != rising[i + 1])
            vec_push(&whole, (CloneClass){0, (double)rising[i]}); /* its count, for now */
        whole.at[whole.len - 1].n_clones++;
        f1 += rising[i] == 1;
        f2 += rising[i] == 2;
    }
    free(counts);
    /* With no clone seen twice, Chao's bias-corrected form stands in. */
    double singles = (n - 1) * (f2 > 0 ? f1 : fmax(f1 - 1, 0)), doubles = 2 * fmax(f2, 1);
    double missed = f1 / n * singles / (singles + doubles),
           unseen = ceil(f1 * singles / (n * doubles));
    for (const CloneClass *seen = whole.at; seen < whole.at + whole.len; seen++)
        doubt += (double)seen->n_clones * seen->share / n * exp(-seen->share);
    for (CloneClass *seen = whole.at; seen < whole.at + whole.len; seen++) {
        double lost = missed > 0 ? missed / doubt * exp(-seen->share) : 0;
        seen->share = seen->share / n * fmax(1 - lost, 0);
    }
    if (unseen > 0)
        vec_push(&whole, (CloneClass){(uint64_t)unseen, missed / unseen});
    return whole;
}

/* Adds a sample's Hill number of each order to `moments`. `sums` is scratch space. */
static void add_hill_numbers(const DrawnList *sample, const DiversityJob *job, double *sums,
                             Moments *moments)
{
    size_t steps = (size_t)job->settings->steps,
           n_orders = (size_t)job->settings->max_order * steps + 1;
    memset(sums, 0, n_orders * sizeof *sums);
    double entropy = 0;
    for (const Drawn *drawn = sample->at; drawn < sample->at + sample->len; drawn++) {
        double share = (double)drawn->count / (double)job->depth, log_share = log(share);
        double term = (double)drawn->n_clones, factor = exp(log_share / (double)steps);
        entropy -= term * share * log_share;
        for (size_t order = 0; order < n_orders; order++, term *= factor)
            sums[order] += term;
    }
    for (size_t order = 0; order < n_orders; order++) {
        double q = (double)order / (double)steps;
        moments_add(&moments[order], order == steps ? exp(entropy) : pow(sums[order], 1 / (1 - q)));
    }
}

static void put_profile(void *context, size_t first, size_t end, Buf *out)
{
    (void)end;
    const DiversityJob *job = context;
    const DiversitySettings *settings = job->settings;
    const SizedGroup *group = &job->groups.at[first];
    size_t n_orders = (size_t)(settings->max_order * settings->steps) + 1;
    Moments *moments = xcalloc(n_orders, sizeof *moments);
    double *sums = xmalloc(n_orders, sizeof *sums);
    Completed whole = complete(job->sizes, group);
    Resampler *resampler = resampler_new(whole.at, whole.len);
    gsl_rng *random = random_new(settings->seed);
    random_restart(random, settings->seed, hash_bytes(group->key));
    for (int64_t i = 0; i < settings->resamples; i++)
        add_hill_numbers(resample(resampler, job->depth, random), job, sums, moments);
    for (size_t order = 0; order < n_orders; order++) {
        double d = moments[order].mean;
        double margin = Z_95 * sqrt(moments[order].squares / (double)(settings->resamples - 1));
        buf_str(out, group->key);
        cell_real(out, (double)order / (double)settings->steps);
        cell_real(out, d);
        cell_real(out, fmax(d - margin, 1));
        cell_real(out, fmin(d + margin, (double)job->depth));
        cell_real(out, d / moments[0].mean);
        cell_integer(out, (int64_t)group->n_clones);
        cell_integer(out, (int64_t)group->count);
        cell_integer(out, (int64_t)job->depth);
        end_row(out);
    }
    gsl_rng_free(random);
    resampler_free(resampler);
    vec_free(&whole);
    free(sums);
    free(moments);
}

static int by_rank(const void *left, const void *right, void *context)
{
    const Sizes *sizes = context;
    const Size *a = &sizes->sizes.at[*(const uint32_t *)left],
               *b = &sizes->sizes.at[*(const uint32_t *)right];
    return a->count != b->count ? COMPARE(b->count, a->count)
                                : str_compare(sizes->names.at[a->unit], sizes->names.at[b->unit]);
}

/* A clone's count in a resample is binomial, so its spread needs no resampling. */
static void put_ranks(void *context, size_t first, size_t end, Buf *out)
{
    (void)end;
    const DiversityJob *job = context;
    const SizedGroup *group = &job->groups.at[first];
    Completed whole = complete(job->sizes, group);
    qsort_r(group->clones, group->n_clones, sizeof *group->clones, by_rank, (void *)job->sizes);
    for (size_t rank = 0, class = 0; rank < group->n_clones; rank++) {
        const Size *size = &job->sizes->sizes.at[group->clones[rank]];
        class += rank && size->count != job->sizes->sizes.at[group->clones[rank - 1]].count;
        double p = whole.at[class].share, margin = Z_95 * sqrt(p * (1 - p) / (double)job->depth);
        buf_str(out, group->key);
        cell_integer(out, (int64_t)rank + 1);
        cell_str(out, job->sizes->names.at[size->unit]);
        cell_integer(out, (int64_t)size->count);
        cell_real(out, p);
        cell_real(out, fmax(p - margin, 0));
        cell_real(out, fmin(p + margin, 1));
        end_row(out);
    }
    vec_free(&whole);
}

void diversity_write(const Sizes *sizes, const DiversitySettings *settings, Output *output)
{
    DiversityJob job = find_groups(sizes, settings);
    buf_text(output_text(output), settings->ranks
                                      ? "rank\tclone_id\tcount\tp\tp_lower\tp_upper\n"
                                      : "q\td\td_lower\td_upper\tevenness\tclones\tcount\tdepth\n");
    write_items(output, job.groups.len, 1, settings->ranks ? put_ranks : put_profile, &job);
    bins_free(&job.bins);
    vec_free(&job.groups);
}
