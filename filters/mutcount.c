
#include "selection/counts/count_rows.h"

static CountSettings settings;
static const char *definition;
static TextList germline_paths;

static const Option OPTIONS[] = {
    {"regions", 'r', "REGIONS", "IMGT_V",
     "a scheme's name, a list such as a=1-78,b=79-114, or a table", .text = &definition},
    OPTION_MODEL(&settings.model, SHM_DEFAULT_MODEL),
    {"classes", 0, "CLASSES",
     .help = "charge, hydropathy, polarity, volume or a table: changes within a class are silent",
     .text = &settings.classes},
    {"frequency", .help = "also write mutations per position", .flag = &settings.positions},
    {"total", .help = "write only each row's mutations, bases and frequency",
     .flag = &settings.observed_only},
    {"strand-bias", .help = "count at germline C and at G, under a strand-symmetric model",
     .flag = &settings.strand_bias},
    OPTION_GERMLINE(&germline_paths),
    {0}};

static const Program PROGRAM = {
    "mutcount", "[FILE...]",
    "Count observed and expected replacement and silent mutations by region.", OPTIONS};

int main(int argc, char **argv)
{
    TextList files = options_parse(&PROGRAM, argc, argv);
    if (settings.observed_only && !option_given("regions"))
        definition = "IMGT_V_BY_SEGMENTS"; /* the same columns, and quicker in one stretch */
    Regions *regions = regions_open(definition);
    settings.positions |= settings.observed_only;
    Table *table = table_open(files);
    RowCounter rows = row_counter_new(table, regions, settings, germline_paths);
    write_counts(&rows, table);
    table_close(table);
    return 0;
}
