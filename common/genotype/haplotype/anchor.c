/* Anchors: heterozygous J or D genes, whose alleles tell which chromosome a read comes from. */
#include "genotype/haplotype/stages.h"
#include "seq/allele.h"

static Str call_of(const CallCount *calls, char segment)
{
    return segment == 'J' ? calls->j : calls->d;
}

int anchor_side(const Anchor *anchor, const CallCount *calls)
{
    for (int side = 0; side < 2; side++)
        if (anchor->alleles[side].len &&
            str_equal(call_of(calls, anchor->segment), anchor->alleles[side]))
            return anchor->must_rule_out[side] & ~calls->ruled_out ? -1 : side;
    return -1;
}

Str call_sole_gene(Str call)
{
    Str gene = allele_gene(call_first(call));
    for (Str name; call_next(&call, &name);)
        if (!str_equal(allele_gene(name), gene))
            return STR("");
    return gene;
}

static void rank_allele(Anchor *anchor, Str name, int64_t reads)
{
    for (size_t i = COUNT_OF(anchor->calls); i-- > 0 && reads > anchor->calls[i];) {
        if (i + 1 < COUNT_OF(anchor->calls)) {
            anchor->alleles[i + 1] = anchor->alleles[i];
            anchor->calls[i + 1] = anchor->calls[i];
        }
        anchor->alleles[i] = name;
        anchor->calls[i] = reads;
    }
}

static void order_alleles(Anchor *anchor, const DMarkers *markers)
{
    Str one = anchor->alleles[0], other = anchor->alleles[1];
    bool swap = str_compare(one, other) > 0;
    anchor->alleles[swap] = one;
    anchor->alleles[!swap] = other;
    if (d_markers_bit(markers, one) && d_markers_bit(markers, other))
        for (int side = 0; side < 2; side++)
            anchor->must_rule_out[side] = d_markers_bit(markers, anchor->alleles[!side]);
}

static AnchorVerdict judge(const Anchor *anchor, double least_share)
{
    double second = (double)anchor->calls[1], pair = (double)anchor->calls[0] + second;
    if (pair == 0)
        return ANCHOR_NO_ALLELE_CALLS;
    /* Where most of a D gene's calls are ties, chance bases decide many of the rest. */
    if (second > 0 && anchor->segment == 'D' && !anchor->must_rule_out[0] &&
        2 * pair < (double)anchor->gene_reads)
        return ANCHOR_NOT_TOLD_APART;
    if (second < least_share * pair)
        return ANCHOR_HOMOZYGOUS;
    if (second < HAPLOTYPE.least_anchor_reads)
        return ANCHOR_TOO_FEW_READS;
    if ((double)anchor->calls[2] > HAPLOTYPE.third_allele_ratio * second)
        return ANCHOR_TOO_MANY_ALLELES;
    /* Junctions may not bear the calls out. */
    double rarer = (double)MIN(anchor->reads[0], anchor->reads[1]);
    double both = (double)(anchor->reads[0] + anchor->reads[1]);
    return rarer < HAPLOTYPE.least_anchor_reads || rarer < least_share * both
               ? ANCHOR_NOT_TOLD_APART
               : ANCHOR_SERVES;
}

static void survey_segment(AnchorList *list, CallCountList calls, char segment,
                           const DMarkers *markers)
{
    Dict texts = {0}, genes = {0};
    CallCount *sums = xcalloc(calls.len, sizeof *sums); /* by the text of this segment's call */
    for (const CallCount *row = calls.at; row < calls.at + calls.len; row++) {
        CallCount *sum = &sums[dict_add(&texts, call_of(row, segment))];
        *sum = (CallCount){.d = row->d, .j = row->j, .reads = sum->reads + row->reads};
    }
    size_t first = list->len;
    for (const CallCount *sum = sums; sum < sums + texts.keys.len; sum++) {
        Str call = call_of(sum, segment), gene = call_sole_gene(call);
        if (gene.len == 0)
            continue;
        size_t number = first + dict_add(&genes, gene);
        if (number >= list->len)
            vec_push(list, (Anchor){gene, segment});
        list->at[number].gene_reads += sum->reads;
        if (call.len > gene.len && str_find(call, ',') == call.len)
            rank_allele(&list->at[number], call, sum->reads);
    }
    for (size_t i = first; i < list->len; i++)
        order_alleles(&list->at[i], markers);
    for (const CallCount *row = calls.at; row < calls.at + calls.len; row++) {
        size_t number = first + dict_find(&genes, allele_gene(call_of(row, segment)));
        int side = number < list->len ? anchor_side(&list->at[number], row) : -1;
        if (side >= 0)
            list->at[number].reads[side] += row->reads;
    }
    free(sums);
    dict_free(&texts);
    dict_free(&genes);
}

/* A J anchor also phases the D genes, and its calls are surer. */
static int best_first(const void *left, const void *right)
{
    const Anchor *a = left, *b = right;
    int orders[] = {
        str_compare(allele_locus(a->gene), allele_locus(b->gene)),
        COMPARE(a->verdict != ANCHOR_SERVES, b->verdict != ANCHOR_SERVES),
        COMPARE(b->segment, a->segment),
        COMPARE(MIN(b->reads[0], b->reads[1]), MIN(a->reads[0], a->reads[1])),
        COMPARE(b->gene_reads, a->gene_reads),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return str_compare(a->gene, b->gene);
}

AnchorList anchors_survey(CallCountList calls, const DMarkers *markers, double least_share)
{
    AnchorList list = {0};
    survey_segment(&list, calls, 'J', &(DMarkers){0});
    survey_segment(&list, calls, 'D', markers);
    for (size_t i = 0; i < list.len; i++)
        list.at[i].verdict = judge(&list.at[i], least_share);
    sort_items(list.at, list.len, sizeof *list.at, best_first);
    return list;
}
