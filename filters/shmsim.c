#include "germline/row_locus.h"
#include "selection/baseline/trials.h"
#include "selection/simulate.h"
#include "seq/gapped.h"

enum { COPIES_FOR_CHANGES = 100000 };

static CopyPlan plan = {.copies = 1};
static TextList alleles, germline_paths;

static const Option OPTIONS[] = {
    {"mutations", 'n', "N", "15", "mutations added to each copy", 0, MAX_MUTATIONS,
     .integer = &plan.mutations},
    {"copies", 'c', "N", NULL, "copies of each sequence (default: 1, or 100000 with --changes)", 1,
     1e9, .integer = &plan.copies},
    {"cdr", 0, "SIGMA", "0", "selection strength in the CDRs", -20, 20, .real = &plan.sigma_cdr},
    {"fwr", 0, "SIGMA", "0", "selection strength in the framework", -20, 20,
     .real = &plan.sigma_fwr},
    {"model", 'm', "MODEL",
     .help = "a built-in model or a file (default: HKL_S5F for IGK and IGL, else HH_S5F)",
     .text = &plan.model},
    {"allele", 'a', "NAME",
     .help = "start from this V allele or gene, not from input; may be repeated", .list = &alleles},
    OPTION_GERMLINE(&germline_paths),
    {"changes", .help = "write the chance of each amino acid at each codon", .flag = &plan.changes},
    OPTION_SEED(&plan.seed),
    {0}};

static const Program PROGRAM = {"shmsim", "[FILE...]",
                                "Simulate somatic hypermutation under selection.", OPTIONS};

static const char *const COPIES[] = {"locus", COPY_COLUMNS, NULL};
static const char *const CHANGES[] = {"locus", CHANGE_COLUMNS, NULL};

typedef struct {
    Table *table;
    int name, sequence, masked_germline, germline;
    LocusColumns locus;
    FrameColumns frame;
    VEC(int) kept;
    Buf cells;
    bool any_usable;
    const char *problem;
} Reader;

/* Mutations may have changed the conserved codons that show the numbering; a germline has them. */
static const char *problem_with(Str sequence, Str germline)
{
    if (sequence.len > MAX_ALIGNED_COLUMNS)
        return "the sequence has over 3000 columns";
    if (!imgt_gapped(sequence) && !(same_gaps(sequence, germline) && imgt_gapped(germline)))
        return "the sequence is not IMGT-gapped; pipe germlines through germset, and reads through "
               "vdjalign";
    return NULL;
}

static bool next_row(void *context, Founder *founder)
{
    Reader *reader = context;
    const Row *row = table_next(reader->table);
    if (!row)
        return false;
    Str sequence = row_text(row, reader->sequence), name = row_text(row, reader->name);
    Str germline = row_text(row, reader->masked_germline);
    Str stated = row_text(row, reader->locus.locus);
    Locus locus = row_locus(row, reader->locus);
    locus = locus == LOCUS_ANY ? locus_of(name) : locus;
    germline = germline.len ? germline : row_text(row, reader->germline);
    reader->cells.len = 0;
    for (size_t i = 0; i < reader->kept.len; i++)
        cell_str(&reader->cells, row_text(row, reader->kept.at[i]));
    cell_str(&reader->cells, stated.len ? stated : str_of(locus_name(locus)));
    const char *problem = problem_with(sequence, germline);
    if (problem) {
        tally(problem);
        reader->problem = problem;
        sequence.len = 0;
    }
    reader->any_usable |= !problem;
    *founder = (Founder){sequence,
                         germline.len ? germline : sequence,
                         name,
                         buf_view(&reader->cells),
                         row_junction_length(row, reader->frame),
                         locus,
                         row_is_frameshifted(row, reader->frame)};
    return true;
}

/* Not what is written anew, nor what the mutations would make untrue. */
static bool is_kept(Str name)
{
    for (const char *const *written = plan.changes ? CHANGES : COPIES; *written; written++)
        if (str_is(name, *written))
            return false;
    return !is_sequence_text(name) && !str_starts_with(name, "mu_") && !str_is(name, "junction") &&
           !str_is(name, "junction_aa") && !str_is(name, "cdr3") && !str_is(name, "cdr3_aa");
}

static Reader open_reader(Table *table, Buf *header)
{
    Reader reader = {table,
                     table_require(table, "sequence_id|allele", "name each sequence"),
                     table_require(table, "sequence_alignment|sequence|germline_alignment",
                                   "give IMGT-gapped sequences, or use --allele"),
                     table_find(table, "germline_alignment_d_mask"),
                     table_find(table, "germline_alignment"),
                     find_locus_columns(table),
                     find_frame_columns(table)};
    for (int column = 0; !plan.changes && column < (int)table_width(table); column++) {
        if (is_kept(table_name(table, column))) {
            vec_push(&reader.kept, table_find(table, table_name(table, column).at));
            cell_str(header, table_name(table, column));
        }
    }
    cells_named(header, plan.changes ? CHANGES : COPIES);
    end_row(header);
    return reader;
}

static Buf table_of_alleles(void)
{
    Germline *set = germline_load(germline_paths, "V");
    Buf text = {0};
    buf_text(&text, "sequence_id\tv_call\tlocus\tsequence\n");
    for (size_t i = 0; i < alleles.len; i++) {
        const Allele *allele = germline_find_call(set, str_of(alleles.at[i]));
        if (!allele || allele->segment != 'V')
            fail("the germline set has no V allele %s; germset lists those it has", alleles.at[i]);
        buf_printf(&text, "%s\t%s\t%s\t%s\n", allele->name.at, allele->name.at,
                   locus_name(allele->locus), allele->gapped.at);
    }
    germline_free(set);
    return text;
}

int main(int argc, char **argv)
{
    TextList files = options_parse(&PROGRAM, argc, argv);
    if (alleles.len ? files.len > 0 : germline_paths.len > 0)
        fail_usage("give either input files, or --allele with an optional -g");
    if (plan.changes && !option_given("copies"))
        plan.copies = COPIES_FOR_CHANGES;
    Buf chosen = alleles.len ? table_of_alleles() : (Buf){0};
    Table *table =
        alleles.len ? table_from_memory("--allele", buf_view(&chosen)) : table_open(files);

    Output *output = output_open();
    Reader reader = open_reader(table, output_text(output));
    plan.chained = alleles.len == 0;
    plan.next = next_row;
    plan.context = &reader;
    simulate_copies(&plan, output);
    if (reader.problem && !reader.any_usable)
        fail_at(table_file(table), 0, "no row can be mutated: %s", reader.problem);
    output_close(output);

    vec_free(&reader.kept);
    buf_free(&reader.cells);
    table_close(table);
    buf_free(&chosen);
    return 0;
}
