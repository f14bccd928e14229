/* One gene of the mixture: where it may lie in the CDR3s, and what they then say of it. */
#include "dgene/refine/refine_kernel.h"

#include "base/search.h"
#include "dgene/relation.h"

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
    int i = column_from(gene, side, column) - P_BASES;
    if (i < 0)
        return code_complement(base_code(gene->text[-1 - i]));
    if (i >= gene->length)
        return code_complement(base_code(gene->text[2 * gene->length - 1 - i]));
    return base_code(gene->text[i]);
}

/* A site has its own rate to each other base, so that a hotspot needs no second gene. */
static void estimate_emission(Gene *gene, int column, double mutation_rate)
{
    unsigned own = gene_column(gene, LEFT, column);
    double cdr3s = gene_coverage(gene, column) + REFINE.site_prior_cdr3s, rates[4], sum = 0;
    bool palindromic = column < P_BASES || column >= P_BASES + gene->length;
    for (unsigned base = 0; base < 4; base++) {
        rates[base] = mutation_rate / 3;
        if (!palindromic)
            rates[base] =
                (gene->seen[column][base] + REFINE.site_prior_cdr3s * rates[base]) / cdr3s;
        sum += base == own ? 0 : rates[base];
    }
    double rate = fmin(sum, hotspot_rate(mutation_rate));
    for (unsigned base = 0; base < 4; base++)
        gene->emission[column][base] =
            (float)(4 * (base == own ? 1 - rate : rate * rates[base] / sum));
}

/* The maximisation step: makes the model from the expected numbers. */
static void estimate(Gene *gene, const DMixture *mixture)
{
    for (Side side = LEFT; side <= RIGHT; side++) {
        double *trimming = gene->trimming[side], sum = 0;
        for (int k = 0; k < gene->width; k++)
            sum += trimming[k] =
                gene->skipped[side][k] + REFINE.trimming_prior_cdr3s * mixture->trimming[side][k];
        for (int k = 0; k < gene->width; k++)
            trimming[k] /= sum;
    }
    /* The count is of stretches long enough to be found. */
    double visible = 0, far_side = 0;
    for (int k = gene->width - HIT_WORD; k >= 0; k--) {
        far_side += gene->trimming[RIGHT][gene->width - HIT_WORD - k];
        visible += gene->trimming[LEFT][k] * far_side;
    }
    gene->scale = gene->count / (double)mixture->sample.n_cdr3s / visible;
    for (int column = 0; column < gene->width; column++)
        estimate_emission(gene, column, mixture->mutation_rate);
}

/* Subtraction from a far greater total leaves rounding error, which must not pass for nothing. */
static inline double at_least_no_d(const DMixture *mixture, size_t cdr3, double weight)
{
    return MAX(weight, mixture->share_without_d * mixture->sample.without_d[cdr3]);
}

double *gene_others(const Gene *gene, const DMixture *mixture)
{
    double *others = xmalloc(mixture->sample.n_cdr3s, sizeof *others);
    memcpy(others, mixture->total, mixture->sample.n_cdr3s * sizeof *others);
    for (const Hit *hit = gene->hits.at, *end = hit + gene->hits.len; hit < end; hit++)
        others[hit->cdr3] = at_least_no_d(mixture, hit->cdr3, others[hit->cdr3] - hit->weight);
    return others;
}

void gene_see_others(Gene *gene, const DMixture *mixture, const double *others)
{
    for (Hit *hit = gene->hits.at, *end = hit + gene->hits.len; hit < end;) {
        Hit *next = hit;
        double own = 0;
        for (; next < end && next->cdr3 == hit->cdr3; next++)
            own += next->weight;
        double without = others
                             ? others[hit->cdr3]
                             : at_least_no_d(mixture, hit->cdr3, mixture->total[hit->cdr3] - own);
        for (; hit < next; hit++)
            hit->rest = without + (own - hit->weight);
    }
}

static double sum_lanes(const float *values)
{
    double sum = 0;
    for (size_t lane = 0; lane < HIT_LANES; lane++)
        sum += values[lane];
    return sum;
}

