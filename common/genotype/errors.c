#include "genotype/errors.h"

#include "genotype/loads.h"
#include "seq/codons.h"
#include "seq/imgt.h"

#include <math.h>

/* The factors of mutability, in the order they are fitted. */
enum {
    BY_CHANGE,
    BY_EFFECT,
    BY_LEFT,
    BY_RIGHT,
    BY_COLUMN,
    BY_FIVEMER,
    BY_COLUMN_AND_CHANGE,
    N_FACTORS
};

enum { EFFECT_SILENT, EFFECT_IN_CDR, EFFECT_IN_FRAMEWORK, EFFECT_STOP };

enum {
    FACTOR_KEYS = 16 * V_COLUMNS, /* the most that any factor has */
    MIN_TRAINING_CLONES = 8,
    CLONES_PER_TRAINING_CLONE = 2000, /* in a deep sample, rarer alleles add only time */
    HIDING_DISTANCE = 2, /* reads that mutate towards an allele this near are taken for its own */
    ALL_BASES = 15,
    TAIL_DEPTHS = 16,
    FAMILIARITIES = 5,
    TYPICAL_BASES = 290
};

/* Mutations that each factor is shrunk towards 1 by. */
static const double PRIOR_MUTATIONS[N_FACTORS] = {5, 10, 10, 10, 40, 5, 10};

static const double ALLELIC_ODDS = 0.5; /* a base this common is likely an allele's */
static const double RIVAL_SHARE = 0.3;  /* of an allele's clones, for a neighbour to be real */
static const double MAX_EXCESS = 12;    /* cap on observed / predicted, in the spread */
static const double PRIOR_SITES = 10;   /* with variance 1, for the spread */

/* What follows a trimmed V is random before a D gene, but otherwise often the J gene's start. */
static const double TAIL_SPREAD_WITH_D = 0.2, TAIL_SPREAD_WITHOUT_D = 0.3;
static const double TAIL_PRIOR_READS = 20;
static const double GAP_MUTABILITY = 0.01; /* of a gap turning into a base, or back */

/* One allele's representative reads. */
typedef struct {
    int32_t covering[V_COLUMNS + 1];
    float exposure[V_COLUMNS + 1]; /* the summed rates of reads with the allele's base */
    float mutated[V_COLUMNS][4];
    uint8_t hidden[V_COLUMNS]; /* bit b: counts of base b are not to be trusted */
} Profile;

typedef struct {
    float observed, expected;
} Tally;

struct ErrorFactors {
    Profile **profiles; /* by allele; NULL for one with few reads */
    size_t n_alleles;
    Tally tallies[N_FACTORS][FACTOR_KEYS];
    double spread[FAMILIARITIES], tail_spread;
    double trimming[TAIL_DEPTHS]; /* odds of each other base, by distance from the gene's end */
    double insertion_bias[4];
};

/* A base at a column of an allele, to learn from. */
typedef struct {
    uint16_t keys[N_FACTORS];
    float observed, expected;
    uint8_t familiarity; /* how much the other cells tell of its 5-mer */
} Cell;

typedef VEC(Cell) Cells;

unsigned load_bin(unsigned mutations)
{
    static const uint8_t BINS[] = {0,  1,  2,  3,  4,  4,  5,  5,  6,  6,  6,  7, 7, 7,
                                   7,  8,  8,  8,  8,  8,  9,  9,  9,  9,  9,  9, 9, 9,
                                   10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10};
    return mutations < COUNT_OF(BINS) ? BINS[mutations] : LOAD_BINS - 2;
}

static bool of_locus(const Read *read, Locus locus)
{
    return read->nearest && read->nearest->locus == locus;
}

/* Returns the representatives. */
static ReadList adopt_commonest(const Panel *panel, ReadList reads, Locus locus, Arena *arena)
{
    double *support = xcalloc(panel->alleles.len, sizeof *support);
    ReadList tied = {xmalloc(reads.len, sizeof *reads.at), 0};
    ReadList chosen = {xmalloc(reads.len, sizeof *reads.at), 0};
    for (size_t i = 0; i < reads.len; i++) {
        prefetch_read(reads, i);
        Read *read = reads.at[i];
        if (!of_locus(read, locus))
            continue;
        for (size_t j = 0; j < read->nearest->size; j++)
            support[read->nearest->members[j]] += read->weight;
        if (read->nearest->size > 1)
            tied.at[tied.len++] = read;
        if (read->representative)
            chosen.at[chosen.len++] = read;
    }
    for (size_t i = 0; i < tied.len; i++) {
        const AlleleSet *set = tied.at[i]->nearest;
        uint32_t best = set->members[0];
        for (size_t j = 1; j < set->size; j++)
            best = support[set->members[j]] > support[best] ? set->members[j] : best;
        if (best != tied.at[i]->parent)
            read_adopt(tied.at[i], panel, best, arena);
    }
    free(tied.at);
    free(support);
    return chosen;
}

