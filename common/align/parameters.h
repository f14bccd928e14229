/* Every tuned value of the aligner. Limits that only size an array stay beside the array.
 *
 * Units. A nat is a unit of natural log-likelihood. Points rank alignments before a read's mutation
 * rate is known: +2 for a match and -2 for a mismatch. The dynamic programming counts in units of a
 * quarter of a nat.
 *
 * Sources. (simulated) and (real): the value at which the sets of that kind in
 * igsieve-benchmarks(7) stop improving. (speed): a bound on work, set as tight as leaves those
 * results unchanged. */
#ifndef IGSIEVE_ALIGN_PARAMETERS_H
#define IGSIEVE_ALIGN_PARAMETERS_H

enum { MATCH_POINTS = 2, MISMATCH_POINTS = -2, UNITS_PER_NAT = 4, N_RATES = 9 };

/* In units: a gap of n bases costs open + n extend. */
typedef struct {
    int open, extend;
} GapCosts;

/* Chances that a gene has a relative's base: see chimera_kernel.c. */
typedef struct {
    float unknown_allele, unknown_gene;
} ChimeraPrior;

/* Defined in the header, so that the compiler folds the values into the kernels. */
static const struct {
    /* A score is the log of a Bayes factor, so of N random trials about N exp(-score) reach it.
     * Each level is in nats beyond the log of the trials made (simulated: random reads). */
    struct {
        float alone;        /* for a V or J by itself, or for both together */
        float partner;      /* for a J after a sure V */
        float weak_v;       /* for a V that needs its J's support */
        float usual_places; /* the effective trials for a J at a usual distance */
        float other_places; /* and for one that is far off or cut short */
    } level;

    /* In nats, against a whole, functional allele (real). */
    struct {
        float orphon, pseudogene, open_frame, incomplete;
        float completed; /* for a record whose missing end was borrowed; many are artefacts */
        int last_number; /* the prior falls as 1 / the allele's number, as far as this */
    } prior;

    struct {
        float steps[N_RATES]; /* a read's is rounded to one; the lowest is that of read errors */
        int unknown;          /* the step where no V tells it */
        /* Bases of prior belief in half a mismatch, when it is estimated (real: short TRB). */
        float prior_bases;
    } rate;

    /* The weight of the hot-spot model, beside one in which all bases are alike: no table fits
     * every gene and species (simulated, under another model). */
    struct {
        float mutability, substitution;
    } targeting;

    /* About 3% of mutated reads have a gap. Most are short, and the long ones are of any length, so
     * a gap costs the lesser of two prices (simulated: insertions of up to 22 codons; at 15 nats
     * rather than 13, 2% more of those before the Cys are missed). */
    struct {
        GapCosts usual, any_length;
        int clip;       /* units, for an end of the core that the read covers with something else */
        int least_rate; /* step that gaps are scored at, since trimming and alleles differ too */
        int codon_shift; /* bases; how far a gap is slid to reach a codon's edge */
        int least_flank; /* bases between a gap and an end of the alignment (real) */
        /* Bases left unaligned, or beyond a gap, that call for the widest band; a primer leaves
         * fewer (speed). */
        int end_bases;
        /* Points lost at a mismatch, at an end and inside, beyond which gaps are tried (speed). */
        int rough_mismatch, rough_end, rough_inner;
        float rough_rate; /* above this a mismatch costs no more than a match gains (speed) */
    } gap;

    /* What makes an allele a guide: chance gives one in 1% of random reads (speed). */
    struct {
        int sigmas;          /* of matches above chance, in a word of 64 bases */
        int doubtful, whole; /* or the first in that word, and the second in the whole gene */
    } guide;

    /* A surplus is matches less mismatches (simulated, up to 30%). */
    struct {
        int cluster_radius; /* mismatches from an allele to its cluster's centre (speed) */
        int cluster_margin; /* mismatches behind the best that stay in, beside a cluster's radius */
        int gap_mismatches; /* that a gap counts as, until the read is aligned with gaps */
        int rounds;         /* of aligning the best cluster and trying all along it (speed) */
        int allele_margin;  /* points behind the best that stay in: two mismatches */
        int close_genes;    /* bases apart; nearer alleles are told apart by hot spots (real) */
        int sure_surplus;   /* of a V that needs no other evidence, */
        float sure_share;   /* if it is this share of the bases too */
        int fragment_surplus; /* that shows part of another V before a far-off J */
        int second_v_room;    /* bases of a flank that may hold another V (speed) */
    } v;

    struct {
        int cluster_radius; /* mismatches between alleles that are slid as one (speed) */
        int min_distance;   /* bases from the end of the V's core to the start of the J's */
        int usual_distance; /* the same; 99.9% of human junctions are within it */
        int overhang;       /* bases; the anchor may lie so far beyond the read (real) */
        int anchor_reach;   /* bases; an anchor is inferred so far beyond an alignment (real) */
        int least_points;   /* chance gives fewer (speed) */
        int certain_points; /* no further stretch is tried after such a hit (speed) */
        int margin;         /* points behind the best that stay in (speed) */
        int clip_points;    /* for a 3' end that does not fit (simulated) */
        int rough_lead;     /* bases before the anchor that should fit, like those after it */
    } j;

    struct {
        int least_matches;  /* bases of a D that is called, as in IgBLAST */
        double no_d_prior;  /* that a D was trimmed away altogether (simulated) */
        double rival_share; /* of the best gene's probability, that a tie needs (simulated) */
        double odds_alone;  /* that a D without a V must beat (simulated: random flanks) */
        float negligible;   /* share of a V's or J's trimmings that is left out (speed) */
    } d;

    /* Which other alleles a call lists (simulated: no more than IgBLAST lists). */
    struct {
        float rival;             /* nats; a rival is over a fifth as likely as the best */
        float same;              /* nats; likelihoods this close are equal */
        float same_but_for_tail; /* nats; a tail's evidence is weak, since N bases often match */
        int short_list;          /* alleles that are listed however rare */
    } tie;

    /* In points, with a dearer mismatch than in V and J (simulated: reads with 1% and 5% errors).
     */
    struct {
        int mismatch, gap;
        int start, resume;    /* that 16 bases must beat at the splice, and after a gap */
        int least_points;     /* of a call: ten bases */
        int shift;            /* bases; the longest gap */
        float sure_share;     /* of differences, in a match that ends the search (speed) */
        float built_in_share; /* IGHE has 13% against IGHG, a macaque's IGHG fewer (real) */
        int shared_start;     /* first bases that IGHE shares with IGHG */
        int igg_bases;        /* matching without fault, that tell all IMGT's IgG alleles apart */
    } constant;

    /* Scores are in nats (simulated: mates with gaps of -10 to 200 bases). */
    struct {
        int overlap;           /* bases that mates may share without pairmerge seeing it */
        int judged;            /* bases beside the stretch that place a piece */
        float level;           /* that a place needs; above the log of the places tried */
        float as_given;        /* in favour of the length that the run has, as in masked reads */
        float least_v, sure_v; /* the score of a piece's V that is used, and that ends the search */
    } unread;

    /* Of input. The rows made from it must leave the index in the cache (speed: 15 to 40 kB). */
    unsigned chunk_bytes;

    /* A T-cell read is far from its gene beyond so many mismatches. Alleles differ by under 2%, and
     * a macaque's genes from ours by about 7%. */
    struct {
        float share;
        int errors;
    } t_cell;

    /* See chimera_kernel.c (real: single cells of people, macaques and mice, which have none). */
    struct {
        float level; /* nats beyond the log of the number of clusters */
        ChimeraPrior genotype, good_fit, unknown_fit, poor_fit;
        int primer; /* bases at the read's start that are left out; primers are up to 30 long */
        /* Mismatches that a parent must save, in number plus share. Without these, twice as many of
         * a person's cells are flagged against their genotype. */
        int least_gain;
        float least_share;
        /* And its share of the bases clipped at that end, where the V may run into something else
         * (simulated: random bases; from 0.2 on, chance does not reach it). */
        float clipped_share;
        int centre_slack; /* mismatches that a member may save beyond its centre (speed) */
    } chimera;

    /* See survey.c and primers.c (real: multiplex libraries, and single cells without primers). */
    struct {
        int first_rows, rows; /* surveyed at first, and if those hint at primers or chimeras */
        int lead;             /* bases of a read outside the gene, at most, if a primer is inside */
        int length;           /* bases of a gene that a primer may cover */
        float share;          /* of a gene's clones, with a difference that recurs */
        float hot_spots;      /* times the mutations expected, that are added to that share */
        double chance;        /* that alleles put so many differences at the ends alone */
        double primer_errors; /* per base, of synthesis and of a read's first cycles */
        float framework_rate; /* of the read's rate; frameworks keep about half their mutations */
        float unmutated;      /* nats in favour of a primer, from its lack of mutations */
        float fixed_share;    /* of a gene's clones, with a difference that is the gene's own */
        int fixed, clones; /* such differences in a foreign gene, and clones that can show them */
        float distant_rate, distant_share; /* or this share of the reads is over this rate */
        float allele_share; /* of a gene's clones, with a difference of one of its two alleles */
        float misfit_share; /* of the clones, in genes with as many differences that recur */
        /* A crossover in this share of a gene's clones is a gene itself, and the set fits poorly if
         * such genes make this share of the flagged clones. */
        float mosaic_share, mosaics;
        unsigned end_alleles; /* signs that a subject's unknown alleles may put at the ends */
        int discovered;       /* alleles far from the starting set; people have fewer */
        int fewest_reads;
    } survey;

    /* Shares of the reads that get a warning: beyond what clean libraries show (real). */
    struct {
        double chimeras, masked;
    } warn;
} ALIGN = {
    .level = {.alone = 12, .partner = 1, .weak_v = -3, .usual_places = 30, .other_places = 1000},
    .prior = {.orphon = 5,
              .pseudogene = 3,
              .open_frame = 1,
              .incomplete = 0.2f,
              .completed = 4,
              .last_number = 20},
    .rate = {.steps = {0.002f, 0.01f, 0.025f, 0.05f, 0.08f, 0.12f, 0.17f, 0.23f, 0.3f},
             .unknown = 3,
             .prior_bases = 20},
    .targeting = {.mutability = 0.85f, .substitution = 0.5f},
    .gap = {.usual = {8 * UNITS_PER_NAT, UNITS_PER_NAT / 2},
            .any_length = {13 * UNITS_PER_NAT, 0},
            .clip = 8 * UNITS_PER_NAT,
            .least_rate = 2,
            .codon_shift = 12,
            .least_flank = 12,
            .end_bases = 36,
            .rough_mismatch = 3,
            .rough_end = 9,
            .rough_inner = 32,
            .rough_rate = 0.15f},
    .guide = {.sigmas = 4, .doubtful = 2, .whole = 5},
    .v = {.cluster_radius = 9,
          .cluster_margin = 2,
          .gap_mismatches = 2,
          .rounds = 3,
          .allele_margin = 8,
          .close_genes = 6,
          .sure_surplus = 72,
          .sure_share = 0.36f,
          .fragment_surplus = 24,
          .second_v_room = 220},
    .j = {.cluster_radius = 3,
          .min_distance = 3,
          .usual_distance = 90,
          .overhang = 12,
          .anchor_reach = 18,
          .least_points = 12,
          .certain_points = 56,
          .margin = 12,
          .clip_points = 10,
          .rough_lead = 3},
    .d = {.least_matches = 5,
          .no_d_prior = 0.05,
          .rival_share = 0.1,
          .odds_alone = 1000,
          .negligible = 1e-4f},
    .tie = {.rival = 1.6f, .same = 0.01f, .same_but_for_tail = 0.7f, .short_list = 3},
    .constant = {.mismatch = -3,
                 .gap = 8,
                 .start = 7,
                 .resume = 21,
                 .least_points = 20,
                 .shift = 4,
                 .sure_share = 0.05f,
                 .built_in_share = 0.12f,
                 .shared_start = 8,
                 .igg_bases = 60},
    .unread = {.overlap = 12, .judged = 64, .level = 8, .as_given = 4, .least_v = 20, .sure_v = 80},
    .chunk_bytes = 40000,
    .t_cell = {.share = 0.1f, .errors = 2},
    .chimera = {.level = 2,
                .genotype = {0.01f, 1},
                .good_fit = {0.1f, 1},
                .unknown_fit = {0.1f, 10},
                .poor_fit = {0.6f, 0},
                .primer = 24,
                .least_gain = 2,
                .least_share = 0.12f,
                .clipped_share = 0.2f,
                .centre_slack = 2},
    .survey = {.first_rows = 500,
               .rows = 5000,
               .lead = 40,
               .length = 27,
               .share = 0.15f,
               .hot_spots = 2,
               .chance = 0.01,
               .primer_errors = 0.01,
               .framework_rate = 0.5f,
               .unmutated = 3,
               .fixed_share = 0.6f,
               .fixed = 3,
               .clones = 5,
               .distant_rate = 0.1f,
               .distant_share = 0.9f,
               .allele_share = 0.4f,
               .misfit_share = 0.1f,
               .mosaic_share = 0.25f,
               .mosaics = 0.33f,
               .end_alleles = 7,
               .discovered = 8,
               .fewest_reads = 20},
    .warn = {.chimeras = 0.02, .masked = 0.1}};

#endif
