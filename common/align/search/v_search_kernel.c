/* The guide shows where the read's V starts, or where its Cys lies, and every cluster of the locus
 * is tried there. The best is aligned, with gaps if need be, and so shows the other end. All are
 * then tried from both ends, with a gap between, and the alleles of the best are compared. That
 * works even for a read with a third of its bases changed, which shares few k-mers with the set. */
#include "align/compare/compare.h"
#include "align/search/search.h"
#include "seq/imgt.h"

#include <limits.h>

enum { POINTS_PER_NAT = 2 };

typedef struct {
    const EncodedRead *read;
    const ScanPanel *panel;
    SearchRoom *room;
    const int *ends; /* where the V starts in the read, and where its Cys ends */
    uint8_t *fewest; /* by lane, mismatches in the best way tried */
    int n_pieces;
    const BaseScores *scores; /* for gaps */
} VSearch;

/* The first lane with fewest, after its handicap. */
static int best_lane(const ScanPanel *panel, const uint8_t *mismatches)
{
    uint8_t keys[MAX_CLUSTERS], least = UINT8_MAX;
    for (int lane = 0; lane < panel->width; lane += LANES)
        simde_mm256_storeu_si256(
            keys + lane,
            simde_mm256_adds_epu8(lanes_at(mismatches + lane), lanes_at(panel->handicap + lane)));
    for (int lane = 0; lane < (panel->width & -SCAN_LANES); lane++)
        least = MIN(least, keys[lane]);
    return (int)((uint8_t *)memchr(keys, least, (size_t)panel->width) - keys);
}

/* Whether the read has bases where the centre has its Cys, and they are no Cys codon. */
static bool lacks_cys(const EncodedRead *read, const AlignTarget *centre, int diagonal)
{
    if (centre->anchor == NO_ANCHOR)
        return false;
    const uint8_t *own = centre->codes + centre->anchor,
                  *codes = read_codes(read) + centre->anchor + diagonal;
    return (codes[0] | codes[1] | codes[2]) < BASE_OTHER &&
           (codes[0] != own[0] || codes[1] != own[1] || codes[2] % 2 != own[2] % 2);
}

/* Whether a long gap may lie near an end of the path: the read goes on beyond it, or the path gets
 * to the Cys by a gap or finds none there. */
static bool may_have_long_gap(const EncodedRead *read, const AlignTarget *centre, AlignPath path)
{
    path_cut(&path, centre->start, centre->core_end, read);
    if (!path.n_blocks)
        return false;
    const PathBlock *last = path_last(&path);
    return MIN(path.blocks[0].start, path_read_start(&path)) >= ALIGN.gap.end_bases ||
           (path_read_end(&path) < read->len &&
            (last->end < centre->core_end || lacks_cys(read, centre, last->diagonal) ||
             (path.n_blocks > 1 && last->end - last->start < ALIGN.gap.end_bases)));
}

/* The best path that starts on one diagonal and ends on the other, with its gap between codons if
 * that does as well. True if the gap pays, and leaves nothing that another might mend. */
