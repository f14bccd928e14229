#include "genotype/genotype.h"

#include "base/threads.h"
#include "genotype/evidence.h"
#include "genotype/shares.h"
#include "io/cells.h"
#include "seq/allele.h"

#include <inttypes.h>
#include <math.h>

/* With fewer clones than this, a gene's second allele is easily missed. */
static const double SHALLOW_GENE_CLONES = 10;

enum { MAX_NAMES_LISTED = 8 };

typedef struct {
    const Repertoire *repertoire;
    const GenotypeRules *rules;
    Catalogue catalogue;
    double *thresholds;  /* by unit */
    uint32_t *next_twin; /* by allele: the next of its unit, or NO_ALLELE */
    Genotype *genotypes;
} Study;

/* Is `copy` named as `original` is, with the D of a duplicated gene, as IGHV1-69D*01 is? */
static bool duplicate_name(Str copy, Str original)
{
    size_t gene = allele_gene(original).len;
    return copy.len == original.len + 1 && copy.at[gene] == 'D' &&
           str_equal(str_slice(copy, 0, gene), str_slice(original, 0, gene)) &&
           str_equal(str_slice(copy, gene + 1, copy.len), str_slice(original, gene, original.len));
}

/* TIgGER joins only a gene and its duplicate; otherwise all alleles of one sequence are one. */
static uint32_t unit_of(const Panel *panel, uint32_t allele, GenotypeMethod method)
{
    const PanelAllele *alleles = panel->alleles.at;
    if (method == METHOD_THRESHOLD)
        return alleles[allele].twin;
    for (uint32_t i = alleles[allele].twin; i < allele; i++)
        if (alleles[i].twin == alleles[allele].twin &&
            duplicate_name(alleles[allele].name, alleles[i].name))
            return i;
    return allele;
}

/* Where the built-in set fills a segment, a called name is not its allele of that name, but is
 * likely enough to be it for a test that can only withhold a verdict. */
static Str bases_to_judge_by(const Panel *panel, Str name)
{
    for (const PanelAllele *at = panel->alleles.at; at < panel->alleles.at + panel->n_known; at++)
        if (at->known->segment != 'V' &&
            (str_equal(at->name, name) || str_equal(at->known->call, name)))
            return at->sequence;
    return STR("");
}

/* Joins names that the set lacks where their namesakes are identical, under the first name. */
static void join_namesakes(Label *labels, uint32_t first, uint32_t last)
{
    for (uint32_t i = first; i < last; i++)
        for (uint32_t j = first; labels[i].bases.len && j < last; j++)
            if (str_equal(labels[i].bases, labels[j].bases) &&
                str_compare(labels[j].name, labels[labels[i].unit].name) < 0)
                labels[i].unit = j;
}

static Label *label_alleles(const Repertoire *repertoire, GenotypeMethod method)
{
    const Panel *panel = repertoire->panel;
    Label *labels = xcalloc(panel->n_known + repertoire->unknown.keys.len, sizeof *labels);
    Dict asc_names = {0};
    uint32_t *first_named = xmalloc(panel->n_known, sizeof *first_named);
    for (uint32_t i = 0; i < panel->n_known; i++) {
        uint32_t unit = unit_of(panel, i, method);
        Str spelling = repertoire->spellings[i];
        labels[i] = (Label){spelling.len ? spelling : panel->alleles.at[i].name,
                            unit == i ? i : labels[unit].unit};
        if (panel->alleles.at[i].known->segment != 'V')
            labels[i].bases = panel->alleles.at[i].sequence;
        Str asc_name = panel->alleles.at[i].known->asc_name;
        if (!repertoire->asc_names || asc_name.len == 0)
            continue;
        size_t before = asc_names.keys.len;
        uint32_t number = dict_add(&asc_names, asc_name);
        if (number == before)
            first_named[number] = i;
        labels[i] = (Label){asc_name, first_named[number], labels[i].bases};
    }
    for (uint32_t i = 0; i < repertoire->unknown.keys.len; i++) {
        Str name = repertoire->unknown.keys.at[i];
        labels[panel->n_known + i] =
            (Label){name, panel->n_known + i, bases_to_judge_by(panel, name)};
    }
    if (method == METHOD_THRESHOLD)
        join_namesakes(labels, panel->n_known,
                       panel->n_known + (uint32_t)repertoire->unknown.keys.len);
    free(first_named);
    dict_free(&asc_names);
    return labels;
}

