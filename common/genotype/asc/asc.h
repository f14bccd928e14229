/* Allele similarity clusters. asc.c gives the method. */
#ifndef IGSIEVE_GENOTYPE_ASC_ASC_H
#define IGSIEVE_GENOTYPE_ASC_ASC_H

#include "base/dict.h"
#include "genotype/asc/distance.h"
#include "germline/germline.h"

enum { ASC_MOST_ALLELES = 20000 }; /* of one locus; their distances take 0.8 GB */

typedef struct {
    Str name;
    Str sequence; /* gapped and masked, not trimmed; an earlier table may have none */
    Str asc_name; /* empty until it is named */
} AscAllele;

typedef struct {
    AscDistance distance;
    size_t trim; /* the last column that clustering sees */
    double family_cut, cluster_cut;
    bool input_order; /* do not sort by name first */
} AscSettings;

/* The alleles of one locus and segment. */
typedef struct {
    char prefix[8]; /* "IGHV" */
    VEC(AscAllele) alleles;
    Dendrogram tree; /* its leaves are the first alleles: all that have a sequence */
    Dict names;      /* those given so far */
} AscSet;

/* Builds the tree and names the alleles. If some have names already, these stay, and the others
 * join their clusters or found new ones. The set is not empty. */
void asc_name_set(AscSet *set, const AscSettings *settings);
void asc_set_free(AscSet *set);

/* The numbers in an ASC name; false if it has another form. */
typedef struct {
    unsigned family, cluster, allele;
} AscNumbers;

bool asc_numbers(Str asc_name, AscNumbers *numbers);

size_t known_letters(Str gapped); /* neither gaps nor N */

/* What a short library does not see of a V allele: everything up to the end of its 5' primer. */
typedef struct {
    const Str *primers;
    size_t n_primers;
    size_t masked_through; /* 1-based column, for an allele that no primer fits */
} Amplicon;

/* The paper's libraries: full length, BIOMED-2 FR1 primers, and Adaptive's. */
typedef enum { AMPLICON_S1, AMPLICON_S2, AMPLICON_S3 } AmpliconKind;
Amplicon amplicon_of(AmpliconKind kind);

/* Turns letters into N, through the end of the primer that fits best; gaps stay. False if there are
 * primers and none fits. Primers leave an allele that starts with N alone. */
bool amplicon_mask(const Amplicon *amplicon, char *gapped, size_t len);

/* The alleles that a table gives as anything but F, with or without IMGT's brackets. */
Dict nonfunctional_read(const char *path);

/* Why the allele is left out, for tally(), or NULL. `trim` is the last column that is needed. */
const char *asc_screen(const Allele *allele, const Dict *nonfunctional, size_t trim);

#define ASC_FORMATS "table|fasta|newick|dendrogram|curves"
typedef enum { ASC_TABLE, ASC_FASTA, ASC_NEWICK, ASC_DENDROGRAM, ASC_CURVES } AscFormat;

void asc_write_header(AscFormat format, Buf *out);
void asc_write_set(AscFormat format, const AscSet *set, Buf *out);

#endif
