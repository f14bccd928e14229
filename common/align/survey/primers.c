/* Reads that start at one place need not have primers on: they may have been trimmed. What betrays
 * a primer is that it makes genes alike. A sign of one is a difference that recurs in a gene's
 * clones, to the base that the other genes' reads have. An unknown allele may give a sign too, but
 * anywhere in the gene. So a library has primers if its signs crowd at the reads' ends, by a
 * binomial test against the rest of the V. A few alleles may do even that, so a few signs must also
 * outnumber the places where genes stay unlike. Each family is then masked as far as its last sign,
 * and on until its reads show their own genes. */
#include "align/survey/differences.h"

#include "seq/allele.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static bool same_kind(const GeneDifferences *a, const GeneDifferences *b)
{
    return a->allele->segment == b->allele->segment && a->allele->locus == b->allele->locus &&
           a->framework == b->framework;
}

static bool same_family(const GeneDifferences *a, const GeneDifferences *b)
{
    return same_kind(a, b) && str_equal(a->family, b->family);
}

/* The others are the gene's family or, for a gene that is alone in it, the locus. A J has too
 * little beyond a primer to show an ill-fitting set, so there the base must be the other genes'
 * own. */
static bool is_like_others(const CloneDifferences *all, const GeneDifferences *gene, ReadPart part,
                           int column, int base)
{
    int having[2] = {0}, clones[2] = {0};
    for (size_t i = 0; i < all->genes.len; i++) {
        const GeneDifferences *other = all->genes.at[i];
        if (other == gene || !same_kind(gene, other))
            continue;
        const ColumnClones *counts = &other->columns[part][column];
        bool related = str_equal(gene->family, other->family);
        bool is_v = gene->allele->segment == 'V';
        if (is_v && difference_recurs(counts, base))
            return true;
        having[related] += counts->seen[base] - (is_v ? 0 : counts->wrong[base]);
        clones[related] += column_clones(counts);
    }
    return 2 * having[clones[1] > 0] > clones[clones[1] > 0];
}

typedef struct {
    unsigned signs, genes; /* those with any */
    double columns;        /* that could have shown one */
    int end;               /* after the last sign's column */
} PrimerSigns;

static void add_signs(const CloneDifferences *all, const GeneDifferences *gene, ReadPart part,
                      PrimerSigns *sum)
{
    unsigned before = sum->signs;
    for (int column = 0; column < N_COLUMNS; column++) {
        const ColumnClones *counts = &gene->columns[part][column];
        if (column_clones(counts) < ALIGN.survey.clones)
            continue;
        sum->columns++;
        for (int base = BASE_A; base <= BASE_T; base++) {
            if (difference_recurs(counts, base) && is_like_others(all, gene, part, column, base)) {
                sum->signs++;
                sum->end = MAX(sum->end, column + 1);
                break;
            }
        }
    }
    sum->genes += sum->signs > before;
}

static PrimerSigns count_signs(const CloneDifferences *all, char segment, ReadPart part)
{
    PrimerSigns sum = {0};
    for (size_t i = 0; i < all->genes.len; i++)
        if (all->genes.at[i]->allele->segment == segment)
            add_signs(all, all->genes.at[i], part, &sum);
    return sum;
}

bool primers_hinted(const CloneDifferences *differences)
{
    return count_signs(differences, 'V', PART_OUTER).signs ||
           count_signs(differences, 'J', PART_OUTER).signs;
}

static ColumnClones family_column(const CloneDifferences *all, const GeneDifferences *member,
                                  int column, const GeneDifferences *without)
{
    ColumnClones sum = {0};
    for (size_t i = 0; i < all->genes.len; i++) {
        const ColumnClones *counts = &all->genes.at[i]->columns[PART_OUTER][column];
        if (!same_family(member, all->genes.at[i]) || all->genes.at[i] == without)
            continue;
        for (int base = BASE_A; base <= BASE_T; base++) {
            sum.seen[base] += counts->seen[base];
            sum.wrong[base] += counts->wrong[base];
        }
        sum.mutations += counts->mutations;
    }
    return sum;
}

