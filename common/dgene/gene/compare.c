#include "dgene/gene/compare.h"

enum { MAX_UNSHARED = 2, MAX_OVERHANG = 3, MIN_OVERLAP = 10 };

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
    return MIN(a.len, b.len) <= common_substring(a, b).len + MAX_UNSHARED;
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
    long needed = MAX(MIN(length, parent_length) - MAX_OVERHANG, MIN_OVERLAP);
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
