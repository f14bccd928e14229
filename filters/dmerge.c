#include "dgene/miningd/miningd.h"
#include "io/stream/output.h"
#include "io/table/cells.h"
#include "io/table/groups.h"

static ExtensionRule rule;
static bool pooling;
static const char *by;

static const Option OPTIONS[] = {
    OPTIONS_EXTENSION(&rule),
    {"pool", .help = "pool the genes of many data sets, one in each file; takes no CDR3S",
     .flag = &pooling},
    {"by", 'b', "COL[,COL]", .help = "with --pool, columns that tell apart the sets in a file",
     .text = &by},
    {0}};

static const Program PROGRAM = {"dmerge", "[CDR3S] [FILE...]",
                                "Merge extensions into D genes, or pool the genes of many sets.",
                                OPTIONS};

typedef struct {
    Str sequence;
    size_t count; /* CDR3s, or sets in a pool */
    double relative_position;
} Found;

static int commonest_first(const void *left, const void *right)
{
    const Found *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count)
                                : str_compare(a->sequence, b->sequence);
}

static void write_genes(Found *genes, size_t count)
{
    sort_items(genes, count, sizeof *genes, commonest_first);
    Output *output = output_open();
    Buf *out = output_text(output);
    buf_text(out, "sequence_id\tsequence\t");
    buf_text(out, pooling ? "sets\n" : "count\trelative_position\n");
    for (size_t i = 0; i < count; i++) {
        buf_printf(out, "D%zu\t", i + 1);
        cell_str(out, genes[i].sequence);
        cell_integer(out, (int64_t)genes[i].count);
        if (!pooling)
            cell_digits(out, genes[i].relative_position, 3);
        end_row(out);
    }
    output_close(output);
}

static Dict read_extensions(TextList paths)
{
    Table *table = table_open(paths);
    int column = table_require(table, "sequence", "make the extensions with dextend");
    int seed_column = table_find(table, "seed");
    Dict extensions = {0};
    for (const Row *row; (row = table_next(table));) {
        Str seed = row_text(row, seed_column), extension = candidate_of_row(row, column);
        if (extension.len && (!seed.len || grew_both_ways(seed, extension)))
            dict_add(&extensions, extension);
    }
    table_close(table);
    return extensions;
}

static void merge(TextList operands)
{
    Cdr3s cdr3s = cdr3s_read(first_operand(operands, "CDR3S"));
    Cdr3Index *index = index_new(&cdr3s);
    cdr3s_free(&cdr3s);
    Dict extensions = read_extensions(operands_after(operands, 1));
    if (index_size(index) == 0 && extensions.keys.len)
        fail_at(operands.at[0], 0, "no CDR3s; name the file that dextend was given");
    if (index_size(index) && index_size(index) < SMALL_SET)
        warning("small_set",
                "a small set: %zu distinct CDR3s, under %d; expect missing genes and short ends",
                index_size(index), SMALL_SET);
    Dict genes = merge_extensions(index, rule, &extensions);
    Found *found = xmalloc(genes.keys.len, sizeof *found);
    for (size_t i = 0; i < genes.keys.len; i++) {
        Placement placement = index_placement(index, genes.keys.at[i]);
        found[i] = (Found){genes.keys.at[i], placement.cdr3s, placement.relative_position};
    }
    write_genes(found, genes.keys.len);
    free(found);
    dict_free(&genes);
    dict_free(&extensions);
    index_free(index);
}

static void pool(TextList paths)
{
    Table *table = table_open(paths);
    int column = table_require(table, "sequence", "pool the output of dmerge or drefine");
    GroupColumns groups = groups_find(table, by);
    Dict sequences = {0}, sets = {0};
    VEC(PoolMember) members = {0};
    Buf set = {0};
    for (const Row *row; (row = table_next(table));) {
        Str sequence = candidate_of_row(row, column);
        if (!sequence.len)
            continue;
        set.len = 0;
        cell_text(&set, row_file(row));
        groups_key(&groups, row, &set);
        vec_push(&members,
                 (PoolMember){dict_add(&sequences, sequence), dict_add(&sets, buf_view(&set))});
    }
    table_close(table);

    Pool pooled = pool_genes(&sequences, members.at, members.len);
    Found *found = xmalloc(pooled.genes.keys.len, sizeof *found);
    for (size_t i = 0; i < pooled.genes.keys.len; i++)
        found[i] = (Found){pooled.genes.keys.at[i], pooled.sets[i]};
    write_genes(found, pooled.genes.keys.len);
    free(found);
    free(pooled.sets);
    dict_free(&pooled.genes);
    buf_free(&set);
    vec_free(&members);
    dict_free(&sets);
    dict_free(&sequences);
}

int main(int argc, char **argv)
{
    TextList operands = options_parse(&PROGRAM, argc, argv);
    if (pooling)
        pool(operands);
    else if (by)
        fail_usage("-b needs --pool");
    else if (operands.len == 0)
        fail_usage("name the file of CDR3s, or give --pool");
    else
        merge(operands);
    return 0;
}
