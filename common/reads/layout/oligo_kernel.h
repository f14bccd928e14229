/* Finding one of a set of primers or adapters near a read's end. */
#ifndef IGSIEVE_READS_LAYOUT_OLIGO_KERNEL_H
#define IGSIEVE_READS_LAYOUT_OLIGO_KERNEL_H

#include "base/kernel.h"
#include "base/str.h"

#include <stdint.h>

enum { MAX_OLIGO = 64 };

typedef struct {
    uint8_t sets[MAX_OLIGO]; /* as base_set() gives them; then zeros */
    size_t length;
    size_t doubtful; /* bases after it that may be the primer's too */
    char name[40];   /* or empty */
} Oligo;

typedef struct {
    const Oligo *oligo; /* NULL if none fits */
    size_t start;
    int score; /* matches, less 3 for each mismatch */
} OligoMatch;

/* The best of those that start in [first, last] with at most READS.primer_mismatches. Of equals,
 * the earliest in the read and then in the set. `letters` has MAX_OLIGO bytes after `last`; an N
 * among them matches anything, and a zero nothing. */
KERNEL_DECLARE(OligoMatch, oligos_find,
               (const Oligo *oligos, size_t count, const char *letters, size_t first, size_t last));

#endif
