#include "dgene/relation.h"

#include "model/targeting.h"

#include <math.h>

/* The limits of hypermutation allow for a site being hotter than model/targeting.h has it, and were
 * chosen on simulated CDR3s and on real switched memory. Rates are multiples of the mean base's. */
static const struct {
    size_t max_unshared;  /* bases of the shorter of two similar genes; MINING-D's */
    long max_overhang;    /* bases of an allele beyond its sister; MINING-D's slack at an end */
    long min_overlap;     /* bases of the two; the shortest D genes have 10 */
    double hotspot;       /* the rate of a typical one */
    double extreme;       /* times that, for the hottest */
    double max_site_rate; /* mutations per base */
    double margin;        /* times the table's rates, which a site may have */
    double max_bias;      /* one new base over the other two together, at a hotspot */
    double least;         /* no change's limits are below this share of a hotspot's */
    /* A person's two alleles are used at like rates, so a variant rarer than this share of its
     * parent is put down to mutation or sequencing error. */
    double min_allele_ratio;
} LIMITS = {.max_unshared = 2,
            .max_overhang = 3,
            .min_overlap = 10,
            .hotspot = 4,
            .extreme = 2.5,
            .max_site_rate = 0.5,
            .margin = 2.5,
            .max_bias = 3,
            .least = 0.5,
            .min_allele_ratio = 0.1};

Str common_substring(Str a, Str b)
{
    Str longest = {a.at, 0};
    for (size_t i = 0; i + longest.len < a.len; i++) {
        for (size_t j = 0; j + longest.len < b.len && i + longest.len < a.len; j++) {
            size_t run = 0;
            while (i + run < a.len && j + run < b.len && a.at[i + run] == b.at[j + run])
                run++;
            if (run > longest.len)
                longest = (Str){a.at + i, run};
        }
    }
    return longest;
}

bool genes_similar(Str a, Str b)
{
    return MIN(a.len, b.len) <= common_substring(a, b).len + LIMITS.max_unshared;
}

Overlay best_overlay(Str a, Str b)
{
    Overlay best = {0};
    for (int shift = -(int)a.len; shift < (int)b.len; shift++) {
        int matches = 0;
        for (int i = MAX(0, -shift); i < MIN((int)a.len, (int)b.len - shift); i++)
            matches += a.at[i] == b.at[i + shift];
        if (matches > best.matches)
            best = (Overlay){shift, matches};
    }
    return best;
}

bool find_substitution(Str variant, Str parent, Mismatch *substitution)
{
    long length = (long)variant.len, parent_length = (long)parent.len;
    long needed = MAX(MIN(length, parent_length) - LIMITS.max_overhang, LIMITS.min_overlap);
    for (long shift = -length; shift < parent_length; shift++) {
        long start = MAX(0, -shift), end = MIN(length, parent_length - shift);
        long mismatches = 0, site = 0;
        for (long i = start; i < end && mismatches < 2; i++) {
            if (variant.at[i] != parent.at[i + shift]) {
                mismatches++;
                site = i;
            }
        }
        if (mismatches == 1 && end - start >= needed) {
            *substitution = (Mismatch){(size_t)site, (size_t)(site + shift), (size_t)(site - start),
                                       (size_t)(end - site - 1)};
            return true;
        }
    }
    return false;
}

double hotspot_rate(double mutation_rate)
{
    return fmin(LIMITS.hotspot * mutation_rate, LIMITS.max_site_rate);
}

/* A table's rate as a share of a hotspot's, allowing for the site being hotter. */
static double heat_of(double rate, double hotspot)
{
    return fmin(fmax(LIMITS.margin * rate / hotspot, LIMITS.least), 1);
}

/* Sites of one context differ most in which base they favour, so a hot one may favour any. */
ChangeLimits change_at(Str gene, size_t site, unsigned parent, unsigned variant)
{
    enum { CENTRE = 5 * 5 }; /* the place of the site's own base in a context */
    unsigned flanks = targeting_context(gene, site) - CENTRE * base_code(gene.at[site]);
    Targeting table = targeting_table(LOCUS_IGH)[flanks + CENTRE * parent];
    bool transition = (parent ^ variant) == 2; /* which flips the high bit of a base's code */
    double bias = LIMITS.max_bias * (transition ? 1 : heat_of(table.mutability, LIMITS.hotspot));
    double favourite = LIMITS.hotspot * LIMITS.max_bias / (LIMITS.max_bias + 1);
    return (ChangeLimits){parent, variant, bias, heat_of(table.rate[variant], favourite)};
}

ChangeLimits any_change(unsigned parent, unsigned variant)
{
    return (ChangeLimits){parent, variant, LIMITS.max_bias, 1};
}

/* Of variant to parent, for the favourite change of a typical hotspot. */
static double hotspot_ratio(double mutation_rate)
{
    double rate = hotspot_rate(mutation_rate);
    return rate * LIMITS.max_bias / (LIMITS.max_bias + 1) / (1 - rate);
}

double mutation_reach(ChangeLimits change, double mutation_rate)
{
    return change.heat * hotspot_ratio(mutation_rate);
}

double mutation_ceiling(double mutation_rate)
{
    return mutation_rate > 0
               ? LIMITS.extreme * fmax(hotspot_ratio(mutation_rate), LIMITS.min_allele_ratio)
               : 1;
}

/* Selection can hide a site's other changes, so up to some ratio their absence proves nothing. */
bool mutation_explains(const double cdr3s[4], ChangeLimits change, double mutation_rate)
{
    double parent = cdr3s[change.parent], variant = cdr3s[change.variant];
    double others = cdr3s[0] + cdr3s[1] + cdr3s[2] + cdr3s[3] - parent - variant;
    return variant <
               fmax(mutation_reach(change, mutation_rate), LIMITS.min_allele_ratio) * parent ||
           variant < fmin(change.bias * others, mutation_ceiling(mutation_rate) * parent);
}
