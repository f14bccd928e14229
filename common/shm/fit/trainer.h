/* Fits a model of any kind to a site table, or cross-validates the fit by gene family. */
#ifndef IGSIEVE_SHM_FIT_TRAINER_H
#define IGSIEVE_SHM_FIT_TRAINER_H

#include "shm/fit/training.h"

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
