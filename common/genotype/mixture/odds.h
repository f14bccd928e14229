/* Is an allele there, or are the clones that look like it those of another, the source?
 *
 * The two differ at k sites. A clone is summed up by its mutations elsewhere, n, the number of
 * those sites at which it has either allele's base, c, and the number with the target's, j. Under
 * the source
 *
 *     P(j | n)  is as  F^j  e_j(o_1, ..., o_k)  R(n + 1) ... R(n + j - 1) / R(n)^(j - 1),
 *
 * where o_s are the sites' odds of changing at the rate R(n), e_j is the elementary symmetric
 * polynomial, and the last factor says that each mutation seen raises the rate to expect. F is the
 * factor by which the sites' true mutability differs from the model's; ln F has a logistic prior
 * for each site. With the target there, a share of the clones is the target's at every n, as in
 * TIgGER's intercept test (Gadala-Maria et al. 2015). Both are integrated by Laplace's method. */
#ifndef IGSIEVE_GENOTYPE_MIXTURE_ODDS_H
#define IGSIEVE_GENOTYPE_MIXTURE_ODDS_H

#include "genotype/reads/reads.h"

enum { MAX_LOAD = 100 };

/* `reads[m]` counts reads with m mutations, up to MAX_LOAD. Fits a mixture of Poisson means without
 * assuming its shape (Kiefer and Wolfowitz 1956) and gives, for each m, the posterior mean. That is
 * near m where loads vary widely, and the same for every m where they do not. */
void expected_loads(const double *reads, double *expected);

/* Changes per base to expect, by the mutations seen in a read, and in a read without an alignment.
 */
typedef struct {
    double given[MAX_LOAD + 1], mean;
} Rates;

/* How readily a site takes one other base. */
typedef struct {
    double mutability; /* times the rate of hypermutation; the average is 1/3 */
    double otherwise;  /* odds by trimming or a wrong call */
    double to_any;     /* the mutability to all three other bases, or 0 to ignore saturation */
} SiteChange;

/* The odds of that base against the site's own, with read errors, at so many changes per base. */
double change_odds(SiteChange change, double rate);

enum { MAX_SITES = 20 };

typedef struct {
    unsigned n_sites;
    SiteChange to_target[MAX_SITES], to_source[MAX_SITES];
    double spread; /* the scale of the prior of ln F */
} Difference;

/* Clones by bin of n, c and j. */
typedef float CloneCounts[LOAD_BINS][MAX_SITES + 1][MAX_SITES + 1];

/* ln of the Bayes factor for the target. */
double target_log_odds(const Difference *difference, const Rates *rates, CloneCounts clones);

/* For each bin, the odds that a read of the source is nearer to the target. */
void confusion_odds(const Difference *difference, const Rates *rates, double odds[LOAD_BINS]);

/* ln of the Bayes factor for an allele with so many clones, against an artefact that is expected
 * to give `due` of them. */
double excess_log_odds(double clones, double due);

#endif
