/* Targeting models of somatic hypermutation, of every kind. An open model never changes, so threads
 * share it; each needs its own scratch space. */
#ifndef IGSIEVE_SHM_MODEL_H
#define IGSIEVE_SHM_MODEL_H

#include "shm/loglinear.h"
#include "shm/network/network.h"

#define SHM_DEFAULT_MODEL "HH_OOF"

/* The built-in models' names, with the default first. */
enum { SHM_BUILT_IN_MODELS = 4 };
extern const char *const SHM_BUILT_IN[SHM_BUILT_IN_MODELS];
size_t shm_built_in_number(Str name); /* in any letter case; SHM_BUILT_IN_MODELS if it is none */

/* The published 5-mer model of a locus, which the simulators mutate by. */
const char *shm_s5f_name(Locus locus);

/* Where a simulator names the built-in model that it mutated a row by. */
#define SHM_MODEL_COLUMN "shm_model"

/* One of the three kinds is set. */
typedef struct {
    /* By the contexts of model/targeting.h. With an unknown flank, the mutability and the shares
     * are each the plain mean over the matching 5-mers. */
    ShmRate *fivemers;
    LogLinear *loglinear;
    Network *networks[N_TASKS];
    int width; /* the bases that it reads: odd, 5 to SHM_CONTEXT */
} ShmModel;

/* A built-in model's name, in any letter case, or else a file, plain or gzipped. */
ShmModel *shm_model_open(const char *name_or_path);
ShmModel *shm_model_from_memory(const char *name, Str text); /* copies what it needs */
void shm_model_close(ShmModel *model);

/* Stops the program unless the model predicts both mutability and substitution. */
void shm_model_require_both(const ShmModel *model);

/* One thread's space for one model. Empty when zeroed. */
typedef struct {
    NetworkPass *passes[N_TASKS];
} ShmScratch;

NetworkPass *shm_scratch_pass(ShmScratch *scratch, const Network *network);
void shm_scratch_free(ShmScratch *scratch);

/* A site's answer does not depend on the others in the call. */
void shm_predict(const ShmModel *model, ShmScratch *scratch, const ShmSite *sites, size_t count,
                 ShmRate *rates);

/* ShmModel.fivemers from FIVEMERS mutabilities and FIVEMERS x 4 shares, in the 5-mers' alphabetical
 * order. Release it with free(). */
enum { FIVEMERS = 1024 };
ShmRate *fivemer_table(const char *file, const double *mutability, const double *shares);
void fivemer_write(const ShmRate *table, Buf *out);

static inline const ShmRate *fivemer_rate(const ShmRate *table, const ShmSite *site)
{
    return &table[fivemer_around(site->bases + SHM_FLANK)];
}

#endif
