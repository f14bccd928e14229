/* PCR joins the start of one molecule to the end of another. The called allele C explains the
 * larger part of such a read, and some allele B explains one end, from its first base or from its
 * Cys. The odds of a crossover at k are a product over the bases b before k where B and C differ:
 *
 *     m(b | B, r1)  /  ((1 - kinship) m(b | C, r0) + kinship [b is B's])
 *
 * m is the chance under mutation (compare/model.c), at the read's rate r0 or at the rate r1 that
 * remains after the crossover. The term in `kinship` allows that the read's gene is one that the
 * set lacks. Genes are mosaics of their relatives, so such a gene has many of B's bases, and the
 * more so the more differences no allele explains:
 *
 *     kinship = unknown_allele + unknown_gene x r1
 *
 * No single read can tell a chimera from a gene that is an exact mosaic of two in the set, and
 * other species have many such genes. So both terms depend on how well the set fits the library. */
#include "align/compare/compare.h"
#include "align/workspace.h"

#include <math.h>

enum { MAX_BASES = MAX_TARGET + MAX_BAND };

/* The bases of a read from where its V would start to the end of its Cys. */
typedef struct {
    int start, len; /* in the read */
    int compared, mismatches;
    int clipped[N_ENDS];  /* bases that the called allele's path leaves out */
    const uint8_t *plain; /* the read's own codes, if nothing is masked or gapped; else NULL */
    /* These point into `room`, with a margin of MAX_TARGET on each side. */
    uint8_t *codes; /* BASE_OTHER for those that tell nothing */
    uint8_t *wrong; /* 1 where the called allele differs */
    uint8_t room[2][MAX_TARGET + MAX_BASES + MAX_TARGET];
    uint8_t sites[MAX_BASES]; /* of the called allele */
} ChimeraRead;

/* The path's ends are continued, since a distant parent's bases may have been clipped. A primer
 * that was too rare to be learned would look like a crossover, so the first bases are left out. */
static bool lay_out(const Rearrangement *found, ChimeraRead *out)
{
    const AlignTarget *called = found->v.target;
    const AlignPath *path = &found->v.path;
    const EncodedRead *read = found->read;
    int start = path->blocks[0].diagonal;
    int len = called->core_end + path_last(path)->diagonal - start;
    if (len <= 0 || len > MAX_BASES)
        return false;
    out->clipped[END_5] = path_read_start(path) - MAX(start, 0) - ALIGN.chimera.primer;
    out->clipped[END_3] = MIN(start + len, read->len) - path_read_end(path);
    out->start = start;
    out->len = len;
    out->codes = (uint8_t *)memset(out->room[0], BASE_OTHER, sizeof out->room[0]) + MAX_TARGET;
    out->wrong = (uint8_t *)memset(out->room[1], 0, sizeof out->room[1]) + MAX_TARGET;
    memset(out->sites, SITE_UNKNOWN, sizeof out->sites);
    for (const PathBlock *block = path->blocks; block <= path_last(path); block++) {
        int shift = block->diagonal - start;
        int first = block == path->blocks ? 0 : block->start;
        int end = MIN(block == path_last(path) ? called->core_end : block->end, len - shift);
        memcpy(out->sites + first + shift, called->sites + first, (size_t)MAX(end - first, 0));
    }
    uint8_t *restrict codes = out->codes, *restrict wrong = out->wrong;
    memcpy(codes, read_evidence(read) + start, (size_t)len);
    bool plain =
        path->n_blocks == 1 && start >= 0 && !memcmp(codes, read_codes(read) + start, (size_t)len);
    out->plain = plain ? read_codes(read) + start : NULL;
    memset(codes, BASE_OTHER, (size_t)MIN(MAX(-start, 0) + ALIGN.chimera.primer, len));
    uint16_t compared = 0, mismatches = 0;
    for (int at = 0; at < ((len + LANES - 1) & -LANES); at++) {
        uint8_t site = out->sites[at], code = codes[at];
        uint8_t known = (site != SITE_UNKNOWN) & (code != BASE_OTHER);
        wrong[at] = known & (site % 4 != code);
        codes[at] = known ? code : BASE_OTHER;
        compared += known;
        mismatches += wrong[at];
    }
    out->compared = compared;
    out->mismatches = mismatches;
    return true;
}

