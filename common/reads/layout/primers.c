/* Finding a set of primers, and where each ends.
 *
 * Reads are grouped by their first bases. In each group, every column is weighed as a primer's
 * against a gene's:
 *
 * - A primer does not mutate. The count of reads that have neither the group's base nor their own
 *   allele's is negative binomial, around the read errors alone or around those and hypermutation.
 * - A primer overwrites the gene. Reads that have the group's base against their own allele's are
 *   common in a primer, and in a gene only as common as the reference is wrong further in.
 *
 * The sum up to a length, with a prior, gives that length's posterior. A low quantile of that
 * is cut, and the bases up to a high one are doubtful. */
#include "reads/layout/sample.h"

#include "base/dict.h"
#include "model/evidence.h"
#include "model/targeting.h"
#include "seq/bases.h"

#include <float.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

/* Sizes: the bases of a word that starts a group (and more than any stagger's phases), a bound on
 * the time for reads that start anywhere, and room for the longest primer and 50 bases more. */
enum { SEED_BASES = 16, MOST_GROUPS = 96, COLUMNS = 100 };

/* Counts of the reads whose base is of good quality. */
typedef struct {
    double bases[BASE_OTHER], reads, errors;
    unsigned top;
    uint8_t set;        /* the top base, and others that a degenerate primer may have */
    double in_gene;     /* V or J */
    double with_allele; /* there, or in a constant gene */
    double stray;       /* neither in the set nor their allele's */
    double overwritten; /* the top base, against their allele's */
    double edges;       /* reads that begin to match a gene here */
    double mutability;
} PrimerColumn;

typedef struct {
    VEC(SampledEnd) reads; /* with the cursor at the group's first base */
    PrimerColumn columns[COLUMNS];
    size_t outside; /* the columns before V or J */
} PrimerGroup;

typedef VEC(PrimerGroup) PrimerGroups;

static int word_mismatches(uint64_t one, uint64_t other)
{
    uint64_t differ = one ^ other;
    return __builtin_popcountll((differ | differ >> 1) & UINT64_C(0x5555555555555555));
}

typedef struct {
    const SampledEnd *read;
    uint64_t words[SEED_BASES]; /* the SEED_BASES at each offset of a stagger */
} UngroupedRead;

static uint64_t commonest_start(const UngroupedRead *reads, size_t count, size_t *most)
{
    uint64_t *words = xmalloc(count + 1, sizeof *words), best = NO_WORD;
    for (size_t i = 0; i < count; i++)
        words[i] = reads[i].words[0];
    sort_items(words, count, sizeof *words, compare_uint64);
    *most = 0;
    for (size_t start = 0, end = 0; start < count && words[start] != NO_WORD; start = end) {
        while (end < count && words[end] == words[start])
            end++;
        if (end - start > *most) {
            *most = end - start;
            best = words[start];
        }
    }
    free(words);
    return best;
}

/* The commonest start takes every read that has it after some stagger, and so on with the rest. A
 * read that has no room for a primer before its junction was cut to that. */
static PrimerGroups group_reads(const SampledEnds *reads, const Oligos *known)
{
    VEC(UngroupedRead) rest = {0};
    for (const SampledEnd *read = reads->at; read < reads->at + reads->len; read++) {
        if (read->cursor + (int)READS.usual_primer > read->junction_start ||
            sampled_match(read, known->at, known->len, READS.most_stagger).oligo)
            continue;
        vec_push(&rest, (UngroupedRead){read});
        for (size_t offset = 0; offset <= READS.most_stagger; offset++)
            rest.at[rest.len - 1].words[offset] = sampled_word(read, (int)offset, SEED_BASES);
    }
    PrimerGroups groups = {0};
    for (size_t most; groups.len < MOST_GROUPS;) {
        uint64_t seed = commonest_start(rest.at, rest.len, &most);
        if (most < READS.least_group)
            break;
        vec_push(&groups, (PrimerGroup){0});
        PrimerGroup *group = &groups.at[groups.len - 1];
        size_t kept = 0;
        for (size_t i = 0; i < rest.len; i++) {
            size_t offset = 0;
            while (offset <= READS.most_stagger &&
                   word_mismatches(rest.at[i].words[offset], seed) > READS.group_mismatches)
                offset++;
            if (offset > READS.most_stagger) {
                rest.at[kept++] = rest.at[i];
            } else {
                vec_push(&group->reads, *rest.at[i].read);
                group->reads.at[group->reads.len - 1].cursor += (int)offset;
            }
        }
        rest.len = kept;
    }
    vec_free(&rest);
    return groups;
}

