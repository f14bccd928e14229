/* A germline set arranged for genotyping: every allele has a number, and a read can be set against
 * all the V alleles that resemble it at once. Columns are IMGT's, 0-based. */
#ifndef IGSIEVE_GENOTYPE_READS_PANEL_H
#define IGSIEVE_GENOTYPE_READS_PANEL_H

#include "germline/germline.h"

#define NO_ALLELE UINT32_MAX

enum { V_WORDS = 6, V_COLUMNS = 64 * V_WORDS };
enum { MAX_PANEL_ALLELES = 20000, CLUSTER_LANES = 32 };

/* V alleles that short steps connect. Rows are padded to `stride` with the letters of member 0,
 * at one more than its distance, so that the padding is never nearest. */
typedef struct {
    uint32_t *members;
    uint32_t size, stride;   /* the stride is a multiple of CLUSTER_LANES */
    char *letters;           /* [row][member] */
    uint16_t *row_of;        /* by column */
    uint8_t *distances;      /* [member][member] */
    uint16_t *varied;        /* the columns at which the members are not all alike */
    uint16_t *varied_before; /* by column, up to V_COLUMNS: how many of them come before it */
} AlleleCluster;

typedef struct {
    uint16_t start, end;
} ColumnRange;

typedef struct {
    Str name, sequence;
    const Allele *known;
    uint32_t twin; /* the first allele with the same sequence; often itself */

    /* The rest is set only for a V allele with IMGT gaps, which has `letters`. Where a record is
     * partial or has N, these are filled in from its nearest relative: otherwise a fragment would
     * fit every read at least as well as the whole allele does. */
    char *letters;     /* V_COLUMNS of them, with READ_SLACK */
    uint32_t stand_in; /* the most complete allele with the same letters, which takes its reads */
    uint32_t cluster,
        place;         /* of the stand-in, among the clusters and among its cluster's members */
    uint32_t kin;      /* shared by alleles that one clone's reads may be called as */
    uint16_t recorded; /* columns that the record itself gives */
    uint64_t gap_mask[V_WORDS]; /* bit i: it has a gap at column i */
    uint16_t gaps;              /* among its letters before `end` */
    uint16_t tail, end;         /* [tail, end) is the gene's 3' end, which recombination may trim */
    const ColumnRange *stretches; /* between its gaps, before the Cys */
    uint16_t n_stretches;
} PanelAllele;

typedef struct {
    const Germline *germline;
    VEC(PanelAllele) alleles;
    VEC(AlleleCluster) clusters;
    uint32_t *number_of; /* by Allele.index; NO_ALLELE for a constant gene */
    Arena arena;
} Panel;

Panel *panel_new(const Germline *germline);

void panel_free(Panel *panel);

/* Differing columns of two alleles with letters, or FAR_APART if they are of different clusters. */
enum { FAR_APART = 255 };
unsigned panel_distance(const Panel *panel, uint32_t one, uint32_t other);

#endif
