#include "align/compare/compare.h"
#include "align/compare/match.h"

#include <math.h>

MismatchCount KERNEL(path_mismatches)(const EncodedRead *read, const AlignTarget *target,
                                      const AlignPath *path)
{
    MismatchCount counts = {0};
    for (const PathBlock *block = path->blocks; block <= path_last(path); block++) {
        for (int word = block->start / 64; 64 * word < block->end; word++) {
            WordComparison bits = compare_word(read, target, block->diagonal, word);
            uint64_t counted = read_bits(read->trusted, 64 * word + block->diagonal) &
                               bits_before(block->end, word) & ~bits_before(block->start, word);
            counts.compared += __builtin_popcountll(bits.known & counted);
            counts.mismatches += __builtin_popcountll(bits.wrong & counted);
        }
    }
    return counts;
}

/* The first keeps products within a float; only some 50 bases of perfect match reach it. From the
 * second a tail would need over 30 matches to recover. */
static const double MAX_TAIL_ODDS = 1e30, MIN_TAIL_ODDS = 1e-20;

float KERNEL(match_tail)(const EncodedRead *read, const AlignTarget *target, const AlignPath *path,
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

/* The score of the trusted bases along a path, each by its own mutability. */
static float score_sites(const EncodedRead *read, const AlignPath *path, const AlignTarget *target,
                         const BaseScores *mutation)
{
    typedef int8_t Bytes __attribute__((vector_size(LANES)));
    const Lanes zero = lanes_of(0);
    Lanes kept = zero, changed = zero;
    int compared = 0;
    for (const PathBlock *block = path->blocks; block <= path_last(path); block++) {
        int end = MIN(block->end, target->end);
        for (int at = block->start; at < end; at += LANES) {
            Bytes sites = (Bytes)lanes_at(target->sites + at), own = sites & 3;
            Bytes codes = (Bytes)lanes_at(read_evidence(read) + at + block->diagonal);
            Lanes known =
                (Lanes)((sites < SITE_UNKNOWN) & (codes < BASE_OTHER)) & lanes_first(end - at);
            Lanes same = (Lanes)(own == codes);
            Lanes level = simde_mm256_srli_epi16((Lanes)sites, 2) & lanes_of(15);
            Lanes change = simde_mm256_add_epi8(
                lanes_lookup(mutation->changed_cost, level),
                lanes_lookup(mutation->substitution_cost, (Lanes)(own * 4 + codes)));
            kept +=
                simde_mm256_sad_epu8(lanes_lookup(mutation->kept_cost, level) & known & same, zero);
            changed += simde_mm256_sad_epu8(change & known & ~same, zero);
            compared += __builtin_popcount(lanes_bits(known));
        }
    }
    int64_t cost = (kept[0] + kept[1] + kept[2] + kept[3]) * CHANGED_UNITS +
                   (changed[0] + changed[1] + changed[2] + changed[3]) * KEPT_UNITS;
    return (float)compared * (float)(2 * M_LN2) -
           (float)cost * (1.0f / (KEPT_UNITS * CHANGED_UNITS));
}

static bool precedes(const ScoredAllele *a, const ScoredAllele *b)
{
    if (a->score != b->score)
        return a->score > b->score;
    return str_compare(a->target->allele->name, b->target->allele->name) < 0;
}

static bool has_same_tail(const ScoredAllele *a, const ScoredAllele *b)
{
    return a->target->tail == b->target->tail && a->path == b->path;
}

void KERNEL(match_choose)(const EncodedRead *read, int limit, const AlignModel *model, int rate,
                          GeneMatch *match)
{
    const BaseScores *mutation = &model->mutation[rate];
    const ScoredAllele *best = NULL;
    float tail_score = 0;
    for (size_t i = 0; i < match->alleles.len; i++) {
        ScoredAllele *scored = &match->alleles.at[i];
        const AlignTarget *target = scored->target;
        const AlignPath *path = scored->path;
        int room = target->allele->segment == 'V' ? limit - path_read_end(path)
                                                  : path_read_start(path) - limit;
        if (!i || !has_same_tail(scored - 1, scored)) {
            GeneTail tail;
            tail_score = logf(KERNEL(match_tail)(read, target, path, room, model, rate, &tail));
        }
        scored->score =
            score_sites(read, path, target, mutation) + tail_score + target->prior - path->penalty;
        if (!best || precedes(scored, best))
            best = scored;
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
static bool is_tie(const EncodedRead *read, const GeneMatch *match, const ScoredAllele *scored)
{
    const AlignTarget *ours = match->target, *other = scored->target;
    float deficit = (match->score - ours->prior) - (scored->score - other->prior);
    if (deficit > ALIGN.tie.same_but_for_tail)
        return false;
    int shift = other->allele->segment == 'V'
                    ? path_last(&match->path)->diagonal - path_last(scored->path)->diagonal
                    : match->path.blocks[0].diagonal - scored->path->blocks[0].diagonal;
    uint64_t differ = 0, tells = 0;
    for (const PathBlock *block = match->path.blocks; block <= path_last(&match->path); block++) {
        if (block->start + shift < other->start || block->end + shift > other->end)
            return false;
        for (int at = block->start; at < block->end; at += 64) {
            BaseWord first = target_word(ours, at), second = target_word(other, at + shift);
            BaseWord bases = read_word(read, at + block->diagonal);
            uint64_t sites = ((first.low ^ second.low) | (first.high ^ second.high) |
                              (first.known ^ second.known)) &
                             bases.known & bits_before(block->end - at, 0);
            differ |= sites;
            tells |= sites & (same_bases(bases, first) | same_bases(bases, second));
        }
    }
    return !differ || (!tells && fabsf(deficit) < ALIGN.tie.same);
}

/* Puts a tie with a lower penalty, such as a functional allele, in the match's place. */
static void prefer_functional(const EncodedRead *read, GeneMatch *match)
{
    const ScoredAllele *best = NULL;
    for (size_t i = 0; i < match->alleles.len; i++) {
        const ScoredAllele *other = &match->alleles.at[i];
        if (other->target->penalty < match->target->penalty && (!best || precedes(other, best)) &&
            path_last(other->path)->diagonal == path_last(&match->path)->diagonal &&
            is_tie(read, match, other))
            best = other;
    }
    if (best) {
        match->target = best->target;
        match->score = best->score;
    }
}

/* Another gene that is nearly as likely. J genes share the half that trimming spares, so a base or
 * two may be all that tells them apart. A chimera may lie halfway between two distant V genes. */
static bool is_rival(const GeneMatch *match, const ScoredAllele *scored)
{
    const AlignTarget *ours = match->target, *other = scored->target;
    if (match->score - scored->score >= ALIGN.tie.rival ||
        str_equal(ours->allele->gene, other->allele->gene))
        return false;
    return other->allele->segment == 'J' ||
           (ours->core_end == other->core_end &&
            count_differences(&ours->planes, &other->planes).mismatches >
                2 * ALIGN.v.cluster_radius);
}

static int compare_ties(const void *left, const void *right)
{
    const Allele *a = *(const Allele *const *)left, *b = *(const Allele *const *)right;
    int order = COMPARE(model_allele_prior(b), model_allele_prior(a));
    return order ? order : str_compare(a->name, b->name);
}

/* Whether one of the first `count` calls has the same bases as the allele. */
static bool has_twin(const CallList *calls, size_t count, const Allele *allele)
{
    for (size_t i = 0; i < count; i++)
        if (str_equal(calls->at[i]->bases, allele->bases))
            return true;
    return false;
}

/* Drops the ties that are unlikely whatever the read: those with a higher penalty than the first,
 * and the rare alleles at the end of a long list. */
static void prune(CallList *calls)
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

void KERNEL(match_calls)(const EncodedRead *read, GeneMatch *match, bool all_ties, CallList *calls)
{
    bool is_v = match->target->allele->segment == 'V';
    if (is_v)
        prefer_functional(read, match);
    calls->len = 0;
    calls_add(calls, match->target->allele);
    for (size_t i = 0; i < match->alleles.len; i++) {
        const ScoredAllele *scored = &match->alleles.at[i];
        if (scored->target != match->target &&
            (is_tie(read, match, scored) || is_rival(match, scored)))
            calls_add(calls, scored->target->allele);
    }
    sort_items(calls->at + 1, calls->len - 1, sizeof *calls->at, compare_ties);
    if (is_v && !all_ties)
        prune(calls);
}