/* An ASC name means nothing outside its own table, so an allele's other names come first. */
static double listed_threshold(const Study *study, uint32_t unit)
{
    const Panel *panel = study->catalogue.panel;
    const Thresholds *table = &study->rules->thresholds;
    double value = NAN;
    for (uint32_t i = unit; i < panel->n_known; i = study->next_twin[i]) {
        const Allele *known = panel->alleles.at[i].known;
        if (thresholds_find(table, known->name, &value))
            return value;
        for (size_t j = 0; j < known->n_aliases; j++)
            if (!str_equal(known->aliases[j], known->asc_name) &&
                thresholds_find(table, known->aliases[j], &value))
                return value;
    }
    thresholds_find(table, study->catalogue.labels[unit].name, &value);
    return value;
}

/* That of the nearest allele with one of its own; where sequences cannot tell, its namesake's. */
static double inherited_threshold(const Study *study, const double *listed, uint32_t novel,
                                  Str name)
{
    const Panel *panel = study->catalogue.panel;
    Str parent = allele_parent(name);
    double value = study->rules->threshold;
    thresholds_find(&study->rules->thresholds, parent, &value);
    if (novel >= panel->n_known || !panel->alleles.at[novel].letters)
        return value;
    unsigned best = 2 * FAR_APART;
    for (uint32_t i = 0; i < panel->n_known; i++) {
        const PanelAllele *other = &panel->alleles.at[i];
        double its = listed[study->catalogue.labels[i].unit];
        if (!other->letters || isnan(its))
            continue;
        unsigned rank = 2 * panel_distance(panel, novel, i) + !str_equal(other->name, parent);
        if (rank < best) {
            best = rank;
            value = its;
        }
    }
    return value;
}

static void assign_thresholds(Study *study)
{
    const Catalogue *catalogue = &study->catalogue;
    double *listed = xmalloc(catalogue->n_labels, sizeof *listed);
    bool any = false;
    for (uint32_t i = 0; i < catalogue->n_labels; i++) {
        listed[i] = listed_threshold(study, i);
        any |= !isnan(listed[i]);
    }
    if (!any && study->rules->thresholds.values.len)
        notice("the threshold table names no allele of the calls or the germline set, so the "
               "default is used; for ASC names give -g their table");
    for (uint32_t i = 0; i < catalogue->n_labels; i++) {
        Str name = i < catalogue->panel->n_known ? catalogue->panel->alleles.at[i].name
                                                 : catalogue->labels[i].name;
        double fallback = study->rules->threshold;
        if (isnan(listed[i]) && named_as_novel(name))
            fallback = inherited_threshold(study, listed, i, name);
        study->thresholds[i] = isnan(listed[i]) ? fallback : listed[i];
    }
    free(listed);
}

static void link_twins(Study *study)
{
    const Catalogue *catalogue = &study->catalogue;
    memset(study->next_twin, 0xff, catalogue->n_labels * sizeof *study->next_twin);
    for (uint32_t i = (uint32_t)catalogue->n_labels; i-- > 0;) {
        uint32_t unit = catalogue->labels[i].unit;
        if (unit != i) {
            study->next_twin[i] = study->next_twin[unit];
            study->next_twin[unit] = i;
        }
    }
}

typedef VEC(uint32_t) Numbers;

/* The names that a candidate goes by: those that the calls use, or else all. */
static void add_names(const Study *study, const Census *census, uint32_t unit, Numbers *names)
{
    const Label *labels = study->catalogue.labels;
    size_t before = names->len;
    for (int any = 0; any < 2 && names->len == before; any++)
        for (uint32_t i = unit; i != NO_ALLELE; i = study->next_twin[i])
            if ((any || census->called[i]) &&
                (names->len == before ||
                 !str_equal(labels[i].name, labels[names->at[before]].name)))
                vec_push(names, i);
}

static Str join_names(const Study *study, const Numbers *names, uint32_t except, Arena *arena)
{
    Buf text = {0};
    for (size_t i = 0; i < names->len; i++)
        if (names->at[i] != except) {
            buf_str(&text, text.len ? STR(",") : STR(""));
            buf_str(&text, study->catalogue.labels[names->at[i]].name);
        }
    Str joined = text.len ? str_keep(arena, buf_view(&text)) : STR("");
    buf_free(&text);
    return joined;
}