static void count_column(const PrimerGroup *group, int number, PrimerColumn *column)
{
    double by_allele[BASE_OTHER + 1][BASE_OTHER] = {{0}};
    for (const SampledEnd *read = group->reads.at; read < group->reads.at + group->reads.len;
         read++) {
        int at = read->cursor + number;
        unsigned base = base_code(sampled_base(read, number));
        column->edges += at == read->known_start;
        if (base == BASE_OTHER || phred_of(read->quality[at]) < LEAST_QUALITY)
            continue;
        by_allele[base_code(read->germline[at])][base]++;
        column->bases[base]++;
        column->reads++;
        column->errors += error_chance(read->quality[at]);
        column->in_gene += at >= read->gene_start;
    }
    for (unsigned base = 0; base < BASE_OTHER; base++)
        column->top = column->bases[base] > column->bases[column->top] ? base : column->top;
    for (unsigned base = 0; base < BASE_OTHER; base++) {
        bool shared = base == column->top ||
                      column->bases[base] >=
                          MAX((double)READS.least_group, READS.shared_base * column->reads);
        column->set |= (uint8_t)(shared << base);
        for (unsigned allele = 0; allele <= BASE_OTHER; allele++) {
            double count = by_allele[allele][base];
            column->with_allele += allele != BASE_OTHER ? count : 0;
            column->stray += !shared && base != allele ? count : 0;
            column->overwritten +=
                base == column->top && base != allele && allele != BASE_OTHER ? count : 0;
        }
    }
}

static void count_columns(PrimerGroup *group, LayoutEndName name)
{
    char letters[COLUMNS], sense[COLUMNS];
    for (int i = 0; i < COLUMNS; i++) {
        count_column(group, i, &group->columns[i]);
        letters[i] = sense[i] = BASE_LETTERS[group->columns[i].top];
    }
    while (group->outside < COLUMNS &&
           2 * group->columns[group->outside].in_gene <= group->columns[group->outside].reads)
        group->outside++;
    if (name == END_C)
        reverse_complement((Str){letters, COLUMNS}, sense);
    const Targeting *table = targeting_table(LOCUS_ANY);
    for (size_t i = 0; i < COLUMNS; i++)
        group->columns[name == END_C ? COLUMNS - 1 - i : i].mutability =
            table[targeting_context((Str){sense, COLUMNS}, i)].mutability;
}

/* More reads than mutation gives. */
static bool is_common(double reads, const PrimerColumn *column)
{
    return reads >= MAX((double)READS.least_group, READS.minor_share * column->reads);
}

/* The mean of the lower two thirds passes over the columns at which a group's genes differ. Unlike
 * a quantile, it is not 0 where a few clones leave most columns without a mutation. */
static void measure_variation(const PrimerGroup *largest, GeneVariation *variation)
{
    double rates[COLUMNS], overwritten = 0;
    size_t count = 0;
    for (const PrimerColumn *column = largest->columns + READS.inner_start;
         column < largest->columns + COLUMNS; column++) {
        if (2 * column->in_gene > column->reads) {
            rates[count++] =
                MAX(column->stray - column->errors, 0) / (column->in_gene * column->mutability);
            overwritten += is_common(column->overwritten, column);
        }
    }
    if (count == 0)
        return;
    gsl_sort(rates, 1, count);
    size_t kept = 2 * count / 3;
    double mutated = 0;
    for (size_t i = 0; i < kept; i++)
        mutated += rates[i] / (double)kept;
    double unlike = MAX(overwritten / (double)count, READS.novel_bases);
    /* Genes that the reference lacks pass for mutations, so another species' rate counts for less.
     */
    *variation = (GeneVariation){mutated * MIN(READS.other_species / unlike, 1), unlike};
}

static double negative_binomial(double count, double mean, double shape)
{
    return gsl_ran_negative_binomial_pdf((unsigned)count, shape / (shape + mean), shape);
}

/* Nats for a primer. Each side allows for a column that breaks its rule, a degenerate one in a
 * primer and a conserved one in a gene, so no column decides alone. */
static double column_score(const PrimerColumn *column, GeneVariation variation)
{
    if (column->reads == 0)
        return 0;
    double unmutated = column->errors + READS.synthesis_errors * column->reads;
    double mutated = unmutated + variation.mutated * column->mutability * column->in_gene;
    double in_primer = negative_binomial(column->stray, unmutated, READS.primer_shape) + DBL_MIN;
    double in_gene = negative_binomial(column->stray, mutated, READS.gene_shape) + DBL_MIN;
    double odd = READS.odd_columns;
    double score =
        log(((1 - odd) * in_primer + odd * in_gene) / ((1 - odd) * in_gene + odd * in_primer));
    if (2 * column->with_allele < column->reads)
        return score;
    double wrong = MIN(variation.unlike_reference, READS.primer_differs);
    return score + log(is_common(column->overwritten, column)
                           ? READS.primer_differs / wrong
                           : (1 - READS.primer_differs) / (1 - wrong));
}

static double length_prior(size_t length)
{
    double excess = (double)(length - MIN(length, READS.usual_most));
    return length < READS.usual_primer ? 0 : exp(-excess / (double)READS.length_spread);
}

/* Nats for a primer of any length against none, from the bases of V and J. */
static double group_score(const PrimerGroup *group, GeneVariation variation)
{
    double score = 0, priors = 0, likelihood = 0;
    for (size_t length = 1; length <= READS.most_primer; length++) {
        const PrimerColumn *last = &group->columns[length - 1];
        score += 2 * last->in_gene > last->reads ? column_score(last, variation) : 0;
        priors += length_prior(length);
        likelihood += length_prior(length) * exp(score);
    }
    return log(likelihood / priors);
}

