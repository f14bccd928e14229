/* From reads with UMIs to molecules, in four passes:
 *
 * 1. Each read goes to the shard of its UMI, which past a limit of memory is in $TMPDIR. One
 *    without a UMI is written at once.
 * 2. Each shard's reads are divided into families, and each family's consensus is put aside
 *    (umi/families.h). Memory keeps 48 bytes of it.
 * 3. Families whose UMIs are an error apart are joined (umi/neighbours.c).
 * 4. The molecules are written; those of joined families are voted on again. */
#ifndef IGSIEVE_READS_UMI_MOLECULES_H
#define IGSIEVE_READS_UMI_MOLECULES_H

#include "io/table/groups.h"
#include "reads/reads.h"

typedef struct {
    GroupColumns groups;
    size_t memory;      /* bytes of reads */
    uint64_t min_count; /* reads of a molecule */
} MoleculeSettings;

typedef struct {
    uint64_t rows_in, without_umi, chimeric_rows;
    uint64_t molecules, too_few; /* those written, and those under min_count */
    uint64_t shared_umis, joined_umis, spilled_bytes;
} MoleculeCounts;

MoleculeCounts molecules_write(Table *table, const MoleculeSettings *settings); /* to the output */

#endif
