#include "align/compare/match.h"

/* The first keeps products within a float; only some 50 bases of perfect match reach it. From the
 * second a tail would need over 30 matches to recover. */
static const double MAX_TAIL_ODDS = 1e30, MIN_TAIL_ODDS = 1e-20;

float match_tail(const EncodedRead *read, const AlignTarget *target, const AlignPath *path,
                 int room, const AlignModel *model, int rate, GeneTail *tail)
{
    bool is_v = target->allele->segment == 'V';
    const PathBlock *block = is_v ? path_last(path) : path->blocks;
    int step = is_v ? 1 : -1, at = is_v ? block->end : block->start - 1;
    int len = is_v ? target->end - block->end : block->start - target->start;
    bool whole = is_v ? block->end == target->core_end : block->start <= target->core_start;
    if (!whole || target->anchor == NO_ANCHOR || room <= 0) {
        tail->count = 1;
        return tail->odds[0] = 1;
    }
    const float *kept = (is_v ? model->v_trimming : model->j_trimming) + MAX_PALINDROME + len;
    const uint8_t *codes = read_codes(read) + block->diagonal;
    double odds = 1;
    float sum = tail->odds[0] = kept[0];
    int n = 1;
    for (int most = MIN(len + MAX_PALINDROME, room); n <= most && odds > MIN_TAIL_ODDS;
         n++, at += step) {
        odds *= model->mutation[rate].odds[target->sites[at]][codes[at]];
        sum += tail->odds[n] = (float)MIN(odds, MAX_TAIL_ODDS) * kept[-n];
    }
    tail->count = n;
    return sum;
}

/* Whether one of the first `count` calls has the same bases as the allele. */
static bool has_twin(const CallList *calls, size_t count, const Allele *allele)
{
    for (size_t i = 0; i < count; i++)
        if (str_equal(calls->at[i]->bases, allele->bases))
            return true;
    return false;
}

void calls_prune(CallList *calls)
{
    const Allele *first = calls->at[0];
    size_t kept = 1;
    for (size_t i = 1; i < calls->len; i++) {
        const Allele *tie = calls->at[i];
        if (model_allele_penalty(tie) > model_allele_penalty(first))
            continue;
        if ((int)kept < ALIGN.tie.short_list ||
            model_allele_prior(first) - model_allele_prior(tie) < ALIGN.tie.rival ||
            has_twin(calls, kept, tie))
            calls->at[kept++] = tie;
    }
    calls->len = kept;
}

void calls_add(CallList *calls, const Allele *allele)
{
    for (size_t i = 0; i < calls->len; i++)
        if (str_equal(calls->at[i]->call, allele->call))
            return;
    vec_push(calls, allele);
}
