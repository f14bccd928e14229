/* How two inferred genes are related: what they share, and whether hypermutation can make one of
 * the other. */
#ifndef IGSIEVE_DGENE_RELATION_H
#define IGSIEVE_DGENE_RELATION_H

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

enum { END_SITES = 2 }; /* a variant this near an end cannot be told from insertion */

/* The most that a site mutates, in a set with this mean rate for each base. */
double hotspot_rate(double mutation_rate);

/* One base for another, with the most that hypermutation gives of it. That spreads over the three
 * other bases of a site, whereas an allele raises one alone. */
typedef struct {
    unsigned parent, variant; /* base codes */
    double bias;              /* the variant over the other two together */
    double heat;              /* its rate, as a share of the hottest change's */
} ChangeLimits;

/* The gene gives the bases around the site. */
ChangeLimits change_at(Str gene, size_t site, unsigned parent, unsigned variant);

/* With the widest limits, for counts that are too rough to hold to those of the site. */
ChangeLimits any_change(unsigned parent, unsigned variant);

/* The ratio of variant to parent that the change may well reach. */
double mutation_reach(ChangeLimits change, double mutation_rate);

/* The ratio of variant to parent that no hotspot reaches, however the other bases stand. The mean
 * rate is 0 if it is unknown. */
double mutation_ceiling(double mutation_rate);

/* From the CDR3s with each base at a site. */
bool mutation_explains(const double cdr3s[4], ChangeLimits change, double mutation_rate);

#endif
