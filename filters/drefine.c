#include "dgene/miningd/miningd.h"
#include "dgene/refine/refine.h"
#include "io/stream/output.h"
#include "io/table/cells.h"

#include <math.h>

static int64_t sample_size;
static bool de_novo;

static const Option OPTIONS[] = {
    {"sample", 0, "N", "200000", "fit at most N of the CDR3s", MIN_SAMPLE, MAX_SAMPLE,
     .integer = &sample_size},
    {"de-novo", .help = "read no candidates; find every gene from its own seeds", .flag = &de_novo},
    {0}};

static const Program PROGRAM = {"drefine", "CDR3S [FILE...]",
                                "Fit whole D genes and their alleles to CDR3s.", OPTIONS};

static const CandidateRule CANDIDATES = {"sequence", "make the candidates with dmerge", MIN_GENE,
                                         MAX_GENE, MAX_CANDIDATES};

static void write_genes(const RefinedGenes *refined)
{
    Output *output = output_open();
    Buf *out = output_text(output);
    buf_text(out, "sequence_id\tsequence\tcount\tusage\trelative_position\tsupport_5\tsupport_3\t"
                  "log10_odds\n");
    for (size_t i = 0; i < refined->len; i++) {
        const RefinedGene *gene = &refined->at[i];
        buf_printf(out, "D%zu\t", i + 1);
        cell_text(out, gene->text);
        cell_integer(out, llround(gene->count));
        cell_digits(out, gene->usage, 4);
        cell_digits(out, gene->relative_position, 3);
        cell_integer(out, llround(gene->support[LEFT]));
        cell_integer(out, llround(gene->support[RIGHT]));
        cell_integer(out, llround(gene->evidence / M_LN10));
        end_row(out);
    }
    output_close(output);
}

int main(int argc, char **argv)
{
    TextList operands = options_parse(&PROGRAM, argc, argv);
    if (de_novo && operands.len > 1)
        fail_usage("--de-novo takes no candidates");
    Cdr3s cdr3s = cdr3s_read(de_novo ? operands : first_operand(operands, "CDR3S"));
    Dict candidates =
        de_novo ? (Dict){0} : candidates_read(operands_after(operands, 1), CANDIDATES);
    RefinedGenes refined = {0};
    if (cdr3s.count || candidates.keys.len)
        refined = refine_genes(&cdr3s, &candidates, (size_t)sample_size);
    write_genes(&refined);
    vec_free(&refined);
    dict_free(&candidates);
    cdr3s_free(&cdr3s);
    return 0;
}