static bool one_gap_fits(const VSearch *search, const AlignTarget *centre, int first, int last,
                         AlignPath *path)
{
    const uint8_t *codes = read_codes(search->read), *own = centre->codes;
    int deleted = MAX(first - last, 0), end = centre->core_end, n_places = end - deleted;
    int8_t steps[MAX_TARGET]; /* mismatches more, if the gap lies one base further on */
    for (int at = 0; at < n_places; at++) {
        uint8_t before = codes[at + first], after = codes[at + deleted + last];
        steps[at] = (int8_t)(((before != own[at]) & (before != BASE_OTHER)) -
                             ((after != own[at + deleted]) & (after != BASE_OTHER)));
    }
    /* The least key has fewest mismatches, then lies between codons, then comes first. */
    int best = INT_MAX, sum = 0, frame = (first - last) % 3 ? -1 : centre->allele->frame;
    for (int at = 0; at < n_places; sum += steps[at++])
        best = MIN(best, (2 * (sum + MAX_TARGET) + (at % 3 != frame)) * 512 + at);
    int gap = best % 512, least = best / 1024 - MAX_TARGET;
    int cost = ALIGN.gap.usual.open + ALIGN.gap.usual.extend * abs(first - last);
    *path = (AlignPath){2,
                        (float)MIN(cost, ALIGN.gap.any_length.open) / UNITS_PER_NAT,
                        {{0, gap, first}, {gap + deleted, end, last}}};
    path_cut(path, 0, end, search->read);
    return path->n_blocks == 2 &&
           path->blocks[0].end - path->blocks[0].start >= ALIGN.gap.end_bases &&
           (MIN(sum, 0) - least) * (search->scores->match_units - search->scores->mismatch_units) >
               cost &&
           !may_have_long_gap(search->read, centre, *path) &&
           !is_rough(search->read, centre, path->blocks[0], search->scores) &&
           !is_rough(search->read, centre, path->blocks[1], search->scores);
}

/* A primer spoils only the start, and then only FWR1 needs the band. True if that is so. */
static bool only_start_is_rough(const VSearch *search, const AlignTarget *centre, int diagonal,
                                AlignPath *path)
{
    PathBlock rest = {ALIGN.gap.end_bases, centre->core_end, diagonal};
    if (rest.end <= IMGT_FWR1_END || rest.start + diagonal < 0 ||
        lacks_cys(search->read, centre, diagonal) ||
        is_rough(search->read, centre, rest, search->scores))
        return false;
    AlignTarget fwr1 = *centre;
    fwr1.end = fwr1.core_end = IMGT_FWR1_END;
    KERNEL(align_banded)
    (search->read, &fwr1, diagonal, diagonal, search->scores, ALIGN.gap.usual, &search->room->band,
     path);
    if (!path->n_blocks || path_last(path)->end != fwr1.end ||
        path_last(path)->diagonal != diagonal)
        return false;
    path->blocks[path->n_blocks - 1].end = centre->end;
    path_settle_ends(path, centre, search->read);
    return path->n_blocks && path->blocks[0].start < ALIGN.gap.end_bases;
}

static void align_with_gaps(VSearch *search, const AlignTarget *centre, int first, int last,
                            AlignPath *path)
{
    if (first == last ? only_start_is_rough(search, centre, first, path)
                      : one_gap_fits(search, centre, first, last, path))
        return;
    int low = MIN(first, last), high = MAX(first, last);
    BandScratch *band = &search->room->band;
    int units = KERNEL(align_banded)(search->read, centre, low, high, search->scores,
                                     ALIGN.gap.usual, band, path);
    if (may_have_long_gap(search->read, centre, *path)) {
        low = (low + high - MAX_SPREAD) / 2;
        AlignPath wide;
        if (KERNEL(align_banded)(search->read, centre, low, low + MAX_SPREAD, search->scores,
                                 ALIGN.gap.any_length, band, &wide) > units)
            path_copy(path, &wide);
    }
    path_settle_ends(path, centre, search->read);
}

/* A path on the diagonal; or, if `banded`, near it and the other. Clusters share paths. NULL if
 * there is none. */
static CoreFit *fit_cluster(VSearch *search, const TargetCluster *cluster, int diagonal, int other,
                            bool banded)
{
    SearchRoom *room = search->room;
    const AlignTarget *centre = cluster->members;
    CoreFit *fit = room->fits;
    for (; fit < room->fits + room->n_fits; fit++)
        if (fit->banded == banded &&
            (banded ? fit->cluster->layout == cluster->layout
                    : fit->diagonal == diagonal &&
                          fit->cluster->members->core_end == centre->core_end))
            return fit;
    if (room->n_fits == MAX_FITS)
        return NULL;
    fit->cluster = cluster;
    fit->diagonal = diagonal;
    fit->banded = banded;
    if (banded)
        align_with_gaps(search, centre, diagonal, other, &fit->path);
    else
        path_set_straight(&fit->path, (PathBlock){0, centre->end, diagonal});
    path_cut(&fit->path, 0, centre->core_end, search->read);
    if (fit->path.n_blocks == 0)
        return NULL;
    project(search->read, &fit->path, &fit->projected);
    room->n_fits++;
    return fit;
}

