/* drefine's tuned values. Where no source is named, a value was chosen on the real and simulated
 * sets of tests/real/dgenes.bats and on small sets from vdjsim. */
#ifndef IGSIEVE_DGENE_REFINE_PARAMETERS_H
#define IGSIEVE_DGENE_REFINE_PARAMETERS_H

#include <stddef.h>

/* Those that size arrays. */
enum {
    P_BASES = 4,       /* the most palindromic bases at a gene's end, as in IGoR */
    HIT_WORD = 6,      /* a gene is looked for where this many bases match in a row */
    SEED_LENGTH = 10,  /* bases, as in MINING-D */
    MAX_FLANK = 48,    /* bases; the longest J genes give a CDR3 about 35 */
    FLANK_WINDOW = 16, /* lengths that a flank may have; each base less is 4 times less likely */
    ANCHOR_DEPTH = 5,  /* bases that an end can lose in one move */
    MAX_STEPS = 24,    /* columns beyond the anchor, which bound what it can gain */
    /* CDR3s that judge an end. With more, small faults of the model would outweigh the penalty. */
    END_CDR3S = 3008,
    BLEND_CDR3S = 512 /* that are searched for a blend, whose parts are both common */
};

static const struct {
    int max_rounds, insertion_rounds, settled_rounds, max_moves, end_em_steps, site_em_steps;
    int word_overlap, visible_stretch, likely_p_bases, long_gap;
    size_t fewest_cdr3s, fewest_for_no_gene, pilot, seed_overlap, max_failed_seeds;
    size_t min_branch_cdr3s, run, most_piled, long_seed, allele_context;
    size_t min_inverted, unsure_bases, min_compared, long_seed_depth;
    double sure_in_pilot, first_share, min_run_share;
    double flank_mutation_rate, negligible_longer_flank, negligible_flank, trimming_prior_cdr3s;
    double trimming_prior_genes, well_known_cdr3s, long_palindrome, site_prior_cdr3s;
    double min_mutation_rate, max_mutation_rate, prior_insertions, prior_bases;
    double min_share_without_d, negligible_hit, plausible_hit, negligible_cdr3;
    double negligible_odds, sure_cdr3s, usual_going_on, per_mirrored_cdr3, typical_rate;
    double sure_end, sure_rare_end, rare_gene_cdr3s, relative_identity, relative_end;
    double relative_divergence, blend_evidence, min_coverage, allele_evidence, sure_base;
    double seed_cdr3s, first_seed_cdr3s, min_seed_gain, long_seed_pvalue, gene_penalty,
        per_own_cdr3;
    double per_any_cdr3, per_heir_cdr3, per_heir_mutation, resemblance, min_going_on;
    double max_inverted, min_cdr3s;
} REFINE = {
    /* The search. */
    .fewest_cdr3s = 200,        /* unrelated ones, to learn the flanks and insertions from */
    .fewest_for_no_gene = 2000, /* for finding none to mean that there is none */
    .pilot = 20000, /* CDR3s searched first, of over thrice as many; 8,000 leaves ends short */
    .sure_in_pilot = 500,  /* its CDR3s there, with which a gene is taken as settled */
    .max_rounds = 12,      /* about twice what real sets take */
    .insertion_rounds = 2, /* the first rounds, which also fit the insertions */
    .settled_rounds = 2,   /* without a change, after which a gene is left alone */
    .max_moves = 16,       /* of a gene's ends in one round */
    .end_em_steps = 10,    /* for one hypothesis of an end; 5 lose a gene in 50 */
    .site_em_steps = 20,   /* for the rates at one site */
    .first_share = 0.5,    /* of the CDR3s, shared among the candidates at the start */

    /* The trees of V and J flanks. */
    .min_branch_cdr3s = 8,       /* on a branch */
    .run = 5,                    /* bases */
    .min_run_share = 0.1,        /* of a branch's CDR3s with its last `run`; chance gives 0.001 */
    .flank_mutation_rate = 0.03, /* per base, between naive and memory cells'; the genes' first */

    /* Priors and bounds of the mixture. */
    .trimming_prior_cdr3s = 20,  /* what the pooled trimming counts for in each gene */
    .trimming_prior_genes = 8,   /* what model/recombination.h counts for in the pool */
    .well_known_cdr3s = 100,     /* give a gene half a vote on the pooled trimming */
    .long_palindrome = 0.25,     /* chance of one more P base, beyond two */
    .site_prior_cdr3s = 100,     /* what the shared mutation rate counts for at each site */
    .min_mutation_rate = 0.002,  /* per base; read errors */
    .max_mutation_rate = 0.15,   /* per base; the most mutated repertoires */
    .prior_insertions = 30,      /* what model/recombination.h's lengths count for */
    .prior_bases = 10,           /* of each triplet of inserted bases */
    .min_share_without_d = 0.02, /* of the CDR3s; keeps every weight above 0 */

    /* What is too slight to compute; these trade time for exactness. */
    .negligible_longer_flank = 0.02, /* of the best flank's weight */
    .negligible_flank = 1e-6,        /* of the best flank's weight */
    .word_overlap = 2,               /* bases of a likeliest flank that a gene's word may cover */
    .negligible_hit = 0.01,          /* of a CDR3's weight */
    .plausible_hit = 0.5,    /* far above the probability of one trimming and one position */
    .negligible_cdr3 = 0.02, /* odds of its reaching a gene's end */
    .negligible_odds = 0.3,  /* of a CDR3 for a seed */
    .most_piled = 10000,     /* of a gene's hits, which are plenty to test its sites */
    .sure_cdr3s = 30,        /* with a base at an end, which leave no doubt of which it is */

    /* Where a gene ends. A gene with few CDR3s is easily fooled by a handful of like insertions. */
    .visible_stretch = 8,        /* bases; a shorter one says nothing of trimming */
    .typical_rate = 0.1,         /* of stopping at one column */
    .likely_p_bases = 3,         /* at most */
    .usual_going_on = 0.35,      /* of the CDR3s with one base of a gene, that have the next */
    .per_mirrored_cdr3 = 0.2,    /* nats, for each whose last bases could be P bases */
    .sure_end = 0.8,             /* posterior probability of the bases that are reported */
    .sure_rare_end = 0.97,       /* the same for a rare gene */
    .rare_gene_cdr3s = 50,       /* or fewer */
    .relative_identity = 0.85,   /* matches per base, for one gene to guide another's ends */
    .unsure_bases = 3,           /* of the latter, which need not match as its ends still move */
    .min_compared = 10,          /* bases */
    .relative_end = 3,           /* nats in favour of ending where that relative does */
    .relative_divergence = 0.15, /* chance that a base near the end differs from the relative's */

    /* Blends, alleles and seeds. */
    .blend_evidence = 8,       /* nats; chance often gives 4 among all pairs of a gene's bases */
    .min_coverage = 0.4,       /* of a part's CDR3s, at each of its sites; its ends grow later */
    .allele_evidence = 6,      /* nats for a second base to be tried as an allele */
    .sure_base = 3,            /* nats for a base to be no mutant of another */
    .seed_cdr3s = 5,           /* the usage that a seed is tried at */
    .min_seed_gain = 12,       /* nats at that usage; about the cost of its bases */
    .first_seed_cdr3s = 10,    /* the usage that it starts to grow with */
    .seed_overlap = 7,         /* bases; seeds that share so many are taken for one gene */
    .max_failed_seeds = 6,     /* in a row, which end a round's trials */
    .long_gap = 45,            /* bases between the flanks, of a CDR3 that may hold a long gene */
    .long_seed = 30,           /* bases; longer than most human D genes */
    .long_seed_pvalue = 1e-10, /* MINING-D's test then needs 17 CDR3s to agree on a base, */
    .long_seed_depth = 400,    /* and 4% of the long ones */

    /* What a gene must add to the log-likelihood, beyond the cost of its bases. */
    .gene_penalty = 8,      /* nats; at 0 small sets give false genes, at 12 they lose 1% */
    .per_own_cdr3 = 1,      /* nats for each of its CDR3s */
    .per_any_cdr3 = 0.0005, /* nats for each CDR3 of the sample */
    .per_heir_cdr3 = 0.02,  /* nats for each CDR3 of the gene that would take its own */
    .per_heir_mutation = 2, /* the same, times the mutation rate */
    .resemblance = 0.75,    /* matches per base with a commoner gene; MINING-D's for a variant */
    .allele_context = 5,    /* bases past an allele's own that its CDR3s must go on to */
    .min_going_on = 0.5,    /* of the sister's share of CDR3s that go on */
    .min_cdr3s = 6, /* of a gene; a few that share a long stretch by chance or descent are none */
    .min_inverted = 12,  /* bases of a gene that is another joined backwards */
    .max_inverted = 0.1, /* of the CDR3s of the gene the right way round */
};

#endif
