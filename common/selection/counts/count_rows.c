#include "selection/counts/count_rows.h"

#include "io/table/columns.h"
#include "io/table/rows.h"
#include "model/evidence.h"

#include <float.h>

/* The first rows' calls show the table's species, even if few rows lack a germline. */
enum { SAMPLED_LINES = 1000 };

RowCounter row_counter_new(Table *table, Regions *regions, CountSettings settings,
                           TextList germline_paths)
{
    bool full_length = regions->full_length;
    int model = option_given("model") || settings.observed_only
                    ? NO_COLUMN
                    : table_find(table, SHM_MODEL_COLUMN);
    settings.all_built_in = model != NO_COLUMN;
    RowCounter rows = {.counter = counter_new(regions, settings),
                       .model = model,
                       .built_in_set = germline_paths.len == 0,
                       .file = table_file(table),
                       .read = table_require(table, "sequence_alignment", ANNOTATE_FIRST),
                       .parent = table_find(table, "parent_sequence"),
                       .masked_germline = table_find(table, "germline_alignment_d_mask"),
                       .germline = table_find(table, "germline_alignment"),
                       .chimeric = find_chimeric_column(table),
                       .v_call = table_find(table, "v_call"),
                       .j_call = table_find(table, "j_call"),
                       .junction = find_frame_columns(table)};
    if (full_length)
        table_require(table, "junction_length|junction", ANNOTATE_FIRST);
    if (rows.parent == NO_COLUMN)
        table_require(table, "germline_alignment_d_mask|germline_alignment|v_call", ANNOTATE_FIRST);
    rows.set = germline_load(germline_paths, full_length ? "VJ" : "V");
    return rows;
}

/* Matches count for an allele, so that a partial one gains nothing by being short. */
static int agreement(Str read, const Allele *v)
{
    ColumnBlock blocks[IMGT_FWR3_END / BLOCK_COLUMNS + 1];
    size_t columns = MIN(MIN(read.len, v->gapped.len), (size_t)IMGT_FWR3_END);
    KERNEL_CALL(compare_columns)(read.at, v->gapped.at, columns, blocks);
    int matches = 0;
    for (size_t i = 0; i < blocks_for(columns); i++)
        matches += (int)(blocks[i].compared - blocks[i].mismatches);
    return matches;
}

/* Against just any allele of the gene, the read's own allele would pass as mutations. */
static const Allele *nearest_of_gene(const Germline *set, Str read, const Allele *nearest)
{
    AlleleList alleles = germline_select(set, 'V', nearest->locus);
    /* The list is in the names' order, so a gene's alleles are neighbours. */
    size_t first = 0;
    while (alleles.at[first] != nearest)
        first++;
    while (first > 0 && str_equal(alleles.at[first - 1]->gene, nearest->gene))
        first--;
    int best = agreement(read, nearest);
    for (size_t i = first; i < alleles.len && str_equal(alleles.at[i]->gene, nearest->gene); i++) {
        int matches = agreement(read, alleles.at[i]);
        nearest = matches > best ? alleles.at[i] : nearest;
        best = MAX(best, matches);
    }
    return nearest;
}

static void pad_to(Buf *out, size_t length)
{
    if (out->len < length)
        buf_fill(out, 'N', length - out->len);
}

static const Allele *look_up_v(const RowCounter *rows, const Row *row, CountOutcome *outcome)
{
    Str call = row_text(row, rows->v_call);
    const Allele *v = germline_find_call(rows->set, call);
    outcome->known_calls += v != NULL;
    outcome->unknown_calls += call.len && !v;
    return v;
}

/* Replaces own->rebuilt with the gapped V allele to the end of FWR3. For a pair with a junction,
 * that is followed by N through CDR3 and then the J allele from its anchor, to the read's length. A
 * call of a gene alone stands for the allele nearest the read. Returns NULL, or why there is no
 * germline, for tally(). */
