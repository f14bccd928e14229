#include "genotype/asc/asc.h"
#include "genotype/asc/table.h"
#include "germline/germline.h"
#include "io/stream/output.h"
#include "io/table/table.h"
#include "seq/allele.h"

#define SEGMENTS "VDJ"

static AscSettings settings;
static int amplicon_kind, distance, format, segment;
static int64_t trim, mask;
static bool filter;
static const char *primers_path, *functionality_path, *earlier_path;

static const Option OPTIONS[] = {
    {"amplicon", 0, "S1|S2|S3", "S1", "the library: full length, FR1 primers or FR3 only",
     .choice = &amplicon_kind},
    {"primers", 0, "FILE", .text = &primers_path, .help = "mask through these 5' primers instead"},
    {"mask", 0, "COLUMN", NULL, "mask through this column where no primer fits", 0, 1000,
     .integer = &mask},
    {"trim", 0, "COLUMN", "318", "the last column that clustering sees; 0 for all", 0, 1000,
     .integer = &trim},
    {"family-cut", 0, "SHARE", "0.25", "the widest family", 0, 1, .real = &settings.family_cut},
    {"cluster-cut", 0, "SHARE", "0.05", "the widest cluster", 0, 1, .real = &settings.cluster_cut},
    {"distance", 0, "columns|levenshtein", "columns", "how V alleles are compared",
     .choice = &distance},
    {"segment", 's', "V|D|J", "V", "the alleles to name", .choice = &segment},
    {"filter", .flag = &filter, .help = "keep only functional, full-length, localised alleles"},
    {"functionality", 0, "TABLE", .text = &functionality_path,
     .help = "F, ORF or P for each allele; implies --filter"},
    {"extend", 0, "TABLE", .text = &earlier_path, .help = "an earlier table, whose names all stay"},
    {"input-order", .flag = &settings.input_order, .help = "do not sort the alleles by name"},
    {"format", 'f', ASC_FORMATS, "table", "what to write", .choice = &format},
    {0},
};

static const Program PROGRAM = {"ascname", "[FILE...]",
                                "Cluster germline alleles by similarity and name them.", OPTIONS};

static Arena arena;
static AscSet sets[N_LOCI];

static Amplicon choose_amplicon(void)
{
    Amplicon amplicon = amplicon_of((AmpliconKind)amplicon_kind);
    if (option_given("mask"))
        amplicon.masked_through = (size_t)mask;
    if (!primers_path)
        return amplicon;
    Table *table = table_open_path(primers_path);
    int column = table_require(table, "primer|sequence", "give the primers as FASTA");
    VEC(Str) primers = {0};
    for (const Row *row; (row = table_next(table));)
        if (row_text(row, column).len)
            vec_push(&primers, str_keep(&arena, str_trim(row_text(row, column))));
    table_close(table);
    if (primers.len == 0)
        fail_at(primers_path, 0, "holds no primer");
    amplicon.n_primers = primers.len;
    amplicon.primers = memcpy(arena_alloc(&arena, primers.len, sizeof(Str)), primers.at,
                              primers.len * sizeof(Str));
    vec_free(&primers);
    return amplicon;
}

static Str masked(const Allele *allele, const Amplicon *amplicon, size_t *unprimed)
{
    char *letters = arena_alloc(&arena, allele->gapped.len, 1);
    memcpy(letters, allele->gapped.at, allele->gapped.len);
    *unprimed += !amplicon_mask(amplicon, letters, allele->gapped.len);
    return (Str){letters, allele->gapped.len};
}

/* New alleles go to their locus; those of the earlier table give it any sequence that it lacks. */
static void add_alleles(const Germline *germline, AscTable *earlier)
{
    Amplicon amplicon = choose_amplicon();
    Dict nonfunctional = functionality_path ? nonfunctional_read(functionality_path) : (Dict){0};
    AlleleList alleles = germline_alleles(germline);
    size_t unprimed = 0, stated = 0;
    for (size_t i = 0; i < alleles.len; i++) {
        const Allele *allele = alleles.at[i];
        const char *reason = filter ? asc_screen(allele, &nonfunctional, settings.trim) : NULL;
        uint32_t old = dict_find(&earlier->names, allele->name);
        stated += allele->functionality != FUNCTION_UNSTATED;
        if (allele->segment != SEGMENTS[segment]) {
            tally("of another segment than --segment");
        } else if (old < earlier->alleles.len) {
            Str now = masked(allele, &amplicon, &unprimed),
                *then = &earlier->alleles.at[old].sequence;
            if (then->len == 0)
                *then = now;
            else if (!str_equal(*then, now))
                notice("%s has another sequence in %s, which stays", allele->name.at, earlier_path);
        } else if (reason) {
            tally(reason);
        } else {
            vec_push(&sets[allele->locus].alleles,
                     (AscAllele){allele->name, masked(allele, &amplicon, &unprimed)});
        }
    }
    if (unprimed)
        notice("no primer fits %zu alleles; they are masked through column %zu (see --mask)",
               unprimed, amplicon.masked_through);
    if (filter && alleles.len && !stated && !functionality_path)
        notice("the input does not say which alleles are functional; see --functionality");
    dict_free(&nonfunctional);
}

static void add_earlier(const AscTable *earlier)
{
    for (size_t i = 0; i < earlier->alleles.len; i++) {
        Str name = earlier->alleles.at[i].asc_name;
        AscNumbers numbers;
        if (!asc_numbers(name, &numbers) || allele_segment(name) != SEGMENTS[segment])
            fail_at(earlier_path, 0, "%s is not the ASC name of a %c allele; check --segment",
                    name.at, SEGMENTS[segment]);
        vec_push(&sets[locus_of(name)].alleles, earlier->alleles.at[i]);
    }
}

int main(int argc, char **argv)
{
    TextList paths = options_parse(&PROGRAM, argc, argv);
    if (settings.cluster_cut > settings.family_cut)
        fail_usage("--cluster-cut must not exceed --family-cut");
    Germline *germline = germline_read(paths);
    if (germline_alleles(germline).len &&
        !germline_select(germline, SEGMENTS[segment], LOCUS_ANY).len)
        fail("the input has no %c allele; choose others with --segment", SEGMENTS[segment]);
    filter |= functionality_path != NULL;
    settings.trim = trim ? (size_t)trim : SIZE_MAX;
    /* D and J alleles have no common columns. */
    settings.distance = SEGMENTS[segment] == 'V' ? (AscDistance)distance : ASC_LEVENSHTEIN;
    AscTable earlier = earlier_path ? asc_table_read(earlier_path) : (AscTable){0};
    add_alleles(germline, &earlier);
    add_earlier(&earlier);

    Output *output = output_open();
    asc_write_header((AscFormat)format, output_text(output));
    for (Locus locus = 0; locus < N_LOCI; locus++) {
        AscSet *set = &sets[locus];
        memcpy(set->prefix, locus_name(locus), 3);
        set->prefix[3] = SEGMENTS[segment];
        if (set->alleles.len) {
            asc_name_set(set, &settings);
            asc_write_set((AscFormat)format, set, output_text(output));
        }
        asc_set_free(set);
    }
    output_close(output);
    asc_table_free(&earlier);
    germline_free(germline);
    arena_free(&arena);
    return 0;
}
