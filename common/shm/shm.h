/* Targeting models of somatic hypermutation: where it strikes, and what it writes. Start here.
 *
 * THE MODEL. A site is a base of a V allele with the bases around it (site.h). Of the c reads that
 * cover it, m show a change there:
 *
 *     m ~ Poisson(c x load x rate x exp(e)),   e ~ N(0, site_variance),
 *     the new bases ~ Multinomial(m, shares),
 *
 * where `load` says how mutated the allele's reads are, and e is what no model can know of a site.
 * Where only silent changes can be trusted, the rate is multiplied by their share. There are three
 * kinds of model for the rate and the shares (model.h):
 *
 *     s5f        a table of 5-mers (Yaari et al. 2013)                                 model.c
 *     loglinear  sums of weights for short words in the 21-mer, and for position       loglinear.h
 *     deepshm    a convolutional network (Tang, Krantsevich and MacCarthy 2022)        network/
 *
 * THE STAGES
 *
 *     mutsites    sites/    count mutations by site, without selection, clonal copies or alleles
 *     shmtrain    fit/      fit a 5-mer model, and from it any other kind; cross-validate
 *     shmpredict  model.h   apply a model
 *     shmexplain  model.h   attribute a prediction to the bases of the context
 *     shmmotif    explain/  find motifs in attributions, and test between contexts
 *
 * The methods that need only a quick idea of hot spots use model/targeting.h instead. */
#ifndef IGSIEVE_SHM_SHM_H
#define IGSIEVE_SHM_SHM_H

/* A value that is "assumed" was not fitted, and has no outside source. "The scores" are the
 * cross-validated ones of igsieve-benchmarks(7), which were measured with these values. The
 * networks' published shapes and the defaults of shmtrain's options are in fit/network_fit.c. */
static const struct {
    /* UNKNOWN ALLELES. The rate of one change is at most over_load x the allele's mean rate +
     * over_others x that of the site's other changes; or silent_over_load x the mean, where the
     * others were not counted. The hottest changes of the built-in models stay under both. */
    double over_load, over_others, silent_over_load;
    double significance, fewest_reads; /* of an excess over that; assumed */

    /* However mutated the allele is, one change is not in this many reads and these shares of the
     * reads and of the site's mutations. A heterozygous base is in about half; assumed. */
    double many_reads, share_of_reads, share_of_mutations;

    /* FITTING. Variances that more reads do not remove, and which so keep one deep site from
     * outweighing everything else; assumed. Without the second and third, the scores fall by
     * 0.0005 and 0.002. */
    double site_variance;   /* of a site's log rate about the model's */
    double repeat_variance; /* of the log rate between alleles or donors at one 15-mer */
    double share_variance;  /* of a site's shares, where one mutation gives a variance of 1 */
    int fewest_mutations;   /* that a table needs; with fewer a model would be its priors */

    /* THE 5-MER MODEL. Gamma priors, in mutations, all assumed: of a rate's factor for a short
     * word on both strands, and for one strand or the whole 5-mer; of a share's factor; and of an
     * allele's load, for which 0.001 to 200 score alike on real tables. */
    double broad_prior, narrow_prior, share_prior, load_prior;
    int sweeps; /* of coordinate ascent over the factors */

    /* THE LOG-LINEAR MODEL. All were chosen on the data of Tang et al. (2020), and HH_OOF is fitted
     * with them. The priors' standard deviations before tuning: of a weight for the centre base,
     * for a word that covers it, for any other word, and for a bin of positions. */
    float centre_sd, central_sd, flanking_sd, position_sd;
    int tuning_rounds;                /* they earn 0.005 in the shares' score */
    double first_stride, last_stride; /* the most that a round moves ln of a prior's width */
    double gain_ratio;   /* the groups' mean squared gain over that which goes 0.7 of a stride */
    double largest_fold; /* the share of the sites above which a family is too large for a fold */
    int rate_fits;       /* of reweighted least squares, each to the targets that the last gives */
    /* Of conjugate gradients in a round of tuning and in a fit; the first solve takes twice the
     * steps of those that start from its answer. */
    int tuning_steps, fit_steps;

    /* MOTIFS. A window is a seqlet if its attributions sum to this many standard deviations of the
     * background; assumed. */
    double seqlet_deviations;
    double
        fewest_passing; /* the least share of windows, as in TF-MoDISco (Shrikumar et al. 2018) */
    /* Rounds of clustering, and those of them in which a seqlet may start a motif; assumed. */
    int motif_rounds, founding_rounds;
    int most_shift; /* in bases, of a seqlet against its motif: over half of the default window */
} SHM = {.over_load = 6,
         .over_others = 2,
         .silent_over_load = 8,
         .significance = 0.01,
         .fewest_reads = 3,
         .many_reads = 10,
         .share_of_reads = 0.45,
         .share_of_mutations = 0.85,
         .site_variance = 0.1,
         .repeat_variance = 0.02,
         .share_variance = 0.05,
         .fewest_mutations = 20,
         .broad_prior = 5,
         .narrow_prior = 10,
         .share_prior = 5,
         .load_prior = 20,
         .sweeps = 12,
         .centre_sd = 0.3F,
         .central_sd = 0.08F,
         .flanking_sd = 0.02F,
         .position_sd = 0.05F,
         .tuning_rounds = 8,
         .first_stride = 0.4,
         .last_stride = 0.2,
         .gain_ratio = 3,
         .largest_fold = 0.75,
         .rate_fits = 3,
         .tuning_steps = 8,
         .fit_steps = 25,
         .seqlet_deviations = 2.5,
         .fewest_passing = 0.03,
         .motif_rounds = 6,
         .founding_rounds = 3,
         .most_shift = 3};

#endif