/* The group's primer, as far as it is sure, with the bases after it that are in doubt. */
static Oligo group_primer(const PrimerGroup *group, GeneVariation variation)
{
    double weights[MAX_OLIGO + 1], score = 0, total = 0;
    for (size_t length = 1; length <= READS.most_primer; length++) {
        const PrimerColumn *last = &group->columns[length - 1], *next = last + 1;
        score += column_score(last, variation);
        /* A primer that is foreign to the genes ends where they begin, unless it overwrites them.
         */
        bool at_edge = 2 * next->edges > (double)group->reads.len &&
                       2 * next->overwritten <= next->reads && length >= READS.least_primer &&
                       length <= READS.longest_usual;
        total += weights[length] = (at_edge ? READS.edge_odds : length_prior(length)) * exp(score);
    }
    Oligo oligo = {0};
    size_t reach = 0;
    /* `longer` is the weight of the lengths above `reach`, under which the next base is primer. */
    double longer = total;
    while (longer > READS.doubt_chance * total) {
        bool usual = reach < MAX(group->outside, READS.usual_primer);
        if (longer > (usual ? READS.cut_chance : READS.cut_in_gene) * total)
            oligo.sets[oligo.length++] = group->columns[reach].set;
        longer -= weights[++reach];
    }
    /* Similar primers share a group, and mutations show only where the shortest of them ends. */
    if (group->outside == 0)
        reach = MAX(reach, READS.usual_most);
    const SampledEnd *read = group->reads.at;
    reach = MIN(reach, (size_t)MAX(read->junction_start - read->cursor, 0));
    oligo.doubtful = reach > MAX(group->outside, oligo.length) ? reach - oligo.length : 0;
    return oligo;
}

/* The same, with its bases inside V or J doubted instead of cut. */
static Oligo outside_genes(Oligo oligo, size_t outside)
{
    for (; oligo.length > outside; oligo.doubtful++)
        oligo.sets[--oligo.length] = 0;
    return oligo;
}

/* The share of the reads whose bases from that column on recur in their allele, and yet are not one
 * of its two commonest versions, which the subject's chromosomes may explain. */
static double share_of_further_versions(const SampledEnds *reads, int column)
{
    Dict versions = {0}, alleles = {0};
    uint32_t *counts = xcalloc(reads->len, sizeof *counts),
             (*commonest)[2] = xcalloc(reads->len, sizeof *commonest);
    size_t length = READS.usual_most, further = 0;
    for (const SampledEnd *read = reads->at; read < reads->at + reads->len; read++) {
        char key[2 * MAX_OLIGO];
        int at = read->cursor + column;
        if (at + MAX_OLIGO > SAMPLED_BASES || at < read->gene_start)
            continue;
        memcpy(key, read->germline + at, length);
        memcpy(key + length, read->bases + at, length);
        counts[dict_add(&versions, (Str){key, 2 * length})]++;
    }
    for (size_t i = 0; i < versions.keys.len; i++) {
        uint32_t *two = commonest[dict_add(&alleles, (Str){versions.keys.at[i].at, length})];
        uint32_t *less = two + (two[1] < two[0]), third = MIN(*less, counts[i]);
        *less = MAX(*less, counts[i]);
        further += third >= READS.least_group ? third : 0;
    }
    dict_free(&versions);
    dict_free(&alleles);
    free(counts);
    free(commonest);
    return (double)further / (double)reads->len;
}

PrimerSet propose_primers(const SampledEnds *reads, LayoutEndName name, const Oligos *known,
                          GeneVariation *variation)
{
    PrimerGroups groups = group_reads(reads, known);
    PrimerGroup *end = groups.at + groups.len, *largest = groups.at;
    for (PrimerGroup *group = groups.at; group < end; group++) {
        count_columns(group, name);
        largest = group->reads.len > largest->reads.len ? group : largest;
    }
    if (name == END_V && groups.len)
        measure_variation(largest, variation);

    double further = name == END_V ? share_of_further_versions(reads, 0) : 0;
    PrimerSet set = {.pooled = further >= READS.pool_share &&
                               further >= READS.pool_excess *
                                              share_of_further_versions(reads, READS.inner_start)};
    GeneVariation at_start = {variation->mutated * READS.start_mutates,
                              variation->unlike_reference};
    for (PrimerGroup *group = groups.at; group < end; group++) {
        set.score += group_score(group, *variation);
        set.wary_score += group_score(group, at_start);
        Oligo primer = group_primer(group, *variation);
        vec_push(&set.oligos, primer);
        if (group->outside >= READS.least_primer &&
            (name == END_C || group->outside <= READS.most_leader))
            vec_push(&set.outside_genes, outside_genes(primer, group->outside));
        if (group == largest && group->outside < READS.least_primer)
            set.reach = primer.length + primer.doubtful;
        vec_free(&group->reads);
    }
    set.share = share_found(reads, &set.oligos, READS.most_stagger);
    set.outside_share = share_found(reads, &set.outside_genes, READS.most_stagger);
    vec_free(&groups);
    return set;
}