/* Sets the bins' rates, and gives the rate per base for each count of mutations. */
static void fit_rates(ErrorModel *model, ReadList reads, uint32_t *clones_of, double *rates)
{
    double counts[MAX_LOAD + 1] = {0}, columns = 0;
    for (size_t i = 0; i < reads.len; i++) {
        prefetch_read(reads, i);
        const Read *read = reads.at[i];
        counts[MIN(read->mutations, MAX_LOAD)]++;
        columns += read->end - read->start;
        clones_of[read->parent]++;
    }
    /* Gaps and the tail take a tenth of the columns. */
    double bases = reads.len ? 0.9 * columns / (double)reads.len : TYPICAL_BASES;
    expected_loads(counts, rates);
    double weight[LOAD_BINS] = {0};
    for (unsigned m = 0; m <= MAX_LOAD; m++) {
        rates[m] /= bases;
        model->rate[load_bin(m)] += (counts[m] + 1e-3) * rates[m];
        weight[load_bin(m)] += counts[m] + 1e-3;
        model->rate[LOAD_BINS - 1] += counts[m] * rates[m];
    }
    weight[LOAD_BINS - 1] = (double)MAX(reads.len, 1);
    for (size_t bin = 0; bin < LOAD_BINS; bin++)
        model->rate[bin] /= weight[bin];
}

static void count_mutations(Profile **profiles, ReadList reads, const double *rates)
{
    for (size_t i = 0; i < reads.len; i++) {
        prefetch_read(reads, i);
        prefetch_changes(reads, i);
        const Read *read = reads.at[i];
        Profile *profile = profiles[read->parent];
        if (!profile)
            continue;
        /* Both arrays hold steps here, and are summed along the columns afterwards. */
        float rate = (float)rates[MIN(read->mutations, MAX_LOAD)];
        profile->covering[read->start]++;
        profile->covering[read->end]--;
        profile->exposure[read->start] += rate;
        profile->exposure[read->end] -= rate;
        for (const Change *at = read->changes; at < read->changes + read->n_changes; at++) {
            unsigned column = change_column(*at);
            profile->covering[column]--;
            profile->covering[column + 1]++;
            profile->exposure[column] -= rate;
            profile->exposure[column + 1] += rate;
            if (change_base(*at) != BASE_OTHER)
                profile->mutated[column][change_base(*at)]++;
        }
    }
}

static void finish_profile(Profile *profile, const Panel *panel, uint32_t number,
                           const uint32_t *clones_of)
{
    const PanelAllele *allele = &panel->alleles.at[number];
    for (size_t column = 0; column < V_COLUMNS; column++) {
        profile->covering[column + 1] += profile->covering[column];
        profile->exposure[column + 1] += profile->exposure[column];
        for (unsigned base = 0; column < allele->tail && base < 4; base++)
            if (profile->mutated[column][base] > 2 + ALLELIC_ODDS * profile->covering[column])
                profile->hidden[column] |= 1U << base;
    }
    const Clan *clan = &panel->clans.at[allele->clan];
    for (size_t i = 0; i < clan->size; i++) {
        if (clan->distances[(size_t)allele->place * clan->stride + i] > HIDING_DISTANCE)
            continue;
        const char *other = panel->alleles.at[clan->members[i]].letters;
        /* A third base fits both alleles alike, and all such reads have gone to the commoner. */
        bool rival = clones_of[clan->members[i]] > RIVAL_SHARE * clones_of[number];
        for (size_t column = 0; column < V_COLUMNS; column++)
            if (other[column] != allele->letters[column])
                profile->hidden[column] |=
                    rival && column < allele->tail ? ALL_BASES : 1U << base_code(other[column]);
    }
}

