/* How two inferred genes are related. */
#ifndef IGSIEVE_DGENE_COMPARE_H
#define IGSIEVE_DGENE_COMPARE_H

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
} Substitution;

/* True if `variant`, but for a few bases of overhang, is part of `parent` with one base changed. */
bool find_substitution(Str variant, Str parent, Substitution *substitution);

/* Hypermutation spreads over the three other bases of a site, and gives its favourite at most this
 * many times the other two together. An allele raises one base alone. */
#define MAX_MUTATION_BIAS 3.0
/* A person's two alleles are used at like rates, so a variant rarer than this share of its parent
 * is put down to mutation or sequencing error. */
#define MIN_ALLELE_RATIO 0.1

enum { END_SITES = 2 }; /* a variant this near an end cannot be told from insertion */

/* The most that a site mutates, as a multiple of the mean rate and outright. */
#define MAX_HOTSPOT 4.0
#define MAX_SITE_RATE 0.5

/* The ratio of variant to parent that no hotspot reaches, however the other bases stand. */
double mutation_ceiling(double mutation_rate);

/* From the CDR3s with the parent's base, the variant's and either other one at a site, and the mean
 * mutation rate, or 0 if that is unknown. */
bool mutation_explains(double parent, double variant, double others, double mutation_rate);

#endif
