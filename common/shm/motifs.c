#include "shm/motifs.h"

#include "base/threads.h"
#include "shm/seqlets.h"

/* The seqlets that may found a cluster are a sample, so that the work is linear in the input. */
enum { MAX_FOUNDERS = 500, FOUNDING_ROUNDS = 3, ROUNDS = 6, MAX_SHIFT = 3 };
enum { TASK_SEQLETS = 256 };

void motif_add(Motif *motif, const ScoredSite *site, int start, double copies)
{
    motif->members += copies;
    motif->starts[start + SHM_CONTEXT] += copies;
    for (int i = MAX(0, -start); i < MIN(motif->width, SHM_CONTEXT - start); i++) {
        unsigned base = site->site.bases[start + i];
        if (base != BASE_OTHER) {
            motif->counts[i][base] += copies;
            motif->attributions[i][base] += copies * site->attributions[start + i];
        }
    }
}

int motif_offset(const Motif *motif)
{
    int best = 0;
    for (int i = 0; i < (int)COUNT_OF(motif->starts); i++)
        best = motif->starts[i] > motif->starts[best] ? i : best;
    return best - SHM_CONTEXT - SHM_FLANK;
}

/* The bases at least a third as common as the commonest. */
char motif_letter(const Motif *motif, int position)
{
    const double *counts = motif->counts[position];
    double most = fmax(fmax(counts[0], counts[1]), fmax(counts[2], counts[3]));
    unsigned set = 0;
    for (unsigned base = 0; base < 4; base++)
        set |= (unsigned)(3 * counts[base] >= most) << base;
    return IUPAC_LETTERS[set];
}

/* A motif's attributions, scaled to length 1. The last column is for unknown bases. */
typedef struct {
    float at[SHM_CONTEXT][BASE_OTHER + 1];
} Pattern;

static Pattern pattern_of(const Motif *motif)
{
    Pattern pattern = {0};
    double squares = 0;
    for (int i = 0; i < motif->width; i++)
        for (int base = 0; base < 4; base++)
            squares += motif->attributions[i][base] * motif->attributions[i][base];
    for (int i = 0; squares > 0 && i < motif->width; i++)
        for (int base = 0; base < 4; base++)
            pattern.at[i][base] = (float)(motif->attributions[i][base] / sqrt(squares));
    return pattern;
}

/* The cosine at the best shift. */
static double patterns_alike(const Pattern *one, const Pattern *other, int width)
{
    double best = 0;
    for (int shift = -MAX_SHIFT; shift <= MAX_SHIFT; shift++) {
        double product = 0;
        for (int i = MAX(0, -shift); i < MIN(width, width - shift); i++)
            for (int base = 0; base < 4; base++)
                product += one->at[i][base] * other->at[i + shift][base];
        best = fmax(best, product);
    }
    return best;
}

typedef struct {
    int motif, start; /* the motif is -1 if none is alike enough */
} Placement;

typedef struct {
    SeqletList seqlets;
    Motif empty;
    double similarity;
    VEC(Pattern) patterns;
    Placement *placements;
} Clustering;

/* The seqlet's best pattern and shift. Its length counts all of its own window, so that a shift
 * gains nothing by leaving part of that out. */
static Placement place(const Clustering *clustering, const Seqlet *seqlet)
{
    int width = clustering->empty.width;
    const ScoredSite *site = seqlet->site;
    Placement best = {-1};
    double most = clustering->similarity;
    for (int shift = -MAX_SHIFT; shift <= MAX_SHIFT; shift++) {
        int start = seqlet->start - MOTIF_FLANK + shift;
        int from = MAX(0, start), to = MIN(SHM_CONTEXT, start + width);
        double squares = 0;
        for (int i = MIN(from, seqlet->start); i < MAX(to, seqlet->start + width - 2 * MOTIF_FLANK);
             i++)
            squares += (double)site->attributions[i] * site->attributions[i];
        double scale = 1 / sqrt(squares);
        for (size_t motif = 0; motif < clustering->patterns.len; motif++) {
            const Pattern *pattern = &clustering->patterns.at[motif];
            float product = 0;
            for (int i = from; i < to; i++)
                product += site->attributions[i] * pattern->at[i - start][site->site.bases[i]];
            if (product * scale > most) {
                most = product * scale;
                best = (Placement){(int)motif, start};
            }
        }
    }
    return best;
}

