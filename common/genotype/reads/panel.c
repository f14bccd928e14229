#include "genotype/reads/panel.h"

#include "base/buf.h"
#include "base/dict.h"
#include "genotype/parameters.h"
#include "genotype/reads/fit_kernel.h"
#include "seq/bases.h"
#include "seq/imgt.h"
#include "stats/union_find.h"

typedef VEC(uint32_t) AlleleNumbers;

static unsigned apart(const PanelAllele *one, const PanelAllele *other)
{
    return KERNEL_CALL(letters_apart)(one->letters, other->letters);
}

static char *new_letters(Panel *panel)
{
    return memset(arena_alloc(&panel->arena, V_COLUMNS, 1), 0, V_COLUMNS);
}

/* What the record does not give is left as NUL. */
static void record_letters(Panel *panel, PanelAllele *allele)
{
    Str text = str_slice(allele->sequence, 0, V_COLUMNS);
    if (allele->known->segment != 'V' || str_find(text, '.') == text.len)
        return;
    allele->letters = new_letters(panel);
    size_t first = 0, end = text.len;
    while (first < end && base_code(text.at[first]) == BASE_OTHER)
        first++;
    while (end > first && base_code(text.at[end - 1]) == BASE_OTHER)
        end--;
    for (size_t i = first; i < end; i++) {
        if (is_gap(text.at[i]))
            allele->letters[i] = '.';
        else if (base_code(text.at[i]) != BASE_OTHER)
            allele->letters[i] = BASE_LETTERS[base_code(text.at[i])];
        allele->recorded += allele->letters[i] != 0;
    }
    allele->end = (uint16_t)end;
}

static void add_known(Panel *panel, AlleleList alleles)
{
    Dict sequences = {0};
    AlleleNumbers first_with = {0};
    Buf key = {0};
    for (size_t i = 0; i < alleles.len; i++) {
        const Allele *known = alleles.at[i];
        uint32_t number = (uint32_t)panel->alleles.len;
        key.len = 0;
        buf_char(&key, (char)known->locus);
        buf_str(&key, known->gapped);
        uint32_t sequence = dict_add(&sequences, buf_view(&key));
        if (sequence >= first_with.len)
            vec_push(&first_with, number);
        PanelAllele allele = {known->name, known->gapped, known, first_with.at[sequence]};
        record_letters(panel, &allele);
        vec_push(&panel->alleles, allele);
        panel->number_of[known->index] = number;
    }
    buf_free(&key);
    vec_free(&first_with);
    dict_free(&sequences);
}

static bool same_gene(const PanelAllele *one, const PanelAllele *other)
{
    return str_equal(one->known->gene, other->known->gene);
}

/* Sets `cluster` and `kin` to the least allele of each, and `end` to that of the gene's longest. */
static void join_relatives(Panel *panel)
{
    size_t count = panel->alleles.len;
    PanelAllele *alleles = panel->alleles.at;
    uint32_t *clusters = sets_new(count), *kin = sets_new(count);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = i; alleles[i].letters && j-- > 0;) {
            if (alleles[j].known->locus != alleles[i].known->locus)
                break;
            if (!alleles[j].letters)
                continue;
            unsigned distance = apart(&alleles[i], &alleles[j]);
            bool one_gene =
                distance <= 2 * GENOTYPE.cluster_step && same_gene(&alleles[i], &alleles[j]);
            if (distance <= GENOTYPE.cluster_step || one_gene)
                sets_join(clusters, i, j);
            if (distance <= GENOTYPE.kin_step || one_gene)
                sets_join(kin, i, j);
            if (one_gene)
                alleles[i].end = alleles[j].end = MAX(alleles[i].end, alleles[j].end);
        }
    for (uint32_t i = 0; i < count; i++) {
        alleles[i].cluster = sets_root(clusters, i);
        alleles[i].kin = sets_root(kin, i);
        int recorded_end = (int)MIN(alleles[i].sequence.len, alleles[i].end);
        alleles[i].tail =
            (uint16_t)MAX(recorded_end - (int)GENOTYPE.trimmed_bases, IMGT_JUNCTION_OFFSET);
    }
    free(clusters);
    free(kin);
}

