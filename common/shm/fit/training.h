/* What every kind of model is fitted to: a site table's counts, freed of what is not targeting. */
#ifndef IGSIEVE_SHM_FIT_TRAINING_H
#define IGSIEVE_SHM_FIT_TRAINING_H

#include "shm/model.h"
#include "shm/shm.h"
#include "shm/sites/site_table.h"

enum { MAX_FOLDS = 4 };

typedef struct {
    ShmSite site;
    const char *allele;
    uint8_t fold; /* of its gene family, by family_folds() */
    /* Bits 1 << base of the changes that were counted: all three, or the silent ones. */
    uint8_t observable;
    bool silent_reads; /* its reads were counted for silent changes alone */
    double exposure;   /* coverage, in reads of the table's usual mutation load */
    double mutations;
    double to[4]; /* those of the mutations that come from sites where all changes were counted */
} Example;

static inline double changes_with_shares(const Example *example)
{
    return example->to[0] + example->to[1] + example->to[2] + example->to[3];
}

/* The share of the example's changes that could be counted. */
double observable_share(const Example *example, const ShmRate *rate);

typedef struct {
    VEC(Example) examples;
    size_t inherited; /* sites left out as differences in the germline */
    double mutations;
    double informative; /* those that are in an example's `to`, and whose 5-mer is all known */
    bool show_progress; /* of fits to it */
} TrainingSet;

typedef struct {
    int width;         /* bases of context to keep */
    bool use_position; /* keep IMGT positions */
    bool silent;       /* keep silent changes alone */
} TrainingView;

/* The three families with most sites get folds 0 to 2, and all others fold 3: for human heavy
 * chains, the folds of Tang et al. (2022). Fills one fold for each row; returns how many there are.
 */
size_t family_folds(const SiteCount *rows, size_t count, uint8_t *folds);

/* `rows` are in sort_sites()'s order. Release the examples with vec_free(). */
TrainingSet training_set(const SiteCount *rows, size_t count, TrainingView view);

/* Sums the examples with one context, position and fold. Where only some changes were counted,
 * the exposure shrinks to their share in `fivemers`, a table as ShmModel.fivemers. */
void training_pool(TrainingSet *set, const ShmRate *fivemers);

/* A count as a normal observation of the log rate, finite even when the count is 0. */
typedef struct {
    double value, variance; /* the variance is that of counting alone */
} LogRate;

LogRate observe_log_rate(const Example *example, double expected_log_rate);

/* The first fit, from which the other kinds start. Returns the table of ShmModel.fivemers;
 * release it with free(). Each example's exposure is scaled by its allele's load. */
ShmRate *fivemer_fit(TrainingSet *set);

/* Appends the model to `text`. `set` is pooled, and `fivemers` is fivemer_fit()'s table for it.
 * Nothing in the fit is random. */
void loglinear_fit(const TrainingSet *set, const ShmRate *fivemers, int width, Buf *text);

typedef struct {
    NetworkShape shape;
    float dropout[N_HIDDEN];
    size_t epochs, batch;
    double rate;  /* at the first step; it falls in a straight line to 0 */
    double decay; /* each step shrinks the weights by rate x decay */
    int64_t seed;
} NetworkRecipe;

/* The published 15-mer networks' layers, for any k, with this project's schedule. */
NetworkRecipe network_recipe(NetworkTask task, size_t k);

/* Trains a network for each recipe by weighted least squares, with dropout and RMSprop, and appends
 * it to `model`. The other arguments are those of loglinear_fit(). */
void networks_fit(const NetworkRecipe *recipes, size_t count, const TrainingSet *set,
                  const ShmRate *fivemers, Buf *model);

/* A whole fit of any kind, or its cross-validation by gene family (trainer.c). */
typedef enum { KIND_LOGLINEAR, KIND_S5F, KIND_DEEPSHM } ModelKind;

typedef struct {
    ModelKind kind;
    TrainingView view;
    NetworkRecipe networks[2];
    size_t n_networks;
} Trainer;

/* `sites` is sorted. Appends the model's text, which gives `origin` as its data's name. */
void train_model(const Trainer *trainer, const SiteTable *sites, Str origin, Buf *model);

/* Pearson's r between predictions and observations; NaN where there is too little to compare. */
typedef struct {
    size_t sites;
    double r_freq; /* of mutation frequencies */
    double r_log;  /* of their logarithms, at sites with a mutation */
    double r_sub;  /* of the three shares, at sites with a mutation */
} FoldScore;

typedef struct {
    size_t n_folds;
    uint8_t *folds;     /* by row of the table; see family_folds() */
    ShmRate *predicted; /* by row, from a model that never saw the row's fold */
    FoldScore scores[MAX_FOLDS];
} Validation;

Validation cross_validate(const Trainer *trainer, const SiteTable *sites);
void validation_free(Validation *validation);

#endif
