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

int main(int argc, char **argv)
{
    Dict cdr3s = cdr3s_read(options_parse(&PROGRAM, argc, argv));
    ConsensusCdr3s consensus = consensus_cdr3s(&cdr3s, (unsigned)mismatches);
    dict_free(&cdr3s);

    Output *output = output_open();
    Buf *out = output_text(output);
    buf_text(out, "junction\tsize\n");
    uint32_t *order = dict_sorted(&consensus.junctions);
    for (size_t i = 0; i < consensus.sizes.len; i++) {
        cell_str(out, consensus.junctions.keys.at[order[i]]);
        cell_integer(out, consensus.sizes.at[order[i]]);
        end_row(out);
        output_drain(output);
    }
    output_close(output);
    free(order);
    consensus_cdr3s_free(&consensus);
    return 0;
}
