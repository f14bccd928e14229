/* Haplotypes, after Gidoni et al. (2019) and RAbHIT (Peres et al. 2019). Recombination joins genes
 * of one chromosome. So where a J or D gene, the anchor, has two alleles with shares p and q, an
 * allele of another gene that is seen in a clones with the first and b with the second has the
 * likelihood x^a (1 - x)^b, where
 *
 *     x = 1 - e - c q   if it lies on the first chromosome alone,
 *     x = e + c p       if on the second alone,
 *     x = p             if on both.
 *
 * Here e is the chance of a wrong anchor call, and c the share of PCR chimeras, which take their
 * anchor from a molecule drawn at random. Most of those cannot be seen in a read, as they switch
 * after the V or between copies of one V gene, so c is fitted to all of a subject's V alleles. The
 * same ratios for all of a gene's alleles together show a deletion.
 *
 * A chromosome has one allele of a gene, unless the gene is duplicated. So the reads of a further
 * allele must be likelier as an equally used copy than as strays from the other chromosome, and
 * than as miscalls of the first, by more than the prior odds against a duplication.
 *
 * The stages:
 * 1. calls.c counts the clones with each combination of calls, and d_markers.c checks each D call
 *    against its junction.
 * 2. anchor.c finds the genes that can serve as anchors.
 * 3. genes.c weighs each gene's alleles. An anchor that separates none gives way to the next. */
#include "base/report.h"
#include "genotype/haplotype/stages.h"
#include "io/stream/output.h"
#include "io/table/cells.h"
#include "seq/allele.h"

#include <inttypes.h>

const HaplotypeParameters HAPLOTYPE = {
    .miscall_share = 0.125,   /* of a gene's clones; TIgGER's bar for an allele */
    .second_copy_odds = -1.4, /* log10; RAbHIT has 18 in 425 calls, in five of Gidoni's people */
    .overall_worth = 30, /* clones with the anchor; so many fix a share to 0.1, as the others do */
    /* A call of several alleles is only a poor read if narrower calls are at least this common.
     * Chosen on Gidoni's full-length and FR2 libraries. */
    .narrower_share = 0.25,
    .third_allele_ratio = 0.5, /* to an anchor's second allele: halfway to two mixed subjects */
    .most_chimeras = 0.4,      /* of the clones; a real multiplex PCR had 0.23 */
    .uneven_share = 0.1,       /* of the alleles on both chromosomes, as duplicated ones; a guess */
    .uneven_shape = 3,        /* of Beta(3, 3), by which 9 in 10 of those are split within 4 to 1 */
    .least_anchor_reads = 10, /* clones of its rarer allele: about the fewest to show a deletion */
    .most_shared = 10,        /* alleles on both chromosomes beside one that is not; a guess */
    .marker_length = 11,      /* bases of a D; a junction holds so many by chance once in 100,000 */
    .marker_flank = 3,        /* bases; added ones mimic fewer once in 16 or more often */
};

typedef struct {
    const HaplotypeSettings *settings;
    DMarkers markers;
    bool phased; /* some locus of some group was */
    Buf problem; /* the latest is held back, as it may end the program */
} Phasing;

/* An aligner that breaks ties can make any D gene look heterozygous. True for a J gene, or if
 * junctions bore the calls out. */
static bool is_checked(const Anchor *anchor)
{
    return anchor->segment == 'J' || anchor->must_rule_out[0];
}

/* Writes the haplotype, unless it shows that the anchor does not serve after all. Two J genes that
 * pass for alleles share nearly every V, though one V may favour one of them. */
static void try_anchor(Phasing *phasing, CallCountList calls, Anchor *anchor, Buf *out)
{
    size_t mark = out->len;
    PhasingSummary found = phase_genes(calls, anchor, phasing->settings, out);
    if (found.n_separated > (found.n_shared > HAPLOTYPE.most_shared) ||
        (phasing->settings->anchor_gene && is_checked(anchor))) {
        phasing->phased = true;
        Buf key = {0};
        buf_str(&key, calls.at->group);
        cell_str(&key, allele_locus(anchor->gene));
        report_finding("chimera_share", buf_view(&key), "%.2f", found.chimeras);
        buf_free(&key);
    } else {
        anchor->verdict = ANCHOR_UNLINKED;
        out->len = mark;
    }
}

