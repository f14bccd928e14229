#include "align/survey/differences.h"

#include "seq/allele.h"
#include "seq/imgt.h"

#include <math.h>

int first_framework(const GeneMatch *v)
{
    int first = v->path.blocks[0].start;
    return (first >= target_position(v->target, IMGT_FWR1_END)) +
           (first >= target_position(v->target, IMGT_FWR2_END));
}

static GeneDifferences *gene_of(CloneDifferences *differences, const GeneMatch *match)
{
    const Allele *allele = match->target->allele;
    bool is_v = allele->segment == 'V';
    int numbers[] = {match->target->cluster, is_v ? first_framework(match) : 0};
    uint32_t at = dict_add(&differences->keys,
                           is_v ? (Str){(const char *)numbers, sizeof numbers} : allele->gene);
    if (at == differences->genes.len) {
        GeneDifferences *gene = xcalloc(1, sizeof *gene);
        gene->allele = allele;
        gene->family = is_v ? allele_family(allele->name) : STR("");
        gene->framework = numbers[1];
        vec_push(&differences->genes, gene);
    }
    return differences->genes.at[at];
}

/* By position; N_COLUMNS or more for one that has none. */
static void number_columns(const AlignTarget *target, unsigned *columns)
{
    Str gapped = target->allele->gapped;
    for (unsigned column = 0, at = (unsigned)target->start; column < gapped.len; column++)
        if (!is_gap(gapped.at[column]))
            columns[at++] = target->allele->segment == 'V'
                                ? column
                                : J_COLUMNS - 1 + (unsigned)target->core_start - column;
}

void differences_add(CloneDifferences *differences, const EncodedRead *read, const GeneMatch *match,
                     float rate, int64_t outside)
{
    const AlignTarget *target = match->target;
    const AlignPath *path = &match->path;
    GeneDifferences *gene = gene_of(differences, match);
    unsigned columns[MAX_TARGET];
    number_columns(target, columns);
    int reach = outside <= ALIGN.survey.lead ? ALIGN.survey.length : 0;
    gene->clones++;
    for (const PathBlock *block = path->blocks; block <= path_last(path); block++) {
        for (int at = block->start; at < block->end; at++) {
            int code = read_evidence(read)[at + block->diagonal];
            if (columns[at] >= N_COLUMNS || target->codes[at] == BASE_OTHER || code == BASE_OTHER)
                continue;
            int depth = target->allele->segment == 'V' ? at - path->blocks[0].start
                                                       : path_last(path)->end - 1 - at;
            ColumnClones *column =
                &gene->columns[depth < reach ? PART_OUTER : PART_INNER][columns[at]];
            column->seen[code]++;
            column->wrong[code] += code != target->codes[at];
            column->mutations += rate * model_mutability(target->sites[at]);
        }
    }
}

bool is_new_clone(CloneDifferences *differences, const GeneMatch *v, const GeneMatch *j)
{
    uint64_t clone[] = {
        (uint64_t)v->target->cluster, hash_bytes(j->target->allele->gene),
        (uint64_t)(path_locate(&j->path, j->target->core_start) - path_read_end(&v->path))};
    size_t known = differences->clones.keys.len;
    return dict_add(&differences->clones, (Str){(const char *)clone, sizeof clone}) == known;
}

void differences_free(CloneDifferences *differences)
{
    for (size_t i = 0; i < differences->genes.len; i++)
        free(differences->genes.at[i]);
    vec_free(&differences->genes);
    dict_free(&differences->keys);
    dict_free(&differences->clones);
}

bool difference_recurs(const ColumnClones *column, int base)
{
    if (column->wrong[base] < 3)
        return false;
    float most = ALIGN.survey.share * (float)column_clones(column) +
                 ALIGN.survey.hot_spots * column->mutations;
    return (float)column->wrong[base] > most + 2 * sqrtf(most);
}
