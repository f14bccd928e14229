/* The default kind of model: sums of weights over a site's terms, plus a correction for each 15-mer
 * that was seen in training. The terms are short words at set places in the context, and bins of
 * the IMGT position (terms.c). */
#ifndef IGSIEVE_SHM_LOGLINEAR_H
#define IGSIEVE_SHM_LOGLINEAR_H

#include "base/dict.h"
#include "shm/model_text.h"
#include "shm/site.h"

enum { MAX_SITE_TERMS = 192, MAX_TERM_GROUPS = 32 };

/* Term 0 stands in where a word has an unknown base or there is no position; its weight is 0.
 * Terms 1 to 4 are the centre base. */
enum { ABSENT_TERM, FIRST_CENTRE_TERM };

/* Terms of one form make a group, and share a prior. The groups of position come last. */
typedef struct {
    size_t n_terms, n_groups;
    size_t per_site, sequence_per_site; /* how many terms a site has: all, and without position */
    size_t group_end[MAX_TERM_GROUPS];  /* one past each group's last term */
    float prior_sd[MAX_TERM_GROUPS];    /* of a weight, before tuning */
} TermLayout;

TermLayout term_layout(void);

/* Fills per_site terms. Returns the code of the central 15-mer, or UNKNOWN_15MER. */
enum { WORD_FLANK = 7 };
#define UNKNOWN_15MER UINT32_MAX
uint32_t site_terms(const ShmSite *site, uint16_t *terms);

/* For each of a site's sequence_per_site terms, the bases of its word, as bits 1 << place in the
 * site. They depend only on the centre base, which is not counted where it just chooses a table. */
void term_bases(unsigned centre, uint32_t *bases);

/* Four numbers worked on at once: a fit's four folds, or a model's four outputs. */
typedef float Four __attribute__((vector_size(16)));

static inline Four sum_terms(const Four *weights, const uint16_t *terms, size_t count)
{
    Four sums[4] = {{0}}; /* several, so that an addition need not wait for the last */
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t j = 0; j < 4; j++)
            sums[j] += weights[terms[i + j]];
    for (; i < count; i++)
        sums[0] += weights[terms[i]];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* A weight's four numbers. The rate is fitted twice, so that a site without a position is served by
 * a model that never leant on one. The two contrasts give the substitution shares. */
enum {
    OUTPUT_LOG_RATE,
    OUTPUT_TRANSITION,   /* 2 x the transition's share */
    OUTPUT_TRANSVERSION, /* TRANSVERSION_SCALE x (the complement's share - the other's) */
    OUTPUT_POSITIONED_LOG_RATE,
    N_OUTPUTS
};

/* With these scales, one mutation gives each contrast a variance of about 1. */
#define TRANSVERSION_SCALE 1.3

/* Changes, as centre base XOR new base. */
enum { TO_OTHER = 1, TO_TRANSITION, TO_COMPLEMENT };

typedef struct {
    TermLayout layout;
    int width;
    bool uses_position;
    uint32_t term_bases[4][MAX_SITE_TERMS]; /* by centre base, in a model that was read */
    Four *weights;                          /* by term */
    Dict words;                             /* the 15-mers' codes, as 4 bytes each */
    Four *corrections;                      /* by word */
} LogLinear;

LogLinear *loglinear_read(const ModelText *text);
void loglinear_write(const LogLinear *model, Buf *out);
void loglinear_free(LogLinear *model); /* accepts NULL */

ShmRate loglinear_predict(const LogLinear *model, const ShmSite *site);

/* Of the log rate if `new_base` is -1, else of that base's share before it is floored. A word's
 * weight is split evenly among its bases, which is what Integrated Gradients and Shapley values
 * both give for a product. The weights of position go to the baseline. */
Attribution loglinear_attribute(const LogLinear *model, const ShmSite *site, int new_base);

#endif
