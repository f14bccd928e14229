/* A sequence at the sites that vary in a clone: four bits for each site, 16 sites to a word. A
 * site's bits are the set of bases that it may be, as 1 << code. Unused sites of the last word are
 * A. */
#ifndef IGSIEVE_CLONE_TREE_STATES_H
#define IGSIEVE_CLONE_TREE_STATES_H

#include "seq/bases.h"

#include <stddef.h>
#include <stdint.h>

enum { SITES_PER_WORD = 16 };

#define EACH_SITE UINT64_C(0x1111111111111111) /* the lowest bit of each */

/* The lowest bit of each site whose set is not empty. */
static inline uint64_t occupied(uint64_t sets)
{
    sets |= sets >> 2;
    return (sets | sets >> 1) & EACH_SITE;
}

/* At each site, `first` unless it is empty, and then `second`. */
static inline uint64_t or_else(uint64_t first, uint64_t second)
{
    return first | (second & ~(occupied(first) * ANY_BASE));
}

/* The first base of each set. */
static inline uint64_t first_bases(uint64_t sets)
{
    return sets & ~((sets << 1 & 14 * EACH_SITE) | (sets << 2 & 12 * EACH_SITE) |
                    (sets << 3 & 8 * EACH_SITE));
}

static inline void add_bases(uint64_t *restrict sets, const uint64_t *added, size_t n_words)
{
    for (size_t i = 0; i < n_words; i++)
        sets[i] |= added[i];
}

static inline unsigned set_at(const uint64_t *states, size_t site)
{
    return states[site / SITES_PER_WORD] >> 4 * (site % SITES_PER_WORD) & ANY_BASE;
}

/* The code of a site that has one base. */
static inline unsigned base_at(const uint64_t *states, size_t site)
{
    return (unsigned)__builtin_ctz(set_at(states, site));
}

/* The site of the lowest bit of `bits`, in word `word`. */
static inline size_t first_site(size_t word, uint64_t bits)
{
    return word * SITES_PER_WORD + (size_t)__builtin_ctzll(bits) / 4;
}

/* The base of that bit. */
static inline unsigned first_code(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits) % 4;
}

/* The sites at which `wanted` has no base in common with either of two sequences. */
static inline unsigned count_unmatched(const uint64_t *wanted, const uint64_t *one,
                                       const uint64_t *other, size_t n_words)
{
    uint64_t sums = 0; /* four of 16 bits */
    for (size_t i = 0; i < n_words; i++) {
        uint64_t unmatched = occupied(wanted[i] & (one[i] | other[i])) ^ EACH_SITE;
        unmatched += unmatched >> 4;
        sums += (unmatched + (unmatched >> 8)) & 0x000f000f000f000f;
    }
    return (unsigned)(sums * 0x0001000100010001 >> 48);
}

#endif