/* Columns before `end` at which a gene's reads keep a base of their own, unlike its family's. */
static unsigned count_kept(const CloneDifferences *all, char segment, int end)
{
    unsigned kept = 0;
    for (size_t i = 0; i < all->genes.len; i++) {
        const GeneDifferences *gene = all->genes.at[i];
        for (int column = 0; column < end && gene->allele->segment == segment; column++) {
            const ColumnClones *counts = &gene->columns[PART_OUTER][column];
            int clones = column_clones(counts);
            for (int base = BASE_A; base <= BASE_T && clones >= ALIGN.survey.clones; base++) {
                if ((float)(counts->seen[base] - counts->wrong[base]) <=
                    (1 - ALIGN.survey.share) * (float)clones)
                    continue;
                ColumnClones others = family_column(all, gene, column, gene);
                kept += 2 * others.seen[base] < column_clones(&others);
            }
        }
    }
    return kept;
}

static bool has_primers(const CloneDifferences *all, char segment)
{
    PrimerSigns outer = count_signs(all, segment, PART_OUTER),
                inner = count_signs(all, 'V', PART_INNER);
    return outer.genes >= 2 &&
           outer.signs > MIN(count_kept(all, segment, outer.end), ALIGN.survey.end_alleles) &&
           gsl_cdf_binomial_Q(outer.signs - 1, outer.columns / (outer.columns + inner.columns),
                              outer.signs + inner.signs) < ALIGN.survey.chance;
}

/* Whether a difference recurs in a family whose genes have too few clones to show it one by one. It
 * must do so even without the gene that has most of it, which may be an unknown allele. */
static bool recurs_in_family(const CloneDifferences *all, const GeneDifferences *member, int column)
{
    ColumnClones sum = family_column(all, member, column, NULL);
    for (int base = BASE_A; base <= BASE_T; base++) {
        if (!difference_recurs(&sum, base))
            continue;
        const GeneDifferences *top = member;
        for (size_t i = 0; i < all->genes.len; i++)
            if (same_family(member, all->genes.at[i]) &&
                all->genes.at[i]->columns[PART_OUTER][column].wrong[base] >
                    top->columns[PART_OUTER][column].wrong[base])
                top = all->genes.at[i];
        ColumnClones rest = family_column(all, member, column, top);
        if (difference_recurs(&rest, base))
            return true;
    }
    return false;
}

/* Whether a gene's reads keep a base of their own, or of an unknown allele. */
static bool tells_genes_apart(const CloneDifferences *all, const GeneDifferences *member,
                              int column, const ColumnClones *family)
{
    for (size_t i = 0; i < all->genes.len; i++) {
        const ColumnClones *counts = &all->genes.at[i]->columns[PART_OUTER][column];
        for (int base = BASE_A; base <= BASE_T && same_family(member, all->genes.at[i]); base++)
            if (2 * family->seen[base] <= column_clones(family) &&
                (difference_recurs(counts, base) ||
                 (counts->seen[base] >= ALIGN.survey.clones &&
                  3 * counts->seen[base] > column_clones(counts))))
                return true;
    }
    return false;
}

/* A primer's last bases match its genes, and so give no sign; or they make reads pass for an allele
 * that has them. It is taken to go on until the reads show their genes: by keeping different bases,
 * or by mutations. The score is that of a change point in a Poisson rate, with errors alone before
 * it. A family without signs needs a good score. */
