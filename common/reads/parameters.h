/* The tuned values of common/reads. "Chosen" means on four real MiSeq runs (two of 5' RACE and two
 * with V or leader primers), and on simulated libraries of many designs. Scores are in nats. */
#ifndef IGSIEVE_READS_PARAMETERS_H
#define IGSIEVE_READS_PARAMETERS_H

#include <stddef.h>

static const struct {
    /* Pairs */
    double overlap_score, doubtful_overlap;
    double unexplained;                   /* share of the bases */
    int best_merged;                      /* Phred */
    size_t least_insert, least_title_umi; /* bases */

    /* Layout */
    size_t sample_rows, sample_molecules, least_sample, least_group, least_copies; /* reads */
    size_t least_pairs;                                                            /* of reads */
    double minor_share, other_strand, shared_base;           /* shares of the reads */
    double set_share, fixed_share, varied_share;             /* shares of the reads */
    double random_agreement, settled_agreement;              /* shares of the pairs of reads */
    double primer_mismatches, primer_differs, other_species; /* shares of the bases */
    double novel_bases, synthesis_errors, odd_columns;       /* shares of the bases */
    size_t least_umi, least_adapter, most_stagger, most_leader, least_leader, slip; /* bases */
    size_t least_primer, usual_primer, usual_most, longest_usual, most_primer;      /* bases */
    size_t furthest_primer, length_spread;                                          /* bases */
    int inner_start, least_run, columns_after, group_mismatches;                    /* bases */
    double primer_shape, gene_shape, start_mutates, edge_odds;                      /* ratios */
    double pool_share, pool_excess;               /* of reads; ratio */
    double cut_chance, cut_in_gene, doubt_chance; /* chances */
    double primer_score, raw_primer_score;

    /* Molecules */
    double relatives_differ, junction_differs, start_differs; /* shares of the bases */
    double split_score, indel_score;
    size_t window, end_window, end_shift, furthest_shift; /* bases */
    size_t long_umi, junction_reach, start_reach;         /* bases */
    size_t alignments_per_closing;                        /* molecules */
    int sketch_distance;                                  /* bits of 128 */
    int best_read, best_molecule;                         /* Phred */
} READS = {
    /* Seven good bases, which one pair of random mates in about 12,000 has by chance. */
    .overlap_score = 9.5,
    /* Five good bases, or a longer and poorer match: too little to merge on, but likely enough. */
    .doubtful_overlap = 6,
    /* Mismatches that the qualities miss, as after a bubble. Chosen. */
    .unexplained = 0.01,
    /* The highest that Illumina's own files have, and vsearch's default. */
    .best_merged = 41,
    /* Shorter than two primers: a primer or adapter dimer. */
    .least_insert = 30,
    /* Fewer letters of a title may spell bases by chance. */
    .least_title_umi = 6,

    /* A primer that 1% of the molecules use is then seen 20 times, even at 10 copies of each. */
    .sample_rows = 20000,
    .sample_molecules = 2000,
    /* Fewer give too few pairs that share a context to tell random bases from others. */
    .least_sample = 40,
    /* Reads that show a primer or a degenerate base, and copies that show a UMI. Chosen. */
    .least_group = 4,
    .least_copies = 10,
    /* So many pairs of reads give their agreement to within 0.04. */
    .least_pairs = 150,
    /* Less is a slip of synthesis or a mutation (1 or 2%); each of 13 phases of a stagger has 8%.
     */
    .minor_share = 0.05,
    .other_strand = 0.02,
    /* The reads that have one of a set of primers, or an adapter's base. Chosen, to leave room for
     * read errors and stray products. */
    .set_share = 0.7,
    .fixed_share = 0.7,
    /* The commonest base of a column has less than this behind an adapter. Chosen. */
    .varied_share = 0.55,
    /* Each base of a four-fold degenerate primer has 25%, and few hot spots mutate as often. */
    .shared_base = 0.15,
    /* Two reads share a random base 1/4 of the time, or 1/3 for a three-letter code such as H.
     * They share a two-letter code such as S half the time. The second, of a transcript, is chosen.
     */
    .random_agreement = 0.42,
    .settled_agreement = 0.66,
    /* pRESTO's default for MaskPrimers. */
    .primer_mismatches = 0.2,
    /* One primer serves a family of genes, and differs from a gene at one or two of 20 bases. */
    .primer_differs = 0.1,
    /* Even the right species' reference lacks alleles, at about one base of a gene in two. */
    .novel_bases = 0.002,
    /* A reference that differs from the subject's genes by more is of another species. Chosen. */
    .other_species = 0.033,
    /* Oligos are made with about one error in 500 bases. */
    .synthesis_errors = 0.002,
    /* Degenerate bases in primers, and bases that selection keeps in genes. Chosen. */
    .odd_columns = 0.08,
    /* Published UMIs have 8 to 20 bases. Shorter runs are there to help the sequencer's optics. */
    .least_umi = 8,
    /* Chance gives so many shared bases at one place in 65,000. */
    .least_adapter = 8,
    /* Published staggers add up to 8 bases. */
    .most_stagger = 12,
    /* A V gene's leader has 57 to 66 bases, and its primers may start a little before it. */
    .least_leader = 50,
    .most_leader = 75,
    /* How far indels before an oligo may move it. */
    .slip = 2,
    /* Most published primers have 18 to 24 bases, some 32, and a tail adds up to 20. The prior of a
     * length falls by e with each `length_spread` above the usual ones; chosen. */
    .least_primer = 15,
    .usual_primer = 18,
    .usual_most = 24,
    .longest_usual = 32,
    .most_primer = 48,
    .length_spread = 4,
    /* Before a user's primer: room for a sequencer's adapter, a sample's index and a UMI. */
    .furthest_primer = 96,
    /* From here on, a read is behind any primer that lies inside a gene. */
    .inner_start = 40,
    /* One or two random bases may be the N of a primer. */
    .least_run = 3,
    /* That show what follows an adapter or random bases. Chosen. */
    .columns_after = 10,
    /* Of a read's first 16, so that mutated and degenerate starts stay in their group. */
    .group_mismatches = 2,
    /* Of the negative binomial counts of errors, and of mutations. Chosen. */
    .primer_shape = 3,
    .gene_shape = 2,
    /* The least seen in real repertoires (Laserson et al. 2014), where the first 20 bases of a V
     * change far less than their hot spots suggest. A primer must change less than that. */
    .start_mutates = 0.25,
    /* A gene that begins just there is likelier by design than by chance. Chosen. */
    .edge_odds = 300,
    /* Reads with a third or later version of their allele's start, and how many times as many as
     * further in. A real pool of primers gave 0.45 and 7. */
    .pool_share = 0.2,
    .pool_excess = 3,
    /* A base is cut if it is this likely to be the primer's. One of V or J, beyond the usual
     * length, must be surer: at 0.95, 3 of 15 simulated libraries lost a base of some molecules. A
     * base that is not cut is doubted while it is as likely as the last value. */
    .cut_chance = 0.95,
    .cut_in_gene = 0.999,
    .doubt_chance = 0.1,
    /* Odds of 20,000 to 1 before any base of a V or J gene is cut. Raw reads had some primer, so
     * there 7 to 1 will do. */
    .primer_score = 10,
    .raw_primer_score = 2,

    /* Members of a clone; unrelated molecules differ by far more. */
    .relatives_differ = 0.02,
    /* Prior odds of 8,000 to 1 that reads with one UMI, and so much alike, are copies. It takes
     * about six mismatches of good quality to split 400 bases. */
    .split_score = 9,
    /* An indel counts as much as one good mismatch, and 1 more for each of its bases. */
    .indel_score = 3,
    /* The bases that show whether two copies are in step: chance matches 14 of 16 once in 4
     * million. At a read's end fewer will do, for a shift as short as a polymerase's slip. */
    .window = 16,
    .end_window = 6,
    .end_shift = 3,
    /* Copies may have been cut behind different primers. */
    .furthest_shift = 64,
    /* 16 million UMIs, so that even a large sample's molecules seldom share one by chance. */
    .long_umi = 12,
    /* From a read's 3' end, this covers the constant part, the J and the junction. Unrelated
     * molecules differ at over a tenth of it. */
    .junction_reach = 200,
    .junction_differs = 0.07,
    /* From its 5' end, a leader and the start of a V, with room for one read error. */
    .start_reach = 150,
    .start_differs = 0.01,
    /* Molecules with an unread run are aligned to see if their mates just meet. That stops if more
     * than this many are aligned for each that does, since the mates then lie far apart. */
    .alignments_per_closing = 100,
    /* Unrelated reads differ in about 40, and a read error changes under one. */
    .sketch_distance = 32,
    /* One read is no better than copying allows (model/errors.h). Many reads still share the
     * errors of reverse transcription and of the first cycle, about 1e-4 a base. */
    .best_read = 35,
    .best_molecule = 40,
};

#endif
