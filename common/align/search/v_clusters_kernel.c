/* Completes partial V records, and gathers the V alleles in clusters of near neighbours. */
#include "align/compare/compare.h"
#include "align/search/index.h"

#include "base/diag.h"

enum { COLUMN_WORDS = MAX_V_COLUMNS / 64 };

/* An allele by IMGT column. */
typedef struct {
    const Allele *allele;
    uint64_t low[COLUMN_WORDS], high[COLUMN_WORDS], filled[COLUMN_WORDS];
    uint64_t span[COLUMN_WORDS]; /* from its first base to its last */
    bool completed;
    int first; /* column with a base */
    int cluster, start, distance;
} GappedAllele;

static void set_columns(GappedAllele *columns, const Allele *allele)
{
    Str gapped = allele->gapped;
    if (allele->bases.len > MAX_TARGET || gapped.len > MAX_V_COLUMNS)
        fail("%s is too long for a V gene (over %d bases); give the V-REGION alone",
             allele->name.at, MAX_TARGET);
    *columns = (GappedAllele){allele};
    while (str_ends_with(gapped, "."))
        gapped.len--;
    for (size_t at = 0; at < gapped.len; at += LANES) {
        Lanes letters = lanes_at(gapped.at + at), codes = lanes_codes(letters);
        uint64_t filled =
            ~lanes_bits(lanes_equal(letters, lanes_of('.'))) & first_lanes(gapped.len - at);
        columns->low[at / 64] |= (lanes_bits(simde_mm256_slli_epi16(codes, 7)) & filled) << at % 64;
        columns->high[at / 64] |= (lanes_bits(simde_mm256_slli_epi16(codes, 6)) & filled)
                                  << at % 64;
        columns->filled[at / 64] |= filled << at % 64;
    }
    columns->first = (int)strspn(gapped.at, ".");
    for (int word = 0; word < COLUMN_WORDS; word++)
        columns->span[word] =
            bits_before((int)gapped.len, word) & ~bits_before(columns->first, word);
}

/* Whole alleles come first, to be the centres. */
static int compare_for_centres(const void *left, const void *right)
{
    const GappedAllele *a = left, *b = right;
    int order = COMPARE(b->span[0], a->span[0]);
    if (!order)
        order = COMPARE(a->allele->incomplete, b->allele->incomplete);
    if (!order)
        order = COMPARE(b->allele->anchor != NO_ANCHOR, a->allele->anchor != NO_ANCHOR);
    return order ? order : str_compare(a->allele->name, b->allele->name);
}

/* The columns where one has a gap and the other a base. */
static int gap_distance(const GappedAllele *a, const GappedAllele *b)
{
    int distance = 0;
    for (int word = 0; word < COLUMN_WORDS; word++) {
        uint64_t differ = (a->filled[word] ^ b->filled[word]) & a->span[word] & b->span[word];
        distance += __builtin_popcountll(differ);
    }
    return distance;
}

static bool same_gaps(const GappedAllele *a, const GappedAllele *b)
{
    return a->allele->locus == b->allele->locus && !gap_distance(a, b);
}

/* Over the columns that both have. Counting stops at `most`. */
static int distance_of(const GappedAllele *a, const GappedAllele *b, int most)
{
    int distance = 0;
    for (int word = 0; word < COLUMN_WORDS && distance < most; word++)
        distance +=
            __builtin_popcountll(((a->low[word] ^ b->low[word]) | (a->high[word] ^ b->high[word])) &
                                 a->filled[word] & b->filled[word]);
    return distance;
}

/* The nearest whole allele of the locus, or NULL. */
static const Allele *nearest_whole(const GappedAllele *partial, const GappedAllele *all,
                                   size_t count, int *distance)
{
    const Allele *nearest = NULL;
    *distance = MAX_TARGET;
    for (const GappedAllele *other = all; other < all + count; other++) {
        if (other->allele->incomplete || other->allele->locus != partial->allele->locus)
            continue;
        int here = distance_of(partial, other, *distance + 1) + gap_distance(partial, other);
        if (here < *distance || (here == *distance && nearest &&
                                 model_allele_prior(other->allele) > model_allele_prior(nearest))) {
            *distance = here;
            nearest = other->allele;
        }
    }
    return nearest;
}

/* A partial record would lose to any relative that covers more of the read. So it takes its missing
 * ends from a near relative. A distant one can only show where a Cys that was just cut off lies. */
