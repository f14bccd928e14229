#include "align/compare.h"
#include "align/match.h"

#include <math.h>

/* In nats: likelihoods this close are equal. A tail's evidence is weak, since N bases often match.
 */
static const float SAME_LIKELIHOOD = 0.01f, SAME_BUT_FOR_TAIL = 0.7f;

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

/* A tie is as likely as the match, and differs from it only where the read has neither's base. */
static bool is_tie(const Read *read, const Match *match, const Contender *contender)
{
    const Target *ours = match->target, *other = contender->target;
    float deficit = (match->score - ours->prior) - (contender->score - other->prior);
    if (deficit > SAME_BUT_FOR_TAIL)
        return false;
    int shift = other->allele->segment == 'V'
                    ? path_last(&match->path)->diagonal - path_last(contender->path)->diagonal
                    : match->path.blocks[0].diagonal - contender->path->blocks[0].diagonal;
    uint8_t differ = 0, tells = 0;
    for (const Block *block = match->path.blocks; block <= path_last(&match->path); block++) {
        if (block->start + shift < other->start || block->end + shift > other->end)
            return false;
        const uint8_t *codes = read_codes(read) + block->diagonal;
        for (int at = block->start; at < block->end; at++) {
            uint8_t first = ours->codes[at], second = other->codes[at + shift];
            differ |= (first != second) & (codes[at] != BASE_OTHER);
            tells |= (first != second) & ((codes[at] == first) | (codes[at] == second));
        }
    }
    return !differ || (!tells && fabsf(deficit) < SAME_LIKELIHOOD);
}

void KERNEL(match_prefer_sound)(const Read *read, Match *match)
{
    const Contender *best = NULL;
    for (size_t i = 0; i < match->contenders.len; i++) {
        const Contender *other = &match->contenders.at[i];
        if (other->target->doubt < match->target->doubt && (!best || precedes(other, best)) &&
            path_last(other->path)->diagonal == path_last(&match->path)->diagonal &&
            is_tie(read, match, other))
            best = other;
    }
    if (best) {
        match->target = best->target;
        match->score = best->score;
    }
}

/* J genes share the half that trimming spares, so a base or two may be all that tells them apart.
 */
static bool is_rival_j(const Match *match, const Contender *contender)
{
    const Allele *ours = match->target->allele, *other = contender->target->allele;
    return other->segment == 'J' && match->score - contender->score < RIVAL_NATS &&
           !str_equal(ours->gene, other->gene);
}

static int compare_ties(const void *left, const void *right)
{
    const Allele *a = *(const Allele *const *)left, *b = *(const Allele *const *)right;
    int order = COMPARE(model_allele_prior(b), model_allele_prior(a));
    return order ? order : str_compare(a->name, b->name);
}

void KERNEL(match_calls)(const Read *read, const Match *match, Calls *calls)
{
    calls->len = 0;
    calls_add(calls, match->target->allele);
    for (size_t i = 0; i < match->contenders.len; i++) {
        const Contender *contender = &match->contenders.at[i];
        if (contender->target != match->target &&
            (is_tie(read, match, contender) || is_rival_j(match, contender)))
            calls_add(calls, contender->target->allele);
    }
    sort_items(calls->at + 1, calls->len - 1, sizeof *calls->at, compare_ties);
}
