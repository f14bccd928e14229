/* All that the group estimates need from any number of sequences, by group and subject. It is whole
 * numbers only, so adding and merging give the same bits in any order. */
#ifndef IGSIEVE_SELECTION_POOLED_EVIDENCE_H
#define IGSIEVE_SELECTION_POOLED_EVIDENCE_H

#include "base/dict.h"
#include "io/stream/spool.h"
#include "selection/baseline/trials.h"

/* logit(p) = (bin + u / 2) / BINS_PER_LOGIT, with a whole `bin` and u from -1 to 1. In the
 * LogitBins, which serve the pooled estimate, logit(p) includes the trial's offset. */
enum { BINS_PER_LOGIT = 4, MAX_BIN = 112, BIN_POWERS = 4 };
enum { WEIGHT_N, WEIGHT_XN, WEIGHT_NN, BIN_WEIGHTS };
#define MOMENT_UNIT 0x1p20
#define REMAINDER_UNIT 0x1p30

/* Within these no sum overflows. */
#define MAX_SEQUENCES INT64_C(4000000000)
#define MAX_SUM_OF_N INT64_C(130000000000)
#define MAX_SQUARED_MUTATIONS INT64_C(4000000000000)

/* One independent unit of the pooled estimate: a sequence, or the sum of a clone's edges. Each
 * sequence's x and n are weighted here by the share of its mismatches that are real. */
typedef struct {
    int64_t x, n; /* times MOMENT_UNIT */
    double logit; /* of p, with the offset */
} Replicate;

/* Over replicates, the sums of n u^k, x n u^k and n^2 u^k, times MOMENT_UNIT. By Taylor's series
 * they give the pooled estimate's score and variance at any sigma. */
typedef struct {
    int64_t bin;
    int64_t moments[BIN_WEIGHTS][BIN_POWERS];
} LogitBin;

/* Each is times MOMENT_UNIT, and of weighted counts. The first three are of n times that part of
 * the trial. */
enum {
    SUM_SATURATION_ERROR,
    SUM_ERROR_PRIOR,
    SUM_ERROR_SCORE,
    SUM_SILENT,
    SUM_SILENT_EXPECTED,
    SUM_X,
    SUM_XX,
    SUM_N,
    SUM_NN,
    SUMS
};

enum { CLASS_N_UNIT = 1 << 16 };

/* Empty when zeroed. */
typedef struct {
    /* For BASELINe's estimate. */
    int64_t sequences;
    int64_t bin_sum, remainder_sum; /* of bin, and of u times REMAINDER_UNIT */
    KeySums classes;                /* sequences, by n x CLASS_N_UNIT + x */
    /* For the pooled one. */
    int64_t sums[SUMS];
    VEC(LogitBin) bins; /* in order */
    KeySums genes;      /* weighted n x model_error, times MOMENT_UNIT, by gene_key() */
} GroupEvidence;

void key_sums_add(KeySums *sums, KeySum more);

/* Adds all but the trial's Replicate, which is returned. The trial has no trial_problem(). */
Replicate evidence_add_trial(GroupEvidence *evidence, const Trial *trial, uint32_t gene);
void evidence_add_replicate(GroupEvidence *evidence, const Replicate *replicate);
void evidence_prefetch(const GroupEvidence *evidence); /* some rows before evidence_add_trial() */
void evidence_merge(GroupEvidence *evidence, const GroupEvidence *more);
void evidence_free(GroupEvidence *evidence);              /* its arrays; the other sums stay */
double evidence_logit_sum(const GroupEvidence *evidence); /* of logit(p) over the sequences */

typedef struct {
    Str group, name; /* the name is empty where subjects are not told apart */
    GroupEvidence evidence;
    uint64_t spilled; /* 1 + the offset of its last piece in the spool, or 0 */
} SubjectEvidence;

typedef struct {
    Str key;
    SubjectEvidence *subjects; /* those with a sequence, in their names' byte order */
    size_t n_subjects;
} SelectionGroup;

/* Empty when zeroed. */
typedef struct {
    Dict keys;
    Buf key;
    VEC(SubjectEvidence) subjects;
    VEC(SelectionGroup) groups; /* in their keys' byte order, after group_set_finish() */
    size_t most_subjects;       /* in any one of those */
    Spool spool;
    size_t additions; /* since the evidence was last weighed */
} GroupSet;

/* The subject's place in `subjects`. Every group key must hold the same number of tabs, and end
 * with one. */
uint32_t group_set_subject(GroupSet *set, Str group, Str name);
void group_set_finish(GroupSet *set); /* nothing may be added afterwards */
void group_set_free(GroupSet *set);

/* Call it after `additions` rows. Once the subjects' arrays have grown too large, as those of
 * thousands of large groups do, it moves them to $TMPDIR. */
void group_set_spill(GroupSet *set, size_t additions);
/* Fetches a subject's back. Threads may call it at once. */
void group_set_fetch(const GroupSet *set, SubjectEvidence *subject);

/* A group's evidence as one word of text, which man/igsieve-posterior.5 describes (stored.c). */
void posterior_write(const SelectionGroup *group, Buf *out);

/* Merges such a posterior into the group. Its subjects keep their names, or all take `*rename`;
 * those without one take `unnamed`. Returns NULL, or what is wrong and what to do about it. */
const char *posterior_merge(GroupSet *set, Str group, Str posterior, const Str *rename,
                            Str unnamed);

#endif
