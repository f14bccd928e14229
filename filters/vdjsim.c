#include "simulate/simulate.h"

static TextList germline_paths;
static const char *genotype_path, *molecules_path;
static unsigned wanted_loci;
static SubjectPlan person;
static RepertoirePlan plan;
static LibraryPlan pairs;

#define SHARE(name, fallback, help, destination)                                                   \
    {                                                                                              \
        name, 0, "SHARE", fallback, help, 0, 1, .real = (destination)                              \
    }

static const Option OPTIONS[] = {
    {"reads", 'n', "N", "1000", "how many reads", 0, 2e9, .integer = &plan.reads},
    {"format", 'f', "airr|fasta|fastq", "airr", "a table with the truth, or the reads alone",
     .choice = &plan.format},
    OPTION_GERMLINE(&germline_paths),
    {"locus", 'l', LOCUS_LIST, .subset = &wanted_loci,
     .help = "the loci to simulate (default: the set's first, IGH if it has it)"},
    OPTION_SEED(&plan.seed),

    {"subject", 0, "N", NULL, "seed of the genotype (default: --seed)", 0, 1e15,
     .integer = &person.seed},
    {"genotype", 0, "FILE", .text = &genotype_path, .help = "write the genotype here"},
    SHARE("heterozygosity", "0.4", "genes with two different alleles", &person.heterozygosity),
    {"heterozygous", 0, "GENE", .list = &person.heterozygous,
     .help = "give this gene two different alleles; may be repeated"},
    SHARE("deletions", "0.03", "V and D genes that a chromosome lacks", &person.deletion),
    {"usage-range", 0, "X", NULL, "most used V gene over least used (default: as in people)", 1,
     1e6, .real = &person.usage_range},
    {"novel", 0, "N", "0", "undocumented V alleles in each locus", 0, 1000,
     .integer = &person.novel},
    {"novel-changes", 0, "N", "3", "most substitutions in one of them", 1, 20,
     .integer = &person.novel_changes},

    SHARE("out-of-frame", "0", "clones whose junction is out of frame", &plan.out_of_frame),
    SHARE("no-d", "0", "clones that join V straight to J", &plan.no_d),
    {"clone-size", 0, "X", "1", "mean reads in a clone", 1, 1e8, .real = &plan.clone_size},
    {"mutation", 0, "SHARE", "0", "mean share of bases substituted", 0, 0.5,
     .real = &plan.mutation},
    SHARE("shared", "0.6", "mutations that a whole clone has", &plan.shared),

    {"start", 0, "COLUMN", "1", "first IMGT column of every read", 1, 300,
     .integer = &plan.sequencing.start},
    SHARE("truncated", "0", "reads that lose 30 to 230 columns", &plan.sequencing.truncated),
    SHARE("indels", "0", "reads with 1 to 3 codons more or fewer", &plan.sequencing.indels),
    SHARE("slips", "0", "reads with a homopolymer one base off", &plan.sequencing.slips),
    SHARE("flanked", "0", "reads with bases before V and after J", &plan.sequencing.flanked),
    SHARE("reversed", "0", "reads on the minus strand", &plan.sequencing.reversed),
    SHARE("errors", "0", "bases misread", &plan.sequencing.errors),
    SHARE("ns", "0", "bases read as N", &plan.sequencing.ns),
    SHARE("chimeras", "0", "reads that start in another V gene", &plan.chimeras),
    {"quality", 0, "Q", NULL, "give qualities that fall to this, and errors that follow them", 2,
     37, .real = &pairs.last_quality},

    {"r1", 0, "FILE", .text = &pairs.paths[FILE_R1],
     .help = "take each read as a molecule, and write its raw pairs here"},
    {"r2", 0, "FILE", .text = &pairs.paths[FILE_R2], .help = "and their mates here"},
    {"index", 0, "FILE", .text = &pairs.paths[FILE_INDEX],
     .help = "put the UMIs in index reads, here"},
    {"r1-primers", 0, "FILE", .text = &pairs.primer_paths[FILE_R1],
     .help = "write the constant primers here"},
    {"r2-primers", 0, "FILE", .text = &pairs.primer_paths[FILE_R2],
     .help = "write the V primers or the switch oligo here"},
    {"molecules", 0, "FILE", .text = &molecules_path, .help = "make the pairs of these sequences"},
    {"library", 0, "multiplex|race", "multiplex", "V primers, or 5' RACE", .choice = &pairs.design},
    {"cycles", 0, "N", NULL, "bases in a mate (default: 250, or 300 for RACE)", 50, 1000,
     .integer = &pairs.cycles},
    {"umi", 0, "N", "12", "bases in a UMI", 0, 32, .integer = &pairs.umi_length},
    {"copies", 0, "X", "5", "mean pairs of a molecule", 1, 1000, .real = &pairs.copies},
    SHARE("pcr-errors", "0.0003", "bases miscopied in a pair", &pairs.pcr_errors),
    SHARE("foreign", "0", "molecules that are not an antibody's", &pairs.foreign),
    {0}};

