#include "align/compare.h"
#include "align/match.h"

#include <math.h>

static bool precedes(const Contender *a, const Contender *b)
{
    if (a->score != b->score)
        return a->score > b->score;
    return str_compare(a->target->allele->name, b->target->allele->name) < 0;
}

void KERNEL(match_choose)(const Read *read, int limit, const Mutation *mutation,
                          const Trimming *trimming, Match *match)
{
    const Contender *best = NULL;
    for (size_t i = 0; i < match->contenders.len; i++) {
        Contender *contender = &match->contenders.at[i];
        const Target *target = contender->target;
        const Path *path = contender->path;
        int room = target->allele->segment == 'V' ? limit - path_read_end(path)
                                                  : path_read_start(path) - limit;
        Tail tail;
        contender->score = score_sites(contender->projected, path, target, mutation) +
                           logf(match_tail(read, target, path, room, mutation, trimming, &tail)) +
                           target->prior - path->penalty;
        if (!best || precedes(contender, best))
            best = contender;
    }
    match->target = NULL;
    if (!best)
        return;
    path_copy(&match->path, best->path);
    path_cut(&match->path, best->target->start, best->target->end, read);
    match->score = best->score;
    match->target = match->path.n_blocks ? best->target : NULL;
}

/* Whether the contender has the match's matches and mismatches at the same bases of the read. */
static bool is_tie(const Read *read, const Match *match, const Planes *projected,
                   const Contender *contender)
{
    const Target *other = contender->target;
    bool is_v = other->allele->segment == 'V';
    int shift = is_v ? path_last(&match->path)->diagonal - path_last(contender->path)->diagonal
                     : match->path.blocks[0].diagonal - contender->path->blocks[0].diagonal;
    if (!shift)
        return look_alike(projected, match->target, other);
    const uint8_t *codes = read_codes(read);
    for (const Block *block = match->path.blocks; block <= path_last(&match->path); block++) {
        if (block->start + shift < other->start || block->end + shift > other->end)
            return false;
        for (int at = block->start; at < block->end; at++) {
            uint8_t base = codes[at + block->diagonal];
            if ((base == match->target->codes[at]) != (base == other->codes[at + shift]))
                return false;
        }
    }
    return true;
}

static int compare_ties(const void *left, const void *right)
{
    const Allele *a = *(const Allele *const *)left, *b = *(const Allele *const *)right;
    int order = COMPARE(model_allele_prior(b), model_allele_prior(a));
    return order ? order : str_compare(a->name, b->name);
}

void KERNEL(match_calls)(const Read *read, const Match *match, Calls *calls)
{
    Planes projected = project(read, &match->path);
    calls->len = 0;
    calls_add(calls, match->target->allele);
    for (size_t i = 0; i < match->contenders.len; i++) {
        const Contender *contender = &match->contenders.at[i];
        if (contender->target != match->target && is_tie(read, match, &projected, contender))
            calls_add(calls, contender->target->allele);
    }
    sort_items(calls->at + 1, calls->len - 1, sizeof *calls->at, compare_ties);
}
