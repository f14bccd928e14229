/* How much of each group's repertoire uses each allele, gene, cluster or family. */
#ifndef IGSIEVE_GENOTYPE_USAGE_USAGE_H
#define IGSIEVE_GENOTYPE_USAGE_USAGE_H

#include "genotype/asc/table.h"
#include "germline/germline.h"

/* Each is also the name of its column. */
#define USAGE_LEVELS "allele|gene|family|asc_allele|asc|asc_family"
typedef enum {
    USAGE_ALLELE,
    USAGE_GENE,
    USAGE_FAMILY,
    USAGE_ASC_ALLELE,
    USAGE_ASC,
    USAGE_ASC_FAMILY
} UsageLevel;

/* The locus in which a chain's gene counts: that of its name, unless TRA and TRD may share it. */
Locus usage_locus(Locus chain, Str call);

const char *usage_level_name(UsageLevel level);

/* What to do with a read whose call names several units. */
#define USAGE_TIES "share|skip|first"
typedef enum { TIES_SHARE, TIES_SKIP, TIES_FIRST } UsageTies;

/* One unit in one group. */
typedef struct {
    Str group, locus, unit;
    double count;
    size_t total; /* its group and locus, in Usage.totals */
    Buf genotype; /* the group's alleles of this unit, in byte order, joined by commas */
} UsageRow;

/* Set the first three fields and zero the rest. */
typedef struct {
    UsageLevel level;
    UsageTies ties;
    const AscTable *asc; /* NULL if the calls are ASC names already, or the level needs none */

    VEC(UsageRow) rows;
    VEC(double) totals;
    Dict row_keys, total_keys, units;
    Buf key, name;
} Usage;

/* Returns NULL, or the reason why these reads are not traceable. With no `locus`, each unit's name
 * gives it. */
const char *usage_add_reads(Usage *usage, Str group, Str locus, Str call, double reads);
/* Notes an allele of a group's genotype, after all reads. False if the group has no reads of its
 * locus or the allele has no unit. */
bool usage_add_carried(Usage *usage, Str group, Str allele);
void usage_sort(Usage *usage); /* by group, locus and unit; nothing can be added afterwards */
void usage_free(Usage *usage);

static inline double usage_frequency(const Usage *usage, const UsageRow *row)
{
    return row->count / usage->totals.at[row->total];
}

/* Each appends a table with its header; man/geneusage.1 lists the columns. */
void write_combinations(const Usage *usage, Buf *out);
/* Tukey's HSD within each unit, between the combinations that have `least_subjects` (2 or more). */
void write_contrasts(const Usage *usage, size_t least_subjects, Buf *out);

/* The greatest frequency that any subject of a reference cohort has. Empty when zeroed. */
typedef struct {
    Dict units, kinds;    /* a kind is as from allele_kind() */
    VEC(double) greatest; /* by unit */
} UsageReference;

UsageReference reference_read(const char *path, UsageLevel level); /* a table from geneusage -b */
void reference_free(UsageReference *reference);
/* Appends reference_max, over_usage and over_used. */
void cells_over_usage(Buf *out, const UsageReference *reference, Str unit, double frequency);

#endif
