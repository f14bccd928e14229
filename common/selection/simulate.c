#include "selection/simulate.h"

#include "base/hash.h"
#include "base/threads.h"
#include "io/table/cells.h"
#include "io/table/writers.h"
#include "stats/random.h"

enum { SITES_PER_BLOCK = 16, BATCH_COPIES = 256 };

/* A sequence and its weights. Sites are its letters other than gaps. */
typedef struct {
    char letters[MAX_ALIGNED_COLUMNS + 2];
    uint8_t bases[2 + MAX_ALIGNED_COLUMNS + 2]; /* the sites' codes, between unknown ones */
    BaseRates changes[MAX_ALIGNED_COLUMNS];
    double site_sums[MAX_ALIGNED_COLUMNS + SITES_PER_BLOCK],
        block_sums[MAX_ALIGNED_COLUMNS / SITES_PER_BLOCK + 1];
} MutableSequence;

/* Some of one founder's copies. */
typedef struct {
    Founder founder;
    uint64_t first_stream;
    int64_t start, end;
} CopyRange;

typedef struct {
    const CopyPlan *plan;
    ChangeRates *heavy, *light; /* the second is NULL if one model serves all loci */
    Effects effects;
    Regions *regions;
    double factors[2];        /* exp(sigma), by region */
    struct CopyMaker *makers; /* by thread */
    CopyRange left;           /* of the founder in hand */
    uint64_t founders;
} Simulator;

/* One thread's space. */
typedef struct CopyMaker {
    const Simulator *simulator;
    gsl_rng *generator;
    ShmScratch scratch;
    Dict contexts; /* the germlines' sites that a wide model has predicted */
    VEC(BaseRates) by_context;
    VEC(CopyRange) ranges; /* its batch, whose text is in `kept` */
    Arena kept;
    /* The rest is of its founder. */
    const ChangeRates *rates;
    bool started, out_of_frame;
    size_t n_columns, n_sites, cdr3_end;
    uint16_t column_of[MAX_ALIGNED_COLUMNS];
    uint8_t germline_bases[2 + MAX_ALIGNED_COLUMNS + 2];
    BaseRates germline_changes[MAX_ALIGNED_COLUMNS];
    MutableSequence founder, current;
    uint32_t codon_counts[MAX_ALIGNED_COLUMNS / 3][NO_CODON + 1];
} CopyMaker;

static size_t blocks_of(size_t sites)
{
    return count_blocks(sites, SITES_PER_BLOCK);
}

static double total_of(const double *weights, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    return total;
}

/* Where the codon is not all known there is nothing to select on. */
static void apply_selection(const CopyMaker *maker, MutableSequence *mutant, size_t site)
{
    const Simulator *simulator = maker->simulator;
    unsigned column = maker->column_of[site], place = column % 3;
    unsigned codon = codon_number(mutant->letters + column - place);
    if (codon == NO_CODON || maker->out_of_frame)
        return;
    const double factors[] = {
        [EFFECT_REPLACEMENT] =
            simulator->factors[region_at(simulator->regions, column, maker->cdr3_end)],
        [EFFECT_SILENT] = 1,
        [EFFECT_STOP] = 0,
        [EFFECT_NONE] = 0};
    for (unsigned base = 0; base < 4; base++)
        mutant->changes[site].to[base] *=
            factors[effect_of_base(&simulator->effects, codon, place, base)];
}

static BaseRates changes_at(const CopyMaker *maker, const MutableSequence *mutant, size_t site)
{
    const ChangeRates *rates = maker->rates;
    size_t now = fivemer_around(mutant->bases + 2 + site);
    size_t first = fivemer_around(maker->germline_bases + 2 + site);
    if (now == first)
        return maker->germline_changes[site];
    BaseRates changes = rates->by_fivemer[now];
    double scale = site_scale(rates, first, &maker->germline_changes[site]);
    for (unsigned base = 0; base < 4; base++)
        changes.to[base] *= scale;
    return changes;
}

