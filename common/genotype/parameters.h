/* The tuned values of genocall's default method and of novelcall. genotype.c sets them, and gives
 * each one's unit and source. */
#ifndef IGSIEVE_GENOTYPE_PARAMETERS_H
#define IGSIEVE_GENOTYPE_PARAMETERS_H

typedef struct {
    double known_bar, novel_bar, bar_per_site, rival_bar, rival_ratio, refuted, refuted_by_calls;
    double usage_mean, usage_deviation;
    double least_clones, well_read_clones;
    double known_misfit_p, novel_misfit_p, misfit_clones, misfit_power;
    unsigned sister_margin, confused_mismatches, doubting_clones;

    double prior_mutations, unlearnt_mutability, prior_spread, prior_changes, widest_deviation,
        unlearnt_spread, least_site_factor, surprise;
    double joint_mimicry[2];
    double miscalls[3], miscall_mutability, miscall_spread;

    double prior_chimeras, prior_molecules, detected_chimeras, many_chimeras;
    double convergent_share, mutated_crossovers, convergent_clones[3], convergent_fading,
        convergent_half, hot_spot_share, pattern_share, somatic_indels;
    double read_slips, misread_j[2];
    unsigned convergent_tiers[3], crossover_changes, longest_slip, realign_ratio, indel_companions,
        family_mismatches;

    double seed_score, tail_lead, refit_below;
    double trimming_clones, end_margin;
    unsigned unsure_bases[2], trimmed_bases;

    unsigned primer_columns, primer_alleles, primer_remnant;
    double primer_chance;

    unsigned remnant_score, remnant_margin;
    double extended_share, remnant_chance;

    unsigned cluster_step, kin_step, sampled_clones, j_clones[2], named_substitutions;
    double namesake_agreement;
} GenotypeParameters;

extern const GenotypeParameters GENOTYPE;

#endif
