#include "genotype/usage/usage.h"
#include "germline/row_locus.h"
#include "io/stream/output.h"
#include "io/table/cells.h"
#include "io/table/row_counts.h"
#include "model/evidence.h"
#include "seq/allele.h"

enum { REPORT_USAGE, REPORT_COMBINATIONS, REPORT_TUKEY };

static int segment, level, ties, report;
static int64_t least_subjects;
static const char *by, *asc_path, *weight_name, *reference_path, *genotypes_path;

static const Option OPTIONS[] = {
    {"segment", 's', "V|D|J", "V", "the calls to count", .choice = &segment},
    {"level", 'l', USAGE_LEVELS, .choice = &level,
     .help = "the unit to count by (default: gene, or asc with --asc)"},
    OPTION_BY(&by),
    {"asc", 0, "TABLE", .text = &asc_path, .help = "the ASC names of the alleles called"},
    {"ties", 0, USAGE_TIES, "share", "for a read whose call names several units", .choice = &ties},
    {"weight", 0, "COL", .text = &weight_name, .help = "count each row this many times"},
    {"reference", 0, "TABLE", .text = &reference_path,
     .help = "a cohort's usage, against which to find over-usage"},
    {"genotypes", 0, "TABLE", .text = &genotypes_path,
     .help = "the groups' genotypes, from genocall with the same -b"},
    {"report", 0, "usage|combinations|tukey", "usage",
     "for each group, for each genotype, or between genotypes", .choice = &report},
    {"min-subjects", 0, "N", "4", "that a genotype needs to be compared", 2, 1e9,
     .integer = &least_subjects},
    {0},
};

static const Program PROGRAM = {"geneusage", "[FILE...]",
                                "Report V, D or J usage by allele, gene, cluster or family.",
                                OPTIONS};

static int call_column, weight_column;
static EvidenceColumns evidence_columns;
static LocusColumns locus_columns;

static int64_t write_call(const void *context, const Row *row, Buf *out)
{
    (void)context;
    const char *left_out = why_no_read(row, evidence_columns);
    if (left_out) {
        tally(left_out);
        return ROW_LEFT_OUT;
    }
    cell_text(out,
              locus_name(usage_locus(row_locus(row, locus_columns), row_text(row, call_column))));
    cell_str(out, row_text(row, call_column));
    int64_t weight = 1;
    if (row_integer(row, weight_column, &weight) && (weight < 0 || weight > UINT32_MAX))
        row_fail(row, "%s must be a count of reads", weight_name);
    return weight;
}

static void count_reads(Usage *usage, Table *table, const GroupColumns *groups)
{
    static const char *const CALLS[] = {"v_call_genotyped|v_call", "d_call", "j_call"};
    call_column = table_require(table, CALLS[segment],
                                "annotate the reads with vdjalign first, or check --segment");
    weight_column = weight_name ? table_require(table, weight_name, "check --weight") : NO_COLUMN;
    evidence_columns = find_evidence_columns(table);
    locus_columns = find_locus_columns(table);
    RowCounts counts = row_counts_read(table, &(RowCounting){groups, write_call});
    const char *reason = NULL;
    for (size_t i = 0; i < counts.counts.len; i++) {
        const RowCount *count = &counts.counts.at[i];
        Str locus = str_slice(count->cells, 0, str_find(count->cells, '\t'));
        Str call = str_slice(count->cells, locus.len + 1, count->cells.len - 1);
        reason = usage_add_reads(usage, count->group, locus, call, (double)count->weight);
        if (reason)
            tally_many(reason, (uint64_t)count->rows);
    }
    if (reason && usage->rows.len == 0)
        fail_too_few("no read is traceable: %s", reason);
    row_counts_free(&counts);
}

static void read_genotypes(Usage *usage)
{
    Table *table = table_open_path(genotypes_path);
    GroupColumns groups = groups_find(table, by);
    int allele = table_require(table, "allele", "give a table from genocall");
    int in_genotype = table_find(table, "in_genotype");
    Buf group = {0};
    bool matched = false;
    for (const Row *row; (row = table_next(table));) {
        bool carried = in_genotype == NO_COLUMN;
        row_bool(row, in_genotype, &carried);
        Str name = str_trim(row_text(row, allele));
        group.len = 0;
        groups_key(&groups, row, &group);
        if (carried && allele_segment(name) == "VDJ"[segment])
            matched |= usage_add_carried(usage, buf_view(&group), name);
    }
    if (!matched && usage->rows.len)
        fail_at(genotypes_path, 0, "has no %c genotype for any group of the reads; check --by",
                "VDJ"[segment]);
    buf_free(&group);
    table_close(table);
}

static void write_usage(const Usage *usage, Output *output)
{
    UsageReference reference =
        reference_path ? reference_read(reference_path, usage->level) : (UsageReference){0};
    Buf *out = output_text(output);
    cells_named(out, (const char *[]){"locus", usage_level_name(usage->level), "count", "frequency",
                                      genotypes_path ? "genotype" : NULL, NULL});
    if (reference_path)
        cells_named(out, (const char *[]){"reference_max", "over_usage", "over_used", NULL});
    end_row(out);
    for (size_t i = 0; i < usage->rows.len; i++) {
        const UsageRow *row = &usage->rows.at[i];
        buf_str(out, row->group);
        cell_str(out, row->locus);
        cell_str(out, row->unit);
        cell_digits(out, row->count, 10);
        cell_real(out, usage_frequency(usage, row));
        if (genotypes_path)
            cell_str(out, buf_view(&row->genotype));
        if (reference_path)
            cells_over_usage(out, &reference, row->unit, usage_frequency(usage, row));
        end_row(out);
        output_drain(output);
    }
    reference_free(&reference);
}

static void announce_decoys(const Usage *usage)
{
    size_t count = 0;
    for (size_t i = 0; i < usage->rows.len; i++) {
        Str unit = usage->rows.at[i].unit;
        count += memmem(unit.at, unit.len, DECOY_MARK, strlen(DECOY_MARK)) != NULL;
    }
    if (count)
        notice("%zu rows are decoys from dassign --decoys (" DECOY_MARK "), not real alleles",
               count);
}

int main(int argc, char **argv)
{
    TextList paths = options_parse(&PROGRAM, argc, argv);
    if (!option_given("level"))
        level = asc_path ? USAGE_ASC : USAGE_GENE;
    if (asc_path && level < USAGE_ASC_ALLELE)
        fail_usage("--asc goes with --level asc_allele, asc or asc_family");
    if (report != REPORT_USAGE && (!genotypes_path || !by || reference_path))
        fail_usage("this --report needs --genotypes and --by, and takes no --reference");
    AscTable asc = asc_path ? asc_table_read(asc_path) : (AscTable){0};
    Usage usage = {(UsageLevel)level, (UsageTies)ties, asc_path ? &asc : NULL};
    Table *table = table_open(paths);
    GroupColumns groups = groups_find(table, by);
    count_reads(&usage, table, &groups);
    if (genotypes_path)
        read_genotypes(&usage);
    usage_sort(&usage);
    announce_decoys(&usage);

    Output *output = output_open();
    if (report == REPORT_COMBINATIONS) {
        write_combinations(&usage, output_text(output));
    } else if (report == REPORT_TUKEY) {
        write_contrasts(&usage, (size_t)least_subjects, output_text(output));
    } else {
        groups_header(&groups, table, output_text(output));
        write_usage(&usage, output);
    }
    output_close(output);
    table_close(table);
    usage_free(&usage);
    asc_table_free(&asc);
    return 0;
}
