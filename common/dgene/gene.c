#include "dgene/gene.h"

#include "dgene/cdr3s.h"
#include "dgene/mutation.h"
#include "seq/kmers.h"

#include <math.h>

#define SITE_PRIOR_READS 100.0 /* what the shared mutation rate counts for at each site */

#define NEGLIGIBLE_HIT 0.01 /* of a read's weight */
#define PLAUSIBLE_HIT 0.5   /* far above the probability of one trimming and one position */
/* A sister allele's read counts for little, but would be this gene's if the sister went. */
#define STRONG_HIT 100.0
#define NEGLIGIBLE_STRONG_HIT 1e-5
#define NEGLIGIBLE_COLUMN 1e-4
#define MIN_VISIBLE 0.2

typedef int8_t Bytes __attribute__((vector_size(16)));

Gene *gene_new(Str bases, double count)
{
    Gene *gene = xcalloc(1, sizeof *gene);
    memcpy(gene->text, bases.at, bases.len);
    gene->length = (int)bases.len;
    gene->width = gene->length + 2 * P_BASES;
    gene->count = count;
    return gene;
}

void gene_free(Gene *gene)
{
    vec_free(&gene->hits);
    free(gene);
}

unsigned gene_column(const Gene *gene, Side side, int column)
{
    int i = (side == LEFT ? column : gene->width - 1 - column) - P_BASES;
    if (i < 0)
        return 3 - base_code(gene->text[-1 - i]);
    if (i >= gene->length)
        return 3 - base_code(gene->text[2 * gene->length - 1 - i]);
    return base_code(gene->text[i]);
}

/* A site has its own rate to each other base, so that a hotspot needs no second gene. */
static void prepare_column(Gene *gene, int column, double mutation_rate)
{
    unsigned own = gene_column(gene, LEFT, column);
    const double *seen = gene->seen[column];
    double reads = gene_coverage(gene, column) + SITE_PRIOR_READS, rates[4], sum = 0;
    bool palindromic = column < P_BASES || column >= P_BASES + gene->length;
    for (unsigned base = 0; base < 4; base++) {
        rates[base] = mutation_rate / 3;
        if (!palindromic)
            rates[base] =
                fmax((seen[base] + SITE_PRIOR_READS * rates[base]) / reads, rates[base] / 4);
        sum += base == own ? 0 : rates[base];
    }
    double rate = fmin(sum, hotspot_rate(mutation_rate));
    for (unsigned base = 0; base < 4; base++)
        gene->emission[LEFT][column][base] = gene->emission[RIGHT][gene->width - 1 - column][base] =
            4 * (base == own ? 1 - rate : rate * rates[base] / sum);
}

static void gene_prepare(Gene *gene, const Shared *shared)
{
    for (Side side = LEFT; side <= RIGHT; side++) {
        double *trimming = gene->trimming[side], sum = 0;
        for (int k = 0; k < gene->width; k++) {
            trimming[k] = gene->skipped[side][k] + TRIMMING_PRIOR_READS * shared->trimming[side][k];
            sum += trimming[k];
        }
        for (int k = 0; k < gene->width; k++)
            trimming[k] /= sum;
    }
    /* The count is of stretches long enough to be found. */
    double visible = 0, far_side = 0;
    for (int k = gene->width - HIT_WORD; k >= 0; k--) {
        far_side += gene->trimming[RIGHT][gene->width - HIT_WORD - k];
        visible += gene->trimming[LEFT][k] * far_side;
    }
    gene->scale = gene->count / (double)shared->sample->n_reads / fmax(visible, MIN_VISIBLE);
    for (int column = 0; column < gene->width; column++)
        prepare_column(gene, column, shared->mutation_rate);
}

double hit_inward(const Gene *gene, const Sample *sample, const Hit *hit, Side side, double *inward)
{
    Side far = opposite(side);
    ptrdiff_t start = sample->reads[hit->read].start;
    ptrdiff_t near_at = start + hit->offset[side], far_at = start + hit->offset[far];
    const uint8_t *bases = sample->bases[side];
    const float *near_edge = sample->edge[side], *far_edge = sample->edge[far];
    double weight = 0, onward = 0;
    for (int far_k = hit->skip[far], k = gene->width - 1 - far_k; k >= hit->skip[side];
         k--, far_k++) {
        inward[k] = onward + gene->scale * gene->trimming[far][far_k] * far_edge[far_at + far_k];
        onward = inward[k] * gene->emission[side][k][bases[near_at + k]];
        weight += onward * (gene->trimming[side][k] * near_edge[near_at + k]);
    }
    return weight;
}

/* Sets `rest`, which takes in the gene's other hits on the same read. */
static void share_reads(Gene *gene)
{
    for (Hit *hit = gene->hits.at, *end = hit + gene->hits.len; hit < end;) {
        Hit *next = hit;
        double own = 0;
        for (; next < end && next->read == hit->read; next++)
            own += next->weight;
        for (; hit < next; hit++)
            hit->rest = hit->others + (own - hit->weight);
    }
}