/* Sums are made afresh, never adjusted, so that rounding cannot build up. */
static void weigh_sites(const CopyMaker *maker, MutableSequence *mutant, size_t start, size_t end)
{
    for (size_t site = start; site < end; site++) {
        mutant->changes[site] = changes_at(maker, mutant, site);
        apply_selection(maker, mutant, site);
        mutant->site_sums[site] = total_of(mutant->changes[site].to, 4);
    }
    for (size_t block = start / SITES_PER_BLOCK; block < blocks_of(end); block++)
        mutant->block_sums[block] =
            total_of(mutant->site_sums + block * SITES_PER_BLOCK, SITES_PER_BLOCK);
}

bool same_gaps(Str one, Str other)
{
    bool same = one.len == other.len;
    for (size_t i = 0; same && i < one.len; i++)
        same = is_gap(one.at[i]) == is_gap(other.at[i]);
    return same;
}

/* Founders have most of their germlines' sites in common, and a wide model is slow. */
static BaseRates predict_once(CopyMaker *maker, const ShmSite *site)
{
    enum { MAX_KEPT_SITES = 1 << 16 };
    if (maker->by_context.len == MAX_KEPT_SITES) {
        dict_clear(&maker->contexts);
        maker->by_context.len = 0;
    }
    uint32_t number = dict_add(&maker->contexts, shm_site_key(site, (char[SHM_SITE_KEY]){0}));
    if (number == maker->by_context.len) {
        BaseRates changes;
        site_changes(maker->rates, &maker->scratch, site, 1, &changes);
        vec_push(&maker->by_context, changes);
    }
    return maker->by_context.at[number];
}

static void predict_germline(CopyMaker *maker, Str germline)
{
    const ChangeRates *rates = maker->rates;
    bool wide = !rates->model->fivemers;
    ShmSite sites[MAX_ALIGNED_COLUMNS];
    maker->n_sites = shm_sites_of_sequence(germline, true, sites);
    memset(maker->germline_bases, BASE_OTHER, 2 + maker->n_sites + 2);
    for (size_t i = 0; i < maker->n_sites; i++) {
        const uint8_t *centre = sites[i].bases + SHM_FLANK;
        maker->germline_bases[2 + i] = *centre;
        maker->germline_changes[i] = wide && *centre != BASE_OTHER
                                         ? predict_once(maker, &sites[i])
                                         : rates->by_fivemer[fivemer_around(centre)];
    }
}

