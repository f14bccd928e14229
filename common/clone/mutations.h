/* What a chain's alignment tells about its lineage. */
#ifndef IGSIEVE_CLONE_MUTATIONS_H
#define IGSIEVE_CLONE_MUTATIONS_H

#include "base/str.h"
#include "seq/imgt.h"

#include <stdint.h>

/* 4 x a 0-based IMGT column before the junction, plus the code of the read's base there. */
typedef uint16_t Substitution;
enum { N_SUBSTITUTIONS = 4 * IMGT_JUNCTION_OFFSET };

typedef struct {
    uint8_t count;
    uint8_t untemplated; /* junction bases from the end of the V to the start of the J */
    Substitution at[];   /* ascending */
} Mutations;

/* NULL unless the two are IMGT-gapped and aligned. Both need READ_SLACK. */
const Mutations *mutations_find(Str read, Str germline, size_t junction_length, Arena *arena);

#endif