/* Each missing column comes from the nearest relative that records it, its own gene's first. */
static char *filled_letters(Panel *panel, const PanelAllele *allele)
{
    char *letters = memcpy(new_letters(panel), allele->letters, V_COLUMNS);
    uint16_t donor_rank[V_COLUMNS];
    for (size_t i = 0; i < V_COLUMNS; i++)
        donor_rank[i] = letters[i] ? 0 : UINT16_MAX;
    uint16_t missing[V_COLUMNS];
    size_t n_missing = 0;
    for (size_t i = 0; i < V_COLUMNS; i++)
        if (!letters[i] && i < (size_t)allele->end + GENOTYPE.trimmed_bases)
            missing[n_missing++] = (uint16_t)i;
    for (size_t j = allele->cluster; j < panel->alleles.len; j++) {
        const PanelAllele *donor = &panel->alleles.at[j];
        if (donor->cluster != allele->cluster ||
            (donor->end <= allele->end && !same_gene(allele, donor) &&
             allele->recorded == allele->end))
            continue;
        unsigned rank =
            1 + apart(allele, donor) + (same_gene(allele, donor) ? 0 : GENOTYPE.cluster_step);
        for (const uint16_t *at = missing; at < missing + n_missing; at++)
            if (donor->letters[*at] && rank < donor_rank[*at]) {
                donor_rank[*at] = (uint16_t)rank;
                letters[*at] = donor->letters[*at];
            }
    }
    for (size_t i = 0; i < V_COLUMNS; i++)
        letters[i] = (char)(letters[i] ? letters[i] : '.');
    return letters;
}

static void find_gaps(Panel *panel, PanelAllele *allele)
{
    ColumnRange stretches[V_COLUMNS / 2];
    size_t count = 0;
    for (size_t column = 0; column < IMGT_JUNCTION_OFFSET; column++) {
        if (allele->letters[column] == '.' && column < allele->end)
            continue;
        if (count == 0 || stretches[count - 1].end < column)
            stretches[count++].start = (uint16_t)column;
        stretches[count - 1].end = (uint16_t)(column + 1);
    }
    allele->stretches = memcpy(arena_alloc(&panel->arena, count + 1, sizeof *stretches), stretches,
                               count * sizeof *stretches);
    allele->n_stretches = (uint16_t)count;
    for (size_t column = 0; column < V_COLUMNS; column++)
        if (allele->letters[column] == '.') {
            allele->gap_mask[column / 64] |= 1ULL << column % 64;
            allele->gaps += column < allele->end;
        }
}

static void fill_letters(Panel *panel)
{
    char **filled = xcalloc(panel->alleles.len, sizeof *filled);
    for (size_t i = 0; i < panel->alleles.len; i++)
        if (panel->alleles.at[i].letters)
            filled[i] = filled_letters(panel, &panel->alleles.at[i]);
    for (size_t i = 0; i < panel->alleles.len; i++) {
        PanelAllele *allele = &panel->alleles.at[i];
        allele->letters = filled[i];
        if (filled[i])
            find_gaps(panel, allele);
    }
    free(filled);
}

static void choose_stand_ins(Panel *panel)
{
    PanelAllele *alleles = panel->alleles.at;
    Dict distinct = {0};
    uint32_t *fullest = xmalloc(panel->alleles.len, sizeof *fullest);
    for (uint32_t i = 0; i < panel->alleles.len; i++) {
        if (!alleles[i].letters)
            continue;
        size_t before = distinct.keys.len;
        uint32_t key = dict_add(&distinct, (Str){alleles[i].letters, alleles[i].end});
        if (key == before || alleles[i].recorded > alleles[fullest[key]].recorded)
            fullest[key] = i;
        alleles[i].stand_in = key;
    }
    for (size_t i = 0; i < panel->alleles.len; i++)
        alleles[i].stand_in = alleles[i].letters ? fullest[alleles[i].stand_in] : (uint32_t)i;
    free(fullest);
    dict_free(&distinct);
}

static void list_varied(Panel *panel, AlleleCluster *cluster)
{
    const PanelAllele *alleles = panel->alleles.at;
    const char *first = alleles[cluster->members[0]].letters;
    uint8_t varied[V_COLUMNS] = {0};
    for (size_t i = 1; i < cluster->size; i++) {
        const char *letters = alleles[cluster->members[i]].letters;
        for (size_t column = 0; column < V_COLUMNS; column++)
            varied[column] |= letters[column] != first[column];
    }
    uint16_t *before = arena_alloc(&panel->arena, V_COLUMNS + 1, sizeof *before);
    before[0] = 0;
    for (size_t column = 0; column < V_COLUMNS; column++)
        before[column + 1] = before[column] + varied[column];
    cluster->varied_before = before;
    cluster->varied = arena_alloc(&panel->arena, before[V_COLUMNS], sizeof *cluster->varied);
    for (unsigned column = 0; column < V_COLUMNS; column++)
        if (varied[column])
            cluster->varied[before[column]] = (uint16_t)column;
}