/* The two bases on one side, the nearer in the high bits. Beyond the ends they are taken as A. */
static unsigned flank(const char *letters, int column, int step)
{
    unsigned code = 0;
    for (int found = 0; found < 2; found++) {
        do
            column += step;
        while (column >= 0 && column < V_COLUMNS && letters[column] == '.');
        code = 4 * code + (column >= 0 && column < V_COLUMNS ? base_code(letters[column]) % 4 : 0);
    }
    return code;
}

static uint16_t effect_of(const char *letters, unsigned column, unsigned base)
{
    char codon[3];
    memcpy(codon, letters + column - column % 3, sizeof codon);
    char before = translate_codon(codon);
    codon[column % 3] = BASE_LETTERS[base];
    char after = translate_codon(codon);
    if (after == before)
        return EFFECT_SILENT;
    return after == '*' ? EFFECT_STOP : imgt_in_cdr(column) ? EFFECT_IN_CDR : EFFECT_IN_FRAMEWORK;
}

/* The keys that do not depend on the new base; with_base() completes them. */
static Cell cell_at(const char *letters, unsigned column)
{
    unsigned centre = base_code(letters[column]);
    unsigned left = flank(letters, (int)column, -1), right = flank(letters, (int)column, 1);
    return (Cell){{[BY_CHANGE] = (uint16_t)(4 * centre),
                   [BY_LEFT] = (uint16_t)(4 * left + centre),
                   [BY_RIGHT] = (uint16_t)(4 * right + centre),
                   [BY_COLUMN] = (uint16_t)column,
                   [BY_FIVEMER] = (uint16_t)(4 * (4 * (16 * left + right) + centre)),
                   [BY_COLUMN_AND_CHANGE] = (uint16_t)(4 * (4 * column + centre))}};
}

static inline Cell with_base(Cell cell, const char *letters, const Profile *profile,
                             unsigned column, unsigned base)
{
    cell.keys[BY_EFFECT] = effect_of(letters, column, base);
    cell.keys[BY_CHANGE] += base;
    cell.keys[BY_FIVEMER] += base;
    cell.keys[BY_COLUMN_AND_CHANGE] += base;
    /* Stop codons are all but absent, and would pull down the contexts that have them. */
    if (profile && cell.keys[BY_EFFECT] != EFFECT_STOP && profile->covering[column] > 0 &&
        !(profile->hidden[column] >> base & 1)) {
        cell.observed = profile->mutated[column][base];
        cell.expected = MAX(profile->exposure[column], 0) / 3;
    }
    return cell;
}

static void list_cells(const Profile *profile, const PanelAllele *allele, Cells *cells)
{
    vec_reserve(cells, cells->len + 3 * V_COLUMNS);
    for (unsigned column = 0; column < allele->tail; column++) {
        unsigned own = base_code(allele->letters[column]);
        if (own == BASE_OTHER)
            continue;
        Cell site = cell_at(allele->letters, column);
        for (unsigned base = 0; base < 4; base++) {
            if (base == own)
                continue;
            Cell cell = with_base(site, allele->letters, profile, column, base);
            if (cell.expected > 0)
                cells->at[cells->len++] = cell;
        }
    }
}

/* One factor for a cell, from all the other cells with its key. */
static float factor_for(const struct ErrorFactors *factors, size_t factor, const Cell *cell)
{
    const Tally *tally = &factors->tallies[factor][cell->keys[factor]];
    float prior = (float)PRIOR_MUTATIONS[factor];
    return (MAX(tally->observed - cell->observed, 0) + prior) /
           (MAX(tally->expected - cell->expected, 0) + prior);
}

static float apply_factor(const struct ErrorFactors *factors, size_t factor, Cell *cell)
{
    if (factor == BY_FIVEMER) {
        float others = factors->tallies[factor][cell->keys[factor]].expected - cell->expected;
        cell->familiarity = (uint8_t)((others > 2) + (others > 8) + (others > 30) + (others > 120));
    }
    float ratio = factor_for(factors, factor, cell);
    cell->expected *= ratio;
    return ratio;
}

static void fit_factors(struct ErrorFactors *factors, Cells *cells)
{
    for (size_t factor = 0; factor < N_FACTORS; factor++) {
        for (size_t i = 0; i < cells->len; i++) {
            const Cell *cell = &cells->at[i];
            factors->tallies[factor][cell->keys[factor]].observed += cell->observed;
            factors->tallies[factor][cell->keys[factor]].expected += cell->expected;
        }
        for (size_t i = 0; i < cells->len; i++)
            apply_factor(factors, factor, &cells->at[i]);
    }
}

