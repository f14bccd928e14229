/* From a weighed sample to the rows of a genotype. */
#include "genotype/parameters.h"
#include "genotype/test/test.h"
#include "io/table/cells.h"

#include <math.h>

typedef VEC(uint32_t) NameList;

/* The names that a candidate goes by: those that the calls use, or else all. */
static void add_names(const SegmentSample *sample, uint32_t unit, NameList *names)
{
    const NamedAllele *labels = sample->catalogue->labels;
    size_t before = names->len;
    for (int any = 0; any < 2 && names->len == before; any++)
        for (uint32_t i = unit; i != NO_ALLELE; i = labels[i].next_twin)
            if ((any || sample->called[i]) &&
                (names->len == before ||
                 !str_equal(labels[i].name, labels[names->at[before]].name)))
                vec_push(names, i);
}

static Str join_names(const SegmentSample *sample, const NameList *names, uint32_t except,
                      Arena *arena)
{
    Buf text = {0};
    for (size_t i = 0; i < names->len; i++)
        if (names->at[i] != except) {
            buf_str(&text, text.len ? STR(",") : STR(""));
            buf_str(&text, sample->catalogue->labels[names->at[i]].name);
        }
    Str joined = text.len ? str_keep(arena, buf_view(&text)) : STR("");
    buf_free(&text);
    return joined;
}

/* Shared reads can sum to 4.9999999. Judging the frequency that the table shows lets its readers
 * reach the same verdict for any threshold. */
static double as_written(double frequency)
{
    Buf cell = {0};
    cell_real(&cell, frequency);
    double written = NAN;
    bool parsed = parse_real(str_trim(buf_view(&cell)), &written);
    buf_free(&cell);
    return parsed ? written : NAN;
}

/* A row for each of the candidate's names, which share its reads. */
static void add_verdicts(const Judging *judging, const SegmentSample *sample,
                         const Candidate *candidate, AlleleVerdict verdict, Genotype *genotype)
{
    NameList names = {0};
    vec_reserve(&names, 1);
    add_names(sample, candidate->allele, &names);
    size_t rows = judging->rules->method == METHOD_THRESHOLD ? names.len : 1;
    for (size_t i = 0; candidate->confounded != NO_CANDIDATE && i < sample->candidates.len; i++) {
        const Candidate *other = &sample->candidates.at[i];
        if (other != candidate && other->confounded == candidate->confounded)
            add_names(sample, other->allele, &names);
    }
    verdict.count /= (double)rows;
    verdict.frequency = as_written(verdict.frequency / (double)rows);
    verdict.unmutated /= (double)rows;
    if (verdict.frequency < verdict.threshold)
        verdict.carried = CARRIED_NO;
    for (size_t i = 0; i < rows; i++) {
        uint32_t allele = names.at[i];
        verdict.name = sample->catalogue->labels[allele].name;
        verdict.sequence = sample->catalogue->labels[allele].sequence;
        verdict.identical_to = join_names(sample, &names, allele, &genotype->text);
        vec_push(&genotype->verdicts, verdict);
    }
    vec_free(&names);
}

static Carried carried_by(const Candidate *candidate, const GenotypeRules *rules)
{
    switch (candidate->evidence) {
    case EVIDENCE_UNTESTED:
        return candidate->accepted || rules->method == METHOD_THRESHOLD ? CARRIED_YES : CARRIED_NO;
    case EVIDENCE_SUPPORTED:
        return CARRIED_YES;
    case EVIDENCE_AMBIGUOUS:
    case EVIDENCE_TOO_FEW_READS:
        return CARRIED_UNKNOWN;
    default:
        return CARRIED_NO;
    }
}

