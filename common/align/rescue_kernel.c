/* A read with a third of its bases changed, or from another species, may share only a k-mer or two
 * with the whole germline set. One true hit shows where its V lies, and then every cluster of the
 * locus can be tried there. */
#include "align/banded.h"
#include "align/compare.h"
#include "align/seeds.h"

enum {
    MIN_SURPLUS = 18, /* a chance hit, with its own matches, seldom has more */
    MAX_RESCUED = 16
};

/* Matches less mismatches, over the words that have more of the former, each on its better
 * diagonal. */
static int surplus(const Read *read, const Target *centre, const int *diagonals, int count)
{
    int total = 0;
    for (int word = 0; 64 * word < centre->end; word++) {
        int best = 0;
        for (int i = 0; i < count; i++) {
            WordComparison bits = compare_word(read, centre, diagonals[i], word);
            best =
                MAX(best, __builtin_popcountll(bits.known) - 2 * __builtin_popcountll(bits.wrong));
        }
        total += best;
    }
    return total;
}

/* Nominates the clusters that fit best with their first bases, or their Cys, where the guide's are.
 */
static void sweep(const VIndex *index, const Read *read, const Target *guide, int diagonal,
                  Seeds *seeds)
{
    int scores[MAX_RESCUED + 1];
    seeds->n_candidates = 0;
    for (size_t i = 0; i < index->clusters.len; i++) {
        const Target *centre = index->clusters.at[i].members;
        if (centre->allele->locus != guide->allele->locus)
            continue;
        Candidate candidate = {&index->clusters.at[i], 1, {diagonal}};
        int shift = guide->core_end - centre->core_end;
        if (shift && abs(shift) <= MAX_SPREAD)
            candidate.diagonals[candidate.n_diagonals++] = diagonal + shift;
        int score = surplus(read, centre, candidate.diagonals, candidate.n_diagonals);
        int place = seeds->n_candidates;
        for (; place && scores[place - 1] < score; place--) {
            scores[place] = scores[place - 1];
            seeds->candidates[place] = seeds->candidates[place - 1];
        }
        scores[place] = score;
        seeds->candidates[place] = candidate;
        seeds->n_candidates = MIN(seeds->n_candidates + 1, MAX_RESCUED);
    }
}

void KERNEL(seeds_rescue)(const VIndex *index, const Read *forward, const Read *backward,
                          Seeds *seeds)
{
    const Target *guide = NULL;
    int best = MIN_SURPLUS - 1, best_diagonal = 0;
    for (size_t i = 0; i < seeds->hits.len; i++) {
        Hit hit = seeds->hits.at[i];
        bool reverse = hit_group(hit) % 2;
        const Target *centre = index->clusters.at[hit_group(hit) / 2].members;
        int diagonal = offset_diagonal(hit_offset(hit), reverse, forward->len);
        int score = surplus(reverse ? backward : forward, centre, &diagonal, 1);
        if (score > best) {
            best = score;
            best_diagonal = diagonal;
            guide = centre;
            seeds->reverse = reverse;
        }
    }
    if (guide)
        sweep(index, seeds->reverse ? backward : forward, guide, best_diagonal, seeds);
}