/* The variance of true / predicted is what the counts show beyond Poisson noise. Each cell is
 * weighed by the inverse of its estimate's own variance. A 5-mer that few other sites have is
 * predicted less well, so each familiarity has its own, drawn towards that of the one below. */
static void fit_spread(struct ErrorFactors *factors, const Cells *cells)
{
    double variance[FAMILIARITIES] = {0.5, 0.5, 0.5, 0.5, 0.5};
    for (int round = 0; round < 2; round++) {
        double sums[FAMILIARITIES] = {0}, weights[FAMILIARITIES] = {0};
        for (size_t i = 0; i < cells->len; i++) {
            const Cell *cell = &cells->at[i];
            double expected = cell->expected, noise = 1 + expected * variance[cell->familiarity];
            double observed = MIN(cell->observed, 2 + MAX_EXCESS * expected);
            double damping = 1 / (noise * noise);
            sums[cell->familiarity] +=
                damping * ((observed - expected) * (observed - expected) - observed);
            weights[cell->familiarity] += damping * expected * expected;
        }
        for (size_t i = 0; i < FAMILIARITIES; i++) {
            double prior = i ? variance[i - 1] : 1, weight = PRIOR_SITES / (prior + 0.1);
            variance[i] = MAX((sums[i] + weight * prior) / (weights[i] + weight), 0.01);
        }
    }
    for (size_t i = 0; i < FAMILIARITIES; i++)
        factors->spread[i] = MAX(sqrt(3 * log1p(variance[i])) / M_PI, MIN_SPREAD);
}

static unsigned depth_in_tail(const PanelAllele *allele, unsigned column)
{
    size_t end =
        allele->sequence.len > IMGT_FWR3_END ? MIN(allele->sequence.len, allele->end) : allele->end;
    return (unsigned)MIN(end - MIN(column + 1, end), TAIL_DEPTHS - 1U);
}

static void fit_trimming(struct ErrorFactors *factors, const Panel *panel)
{
    double seen[TAIL_DEPTHS] = {0}, chances[TAIL_DEPTHS] = {0}, of_base[4] = {0}, due[4] = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < factors->n_alleles; i++) {
            const Profile *profile = factors->profiles[i];
            const PanelAllele *allele = &panel->alleles.at[i];
            for (unsigned column = allele->tail; profile && column < allele->end; column++)
                for (unsigned base = 0; base < 4; base++) {
                    if (base == base_code(allele->letters[column]) ||
                        profile->hidden[column] >> base & 1)
                        continue;
                    unsigned depth = depth_in_tail(allele, column);
                    seen[depth] += profile->mutated[column][base];
                    chances[depth] += profile->covering[column];
                    of_base[base] += pass * (double)profile->mutated[column][base];
                    due[base] += factors->trimming[depth] * profile->covering[column];
                }
        }
        /* Without data: each base further in is trimmed about 0.6 times as often. */
        for (unsigned depth = 0; pass == 0 && depth < TAIL_DEPTHS; depth++)
            factors->trimming[depth] = (seen[depth] + TAIL_PRIOR_READS * 0.3 * pow(0.6, depth)) /
                                       (chances[depth] + TAIL_PRIOR_READS);
    }
    for (size_t base = 0; base < 4; base++)
        factors->insertion_bias[base] =
            (of_base[base] + TAIL_PRIOR_READS) / (due[base] + TAIL_PRIOR_READS);
}

ErrorModel error_model_fit(const Panel *panel, ReadList reads, Locus locus, Arena *arena)
{
    ErrorModel model = {.factors = xcalloc(1, sizeof *model.factors)};
    struct ErrorFactors *factors = model.factors;
    factors->n_alleles = panel->alleles.len;
    factors->tail_spread = locus_has_d(locus) ? TAIL_SPREAD_WITH_D : TAIL_SPREAD_WITHOUT_D;
    factors->profiles = xcalloc(factors->n_alleles, sizeof *factors->profiles);
    ReadList chosen = adopt_commonest(panel, reads, locus, arena);
    uint32_t *clones_of = xcalloc(factors->n_alleles, sizeof *clones_of);
    double rates[MAX_LOAD + 1];
    fit_rates(&model, chosen, clones_of, rates);
    for (size_t i = 0; i < factors->n_alleles; i++)
        if (clones_of[i] >= MIN_TRAINING_CLONES + chosen.len / CLONES_PER_TRAINING_CLONE)
            factors->profiles[i] = xcalloc(1, sizeof(Profile));
    count_mutations(factors->profiles, chosen, rates);

    Cells cells = {0};
    for (uint32_t i = 0; i < factors->n_alleles; i++)
        if (factors->profiles[i]) {
            finish_profile(factors->profiles[i], panel, i, clones_of);
            list_cells(factors->profiles[i], &panel->alleles.at[i], &cells);
        }
    fit_factors(factors, &cells);
    fit_spread(factors, &cells);
    fit_trimming(factors, panel);
    vec_free(&cells);
    free(clones_of);
    free(chosen.at);
    return model;
}