static const Allele *completed(const GappedAllele *partial, const GappedAllele *all, size_t count,
                               Arena *arena)
{
    int distance;
    const Allele *own = partial->allele, *whole = nearest_whole(partial, all, count, &distance);
    if (!whole || (size_t)partial->first >= whole->gapped.len)
        return own;
    bool near = distance <= ALIGN.v.cluster_radius;
    size_t first = (size_t)partial->first, cys = 0, len = own->gapped.len;
    for (int bases = 0; bases < whole->anchor + 3; cys++)
        bases += !is_gap(whole->gapped.at[cys]);
    if (!near && (len >= cys || len + (size_t)ALIGN.j.anchor_reach < cys))
        return own;
    char gapped[MAX_V_COLUMNS], bases[MAX_V_COLUMNS];
    size_t end = MAX(len, len >= cys ? 0 : near ? whole->gapped.len : cys);
    for (size_t i = 0; i < end; i++) {
        gapped[i] = (i < len && (i >= first || !near) ? own : whole)->gapped.at[i];
        if (i >= len && !near && !is_gap(gapped[i]))
            gapped[i] = 'N';
    }
    Allele *allele = memcpy(arena_alloc(arena, 1, sizeof *allele), own, sizeof *own);
    allele->gapped = str_keep(arena, (Str){gapped, end});
    allele->bases = str_keep(arena, (Str){bases, remove_gaps(allele->gapped, bases)});
    allele->frame = near ? whole->frame : own->frame;
    if (len < cys)
        allele->anchor = (int)remove_gaps(str_slice(allele->gapped, 0, cys), bases) - 3;
    else if (own->anchor != NO_ANCHOR && near)
        allele->anchor += (int)remove_gaps(str_slice(allele->gapped, 0, first), bases);
    return allele->bases.len <= MAX_TARGET ? allele : own;
}

/* Makes `member` one of the centre's cluster, if it is nearer than any so far. */
static void try_centre(GappedAllele *member, const GappedAllele *centre)
{
    if (!same_gaps(member, centre))
        return;
    int distance = distance_of(member, centre, member->distance);
    if (distance >= member->distance)
        return;
    int column = member->first, start = 0;
    for (int i = 0; i < column; i++)
        start += (int)(centre->filled[i / 64] >> i % 64 & 1);
    const Allele *ours = member->allele, *theirs = centre->allele;
    bool fits = (centre->filled[column / 64] >> column % 64 & 1) &&
                start + (int)ours->bases.len <= MAX_TARGET &&
                (ours->anchor == NO_ANCHOR ? start + ours->bases.len <= theirs->bases.len
                                           : start + ours->anchor == theirs->anchor);
    if (fits) {
        member->cluster = centre->cluster;
        member->start = start;
        member->distance = distance;
    }
}

static void form_clusters(GeneIndex *index, GappedAllele *all, size_t count)
{
    VEC(const GappedAllele *) centres = {0};
    for (GappedAllele *member = all; member < all + count; member++) {
        member->distance = ALIGN.v.cluster_radius + 1;
        for (size_t i = centres.len; i-- > 0;)
            try_centre(member, centres.at[i]);
        if (member->distance > ALIGN.v.cluster_radius) {
            member->cluster = (int)centres.len;
            member->distance = 0;
            vec_push(&centres, member);
            size_t like = 0;
            while (!same_gaps(member, centres.at[like]) ||
                   member->first != centres.at[like]->first ||
                   member->allele->anchor != centres.at[like]->allele->anchor)
                like++;
            bool whole = member->first == 0 && member->allele->anchor != NO_ANCHOR;
            vec_push(&index->v_clusters, (TargetCluster){.whole = whole, .layout = (int)like});
        }
        TargetCluster *cluster = &index->v_clusters.at[member->cluster];
        cluster->n_members++;
        cluster->radius = MAX(cluster->radius, member->distance);
    }
    if (centres.len > MAX_CLUSTERS)
        fail("the germline set has over %d distinct V genes; give one species' set", MAX_CLUSTERS);
    vec_free(&centres);
}

static void make_targets(GeneIndex *index, const GappedAllele *all, Arena *arena)
{
    AlignTarget *next = index->targets;
    for (size_t i = 0; i < index->v_clusters.len; i++) {
        TargetCluster *cluster = &index->v_clusters.at[i];
        cluster->members = next;
        next += cluster->n_members;
        cluster->n_members = 0;
    }
    for (const GappedAllele *member = all; member < all + index->n_v; member++) {
        TargetCluster *cluster = &index->v_clusters.at[member->cluster];
        ptrdiff_t place = cluster->members - index->targets + cluster->n_members++;
        AlignTarget *target = &index->targets[place];
        target_init(target, member->allele, member->start, arena);
        target->cluster = member->cluster;
        if (member->completed && !member->allele->in_genotype)
            target->prior -= ALIGN.prior.completed;
        if (target->anchor == NO_ANCHOR) /* an allele that is not known as far as its Cys */
            target->anchor = cluster->members->anchor;
    }
}

void KERNEL(cluster_v_alleles)(GeneIndex *index, AlleleList alleles, Arena *arena)
{
    GappedAllele *all = xcalloc(alleles.len, sizeof *all);
    for (size_t i = 0; i < alleles.len; i++)
        set_columns(&all[i], alleles.at[i]);
    for (size_t i = 0; i < alleles.len; i++) {
        if (is_gap(alleles.at[i]->gapped.at[0]) || alleles.at[i]->anchor == NO_ANCHOR) {
            set_columns(&all[i], completed(&all[i], all, alleles.len, arena));
            all[i].completed = all[i].allele != alleles.at[i];
        }
    }
    sort_items(all, alleles.len, sizeof *all, compare_for_centres);
    form_clusters(index, all, alleles.len);
    make_targets(index, all, arena);
    free(all);
}
