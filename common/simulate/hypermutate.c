#include "simulate/hypermutate.h"

#include "seq/codons.h"

/* Relative mutabilities, out of HOTTEST, of WRC/GYW, WA/TW, any other base, and SYC/GRS. */
enum { HOTTEST = 16, POLYMERASE_HOTSPOT = 8, NEUTRAL = 3, COLDSPOT = 1 };
/* Of the draws for one mutation; reached only if hardly a base is left to change. */
enum { MOST_DRAWS = 1000 };

/* Of the base `own` after `far` and `near`, on the strand where it is A or C. */
static unsigned mutability(unsigned far, unsigned near, unsigned own)
{
    bool far_weak = far == BASE_A || far == BASE_T, near_purine = near == BASE_A || near == BASE_G;
    if (own == BASE_A)
        return near == BASE_A || near == BASE_T ? POLYMERASE_HOTSPOT : NEUTRAL;
    if (far_weak != near_purine)
        return NEUTRAL;
    return far_weak ? HOTTEST : COLDSPOT;
}

static unsigned mutability_at(const char *bases, size_t length, size_t site)
{
    if (site < 2 || site + 2 >= length)
        return NEUTRAL;
    const char *at = bases + site;
    unsigned own = base_code(*at);
    return own <= BASE_C ? mutability(base_code(at[-2]), base_code(at[-1]), own)
                         : mutability(3 - base_code(at[2]), 3 - base_code(at[1]), 3 - own);
}

static bool is_tolerated(const Rearrangement *ancestor, const char *bases, size_t site)
{
    size_t anchors[] = {ancestor->junction_start, ancestor->junction_end - 3};
    for (size_t i = 0; i < COUNT_OF(anchors); i++)
        if (site >= anchors[i] && site < anchors[i] + 3)
            return translate_codon(bases + anchors[i]) ==
                   translate_codon(ancestor->bases.at + anchors[i]);
    size_t frame = ancestor->junction_start % 3;
    if (!ancestor->productive || site < frame)
        return true;
    size_t codon = site - (site - frame) % 3;
    return codon + 3 > ancestor->bases.len || translate_codon(bases + codon) != '*';
}

static bool try_mutation(const Rearrangement *ancestor, char *bases, gsl_rng *random)
{
    /* One 32-bit draw: 4 bits accept the site, 2 choose the base, and the other 26 the site. */
    uint64_t bits = gsl_rng_get(random);
    size_t length = ancestor->bases.len, site = (size_t)((bits >> 6) * length >> 26);
    char old = bases[site];
    if ((bits & 15) >= mutability_at(bases, length, site) || old != ancestor->bases.at[site])
        return false;
    /* Half are transitions, which flip the high bit of a base's code. */
    static const unsigned flips[] = {2, 2, 1, 3};
    bases[site] = BASE_LETTERS[base_code(old) ^ flips[bits >> 4 & 3]];
    if (is_tolerated(ancestor, bases, site))
        return true;
    bases[site] = old;
    return false;
}

void hypermutate(const Rearrangement *ancestor, char *bases, size_t count, gsl_rng *random)
{
    for (size_t made = 0; made < count; made++)
        for (int draws = 0; draws < MOST_DRAWS && !try_mutation(ancestor, bases, random); draws++)
            continue;
}