/* Straight, unless that is rough. */
static CoreFit *fit_well(VSearch *search, const TargetCluster *cluster, int diagonal)
{
    const AlignTarget *centre = cluster->members;
    bool rough =
        lacks_cys(search->read, centre, diagonal) ||
        is_rough(search->read, centre, (PathBlock){0, centre->core_end, diagonal}, search->scores);
    return fit_cluster(search, cluster, diagonal, diagonal, rough);
}

/* The rate that so many mismatches imply. It errs high where the read has a flank or a gap. */
static const BaseScores *scores_for(const AlignModel *model, const EncodedRead *read,
                                    const AlignTarget *centre, int diagonal, int mismatches)
{
    int overlap = MIN(centre->core_end, read->len - diagonal) - MAX(0, -diagonal);
    int rate = model_rate(mismatches, MAX(overlap, 0));
    return &model->mutation[MAX(rate, ALIGN.gap.least_rate)];
}

/* Lowers each lane's `fewest` to `cost` plus its mismatches with a V that lies between `start` and
 * `cys`: from either end, or from both with a gap between two pieces. */
static void count_fewest(const VSearch *search, const uint8_t *start, const uint8_t *cys, int cost)
{
    uint8_t *fewest = search->fewest;
    const ScanPanel *panel = search->panel;
    ScanCounts *scan = &search->room->scan;
    WIDE_KERNEL_CALL(scan_centres)(panel, END_5, start, search->n_pieces, scan);
    WIDE_KERNEL_CALL(scan_centres)(panel, END_3, cys, search->n_pieces, scan);
    ptrdiff_t last = (ptrdiff_t)search->n_pieces * panel->width;
    for (int lane = 0; lane < panel->width; lane += LANES) {
        const uint8_t *before = scan_row(panel, scan, END_5, 0) + lane;
        const uint8_t *after = scan_row(panel, scan, END_3, search->n_pieces) + lane;
        Lanes least = lanes_of(UINT8_MAX);
        for (ptrdiff_t at = panel->width; at < last; at += panel->width)
            least = simde_mm256_min_epu8(
                least, simde_mm256_adds_epu8(lanes_at(before + at), lanes_at(after - at)));
        least =
            simde_mm256_min_epu8(simde_mm256_adds_epu8(least, lanes_of(ALIGN.v.gap_mismatches)),
                                 simde_mm256_min_epu8(lanes_at(before + last), lanes_at(after)));
        least = simde_mm256_adds_epu8(least, lanes_of(cost));
        simde_mm256_storeu_si256(fewest + lane,
                                 simde_mm256_min_epu8(least, lanes_at(fewest + lane)));
    }
}

/* The same for the read less the gaps and clips of this path along a core of `len` bases. A base
 * that is clipped counts as half a mismatch. */
static void count_along(const VSearch *search, const AlignPath *path, int len)
{
    uint8_t room[3 * MAX_TARGET];
    uint8_t *codes = (uint8_t *)memset(room, BASE_OTHER, sizeof room) + MAX_TARGET;
    for (const PathBlock *block = path->blocks; block <= path_last(path); block++)
        memcpy(codes + block->start, read_codes(search->read) + block->start + block->diagonal,
               (size_t)(block->end - block->start));
    int clipped = MIN(path->blocks[0].start, path_read_start(path)) +
                  MIN(len - path_last(path)->end, search->read->len - path_read_end(path));
    count_fewest(search, codes, codes + len,
                 (path->n_blocks - 1) * ALIGN.v.gap_mismatches + clipped / 2);
}

/* Fits a lane's cluster between search->ends: with gaps if the scan calls for one, or if `eager`
 * and it is rough without. */
