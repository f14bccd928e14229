/* Fitting an allele's threshold to a cohort, by the procedure of Peres et al. (2023). */
#ifndef IGSIEVE_GENOTYPE_PUBLISHED_CALIBRATION_H
#define IGSIEVE_GENOTYPE_PUBLISHED_CALIBRATION_H

#include "base/buf.h"
#include "base/dict.h"

/* What a subject's haplotype says about the allele. */
typedef enum { PHASE_SILENT, PHASE_SUPPORTS, PHASE_CONTRADICTS } PhaseEvidence;

typedef struct {
    double frequency;
    bool rejected; /* from the genotype, on other grounds than the threshold */
    PhaseEvidence phase;
} Sighting;

typedef struct {
    double far;    /* the lowest carrier must have this many times the threshold, to raise it */
    double margin; /* and still has this many times the raised one */
    size_t least_carriers;
} CalibrationSettings;

typedef struct {
    double threshold;
    size_t carriers;       /* at the new threshold */
    double lowest_carrier; /* NaN if there is none */
    size_t supported, contradicted;
} FittedThreshold;

/* New thresholds are 1, 2 or 5 times a power of ten. Appends the reason, as a clause. */
FittedThreshold calibrate(double threshold, const Sighting *sightings, size_t count,
                          const CalibrationSettings *settings, Buf *reason);

/* What a cohort's haplotypes, from haplocall, say about each subject's alleles.
 * Each key is a subject's cells, as from groups_key(), and a name. Empty when zeroed. */
typedef struct {
    Dict supported, listed; /* alleles: on enough reads of their own, or on any */
    Dict settled[2];        /* genes that are certain on one chromosome, and on both */
    Dict subjects;
    Buf by; /* the columns that name a subject, joined by commas */
    Buf key;
} Phases;

/* Without `by`, the columns before `gene` name a subject. */
Phases phases_read(const char *path, const char *by);
void phases_free(Phases *phases);

bool phases_cover(const Phases *phases, Str subject);
PhaseEvidence phases_evidence(Phases *phases, Str subject, Str allele);

#endif
