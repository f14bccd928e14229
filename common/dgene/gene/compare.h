/* How two inferred genes are related. */
#ifndef IGSIEVE_DGENE_GENE_COMPARE_H
#define IGSIEVE_DGENE_GENE_COMPARE_H

#include "base/str.h"

/* The longest common substring, as a view into `a`; the first, if several tie. */
Str common_substring(Str a, Str b);

/* MINING-D's rule: the shorter has at most 2 bases outside their longest common substring. */
bool genes_similar(Str a, Str b);

/* The ungapped alignment with most matches: a[i] lies over b[i + shift]. */
typedef struct {
    int shift, matches;
} Overlay;

Overlay best_overlay(Str a, Str b);

/* An ungapped overlap with one mismatch, at these 0-based offsets. */
typedef struct {
    size_t in_variant, in_parent;
    size_t before, after; /* matching bases around it */
} Mismatch;

/* True if `variant`, but for a few bases of overhang, is part of `parent` with one base changed. */
bool find_substitution(Str variant, Str parent, Mismatch *substitution);

#endif
