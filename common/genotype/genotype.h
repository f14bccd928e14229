/* Each subject's genotype: a verdict on every allele that its reads show. */
#ifndef IGSIEVE_GENOTYPE_GENOTYPE_H
#define IGSIEVE_GENOTYPE_GENOTYPE_H

#include "genotype/mixture/search.h"
#include "genotype/published/thresholds.h"
#include "genotype/published/tigger.h"
#include "genotype/reads/repertoire.h"

typedef enum { METHOD_THRESHOLD, METHOD_FRACTION, METHOD_BAYES } GenotypeMethod;

typedef struct {
    GenotypeMethod method;
    bool published;    /* PIgLET's sharing of calls, and its thresholds with no other evidence */
    unsigned segments; /* a bit for each */
    int64_t min_reads; /* of a locus and segment, for any verdict */
    Thresholds thresholds;
    double threshold; /* of an allele that `thresholds` lacks */
    double fraction, gene_cutoff;
} GenotypeRules;

typedef enum { CARRIED_UNKNOWN, CARRIED_NO, CARRIED_YES } Carried;

/* A number that does not apply is NaN. */
typedef struct {
    Locus locus;
    size_t segment;
    Str name, sequence, identical_to, note;
    double count, depth, frequency, threshold, clones, unmutated, log10_odds;
    Evidence evidence;
    Doubt doubt;
    Carried carried;
    Zygosity zygosity;
} AlleleVerdict;

typedef struct {
    Str key;                     /* of its group */
    VEC(AlleleVerdict) verdicts; /* by locus, segment and name */
    size_t primer_end; /* columns that were ignored because they look like a primer's, or 0 */
    SearchFit fits[LOCUS_ANY + 1];
    Arena text;
} Genotype;

/* One for each group. Says which genes or groups have too few reads, and stops if all have. */
Genotype *genotypes_call(const Repertoire *repertoire, const GenotypeRules *rules);
void genotypes_free(Genotype *genotypes, size_t count);

/* The table's header after the group columns, and one genotype's rows. */
void genotype_header(GenotypeMethod method, Buf *out);
void genotype_rows(const Genotype *genotype, GenotypeMethod method, Buf *out);

/* A personal reference: the alleles that are carried, or may be. */
void genotype_fasta(const Genotype *genotype, Buf *out);

/* An AIRR data file with a GenotypeSet (schema 1.4) for each genotype: the carried alleles.
 * `origin` names the germline sets, as the schema allows no allele without that. */
void genotypes_json(const Genotype *genotypes, size_t count, const char *origin, Buf *out);

#endif
