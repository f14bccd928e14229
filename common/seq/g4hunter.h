/* G4Hunter (Bedrat, Lacroix and Mergny 2016): each G in a run of n scores min(n, 4), each C the
 * negative of that, and a stretch the mean of its bases. */
#ifndef IGSIEVE_SEQ_G4HUNTER_H
#define IGSIEVE_SEQ_G4HUNTER_H

#include "base/str.h"

#include <stdint.h>

/* `bases` has no gaps, and may be in either case. */
void g4_base_scores(Str bases, int8_t *scores);

/* Of the bases from `start` to before `end`, 0-based. */
double g4_mean(const int8_t *scores, size_t start, size_t end);

/* The start of the first window whose mean is farthest from 0; `window` is 1 to `length`. */
size_t g4_peak(const int8_t *scores, size_t length, size_t window);

#endif
