#include "figure/figure.h"
#include "io/stream/output.h"

enum { FORMAT_SVG, FORMAT_PDF, FORMAT_PNG, FORMAT_GNUPLOT };
static const char *const SUFFIXES[] = {"svg", "pdf", "png", "gp"};

static int format;
static FigureOptions figure;

static const Option OPTIONS[] = {
    {"format", 'f', "svg|pdf|png|gnuplot", .choice = &format,
     .help = "a picture, or its script (default: by the suffix of -o, else svg)"},
    OPTION_BY(&figure.by),
    {"title", 0, "TEXT", .text = &figure.title, .help = "a line above the figure"},
    {"top", 0, "N", NULL, "draw only the N most used genes or largest trees, or the first N groups",
     1, 1e9, .integer = &figure.top},
    {"published", 0, .flag = &figure.published,
     .help = "density, interval: BASELINe's estimate, not the pooled one"},
    {"weights", 0, .flag = &figure.weights, .help = "logo: draw the numbers as they are, not bits"},
    {"colour", 0, "COL", .text = &figure.colour,
     .help = "the column that gives the colours, in the kinds marked *"},
    {"unit", 0, "WORD", "reads", "usage: what was counted, for the scale's name",
     .text = &figure.unit},
    {0}};

static const Program PROGRAM = {
    "repplot", "KIND [FILE...]",
    "Draw a figure from a filter's output. KIND and its source:\n"
    "  density     pdfconv --grid    interval*   pdfconv\n"
    "  position    selsites          tree*       clonetree\n"
    "  diversity*  clonediversity    abundance*  clonediversity --abundance\n"
    "  overlap     cloneoverlap      clones      clonediversity --abundance\n"
    "  isotype*    vdjalign          mutation    vdjalign\n"
    "  length*     vdjalign          distance    clonecall\n"
    "  usage       geneusage         dposition   dmerge, drefine\n"
    "  genotype    genocall          threshold   genocall\n"
    "  haplotype   haplocall         dendrogram  ascname\n"
    "  mutability  shmpredict        logo        shmmotif\n"
    "  map*        tsnemap",
    OPTIONS};

static int format_of(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    if (!dot || strchr(dot, '/'))
        return FORMAT_SVG;
    for (int i = 0; i < (int)COUNT_OF(SUFFIXES); i++)
        if (str_equal_nocase(str_of(dot + 1), str_of(SUFFIXES[i])))
            return i;
    fail_usage("cannot draw a %s file; end the name with .svg, .pdf or .png, or give -f", dot);
}

int main(int argc, char **argv)
{
    TextList operands = options_parse(&PROGRAM, argc, argv);
    const FigureKind *kind = figure_kind(operands.at[0]);
    if (!option_given("format"))
        format = format_of(option_output_path());
    figure.format = SUFFIXES[format == FORMAT_GNUPLOT ? FORMAT_SVG : format];

    Table *table = table_open(operands_after(operands, 1));
    Buf script = {0};
    figure_script(kind, table, figure, &script);
    table_close(table);

    Output *output = output_open();
    if (format == FORMAT_GNUPLOT)
        buf_str(output_text(output), buf_view(&script));
    else
        figure_render(buf_view(&script), output_text(output));
    output_close(output);
    buf_free(&script);
    return 0;
}
