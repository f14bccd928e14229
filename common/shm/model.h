/* Targeting models of somatic hypermutation, of every kind. An open model never changes, so threads
 * share it; each needs its own scratch space. */
#ifndef IGSIEVE_SHM_MODEL_H
#define IGSIEVE_SHM_MODEL_H

#include "shm/loglinear.h"
#include "shm/network/network.h"
#include "shm/site.h"

#define SHM_DEFAULT_MODEL "HH_OOF"

/* The built-in models' names, with the default first. */
enum { SHM_BUILT_IN_MODELS = 4 };
extern const char *const SHM_BUILT_IN[SHM_BUILT_IN_MODELS];
size_t shm_built_in_number(Str name); /* in any letter case; SHM_BUILT_IN_MODELS if it is none */

/* The published 5-mer model of a locus, which the simulators mutate by. */
const char *shm_s5f_name(Locus locus);

/* Where a simulator names the built-in model that it mutated a row by. */
#define SHM_MODEL_COLUMN "shm_model"

typedef struct ShmModel ShmModel;
typedef struct ShmScratch ShmScratch;

/* A built-in model's name, in any letter case, or else a file, plain or gzipped. */
ShmModel *shm_model_open(const char *name_or_path);
ShmModel *shm_model_from_memory(const char *name, Str text); /* copies what it needs */
void shm_model_close(ShmModel *model);

int shm_model_width(const ShmModel *model); /* the bases that it reads: odd, 5 to SHM_CONTEXT */
/* Stops the program unless the model predicts both mutability and substitution. */
void shm_model_require_both(const ShmModel *model);

/* For a 5-mer model, its answers by the contexts of model/targeting.h; NULL for other kinds. With
 * an unknown flank, the mutability and the shares are each the plain mean over the matching 5-mers.
 */
const ShmRate *shm_model_fivemers(const ShmModel *model);

/* Each is NULL for another kind. With N_TASKS, the first network that the model has. */
const Network *shm_model_network(const ShmModel *model, NetworkTask task);
const LogLinear *shm_model_loglinear(const ShmModel *model);

ShmScratch *shm_scratch_new(const ShmModel *model);
void shm_scratch_free(ShmScratch *scratch); /* accepts NULL */

/* A site's answer does not depend on the others in the call. */
void shm_predict(const ShmModel *model, ShmScratch *scratch, const ShmSite *sites, size_t count,
                 ShmRate *rates);

#endif
