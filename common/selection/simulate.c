#include "selection/simulate.h"

Simulator *simulator_new(const char *model, double sigma_cdr, double sigma_fwr)
{
    Simulator *simulator = xcalloc(1, sizeof *simulator);
    simulator->models = chain_models_open(model);
    effects_init(&simulator->effects, NULL);
    simulator->regions = regions_of_scheme("IMGT_VDJ");
    simulator->factors[REGION_CDR] = exp(sigma_cdr);
    simulator->factors[REGION_FWR] = exp(sigma_fwr);
    return simulator;
}

void simulator_free(Simulator *simulator)
{
    chain_models_close(&simulator->models);
    regions_free(simulator->regions);
    free(simulator);
}

static size_t blocks_of(size_t sites)
{
    return (sites + SITES_PER_BLOCK - 1) / SITES_PER_BLOCK;
}

static double total_of(const double *weights, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    return total;
}

/* Where the codon is not all known there is nothing to select on. */
static void apply_selection(const Lineage *lineage, Mutant *mutant, size_t site)
{
    const Simulator *simulator = lineage->simulator;
    unsigned column = lineage->column_of[site], place = column % 3;
    unsigned codon = codon_number(mutant->letters + column - place);
    if (codon == NO_CODON)
        return;
    const double factors[] = {
        [EFFECT_REPLACEMENT] =
            simulator->factors[region_at(simulator->regions, column, lineage->cdr3_end)],
        [EFFECT_SILENT] = 1,
        [EFFECT_STOP] = 0,
        [EFFECT_NONE] = 0};
    for (unsigned base = 0; base < 4; base++)
        mutant->changes[site].to[base] *=
            factors[simulator->effects.of[codon][codon_with(codon, place, base)]];
}

/* Sums are made afresh, never adjusted, so that rounding cannot build up. */
static void weigh_sites(const Lineage *lineage, Mutant *mutant, size_t start, size_t end)
{
    site_changes(lineage->simulator->models.of[lineage->chain], lineage->scratch[lineage->chain],
                 mutant->sites + start, end - start, false, mutant->changes + start);
    for (size_t site = start; site < end; site++) {
        apply_selection(lineage, mutant, site);
        mutant->site_sums[site] = total_of(mutant->changes[site].to, 4);
    }
    for (size_t block = start / SITES_PER_BLOCK; block < blocks_of(end); block++)
        mutant->block_sums[block] =
            total_of(mutant->site_sums + block * SITES_PER_BLOCK, SITES_PER_BLOCK);
}

bool lineage_start(Lineage *lineage, const Simulator *simulator, Founder founder)
{
    Str sequence = founder.sequence;
    lineage->simulator = simulator;
    lineage->chain = founder.chain;
    if (!lineage->scratch[founder.chain]) {
        lineage->scratch[founder.chain] = shm_scratch_new(simulator->models.of[founder.chain]);
        shm_scratch_remember(lineage->scratch[founder.chain]);
    }
    lineage->n_columns = sequence.len;
    lineage->cdr3_end =
        founder.junction_length ? cdr3_end_of(sequence, founder.junction_length) : sequence.len;
    Mutant *first = &lineage->founder;
    memcpy(first->letters, sequence.at, sequence.len);
    memset(first->letters + sequence.len, 'N', 2);
    lineage->n_sites = shm_sites_of_sequence(sequence, true, first->sites);
    for (size_t column = 0, site = 0; column < sequence.len; column++)
        if (!is_gap(sequence.at[column]))
            lineage->column_of[site++] = (uint16_t)column;
    memset(first->site_sums + lineage->n_sites, 0, SITES_PER_BLOCK * sizeof(double));
    weigh_sites(lineage, first, 0, lineage->n_sites);
    return total_of(first->block_sums, blocks_of(lineage->n_sites)) > 0;
}

/* The item in whose share `*point` falls, which is left as an offset into that share. One weight
 * must be positive, and only such an item is ever chosen. */
static size_t choose(const double *weights, size_t count, double *point)
{
    size_t chosen = 0;
    double before = 0, sum = 0;
    for (size_t i = 0; i < count; i++) {
        bool reached = sum <= *point && weights[i] > 0;
        chosen = reached ? i : chosen;
        before = reached ? sum : before;
        sum += weights[i];
    }
    *point -= before;
    return chosen;
}

static void mutate_once(const Lineage *lineage, Mutant *mutant, gsl_rng *generator)
{
    size_t n_blocks = blocks_of(lineage->n_sites);
    double total = total_of(mutant->block_sums, n_blocks),
           point = total * gsl_rng_uniform(generator);
    if (total == 0)
        return;
    size_t site = choose(mutant->block_sums, n_blocks, &point) * SITES_PER_BLOCK;
    site += choose(mutant->site_sums + site, SITES_PER_BLOCK, &point);
    size_t base = choose(mutant->changes[site].to, 4, &point);
    mutant->letters[lineage->column_of[site]] = BASE_LETTERS[base];

    /* Every model's context takes in the rest of the codon. */
    size_t flank = (size_t)shm_model_width(lineage->simulator->models.of[lineage->chain]) / 2;
    size_t start = site - MIN(site, flank), end = MIN(site + flank + 1, lineage->n_sites);
    for (size_t other = start; other < end; other++)
        mutant->sites[other].bases[SHM_FLANK + site - other] = (uint8_t)base;
    weigh_sites(lineage, mutant, start, end);
}

Str lineage_mutate(Lineage *lineage, gsl_rng *generator, size_t mutations)
{
    const Mutant *first = &lineage->founder;
    Mutant *mutant = &lineage->current;
    size_t n_sites = lineage->n_sites, n_blocks = blocks_of(n_sites);
    memcpy(mutant->letters, first->letters, lineage->n_columns + 2);
    memcpy(mutant->sites, first->sites, n_sites * sizeof *first->sites);
    memcpy(mutant->changes, first->changes, n_sites * sizeof *first->changes);
    memcpy(mutant->site_sums, first->site_sums, n_blocks * SITES_PER_BLOCK * sizeof(double));
    memcpy(mutant->block_sums, first->block_sums, n_blocks * sizeof(double));
    for (size_t i = 0; i < mutations; i++)
        mutate_once(lineage, mutant, generator);
    return (Str){mutant->letters, lineage->n_columns};
}

void lineage_free(Lineage *lineage)
{
    for (int chain = 0; chain < CHAINS; chain++)
        shm_scratch_free(lineage->scratch[chain]);
}