/* A bit for each of 64 bytes. */
static uint64_t bits_equal(const uint8_t *bytes, uint8_t value)
{
    return lanes_bits(lanes_equal(lanes_at(bytes), lanes_of(value))) |
           (uint64_t)lanes_bits(lanes_equal(lanes_at(bytes + LANES), lanes_of(value))) << LANES;
}

static int count_piece(const uint8_t *wrong)
{
    uint64_t halves[2];
    memcpy(halves, wrong, sizeof halves);
    return __builtin_popcountll(halves[0]) + __builtin_popcountll(halves[1]);
}

/* Never above that of a set which is known to fit poorly. */
static float kinship_of(ChimeraPrior prior, const ChimeraRead *read, int gain)
{
    float remaining = (float)(read->mismatches - gain) / (float)read->compared;
    return MIN(prior.unknown_allele + prior.unknown_gene * remaining,
               ALIGN.chimera.poor_fit.unknown_allele);
}

/* The log of the odds above, at the best k. */
static float crossover_score(const AlignModel *model, const ChimeraRead *read, Crossover partner,
                             ChimeraPrior prior)
{
    const AlignTarget *target = partner.target;
    int remaining = read->mismatches - partner.gain;
    const BaseScores *whole = &model->mutation[model_rate(read->mismatches, read->compared)];
    const BaseScores *crossed = &model->mutation[model_rate(remaining, read->compared)];
    float kinship = kinship_of(prior, read, partner.gain);
    double odds = 1, best = 1;
    for (int i = 0; i < MIN(read->len, target->core_end) && best < 1e100; i++) {
        int at = partner.end == END_5 ? i : read->len - 1 - i;
        uint8_t other = target->sites[partner.end == END_5 ? i : target->core_end - 1 - i];
        uint8_t site = read->sites[at], code = read->codes[at];
        if (other % 4 == site % 4 || code == BASE_OTHER || other == SITE_UNKNOWN)
            continue;
        odds *= crossed->chance[other][code] /
                ((1 - kinship) * whole->chance[site][code] + (other % 4 == code ? kinship : 0));
        best = MAX(best, odds);
    }
    return (float)log(best);
}

/* The cluster whose centre saves most mismatches at one end. The outer pieces at the 5' end, where
 * a primer may be, do not count. Without them the search's own scan will often do. */
static Crossover best_centre(const ScanPanel *panel, const ChimeraRead *read, GeneSide end,
                             ScanCounts *scan)
{
    int outer = (ALIGN.chimera.primer + SCAN_PIECE - 1) / SCAN_PIECE,
        first = end == END_5 ? outer : 0;
    int n_pieces = MIN(read->len, MAX_TARGET) / SCAN_PIECE - outer,
        offset = end == END_5 ? 0 : read->len;
    if (n_pieces <= first)
        return (Crossover){0};
    if (!read->plain)
        scan->panel = NULL;
    const uint8_t *codes = read->plain ? read->plain : read->codes;
    WIDE_KERNEL_CALL(scan_centres)(panel, end, codes + offset, n_pieces, scan);
    uint8_t own[SCAN_PIECES + 1] = {0};
    for (int piece = first; piece < n_pieces; piece++) {
        int at = end == END_5 ? piece * SCAN_PIECE : read->len - (piece + 1) * SCAN_PIECE;
        own[piece + 1] = (uint8_t)MIN(own[piece] + count_piece(read->wrong + at), UINT8_MAX);
    }
    uint8_t gains[MAX_CLUSTERS], best = 0;
    Lanes tops = lanes_of(0);
    for (int lane = 0; lane < panel->n_parents; lane += LANES) {
        const uint8_t *row = scan_row(panel, scan, end, first) + lane;
        Lanes before = lanes_at(row), most = lanes_of(0);
        for (int piece = first + 1; piece <= n_pieces; piece++) {
            Lanes theirs = simde_mm256_sub_epi8(lanes_at(row += panel->width), before);
            most = simde_mm256_max_epu8(most, simde_mm256_subs_epu8(lanes_of(own[piece]), theirs));
        }
        most = simde_mm256_subs_epu8(most, lanes_at(panel->handicap + lane)) &
               lanes_first(panel->n_parents - lane);
        simde_mm256_storeu_si256(gains + lane, most);
        tops = simde_mm256_max_epu8(tops, most);
    }
    for (int lane = 0; lane < LANES; lane++)
        best = MAX(best, ((const uint8_t *)&tops)[lane]);
    if (!best)
        return (Crossover){0};
    const uint8_t *lane = memchr(gains, best, (size_t)panel->n_parents);
    return (Crossover){panel->clusters[lane - gains]->members, end, best};
}