static const char *rebuild_germline(const RowCounter *rows, CountWorker *own, const Row *row,
                                    Aligned pair)
{
    Str call = row_text(row, rows->v_call);
    const Allele *v = look_up_v(rows, row, &own->outcome);
    if (call.len == 0)
        return "no germline and no v_call; pipe the table through vdjalign";
    if (!v || v->segment != 'V')
        return "v_call is not in the germline set; name the set that made the calls with -g";
    if (str_find(call, '*') == call.len && !str_equal(v->name, call))
        v = nearest_of_gene(rows->set, pair.read, v);
    Buf *out = &own->rebuilt;
    out->len = 0;
    buf_str(out, str_slice(v->gapped, 0, IMGT_FWR3_END));
    if (pair.junction_length == 0)
        return NULL;
    const Allele *j = germline_find_call(rows->set, row_text(row, rows->j_call));
    if (!j || j->segment != 'J' || j->anchor == NO_ANCHOR)
        return "j_call is not in the germline set; name the set that made the calls with -g";
    pad_to(out, cdr3_end_of(pair.read, pair.junction_length));
    buf_str(out, str_slice(j->bases, (size_t)j->anchor, j->bases.len));
    pad_to(out, pair.read.len);
    out->len = pair.read.len;
    return NULL;
}

static const char *count_alignment(const RowCounter *rows, CountWorker *own, const Row *row)
{
    Aligned pair = {row_text(row, rows->read), row_text(row, rows->masked_germline),
                    row_text(row, rows->parent)};
    if (pair.germline.len == 0)
        pair.germline = row_text(row, rows->germline);
    if (pair.germline.len == 0)
        pair.germline = pair.parent;
    if (rows->model != NO_COLUMN) /* any other name stands for the default */
        pair.model = shm_built_in_number(row_text(row, rows->model)) % SHM_BUILT_IN_MODELS;
    own->outcome.own_models += pair.model > 0;
    if (rows->counter->regions->full_length)
        pair.junction_length = row_junction_length(row, rows->junction);
    if (pair.germline.len || pair.read.len == 0) {
        if (row_line(row) <= SAMPLED_LINES)
            look_up_v(rows, row, &own->outcome);
        return count_mutations(rows->counter, &own->counting, pair);
    }
    const char *problem = rebuild_germline(rows, own, row, pair);
    pair.germline = buf_view(&own->rebuilt);
    problem = problem ? problem : count_mutations(rows->counter, &own->counting, pair);
    own->outcome.rebuilt += !problem;
    return problem;
}

bool count_row(const RowCounter *rows, CountWorker *own, const Row *row)
{
    if (row_is_chimeric(row, rows->chimeric)) {
        tally(CHIMERIC_READ);
        return false;
    }
    CountOutcome *outcome = &own->outcome;
    const char *problem = count_alignment(rows, own, row);
    if (problem)
        tally(problem);
    outcome->first_problem = outcome->first_problem ? outcome->first_problem : problem;
    outcome->counted += !problem;
    return !problem;
}

void count_rows_commit(void *rows, void *worker)
{
    CountOutcome *all = &((RowCounter *)rows)->outcome, *chunk = &((CountWorker *)worker)->outcome;
    all->counted += chunk->counted;
    all->rebuilt += chunk->rebuilt;
    all->own_models += chunk->own_models;
    all->known_calls += chunk->known_calls;
    all->unknown_calls += chunk->unknown_calls;
    all->first_problem = all->first_problem ? all->first_problem : chunk->first_problem;
    *chunk = (CountOutcome){0};
}

void count_rows_finish(void *rows, void *worker)
{
    (void)rows;
    CountWorker *own = worker;
    counting_free(&own->counting);
    buf_free(&own->rebuilt);
}

void row_counter_close(RowCounter *rows)
{
    CountOutcome outcome = rows->outcome;
    /* Totals alone are a note on each read, and a table of reads without alignments has none. */
    if (outcome.first_problem && outcome.counted == 0 && !rows->counter->settings.observed_only)
        fail_at(rows->file, 0, "no row can be counted: %s", outcome.first_problem);
    /* Species share some genes' names, and those rows would be counted against the wrong genes. */
    if (outcome.rebuilt && outcome.unknown_calls > outcome.known_calls && rows->built_in_set)
        fail_at(rows->file, 0,
                "most calls are not of the built-in human set; name their set with -g");
    if (outcome.own_models)
        notice("counted %llu simulated rows under the model that their " SHM_MODEL_COLUMN
               " names; -m " SHM_DEFAULT_MODEL " treats them as real reads",
               (unsigned long long)outcome.own_models);
    germline_free(rows->set);
    counter_free(rows->counter);
}

