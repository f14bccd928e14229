#include "dgene/assign/assign.h"

#include "base/report.h"
#include "germline/row_locus.h"
#include "io/stream/output.h"
#include "io/table/cells.h"
#include "seq/allele.h"

/* The paper's: a known gene may have this many more bases at either end. */
enum { MAX_EXTRA_BASES = 3, VARIATION_PERCENT = 75 };
/* What is left without them must be this long, or any short sequence would be known. */
enum { MIN_CORE = 7 };
/* A mismatch, or a base beyond the known allele's end, costs 1. */
enum { GAP_COST = 2 };
/* IMGT's alleles of one human D gene differ by up to 2 bases. The shortest D genes have 10. */
enum { MAX_ALLELE_SUBSTITUTIONS = 2, MIN_NOVEL_GENE = 10 };

Germline *known_genes_load(TextList paths, AlleleList *genes)
{
    Germline *set = paths.len ? germline_read(paths) : germline_load(paths, "D");
    *genes = germline_select(set, 'D', LOCUS_ANY);
    if (genes->len == 0)
        fail("the -g files hold no D genes; give a D set, or leave -g out for the human one");
    if (genes->len > MAX_KNOWN_GENES)
        fail("the -g files hold over %d D alleles; is one of them a file of reads?",
             MAX_KNOWN_GENES);
    return set;
}

/* Each step is M (match), X (mismatch), I (a base of the gene alone) or D (of the allele alone). */
typedef struct {
    char steps[2 * MAX_CDR3 + 1];
    size_t n_steps, matches, start, end; /* [start, end) of the allele */
    bool known, equal;
} Alignment;

static void add_steps(Alignment *alignment, char step, size_t count)
{
    memset(alignment->steps + alignment->n_steps, step, count);
    alignment->n_steps += count;
}

/* The longest core of the gene that is part of the allele. */
static bool align_as_known(Str gene, Str allele, Alignment *alignment)
{
    for (size_t extra = 0; extra <= 2 * (size_t)MAX_EXTRA_BASES; extra++) {
        if (extra && gene.len < MIN_CORE + extra)
            break;
        for (size_t left = 0; left <= MIN(extra, MAX_EXTRA_BASES); left++) {
            size_t core = gene.len - extra;
            const char *at = memmem(allele.at, allele.len, gene.at + left, core);
            if (!at || extra - left > MAX_EXTRA_BASES)
                continue;
            size_t start = (size_t)(at - allele.at);
            *alignment = (Alignment){.matches = core, .start = start, .end = start + core};
            alignment->known = true;
            alignment->equal = str_equal(gene, allele);
            add_steps(alignment, 'I', left);
            add_steps(alignment, 'M', core);
            add_steps(alignment, 'I', extra - left);
            return true;
        }
    }
    return false;
}

static int insertion_cost(size_t j, Str allele)
{
    return j == 0 || j == allele.len ? 1 : GAP_COST;
}

/* Semi-global alignment by edit cost (Sellers 1980): all of the gene, any part of the allele. */
static void align_with_changes(Str gene, Str allele, Alignment *alignment)
{
    int16_t cost[gene.len + 1][allele.len + 1];
    memset(cost[0], 0, sizeof cost[0]);
    for (size_t i = 1; i <= gene.len; i++) {
        cost[i][0] = (int16_t)i;
        for (size_t j = 1; j <= allele.len; j++) {
            int diagonal = cost[i - 1][j - 1] + (gene.at[i - 1] != allele.at[j - 1]);
            int gap = MIN(cost[i - 1][j] + insertion_cost(j, allele), cost[i][j - 1] + GAP_COST);
            cost[i][j] = (int16_t)MIN(diagonal, gap);
        }
    }
    size_t i = gene.len, j = allele.len;
    for (size_t end = allele.len; end > 0; end--)
        j = cost[i][end] < cost[i][j] ? end : j;
    *alignment = (Alignment){.end = j};
    char *last = alignment->steps + sizeof alignment->steps, *step = last;
    while (i > 0) {
        bool same = j > 0 && gene.at[i - 1] == allele.at[j - 1];
        if (j > 0 && cost[i][j] == cost[i - 1][j - 1] + !same)
            *--step = same ? 'M' : 'X';
        else
            *--step =
                j == 0 || cost[i][j] == cost[i - 1][j] + insertion_cost(j, allele) ? 'I' : 'D';
        alignment->matches += *step == 'M';
        i -= *step != 'D';
        j -= *step != 'I';
    }
    alignment->start = j;
    alignment->n_steps = (size_t)(last - step);
    memmove(alignment->steps, step, alignment->n_steps);
    alignment->steps[alignment->n_steps] = '\0';
}

/* Positive if `one` is the nearer. */
static int compare_nearness(const Alignment *one, const Alignment *other)
{
    if (one->known != other->known)
        return COMPARE(one->known, other->known);
    int order = COMPARE(one->matches * other->n_steps, other->matches * one->n_steps);
    return order ? order : COMPARE(one->equal, other->equal);
}