static CoreFit *fit_lane(VSearch *search, int lane, bool eager, int most_gapped)
{
    const TargetCluster *cluster = search->panel->clusters[lane];
    int from_start = scan_row(search->panel, &search->room->scan, END_5, search->n_pieces)[lane];
    int from_cys = scan_row(search->panel, &search->room->scan, END_3, search->n_pieces)[lane];
    int by_start = search->ends[END_5], by_cys = search->ends[END_3] - cluster->members->core_end;
    if (search->fewest[lane] < MIN(from_start, from_cys) && by_start != by_cys &&
        abs(by_start - by_cys) <= MAX_SPREAD && (eager || search->fewest[lane] <= most_gapped))
        return fit_cluster(search, cluster, by_start, by_cys, true);
    int diagonal = from_start <= from_cys ? by_start : by_cys;
    return eager ? fit_well(search, cluster, diagonal)
                 : fit_cluster(search, cluster, diagonal, diagonal, false);
}

/* Fits the top cluster's rivals. If that needed a gap or a clip, so may they. */
static void fit_rivals(VSearch *search, int top, bool irregular)
{
    const ScanPanel *panel = search->panel;
    uint8_t behind[MAX_CLUSTERS], least = search->fewest[top]; /* mismatches too many */
    for (int lane = 0; lane < panel->width; lane += LANES) {
        Lanes excess =
            simde_mm256_subs_epu8(lanes_at(search->fewest + lane), lanes_at(panel->radius + lane));
        simde_mm256_storeu_si256(
            behind + lane, simde_mm256_subs_epu8(
                               excess, lanes_of(MIN(least + ALIGN.v.cluster_margin, UINT8_MAX))));
    }
    behind[top] = 1;
    for (const uint8_t *at = behind;
         (at = memchr(at, 0, (size_t)(behind + panel->n_clusters - at))); at++) {
        int lane = (int)(at - behind);
        CoreFit *fit = fit_lane(search, lane, irregular && !panel->handicap[lane],
                                least + ALIGN.v.gap_mismatches);
        if (fit)
            vec_push(&search->room->fitted, (FittedCluster){panel->clusters[lane], fit});
    }
}

/* The trusted bases of the read at which two alleles differ. */
static int distance_between(const EncodedRead *read, const ScoredAllele *a, const ScoredAllele *b)
{
    int distance = 0;
    for (const PathBlock *one = a->path->blocks; one <= path_last(a->path); one++) {
        for (const PathBlock *other = b->path->blocks; other <= path_last(b->path); other++) {
            int shift = one->diagonal - other->diagonal, end = MIN(one->end, other->end - shift);
            for (int at = MAX(one->start, other->start - shift); at < end; at += 64) {
                BaseWord ours = target_word(a->target, at),
                         theirs = target_word(b->target, at + shift);
                distance += __builtin_popcountll(
                    ours.known & theirs.known & ~same_bases(ours, theirs) &
                    read_bits(read->trusted, at + one->diagonal) & bits_before(end - at, 0));
            }
        }
    }
    return distance;
}

/* Compares every member of the fitted clusters, and keeps those that hot spots and priors could put
 * ahead of the one with most points. Mutation does not bring a read halfway to a distant gene: such
 * a read is a chimera, of which hot spots say nothing, and it goes to the gene that explains most.
 */
