#include "shm/sites/sites.h"

static int keep;
static int64_t width;
static ReadChoice choice;

static const Option OPTIONS[] = {
    {"keep", 0, "neutral|frameshift|silent|all", "neutral",
     "what to count; neutral is frameshifted reads and silent changes of others", .choice = &keep},
    {"every-read", 0, .help = "count every read, not one for each clone and allele",
     .flag = &choice.every_read},
    {"width", 'k', "N", "21", "bases of context, an odd number", 5, SHM_CONTEXT, .integer = &width},
    OPTION_GERMLINE(&choice.germline_paths),
    OPTION_SEED(&choice.seed),
    {0}};

static const Program PROGRAM = {"mutsites", "[FILE...]",
                                "Count mutations at each site of each V allele.", OPTIONS};

int main(int argc, char **argv)
{
    TextList paths = options_parse(&PROGRAM, argc, argv);
    if (width % 2 == 0)
        fail_usage("--width must be odd, so that the site is in the centre");
    choice.keep = (KeptChanges)keep;
    Table *table = table_open(paths);
    if (table_find(table, "coverage") != NO_COLUMN && table_find(table, "to_A") != NO_COLUMN)
        merge_sites(table, option_given("width") ? (int)width : 0);
    else
        count_sites(table, choice, (int)width);
    table_close(table);
    return 0;
}