/* The member of a cluster that saves most mismatches at one end, if it beats `best`. The crossover
 * is placed to the base, by walking along the bases where only one of the two alleles is wrong. */
static void try_members(const TargetCluster *cluster, const Rearrangement *found,
                        const ChimeraRead *read, GeneSide end, Crossover *best)
{
    int core_end = cluster->members->core_end, shift = end == END_5 ? 0 : read->len - core_end;
    BitPlanes view;
    AlignPath path;
    path_set_straight(&path, (PathBlock){0, core_end, read->start + shift});
    project(found->read, &path, &view);
    uint64_t own[TARGET_WORDS];
    for (int word = 0; word < TARGET_WORDS; word++) {
        own[word] = bits_equal(read->wrong + 64 * word + shift, 1) & view.known[word];
        view.known[word] &= ~bits_equal(read->codes + 64 * word + shift, BASE_OTHER);
    }
    for (const AlignTarget *member = cluster->members;
         member < cluster->members + cluster->n_members; member++) {
        if (!may_be_parent(member, cluster))
            continue;
        int gain = 0, most = 0, least = 0, saved = 0;
        for (int word = 0; word < TARGET_WORDS; word++)
            saved += __builtin_popcountll(own[word] & ~mismatch_bits(&view, &member->planes, word));
        for (int word = 0; word < TARGET_WORDS && saved > best->gain; word++) {
            uint64_t wrong = mismatch_bits(&view, &member->planes, word);
            for (uint64_t bits = (wrong ^ own[word]) & view.known[word]; bits; bits &= bits - 1) {
                gain += wrong & bits & -bits ? -1 : 1;
                most = MAX(most, gain);
                least = MIN(least, gain);
            }
        }
        most = end == END_5 ? most : gain - least;
        if (most > best->gain)
            *best = (Crossover){member, end, most};
    }
}

Crossover KERNEL(find_crossover)(const Aligner *aligner, const Rearrangement *found, SetFit fit,
                                 ScanCounts *scan)
{
    const AlignTarget *called = found->v.target;
    ChimeraRead read;
    if (!lay_out(found, &read))
        return (Crossover){0};
    const ScanPanel *panel = &aligner->index.panels[v_locus(called)];
    const TargetCluster *clusters = aligner->index.v_clusters.at, *own = &clusters[called->cluster];
    ChimeraPrior prior = fit == FIT_POOR               ? ALIGN.chimera.poor_fit
                         : called->allele->in_genotype ? ALIGN.chimera.genotype
                         : fit == FIT_GOOD             ? ALIGN.chimera.good_fit
                                                       : ALIGN.chimera.unknown_fit;
    float needed_score = ALIGN.chimera.level + logf((float)panel->n_clusters);
    /* The mismatches that a partner must save. None brings odds of more than 1 / kinship. */
    int needed =
        ALIGN.chimera.least_gain + (int)(ALIGN.chimera.least_share * (float)read.mismatches);
    while (needed <= read.mismatches &&
           (float)needed * -logf(kinship_of(prior, &read, needed)) < needed_score)
        needed++;
    Crossover best = {0};
    for (GeneSide end = END_5; end < N_ENDS && needed <= read.mismatches; end++) {
        int least = MAX(needed, (int)(ALIGN.chimera.clipped_share * (float)read.clipped[end]));
        Crossover centre = best_centre(panel, &read, end, scan), partner = {.gain = least - 1};
        if (centre.gain && centre.gain + ALIGN.chimera.centre_slack >= least)
            try_members(&clusters[centre.target->cluster], found, &read, end, &partner);
        if (own->radius >= least)
            try_members(own, found, &read, end, &partner);
        float score = partner.target ? crossover_score(&aligner->model, &read, partner, prior) : 0;
        if (score >= needed_score) {
            needed_score = score;
            best = partner;
        }
    }
    return best;
}