static MismatchCount score_members(const EncodedRead *read, const SearchRoom *room,
                                   GeneMatch *match)
{
    MismatchCount best_counts = {0};
    size_t count = 0, first = 0;
    int best = INT_MIN / 2;
    for (const FittedCluster *at = room->fitted.at; at < room->fitted.at + room->fitted.len; at++) {
        int penalty = (int)(POINTS_PER_NAT * at->fit->path.penalty);
        vec_reserve(&match->alleles, count + (size_t)at->cluster->n_members);
        for (int member = 0; member < at->cluster->n_members; member++) {
            const AlignTarget *target = &at->cluster->members[member];
            MismatchCount counts = count_differences(&at->fit->projected, &target->planes);
            int points = points_of(counts) - penalty;
            match->alleles.at[count] = (ScoredAllele){target, &at->fit->path, (float)points};
            if (points > best) {
                best = points;
                first = count;
                best_counts = counts;
            }
            count += points + ALIGN.v.allele_margin >= best;
        }
    }
    match->alleles.len = 0;
    if (!count)
        return best_counts;
    ScoredAllele leader = match->alleles.at[first];
    for (const ScoredAllele *other = match->alleles.at; count--; other++) {
        float behind = leader.score - other->score;
        if (behind == 0 || (behind <= (float)ALIGN.v.allele_margin &&
                            (other->target->cluster == leader.target->cluster ||
                             distance_between(read, &leader, other) <=
                                 ALIGN.v.close_genes + best_counts.mismatches / 2)))
            match->alleles.at[match->alleles.len++] = *other;
    }
    return best_counts;
}

MismatchCount KERNEL(v_search)(const GeneIndex *index, const AlignModel *model,
                               const EncodedRead *read, Guide guide, SearchRoom *room,
                               GeneMatch *match)
{
    const ScanPanel *panel = &index->panels[v_locus(guide.target)];
    const uint8_t *codes = read_codes(read);
    int len = guide.target->core_end, ends[N_ENDS] = {guide.diagonal, guide.diagonal + len};
    uint8_t fewest[MAX_CLUSTERS];
    memset(fewest, UINT8_MAX, (size_t)panel->width);
    VSearch search = {read, panel, room, ends, fewest, len / SCAN_PIECE};
    room->fitted.len = room->n_fits = 0;

    GeneSide side =
        guide.position < IMGT_FWR1_END || guide.target->anchor == NO_ANCHOR ? END_5 : END_3;
    WIDE_KERNEL_CALL(scan_centres)(panel, side, codes + ends[side], search.n_pieces, &room->scan);
    const uint8_t *mismatches = scan_row(panel, &room->scan, side, search.n_pieces);
    int top = best_lane(panel, mismatches);
    const TargetCluster *cluster = panel->clusters[top];
    int diagonal = side == END_5 ? ends[END_5] : ends[END_3] - cluster->members->core_end;
    search.scores = scores_for(model, read, cluster->members, diagonal, mismatches[top]);
    CoreFit *fit = fit_well(&search, cluster, diagonal);

    for (int round = 0; round < ALIGN.v.rounds; round++) {
        if (fit) {
            ends[END_5] = fit->path.blocks[0].diagonal;
            ends[END_3] = path_last(&fit->path)->diagonal + cluster->members->core_end;
            if (fit->path.penalty > 0)
                count_along(&search, &fit->path, cluster->members->core_end);
        }
        count_fewest(&search, codes + ends[END_5], codes + ends[END_3], 0);
        int best = best_lane(panel, fewest);
        bool settled = best == top;
        cluster = panel->clusters[top = best];
        search.scores = scores_for(model, read, cluster->members, ends[END_5], fewest[top]);
        if (settled)
            break;
        room->n_fits = 0;
        fit = fit_lane(&search, top, true, 0);
    }
    if (fit)
        vec_push(&room->fitted, (FittedCluster){cluster, fit});
    fit_rivals(&search, top, !fit || fit->path.penalty > 0);
    return score_members(read, room, match);
}

MismatchCount KERNEL(v_rescore)(const EncodedRead *read, int primer_end, SearchRoom *room,
                                GeneMatch *match)
{
    size_t kept = 0;
    for (FittedCluster *at = room->fitted.at; at < room->fitted.at + room->fitted.len; at++) {
        if (match->target->cluster != at->cluster->members->cluster &&
            (path_read_end(&at->fit->path) != path_read_end(&match->path) || !primer_end))
            continue;
        path_forget_primer(&at->fit->path, at->cluster->members, read, primer_end);
        project(read, &at->fit->path, &at->fit->projected);
        room->fitted.at[kept++] = *at;
    }
    room->fitted.len = kept;
    return score_members(read, room, match);
}
