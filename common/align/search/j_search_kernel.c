#include "align/compare/compare.h"
#include "align/search/search.h"

enum { STRETCH = J_STRETCH, VECTORS = STRETCH / 32 };

typedef struct {
    const TargetCluster *cluster;
    int points, core; /* the read's position where that starts */
} JPlacement;

/* The points of each of a stretch's bases against each germline code. */
typedef struct {
    int8_t points[BASE_OTHER + 1][STRETCH + 2 * MAX_J_BASES];
} QueryProfile;

static void fill_profile(QueryProfile *profile, const uint8_t *codes)
{
    for (uint8_t theirs = 0; theirs < (uint8_t)BASE_OTHER; theirs++)
        for (size_t i = 0; i < sizeof profile->points[0]; i++)
            profile->points[theirs][i] = (int8_t)(codes[i] == theirs       ? MATCH_POINTS
                                                  : codes[i] == BASE_OTHER ? 0
                                                                           : MISMATCH_POINTS);
    memset(profile->points[BASE_OTHER], 0, sizeof profile->points[0]);
}

/* The best local match with the core starting at each of `count` positions. It is built from the
 * J's last base back, since the other end is trimmed. Sums saturate at 127. */
static JPlacement slide(const QueryProfile *profile, const TargetCluster *cluster, int first,
                        int count)
{
    const AlignTarget *target = cluster->members;
    const simde__m256i clipped = simde_mm256_set1_epi8((int8_t)-ALIGN.j.clip_points);
    simde__m256i running[VECTORS], best[VECTORS];
    for (int v = 0; v < VECTORS; v++)
        running[v] = best[v] = simde_mm256_setzero_si256();
    for (int at = target->end; at-- > 0;) {
        const int8_t *points =
            profile->points[target->codes[at]] + MAX_J_BASES + at - target->core_start;
        for (int v = 0; v < VECTORS; v++) {
            running[v] = simde_mm256_adds_epi8(simde_mm256_max_epi8(running[v], clipped),
                                               simde_mm256_loadu_si256(points + 32 * v));
            best[v] = simde_mm256_max_epi8(best[v], running[v]);
        }
    }
    int8_t points[STRETCH];
    memcpy(points, best, sizeof points);
    int16_t top = 0; /* the points, above the lane counted from the last */
    for (int16_t lane = 0; lane < (int16_t)STRETCH; lane++) {
        int16_t key = (int16_t)((lane < (int16_t)count ? points[lane] : 0) * 128 + 127 - lane);
        top = MAX(top, key);
    }
    return (JPlacement){cluster, top / 128, first + 127 - top % 128};
}

/* Keeps the best MAX_FITS, in order. */
static int insert_placement(JPlacement *ranked, int count, JPlacement placement)
{
    int place = count;
    for (; place && ranked[place - 1].points < placement.points; place--)
        ranked[place] = ranked[place - 1];
    ranked[place] = placement;
    return MIN(count + 1, MAX_FITS);
}

/* The same match as slide() finds, for all of a bundle's clusters at one position. */
static void place_at(const JBundle *bundle, const uint8_t *codes, int8_t points[J_LANES])
{
    enum { M = MATCH_POINTS, X = MISMATCH_POINTS };
    static const int8_t POINTS[N_CODES][16] = {
        {M, X, X, X}, {X, M, X, X}, {X, X, M, X}, {X, X, X, M}};
    Lanes running = lanes_of(0), best = running;
    for (int row = bundle->end_row; row-- > bundle->first_row;) {
        running = simde_mm256_adds_epi8(
            simde_mm256_max_epi8(running, lanes_of(-ALIGN.j.clip_points)),
            lanes_lookup(POINTS[codes[row - MAX_J_BASES]], lanes_at(bundle->codes[row])));
        best = simde_mm256_max_epi8(best, running);
    }
    memcpy(points, &best, sizeof best);
}

/* Ranks the clusters with their cores at `first`, or if `profile` is given anywhere in the stretch
 * from there. Returns how many are now ranked. */
static int place_clusters(const GeneIndex *index, const EncodedRead *read, const JQuery *query,
                          const QueryProfile *profile, int first, JPlacement *ranked, int count)
{
    for (size_t i = 0; i < index->j_bundles.len; i++) {
        const JBundle *bundle = &index->j_bundles.at[i];
        if (bundle->locus != query->locus)
            continue;
        int8_t points[J_LANES], top = 0;
        if (!profile) {
            place_at(bundle, read_codes(read) + first, points);
            for (int lane = 0; lane < J_LANES; lane++)
                top = MAX(top, points[lane]);
        }
        for (int lane = 0; lane < bundle->n_clusters; lane++) {
            const TargetCluster *cluster = &bundle->clusters[lane];
            JPlacement placement =
                profile ? slide(profile, cluster, first, MIN(query->last - first + 1, STRETCH))
                        : (JPlacement){cluster, points[lane], first};
            if (placement.points >= MAX(ALIGN.j.least_points, top - ALIGN.j.margin))
                count = insert_placement(ranked, count, placement);
        }
    }
    return count;
}

static void fit_cluster(const EncodedRead *read, const BaseScores *scores, JPlacement placement,
                        BandScratch *band, AlignPath *path)
{
    const AlignTarget *centre = placement.cluster->members;
    int diagonal = placement.core - centre->core_start;
    PathBlock whole = {MAX(centre->core_start - ALIGN.j.rough_lead, 0), centre->end, diagonal};
    path_set_straight(path, whole);
    if (is_rough(read, centre, whole, scores)) {
        KERNEL(align_banded)(read, centre, diagonal, diagonal, scores, ALIGN.gap.usual, band, path);
        path_settle_ends(path, centre, read);
    }
    path_cut(path, centre->core_start, centre->end, read);
    /* A read that stops short of the anchor has only a tail, which starts from its last base. */
    if (placement.core >= read->len) {
        int end = read->len - diagonal;
        *path = (AlignPath){.n_blocks = end > 0, .blocks = {{end - 1, end, diagonal}}};
    }
}

void KERNEL(j_search)(const GeneIndex *index, const AlignModel *model, const EncodedRead *read,
                      const JQuery *query, SearchRoom *room, GeneMatch *match)
{
    JPlacement ranked[MAX_FITS + 1];
    ranked[0].points = 0;
    int count = query->hint ? place_clusters(index, read, query, NULL, query->hint, ranked, 0) : 0;
    for (int first = query->first;
         first <= query->last && ranked[0].points < ALIGN.j.certain_points; first += STRETCH) {
        QueryProfile profile;
        fill_profile(&profile, read_codes(read) + first - MAX_J_BASES);
        count = place_clusters(index, read, query, &profile, first, ranked,
                               first == query->first ? 0 : count);
    }
    match->alleles.len = 0;
    for (int i = 0; i < count && ranked[i].points + ALIGN.j.margin >= ranked[0].points; i++) {
        const TargetCluster *cluster = ranked[i].cluster;
        AlignPath *path = &room->j_paths[i];
        fit_cluster(read, &model->mutation[query->rate], ranked[i], &room->band, path);
        for (int member = 0; path->n_blocks && member < cluster->n_members; member++)
            vec_push(&match->alleles, (ScoredAllele){&cluster->members[member], path});
    }
}
