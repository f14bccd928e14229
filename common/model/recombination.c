#include "model/recombination.h"

#include "seq/bases.h"

#include <math.h>

/* The shapes are smoothed from IGoR's human models (Marcou et al. 2018). */
static const struct {
    float palindrome[MAX_PALINDROME];    /* weight of 1 and 2 P bases; an untrimmed end has 1 */
    int v_plateau, d_plateau, j_plateau; /* bases; losses up to this are equally likely */
    float decay;                         /* of the weight, for each further base lost */
    float least_trimming;                /* probability; no loss is ruled out */
    double mean_insertion[N_LOCI];       /* bases at one joint */
    double shape, light_shape;    /* of their negative binomial; at 1, none is the likeliest */
    double long_share, long_mean; /* a tail for a second D and the like; mean in bases */
    double d_remnant;             /* mean bases of a D that is too short to see */
    float base_share[BASE_OTHER]; /* TdT favours G */
} RECOMBINATION = {.palindrome = {0.5f, 0.3f},
                   .v_plateau = 1,
                   .d_plateau = 4,
                   .j_plateau = 6,
                   .decay = 0.8f,
                   .least_trimming = 1e-5f,
                   .mean_insertion = {[LOCUS_IGH] = 8,
                                      [LOCUS_IGK] = 2,
                                      [LOCUS_IGL] = 2,
                                      [LOCUS_TRA] = 5,
                                      [LOCUS_TRB] = 5,
                                      [LOCUS_TRD] = 6,
                                      [LOCUS_TRG] = 5},
                   .shape = 3,
                   .light_shape = 1,
                   .long_share = 0.08,
                   .long_mean = 20,
                   .d_remnant = 2,
                   .base_share = {0.2f, 0.28f, 0.32f, 0.2f}};

/* Flat over the first few bases, then geometric. */
float trimming_probability(char segment, int lost)
{
    const float *palindrome = RECOMBINATION.palindrome, decay = RECOMBINATION.decay;
    int plateau = segment == 'V'   ? RECOMBINATION.v_plateau
                  : segment == 'D' ? RECOMBINATION.d_plateau
                                   : RECOMBINATION.j_plateau;
    float total = palindrome[0] + palindrome[1] + (float)plateau + 1 / (1 - decay);
    float weight = lost < 0 ? palindrome[-lost - 1] : powf(decay, (float)MAX(lost - plateau, 0));
    return MAX(weight / total, RECOMBINATION.least_trimming);
}

float trimming_reaches(char segment, int depth)
{
    float spared = 0;
    for (int lost = -MAX_PALINDROME; lost <= depth; lost++)
        spared += trimming_probability(segment, lost);
    return MAX(1 - spared, RECOMBINATION.least_trimming);
}

double insertion_mean(Locus locus, InsertionKind kind)
{
    double mean = RECOMBINATION.mean_insertion[locus];
    bool two_joints = kind == INSERTION_WITHOUT_D && locus_has_d(locus);
    return two_joints ? 2 * mean + RECOMBINATION.d_remnant : mean;
}

/* A negative binomial, mixed with a geometric tail. Light chains have a shape of their own,
 * since TdT is seldom active in them. */
void insertion_lengths(Locus locus, InsertionKind kind, int longest, float *probability)
{
    bool light = locus_is_light(locus);
    double shape = light ? RECOMBINATION.light_shape : RECOMBINATION.shape;
    double mean = insertion_mean(locus, kind), share = RECOMBINATION.long_share;
    double ratio = mean / (mean + shape), usual = pow(1 - ratio, shape);
    double long_ratio = RECOMBINATION.long_mean / (RECOMBINATION.long_mean + 1);
    double unusual = 1 - long_ratio;
    for (int len = 0; len <= longest; len++) {
        probability[len] = (float)((1 - share) * usual + share * unusual);
        usual *= ratio * (len + shape) / (len + 1);
        unusual *= long_ratio;
    }
}

float insertion_base_share(unsigned code)
{
    return RECOMBINATION.base_share[code];
}
