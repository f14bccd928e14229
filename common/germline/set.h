/* The inside of a germline set, for the loader. */
#ifndef IGSIEVE_GERMLINE_SET_H
#define IGSIEVE_GERMLINE_SET_H

#include "base/buf.h"
#include "base/dict.h"
#include "germline/germline.h"

#define SET_SEGMENTS "VDJC"
enum { N_SET_SEGMENTS = 4 };

static inline size_t segment_number(char segment)
{
    return (size_t)(strchr(SET_SEGMENTS, segment) - SET_SEGMENTS);
}

typedef struct {
    Dict names;
    VEC(const Allele *) alleles; /* by the names' numbers */
} AlleleIndex;

struct Germline {
    VEC(Allele) alleles;
    Arena text, *curated; /* the latter by thread */
    size_t n_curated;
    Buf origin;
    Species species;             /* N_SPECIES unless named, or found in order to fill a segment */
    Str stated_species, version; /* as the files give them, or empty */
    /* Made by germline_index(). */
    const Allele **listed, **sorted;
    size_t starts[N_SET_SEGMENTS * N_LOCI + 1]; /* in `sorted`, of each segment's loci in turn */
    AlleleIndex by_name, by_gene;
};

/* Once the alleles are all there. */
void germline_index(Germline *set);
Resemblance germline_resemblance(const Germline *set); /* of its V genes */

#endif
