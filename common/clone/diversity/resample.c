/* Independent Poisson counts are multinomial given their sum. So each clone gets a Poisson count,
 * with a sum a little under the depth, and the few draws that are lacking are added one by
 * one. */
#include "clone/diversity/resample.h"

#include <float.h>
#include <gsl/gsl_randist.h>
#include <math.h>

struct Resampler {
    const CloneClass *classes;
    size_t n_classes;
    gsl_ran_discrete_t *class_of_draw;
    DrawnList *by_class, sample;
};

Resampler *resampler_new(const CloneClass *classes, size_t count)
{
    Resampler *resampler = xmalloc(1, sizeof *resampler);
    double *shares = xmalloc(count, sizeof *shares);
    for (size_t i = 0; i < count; i++)
        shares[i] = classes[i].share * (double)classes[i].n_clones;
    *resampler = (Resampler){classes, count, gsl_ran_discrete_preproc(count, shares),
                             xcalloc(count, sizeof(DrawnList))};
    free(shares);
    return resampler;
}

void resampler_free(Resampler *resampler)
{
    for (size_t i = 0; i < resampler->n_classes; i++)
        vec_free(&resampler->by_class[i]);
    free(resampler->by_class);
    vec_free(&resampler->sample);
    gsl_ran_discrete_free(resampler->class_of_draw);
    free(resampler);
}

/* GSL's generators count in 32 bits, so a larger number is drawn in parts. */
enum { LARGEST_PART = 1 << 30 };

static uint64_t draw_poisson(gsl_rng *random, double mean)
{
    uint64_t parts = (uint64_t)(mean / LARGEST_PART) + 1, sum = 0;
    for (uint64_t i = 0; i < parts; i++)
        sum += gsl_ran_poisson(random, mean / (double)parts);
    return sum;
}

static uint64_t draw_binomial(gsl_rng *random, double chance, uint64_t trials)
{
    if (trials > LARGEST_PART) /* so many trials come only with the tiny share of an unseen clone */
        return MIN(draw_poisson(random, chance * (double)trials), trials);
    return gsl_ran_binomial(random, chance, (unsigned)trials);
}

/* Of the clones drawn at least k times, a binomial number is drawn more often. That takes a step
 * for each k, so it pays where there are many clones for each. Returns the sum of the counts. */
static uint64_t draw_class(uint64_t n_clones, double mean, gsl_rng *random, DrawnList *drawn)
{
    uint64_t sum = 0;
    drawn->len = 0;
    if (mean > -log(DBL_MIN) || (double)n_clones < 2 * (mean + 1)) {
        for (uint64_t i = 0; i < n_clones; i++) {
            vec_push(drawn, (Drawn){1, draw_poisson(random, mean)});
            sum += drawn->at[i].count;
        }
        return sum;
    }
    double exactly = exp(-mean), at_least = 1; /* the chances of k draws */
    for (uint64_t k = 0, left = n_clones; left; k++) {
        double more = k ? fmax(at_least - exactly, 0) : -expm1(-mean);
        /* Past the point where the tail is lost in rounding, nothing is drawn more often. */
        uint64_t going_on =
            more > DBL_EPSILON || k == 0 ? draw_binomial(random, more / at_least, left) : 0;
        vec_push(drawn, (Drawn){left - going_on, k});
        sum += going_on;
        left = going_on;
        at_least = more;
        exactly *= mean / (double)(k + 1);
    }
    return sum;
}

static void draw_one_more(Resampler *resampler, gsl_rng *random)
{
    size_t class = gsl_ran_discrete(random, resampler->class_of_draw);
    DrawnList *drawn = &resampler->by_class[class];
    uint64_t clone =
        (uint64_t)(gsl_rng_uniform(random) * (double)resampler->classes[class].n_clones);
    size_t i = 0;
    for (; clone >= drawn->at[i].n_clones; i++)
        clone -= drawn->at[i].n_clones;
    uint64_t count = drawn->at[i].count + 1;
    if (drawn->at[i].n_clones == 1) {
        drawn->at[i].count = count;
        return;
    }
    drawn->at[i].n_clones--;
    if (i + 1 < drawn->len && drawn->at[i + 1].count == count)
        drawn->at[i + 1].n_clones++;
    else
        vec_push(drawn, (Drawn){1, count});
}

/* Small counts are many, and are summed, so that the Hill numbers take few terms. */
static void gather(Resampler *resampler)
{
    enum { SMALL = 256 };
    uint64_t drawn_so_often[SMALL] = {0};
    DrawnList *sample = &resampler->sample;
    sample->len = 0;
    for (const DrawnList *list = resampler->by_class;
         list < resampler->by_class + resampler->n_classes; list++)
        for (const Drawn *drawn = list->at; drawn < list->at + list->len; drawn++)
            if (drawn->count < SMALL)
                drawn_so_often[drawn->count] += drawn->n_clones;
            else
                vec_push(sample, *drawn);
    for (uint64_t count = 1; count < SMALL; count++)
        if (drawn_so_often[count])
            vec_push(sample, (Drawn){drawn_so_often[count], count});
}

const DrawnList *resample(Resampler *resampler, uint64_t depth, gsl_rng *random)
{
    /* One standard deviation under the depth, so that five tries in six do not overshoot. */
    double mean = (double)depth - sqrt((double)depth);
    uint64_t sum;
    do {
        sum = 0;
        for (size_t i = 0; i < resampler->n_classes; i++)
            sum += draw_class(resampler->classes[i].n_clones, mean * resampler->classes[i].share,
                              random, &resampler->by_class[i]);
    } while (sum > depth);
    for (; sum < depth; sum++)
        draw_one_more(resampler, random);
    gather(resampler);
    return &resampler->sample;
}
