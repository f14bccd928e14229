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
            tail_score = logf(match_tail(read, target, path, room, model, rate, &tail));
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

void KERNEL(match_prefer_functional)(const EncodedRead *read, GeneMatch *match)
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

void KERNEL(match_calls)(const EncodedRead *read, const GeneMatch *match, CallList *calls)
{
    calls->len = 0;
    calls_add(calls, match->target->allele);
    for (size_t i = 0; i < match->alleles.len; i++) {
        const ScoredAllele *scored = &match->alleles.at[i];
        if (scored->target != match->target &&
            (is_tie(read, match, scored) || is_rival(match, scored)))
            calls_add(calls, scored->target->allele);
    }
    sort_items(calls->at + 1, calls->len - 1, sizeof *calls->at, compare_ties);
}
