#include "clone/diversity/diversity.h"
#include "model/clone_ids.h"

static const char *by, *weight;
static DiversitySettings settings;

static const Option OPTIONS[] = {
    OPTION_BY(&by),
    {"abundance", .flag = &settings.ranks, .help = "write each clone's rank and share instead"},
    {"weight", 0, "COL", .text = &weight, .help = "count each row this many times"},
    {"depth", 0, "N", .help = "reads or cells to compare at (default: the smallest group's)", 1,
     1e12, .integer = &settings.depth},
    {"min-count", 0, "N", "30", "leave out groups with fewer reads or cells", 1, 1e12,
     .integer = &settings.least},
    {"resamples", 0, "N", "200", "for the estimate and its interval", 2, 1e6,
     .integer = &settings.resamples},
    {"max-q", 0, "N", "4", "the highest order", 2, 20, .integer = &settings.max_order},
    {"steps", 0, "N", "10", "orders from one whole number to the next", 1, 100,
     .integer = &settings.steps},
    OPTION_SEED(&settings.seed),
    {0}};

static const Program PROGRAM = {"clonediversity", "[FILE...]",
                                "Estimate clonal diversity at a common depth, or rank the clones.",
                                OPTIONS};

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    GroupColumns groups = groups_within_subjects(table, by);
    Sizes sizes = sizes_read(
        table, &(SizeSettings){UNIT_CLONE, groups, .weight = weight, .with_names = settings.ranks});
    warn_of_reused_ids(sizes.n_reused);

    Output *output = output_open();
    groups_header(&groups, table, output_text(output));
    diversity_write(&sizes, &settings, output);
    output_close(output);
    sizes_free(&sizes);
    table_close(table);
    return 0;
}