static Str note_on(const Candidate *candidate, double gene_clones, Arena *arena)
{
    if (candidate->evidence == EVIDENCE_SUPPORTED || candidate->evidence == EVIDENCE_UNTESTED)
        return candidate->accepted && gene_clones < GENOTYPE.well_read_clones
                   ? STR("little data: the gene may have another allele")
                   : STR("");
    if (candidate->confounded != NO_CANDIDATE)
        return STR("the reads do not tell it from identical_to");
    static const char *const DOUBTS[] = {
        [DOUBT_CHANCE] = "its matches in the junctions may be chance",
        [DOUBT_SHARED_DIFFERENCES] =
            "its reads share differences from it; novelcall finds their allele",
        [DOUBT_ALL_FAR] =
            "its reads all differ from it more than the subject's do from their alleles"};
    if (candidate->doubt)
        return str_of(DOUBTS[candidate->doubt]);
    if (isnan(candidate->log10_odds) || !candidate->sister.len ||
        candidate->evidence == EVIDENCE_TOO_FEW_READS)
        return STR("");
    Buf text = {0};
    buf_text(&text,
             candidate->evidence == EVIDENCE_AMBIGUOUS ? "may be errors from " : "errors from ");
    buf_str(&text, candidate->sister);
    Str note = str_keep(arena, buf_view(&text));
    buf_free(&text);
    return note;
}

static void judge_gene(const Judging *judging, SegmentSample *sample, uint32_t first, uint32_t last,
                       AlleleVerdict verdict, Genotype *genotype)
{
    const GenotypeRules *rules = judging->rules;
    if (rules->method == METHOD_FRACTION)
        tigger_fraction(sample, first, last, rules->fraction, rules->gene_cutoff);
    if (rules->method == METHOD_BAYES)
        verdict.zygosity = tigger_bayes(sample, first, last);
    double reads = 0, clones = 0;
    for (uint32_t i = first; i < last; i++) {
        reads += sample->candidates.at[i].count;
        clones += sample->candidates.at[i].clones;
    }
    /* A gene all of whose reads were filtered out is not thereby absent. */
    bool unseen = sample->depth < (double)rules->min_reads || (reads == 0 && sample->filtered);
    if (unseen)
        verdict.zygosity = (Zygosity){{NAN, NAN, NAN, NAN}, NAN};
    for (uint32_t i = first; i < last; i++) {
        Candidate *candidate = &sample->candidates.at[i];
        if (candidate->n_classes == 0 && str_equal(candidate->name, candidate->gene) && !unseen)
            continue; /* a gene's bare name, whose reads have gone to its alleles */
        bool tested = candidate->evidence != EVIDENCE_UNTESTED;
        if (unseen)
            candidate->evidence = EVIDENCE_TOO_FEW_READS;
        verdict.count = candidate->count;
        verdict.frequency = unseen ? NAN : candidate->count / sample->depth;
        verdict.threshold =
            rules->method == METHOD_THRESHOLD ? judging->thresholds[candidate->allele] : NAN;
        verdict.clones = tested && judging->clones_told ? candidate->clones : NAN;
        verdict.unmutated = sample->aligned > 0 ? candidate->unmutated : NAN;
        verdict.log10_odds = candidate->log10_odds;
        verdict.evidence = candidate->evidence;
        verdict.doubt = candidate->doubt;
        verdict.carried = carried_by(candidate, rules);
        verdict.note = note_on(candidate, tested ? clones : reads, &genotype->text);
        add_verdicts(judging, sample, candidate, verdict, genotype);
    }
}

void verdicts_add(const Judging *judging, SegmentSample *sample, Locus locus, Genotype *genotype)
{
    uint32_t count = (uint32_t)sample->candidates.len;
    AlleleVerdict verdict = {locus, sample->segment, .depth = sample->depth};
    const Candidate *candidates = sample->candidates.at;
    for (uint32_t first = 0, last = 0; first < count; first = last) {
        while (last < count && str_equal(candidates[last].gene, candidates[first].gene))
            last++;
        judge_gene(judging, sample, first, last, verdict, genotype);
    }
}