void gene_step(Gene *gene, const DMixture *mixture, const double *others)
{
    gene_see_others(gene, mixture, others);
    estimate(gene, mixture);
    gene->count = 0;
    ColumnCounts *counts = xcalloc_aligned((size_t)gene->width, sizeof *counts);
    Trellis trellis;
    for (size_t first = 0; first < gene->hits.len; first += HIT_LANES) {
        Hit *hits = gene->hits.at + first;
        ByLane factors = {0};
        trellis_lane(&trellis, gene, mixture, &gene->hits, first);
        for (size_t lane = 0; lane < MIN(gene->hits.len - first, HIT_LANES); lane++) {
            hits[lane].weight = trellis.weight[lane];
            double per_weight = 1 / (hits[lane].rest + hits[lane].weight);
            gene->count += hits[lane].weight * per_weight;
            factors[lane] = gene->scale * per_weight;
        }
        WIDE_KERNEL_CALL(add_expected_counts)(&trellis, gene->width, factors, counts);
    }
    for (int k = 0; k < gene->width; k++) {
        for (Side side = LEFT; side <= RIGHT; side++)
            gene->skipped[side][column_from(gene, side, k)] = sum_lanes(counts[k].stops[side]);
        for (unsigned base = 0; base < 4; base++)
            gene->seen[k][base] = sum_lanes(counts[k].seen[base]);
    }
    free(counts);
}

static bool place_precedes(const void *place, size_t cdr3)
{
    return ((const WordPlace *)place)->cdr3 < cdr3;
}

/* A CDR3 and its position of the gene's first column. */
typedef struct {
    uint32_t cdr3;
    int offset;
} Diagonal;

typedef VEC(Diagonal) Diagonals;

/* Counts the places of a key in each CDR3, or with `filed` files them from the back. */
static void visit_places(const Sample *sample, unsigned key, int column, size_t first_cdr3,
                         uint32_t *ends, Diagonal *filed)
{
    const WordPlace *place = sample->places + sample->first_place[key];
    const WordPlace *end = sample->places + sample->first_place[key + 1];
    place += count_before(place, (size_t)(end - place), sizeof *place, place_precedes, first_cdr3);
    for (; place < end && place->cdr3 < sample->n_cdr3s; place++) {
        if (filed)
            filed[--ends[place->cdr3]] = (Diagonal){place->cdr3, place->position - column};
        else
            ends[place->cdr3]++;
    }
}

/* Only the first word of each run of matches, which does not follow the gene's own base. */
static void visit_words(const Gene *gene, const Sample *sample, size_t first_cdr3, uint32_t *ends,
                        Diagonal *filed)
{
    unsigned word = 0;
    for (int site = 1 - HIT_WORD; site + HIT_WORD <= gene->length; site++) {
        word = (4 * word + base_code(gene->text[site + HIT_WORD - 1])) % HIT_WORDS;
        for (unsigned before = 0; before <= BASE_OTHER && site >= 0; before++)
            if (site == 0 || before != base_code(gene->text[site - 1]))
                visit_places(sample, before * HIT_WORDS + word, P_BASES + site, first_cdr3, ends,
                             filed);
    }
}

/* The diagonals on which some word of the gene matches, each once and by CDR3. */
static Diagonals find_words(const Gene *gene, const Sample *sample, size_t first_cdr3)
{
    uint32_t *ends = xcalloc(sample->n_cdr3s, sizeof *ends), count = 0;
    visit_words(gene, sample, first_cdr3, ends, NULL);
    for (size_t cdr3 = first_cdr3; cdr3 < sample->n_cdr3s; cdr3++)
        ends[cdr3] = count += ends[cdr3];
    Diagonals found = {.at = xmalloc(count, sizeof(Diagonal)), .cap = count};
    visit_words(gene, sample, first_cdr3, ends, found.at);
    free(ends);
    uint32_t last_cdr3[MAX_WIDTH + MAX_CDR3] = {0}; /* by offset, plus one */
    for (size_t i = 0; i < count; i++) {
        Diagonal diagonal = found.at[found.len] = found.at[i];
        found.len += last_cdr3[diagonal.offset + MAX_WIDTH] != diagonal.cdr3 + 1;
        last_cdr3[diagonal.offset + MAX_WIDTH] = diagonal.cdr3 + 1;
    }
    return found;
}

