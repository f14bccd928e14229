#include "align/search/index.h"

/* Returns the centre's known bases. */
static int fill_lane(ScanPanel *panel, int lane, const AlignTarget *centre)
{
    int known = 0;
    for (GeneSide end = END_5; end < N_ENDS; end++) {
        uint8_t *pair = panel->pairs[end] + (size_t)(lane - lane % SCAN_LANES) * (MAX_TARGET / 2) +
                        lane % SCAN_LANES;
        for (int i = 0; i + 2 <= centre->core_end; i += 2, pair += SCAN_LANES) {
            const uint8_t *codes = centre->codes + (end == END_5 ? i : centre->core_end - 2 - i);
            if ((codes[0] | codes[1]) < BASE_OTHER) {
                *pair = (uint8_t)(4 * codes[0] + codes[1]);
                known++;
            }
        }
    }
    return known;
}

void scan_panel_build(ScanPanel *panel, const TargetCluster *clusters, size_t count, Locus locus,
                      Arena *arena)
{
    *panel = (ScanPanel){.clusters = arena_alloc(arena, count + 1, sizeof(const TargetCluster *))};
    for (int others = 0; others < 2; others++) {
        panel->n_parents = panel->n_clusters;
        for (const TargetCluster *cluster = clusters; cluster < clusters + count; cluster++) {
            bool parent = false;
            for (int i = 0; i < cluster->n_members; i++)
                parent |= may_be_parent(&cluster->members[i], cluster);
            if (v_locus(cluster->members) == locus && parent != others)
                panel->clusters[panel->n_clusters++] = cluster;
        }
    }
    size_t width = count_blocks((size_t)panel->n_clusters, SCAN_LANES) * SCAN_LANES;
    size_t bytes = width * (MAX_TARGET / 2);
    panel->width = (int)width;
    panel->radius = zeroed_lines(arena, width);
    panel->handicap = memset(zeroed_lines(arena, width), UINT8_MAX, width);
    for (GeneSide end = END_5; end < N_ENDS; end++)
        panel->pairs[end] = memset(zeroed_lines(arena, bytes), NO_PAIR, bytes);
    for (int lane = 0; lane < panel->n_clusters; lane++) {
        const TargetCluster *cluster = panel->clusters[lane];
        int known = fill_lane(panel, lane, cluster->members);
        bool whole = cluster->whole && known + 1 >= cluster->members->core_end;
        panel->radius[lane] = (uint8_t)cluster->radius;
        panel->handicap[lane] = whole ? 0 : UINT8_MAX / 2;
    }
}

static bool is_near(const Allele *a, const Allele *b)
{
    if (a->locus != b->locus || a->bases.len != b->bases.len || a->anchor != b->anchor)
        return false;
    int distance = 0;
    for (size_t i = 0; i < a->bases.len; i++)
        distance += a->bases.at[i] != b->bases.at[i];
    return distance <= ALIGN.j.cluster_radius;
}

static void cluster_j_alleles(GeneIndex *index, AlleleList alleles, Arena *arena)
{
    bool *placed = xcalloc(alleles.len, sizeof *placed);
    AlignTarget *next = index->targets + index->n_v;
    for (size_t first = 0; first < alleles.len; first++) {
        if (placed[first])
            continue;
        const AlignTarget *centre = next;
        for (size_t i = first; i < alleles.len; i++) {
            if (!placed[i] && is_near(alleles.at[first], alleles.at[i])) {
                placed[i] = true;
                target_init(next++, alleles.at[i], 0, arena);
            }
        }
        vec_push(&index->j_clusters, (TargetCluster){centre, (int)(next - centre)});
    }
    free(placed);
}

static void bundle_j_clusters(GeneIndex *index)
{
    JBundle *bundle = NULL;
    for (size_t i = 0; i < index->j_clusters.len; i++) {
        const AlignTarget *centre = index->j_clusters.at[i].members;
        if (!bundle || bundle->locus != v_locus(centre) || bundle->n_clusters == J_LANES) {
            vec_push(&index->j_bundles, (JBundle){v_locus(centre), 0, MAX_J_BASES, MAX_J_BASES,
                                                  &index->j_clusters.at[i]});
            bundle = &index->j_bundles.at[index->j_bundles.len - 1];
            memset(bundle->codes, BASE_OTHER, sizeof bundle->codes);
        }
        int first = MAX_J_BASES - centre->core_start;
        for (int at = 0; at < centre->end; at++)
            bundle->codes[first + at][bundle->n_clusters] = centre->codes[at];
        bundle->first_row = MIN(bundle->first_row, first);
        bundle->end_row = MAX(bundle->end_row, first + centre->end);
        bundle->n_clusters++;
    }
}

/* Gives the k-mers of a cluster's alleles their places in its centre. */
static void add_places(GeneIndex *index, const TargetCluster *cluster)
{
    uint32_t origin = (uint32_t)(cluster->members - index->targets) * MAX_V_COLUMNS;
    for (int i = cluster->n_members; i-- > 0;) {
        const AlignTarget *member = &cluster->members[i];
        uint32_t low = 0, high = 0;
        for (int at = member->start, known = 0; at < member->end; at++) {
            uint32_t code = member->codes[at];
            low = low >> 1 | (code & 1) << (SEED_LEN - 1);
            high = high >> 1 | (code >> 1 & 1) << (SEED_LEN - 1);
            known = code == BASE_OTHER ? 0 : known + 1;
            if (known < SEED_LEN)
                continue;
            uint32_t seed = high << SEED_LEN | low;
            for (int j = 0; j <= (member->allele->segment == 'J'); j++)
                index->present[j][seed / 64] |= (uint64_t)1 << seed % 64;
            index->places[seed] = origin + (uint32_t)(at + 1 - SEED_LEN);
        }
    }
}

void gene_index_build(GeneIndex *index, const Germline *germline, Arena *arena)
{
    AlleleList v = germline_select(germline, 'V', LOCUS_ANY);
    AlleleList j = germline_select(germline, 'J', LOCUS_ANY);
    /* Twice the room gets the places a huge page, which makes look-ups faster. */
    *index = (GeneIndex){xcalloc(v.len + j.len, sizeof(AlignTarget)), v.len,
                         .places = xmalloc_aligned(2 * N_SEEDS, sizeof *index->places)};
    KERNEL_CALL(cluster_v_alleles)(index, v, arena);
    for (Locus locus = 0; locus < N_LOCI; locus++)
        scan_panel_build(&index->panels[locus], index->v_clusters.at, index->v_clusters.len, locus,
                         arena);
    cluster_j_alleles(index, j, arena);
    bundle_j_clusters(index);
    /* Later clusters take a k-mer from earlier ones, so the best guides go last: functional V
     * genes, then the J genes, which have few k-mers. */
    for (int functional = 0; functional < 2; functional++)
        for (size_t i = index->v_clusters.len; i-- > 0;)
            if ((index->v_clusters.at[i].members->penalty == 0) == functional)
                add_places(index, &index->v_clusters.at[i]);
    for (size_t i = 0; i < index->j_clusters.len; i++)
        add_places(index, &index->j_clusters.at[i]);
}

void gene_index_free(GeneIndex *index)
{
    free(index->targets);
    free(index->places);
    vec_free(&index->v_clusters);
    vec_free(&index->j_clusters);
    vec_free(&index->j_bundles);
}
