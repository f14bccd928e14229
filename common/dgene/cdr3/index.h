/* Where any string occurs in a set of CDR3s. Threads may share an index. */
#ifndef IGSIEVE_DGENE_CDR3_INDEX_H
#define IGSIEVE_DGENE_CDR3_INDEX_H

#include "dgene/cdr3/cdr3s.h"

typedef enum { LEFT, RIGHT } Side; /* 5' and 3' */

typedef struct Cdr3Index Cdr3Index;

Cdr3Index *index_new(const Cdr3s *cdr3s); /* keeps its own copy */
void index_free(Cdr3Index *index);
size_t index_size(const Cdr3Index *index); /* CDR3s */

/* How many CDR3s hold the string with each base (by code) on each side. Answers are remembered. */
typedef struct {
    uint32_t cdr3s[2][4];
} NextBases;

NextBases index_neighbours(Cdr3Index *index, Str string);

/* Of the string's first occurrence in each CDR3 that holds it. Shares are NaN if none does. */
typedef struct {
    size_t cdr3s;
    double relative_position; /* the mean of offset / (CDR3 length - length + 1) */
    double anchored;          /* the greatest share at one distance from either end */
} Placement;

/* A piece of a V or J gene keeps its distance from the CDR3's end, and a D gene does not. */
#define MAX_ANCHORED 0.5

Placement index_placement(const Cdr3Index *index, Str string);

/* The middle step of a parallel counting sort: turns each part's count of each word into the place
 * where it starts writing that word, and sets where each word starts in first[0..n_words]. */
void counts_to_places(uint32_t *counts, size_t n_parts, size_t n_words, uint32_t *first);

#endif