/* False if no base of the founder can change. */
static bool start_founder(CopyMaker *maker, Founder founder)
{
    Str sequence = founder.sequence;
    const Simulator *simulator = maker->simulator;
    bool light =
        simulator->light && strcmp(shm_s5f_name(founder.locus), simulator->light->name) == 0;
    maker->rates = light ? simulator->light : simulator->heavy;
    maker->out_of_frame = founder.out_of_frame;
    maker->n_columns = sequence.len;
    maker->cdr3_end =
        founder.junction_length ? cdr3_end_of(sequence, founder.junction_length) : sequence.len;
    MutableSequence *first = &maker->founder;
    memcpy(first->letters, sequence.at, sequence.len);
    memset(first->letters + sequence.len, 'N', 2);
    predict_germline(maker, same_gaps(founder.germline, sequence) ? founder.germline : sequence);
    memset(first->bases, BASE_OTHER, 2 + maker->n_sites + 2);
    for (size_t column = 0, site = 0; column < sequence.len; column++) {
        if (!is_gap(sequence.at[column])) {
            first->bases[2 + site] = (uint8_t)base_code(sequence.at[column]);
            maker->column_of[site++] = (uint16_t)column;
        }
    }
    memset(first->site_sums + maker->n_sites, 0, SITES_PER_BLOCK * sizeof(double));
    weigh_sites(maker, first, 0, maker->n_sites);
    return total_of(first->block_sums, blocks_of(maker->n_sites)) > 0;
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

static void mutate_once(const CopyMaker *maker, MutableSequence *mutant)
{
    size_t n_blocks = blocks_of(maker->n_sites);
    double total = total_of(mutant->block_sums, n_blocks),
           point = total * gsl_rng_uniform(maker->generator);
    if (total == 0)
        return;
    size_t site = choose(mutant->block_sums, n_blocks, &point) * SITES_PER_BLOCK;
    site += choose(mutant->site_sums + site, SITES_PER_BLOCK, &point);
    size_t base = choose(mutant->changes[site].to, 4, &point);
    mutant->letters[maker->column_of[site]] = BASE_LETTERS[base];
    mutant->bases[2 + site] = (uint8_t)base;
    weigh_sites(maker, mutant, site - MIN(site, 2), MIN(site + 3, maker->n_sites));
}

/* A new copy of the founder, which lasts until the next call. A site may change again. */
static Str make_copy(CopyMaker *maker, uint64_t stream)
{
    const MutableSequence *first = &maker->founder;
    MutableSequence *mutant = &maker->current;
    size_t n_sites = maker->n_sites, n_blocks = blocks_of(n_sites);
    memcpy(mutant->letters, first->letters, maker->n_columns + 2);
    memcpy(mutant->bases, first->bases, 2 + n_sites + 2);
    memcpy(mutant->changes, first->changes, n_sites * sizeof *first->changes);
    memcpy(mutant->site_sums, first->site_sums, n_blocks * SITES_PER_BLOCK * sizeof(double));
    memcpy(mutant->block_sums, first->block_sums, n_blocks * sizeof(double));
    const CopyPlan *plan = maker->simulator->plan;
    random_restart(maker->generator, plan->seed, stream);
    for (int64_t i = 0; i < plan->mutations; i++)
        mutate_once(maker, mutant);
    return (Str){mutant->letters, maker->n_columns};
}

static bool next_founder(Simulator *run)
{
    const CopyPlan *plan = run->plan;
    if (!plan->next(plan->context, &run->left.founder))
        return false;
    run->left.first_stream = run->founders++ * (uint64_t)plan->copies;
    if (plan->chained)
        run->left.first_stream =
            hash_combine(run->left.first_stream, hash_bytes(run->left.founder.sequence));
    run->left.start = 0;
    run->left.end = plan->copies;
    return true;
}

static bool fetch_ranges(void *context, size_t number)
{
    Simulator *run = context;
    CopyMaker *maker = &run->makers[number];
    maker->ranges.len = 0;
    arena_reset(&maker->kept);
    for (int64_t room = BATCH_COPIES;
         room > 0 && (run->left.start < run->left.end || next_founder(run));) {
        CopyRange range = run->left;
        range.end = run->left.start = MIN(range.end, range.start + room);
        room -= range.end - range.start;
        Founder *own = &range.founder;
        Str *texts[] = {&own->sequence, &own->name, &own->germline, &own->cells};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            *texts[i] = str_keep(&maker->kept, *texts[i]);
        vec_push(&maker->ranges, range);
    }
    progress("sequences",
             run->founders * (uint64_t)run->plan->copies -
                 (uint64_t)(run->left.end - run->left.start),
             0);
    return maker->ranges.len > 0;
}

static void write_range(const CopyPlan *plan, CopyMaker *maker, const CopyRange *range, Buf *out)
{
    const Founder *founder = &range->founder;
    bool given = founder->sequence.len > 0;
    if (!given || !start_founder(maker, *founder)) {
        if (range->start > 0)
            return;
        tally_many("the model lets no base of the sequence change", given);
        buf_str(out, founder->cells);
        cell_str(out, founder->name);
        cells_empty(out, 4);
        end_row(out);
        return;
    }
    for (int64_t copy = range->start; copy < range->end; copy++) {
        Str mutant = make_copy(maker, range->first_stream + (uint64_t)copy);
        buf_str(out, founder->cells);
        buf_str(out, founder->name);
        if (plan->copies > 1) {
            buf_char(out, '_');
            buf_integer(out, copy + 1);
        }
        end_cell(out);
        size_t bases = remove_gaps(mutant, buf_room(out, mutant.len));
        out->len += bases;
        end_cell(out);
        cell_str(out, mutant);
        cell_str(out, founder->germline);
        cell_text(out, maker->rates->name);
        end_row(out);
    }
}

static void write_ranges(void *context, size_t number, Buf *out)
{
    const Simulator *run = context;
    CopyMaker *maker = &run->makers[number];
    for (size_t i = 0; i < maker->ranges.len; i++)
        write_range(run->plan, maker, &maker->ranges.at[i], out);
}

static void count_batch(void *context, size_t batch, size_t number)
{
    const Simulator *run = context;
    CopyMaker *maker = &run->makers[number];
    if (!maker->started)
        maker->started = start_founder(maker, run->left.founder);
    size_t end = MIN((batch + 1) * BATCH_COPIES, (size_t)run->plan->copies);
    for (size_t copy = batch * BATCH_COPIES; copy < end; copy++) {
        Str mutant = make_copy(maker, run->left.first_stream + copy);
        for (size_t position = 0; position < mutant.len / 3; position++)
            maker->codon_counts[position][codon_number(mutant.at + 3 * position)]++;
    }
}

static void write_position(const Simulator *run, size_t position, Buf *out)
{
    const Founder *founder = &run->left.founder;
    char original = translate_codon(founder->sequence.at + 3 * position);
    double copies[256] = {0};
    for (size_t i = 0; i < thread_count(); i++)
        for (size_t codon = 0; codon < NO_CODON; codon++)
            copies[(unsigned char)AMINO_ACID_OF_CODON[codon]] +=
                run->makers[i].codon_counts[position][codon];
    for (const char *letter = AMINO_ACIDS; *letter && original != 'X' && original != '*';
         letter++) {
        buf_str(out, founder->cells);
        cell_str(out, founder->name);
        cell_integer(out, (int64_t)position + 1);
        cell_str(out, (Str){&original, 1});
        cell_str(out, (Str){letter, 1});
        cell_real(out, copies[(unsigned char)*letter] / (double)run->plan->copies);
        end_row(out);
    }
}

static void write_changes(Simulator *run, Output *output)
{
    while (next_founder(run)) {
        size_t positions = run->left.founder.sequence.len / 3;
        for (CopyMaker *maker = run->makers; maker < run->makers + thread_count(); maker++) {
            maker->started = false;
            memset(maker->codon_counts, 0, positions * sizeof *maker->codon_counts);
        }
        if (positions)
            parallel_for(count_blocks((size_t)run->plan->copies, BATCH_COPIES), count_batch, run);
        for (size_t position = 0; position < positions; position++)
            write_position(run, position, output_text(output));
        output_drain(output);
        progress("sequences", run->founders, 0);
    }
}

void simulate_copies(const CopyPlan *plan, Output *output)
{
    Simulator run = {plan,
                     rates_open(plan->model ? plan->model : shm_s5f_name(LOCUS_IGH), false),
                     plan->model ? NULL : rates_open(shm_s5f_name(LOCUS_IGK), false),
                     .regions = regions_open("IMGT_VDJ"),
                     .factors = {exp(plan->sigma_cdr), exp(plan->sigma_fwr)},
                     xcalloc(thread_count(), sizeof(CopyMaker))};
    effects_init(&run.effects, NULL);
    for (CopyMaker *maker = run.makers; maker < run.makers + thread_count(); maker++) {
        maker->simulator = &run;
        maker->generator = random_new(plan->seed);
    }
    if (plan->changes)
        write_changes(&run, output);
    else
        write_batches(output, fetch_ranges, write_ranges, &run);
    for (CopyMaker *maker = run.makers; maker < run.makers + thread_count(); maker++) {
        gsl_rng_free(maker->generator);
        shm_scratch_free(&maker->scratch);
        dict_free(&maker->contexts);
        vec_free(&maker->by_context);
        vec_free(&maker->ranges);
        arena_free(&maker->kept);
    }
    free(run.makers);
    rates_close(run.heavy);
    rates_close(run.light);
    regions_free(run.regions);
}