void error_model_free(ErrorModel *model)
{
    for (size_t i = 0; model->factors && i < model->factors->n_alleles; i++)
        free(model->factors->profiles[i]);
    if (model->factors)
        free(model->factors->profiles);
    free(model->factors);
    model->factors = NULL;
}

static double mutability_of(const struct ErrorFactors *factors, Cell *cell)
{
    double mutability = 1.0 / 3;
    for (size_t factor = 0; factor < N_FACTORS; factor++)
        mutability *= apply_factor(factors, factor, cell);
    return mutability;
}

/* How often this column is trimmed away, as the two bases that are neither allele's tell. */
static double trimming_at(const struct ErrorFactors *factors, const Profile *profile,
                          const PanelAllele *allele, unsigned column, unsigned target)
{
    double seen = TAIL_PRIOR_READS * factors->trimming[depth_in_tail(allele, column)];
    double chances = TAIL_PRIOR_READS;
    for (unsigned base = 0; profile && base < 4; base++)
        if (base != target && base != base_code(allele->letters[column]) &&
            !(profile->hidden[column] >> base & 1)) {
            seen += profile->mutated[column][base];
            chances += factors->insertion_bias[base] * profile->covering[column];
        }
    return seen / chances;
}

static Site site_at(const struct ErrorFactors *factors, const Profile *profile,
                    const PanelAllele *allele, unsigned column, unsigned target)
{
    Site site = {column, .spread = factors->spread[0]};
    unsigned own = base_code(allele->letters[column]);
    if (own == BASE_OTHER || target == BASE_OTHER) {
        site.mutability[0] = GAP_MUTABILITY;
        return site;
    }
    bool in_tail = column >= allele->tail;
    double trimming = in_tail ? trimming_at(factors, profile, allele, column, target) : 0;
    Cell cell = cell_at(allele->letters, column);
    for (unsigned base = 0; base < 4; base++) {
        if (base == own)
            continue;
        Cell changed = with_base(cell, allele->letters, in_tail ? NULL : profile, column, base);
        site.mutability[base != target] += mutability_of(factors, &changed);
        if (base == target)
            site.spread = MAX(factors->spread[changed.familiarity], in_tail * factors->tail_spread);
        site.trimming[base != target] += trimming * factors->insertion_bias[base];
    }
    return site;
}

static const Profile *profile_of(const ErrorModel *model, const Panel *panel, uint32_t allele)
{
    /* A suggested allele's number means another allele in each extension of the panel. */
    return allele < panel->n_known ? model->factors->profiles[allele] : NULL;
}

Difference difference_by(const ErrorModel *model, const Panel *panel, uint32_t source,
                         const Change *changes, size_t count)
{
    const PanelAllele *allele = &panel->alleles.at[source];
    Difference difference = {0};
    for (const Change *at = changes; at < changes + count && !difference.in_tail; at++) {
        if (difference.count++ == MAX_SITES)
            break;
        difference.in_tail = change_column(*at) >= allele->tail;
        difference.sites[difference.count - 1] =
            site_at(model->factors, profile_of(model, panel, source), allele, change_column(*at),
                    change_base(*at));
    }
    return difference;
}

Difference difference_from(const ErrorModel *model, const Panel *panel, uint32_t source,
                           const char *target)
{
    const PanelAllele *allele = &panel->alleles.at[source];
    Change changes[MAX_SITES + 1];
    size_t count = 0;
    for (unsigned column = 0; column < allele->end && count <= MAX_SITES; column++)
        if (allele->letters[column] != target[column])
            changes[count++] = change_of(column, base_code(target[column]));
    return difference_by(model, panel, source, changes, count);
}