/* Subtraction from a far greater total leaves rounding error, which must not pass for nothing. */
static inline double at_least_no_d(const Shared *shared, size_t read, double weight)
{
    return MAX(weight, shared->share_without_d * shared->sample->without_d[read]);
}

double *gene_others(const Gene *gene, const Shared *shared)
{
    double *others = xmalloc(shared->sample->n_reads, sizeof *others);
    memcpy(others, shared->total, shared->sample->n_reads * sizeof *others);
    for (size_t i = 0; i < gene->hits.len; i++) {
        const Hit *hit = &gene->hits.at[i];
        others[hit->read] = at_least_no_d(shared, hit->read, others[hit->read] - hit->weight);
    }
    return others;
}

void gene_see_total(Gene *gene, const Shared *shared, bool included)
{
    for (Hit *hit = gene->hits.at, *end = hit + gene->hits.len; hit < end;) {
        Hit *next = hit;
        double others = shared->total[hit->read];
        for (; next < end && next->read == hit->read; next++)
            others -= included ? next->weight : 0;
        for (; hit < next; hit++)
            hit->others = at_least_no_d(shared, hit->read, others);
    }
    share_reads(gene);
}

/* Drops the columns at each side that the hit hardly uses. */
static void narrow(const Gene *gene, const Sample *sample, Hit *hit, double inward[2][MAX_COLUMNS])
{
    double negligible = NEGLIGIBLE_COLUMN *
                        MIN(hit->others + hit->weight, hit->weight / NEGLIGIBLE_HIT) * gene->scale;
    const uint8_t *bases = sample->bases[LEFT];
    ptrdiff_t at = (ptrdiff_t)sample->reads[hit->read].start + hit->offset[LEFT];
    int first = hit->skip[LEFT], last = gene->width - 1 - hit->skip[RIGHT];
    bool used[MAX_COLUMNS];
    for (int k = first; k <= last; k++)
        used[k] = inward[LEFT][k] * inward[RIGHT][gene->width - 1 - k] *
                      gene->emission[LEFT][k][bases[at + k]] >
                  negligible;
    while (first < last && !used[first])
        first++;
    while (first < last && !used[last])
        last--;
    hit->skip[LEFT] = (uint8_t)first;
    hit->skip[RIGHT] = (uint8_t)(gene->width - 1 - last);
}

static void try_hit(Gene *gene, const Sample *sample, uint32_t number, int offset, double others)
{
    Read read = sample->reads[number];
    Hit hit = {
        number, {(int16_t)offset, (int16_t)(read.length - offset - gene->width)}, .others = others};
    for (Side side = LEFT; side <= RIGHT; side++)
        hit.skip[side] = (uint8_t)MIN(MAX(read.margin[side] - hit.offset[side], 0), gene->width);
    double inward[2][MAX_COLUMNS];
    hit.weight = hit_inward(gene, sample, &hit, LEFT, inward[LEFT]);
    bool runner_up = hit.weight > STRONG_HIT * sample->without_d[number];
    if (hit.weight <= (runner_up ? NEGLIGIBLE_STRONG_HIT : NEGLIGIBLE_HIT) * others)
        return;
    hit_inward(gene, sample, &hit, RIGHT, inward[RIGHT]);
    narrow(gene, sample, &hit, inward);
    vec_push(&gene->hits, hit);
}

typedef struct {
    uint32_t read;
    int offset;
} Placing;

typedef VEC(Placing) Placings;

/* Counts the gene's words in each read, or with `filed` files them from the back. */
static void visit_words(const Gene *gene, const Sample *sample, uint32_t *ends, Placing *filed)
{
    for (int i = 0, word = 0; i < gene->length; i++) {
        word = (4 * word + (int)base_code(gene->text[i])) & (int)kmer_mask(HIT_WORD);
        const WordPlace *place = sample->places + sample->first_place[word];
        const WordPlace *end = sample->places + sample->first_place[word + 1];
        int column = P_BASES + i + 1 - HIT_WORD;
        for (; i + 1 >= HIT_WORD && place < end && place->read < sample->n_reads; place++) {
            if (filed)
                filed[--ends[place->read]] = (Placing){place->read, place->position - column};
            else
                ends[place->read]++;
        }
    }
}

/* The placings at which some word of the gene matches, by read. */
static Placings find_words(const Gene *gene, const Sample *sample)
{
    uint32_t *ends = xcalloc(sample->n_reads, sizeof *ends), count = 0;
    visit_words(gene, sample, ends, NULL);
    for (size_t read = 0; read < sample->n_reads; read++)
        ends[read] = count += ends[read];
    Placings placings = {.at = xcalloc(count, sizeof(Placing)), .cap = count};
    visit_words(gene, sample, ends, placings.at);
    free(ends);
    uint32_t last_read[MAX_COLUMNS + MAX_CDR3] = {0}; /* by offset, plus one */
    for (size_t i = 0; i < count; i++) {
        Placing placing = placings.at[placings.len] = placings.at[i];
        placings.len += last_read[placing.offset + MAX_COLUMNS] != placing.read + 1;
        last_read[placing.offset + MAX_COLUMNS] = placing.read + 1;
    }
    return placings;
}

