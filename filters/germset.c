#include "germline/germline.h"
#include "io/cells.h"
#include "io/output.h"
#include "io/source.h"

#include <unistd.h>

enum { FORMAT_TABLE, FORMAT_FASTA, FORMAT_UNGAPPED, FORMAT_AUX };

static TextList germline_paths;
static bool built_in;
static int format;
static const char *loci, *segments, *functionalities;

static const Option OPTIONS[] = {
    OPTION_GERMLINE(&germline_paths),
    {"built-in", .flag = &built_in, .help = "write the built-in human set, and read nothing"},
    {"format", 'f', "table|fasta|ungapped|aux", "table",
     "a table, gapped FASTA (Change-O), FASTA without gaps or J anchors (both IgBLAST)",
     .choice = &format},
    {"locus", 'l', "LIST", .text = &loci, .help = "keep these loci, such as IGK,IGL"},
    {"segment", 's', "LIST", .text = &segments, .help = "keep these of V,D,J,C"},
    {"functionality", 0, "LIST", .text = &functionalities,
     .help = "keep these of F,ORF,P, and alleles that state none"},
    {0}};

static const Program PROGRAM = {"germset", "[FILE...]", "Check, number and convert a germline set.",
                                OPTIONS};

static bool is_listed(const char *list, Str word)
{
    for (Str rest = str_of(list), part; str_next(&rest, ',', &part);)
        if (str_equal_nocase(str_trim(part), word))
            return true;
    return false;
}

static void check_list(const char *option, const char *list, const char *allowed)
{
    for (Str rest = str_of(list ? list : ""), part; str_next(&rest, ',', &part);)
        if (!is_listed(allowed, str_trim(part)))
            fail_usage("--%s takes some of %s, not '" STR_FORMAT "'", option, allowed,
                       STR_ARGS(part));
}

static bool is_wanted(const Allele *allele)
{
    return (!loci || is_listed(loci, str_of(locus_name(allele->locus)))) &&
           (!segments || is_listed(segments, (Str){&allele->segment, 1})) &&
           (!functionalities || allele->functionality == FUNCTION_UNSTATED ||
            is_listed(functionalities, str_of(functionality_name(allele->functionality))));
}

static const char *const COLUMNS[] = {"allele",        "gene",     "locus", "segment",
                                      "functionality", "anchor",   "frame", "aliases",
                                      "asc_allele",    "sequence", NULL};

static void write_row(const Allele *allele, Buf *out)
{
    cell_str(out, allele->name);
    cell_str(out, allele->gene);
    cell_text(out, locus_name(allele->locus));
    cell_str(out, (Str){&allele->segment, 1});
    cell_text(out, functionality_name(allele->functionality));
    if (allele->anchor != NO_ANCHOR)
        buf_integer(out, allele->anchor + 1);
    end_cell(out);
    if (allele->segment == 'V' || allele->anchor != NO_ANCHOR)
        buf_integer(out, allele->frame + 1);
    end_cell(out);
    for (size_t i = 0; i < allele->n_aliases; i++)
        buf_printf(out, "%s%s", i ? "," : "", allele->aliases[i].at);
    end_cell(out);
    cell_str(out, allele->asc_name);
    cell_str(out, allele->gapped);
    end_row(out);
}

/* IgBLAST's auxiliary file: the first codon, the chain, the CDR3's last base (all 0-based), and
 * the bases after the last whole codon. */
static void write_aux(const Allele *allele, Buf *out)
{
    if (allele->segment == 'J' && allele->anchor != NO_ANCHOR)
        buf_printf(out, "%s\t%d\tJ%c\t%d\t%d\n", allele->name.at, allele->frame,
                   locus_name(allele->locus)[2], allele->anchor - 1,
                   ((int)allele->bases.len - allele->frame) % 3);
}

static void write_allele(const Allele *allele, Buf *out)
{
    if (format == FORMAT_TABLE)
        write_row(allele, out);
    else if (format == FORMAT_AUX)
        write_aux(allele, out);
    else
        buf_printf(out, ">%s\n%s\n", allele->name.at,
                   format == FORMAT_FASTA ? allele->gapped.at : allele->bases.at);
}

/* The alleles on stdin, or NULL if it is a terminal or empty. */
static Germline *read_stdin(void)
{
    if (isatty(STDIN_FILENO))
        return NULL;
    Buf bytes = source_read_all("-", MAX_GERMLINE_BYTES);
    Germline *set = bytes.len ? germline_from_memory("stdin", buf_view(&bytes), "") : NULL;
    buf_free(&bytes);
    return set;
}

/* Input gives just its own alleles; -g gives the set as every other filter would use it. */
static Germline *load(TextList operands)
{
    if ((operands.len > 0) + (germline_paths.len > 0) + built_in > 1)
        fail_usage("give only one of files, -g and --built-in");
    if (operands.len)
        return germline_read(operands);
    Germline *set = germline_paths.len || built_in ? NULL : read_stdin();
    return set ? set : germline_load(germline_paths, "VDJ");
}

int main(int argc, char **argv)
{
    TextList operands = options_parse(&PROGRAM, argc, argv);
    check_list("locus", loci, "IGH,IGK,IGL,TRA,TRB,TRD,TRG");
    check_list("segment", segments, "V,D,J,C");
    check_list("functionality", functionalities, "F,ORF,P");
    Germline *set = load(operands);

    Output *output = output_open();
    Buf *out = output_text(output);
    if (format == FORMAT_TABLE) {
        cells_named(out, COLUMNS);
        end_row(out);
    }
    AlleleList alleles = germline_alleles(set);
    size_t written = 0;
    for (size_t i = 0; i < alleles.len; i++) {
        const Allele *allele = alleles.at[i];
        if (!is_wanted(allele))
            continue;
        if (allele->anchor == NO_ANCHOR && strchr("VJ", allele->segment))
            tally(allele->segment == 'V' ? "no anchor, as the V allele stops short of codon 104"
                                         : "no anchor, as the J allele lacks the [WF]GxG motif");
        write_allele(allele, out);
        output_drain(output);
        written++;
    }
    output_close(output);
    notice("%zu of %zu alleles from %s", written, alleles.len, germline_origin(set));
    germline_free(set);
    return 0;
}
