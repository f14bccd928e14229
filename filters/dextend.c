#include "dgene/miningd/miningd.h"
#include "io/table/cells.h"
#include "io/table/writers.h"

enum { SEEDS_PER_BATCH = 16 };

static ExtensionRule rule;

static const Option OPTIONS[] = {OPTIONS_EXTENSION(&rule), {0}};

static const Program PROGRAM = {"dextend", "CDR3S [SEEDS...]",
                                "Grow seeds into candidate D genes by MINING-D's rule.", OPTIONS};

static const CandidateRule SEEDS = {"kmer|seed|sequence", "make the seeds with kmercount", 1,
                                    MAX_CDR3, SIZE_MAX};

typedef struct {
    Cdr3Index *index;
    Dict seeds;
} Extending;

static void extend_seeds(void *context, size_t first, size_t end, Buf *out)
{
    const Extending *extending = context;
    const Str *seeds = extending->seeds.keys.at;
    for (const Str *seed = seeds + first; seed < seeds + end; seed++) {
        Dict extensions = {0};
        extend_seed(extending->index, rule, *seed, &extensions);
        for (size_t i = 0; i < extensions.keys.len; i++) {
            cell_str(out, *seed);
            cell_str(out, extensions.keys.at[i]);
            end_row(out);
        }
        dict_free(&extensions);
    }
}

int main(int argc, char **argv)
{
    TextList operands = options_parse(&PROGRAM, argc, argv);
    Cdr3s cdr3s = cdr3s_read(first_operand(operands, "CDR3S"));
    Extending extending = {.index = index_new(&cdr3s)};
    cdr3s_free(&cdr3s);
    extending.seeds = candidates_read(operands_after(operands, 1), SEEDS);
    size_t n_seeds = extending.seeds.keys.len, n_cdr3s = index_size(extending.index);
    if (n_seeds && n_cdr3s < fewest_cdr3s(rule))
        fail_too_few(
            "too few distinct CDR3s (%zu) to extend any seed; this threshold needs %zu, and D "
            "genes take thousands",
            n_cdr3s, fewest_cdr3s(rule));

    Output *output = output_open();
    buf_text(output_text(output), "seed\tsequence\n");
    write_items(output, n_seeds, SEEDS_PER_BATCH, extend_seeds, &extending);
    output_close(output);
    dict_free(&extending.seeds);
    index_free(extending.index);
    return 0;
}
