#include "genotype/asc/asc.h"
#include "genotype/published/calibration.h"
#include "genotype/published/thresholds.h"
#include "io/stream/output.h"
#include "io/table/cells.h"
#include "io/table/groups.h"
#include "seq/allele.h"

static CalibrationSettings settings;
static double start;
static int64_t least_carriers;
static const char *by, *thresholds_path, *haplotypes_path;

static const Option OPTIONS[] = {
    {"thresholds", 0, "TABLE", .text = &thresholds_path, .help = "the thresholds to start from"},
    {"threshold", 0, "SHARE", "1e-4", "the threshold of an allele that the table lacks", 1e-12, 1,
     .real = &start},
    {"haplotypes", 0, "TABLE", .text = &haplotypes_path,
     .help = "the cohort's haplotypes, from haplocall; needed to lower a threshold"},
    {"by", 'b', "COL[,COL]", .text = &by,
     .help = "columns that name a subject (default: the haplotypes' groups)"},
    {"far", 0, "X", "10", "raise if the lowest carrier has this many times the threshold", 1, 1e9,
     .real = &settings.far},
    {"margin", 0, "X", "5", "and stay this many times below that carrier", 1.1, 1e9,
     .real = &settings.margin},
    {"min-carriers", 0, "N", "2", "needed to raise a threshold", 1, 1e9,
     .integer = &least_carriers},
    {0},
};

static const Program PROGRAM = {"genothresh", "[FILE...]",
                                "Fit allele thresholds to a cohort's genotypes.", OPTIONS};

static const char *const COLUMNS[] = {
    "allele",         "threshold", "previous_threshold", "change", "carriers",
    "lowest_carrier", "supported", "contradicted",       "reason", NULL};

typedef VEC(Sighting) Sightings;

static Phases phases;
static Dict alleles;
static VEC(Sightings) sightings; /* by number in `alleles` */

static Sightings *sightings_of(Str name)
{
    uint32_t number = dict_add(&alleles, name);
    if (number == sightings.len)
        vec_push(&sightings, (Sightings){0});
    return &sightings.at[number];
}

static void read_cohort(Table *table)
{
    static const char ADVICE[] = "give the cohort's genotypes from genocall -b";
    GroupColumns groups = groups_find(table, by);
    int allele = table_require(table, "allele", ADVICE);
    int frequency = table_require(table, "frequency", ADVICE);
    int in_genotype = table_find(table, "in_genotype"), used = table_find(table, "threshold");
    bool matched = false;
    Buf subject = {0};
    for (const Row *row; (row = table_next(table));) {
        Str name = str_trim(row_text(row, allele));
        subject.len = 0;
        groups_key(&groups, row, &subject);
        Sighting sighting = {.phase = phases_evidence(&phases, buf_view(&subject), name)};
        if (!row_real(row, frequency, &sighting.frequency) || name.len == 0) {
            tally("no allele or no frequency");
            continue;
        }
        if (sighting.frequency < 0 || sighting.frequency > 1)
            row_fail(row, "a frequency lies from 0 to 1");
        bool carried = true;
        double threshold = 0;
        row_bool(row, in_genotype, &carried);
        sighting.rejected =
            !carried && sighting.frequency >= (row_real(row, used, &threshold) ? threshold : start);
        matched |= phases_cover(&phases, buf_view(&subject));
        Sightings *seen = sightings_of(name);
        if (sighting.frequency > 0)
            vec_push(seen, sighting);
    }
    buf_free(&subject);
    if (phases.subjects.keys.len && sightings.len && !matched)
        fail_at(haplotypes_path, 0, "names none of the genotypes' subjects; check --by");
}

/* The table's other alleles stay. Of V alleles with two names, only the kind that the cohort uses
 * does: the other would go stale. */
static void add_unseen(const Thresholds *previous)
{
    AscNumbers numbers;
    bool uses[2] = {false, false};
    bool *seen = xcalloc(previous->values.len, sizeof *seen);
    for (size_t i = 0; i < alleles.keys.len; i++) {
        uint32_t row = thresholds_row(previous, alleles.keys.at[i]);
        if (row != DICT_ABSENT)
            seen[row] = true;
        if (allele_segment(alleles.keys.at[i]) == 'V')
            uses[asc_numbers(alleles.keys.at[i], &numbers)] = true;
    }
    for (size_t i = 0; i < previous->values.len; i++) {
        Str name = previous->names.keys.at[i];
        if (!seen[i] && (allele_segment(name) != 'V' || uses[0] == uses[1] ||
                         uses[asc_numbers(name, &numbers)]))
            sightings_of(previous->spellings.at[i]);
    }
    free(seen);
}

static void write_threshold(Str name, const Sightings *seen, const Thresholds *previous, Buf *out)
{
    double before = start;
    if (!thresholds_find(previous, name, &before) &&
        !thresholds_find(previous, allele_parent(name), &before))
        thresholds_find(previous, allele_gene(name), &before);
    Buf reason = {0};
    FittedThreshold fit = calibrate(before, seen->at, seen->len, &settings, &reason);
    cell_str(out, name);
    cell_real(out, fit.threshold);
    cell_real(out, before);
    cell_text(out, fit.threshold > before ? "raised" : fit.threshold < before ? "lowered" : "kept");
    cell_integer(out, (int64_t)fit.carriers);
    cell_real(out, fit.lowest_carrier);
    cell_integer(out, (int64_t)fit.supported);
    cell_integer(out, (int64_t)fit.contradicted);
    cell_str(out, buf_view(&reason));
    end_row(out);
    buf_free(&reason);
}

int main(int argc, char **argv)
{
    TextList paths = options_parse(&PROGRAM, argc, argv);
    settings.least_carriers = (size_t)least_carriers;
    Thresholds previous = thresholds_path ? thresholds_read(thresholds_path) : (Thresholds){0};
    if (haplotypes_path) {
        phases = phases_read(haplotypes_path, by);
        by = buf_cstring(&phases.by);
    }
    Table *table = table_open(paths);
    read_cohort(table);
    table_close(table);
    add_unseen(&previous);

    Output *output = output_open();
    cells_named(output_text(output), COLUMNS);
    end_row(output_text(output));
    uint32_t *order = dict_sorted(&alleles);
    for (size_t i = 0; i < sightings.len; i++)
        write_threshold(alleles.keys.at[order[i]], &sightings.at[order[i]], &previous,
                        output_text(output));
    output_close(output);
    free(order);
    phases_free(&phases);
    thresholds_free(&previous);
    return 0;
}
