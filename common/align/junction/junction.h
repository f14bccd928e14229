/* Divides the bases between the cores of V and J among V, D, J and the N regions, jointly. */
#ifndef IGSIEVE_ALIGN_JUNCTION_JUNCTION_H
#define IGSIEVE_ALIGN_JUNCTION_JUNCTION_H

#include "align/compare/match.h"
#include "align/junction/d_search.h"

/* Empty when zeroed. */
typedef struct {
    CallList calls;       /* none if no D can be seen */
    PathBlock block;      /* along the first call's bases */
    MismatchCount counts; /* among the trusted bases */
    float probability;    /* that the D gene is among those called */
    VEC(float) lanes;
    VEC(double) weights;
} DMatch;

typedef struct {
    const AlignModel *model;
    const DPanel *panel; /* of the J's locus; NULL to look for no D */
    const EncodedRead *read;
    int rate;
} JunctionQuery;

/* Extends the paths of V and J, whose cores are at most MAX_JUNCTION apart, and finds the D. Either
 * may be missing; a J alone gets a D only if it is sure. */
void junction_divide(const JunctionQuery *given, GeneMatch *v, DMatch *d, GeneMatch *j);

#endif
