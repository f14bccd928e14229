#include "align/compare/target.h"

#include "base/dict.h"
#include "base/hash.h"

static void find_runs(AlignTarget *target, Arena *arena)
{
    Str gapped = target->allele->gapped;
    PathBlock runs[MAX_TARGET];
    int count = 0;
    for (int column = 0, at = target->start; at < target->end; column++) {
        if (is_gap(gapped.at[column]))
            continue;
        if (!count || runs[count - 1].diagonal != column - at)
            runs[count++] = (PathBlock){at, at, column - at};
        runs[count - 1].end = ++at;
    }
    target->n_runs = count;
    target->runs =
        memcpy(arena_alloc(arena, (size_t)count, sizeof *runs), runs, (size_t)count * sizeof *runs);
}

void target_init(AlignTarget *target, const Allele *allele, int start, Arena *arena)
{
    int end = start + (int)allele->bases.len;
    *target = (AlignTarget){.allele = allele,
                            .start = start,
                            .end = end,
                            .anchor = NO_ANCHOR,
                            .core_start = start,
                            .core_end = end,
                            .prior = model_allele_prior(allele),
                            .penalty = model_allele_penalty(allele)};
    if (allele->anchor != NO_ANCHOR) {
        target->anchor = start + allele->anchor;
        if (allele->segment == 'V')
            target->core_end = target->anchor + 3;
        else
            target->core_start = target->anchor;
    }
    if (allele->segment == 'V')
        find_runs(target, arena);
    size_t padded = (size_t)end + 2 * MAX_PALINDROME;
    uint8_t *codes = memset(arena_alloc(arena, padded, 1), BASE_OTHER, padded);
    uint8_t *sites = memset(arena_alloc(arena, padded + 32, 1), SITE_UNKNOWN, padded + 32);
    model_sites(allele, codes + start, sites + start);
    target->codes = codes + MAX_PALINDROME;
    target->sites = sites + MAX_PALINDROME;
    int first = allele->segment == 'V' ? target->core_end : -MAX_PALINDROME;
    int last = allele->segment == 'V' ? end + MAX_PALINDROME : MIN(target->core_start + 3, end);
    target->tail =
        hash_combine(hash_bytes((Str){(const char *)target->sites + first, (size_t)(last - first)}),
                     (uint64_t)first + (uint64_t)target->anchor);
    for (int i = 0; i < end; i++) {
        uint64_t code = target->codes[i];
        target->planes.low[i / 64] |= (code & 1) << i % 64;
        target->planes.high[i / 64] |= (code >> 1 & 1) << i % 64;
        target->planes.known[i / 64] |= (uint64_t)(code != BASE_OTHER) << i % 64;
    }
}