/* How many places have three matches in a row. `codes` has the gene's bases, then no base. */
static int count_triples(const uint8_t *bases, const uint8_t *codes, int length)
{
    Bytes sums = {0};
    for (int i = 0; i + 2 < length; i += (int)sizeof(Bytes)) {
        Bytes all = ~(Bytes){0};
        for (int shift = 0; shift < 3; shift++) {
            Bytes read, gene;
            memcpy(&read, bases + i + shift, sizeof read);
            memcpy(&gene, codes + i + shift, sizeof gene);
            all &= read == gene;
        }
        sums -= all;
    }
    uint64_t halves[2];
    memcpy(halves, &sums, sizeof halves);
    return (int)((halves[0] + halves[1]) * 0x0101010101010101U >> 56); /* the sum of the bytes */
}

void gene_find_hits(Gene *gene, const Shared *shared, const double *others)
{
    const Sample *sample = shared->sample;
    gene_prepare(gene, shared);
    uint8_t codes[MAX_GENE + 2 * sizeof(Bytes)];
    memset(codes, BASE_OTHER, sizeof codes);
    /* Most words match by chance, in reads that another gene explains far better than this one
     * could with that many triples. */
    double plausible[MAX_GENE + 1] = {PLAUSIBLE_HIT * gene->scale * 4 * 4};
    for (int i = 0; i < gene->length; i++) {
        codes[i] = (uint8_t)base_code(gene->text[i]);
        plausible[i + 1] = 4 * plausible[i];
    }
    Placings placings = find_words(gene, sample);
    gene->hits.len = 0;
    size_t kept = 0;
    for (size_t i = 0; i < placings.len; i++) {
        Placing placing = placings.at[kept] = placings.at[i];
        const uint8_t *bases = sample->bases[LEFT] + sample->reads[placing.read].start;
        int triples = count_triples(bases + placing.offset + P_BASES, codes, gene->length);
        kept += plausible[triples] * sample->without_d[placing.read] > others[placing.read];
    }
    for (size_t i = 0; i < kept; i++) {
        Placing placing = placings.at[i];
        if (i + PREFETCH_AHEAD < kept)
            prefetch_read(sample, placings.at[i + PREFETCH_AHEAD].read);
        try_hit(gene, sample, placing.read, placing.offset, others[placing.read]);
    }
    vec_free(&placings);
    share_reads(gene);
}

static void count_hit(Gene *gene, const Sample *sample, Hit *hit)
{
    double inward[2][MAX_COLUMNS];
    hit->weight = hit_inward(gene, sample, hit, LEFT, inward[LEFT]);
    hit_inward(gene, sample, hit, RIGHT, inward[RIGHT]);
    double per_weight = 1 / (hit->rest + hit->weight), per_scale = 1 / gene->scale;
    gene->count += hit->weight * per_weight;
    ptrdiff_t start = sample->reads[hit->read].start;
    ptrdiff_t left_at = start + hit->offset[LEFT], right_at = start + hit->offset[RIGHT];
    for (int k = hit->skip[LEFT], back = gene->width - 1 - k; back >= hit->skip[RIGHT];
         k++, back--) {
        unsigned base = sample->bases[LEFT][left_at + k];
        double emitted = gene->emission[LEFT][k][base] * per_weight;
        double rightward = emitted * inward[LEFT][k], leftward = inward[RIGHT][back];
        gene->skipped[LEFT][k] +=
            rightward * gene->trimming[LEFT][k] * sample->edge[LEFT][left_at + k];
        gene->skipped[RIGHT][back] +=
            emitted * leftward * gene->trimming[RIGHT][back] * sample->edge[RIGHT][right_at + back];
        gene->seen[k][base] += rightward * leftward * per_scale;
    }
}

void gene_step(Gene *gene, const Shared *shared)
{
    gene_prepare(gene, shared);
    gene->count = 0;
    memset(gene->skipped, 0, sizeof gene->skipped);
    memset(gene->seen, 0, sizeof gene->seen);
    for (size_t i = 0; i < gene->hits.len && gene->scale > 0; i++)
        count_hit(gene, shared->sample, gene_hit(gene, shared->sample, i));
    share_reads(gene);
}

void hit_draw(const Gene *gene, const Sample *sample, const Hit *hit, gsl_rng *generator,
              int outside[2])
{
    /* Only the two insertions are counted, each alone, so the sides are drawn apart. */
    for (Side side = LEFT; side <= RIGHT; side++) {
        double inward[MAX_COLUMNS];
        double left = gsl_rng_uniform(generator) * hit_inward(gene, sample, hit, side, inward);
        ptrdiff_t at = (ptrdiff_t)sample->reads[hit->read].start + hit->offset[side];
        int k = hit->skip[side];
        for (; k < gene->width - 1 - hit->skip[opposite(side)]; k++) {
            left -= inward[k] * gene->emission[side][k][sample->bases[side][at + k]] *
                    gene->trimming[side][k] * sample->edge[side][at + k];
            if (left <= 0)
                break;
        }
        outside[side] = hit->offset[side] + k;
    }
}
