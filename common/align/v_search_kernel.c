#include "align/v_search.h"

#include "align/compare.h"

#include <limits.h>
#include <simde/x86/avx2.h>

enum {
    PIECE = 16,      /* bases, in a sketch */
    PIECE_WORDS = 8, /* TARGET_WORDS, rounded up to whole vectors */
    MISMATCH_SWING = MATCH_POINTS - MISMATCH_POINTS,
    SKETCH_GAP_POINTS =
        8, /* less than a gap's worth, as a sketch can put one only between pieces */
    CLUSTER_MARGIN = 2 * MISMATCH_SWING,
    ALLELE_MARGIN = 3 * MISMATCH_SWING,
    POINTS_PER_NAT = 2,
    CLOSE_GENES = 6, /* bases apart */
    MAX_BANDED = 4,
    MIN_POINTS_BANDED = 32, /* fewer would not pay for a gap or a clip */
    MIN_BAND_RATE = 2       /* the allele may differ from its centre even in an unmutated read */
};

/* A quick local alignment to a cluster's centre, on the diagonals of its seeds. */
typedef struct {
    const Candidate *candidate;
    int points;
    int low, high; /* the diagonals that it uses */
} Sketch;

/* `weight` for each bit set in each piece of four words. */
static simde__m256i count_by_piece(const uint64_t *words, int8_t weight)
{
    const simde__m256i counts = simde_mm256_broadcastsi128_si256(
        simde_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const simde__m256i nibble = simde_mm256_set1_epi8(15);
    simde__m256i bits = simde_mm256_setr_epi64x((int64_t)words[0], (int64_t)words[1],
                                                (int64_t)words[2], (int64_t)words[3]);
    simde__m256i low = simde_mm256_and_si256(bits, nibble);
    simde__m256i high = simde_mm256_and_si256(simde_mm256_srli_epi16(bits, 4), nibble);
    simde__m256i by_byte = simde_mm256_add_epi8(simde_mm256_shuffle_epi8(counts, low),
                                                simde_mm256_shuffle_epi8(counts, high));
    return simde_mm256_maddubs_epi16(by_byte, simde_mm256_set1_epi8(weight));
}

static void score_pieces(const Read *read, const Target *centre, int diagonal, int16_t *points)
{
    uint64_t known[PIECE_WORDS] = {0}, wrong[PIECE_WORDS] = {0};
    for (int word = 0; word < TARGET_WORDS; word++) {
        WordComparison bits = compare_word(read, centre, diagonal, word);
        known[word] = bits.known;
        wrong[word] = bits.wrong;
    }
    for (int word = 0; word < PIECE_WORDS; word += 4) {
        simde__m256i gained = count_by_piece(known + word, MATCH_POINTS);
        simde__m256i lost = count_by_piece(wrong + word, MISMATCH_SWING);
        simde_mm256_storeu_si256(points + 4 * word, simde_mm256_sub_epi16(gained, lost));
    }
}

/* Its points are 0 if they are sure to fall short of `needed`. */
static Sketch sketch_of(const Read *read, const Candidate *candidate, int needed)
{
    const Target *centre = candidate->cluster->members;
    int16_t points[MAX_DIAGONALS][4 * PIECE_WORDS], most[4 * PIECE_WORDS] = {0}, bound = 0;
    for (int i = 0; i < candidate->n_diagonals; i++) {
        score_pieces(read, centre, candidate->diagonals[i], points[i]);
        for (int piece = 0; piece < 4 * PIECE_WORDS; piece++)
            most[piece] = MAX(most[piece], points[i][piece]);
    }
    for (int piece = 0; piece < 4 * PIECE_WORDS; piece++)
        bound = (int16_t)(bound + most[piece]);
    if (bound < needed)
        return (Sketch){0};

    /* A chain is its points above one bit for each diagonal that it has used. */
    int chains[MAX_DIAGONALS] = {0}, leading = 0, best = 1;
    for (int piece = 0; PIECE * piece < centre->end; piece++) {
        int switched = MAX(leading - (SKETCH_GAP_POINTS << MAX_DIAGONALS), 0);
        leading = 0;
        for (int i = 0; i < MAX_DIAGONALS && i < candidate->n_diagonals; i++) {
            chains[i] =
                (MAX(chains[i], switched) | 1 << i) + points[i][piece] * (1 << MAX_DIAGONALS);
            leading = MAX(leading, chains[i]);
        }
        best = MAX(best, leading);
    }
    Sketch sketch = {candidate, best >> MAX_DIAGONALS, INT_MAX, INT_MIN};
    for (int i = 0; i < candidate->n_diagonals; i++) {
        if (best >> i & 1) {
            sketch.low = MIN(sketch.low, candidate->diagonals[i]);
            sketch.high = MAX(sketch.high, candidate->diagonals[i]);
        }
    }
    return sketch;
}

/* What a cluster's centre must reach if one of its members is to rival the top cluster. */
static int points_needed(const Cluster *cluster, const Sketch *top)
{
    return top->points - MISMATCH_SWING * cluster->radius - CLUSTER_MARGIN;
}

/* Those that may hold the best allele, best first. */
static int rank_sketches(const Read *read, const Seeds *seeds, Sketch *ranked)
{
    int count = 0;
    for (int i = 0; i < seeds->n_candidates; i++) {
        const Candidate *candidate = &seeds->candidates[i];
        int needed = count ? MAX(points_needed(candidate->cluster, ranked), 1) : 1;
        Sketch sketch = sketch_of(read, candidate, needed);
        if (sketch.points < needed)
            continue;
        int place = count++;
        for (; place && ranked[place - 1].points < sketch.points; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = sketch;
    }
    return count;
}

typedef struct {
    const Model *model;
    const Read *read;
    BandScratch *band;
    const Sketch *top;
    bool irregular; /* the top cluster needed a gap or a clip */
    int rate;
    int n_banded;
    struct {
        int layout;
        const Fit *fit;
    } banded[MAX_BANDED];
} Search;

static const Fit *finish_fit(const Read *read, const Target *centre, Fit *fit)
{
    path_cut(&fit->path, centre->start, centre->core_end, read);
    fit->projected = project(read, &fit->path);
    return fit->path.n_blocks ? fit : NULL;
}

static const Fit *fit_banded(Search *search, const Sketch *sketch, Fit *fit)
{
    const Cluster *cluster = sketch->candidate->cluster;
    for (int i = 0; i < search->n_banded; i++)
        if (search->banded[i].layout == cluster->layout)
            return search->banded[i].fit;
    if (search->n_banded == MAX_BANDED || sketch->points < MIN_POINTS_BANDED)
        return NULL;
    KERNEL(align_banded)
    (search->read, cluster->members, sketch->low, sketch->high,
     &search->model->mutation[search->rate], search->band, &fit->path);
    if (sketch == search->top)
        search->irregular = fit->path.penalty > 0;
    search->banded[search->n_banded].layout = cluster->layout;
    return search->banded[search->n_banded++].fit = finish_fit(search->read, cluster->members, fit);
}

/* NULL if the cluster is not worth aligning. */
static const Fit *fit_cluster(Search *search, const Sketch *sketch, Fit *fit)
{
    const Target *centre = sketch->candidate->cluster->members;
    bool eager = sketch == search->top || search->irregular;
    if (sketch->low != sketch->high &&
        (eager || sketch->points + SKETCH_GAP_POINTS >= search->top->points))
        return fit_banded(search, sketch, fit);
    fit->path.n_blocks = 1;
    fit->path.penalty = 0;
    fit->path.blocks[0] = (Block){centre->start, centre->end, sketch->candidate->diagonals[0]};
    if (sketch->low == sketch->high)
        fit->path.blocks[0].diagonal = sketch->low;
    if (!finish_fit(search->read, centre, fit))
        return NULL;
    if (eager && is_rough(&fit->projected, centre, fit->path.blocks[0]))
        return fit_banded(search, sketch, fit);
    return fit;
}

/* The rate that the sketch's points imply, for the gaps; it errs high when the read has a flank. */
static int first_rate(const Read *read, const Sketch *sketch)
{
    const Target *centre = sketch->candidate->cluster->members;
    int overlap = MIN(centre->core_end, read->len - sketch->low) - MAX(0, -sketch->low);
    int mismatches = (MATCH_POINTS * overlap - sketch->points) / MISMATCH_SWING;
    int rate = model_rate(centre->allele->locus, MAX(mismatches, 0), MAX(overlap, 0));
    return MAX(rate, MIN_BAND_RATE);
}

/* The bases of the read at which two contenders differ; 0 if they do not lie alike along it. */
static int distance_between(const Contender *a, const Contender *b)
{
    if (a->path->blocks[0].diagonal != b->path->blocks[0].diagonal ||
        path_last(a->path)->diagonal != path_last(b->path)->diagonal ||
        a->target->core_end != b->target->core_end)
        return 0;
    int distance = 0;
    for (int word = 0; word < TARGET_WORDS; word++)
        distance +=
            __builtin_popcountll(a->projected->known[word] &
                                 mismatch_bits(&a->target->planes, &b->target->planes, word));
    return distance;
}

/* Keeps the contenders that hotspots and priors could put ahead of the one with most points.
 * Mutation does not bring a read halfway to a distant gene: such a read is a chimera, of which
 * hotspots say nothing, and it goes to the gene that explains most of it. */
static void shortlist(Match *match, Contender leader, int mismatches)
{
    int margin = MIN(ALLELE_MARGIN, 2 * MISMATCH_SWING - 1 + mismatches / 16);
    size_t kept = 0;
    for (size_t i = 0; i < match->contenders.len; i++) {
        const Contender *contender = &match->contenders.at[i];
        float behind = leader.score - contender->score;
        if (behind == 0 || (behind <= (float)margin &&
                            distance_between(&leader, contender) <= CLOSE_GENES + mismatches / 2))
            match->contenders.at[kept++] = *contender;
    }
    match->contenders.len = kept;
}

int KERNEL(v_search)(const Model *model, const Read *read, const Seeds *seeds, BandScratch *band,
                     Fit *fits, Match *match)
{
    Sketch ranked[MAX_CANDIDATES];
    int count = rank_sketches(read, seeds, ranked), best = INT_MIN / 2;
    match->contenders.len = 0;
    if (!count)
        return 0;
    Search search = {model, read, band, ranked, .rate = first_rate(read, ranked)};
    Counts best_counts = {0};
    Contender leader = {0};
    for (int i = 0; i < count; i++) {
        const Cluster *cluster = ranked[i].candidate->cluster;
        if (ranked[i].points < points_needed(cluster, ranked))
            continue;
        const Fit *fit = fit_cluster(&search, &ranked[i], &fits[i]);
        for (int member = 0; fit && member < cluster->n_members; member++) {
            const Target *target = &cluster->members[member];
            Counts counts = count_differences(&fit->projected, &target->planes);
            int points = points_of(counts) - (int)(POINTS_PER_NAT * fit->path.penalty);
            if (points + ALLELE_MARGIN < best)
                continue;
            vec_push(&match->contenders,
                     (Contender){target, &fit->path, &fit->projected, (float)points});
            if (points > best) {
                best = points;
                leader = match->contenders.at[match->contenders.len - 1];
                best_counts = counts;
            }
        }
    }
    if (!leader.target)
        return 0;
    shortlist(match, leader, best_counts.mismatches);
    Locus locus = leader.target->allele->locus;
    return model_rate(locus, best_counts.mismatches, best_counts.compared);
}
