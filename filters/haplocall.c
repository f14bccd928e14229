#include "haplotype/phasing.h"
#include "io/cells.h"
#include "io/columns.h"
#include "io/output.h"
#include "io/row_counts.h"

static Phasing phasing;
static const char *by;
static TextList germline_paths;
static bool every_read;

static const Option OPTIONS[] = {
    {"anchor", 'a', "GENE", .text = &phasing.anchor_gene,
     .help = "a heterozygous J or D gene (default: the best of each locus)"},
    OPTION_BY(&by),
    OPTION_GERMLINE(&germline_paths),
    {"min-share", 0, "F", "0.2", "the least share of the anchor's rarer allele", 0.05, 0.5,
     .real = &phasing.least_share},
    {"error", 0, "F", "0.01", "how often a read names the wrong anchor allele", 1e-6, 0.1,
     .real = &phasing.settings.error},
    {"confidence", 0, "K", "3", "the log10 likelihood ratio that a deletion needs", 0.1, 1000,
     .real = &phasing.settings.confidence},
    {"every-read", .flag = &every_read, .help = "count every row, not each junction once"},
    {0},
};

static const Program PROGRAM = {"haplocall", "[FILE...]",
                                "Phase V and D alleles, and find deletions, by an anchor gene.",
                                OPTIONS};

static const char *const COLUMNS[] = {"gene",  "anchor_allele", "alleles",   "state", "counts",
                                      "reads", "confidence",    "ambiguous", NULL};

static int v_call, d_call, j_call, junction;
static DMarkers *markers;

static int64_t write_calls(const void *context, const Row *row, Buf *out)
{
    (void)context;
    cell_str(out, row_text(row, v_call));
    cell_str(out, row_text(row, d_call));
    cell_str(out, row_text(row, j_call));
    cell_integer(
        out, (int64_t)d_markers_rule_out(markers, row_text(row, d_call), row_text(row, junction)));
    return 1;
}

static Calls parse_calls(const RowCount *count)
{
    Calls calls = {.reads = count->rows};
    Str rest = count->cells, number;
    int64_t ruled_out = 0;
    str_next(&rest, '\t', &calls.v);
    str_next(&rest, '\t', &calls.d);
    str_next(&rest, '\t', &calls.j);
    if (str_next(&rest, '\t', &number) && parse_integer(number, &ruled_out))
        calls.ruled_out = (uint64_t)ruled_out;
    return calls;
}

static void write_haplotype(Str group, const Anchor *anchor, const Haplotype *haplotype, Buf *out)
{
    for (size_t i = 0; i < 2 * haplotype->genes.len; i++) {
        const Chromosome *chromosome = &haplotype->genes.at[i / 2].on[i % 2];
        buf_str(out, group);
        cell_str(out, haplotype->genes.at[i / 2].gene);
        cell_str(out, anchor->alleles[i % 2]);
        cell_str(out, chromosome->alleles);
        cell_text(out, gene_state_name(chromosome->state));
        cell_str(out, chromosome->counts);
        cell_integer(out, chromosome->reads);
        cell_digits(out, chromosome->confidence, 4);
        cell_bool(out, chromosome->ambiguous);
        end_row(out);
    }
}

static void phase_groups(const RowCount *counts, size_t len, Output *output)
{
    Calls *calls = xcalloc(len, sizeof *calls);
    phasing.markers = markers;
    phasing.write = write_haplotype;
    for (size_t first = 0, end = 0; first < len; first = end) {
        for (; end < len && str_equal(counts[end].group, counts[first].group); end++)
            calls[end - first] = parse_calls(&counts[end]);
        phasing_add(&phasing, counts[first].group, (CallsList){calls, end - first},
                    output_text(output));
        if (phasing.phased)
            output_drain(output);
    }
    free(calls);
    phasing_finish(&phasing);
}

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    GroupColumns groups = groups_find(table, by);
    v_call = table_require(table, "v_call_genotyped|v_call", ANNOTATE_FIRST);
    d_call = table_find(table, "d_call");
    j_call = d_call == NO_COLUMN ? table_require(table, "j_call", ANNOTATE_FIRST)
                                 : table_find(table, "j_call");
    junction = table_find_first(table, "junction|cdr3");
    Germline *germline = germline_load(germline_paths, "D");
    markers = junction != NO_COLUMN ? d_markers_new(germline) : NULL;

    RowCounting counting = {&groups, write_calls, .distinct = every_read ? NO_COLUMN : junction};
    RowCounts counts = row_counts_read(table, &counting);
    Output *output = output_open();
    groups_header(&groups, table, output_text(output));
    cells_named(output_text(output), COLUMNS);
    end_row(output_text(output));
    phase_groups(counts.counts.at, counts.counts.len, output);
    output_close(output);

    row_counts_free(&counts);
    if (markers)
        d_markers_free(markers);
    germline_free(germline);
    table_close(table);
    return 0;
}