/* vdjalign calls an allele by its gene alone where the built-in set has no name for it. */
static Str sequence_of(const Study *study, uint32_t allele)
{
    const Panel *panel = study->catalogue.panel;
    if (allele < panel->n_known)
        return panel->alleles.at[allele].sequence;
    Str name = study->catalogue.labels[allele].name;
    for (size_t i = 0; i < panel->n_known; i++)
        if (str_equal(panel->alleles.at[i].known->call, name))
            return panel->alleles.at[i].sequence;
    return STR("");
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
static void add_verdicts(const Study *study, const Census *census, const Candidate *candidate,
                         Verdict verdict, Genotype *genotype)
{
    Numbers names = {0};
    vec_reserve(&names, 1);
    add_names(study, census, candidate->allele, &names);
    size_t rows = study->rules->method == METHOD_THRESHOLD ? names.len : 1;
    for (size_t i = 0; candidate->confounded != NO_CANDIDATE && i < census->candidates.len; i++) {
        const Candidate *other = &census->candidates.at[i];
        if (other != candidate && other->confounded == candidate->confounded)
            add_names(study, census, other->allele, &names);
    }
    verdict.count /= (double)rows;
    verdict.frequency = as_written(verdict.frequency / (double)rows);
    verdict.unmutated /= (double)rows;
    if (verdict.frequency < verdict.threshold)
        verdict.carried = CARRIED_NO;
    for (size_t i = 0; i < rows; i++) {
        uint32_t allele = names.at[i];
        verdict.name = study->catalogue.labels[allele].name;
        verdict.sequence = sequence_of(study, allele);
        verdict.identical_to = join_names(study, &names, allele, &genotype->text);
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

static Str note_on(const Census *census, const Candidate *candidate, double gene_clones,
                   Arena *arena)
{
    if (candidate->evidence == EVIDENCE_SUPPORTED || candidate->evidence == EVIDENCE_UNTESTED)
        return candidate->accepted && gene_clones < SHALLOW_GENE_CLONES
                   ? STR("little data: the gene may have another allele")
                   : STR("");
    if (candidate->confounded != NO_CANDIDATE)
        return STR("the reads do not tell it from identical_to");
    if (candidate->by_chance)
        return STR("its matches in the junctions may be chance");
    if (isnan(candidate->log10_odds) || candidate->evidence == EVIDENCE_TOO_FEW_READS)
        return STR("");
    Buf text = {0};
    buf_text(&text,
             candidate->evidence == EVIDENCE_AMBIGUOUS ? "may be errors from " : "errors from ");
    buf_str(&text, census->candidates.at[candidate->sister].name);
    Str note = str_keep(arena, buf_view(&text));
    buf_free(&text);
    return note;
}

static void judge_gene(const Study *study, Census *census, uint32_t first, uint32_t last,
                       Verdict verdict, Genotype *genotype)
{
    const GenotypeRules *rules = study->rules;
    if (rules->method == METHOD_FRACTION)
        tigger_fraction(census, first, last, rules->fraction, rules->gene_cutoff);
    if (rules->method == METHOD_BAYES)
        verdict.zygosity = tigger_bayes(census, first, last);
    double reads = 0, clones = 0;
    for (uint32_t i = first; i < last; i++) {
        reads += census->candidates.at[i].count;
        clones += census->candidates.at[i].clones;
    }
    /* A gene all of whose reads were filtered out is not thereby absent. */
    bool unseen = census->depth < (double)rules->min_reads || (reads == 0 && census->filtered);
    if (unseen)
        verdict.zygosity = (Zygosity){{NAN, NAN, NAN, NAN}, NAN};
    for (uint32_t i = first; i < last; i++) {
        Candidate *candidate = &census->candidates.at[i];
        if (candidate->n_classes == 0 && str_equal(candidate->name, candidate->gene) && !unseen)
            continue; /* a gene's bare name, whose reads have gone to its alleles */
        bool tested = candidate->evidence != EVIDENCE_UNTESTED;
        if (unseen)
            candidate->evidence = EVIDENCE_TOO_FEW_READS;
        verdict.count = candidate->count;
        verdict.frequency = unseen ? NAN : candidate->count / census->depth;
        verdict.threshold =
            rules->method == METHOD_THRESHOLD ? study->thresholds[candidate->allele] : NAN;
        verdict.clones = tested && study->repertoire->clones_told ? candidate->clones : NAN;
        verdict.unmutated = census->aligned > 0 ? candidate->unmutated : NAN;
        verdict.log10_odds = candidate->log10_odds;
        verdict.evidence = candidate->evidence;
        verdict.carried = carried_by(candidate, rules);
        verdict.note = note_on(census, candidate, tested ? clones : reads, &genotype->text);
        add_verdicts(study, census, candidate, verdict, genotype);
    }
}

static void call_segment(const Study *study, ReadList reads, const ErrorModel *model, Locus locus,
                         size_t segment, Genotype *genotype)
{
    const GenotypeRules *rules = study->rules;
    Census census = census_take(&study->catalogue, reads, segment, locus);
    uint32_t count = (uint32_t)census.candidates.len;
    if (rules->method == METHOD_THRESHOLD && rules->published) {
        share_as_published(&census, 0, count);
    } else if (rules->method == METHOD_THRESHOLD) {
        bool by_letters = rules->by_letters && 2 * census.aligned > census.depth;
        evidence_weigh(&census, model, by_letters);
        share_by_likelihood(&census, by_letters ? model : NULL);
    }
    Verdict verdict = {locus, segment, .depth = census.depth};
    const Candidate *candidates = census.candidates.at;
    for (uint32_t first = 0, last = 0; first < count; first = last) {
        while (last < count && str_equal(candidates[last].gene, candidates[first].gene))
            last++;
        judge_gene(study, &census, first, last, verdict, genotype);
    }
    census_free(&census);
}

static void call_group(void *context, size_t item, size_t worker)
{
    (void)worker;
    const Study *study = context;
    const GenotypeRules *rules = study->rules;
    const Group *group = &study->repertoire->groups.at[item];
    Genotype *genotype = &study->genotypes[item];
    genotype->key = group->key;
    unsigned loci[N_SEGMENTS];
    census_loci(group->reads, loci);
    Arena changes = {0};
    for (Locus locus = 0; locus <= LOCUS_ANY; locus++) {
        ErrorModel model = {0};
        for (size_t segment = 0; segment < N_SEGMENTS; segment++) {
            if (!rules->segments[segment] || !(loci[segment] >> locus & 1))
                continue;
            if (!model.factors && rules->method == METHOD_THRESHOLD && !rules->published)
                model = error_model_fit(study->catalogue.panel, group->reads, locus, &changes);
            call_segment(study, group->reads, &model, locus, segment, genotype);
        }
        error_model_free(&model);
    }
    arena_free(&changes);
}

static bool has_verdict(const Genotype *genotype)
{
    for (size_t i = 0; i < genotype->verdicts.len; i++) {
        const Verdict *verdict = &genotype->verdicts.at[i];
        if (verdict->evidence != EVIDENCE_TOO_FEW_READS && verdict->count > 0)
            return true;
    }
    return false;
}

/* Genes that have an undecided allele and no carried one. */
static void report_open_genes(const Genotype *genotype)
{
    Buf names = {0};
    size_t open = 0;
    const Verdict *verdicts = genotype->verdicts.at;
    for (size_t first = 0, last = 0; first < genotype->verdicts.len; first = last) {
        Str gene = allele_gene(verdicts[first].name);
        unsigned seen = 0;
        for (; last < genotype->verdicts.len && str_equal(allele_gene(verdicts[last].name), gene);
             last++)
            seen |= 1U << verdicts[last].carried;
        if (seen & 1U << CARRIED_UNKNOWN && !(seen & 1U << CARRIED_YES) &&
            open++ < MAX_NAMES_LISTED)
            buf_printf(&names, " " STR_FORMAT, STR_ARGS(gene));
    }
    if (open)
        notice("the data cannot tell the alleles of %zu gene%s, left empty in in_genotype:%s%s",
               open, open == 1 ? "" : "s", buf_cstring(&names),
               open > MAX_NAMES_LISTED ? " ..." : "");
    buf_free(&names);
}

static void report_shortfalls(const Genotype *genotypes, size_t count, const GenotypeRules *rules)
{
    size_t without = 0;
    double deepest = 0;
    for (size_t i = 0; i < count; i++) {
        without += !has_verdict(&genotypes[i]);
        for (size_t j = 0; j < genotypes[i].verdicts.len; j++)
            deepest = MAX(deepest, genotypes[i].verdicts.at[j].depth);
    }
    if (count && without == count && deepest < (double)rules->min_reads)
        fail_too_few("too few reads for a genotype: %.0f usable, where --min-reads is %" PRId64
                     "; give more, or keep the mutated ones with --reads all",
                     deepest, rules->min_reads);
    if (count && without == count)
        fail_too_few(
            "too few clones for a genotype: no allele is seen in two; give a more diverse sample");
    if (without)
        notice("%zu of %zu groups have too few reads or clones for a genotype; their in_genotype "
               "is empty",
               without, count);
    if (count == 1)
        report_open_genes(genotypes);
}

Genotype *genotypes_call(const Repertoire *repertoire, const GenotypeRules *rules)
{
    size_t n_labels = repertoire->panel->n_known + repertoire->unknown.keys.len;
    Label *labels = label_alleles(repertoire, rules->method);
    Study study = {repertoire,
                   rules,
                   {repertoire->panel, labels, n_labels, repertoire->n_sets},
                   xmalloc(n_labels, sizeof *study.thresholds),
                   xmalloc(n_labels, sizeof *study.next_twin),
                   xcalloc(repertoire->groups.len, sizeof *study.genotypes)};
    link_twins(&study);
    assign_thresholds(&study);
    parallel_for(repertoire->groups.len, call_group, &study);
    free(labels);
    free(study.thresholds);
    free(study.next_twin);
    report_shortfalls(study.genotypes, repertoire->groups.len, rules);
    return study.genotypes;
}

void genotypes_free(Genotype *genotypes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        vec_free(&genotypes[i].verdicts);
        arena_free(&genotypes[i].text);
    }
    free(genotypes);
}
