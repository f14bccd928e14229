#include "base/threads.h"
#include "dgene/cdr3s.h"
#include "dgene/extend.h"
#include "io/cells.h"
#include "io/output.h"

static ExtensionRule rule;

static const Option OPTIONS[] = {OPTIONS_EXTENSION(&rule), {0}};

static const Program PROGRAM = {"dextend", "CDR3S [SEEDS...]",
                                "Grow seeds into candidate D genes by MINING-D's rule.", OPTIONS};

typedef struct {
    Cdr3Index *index;
    Dict seeds;
    Buf *rows; /* of each seed */
} Extending;

static Dict read_seeds(TextList paths)
{
    Table *table = table_open(paths);
    int column = table_require(table, "kmer|seed|sequence", "make the seeds with kmercount");
    Dict seeds = {0};
    for (const Row *row; (row = table_next(table));) {
        Str seed = candidate_of_row(row, column);
        if (seed.len)
            dict_add(&seeds, seed);
    }
    table_close(table);
    return seeds;
}

static void extend_one(void *context, size_t number, size_t worker)
{
    (void)worker;
    const Extending *extending = context;
    Str seed = extending->seeds.keys.at[number];
    Dict extensions = {0};
    extend_seed(extending->index, rule, seed, &extensions);
    Buf *out = &extending->rows[number];
    for (size_t i = 0; i < extensions.keys.len; i++) {
        cell_str(out, seed);
        cell_str(out, extensions.keys.at[i]);
        end_row(out);
    }
    dict_free(&extensions);
}

int main(int argc, char **argv)
{
    TextList operands = options_parse(&PROGRAM, argc, argv);
    Dict cdr3s = cdr3s_read_first(operands);
    Extending extending = {.index = index_new(&cdr3s)};
    dict_free(&cdr3s);
    extending.seeds = read_seeds(operands_after(operands, 1));
    size_t n_seeds = extending.seeds.keys.len, n_cdr3s = index_size(extending.index);
    if (n_seeds && n_cdr3s < fewest_cdr3s(rule))
        fail_too_few(
            "too few distinct CDR3s (%zu) to extend any seed; this threshold needs %zu, and D "
            "genes take thousands",
            n_cdr3s, fewest_cdr3s(rule));
    extending.rows = xcalloc(n_seeds, sizeof *extending.rows);
    parallel_for(n_seeds, extend_one, &extending);

    Output *output = output_open();
    buf_text(output_text(output), "seed\tsequence\n");
    for (size_t i = 0; i < n_seeds; i++) {
        buf_str(output_text(output), buf_view(&extending.rows[i]));
        output_drain(output);
        buf_free(&extending.rows[i]);
    }
    output_close(output);
    free(extending.rows);
    dict_free(&extending.seeds);
    index_free(extending.index);
    return 0;
}