static PrimerColumns masked_columns(const CloneDifferences *all, const GeneDifferences *member)
{
    PrimerSigns signs = {0};
    for (size_t i = 0; i < all->genes.len; i++)
        if (same_family(member, all->genes.at[i]))
            add_signs(all, all->genes.at[i], PART_OUTER, &signs);
    for (int column = signs.end; column < N_COLUMNS && member->allele->segment == 'V'; column++)
        signs.end = recurs_in_family(all, member, column) ? column + 1 : signs.end;
    double score = 0, best = signs.end ? 0 : ALIGN.survey.unmutated + 1;
    int end = signs.end, last = member->allele->segment == 'V' ? N_COLUMNS : J_COLUMNS - 3;
    for (int column = signs.end, tried = 0; tried < ALIGN.survey.length && column < last;
         column++) {
        ColumnClones counts = family_column(all, member, column, NULL);
        if (column_clones(&counts) < ALIGN.survey.clones)
            continue;
        if (tells_genes_apart(all, member, column, &counts))
            break;
        double errors = ALIGN.survey.primer_errors * column_clones(&counts);
        double mutations = ALIGN.survey.framework_rate * counts.mutations;
        score += mutations - log1p(mutations / errors) * (counts.wrong[0] + counts.wrong[1] +
                                                          counts.wrong[2] + counts.wrong[3]);
        end = score > best - 1 ? column + 1 : end;
        best = MAX(best, score);
        tried++;
    }
    return (PrimerColumns){(uint16_t)(signs.end ? signs.end : end), (uint16_t)end};
}

static bool is_first_of_family(const CloneDifferences *all, size_t at)
{
    for (size_t i = 0; i < at; i++)
        if (same_family(all->genes.at[i], all->genes.at[at]))
            return false;
    return true;
}

void primers_learn(Primers *primers, const CloneDifferences *differences, const GeneIndex *index,
                   bool fitting)
{
    bool on_v = has_primers(differences, 'V'), on_j = fitting && has_primers(differences, 'J');
    if (on_v) {
        primers->v_columns.len = primers->v_columns.cap = index->v_clusters.len * N_FRAMEWORKS;
        primers->v_columns.at = xcalloc(primers->v_columns.len, sizeof *primers->v_columns.at);
    }
    for (size_t i = 0; i < differences->genes.len; i++) {
        const GeneDifferences *gene = differences->genes.at[i];
        bool is_v = gene->allele->segment == 'V';
        if (!(is_v ? on_v : on_j) || !is_first_of_family(differences, i))
            continue;
        PrimerColumns columns = masked_columns(differences, gene);
        if (!is_v)
            primers->j_columns[gene->allele->locus] = columns;
        for (size_t cluster = 0; is_v && cluster < index->v_clusters.len; cluster++)
            if (str_equal(allele_family(index->v_clusters.at[cluster].members->allele->name),
                          gene->family))
                primers->v_columns.at[cluster * N_FRAMEWORKS + (size_t)gene->framework] = columns;
    }
}

static int locate_column(const GeneMatch *v, int column)
{
    return path_locate(&v->path, target_position(v->target, column));
}

int64_t v_primer_length(const Primers *primers, const GeneMatch *v, int64_t offset)
{
    int start = path_read_start(&v->path);
    if (!primers->v_columns.len || offset + start > ALIGN.survey.lead)
        return 0;
    PrimerColumns columns =
        primers->v_columns.at[v->target->cluster * N_FRAMEWORKS + first_framework(v)];
    if (locate_column(v, columns.shown) <= start)
        return 0;
    return offset + MIN(locate_column(v, columns.masked), start + ALIGN.survey.length);
}

int64_t j_primer_length(const Primers *primers, const GeneMatch *j, int64_t end)
{
    PrimerColumns columns = primers->j_columns[j->target->allele->locus];
    int last = path_read_end(&j->path), beyond = j->target->core_start + J_COLUMNS;
    if (!columns.masked || end - last > ALIGN.survey.lead ||
        path_locate(&j->path, beyond - columns.shown) >= last)
        return 0;
    return end - MAX(path_locate(&j->path, beyond - columns.masked), last - ALIGN.survey.length);
}
