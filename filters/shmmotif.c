#include "shm/explain/scored_sites.h"

static const char *by, *within, *value_column;
static TextList comparisons;
static bool logo, independent;
static int strand = -1;
static MotifRecipe recipe;

static const Option OPTIONS[] = {
    OPTION_BY(&by),
    {"within", 0, "CONTEXT[,CONTEXT]", .help = "take the sites of each context apart, as WRC,GYW",
     .text = &within},
    {"window", 'w', "N", "5", "bases in a seqlet, before its flanks", 2, MAX_MOTIF_WINDOW,
     .integer = &recipe.window},
    {"min-seqlets", 0, "N", "10", "the fewest seqlets in a motif", 1, 1e9,
     .integer = &recipe.min_seqlets},
    {"similarity", 0, "X", "0.7", "the least cosine between a seqlet and its motif", 0.1, 0.99,
     .real = &recipe.similarity},
    {"logo", 0, .help = "write one weight matrix of each group's k-mers", .flag = &logo},
    {"compare", 0, "CONTEXT,CONTEXT...",
     .help = "test that each context is higher than the later ones; may be repeated",
     .list = &comparisons},
    {"value", 0, "COL", .help = "what to compare (default: observed frequency, else mutability)",
     .text = &value_column},
    {"independent", 0, .help = "count every row in a test, even alleles' copies of one site",
     .flag = &independent},
    {"strand", 0, "both|top|bottom",
     .help = "where contexts are sought (default: both to compare, else top)", .choice = &strand},
    {0}};

static const Program PROGRAM = {"shmmotif", "[FILE...]",
                                "Find recurring motifs in attributions, or test between contexts.",
                                OPTIONS};

enum { MAX_LISTED_CONTEXTS = 64 };

static ContextChoice parse_contexts(const char *option, const char *list)
{
    ContextChoice choice = {.strand = strand < 0 ? STRAND_TOP : (Strand)strand};
    TextList names = option_names(option, list);
    for (size_t i = 0; i < names.len; i++) {
        ShmContext context;
        const char *fault = context_parse(str_of(names.at[i]), &context);
        if (fault)
            fail_usage("cannot read the context '%s': %s", names.at[i], fault);
        if (choice.list.len == MAX_LISTED_CONTEXTS)
            fail_usage("a list may have %d contexts", MAX_LISTED_CONTEXTS);
        vec_push(&choice.list, context);
    }
    return choice;
}

static ContextChoice parse_pairs(void)
{
    ContextChoice pairs = {.strand = strand < 0 ? STRAND_BOTH : (Strand)strand};
    for (size_t i = 0; i < comparisons.len; i++) {
        ContextChoice ranked = parse_contexts("compare", comparisons.at[i]);
        if (ranked.list.len < 2)
            fail_usage("--compare takes two or more contexts, the highest first, as WAT,WAV");
        for (size_t higher = 0; higher < ranked.list.len; higher++) {
            for (size_t lower = higher + 1; lower < ranked.list.len; lower++) {
                vec_push(&pairs.list, ranked.list.at[higher]);
                vec_push(&pairs.list, ranked.list.at[lower]);
            }
        }
        vec_free(&ranked.list);
    }
    return pairs;
}

static SiteReading check_options(void)
{
    if (comparisons.len && (logo || within))
        fail_usage("--compare goes with neither --logo nor --within");
    if ((value_column || independent) && !comparisons.len)
        fail_usage("--value and --independent are for --compare");
    if (strand >= 0 && !comparisons.len && !within)
        fail_usage("--strand is for --compare or --within");
    TextList groups = option_names("by", by);
    for (size_t i = 0; i < groups.len && !comparisons.len; i++) {
        Str name = str_of(groups.at[i]);
        if (is_matrix_column(name) || (within && str_equal_nocase(name, STR("context"))))
            fail_usage("the result has its own column %s; rename the one given to -b", name.at);
    }
    if (!logo && !comparisons.len)
        return READ_ATTRIBUTIONS;
    if (option_given("window") || option_given("min-seqlets") || option_given("similarity"))
        fail_usage("--window, --min-seqlets and --similarity are for motifs in attributions");
    return logo ? READ_KMERS : READ_VALUES;
}

int main(int argc, char **argv)
{
    TextList paths = options_parse(&PROGRAM, argc, argv);
    SiteReading reading = check_options();
    ContextChoice contexts = comparisons.len ? parse_pairs() : parse_contexts("within", within);
    Table *table = table_open(paths);
    ScoredSites sites = scored_sites_read(table, by, reading, value_column);
    for (size_t i = 0; sites.lists.len && i < contexts.list.len; i++)
        if (contexts.list.at[i].reach > sites.width / 2)
            fail_at(table_file(table), 0, "%s reaches past the %d-mers; give wider k-mers",
                    contexts.list.at[i].name, sites.width);

    Output *output = output_open();
    groups_header(&sites.by, table, output_text(output));
    if (comparisons.len)
        report_context_tests(&sites, &contexts, independent, output);
    else
        report_motifs(&sites, &contexts, logo ? NULL : &recipe, output);
    output_close(output);
    scored_sites_free(&sites);
    vec_free(&contexts.list);
    table_close(table);
    return 0;
}