static const char *const TOTALS[] = {"mu_count", "mu_bases", "mu_freq", NULL};

static size_t count_width(const MutationCounter *counter)
{
    if (counter->settings.observed_only)
        return COUNT_OF(TOTALS) - 1;
    return (counter->settings.positions ? 4 : 3) * counter->n_regions * COUNTED_EFFECTS + 1;
}

/* Ends with NULL. */
static const char **count_names(const MutationCounter *counter, Arena *arena)
{
    const char *const measures[] = {
        "count", "expected", counter->settings.positions ? "freq" : "saturation", "saturation"};
    size_t width = count_width(counter);
    const char **names = arena_alloc(arena, width + 1, sizeof *names);
    for (size_t i = 0; i < width - 1; i++) {
        size_t pair = i / COUNTED_EFFECTS;
        names[i] =
            count_column_name(arena, measures[pair / counter->n_regions],
                              counter->names[pair % counter->n_regions], i % COUNTED_EFFECTS);
    }
    names[width - 1] = ERROR_SCORE_COLUMN;
    names[width] = NULL;
    return names;
}

/* The cells of each region's expected shares, or else of its saturation: the share of each rate
 * that one mutation takes away. They last as long as `shares`. It borrows the end of `room`. */
static Str keep_cells(const Shares *shares, size_t n_regions, bool saturation, Arena *kept,
                      Buf *room)
{
    size_t count = n_regions * COUNTED_EFFECTS, start = room->len;
    Real reals[MAX_REGIONS * COUNTED_EFFECTS];
    for (size_t region = 0; region < n_regions; region++) {
        Expected sum = shares->sums[region];
        Weights values = saturation ? sum.loss / (sum.weight * shares->total + DBL_MIN)
                                    : sum.weight / shares->total;
        for (size_t effect = 0; effect < COUNTED_EFFECTS; effect++)
            reals[region * COUNTED_EFFECTS + effect] =
                (Real){values[effect], saturation ? ALLOWANCE_DIGITS : CELL_DIGITS};
    }
    buf_reals(room, reals, count, '\t');
    Str cells = str_keep(kept, str_slice(buf_view(room), start, room->len));
    room->len = start;
    return cells;
}

static void write_row(const void *context, void *worker, const Row *row, Buf *out)
{
    const MutationCounter *counter = ((const RowCounter *)context)->counter;
    ReadCounts *counting = &((CountWorker *)worker)->counting;
    const RegionCounts *counts = counting->counts;
    size_t n_regions = counter->n_regions;
    if (!count_row(context, worker, row)) {
        cells_empty(out, count_width(counter));
        return;
    }
    if (counter->settings.observed_only) {
        cell_integer(out, counting->mutations);
        cell_integer(out, counting->positions);
        cell_real(out, (double)counting->mutations / counting->positions);
        return;
    }
    Shares *shares = counting->shares;
    if (shares->expected_text.len == 0) {
        shares->expected_text = keep_cells(shares, n_regions, false, &counting->kept, out);
        shares->saturation_text = keep_cells(shares, n_regions, true, &counting->kept, out);
    }
    for (size_t region = 0; region < n_regions; region++)
        for (int effect = 0; effect < COUNTED_EFFECTS; effect++)
            cell_integer(out, counts[region].observed[effect]);
    buf_str(out, shares->expected_text);
    for (size_t region = 0; counter->settings.positions && region < n_regions; region++)
        for (int effect = 0; effect < COUNTED_EFFECTS; effect++)
            cell_real(out, (double)counts[region].observed[effect] / counts[region].positions);
    buf_str(out, shares->saturation_text);
    char *end = put_places(buf_room(out, MAX_PLACES_CELL), counting->error_score, 1);
    out->len = (size_t)(end - out->at);
}

void write_counts(RowCounter *rows, Table *table)
{
    Arena names = {0};
    Projection *projection = projection_new(
        table, rows->counter->settings.observed_only ? TOTALS : count_names(rows->counter, &names),
        NULL);
    Output *output = output_open();
    projection_header(projection, output_text(output));
    rows_run(table,
             &(RowJob){rows, sizeof(CountWorker), .row = write_row, .commit = count_rows_commit,
                       .finish = count_rows_finish, .projection = projection},
             output);
    row_counter_close(rows);
    output_close(output);
    projection_free(projection);
    arena_free(&names);
}