/* The columns that do not vary share a row for each letter, which keeps a cluster in the cache. */
static void lay_out_letters(Panel *panel, AlleleCluster *cluster)
{
    const PanelAllele *alleles = panel->alleles.at;
    const char *first = alleles[cluster->members[0]].letters;
    size_t n_varied = cluster->varied_before[V_COLUMNS];
    cluster->row_of = arena_alloc(&panel->arena, V_COLUMNS, sizeof *cluster->row_of);
    cluster->letters = arena_alloc(&panel->arena, (n_varied + BASE_OTHER + 1) * cluster->stride, 1);
    for (size_t column = 0; column < V_COLUMNS; column++)
        cluster->row_of[column] = (uint16_t)(n_varied + base_code(first[column]));
    for (size_t code = 0; code <= BASE_OTHER; code++)
        memset(cluster->letters + (n_varied + code) * cluster->stride, "ACGT."[code],
               cluster -> stride);
    for (size_t row = 0; row < n_varied; row++) {
        size_t column = cluster->varied[row];
        cluster->row_of[column] = (uint16_t)row;
        char *letters =
            memset(cluster->letters + row * cluster->stride, first[column], cluster->stride);
        for (size_t i = 0; i < cluster->size; i++)
            letters[i] = alleles[cluster->members[i]].letters[column];
    }
}

static AlleleCluster lay_out_cluster(Panel *panel, const AlleleNumbers *members)
{
    uint32_t size = (uint32_t)members->len;
    AlleleCluster cluster = {.size = size,
                             .stride = (uint32_t)count_blocks(size, CLUSTER_LANES) * CLUSTER_LANES};
    cluster.members = arena_alloc(&panel->arena, size, sizeof *cluster.members);
    memcpy(cluster.members, members->at, size * sizeof *cluster.members);
    list_varied(panel, &cluster);
    lay_out_letters(panel, &cluster);
    cluster.distances = arena_alloc(&panel->arena, (size_t)size * cluster.stride, 1);
    const PanelAllele *alleles = panel->alleles.at;
    for (size_t i = 0; i < size; i++) {
        uint8_t *row = cluster.distances + i * cluster.stride;
        for (size_t j = 0; j <= i; j++)
            row[j] = cluster.distances[j * cluster.stride + i] =
                (uint8_t)apart(&alleles[members->at[i]], &alleles[members->at[j]]);
        memset(row + size, row[0] + 1, cluster.stride - size);
    }
    return cluster;
}

/* Lays out the stand-ins whose `cluster` is `label`, and gives them their places. */
static AlleleCluster gather_cluster(Panel *panel, uint32_t label)
{
    AlleleNumbers members = {0};
    for (uint32_t i = 0; i < panel->alleles.len; i++) {
        PanelAllele *allele = &panel->alleles.at[i];
        if (allele->letters && allele->stand_in == i && allele->cluster == label) {
            allele->place = (uint32_t)members.len;
            vec_push(&members, i);
        }
    }
    AlleleCluster cluster = members.len ? lay_out_cluster(panel, &members) : (AlleleCluster){0};
    vec_free(&members);
    return cluster;
}

static void form_clusters(Panel *panel)
{
    PanelAllele *alleles = panel->alleles.at;
    for (uint32_t i = 0; i < panel->alleles.len; i++)
        if (alleles[i].letters)
            alleles[i].cluster = alleles[i].cluster == i ? (uint32_t)panel->clusters.len++
                                                         : alleles[alleles[i].cluster].cluster;
    panel->clusters.at = xcalloc(panel->clusters.len, sizeof *panel->clusters.at);
    for (uint32_t i = 0; i < panel->clusters.len; i++)
        panel->clusters.at[i] = gather_cluster(panel, i);
    for (size_t i = 0; i < panel->alleles.len; i++) {
        alleles[i].cluster = alleles[alleles[i].stand_in].cluster;
        alleles[i].place = alleles[alleles[i].stand_in].place;
    }
}

Panel *panel_new(const Germline *germline)
{
    size_t count = germline_alleles(germline).len;
    if (count > MAX_PANEL_ALLELES)
        fail("the germline set has %zu alleles, and the limit is %d; give one species' set", count,
             MAX_PANEL_ALLELES);
    Panel *panel = xcalloc(1, sizeof *panel);
    panel->germline = germline;
    panel->number_of = arena_alloc(&panel->arena, count + 1, sizeof *panel->number_of);
    memset(panel->number_of, 0xff, count * sizeof *panel->number_of);
    for (const char *segment = "VDJ"; *segment; segment++)
        add_known(panel, germline_select(germline, *segment, LOCUS_ANY));
    join_relatives(panel);
    fill_letters(panel);
    choose_stand_ins(panel);
    form_clusters(panel);
    return panel;
}

void panel_free(Panel *panel)
{
    vec_free(&panel->alleles);
    vec_free(&panel->clusters);
    arena_free(&panel->arena);
    free(panel);
}

unsigned panel_distance(const Panel *panel, uint32_t one, uint32_t other)
{
    const PanelAllele *first = &panel->alleles.at[one], *second = &panel->alleles.at[other];
    if (first->cluster != second->cluster)
        return FAR_APART;
    const AlleleCluster *cluster = &panel->clusters.at[first->cluster];
    return cluster->distances[(size_t)first->place * cluster->stride + second->place];
}
