#include "genotype/haplotype/haplotype.h"
#include "io/table/columns.h"

static HaplotypeSettings settings;
static const char *by;
static TextList germline_paths;

static const Option OPTIONS[] = {
    {"anchor", 'a', "GENE", .text = &settings.anchor_gene,
     .help = "a heterozygous J or D gene (default: the best of each locus)"},
    OPTION_BY(&by),
    OPTION_GERMLINE(&germline_paths),
    {"min-share", 0, "SHARE", "0.2", "the least share of the anchor's rarer allele", 0.05, 0.5,
     .real = &settings.least_share},
    {"error", 0, "SHARE", "0.01", "how often the anchor allele is miscalled", 1e-6, 0.1,
     .real = &settings.error},
    {"confidence", 0, "X", "3", "the log10 likelihood ratio that a deletion needs", 0.1, 1000,
     .real = &settings.confidence},
    {"every-read", .flag = &settings.every_read, .help = "count every row, not each clone once"},
    {0},
};

static const Program PROGRAM = {"haplocall", "[FILE...]",
                                "Phase V and D alleles, and find deletions, by an anchor gene.",
                                OPTIONS};

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    settings.groups = groups_within_subjects(table, by);
    settings.v_call = table_require(table, "v_call_genotyped|v_call", ANNOTATE_FIRST);
    settings.d_call = table_find(table, "d_call");
    settings.j_call = settings.d_call == NO_COLUMN ? table_require(table, "j_call", ANNOTATE_FIRST)
                                                   : table_find(table, "j_call");
    settings.junction = table_find_first(table, "junction|cdr3");
    Germline *germline = germline_load(germline_paths, "D");
    haplotypes_write(table, &settings, germline);
    germline_free(germline);
    table_close(table);
    return 0;
}
