/* Sharing each read among the alleles that it may come from. Every read is shared out in full. */
#include "genotype/test/test.h"

#include <math.h>

enum { MAX_ROUNDS = 200, NEAR = 3 };

static const double SETTLED_READS = 0.01;

/* An allele that a class's reads of one bin may come from, against 1 for those that fit best. */
typedef struct {
    uint32_t candidate;
    double likelihood;
} Origin;

typedef struct {
    double reads;
    bool unmutated;
    uint32_t n_members, n_origins; /* the members come first */
} ReadBin;

typedef struct {
    VEC(ReadBin) bins;
    VEC(Origin) origins;
} ReadBins;

typedef struct {
    uint32_t candidate;
    double odds[LOAD_BINS];
} Confusion;

typedef VEC(Confusion) Confusions;

static void find_neighbours(const SegmentSample *sample, const AlleleSearch *search,
                            uint32_t target, Confusions *neighbours)
{
    const Mixture *v = &search->v;
    uint32_t number = mixture_number(sample, v, target);
    for (uint32_t i = 0; number != NO_ALLELE && i < sample->candidates.len; i++) {
        uint32_t source =
            sample->candidates.at[i].accepted ? mixture_number(sample, v, i) : NO_ALLELE;
        Contrast contrast;
        if (source == number || source == NO_ALLELE ||
            panel_distance(v->panel, v->alleles.at[source].known, v->alleles.at[number].known) >
                NEAR ||
            !contrast_of(v, &search->model, source, &v->alleles.at[number], 0, &contrast))
            continue;
        Confusion neighbour = {i};
        confusion_odds(&contrast.difference, &search->model.rates, neighbour.odds);
        vec_push(neighbours, neighbour);
    }
}

static void add_bins(const ReadClass *class, const Confusions *neighbours, ReadBins *bins)
{
    for (size_t bin = 0; bin < LOAD_BINS; bin++) {
        /* Without neighbours, all mutated reads are alike. */
        bool pooled = neighbours->len == 0 && bin > 0;
        double reads = pooled ? class->all_reads - class->reads[0] : class->reads[bin];
        size_t start = bins->origins.len;
        for (size_t i = 0; reads > 0 && i < class->size; i++)
            vec_push(&bins->origins, (Origin){class->members[i], 1});
        for (size_t i = 0; reads > 0 && i < neighbours->len; i++) {
            const Confusion *neighbour = &neighbours->at[i];
            if (!class_has(class, neighbour->candidate))
                vec_push(&bins->origins, (Origin){neighbour->candidate, neighbour->odds[bin]});
        }
        if (reads > 0)
            vec_push(&bins->bins, (ReadBin){reads, bin == 0, class->size,
                                            (uint32_t)(bins->origins.len - start)});
        if (pooled)
            return;
    }
}

static ReadBins list_bins(const SegmentSample *sample, const AlleleSearch *search)
{
    Confusions *neighbours = xcalloc(sample->candidates.len, sizeof *neighbours);
    for (uint32_t i = 0; mostly_aligned(sample) && i < sample->candidates.len; i++)
        find_neighbours(sample, search, i, &neighbours[i]);
    ReadBins bins = {0};
    for (size_t i = 0; i < sample->classes.len; i++) {
        const ReadClass *class = &sample->classes.at[i];
        uint32_t lead = class->members[0];
        for (size_t j = class->size; j-- > 0;)
            lead = sample->candidates.at[class->members[j]].accepted ? class->members[j] : lead;
        add_bins(class, &neighbours[lead], &bins);
    }
    for (size_t i = 0; i < sample->candidates.len; i++)
        vec_free(&neighbours[i]);
    free(neighbours);
    return bins;
}

/* One step of expectation-maximisation. */
static void share_once(const ReadBins *bins, const double *usage, double *counts, double *unmutated)
{
    const Origin *origins = bins->origins.at;
    for (size_t i = 0; i < bins->bins.len; i++) {
        const ReadBin *bin = &bins->bins.at[i];
        double total = 0;
        for (size_t j = 0; j < bin->n_origins; j++)
            total += usage[origins[j].candidate] * origins[j].likelihood;
        double scale = bin->reads / total;
        for (size_t j = 0; j < bin->n_origins; j++) {
            double share = scale * usage[origins[j].candidate] * origins[j].likelihood;
            counts[origins[j].candidate] += share;
            if (bin->unmutated && j < bin->n_members)
                unmutated[origins[j].candidate] += share;
        }
        origins += bin->n_origins;
    }
}

/* Between alleles that the reads cannot tell apart, a stray read or two should not decide. */
static void level_confounded(SegmentSample *sample)
{
    Candidate *candidates = sample->candidates.at, *end = candidates + sample->candidates.len;
    for (uint32_t leader = 0; leader < sample->candidates.len; leader++) {
        if (candidates[leader].confounded != leader)
            continue;
        double count = 0, unmutated = 0, members = 0;
        for (const Candidate *at = candidates; at < end; at++)
            if (at->confounded == leader) {
                count += at->count;
                unmutated += at->unmutated;
                members++;
            }
        for (Candidate *at = candidates; at < end; at++)
            if (at->confounded == leader) {
                at->count = count / members;
                at->unmutated = unmutated / members;
            }
    }
}

void share_by_likelihood(SegmentSample *sample, const AlleleSearch *search)
{
    size_t count = sample->candidates.len;
    ReadBins bins = list_bins(sample, search);
    double *usage = xmalloc(3 * count, sizeof *usage);
    double *counts = usage + count, *unmutated = counts + count;
    for (size_t i = 0; i < count; i++) {
        const Candidate *candidate = &sample->candidates.at[i];
        bool carried = candidate->accepted || candidate->confounded != NO_CANDIDATE;
        uint32_t peer = candidate->confounded != NO_CANDIDATE ? candidate->confounded : (uint32_t)i;
        usage[i] = 1e-3 + sample->candidates.at[peer].clones * (carried ? 1 : 0.1);
    }
    for (int round = 0; round < MAX_ROUNDS; round++) {
        memset(counts, 0, 2 * count * sizeof *counts);
        share_once(&bins, usage, counts, unmutated);
        double moved = 0;
        for (size_t i = 0; i < count; i++) {
            moved = MAX(moved, fabs(counts[i] - usage[i]) / sqrt(1 + counts[i]));
            usage[i] = MAX(counts[i], 1e-12);
        }
        if (round > 0 && moved < SETTLED_READS)
            break;
    }
    for (size_t i = 0; i < count; i++) {
        /* What is left of an allele that tends to zero is rounding. */
        sample->candidates.at[i].count = counts[i] < 1e-4 ? 0 : counts[i];
        sample->candidates.at[i].unmutated = unmutated[i] < 1e-4 ? 0 : unmutated[i];
    }
    level_confounded(sample);
    free(usage);
    vec_free(&bins.bins);
    vec_free(&bins.origins);
}