/* `anchor` is the gene that came nearest to serving, if there is any. */
static void explain(Phasing *phasing, Str group, const Anchor *anchor)
{
    static const char *const REASONS[] = {
        [ANCHOR_TOO_MANY_ALLELES] = "has three common alleles, as when subjects are mixed",
        [ANCHOR_NOT_TOLD_APART] =
            "has too few reads that cover the bases telling its alleles apart",
        [ANCHOR_UNLINKED] = "has calls that separate no V alleles, so they are too few or wrong",
        [ANCHOR_TOO_FEW_READS] = "has too few reads",
        [ANCHOR_HOMOZYGOUS] = "is homozygous",
        [ANCHOR_NO_ALLELE_CALLS] = "has no call of one allele, as when vdjalign had no -g for it",
    };
    const char *anchor_gene = phasing->settings->anchor_gene;
    Buf *problem = &phasing->problem;
    if (problem->len)
        warning("no_anchor", "%s", buf_cstring(problem));
    problem->len = 0;
    for (Str cell; str_next(&group, '\t', &cell);)
        buf_printf(problem, STR_FORMAT "%s", STR_ARGS(cell), group.len ? " " : ": ");
    Str locus = anchor ? allele_locus(anchor->gene) : STR("");
    if (!anchor_gene)
        buf_printf(problem, "no J or D gene can serve as an anchor%s" STR_FORMAT "; ",
                   anchor ? " in " : "", STR_ARGS(locus));
    if (!anchor) {
        buf_printf(problem, "no read calls %s", anchor_gene ? anchor_gene : "one");
        return;
    }
    buf_printf(problem, STR_FORMAT " %s (%" PRId64 " %s", STR_ARGS(anchor->gene),
               REASONS[anchor->verdict], anchor->gene_reads,
               phasing->settings->every_read ? "reads" : "clones");
    for (int side = 0; side < 2; side++)
        if (anchor->alleles[side].len)
            buf_printf(problem, ", %" PRId64 " for " STR_FORMAT, anchor->reads[side],
                       STR_ARGS(anchor->alleles[side]));
    buf_char(problem, ')');
    if (anchor->verdict == ANCHOR_UNLINKED && is_checked(anchor))
        buf_text(problem, "; name it with --anchor to use it anyway");
}

static void phase_group(Phasing *phasing, CallCountList calls, Buf *out)
{
    const char *only = phasing->settings->anchor_gene;
    AnchorList anchors = anchors_survey(calls, &phasing->markers, phasing->settings->least_share);
    bool tried = false;
    for (size_t first = 0, end = 0; first < anchors.len; first = end) {
        Str locus = allele_locus(anchors.at[first].gene);
        const Anchor *best = NULL;
        for (; end < anchors.len && str_equal(allele_locus(anchors.at[end].gene), locus); end++) {
            Anchor *anchor = &anchors.at[end];
            if ((best && best->verdict == ANCHOR_SERVES) ||
                (only && !str_equal_nocase(anchor->gene, allele_gene(str_of(only)))))
                continue;
            if (anchor->verdict == ANCHOR_SERVES)
                try_anchor(phasing, calls, anchor, out);
            if (!best || anchor->verdict == ANCHOR_SERVES)
                best = anchor;
        }
        tried |= best != NULL;
        if (best && best->verdict != ANCHOR_SERVES)
            explain(phasing, calls.at->group, best);
    }
    if (!tried)
        explain(phasing, calls.at->group, NULL);
    vec_free(&anchors);
}

void haplotypes_write(Table *table, const HaplotypeSettings *settings, const Germline *germline)
{
    Phasing phasing = {settings};
    if (settings->junction != NO_COLUMN)
        phasing.markers = d_markers_new(germline);
    Dict keys = {0};
    CallCountList calls = call_counts_read(table, settings, &phasing.markers, &keys);
    Output *output = output_open();
    Buf *out = output_text(output);
    groups_header(&settings->groups, table, out);
    buf_text(out, "gene\tanchor_allele\talleles\tstate\tcounts\treads\tconfidence\tambiguous\n");
    for (size_t first = 0, end = 0; first < calls.len; first = end) {
        while (end < calls.len && str_equal(calls.at[end].group, calls.at[first].group))
            end++;
        phase_group(&phasing, (CallCountList){calls.at + first, end - first}, out);
        if (phasing.phased)
            output_drain(output);
    }
    if (phasing.problem.len && !phasing.phased)
        fail_too_few("%s%s", buf_cstring(&phasing.problem),
                     settings->anchor_gene ? "; leave out --anchor to try others" : "");
    if (phasing.problem.len)
        warning("no_anchor", "%s", buf_cstring(&phasing.problem));
    output_close(output);
    buf_free(&phasing.problem);
    arena_free(&phasing.markers.arena);
    vec_free(&calls);
    dict_free(&keys);
}
