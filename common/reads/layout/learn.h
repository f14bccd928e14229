/* Learns a library's layout from a sample of its reads.
 *
 * Each end is read inward: random bases and adapters in any order, and then a switch oligo or a set
 * of primers. Primers are the hard part, since they are made to look like genes:
 *
 * - Bases of V or J are cut only if the reads show them to be a primer's (layout/primers.c).
 * - Outside V and J, a primer cannot be told from a leader or constant gene that all its reads
 *   share. It is cut if the reads are raw: if anything else in them is synthetic, or if they are
 *   pairs as sequenced that begin at set places at both ends. */
#ifndef IGSIEVE_READS_LAYOUT_LEARN_H
#define IGSIEVE_READS_LAYOUT_LEARN_H

#include "reads/layout/sample.h"

typedef struct {
    Oligos oligos;
    bool found; /* in the reads; set by layout_learn() */
} PrimerFile;

typedef enum {
    LAYOUT_SURE,
    LAYOUT_FEW_READS,   /* nothing was learned */
    LAYOUT_NO_STRAND,   /* the reads lie on both strands and no oligo tells which; nothing is cut */
    LAYOUT_V_END_UNSURE /* no V primer is cut, though the reads are raw or hint at some */
} LayoutDoubt;

LayoutDoubt layout_learn(ReadSample *sample, bool from_pairs, PrimerFile *files, size_t n_files,
                         Layout *layout);

#endif
