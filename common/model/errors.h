/* The one model of read errors: what a quality says of a base, and what to assume without one.
 *
 * A base is wrong if the sequencer misread it, or if reverse transcription or PCR miscopied it.
 * A quality tells only of the first, so no base is surer than the second allows. Errors ignore hot
 * spots, and give each of the three other bases alike.
 */
#ifndef IGSIEVE_MODEL_ERRORS_H
#define IGSIEVE_MODEL_ERRORS_H

#include "base/str.h"

/* A quality is a FASTQ letter: the Phred score Q = -10 log10 P(misread), plus 33. */
enum { PHRED_OFFSET = 33, MAX_PHRED = 93 };

/* Each is the chance that one base is wrong. */
typedef struct {
    double copying;         /* by reverse transcription and PCR, whatever its quality */
    double without_quality; /* for any cause, in a read that has no qualities */
} ErrorRates;

extern const ErrorRates ERROR_RATES;

/* 0 to MAX_PHRED, whatever the letter. */
static inline int phred_of(char quality)
{
    int phred = (unsigned char)quality - PHRED_OFFSET;
    return phred < 0 ? 0 : MIN(phred, MAX_PHRED);
}

/* By Phred score. At most 3/4, where the base is a guess. */
extern const float MISREAD_CHANCES[MAX_PHRED + 1];

static inline double misread_chance(char quality)
{
    return MISREAD_CHANCES[phred_of(quality)];
}

/* The chance that the base is not the cell's: misread or miscopied. */
static inline double error_chance(char quality)
{
    return misread_chance(quality) + ERROR_RATES.copying;
}

/* The sum of error_chance() over the bases that are not N. An empty `quality` stands for a read
 * without qualities; otherwise it is as long as `bases`. */
double expected_errors(Str bases, Str quality);

char usual_quality(void); /* the letter that stands for ERROR_RATES.without_quality */

#endif
