#include "genotype/genotype.h"
#include "io/table/writers.h"

enum { READS_UNMUTATED, READS_ALL };
enum { FORMAT_TABLE, FORMAT_FASTA, FORMAT_JSON };
enum { GENOTYPES_AT_ONCE = 8 };

/* Peres et al. 2023 allow a mutation after this column, where the V gene may be trimmed. */
enum { UNMUTATED_TO = 316 };

static TextList germline_paths;
static const char *by, *thresholds_path;
static int method, reads, format;
static GenotypeRules rules;
static ReadRules filters;

static const Option OPTIONS[] = {
    OPTION_GERMLINE(&germline_paths),
    OPTION_BY(&by),
    {"method", 0, "threshold|fraction|bayes", "threshold",
     "allele thresholds, or one of TIgGER's two methods", .choice = &method},
    {"thresholds", 0, "TABLE", NULL, "each allele's least frequency", .text = &thresholds_path},
    {"threshold", 0, "SHARE", "1e-4", "the least frequency of an allele that TABLE lacks", 0, 1,
     .real = &rules.threshold},
    {"published", 0, NULL, NULL, "judge by the calls and thresholds alone, as PIgLET does",
     .flag = &rules.published},
    {"fraction", 0, "SHARE", "0.875", "share of a gene's reads that --method fraction explains",
     0.01, 1, .real = &rules.fraction},
    {"gene-cutoff", 0, "SHARE", "1e-4", "least share of the reads for a gene in --method fraction",
     0, 1, .real = &rules.gene_cutoff},
    {"reads", 0, "unmutated|all", NULL,
     "reads to use (default: all; for TIgGER's methods unmutated)", .choice = &reads},
    {"unmutated-to", 0, "COLUMN", NULL,
     "use reads unmutated up to this IMGT column (default: 316; for TIgGER's methods the V's end)",
     1, V_COLUMNS, .integer = &filters.unmutated_to},
    {"complete", 0, NULL, NULL, "use reads that cover the V gene's start",
     .flag = &filters.complete},
    {"reach", 0, "COLUMN", NULL, "use reads that reach this IMGT column, such as 312", 1, V_COLUMNS,
     .integer = &filters.reach},
    {"least-mutated", 0, NULL, NULL, "use each clone's least mutated read",
     .flag = &filters.least_mutated},
    OPTION_FROM(&filters.from),
    {"segment", 's', "V,D,J", "V,D,J", "segments to genotype", .subset = &rules.segments},
    {"min-reads", 0, "N", "20", "fewest usable reads of a locus for any verdict", 1, 1e12,
     .integer = &rules.min_reads},
    {"format", 'f', "table|fasta|json", "table",
     "the table, a personal reference, or AIRR GenotypeSet", .choice = &format},
    {0}};

static const Program PROGRAM = {"genocall", "[FILE...]",
                                "Infer each subject's V, D and J alleles from annotated reads.",
                                OPTIONS};

static void refuse_unless(GenotypeMethod owner, const char *owner_name, const char *option)
{
    if (rules.method != owner && option_given(option))
        fail_usage("--%s is for --method %s", option, owner_name);
}

static void check_options(void)
{
    rules.method = (GenotypeMethod)method;
    refuse_unless(METHOD_THRESHOLD, "threshold", "thresholds");
    refuse_unless(METHOD_THRESHOLD, "threshold", "threshold");
    refuse_unless(METHOD_FRACTION, "fraction", "fraction");
    refuse_unless(METHOD_FRACTION, "fraction", "gene-cutoff");
    if (reads == READS_ALL && filters.unmutated_to)
        fail_usage("--unmutated-to contradicts --reads all; give one");
}

static void choose_reads(Table *table)
{
    bool tigger = rules.method != METHOD_THRESHOLD;
    bool unmutated = option_given("reads") ? reads == READS_UNMUTATED : tigger;
    if (tigger && !option_given("reads") && table_find(table, "sequence_alignment") == NO_COLUMN) {
        notice("the table has no sequence_alignment, so mutated reads count too");
        unmutated = false;
    }
    if (unmutated && !filters.unmutated_to)
        filters.unmutated_to = tigger ? V_COLUMNS : UNMUTATED_TO;
    filters.calls_only = tigger || rules.published;
}

static void write_rows(void *genotypes, size_t first, size_t end, Buf *out)
{
    for (size_t i = first; i < end; i++)
        genotype_rows((const Genotype *)genotypes + i, rules.method, out);
}

static void write_genotypes(Genotype *genotypes, size_t count, const Table *table,
                            const GroupColumns *groups, const Germline *germline)
{
    if (format == FORMAT_FASTA && count > 1)
        fail("FASTA holds one genotype, and there are %zu groups; run each by itself", count);
    Output *output = output_open();
    Buf *out = output_text(output);
    if (format == FORMAT_JSON)
        genotypes_json(genotypes, count, germline_origin(germline), out);
    if (format == FORMAT_FASTA && count)
        genotype_fasta(genotypes, out);
    if (format == FORMAT_TABLE) {
        groups_header(groups, table, out);
        genotype_header(rules.method, out);
        write_items(output, count, GENOTYPES_AT_ONCE, write_rows, genotypes);
    }
    output_close(output);
}

int main(int argc, char **argv)
{
    TextList files = options_parse(&PROGRAM, argc, argv);
    check_options();
    if (thresholds_path)
        rules.thresholds = thresholds_read(thresholds_path);
    Germline *germline =
        germline_load(germline_paths, rules.segments == 1U << SEGMENT_V ? "V" : "VDJ");
    Panel *panel = panel_new(germline);
    Table *table = table_open(files);
    GroupColumns groups = groups_within_subjects(table, by);
    choose_reads(table);

    Repertoire *repertoire = repertoire_read(table, &groups, panel, &filters);
    Genotype *genotypes = genotypes_call(repertoire, &rules);
    write_genotypes(genotypes, repertoire->groups.len, table, &groups, germline);

    genotypes_free(genotypes, repertoire->groups.len);
    repertoire_free(repertoire);
    table_close(table);
    panel_free(panel);
    germline_free(germline);
    thresholds_free(&rules.thresholds);
    return 0;
}
