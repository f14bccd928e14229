#include "dgene/cdr3s.h"
#include "dgene/consensus.h"
#include "io/cells.h"
#include "io/output.h"

static int64_t mismatches;

static const Option OPTIONS[] = {{"mismatches", 0, "N", "3",
                                  "mismatches between neighbours in a group", 0, 20,
                                  .integer = &mismatches},
                                 {0}};

static const Program PROGRAM = {"cdr3consensus", "[FILE...]",
                                "Write one consensus for each group of similar CDR3s.", OPTIONS};

static void write_consensus(void *output, Str junction, size_t size)
{
    Buf *out = output_text(output);
    cell_str(out, junction);
    cell_integer(out, (int64_t)size);
    end_row(out);
    output_drain(output);
}

int main(int argc, char **argv)
{
    Dict cdr3s = cdr3s_read(options_parse(&PROGRAM, argc, argv));
    Output *output = output_open();
    buf_text(output_text(output), "junction\tsize\n");
    consensus_cdr3s(&cdr3s, (unsigned)mismatches, write_consensus, output);
    output_close(output);
    dict_free(&cdr3s);
    return 0;
}
