#include "figure/book/book.h"
#include "io/stream/output.h"

static BookSources sources;

static const Option OPTIONS[] = {
    OPTION_BY(&sources.by),
    {"asc", 0, "TABLE", .text = &sources.asc,
     .help = "the alleles' clusters, from ascname (default: their genes)"},
    {"haplotypes", 0, "TABLE", .list = &sources.haplotypes,
     .help = "from haplocall; may be repeated"},
    {"novel", 0, "TABLE", .text = &sources.novel,
     .help = "the novel alleles, from novelcall (default: known by their names)"},
    {"table", 0, "TABLE", .list = &sources.tables, .help = "a table to show; may be repeated"},
    {"figure", 0, "FILE", .list = &sources.figures,
     .help = "an SVG or PNG figure to show; may be repeated"},
    {"title", 0, "TEXT", "Reference book", "the page's title", .text = &sources.title},
    {0}};

static const Program PROGRAM = {
    "repbook", "[FILE...]",
    "Write a study's checks, results and genotypes as one interactive HTML page.", OPTIONS};

int main(int argc, char **argv)
{
    sources.genotypes = options_parse(&PROGRAM, argc, argv);
    Output *output = output_open();
    book_page(&sources, output_text(output));
    output_close(output);
    return 0;
}
