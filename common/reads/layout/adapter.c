/* Finding an adapter or switch oligo: bases that nearly all reads share, outside the genes, and
 * after which they go their own ways. A conserved leader or gene start does not end like that. */
#include "reads/layout/sample.h"

#include "seq/bases.h"

enum { SWITCH_GS = 3, NOT_FOUND = -1 };

bool add_staggered(SampledEnds *reads, const Oligo *oligos, size_t count, size_t most,
                   LayoutEnd *end)
{
    size_t starts[SAMPLED_BASES + 1] = {0}, found = 0, first = SIZE_MAX, last = 0;
    for (size_t i = 0; i < reads->len; i++) {
        OligoMatch match = sampled_match(&reads->at[i], oligos, count, most);
        starts[match.start] += match.oligo != NULL;
        found += match.oligo != NULL;
    }
    for (size_t start = 0; start <= most; start++) {
        if ((double)starts[start] > READS.minor_share * (double)found) {
            first = MIN(first, start);
            last = start;
        }
    }
    if (first > last || !layout_add_bases(end, PART_SPACER, first) ||
        !layout_add_oligos(end, last - first, oligos, count))
        return false;
    for (SampledEnd *read = reads->at; read < reads->at + reads->len; read++) {
        read->cursor += (int)first;
        OligoMatch match = sampled_match(read, oligos, count, last - first);
        read->cursor += (int)(match.oligo ? match.start + match.oligo->length : oligos->length);
    }
    return true;
}

/* The reads, lined up on something that they share. */
typedef struct {
    const SampledEnds *reads;
    int *offsets; /* of that, from each cursor; or NOT_FOUND */
    size_t count; /* of the reads that have it */
} LinedUp;

static void line_up_on_commonest_word(LinedUp *lined)
{
    const SampledEnds *reads = lined->reads;
    struct {
        uint32_t reads, last;
    } *words = xcalloc(1 << 2 * ANCHOR_BASES, sizeof *words);
    uint64_t best = 0;
    for (uint32_t i = 0; i < reads->len; i++) {
        for (int offset = 0; offset <= (int)READS.most_stagger; offset++) {
            uint64_t word = sampled_word(&reads->at[i], offset, ANCHOR_BASES);
            if (word == NO_WORD || words[word].last == i + 1)
                continue;
            words[word].last = i + 1;
            if (++words[word].reads > words[best].reads)
                best = word;
        }
    }
    lined->count = words[best].reads;
    for (size_t i = 0; i < reads->len; i++) {
        lined->offsets[i] = NOT_FOUND;
        for (int offset = (int)READS.most_stagger; offset >= 0; offset--)
            if (sampled_word(&reads->at[i], offset, ANCHOR_BASES) == best)
                lined->offsets[i] = offset;
    }
    free(words);
}

/* The share of the reads with a column's commonest base, which goes to `letter`. */
static double top_share(const LinedUp *lined, int column, char *letter)
{
    size_t counts[BASE_OTHER + 1] = {0}, top = 0, covering = 0;
    for (size_t i = 0; i < lined->reads->len; i++) {
        int at = lined->offsets[i] + column;
        if (lined->offsets[i] != NOT_FOUND && at >= 0) {
            counts[base_code(sampled_base(&lined->reads->at[i], at))]++;
            covering++;
        }
    }
    for (size_t base = 0; base < BASE_OTHER; base++)
        top = counts[base] > counts[top] ? base : top;
    *letter = BASE_LETTERS[top];
    /* A column that some reads lack belongs to a stagger. An N says nothing either way. */
    if ((double)(lined->count - covering) > READS.minor_share * (double)lined->count ||
        covering == counts[BASE_OTHER])
        return 0;
    return (double)counts[top] / (double)(covering - counts[BASE_OTHER]);
}

/* Do most reads have at least `margin` bases between this column and where they match their gene
 * or, if `whole`, where that gene would begin? */
static bool is_before_genes(const LinedUp *lined, int column, int margin, bool whole)
{
    size_t before = 0;
    for (size_t i = 0; i < lined->reads->len; i++) {
        const SampledEnd *read = &lined->reads->at[i];
        before +=
            lined->offsets[i] != NOT_FOUND && read->cursor + lined->offsets[i] + column + margin <=
                                                  (whole ? read->gene_start : read->known_start);
    }
    return 2 * before > lined->count;
}

/* Do half of the next columns have no base in most reads? */
static bool diverges(const LinedUp *lined, int column)
{
    int varied = 0;
    char letter;
    for (int i = 0; i < READS.columns_after; i++)
        varied += top_share(lined, column + i, &letter) < READS.varied_share;
    return 2 * varied >= READS.columns_after;
}

/* Reverse transcriptase adds three Cs or more to the cDNA, and a switch oligo ends with the three
 * Gs that pair with them. Returns the length up to the last or first such Gs, or 0. */
static size_t switch_oligo_length(Str shared, bool last)
{
    const char *gs = memmem(shared.at, shared.len, "GGG", SWITCH_GS);
    if (!last)
        return gs ? (size_t)(gs - shared.at) + SWITCH_GS : 0;
    size_t start = shared.len;
    while (start > 0 && shared.at[start - 1] == 'G')
        start--;
    return shared.len - start >= SWITCH_GS ? start + SWITCH_GS : 0;
}

static AdapterKind find_adapter(const LinedUp *lined, LayoutEndName name, bool after_umi,
                                Oligo *oligo)
{
    if ((double)lined->count < READS.fixed_share * (double)lined->reads->len)
        return NO_ADAPTER;
    char letters[MAX_OLIGO];
    int start = 0, length = 0;
    while (top_share(lined, start - 1, letters) >= READS.fixed_share)
        start--;
    while (length < MAX_OLIGO &&
           top_share(lined, start + length, &letters[length]) >= READS.fixed_share)
        length++;
    Str shared = {letters, (size_t)length};
    bool ends = diverges(lined, start + length) && is_before_genes(lined, start + length, 0, false);
    if (!after_umi && (!ends || shared.len < READS.least_adapter))
        return NO_ADAPTER;
    /* Where one gene has most of the reads, what they share runs on into its UTR. Gs in the middle
     * of that are a switch oligo's only if a leader fits behind them. */
    size_t to_gs = name == END_V ? switch_oligo_length(shared, ends) : 0;
    bool switches = to_gs && is_before_genes(lined, start + (int)to_gs,
                                             ends ? 0 : (int)READS.least_leader, true);
    if (!(switches || ends) ||
        !oligo_from_text(STR(""), str_slice(shared, 0, switches ? to_gs : shared.len), oligo))
        return NO_ADAPTER;
    return switches ? SWITCH_OLIGO : ADAPTER;
}

AdapterKind learn_adapter(SampledEnds *reads, LayoutEndName name, LayoutEnd *end)
{
    bool after_umi = end->n_parts && end->parts[end->n_parts - 1].kind == PART_UMI;
    Oligo oligo;
    /* First as the reads stand, which also finds an oligo too short to line them up on. */
    LinedUp lined = {reads, xcalloc(reads->len, sizeof *lined.offsets), reads->len};
    AdapterKind kind = find_adapter(&lined, name, after_umi, &oligo);
    size_t stagger = 0;
    if (kind == NO_ADAPTER) {
        line_up_on_commonest_word(&lined);
        kind = find_adapter(&lined, name, after_umi, &oligo);
        stagger = READS.most_stagger;
    }
    free(lined.offsets);
    return kind != NO_ADAPTER && add_staggered(reads, &oligo, 1, stagger, end) ? kind : NO_ADAPTER;
}