static void describe(const Alignment *alignment, Str gene, Str allele, Buf *out)
{
    size_t i = 0, j = alignment->start;
    for (size_t at = 0, run; at < alignment->n_steps; at += run) {
        char step = alignment->steps[at];
        for (run = 1; step != 'X' && at + run < alignment->n_steps; run++)
            if (alignment->steps[at + run] != step)
                break;
        if (step != 'M' && out->len)
            buf_char(out, ',');
        if (step == 'X')
            buf_printf(out, "%c%zu%c", allele.at[j], j + 1, gene.at[i]);
        else if (step == 'D')
            buf_printf(out, "del%zu%.*s", j + 1, (int)run, allele.at + j);
        else if (step == 'I' && (at == 0 || at + run == alignment->n_steps))
            buf_printf(out, "%s+%.*s", at ? "end" : "start", (int)run, gene.at + i);
        else if (step == 'I')
            buf_printf(out, "ins%zu%.*s", j, (int)run, gene.at + i);
        i += step == 'D' ? 0 : run;
        j += step == 'I' ? 0 : run;
    }
}

static void apply_substitutions(const Alignment *alignment, Str gene, Str allele, Buf *variant)
{
    const char *steps = alignment->steps;
    size_t first = strspn(steps, "I"), end = first + strspn(steps + first, "MX");
    variant->len = 0;
    if (end + strspn(steps + end, "I") < alignment->n_steps)
        return;
    buf_str(variant, allele);
    memcpy(variant->at + alignment->start, gene.at + first, end - first);
}

void classify_gene(Str gene, AlleleList known, Classification *result)
{
    Alignment best = {0}, alignment;
    const Allele *first = known.at[0], *last = first;
    for (size_t i = 0; i < known.len; i++) {
        const Allele *allele = known.at[i];
        if (!align_as_known(gene, allele->bases, &alignment)) {
            if (best.known)
                continue;
            align_with_changes(gene, allele->bases, &alignment);
        }
        int order = i == 0 ? 1 : compare_nearness(&alignment, &best);
        if (order < 0 || (order == 0 && str_equal(allele->call, last->call)))
            continue;
        if (order > 0) {
            best = alignment;
            first = allele;
            result->nearest.len = 0;
        } else {
            buf_char(&result->nearest, ',');
        }
        buf_str(&result->nearest, allele->call);
        last = allele;
    }
    bool similar = 100 * best.matches > VARIATION_PERCENT * best.n_steps;
    result->gene_class = best.known ? CLASS_KNOWN
                         : similar  ? CLASS_NOVEL_VARIATION
                                    : CLASS_NOVEL_GENE;
    result->identity = (double)best.matches / (double)best.n_steps;
    result->start = best.start + 1;
    result->end = best.end;
    result->differences.len = 0;
    describe(&best, gene, first->bases, &result->differences);
    result->first = first;
    apply_substitutions(&best, gene, first->bases, &result->variant);
}

/* The gene as an allele for a germline set. With few substitutions it is a new allele of the
 * nearest gene, and has that gene's ends; else it is a new gene of `locus`, named by its sequence.
 * False if it is known, or too short to be told from chance. */
static bool novel_d_allele(Str gene, const Classification *found, Locus locus, Buf *name,
                           Str *sequence)
{
    if (found->gene_class == CLASS_KNOWN || gene.len < MIN_NOVEL_GENE || gene.len > MAX_D_BASES)
        return false;
    const Allele *parent = found->first;
    name->len = 0;
    buf_str(name, parent->name);
    size_t substitutions = 0;
    for (size_t i = 0; i < found->variant.len; i++) {
        if (found->variant.at[i] == parent->bases.at[i])
            continue;
        buf_printf(name, "_%c%zu%c", parent->bases.at[i], i + 1, found->variant.at[i]);
        substitutions++;
    }
    /* It must span most of that gene and little else. A filler may be another species' gene. */
    size_t covered = found->end + 1 - found->start;
    *sequence = buf_view(&found->variant);
    if (substitutions && substitutions <= MAX_ALLELE_SUBSTITUTIONS && !parent->filler &&
        gene.len <= covered + MAX_EXTRA_BASES &&
        100 * covered > VARIATION_PERCENT * parent->bases.len)
        return true;
    name->len = 0;
    buf_text(name, locus_name(locus));
    allele_name_by_sequence(name, STR("D0"), gene); /* 0 is OGRDB's unknown family */
    *sequence = gene;
    return true;
}

void write_novel_d(Table *table, int column, const Germline *set, Locus default_locus)
{
    LocusColumns locus_columns = find_locus_columns(table);
    Output *output = output_open();
    Buf *out = output_text(output), name = {0};
    buf_text(out, "allele\tlocus\tsegment\tparent\tsequence\n");
    Classification found = {0};
    Dict written = {0};
    for (const Row *row; (row = table_next(table));) {
        Locus locus = row_locus(row, locus_columns);
        if (!locus_has_d(locus))
            locus = default_locus;
        AlleleList known = germline_select(set, 'D', locus);
        Str gene = candidate_of_row(row, column), sequence;
        if (known.len == 0)
            row_fail(row, "the set has no %s genes; check -g and --locus", locus_name(locus));
        if (gene.len == 0)
            continue;
        classify_gene(gene, known, &found);
        size_t before = written.keys.len;
        if (!novel_d_allele(gene, &found, locus, &name, &sequence) ||
            dict_add(&written, buf_view(&name)) < before)
            continue;
        cell_str(out, buf_view(&name));
        buf_printf(out, "%s\tD\t", locus_name(locus));
        cell_str(out, found.gene_class == CLASS_NOVEL_GENE ? STR("") : found.first->call);
        cell_str(out, sequence);
        end_row(out);
    }
    output_close(output);
    report_count("novel_d", NO_GROUP, written.keys.len);
    classification_free(&found);
    dict_free(&written);
    buf_free(&name);
}

void classification_free(Classification *classification)
{
    buf_free(&classification->nearest);
    buf_free(&classification->differences);
    buf_free(&classification->variant);
}