static void place_some(void *context, size_t task, size_t worker)
{
    (void)worker;
    const Clustering *clustering = context;
    size_t end = MIN((task + 1) * TASK_SEQLETS, clustering->seqlets.len);
    for (size_t i = task * TASK_SEQLETS; i < end; i++)
        clustering->placements[i] = place(clustering, &clustering->seqlets.at[i]);
}

/* From the strongest down, a seqlet in no motif and unlike all before it starts a pattern. */
static void found_patterns(Clustering *clustering)
{
    size_t left = 0, passed = 0;
    for (size_t i = 0; i < clustering->seqlets.len; i++)
        left += clustering->placements[i].motif < 0;
    for (size_t i = 0; i < clustering->seqlets.len; i++) {
        const Seqlet *seqlet = &clustering->seqlets.at[i];
        if (clustering->placements[i].motif >= 0 || passed++ % (left / MAX_FOUNDERS + 1) ||
            place(clustering, seqlet).motif >= 0)
            continue;
        Motif motif = clustering->empty;
        motif_add(&motif, seqlet->site, seqlet->start - MOTIF_FLANK, 1);
        vec_push(&clustering->patterns, pattern_of(&motif));
    }
}

static int compare_motifs(const void *one, const void *other)
{
    const Motif *a = one, *b = other;
    int order = COMPARE(b->members, a->members);
    for (int i = 0; !order && i < 4 * a->width; i++)
        order = COMPARE(a->attributions[i / 4][i % 4], b->attributions[i / 4][i % 4]);
    return order;
}

/* Gives each seqlet to a pattern, and returns the motifs of at least `least`, the largest first. */
static MotifList gather(Clustering *clustering, double least)
{
    parallel_for(count_blocks(clustering->seqlets.len, TASK_SEQLETS), place_some, clustering);
    MotifList motifs = {0};
    for (size_t i = 0; i < clustering->patterns.len; i++)
        vec_push(&motifs, clustering->empty);
    for (size_t i = 0; motifs.len && i < clustering->seqlets.len; i++) {
        Placement placement = clustering->placements[i];
        if (placement.motif >= 0)
            motif_add(&motifs.at[placement.motif], clustering->seqlets.at[i].site, placement.start,
                      1);
    }
    sort_items(motifs.at, motifs.len, sizeof(Motif), compare_motifs);
    while (motifs.len && motifs.at[motifs.len - 1].members < least)
        motifs.len--;
    return motifs;
}

/* A motif much like a larger one gets no pattern, so that its seqlets go there. Means are more
 * alike than their members, so the bar is higher than for a seqlet. */
static void renew_patterns(Clustering *clustering, const MotifList *motifs)
{
    double bar = (1 + clustering->similarity) / 2;
    clustering->patterns.len = 0;
    for (size_t i = 0; i < motifs->len; i++) {
        Pattern pattern = pattern_of(&motifs->at[i]);
        bool repeated = false;
        for (size_t j = 0; !repeated && j < clustering->patterns.len; j++)
            repeated =
                patterns_alike(&pattern, &clustering->patterns.at[j], motifs->at[i].width) > bar;
        if (!repeated)
            vec_push(&clustering->patterns, pattern);
    }
}

MotifList motifs_find(const ScoredSite *sites, size_t count, int width, const MotifRecipe *recipe)
{
    MotifList all = {0};
    int window = MIN((int)recipe->window, width);
    for (int sign = 1; sign >= -1; sign -= 2) {
        Clustering clustering = {seqlets_find(sites, count, width, window, sign),
                                 {window + 2 * MOTIF_FLANK, sign},
                                 recipe->similarity};
        clustering.placements = xcalloc(clustering.seqlets.len, sizeof(Placement));
        for (size_t i = 0; i < clustering.seqlets.len; i++)
            clustering.placements[i].motif = -1;
        /* The least size rises by rounds, so that a small motif has time to gather its own. */
        for (int round = 1; round <= ROUNDS; round++) {
            if (round <= FOUNDING_ROUNDS)
                found_patterns(&clustering);
            double share = fmin(1, round / (ROUNDS - 2.0));
            MotifList motifs = gather(&clustering, share * (double)recipe->min_seqlets);
            renew_patterns(&clustering, &motifs);
            for (size_t i = 0; round == ROUNDS && i < motifs.len; i++)
                vec_push(&all, motifs.at[i]);
            vec_free(&motifs);
        }
        vec_free(&clustering.seqlets);
        vec_free(&clustering.patterns);
        free(clustering.placements);
    }
    return all;
}
