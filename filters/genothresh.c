#include "asc/asc.h"
#include "genotype/calibration.h"
#include "genotype/thresholds.h"
#include "haplotype/haplotype.h"
#include "io/cells.h"
#include "io/groups.h"
#include "io/output.h"
#include "seq/allele.h"

static CalibrationSettings settings;
static double start;
static int64_t least_carriers;
static const char *by, *thresholds_path, *haplotypes_path;

static const Option OPTIONS[] = {
    {"thresholds", 0, "TABLE", .text = &thresholds_path, .help = "the thresholds to start from"},
    {"start", 0, "F", "1e-4", "the threshold of an allele that the table lacks", 1e-12, 1,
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

/* Each key is a subject's cells and a name. */
typedef struct {
    Dict supported, listed; /* alleles: on enough reads of their own, or on any */
    Dict settled[2];        /* genes that are certain on one chromosome, and on both */
    Dict subjects;
    Buf by, key;
} Phases;

typedef VEC(Sighting) Sightings;

static Phases phases;
static Dict alleles;
static VEC(Sightings) sightings; /* by number in `alleles` */

static Str subject_key(const GroupColumns *groups, const Row *row, Str name)
{
    phases.key.len = 0;
    groups_key(groups, row, &phases.key);
    buf_str(&phases.key, name);
    return buf_view(&phases.key);
}

static bool has(const Dict *dict, Str key)
{
    return dict_find(dict, key) != DICT_ABSENT;
}

static void read_haplotypes(void)
{
    static const char ADVICE[] = "give a table from haplocall";
    Table *table = table_open_path(haplotypes_path);
    int gene = table_require(table, "gene", ADVICE), state = table_require(table, "state", ADVICE);
    int names = table_require(table, "alleles", ADVICE), counts = table_find(table, "counts");
    int confidence = table_find(table, "confidence"), ambiguous = table_find(table, "ambiguous");
    for (int column = 0; column < gene; column++)
        buf_printf(&phases.by, "%s%s", column ? "," : "", table_name(table, column).at);
    by = by ? by : buf_cstring(&phases.by);
    GroupColumns groups = groups_find(table, by);
    for (const Row *row; (row = table_next(table));) {
        double odds = INFINITY;
        bool shared = false;
        row_real(row, confidence, &odds);
        row_bool(row, ambiguous, &shared);
        dict_add(&phases.subjects, subject_key(&groups, row, STR("")));
        Str key = subject_key(&groups, row, row_text(row, gene)), said = row_text(row, state);
        if (odds >= HAPLOTYPE_CONFIDENT &&
            (str_equal_nocase(said, STR("present")) || str_equal_nocase(said, STR("deleted"))))
            dict_add(&phases.settled[has(&phases.settled[0], key)], key);
        Str numbers = row_text(row, counts), number;
        for (Str rest = row_text(row, names), name; call_next(&rest, &name);) {
            bool one_read = call_next(&numbers, &number) && str_is(number, "1");
            dict_add(&phases.listed, subject_key(&groups, row, name));
            if (!shared && !one_read)
                dict_add(&phases.supported, subject_key(&groups, row, name));
        }
    }
    table_close(table);
}

static PhaseEvidence phase_evidence(const GroupColumns *groups, const Row *row, Str name)
{
    if (has(&phases.listed, subject_key(groups, row, name)))
        return has(&phases.supported, buf_view(&phases.key)) ? PHASE_SUPPORTS : PHASE_SILENT;
    return has(&phases.settled[1], subject_key(groups, row, allele_gene(name))) ? PHASE_CONTRADICTS
                                                                                : PHASE_SILENT;
}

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
    for (const Row *row; (row = table_next(table));) {
        Str name = str_trim(row_text(row, allele));
        Sighting sighting = {.phase = phase_evidence(&groups, row, name)};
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
        matched |= has(&phases.subjects, subject_key(&groups, row, STR("")));
        Sightings *seen = sightings_of(name);
        if (sighting.frequency > 0)
            vec_push(seen, sighting);
    }
    if (phases.subjects.keys.len && sightings.len && !matched)
        fail_at(haplotypes_path, 0, "names none of the genotypes' subjects; check --by");
}

/* The table's other alleles stay. Of V alleles with two names, only the kind that the cohort uses
 * does: the other would go stale. */
static void add_unseen(const Thresholds *previous)
{
    AscNumbers numbers;
    bool uses[2] = {false, false};
    for (size_t i = 0; i < alleles.keys.len; i++)
        if (allele_segment(alleles.keys.at[i]) == 'V')
            uses[asc_numbers(alleles.keys.at[i], &numbers)] = true;
    for (size_t i = 0; i < previous->names.keys.len; i++) {
        Str name = previous->names.keys.at[i];
        if (allele_segment(name) != 'V' || uses[0] == uses[1] || uses[asc_numbers(name, &numbers)])
            sightings_of(name);
    }
}

static void write_threshold(Str name, const Sightings *seen, const Thresholds *previous, Buf *out)
{
    double before = start;
    if (!thresholds_find(previous, name, &before)) /* a novel allele starts from its parent's */
        thresholds_find(previous, str_slice(name, 0, str_find(name, '_')), &before);
    Buf reason = {0};
    Calibration fit = calibrate(before, seen->at, seen->len, &settings, &reason);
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
    if (haplotypes_path)
        read_haplotypes();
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
    thresholds_free(&previous);
    return 0;
}
