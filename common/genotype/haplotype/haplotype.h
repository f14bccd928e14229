/* Phases each group's alleles, each locus by the best anchor that serves. haplotype.c gives the
 * method. */
#ifndef IGSIEVE_GENOTYPE_HAPLOTYPE_HAPLOTYPE_H
#define IGSIEVE_GENOTYPE_HAPLOTYPE_HAPLOTYPE_H

#include "germline/germline.h"
#include "io/table/groups.h"

#define HAPLOTYPE_CONFIDENT 3.0 /* log10 odds; RAbHIT's bar for a deletion */

typedef struct {
    GroupColumns groups;
    int v_call, d_call, j_call, junction; /* all but the first may be NO_COLUMN */
    bool every_read;                      /* counts, and not each clone */
    const char *anchor_gene;              /* the only one to try, or NULL for all */
    double least_share;                   /* of an anchor's rarer allele */
    double error;      /* the share of reads that name the wrong anchor allele, chimeras aside */
    double confidence; /* the log10 likelihood ratio that a deletion needs */
} HaplotypeSettings;

/* Reads the table and writes the program's output. A locus without an anchor gets a warning that
 * says why, and the program stops if there were groups and none was phased. */
void haplotypes_write(Table *table, const HaplotypeSettings *settings, const Germline *germline);

#endif
