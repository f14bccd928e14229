/* IMGT unique numbering of a V region (Lefranc et al. 2003), in nucleotide columns of the gapped
 * sequence. Each value is a region's last 1-based column, and so the next one's 0-based offset. */
#ifndef IGSIEVE_SEQ_IMGT_H
#define IGSIEVE_SEQ_IMGT_H

enum {
    IMGT_FWR1_END = 78,
    IMGT_CDR1_END = 114,
    IMGT_FWR2_END = 165,
    IMGT_CDR2_END = 195,
    IMGT_FWR3_END = 312,
    IMGT_JUNCTION_OFFSET = 309 /* 0-based start of the conserved Cys codon 104 */
};

#endif
