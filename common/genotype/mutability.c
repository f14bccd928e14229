#include "genotype/mutability.h"

#include "base/threads.h"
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

enum { N_KEYS = 4244 + 17 * V_COLUMNS, FAMILIARITIES = 5 };

/* The factors have 16, 4, 64, 64, V_COLUMNS, 4096 and 16 x V_COLUMNS keys, numbered in one run. */
static const uint16_t FIRST_KEY[N_FACTORS] = {
    0, 16, 20, 84, 148, 148 + V_COLUMNS, 4244 + V_COLUMNS};

/* Mutations that each factor is shrunk towards 1 by. */
static const double PRIOR_MUTATIONS[N_FACTORS] = {5, 10, 10, 10, 40, 5, 10};

static const double MAX_EXCESS = 12;  /* cap on observed / predicted, in the spread */
static const double PRIOR_SITES = 10; /* with variance 1, for the spread */

typedef struct {
    float observed, expected;
} Tally;

struct Mutability {
    double spread[FAMILIARITIES];
    bool trained;
    Tally tallies[]; /* N_KEYS of them if trained */
};

/* A base at a column of an allele, to learn from. */
typedef struct {
    uint16_t keys[N_FACTORS];
    float observed, expected;
    uint8_t familiarity; /* how much the other cells tell of its 5-mer */
} Cell;

/* One allele's. */
typedef struct {
    Cell at[3 * V_COLUMNS];
    size_t len;
} Cells;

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
    Cell cell = {{[BY_CHANGE] = (uint16_t)(4 * centre),
                  [BY_LEFT] = (uint16_t)(4 * left + centre),
                  [BY_RIGHT] = (uint16_t)(4 * right + centre),
                  [BY_COLUMN] = (uint16_t)column,
                  [BY_FIVEMER] = (uint16_t)(4 * (4 * (16 * left + right) + centre)),
                  [BY_COLUMN_AND_CHANGE] = (uint16_t)(4 * (4 * column + centre))}};
    for (size_t factor = 0; factor < N_FACTORS; factor++)
        cell.keys[factor] += FIRST_KEY[factor];
    return cell;
}

static inline Cell with_base(Cell cell, const char *letters, const Profile *profile,
                             unsigned column, unsigned base)
{
    uint16_t effect = effect_of(letters, column, base);
    cell.keys[BY_EFFECT] += effect;
    cell.keys[BY_CHANGE] += base;
    cell.keys[BY_FIVEMER] += base;
    cell.keys[BY_COLUMN_AND_CHANGE] += base;
    /* Stop codons are all but absent, and would pull down the contexts that have them. */
    if (profile && effect != EFFECT_STOP && profile->covering[column] > 0 &&
        !(profile->hidden[column] >> base & 1)) {
        cell.observed = profile->mutated[column][base];
        cell.expected = MAX(profile->exposure[column], 0) / 3;
    }
    return cell;
}

typedef struct {
    const Panel *panel;
    Profiles profiles;
    Cells *cells;
} Training;

static void list_cells(void *context, size_t item, size_t worker)
{
    (void)worker;
    const Training *training = context;
    const Profile *profile = &training->profiles.at[item];
    const PanelAllele *allele = &training->panel->alleles.at[profile->allele];
    Cells *cells = &training->cells[item];
    cells->len = 0;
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
static inline float apply_factor(const Mutability *fit, size_t factor, Cell *cell)
{
    Tally tally = fit->tallies[cell->keys[factor]];
    float others = tally.expected - cell->expected, prior = (float)PRIOR_MUTATIONS[factor];
    if (factor == BY_FIVEMER)
        cell->familiarity = (uint8_t)((others > 2) + (others > 8) + (others > 30) + (others > 120));
    float ratio = (MAX(tally.observed - cell->observed, 0) + prior) / (MAX(others, 0) + prior);
    cell->expected *= ratio;
    return ratio;
}

/* Each pass applies one factor and tallies the next. */
static void fit_factors(Mutability *fit, Cells *cells, size_t n_alleles)
{
    for (size_t next = 0; next <= N_FACTORS; next++)
        for (Cells *its = cells; its < cells + n_alleles; its++)
            for (Cell *cell = its->at; cell < its->at + its->len; cell++) {
                if (next > 0)
                    apply_factor(fit, next - 1, cell);
                if (next < N_FACTORS) {
                    fit->tallies[cell->keys[next]].observed += cell->observed;
                    fit->tallies[cell->keys[next]].expected += cell->expected;
                }
            }
}

/* The variance of true / predicted is what the counts show beyond Poisson noise. Each cell is
 * weighed by the inverse of its estimate's own variance. A 5-mer that few other sites have is
 * predicted less well, so each familiarity has its own, drawn towards that of the one below. */
static void fit_spread(Mutability *fit, const Cells *cells, size_t n_alleles)
{
    double variance[FAMILIARITIES] = {0.5, 0.5, 0.5, 0.5, 0.5};
    for (int round = 0; round < 2; round++) {
        double sums[FAMILIARITIES] = {0}, weights[FAMILIARITIES] = {0};
        for (const Cells *its = cells; its < cells + n_alleles; its++)
            for (const Cell *cell = its->at; cell < its->at + its->len; cell++) {
                double expected = cell->expected,
                       noise = 1 + expected * variance[cell->familiarity];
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
        fit->spread[i] = MAX(sqrt(3 * log1p(variance[i])) / M_PI, MIN_SPREAD);
}

Mutability *mutability_fit(const Panel *panel, Profiles profiles)
{
    Mutability *fit = xcalloc(1, sizeof *fit + (profiles.len ? N_KEYS : 0) * sizeof(Tally));
    fit->trained = profiles.len > 0;
    Training training = {panel, profiles, xmalloc_aligned(profiles.len, sizeof(Cells))};
    parallel_for(profiles.len, list_cells, &training);
    fit_factors(fit, training.cells, profiles.len);
    fit_spread(fit, training.cells, profiles.len);
    free(training.cells);
    return fit;
}

void mutability_at(const Mutability *fit, const char *letters, const Profile *profile,
                   unsigned column, Prediction by_base[4])
{
    for (unsigned base = 0; base < 4; base++)
        by_base[base] = (Prediction){1.0 / 3, fit->spread[0]};
    if (!fit->trained)
        return;
    Cell site = cell_at(letters, column);
    for (unsigned base = 0; base < 4; base++) {
        if (base == base_code(letters[column]))
            continue;
        Cell cell = with_base(site, letters, profile, column, base);
        for (size_t factor = 0; factor < N_FACTORS; factor++)
            by_base[base].relative *= apply_factor(fit, factor, &cell);
        by_base[base].spread = fit->spread[cell.familiarity];
    }
}

double mutability_widest_spread(const Mutability *fit)
{
    return fit->spread[0];
}
