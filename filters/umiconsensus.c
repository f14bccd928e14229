#include "io/table/columns.h"
#include "reads/umi/molecules.h"

static const char *by;
static TextList germline_paths;
static int64_t min_count, megabytes;

static const Option OPTIONS[] = {
    OPTION_BY(&by),
    {"min-count", 0, "N", "1", "leave out molecules with a UMI and fewer reads", 1, 1e9,
     .integer = &min_count},
    {"memory", 0, "MB", "256", "reads to hold before they go to $TMPDIR", 1, 1e6,
     .integer = &megabytes},
    OPTION_GERMLINE(&germline_paths),
    {0}};

static const Program PROGRAM = {"umiconsensus", "[FILE...]",
                                "Make one read of each molecule's copies, by their UMIs.", OPTIONS};

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    use_germline(germline_paths);
    int sample = table_find_first(table, "sample_id|sample|repertoire_id");
    if (!by && sample != NO_COLUMN)
        by = table_name(table, sample).at;
    MoleculeSettings settings = {groups_within_subjects(table, by), (size_t)megabytes << 20,
                                 (uint64_t)min_count};
    MoleculeCounts counts = molecules_write(table, &settings);
    table_close(table);

    if (counts.chimeric_rows)
        tally_many("a chimeric copy of its molecule", counts.chimeric_rows);
    if (counts.too_few)
        tally_many("a molecule with too few reads", counts.too_few);
    if (counts.without_umi && counts.without_umi == counts.rows_in)
        notice(
            "no read has a UMI, so all pass through; if the library has one, run readtrim first, "
            "and give pairmerge any index reads");
    uint64_t rows_out = counts.molecules + counts.without_umi;
    report_rows(counts.rows_in, rows_out);
    report_count("copies", NO_GROUP,
                 counts.rows_in - rows_out - counts.chimeric_rows - counts.too_few);
    report_count("without_umi", NO_GROUP, counts.without_umi);
    report_count("shared_umis", NO_GROUP, counts.shared_umis);
    report_count("joined_umis", NO_GROUP, counts.joined_umis);
    report_count("spilled_bytes", NO_GROUP, counts.spilled_bytes);
    return 0;
}
