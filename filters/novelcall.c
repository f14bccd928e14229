#include "genotype/novel/novel.h"
#include "io/stream/output.h"
#include "io/table/cells.h"

static TextList germline_paths;
static const char *by;
static int64_t min_clones;
static ReadRules filters = {.needs_sequences = true};

static const Option OPTIONS[] = {OPTION_GERMLINE(&germline_paths),
                                 OPTION_BY(&by),
                                 {"min-clones", 0, "N", "4",
                                  "fewest unrelated clones for an allele", 3, 1e6,
                                  .integer = &min_clones},
                                 OPTION_FROM(&filters.from),
                                 {0}};

static const Program PROGRAM = {
    "novelcall", "[FILE...]",
    "Find V and J alleles that the germline set lacks, in annotated reads.", OPTIONS};

static const char *const COLUMNS[] = {
    "allele",    "parent",  "substitutions", "aa_substitutions", "reads", "unmutated", "clones",
    "junctions", "j_genes", "log10_odds",    "sequence",         "locus", "segment",   NULL};

static void write_allele(const NovelAllele *allele, Buf *out)
{
    cell_str(out, allele->name);
    cell_str(out, allele->parent);
    cell_str(out, allele->substitutions);
    cell_str(out, allele->aa_substitutions);
    cell_integer(out, llround(allele->reads));
    cell_integer(out, llround(allele->unmutated));
    cell_integer(out, llround(allele->clones));
    cell_integer(out, (int64_t)allele->junctions);
    cell_integer(out, (int64_t)allele->j_genes);
    cell_digits(out, allele->log10_odds, 4);
    cell_str(out, allele->sequence);
    cell_text(out, locus_name(allele->locus));
    cell_str(out, (Str){&SEGMENT_LETTERS[allele->segment], 1});
    end_row(out);
}

/* An empty table says that there is no novel allele, which a few reads cannot show. */
static void check_depth(const Novelties *found, size_t count)
{
    size_t shallow = 0;
    for (size_t i = 0; i < count; i++)
        shallow += !found[i].enough_reads;
    if (shallow && shallow == count)
        fail_too_few(
            "too few aligned reads to look for alleles; give at least %d, and better thousands",
            MIN_NOVEL_READS);
    if (shallow)
        warning("too_few_groups",
                "%zu of %zu groups have under %d aligned reads, and were not searched", shallow,
                count, MIN_NOVEL_READS);
}

int main(int argc, char **argv)
{
    TextList files = options_parse(&PROGRAM, argc, argv);
    Germline *germline = germline_load(germline_paths, "VJ");
    Panel *panel = panel_new(germline);
    Table *table = table_open(files);
    GroupColumns groups = groups_within_subjects(table, by);
    Repertoire *repertoire = repertoire_read(table, &groups, panel, &filters);
    size_t count = repertoire->groups.len;
    Novelties *found = novel_find(repertoire, (unsigned)min_clones);
    check_depth(found, count);

    Output *output = output_open();
    Buf *out = output_text(output);
    groups_header(&groups, table, out);
    cells_named(out, COLUMNS);
    end_row(out);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < found[i].alleles.len; j++) {
            buf_str(out, repertoire->groups.at[i].key);
            write_allele(&found[i].alleles.at[j], out);
        }
    output_close(output);

    novel_free(found, count);
    repertoire_free(repertoire);
    table_close(table);
    panel_free(panel);
    germline_free(germline);
    return 0;
}