typedef int8_t Bytes __attribute__((vector_size(16)));

/* How many places have three matches in a row. `codes` has the gene's bases, then no base. */
static int count_triples(const uint8_t *bases, const uint8_t *codes, int length)
{
    Bytes sums = {0};
    for (int i = 0; i + 2 < length; i += (int)sizeof(Bytes)) {
        Bytes all = ~(Bytes){0};
        for (int shift = 0; shift < 3; shift++) {
            Bytes cdr3, gene;
            memcpy(&cdr3, bases + i + shift, sizeof cdr3);
            memcpy(&gene, codes + i + shift, sizeof gene);
            all &= cdr3 == gene;
        }
        sums -= all;
    }
    uint64_t halves[2];
    memcpy(halves, &sums, sizeof halves);
    return (int)((halves[0] + halves[1]) * 0x0101010101010101U >> 56); /* the sum of the bytes */
}

/* Most words match by chance, in CDR3s that another gene explains far better than this one could
 * with that many triples. The others join the gene's hits, with no weight yet. */
static void add_plausible_hits(Gene *gene, const Sample *sample, const double *others,
                               size_t first_cdr3)
{
    uint8_t codes[MAX_GENE + 2 * sizeof(Bytes)];
    memset(codes, BASE_OTHER, sizeof codes);
    double plausible[MAX_GENE + 1] = {REFINE.plausible_hit * gene->scale * 4 * 4};
    for (int i = 0; i < gene->length; i++) {
        codes[i] = (uint8_t)base_code(gene->text[i]);
        plausible[i + 1] = 4 * plausible[i];
    }
    Diagonals found = find_words(gene, sample, first_cdr3);
    size_t kept = 0;
    for (size_t i = 0; i < found.len; i++) {
        Diagonal diagonal = found.at[kept] = found.at[i];
        Diagonal later = found.at[MIN(i + PREFETCH_AHEAD, found.len - 1)];
        __builtin_prefetch(sample->bases[LEFT] + sample->cdr3s[later.cdr3].start + later.offset +
                           P_BASES);
        const uint8_t *bases = sample->bases[LEFT] + sample->cdr3s[diagonal.cdr3].start;
        int triples = count_triples(bases + diagonal.offset + P_BASES, codes, gene->length);
        kept += plausible[triples] * sample->without_d[diagonal.cdr3] > others[diagonal.cdr3];
    }
    vec_reserve(&gene->hits, gene->hits.len + kept + 1);
    for (size_t i = 0; i < kept; i++) {
        Cdr3 cdr3 = sample->cdr3s[found.at[i].cdr3];
        int left = found.at[i].offset, right = cdr3.length - left - gene->width;
        Hit *hit = &gene->hits.at[gene->hits.len++];
        *hit = (Hit){found.at[i].cdr3, cdr3.start, {(int16_t)left, (int16_t)right}};
        for (Side side = LEFT; side <= RIGHT; side++)
            hit->skip[side] =
                (uint8_t)MIN(MAX(cdr3.margin[side] - hit->offset[side], 0), gene->width);
    }
    vec_free(&found);
}

void gene_find_hits(Gene *gene, const DMixture *mixture, const double *others, size_t first_cdr3)
{
    estimate(gene, mixture);
    size_t kept = gene->hits.len = first_cdr3 ? gene->hits.len : 0;
    add_plausible_hits(gene, &mixture->sample, others, first_cdr3);
    Hits tried = {gene->hits.at + kept, gene->hits.len - kept};
    Trellis trellis;
    for (size_t i = 0; i < tried.len; i++) {
        double weight = trellis.weight[trellis_lane(&trellis, gene, mixture, &tried, i)];
        gene->hits.at[kept] = tried.at[i];
        gene->hits.at[kept].weight = weight;
        kept += weight > REFINE.negligible_hit * others[tried.at[i].cdr3];
    }
    gene->hits.len = kept;
}
