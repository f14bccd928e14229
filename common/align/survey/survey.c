#include "align/survey/survey.h"

#include "align/survey/differences.h"
#include "align/workspace.h"
#include "base/report.h"
#include "germline/species.h"
#include "seq/allele.h"

typedef struct {
    int cluster, clones;
} CrossoverCount;

typedef struct {
    const Aligner *aligner;
    Workspace *workspace;
    int sequence, alignment, quality;
    bool wants_primers;
    const SetFit *fits;
    int rows, called, distant, chimeric;
    CloneDifferences differences;
    int *clones;     /* by V cluster */
    Dict crossovers; /* of the flagged clones */
    VEC(CrossoverCount) crossover_counts;
    Str kept[RESEMBLANCE_SEQUENCES];
    Arena arena;
} ReadSurvey;

/* A chimera's first bases are another gene's, and so no sign of a primer. Nor is the end of a J
 * that goes on into the constant gene. */
static void add_clone(ReadSurvey *survey, const Rearrangement *found)
{
    int64_t before = found->offset + path_read_start(&found->v.path);
    int64_t after = (int64_t)found->sequence.len - found->offset - path_read_end(&found->j.path);
    differences_add(&survey->differences, found->read, &found->v, ALIGN.rate.steps[found->rate],
                    found->chimeric ? INT64_MAX : before);
    differences_add(&survey->differences, found->read, &found->j, ALIGN.rate.steps[found->rate],
                    found->c.calls.len ? INT64_MAX : after);
    int cluster = found->v.target->cluster;
    survey->clones[cluster]++;
    if (!found->chimeric)
        return;
    int key[] = {cluster, found->crossover.target->cluster, (int)found->crossover.end,
                 found->crossover.gain};
    uint32_t at = dict_add(&survey->crossovers, (Str){(const char *)key, sizeof key});
    if (at == survey->crossover_counts.len)
        vec_push(&survey->crossover_counts, (CrossoverCount){cluster});
    survey->crossover_counts.at[at].clones++;
}

static bool see_row(void *context, const Row *row)
{
    ReadSurvey *survey = context;
    Str given = row_text(row, survey->sequence);
    AlignQuery query = {given.len ? given : row_text(row, survey->alignment),
                        row_text(row, survey->quality), .fits = survey->fits};
    const Rearrangement *found =
        align_query(survey->aligner, survey->workspace, &query, ALIGN_JUNCTION);
    if (found->v.target) {
        Str v = {found->read->letters + path_read_start(&found->v.path),
                 (size_t)(path_read_end(&found->v.path) - path_read_start(&found->v.path))};
        if (survey->called < RESEMBLANCE_SEQUENCES)
            survey->kept[survey->called] = str_keep(&survey->arena, v);
        survey->called++;
        survey->chimeric += found->chimeric;
        survey->distant += ALIGN.rate.steps[found->rate] > ALIGN.survey.distant_rate;
    }
    if (found->v.target && found->j.target &&
        is_new_clone(&survey->differences, &found->v, &found->j))
        add_clone(survey, found);
    if (++survey->rows == ALIGN.survey.first_rows)
        return survey->chimeric > ALIGN.warn.chimeras / 2 * survey->called ||
               (survey->wants_primers && primers_hinted(&survey->differences));
    return survey->rows < ALIGN.survey.rows;
}

/* Clones of the V genes that have enough of them to judge by. */
typedef struct {
    int judged;
    int misfits; /* of genes with several differences that recur */
    int foreign; /* of genes with several that most of their clones share */
} FitCounts;

static FitCounts count_fit(const CloneDifferences *differences, Locus locus)
{
    FitCounts counts = {0};
    for (size_t i = 0; i < differences->genes.len; i++) {
        const GeneDifferences *gene = differences->genes.at[i];
        if (gene->allele->segment != 'V' || gene->clones < ALIGN.survey.clones ||
            (locus != LOCUS_ANY && gene->allele->locus != locus))
            continue;
        int recurring = 0, fixed = 0;
        const ColumnClones *columns = gene->columns[PART_INNER];
        for (int column = 0; column < N_COLUMNS; column++) {
            for (int base = BASE_A; base <= BASE_T; base++) {
                recurring += (float)columns[column].wrong[base] >=
                                 ALIGN.survey.allele_share * (float)gene->clones &&
                             difference_recurs(&columns[column], base);
                fixed += (float)columns[column].wrong[base] >=
                         ALIGN.survey.fixed_share * (float)gene->clones;
            }
        }
        counts.judged += gene->clones;
        counts.misfits += recurring >= ALIGN.survey.fixed ? gene->clones : 0;
        counts.foreign += fixed >= ALIGN.survey.fixed ? gene->clones : 0;
    }
    return counts;
}