static const Program PROGRAM = {"vdjsim", "", "Simulate a person's reads, with their truth.",
                                OPTIONS};

static size_t draw_loci(const Germline *set, Subject loci[N_LOCI])
{
    AlleleList v_alleles = germline_select(set, 'V', LOCUS_ANY);
    if (!wanted_loci)
        wanted_loci = 1U << (v_alleles.len ? v_alleles.at[0]->locus : LOCUS_IGH);

    for (size_t i = 0; i < person.heterozygous.len; i++) {
        const Allele *allele = germline_find_gene(set, str_of(person.heterozygous.at[i]));
        if (!allele || !(wanted_loci >> allele->locus & 1))
            fail_usage("--heterozygous: the loci simulated have no gene %s",
                       person.heterozygous.at[i]);
    }
    size_t count = 0;
    for (Locus locus = 0; locus < N_LOCI; locus++)
        if (wanted_loci >> locus & 1)
            loci[count++] = subject_draw(set, locus, &person);
    return count;
}

/* True if raw pairs are wanted. */
static bool check_library_options(void)
{
    static const char *const NEED_PAIRS[] = {"r1",         "r2",        "index",      "r1-primers",
                                             "r2-primers", "molecules", "library",    "cycles",
                                             "umi",        "copies",    "pcr-errors", "foreign"};
    static const char *const MERGED_ONLY[] = {"flanked", "reversed"};
    bool wanted = pairs.paths[FILE_R1] && pairs.paths[FILE_R2];
    for (size_t i = 0; i < COUNT_OF(NEED_PAIRS); i++)
        if (!wanted && option_given(NEED_PAIRS[i]))
            fail_usage("--%s is for raw pairs; give both --r1 and --r2", NEED_PAIRS[i]);
    for (size_t i = 0; i < COUNT_OF(MERGED_ONLY); i++)
        if (wanted && option_given(MERGED_ONLY[i]))
            fail_usage("--%s is not for raw pairs, whose design gives it", MERGED_ONLY[i]);
    if (wanted && (wanted_loci & (wanted_loci - 1)))
        fail_usage("a library has one locus; simulate each, and join the files with cat");
    return wanted;
}

int main(int argc, char **argv)
{
    options_parse(&PROGRAM, argc, argv);
    if (!option_given("subject"))
        person.seed = plan.seed;
    bool with_pairs = check_library_options();
    if (!with_pairs)
        plan.sequencing.last_quality = pairs.last_quality;
    Germline *set = germline_load(germline_paths, with_pairs ? "VDJC" : "VDJ");
    Subject loci[N_LOCI];
    size_t n_loci = draw_loci(set, loci);

    if (genotype_path) {
        Output *genotype = output_open_path(genotype_path);
        simulated_genotype(loci, n_loci, output_text(genotype));
        output_close(genotype);
    }
    Library *library = with_pairs ? library_open(&pairs, loci) : NULL;
    if (molecules_path) {
        Table *table = table_open_path(molecules_path);
        simulate_molecules(table, library, plan.seed);
        table_close(table);
    } else {
        simulate_repertoire(&plan, loci, n_loci, library);
    }
    if (library)
        library_close(library);

    for (size_t i = 0; i < n_loci; i++)
        subject_free(&loci[i]);
    germline_free(set);
    return 0;
}
