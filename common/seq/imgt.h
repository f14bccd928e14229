/* IMGT unique numbering of a V region (Lefranc et al. 2003), in nucleotide columns of the gapped
 * sequence. Each value is a region's last 1-based column, and so the next one's 0-based offset. */
#ifndef IGSIEVE_SEQ_IMGT_H
#define IGSIEVE_SEQ_IMGT_H

#include <stdbool.h>
#include <stddef.h>

enum {
    IMGT_FWR1_END = 78,
    IMGT_CDR1_END = 114,
    IMGT_FWR2_END = 165,
    IMGT_CDR2_END = 195,
    IMGT_FWR3_END = 312,
    IMGT_JUNCTION_OFFSET = 309 /* 0-based start of the conserved Cys codon 104 */
};

/* FWR1, CDR1, FWR2, CDR2 and FWR3. */
enum { IMGT_V_REGIONS = 5 };
static const int IMGT_REGION_ENDS[IMGT_V_REGIONS] = {IMGT_FWR1_END, IMGT_CDR1_END, IMGT_FWR2_END,
                                                     IMGT_CDR2_END, IMGT_FWR3_END};

/* Is the 0-based column in CDR1 or CDR2? */
static inline bool imgt_in_cdr(size_t column)
{
    return (column >= IMGT_FWR1_END && column < IMGT_CDR1_END) ||
           (column >= IMGT_FWR2_END && column < IMGT_CDR2_END);
}

#endif