static SetFit fit_of(FitCounts counts)
{
    if ((float)counts.misfits > ALIGN.survey.misfit_share * (float)counts.judged)
        return FIT_POOR;
    return counts.judged >= ALIGN.survey.fewest_reads ? FIT_GOOD : FIT_UNKNOWN;
}

/* A macaque's reads are no further from our genes than our own memory cells', but they all differ
 * at the same places. */
static bool is_foreign(const ReadSurvey *survey, FitCounts counts)
{
    if (counts.judged >= ALIGN.survey.fewest_reads)
        return 2 * counts.foreign > counts.judged;
    return survey->called >= ALIGN.survey.fewest_reads &&
           (float)survey->distant > ALIGN.survey.distant_share * (float)survey->called;
}

/* PCR's crossovers recur too, but each is rare beside its parents. One that is common is a gene. */
static bool has_mosaic_genes(const ReadSurvey *survey)
{
    int flagged = 0, common = 0;
    for (size_t i = 0; i < survey->crossover_counts.len; i++) {
        CrossoverCount count = survey->crossover_counts.at[i];
        flagged += count.clones;
        if (count.clones > 1 &&
            (float)count.clones >= ALIGN.survey.mosaic_share * (float)survey->clones[count.cluster])
            common += count.clones;
    }
    return (float)common > ALIGN.survey.mosaics * (float)flagged;
}

/* Whether novelcall had to find many whole genes. The rarer ones are then still missing, though too
 * rare for the survey to see. */
static bool was_discovered(const Germline *germline)
{
    AlleleList alleles = germline_select(germline, 'V', LOCUS_ANY);
    int far = 0;
    for (size_t i = 0; i < alleles.len; i++)
        far += alleles.at[i]->novel &&
               allele_parent(alleles.at[i]->name).len == alleles.at[i]->name.len;
    return far >= ALIGN.survey.discovered;
}

static void warn_of_species(const ReadSurvey *survey, const Germline *germline)
{
    Species nearest =
        species_resemblance(survey->kept, (size_t)MIN(survey->called, RESEMBLANCE_SEQUENCES))
            .nearest;
    if (nearest != germline_species(germline) && nearest != SPECIES_HUMAN)
        warning("species",
                "the reads seem to be of another species than the germline set; try -g %s",
                built_in_set(nearest).name);
    else
        warning(
            "species",
            "the reads seem to be of another species or strain than the germline set, so calls and "
            "mutations will be wrong; give their own genes with -g, or find them with novelcall");
}

void survey_reads(Table *table, const Aligner *aligner, const Germline *germline, Primers *primers,
                  SetFit fits[N_LOCI])
{
    ReadSurvey survey = {aligner,
                         workspace_new(),
                         table_find(table, "sequence"),
                         table_find(table, "sequence_alignment"),
                         table_find(table, "quality"),
                         primers != NULL,
                         fits};
    for (Locus locus = 0; locus < N_LOCI; locus++)
        fits[locus] = FIT_GOOD;
    survey.clones = xcalloc(aligner->index.v_clusters.len + 1, sizeof *survey.clones);
    table_preview(table, see_row, &survey);
    FitCounts counts = count_fit(&survey.differences, LOCUS_ANY);
    report_count("clones_surveyed", NO_GROUP, (uint64_t)counts.judged);
    report_count("clones_misfitting", NO_GROUP, (uint64_t)counts.misfits);
    bool foreign = is_foreign(&survey, counts);
    if (foreign)
        warn_of_species(&survey, germline);
    if (primers)
        primers_learn(primers, &survey.differences, &aligner->index, !foreign);
    bool lacks_genes = foreign || has_mosaic_genes(&survey) || was_discovered(germline) ||
                       fit_of(counts) == FIT_POOR;
    /* A set may be whole for one locus and not for another, which a sorted table shows only later.
     */
    for (Locus locus = 0; locus < N_LOCI; locus++) {
        fits[locus] = fit_of(count_fit(&survey.differences, locus));
        if (lacks_genes || (fits[locus] == FIT_UNKNOWN && fit_of(counts) == FIT_GOOD))
            fits[locus] = FIT_POOR;
    }
    free(survey.clones);
    dict_free(&survey.crossovers);
    vec_free(&survey.crossover_counts);
    differences_free(&survey.differences);
    arena_free(&survey.arena);
    workspace_free(survey.workspace);
}
