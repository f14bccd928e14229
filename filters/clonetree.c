#include "clone/tree/output.h"
#include "clone/tree/tree.h"
#include "io/table/columns.h"

typedef enum { FORMAT_TSV, FORMAT_NEWICK, FORMAT_AIRR } TreeFormat;

static MemberSettings reading = {.drop = clone_column_is_unread, .for_trees = true};
static int64_t min_size;
static int format;

static const Option OPTIONS[] = {OPTION_BY(&reading.by),
                                 {"format", 'f', "tsv|newick|airr", "tsv",
                                  "a row for each node, Newick, or AIRR's JSON", .choice = &format},
                                 {"min-size", 0, "N", "1",
                                  "leave out clones with fewer reads or cells", 1, 1e9,
                                  .integer = &min_size},
                                 {0}};

static const Program PROGRAM = {"clonetree", "[FILE...]",
                                "Build each clone's lineage tree, with its ancestors.", OPTIONS};

static void write_clone(const void *context, void *sample, const Clone *clone, Buf *out)
{
    static TreeWriter *const WRITERS[] = {write_tree_rows, write_newick, write_airr_clone};
    const TreeOutput *output = context;
    size_t size = 0, rows = 0;
    for (size_t chain = 0; chain < clone->n_chains; chain++) {
        size = MAX(size, clone->chains[chain].count);
        rows += clone->chains[chain].count;
    }
    if (size < (size_t)min_size) {
        tally_many("its clone is below --min-size", rows);
        return;
    }
    Lineage lineage = tree_build(sample, output->store, clone);
    WRITERS[format](output, clone, &lineage, out);
}

static void release(void *sample)
{
    sample_release(sample);
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    table_require(table, "germline_alignment_d_mask|germline_alignment", ANNOTATE_FIRST);
    TreeOutput trees = tree_output_new(table);
    MemberStore *store = members_read(table, &reading);
    trees.store = store;

    Output *output = output_open();
    if (format == FORMAT_TSV)
        projection_header(trees.columns.projection, output_text(output));
    if (format == FORMAT_AIRR)
        buf_text(output_text(output), "{\"Clone\":[");
    CloneJob job = {&trees, sizeof(CloneSample), write_clone, release,
                    .skip = format == FORMAT_AIRR};
    members_write(store, &job, output);
    if (format == FORMAT_AIRR)
        buf_text(output_text(output), "\n]}\n");
    output_close(output);
    members_free(store);
    projection_free(trees.columns.projection);
    table_close(table);
    return 0;
}
