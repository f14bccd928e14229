#include "genotype/reads/fit.h"

#include "seq/bases.h"
#include "seq/cigar.h"
#include "seq/gapped.h"
#include "seq/imgt.h"
#include "seq/unread.h"

enum { MAX_OWN_BASES = 2 * IMGT_JUNCTION_OFFSET, STRAND_WINDOW = 40 };

/* The read on the genes' strand, whichever strand `sequence` has. */
typedef struct {
    Str sequence;
    bool reversed;
} GeneStrand;

static char strand_at(GeneStrand strand, size_t at)
{
    if (at >= strand.sequence.len)
        return 'N';
    if (strand.reversed)
        return base_complement(strand.sequence.at[strand.sequence.len - 1 - at]);
    return strand.sequence.at[at];
}

static GeneStrand strand_of(Str sequence, size_t start, Str aligned)
{
    int forward = 0;
    for (size_t i = 0; i < MIN(aligned.len, (size_t)STRAND_WINDOW) && sequence.len; i++)
        forward += (aligned.at[i] == strand_at((GeneStrand){sequence, false}, start + i)) -
                   (aligned.at[i] == strand_at((GeneStrand){sequence, true}, start + i));
    return (GeneStrand){sequence, forward < 0};
}

/* Adds the read's bases for the gene's columns before `first`, if it has them all. Where it starts
 * later, what lies there is an adapter or barcode, which is not half like the gene. */
static bool add_start(GeneStrand strand, size_t start, const PanelAllele *home, size_t first,
                      Buf *bases)
{
    char gene[V_COLUMNS];
    size_t missing = remove_gaps((Str){home->letters, first}, gene), alike = 0;
    for (size_t i = 0; i < missing && missing <= start; i++)
        alike += gene[i] == strand_at(strand, start - missing + i);
    if (2 * alike < missing || home->letters[0] == '.')
        return false;
    for (size_t i = 0; i < missing; i++)
        buf_char(bases, strand_at(strand, start - missing + i));
    return true;
}

bool find_own_bases(AlignedCells cells, const PanelAllele *home, Buf *bases, bool *whole)
{
    Str columns = str_slice(cells.alignment, 0, IMGT_JUNCTION_OFFSET);
    char letters[IMGT_JUNCTION_OFFSET];
    Str aligned = {letters, remove_gaps(columns, letters)};
    size_t first = 0, unread = 0, masked = 0;
    while (first < columns.len && is_gap(columns.at[first]))
        first++;
    while (masked < aligned.len && letters[masked] == 'N')
        masked++;
    for (size_t i = masked; i < aligned.len && unread < UNREAD_RUN; i++)
        unread = letters[i] == 'N' ? unread + 1 : 0;
    if (columns.len < IMGT_JUNCTION_OFFSET || masked == aligned.len || unread == UNREAD_RUN)
        return false;

    size_t gaps = columns.len - first - aligned.len, inserted = 0;
    CigarOperation op;
    Str cigar = cells.v_cigar;
    size_t at = cigar_next(&cigar, &op) && op.kind == 'S' ? op.count : 0;
    GeneStrand strand = strand_of(cells.sequence, at, aligned);
    bases->len = 0;
    *whole = first == 0 || (home && !masked && add_start(strand, at, home, first, bases));
    for (cigar = cells.v_cigar; aligned.len && cigar_next(&cigar, &op);) {
        if (op.kind == 'M') {
            buf_str(bases, str_slice(aligned, 0, op.count));
            aligned = str_slice(aligned, op.count, aligned.len);
            at += op.count;
        }
        for (; op.kind == 'I' && op.count && bases->len < MAX_OWN_BASES; op.count--, inserted++)
            buf_char(bases, strand_at(strand, at++));
    }
    buf_str(bases, aligned);
    /* IMGT's own gaps are whole codons. */
    return gaps % 3 == inserted % 3 && bases->len <= V_COLUMNS;
}

/* The 0-based column of the first mismatch with a record as it stands, or V_COLUMNS. */
static size_t first_mismatch(Str letters, Str record)
{
    ColumnBlock blocks[V_WORDS];
    size_t columns = MIN(MIN(letters.len, record.len), (size_t)V_COLUMNS);
    KERNEL_CALL(compare_columns)(letters.at, record.at, columns, blocks);
    for (size_t word = 0; word < blocks_for(columns); word++) {
        uint64_t differ = blocks[word].differ & blocks[word].read_base & blocks[word].germline_base;
        if (differ)
            return 64 * word + (size_t)__builtin_ctzll(differ);
    }
    return V_COLUMNS;
}

/* Is there a base at this 0-based column or after it? */
static bool has_base_from(Str letters, size_t column)
{
    while (column < letters.len && base_code(letters.at[column]) == BASE_OTHER)
        column++;
    return column < letters.len;
}

/* Of the called alleles and their novel variants, those that the read matches furthest, if that
 * is far enough. As in TIgGER, no other allele is tried. */
static const AlleleSet *unmutated_alleles(ReadFitter *fitter, const AlleleSet *tried, Str letters)
{
    uint32_t *matched = fitter->fit.nearest;
    size_t furthest = (size_t)fitter->rules->unmutated_to, count = 0;
    for (const uint32_t *at = tried->members; at < tried->members + tried->size; at++) {
        size_t reached = first_mismatch(letters, fitter->panel->alleles.at[*at].sequence);
        count = reached > furthest ? 0 : count;
        furthest = MAX(furthest, reached);
        if (reached == furthest)
            matched[count++] = *at;
    }
    return count ? store_set(fitter->store, matched, count, tried->locus) : NULL;
}

static Str without_primer(Str letters, size_t columns, Buf *masked)
{
    if (columns == 0 || letters.len == 0)
        return letters;
    masked->len = 0;
    for (size_t i = 0; i < MIN(columns, letters.len); i++)
        buf_char(masked, (char)(is_gap(letters.at[i]) ? letters.at[i] : 'N'));
    buf_str(masked, str_slice(letters, columns, V_COLUMNS));
    return buf_view(masked);
}

/* Finds the alleles nearest to the IMGT-gapped letters among the relatives of `home`. False, with
 * the read untouched, if the letters are not aligned to that. */
static bool find_nearest(ReadFitter *fitter, CalledRead *read, Str letters, uint32_t home,
                         Locus locus)
{
    const Panel *panel = fitter->panel;
    const Fit *fit = &fitter->fit;
    if (!KERNEL_CALL(fit_letters)(letters, panel, panel->alleles.at[home].stand_in, &fitter->fit))
        return false;
    read->nearest = store_set(fitter->store, fit->nearest, fit->n_nearest, locus);
    read->parent = (uint16_t)fit->parent;
    read->start = (uint16_t)fit->start;
    read->end = (uint16_t)fit->end;
    read->n_changes = (uint16_t)fit->n_changes;
    read->mutations = (uint8_t)fit->mutations;
    return true;
}

/* Has the fitted read a codon more or fewer than its allele, or bases before its alignment? */
static bool leaves_columns(const Fit *fit, AlignedCells cells)
{
    unsigned deleted = 0;
    for (size_t i = 0; fit->n_changes >= fit->mutations + 3 && i < fit->n_changes; i++)
        deleted += is_gap(cells.alignment.at[change_column(fit->changes[i])]);
    return fit->bases_at_gaps || deleted >= 3 || str_find(cells.v_cigar, 'I') < cells.v_cigar.len ||
           (cells.alignment.at[0] == '.' && cells.sequence.len);
}

static void take_own_bases(ReadFitter *fitter, CalledRead *read, const Call *call,
                           AlignedCells cells)
{
    const PanelAllele *home =
        call->home == NO_ALLELE ? NULL : &fitter->panel->alleles.at[call->home];
    bool whole;
    if (find_own_bases(cells, home, &fitter->own_bases, &whole)) {
        read->n_own_bases = (uint16_t)fitter->own_bases.len;
        read->whole = whole;
    }
}

ReadFate fit_read(ReadFitter *fitter, CalledRead *read, const Call *call, AlignedCells cells)
{
    const ReadRules *rules = fitter->rules;
    size_t skipped = rules->from > 1 ? (size_t)rules->from - 1 : 0;
    Str alignment = cells.alignment;
    Str letters = cells.alignment = without_primer(alignment, skipped, &fitter->masked);
    read->counted = call->set;
    read->excluded = filters_by_sequence(rules);
    if (!call->set)
        return READ_UNCALLED;
    if (letters.len == 0)
        return READ_WITHOUT_ALIGNMENT;
    bool unknown = call->has_unknown || call->home == NO_ALLELE;
    if (unknown || !find_nearest(fitter, read, letters, call->home, call->set->locus)) {
        /* Alleles are sought in a read's own bases, so it may have been annotated with any set. */
        if (rules->needs_sequences && imgt_gapped(alignment))
            take_own_bases(fitter, read, call, cells);
        read->unaligned = !unknown;
        return read->n_own_bases ? READ_FITTED : unknown ? READ_UNKNOWN : READ_UNALIGNED;
    }
    read->whole = read->start == 0;
    if (!rules->calls_only && leaves_columns(&fitter->fit, cells))
        take_own_bases(fitter, read, call, cells);
    /* A call that names only a gene stands for the nearest alleles. */
    if (rules->unmutated_to)
        read->counted =
            unmutated_alleles(fitter, call->by_gene ? read->nearest : call->with_novel, letters);
    else if (!rules->calls_only || call->by_gene)
        read->counted = read->nearest;
    read->excluded = !read->counted || (rules->complete && read->start > skipped) ||
                     (rules->reach && !has_base_from(alignment, (size_t)rules->reach - 1));
    return READ_FITTED;
}

void read_letters(const CalledRead *read, const Panel *panel, char *letters)
{
    memcpy(letters, panel->alleles.at[read->parent].letters, V_COLUMNS);
    memset(letters, 'N', read->start);
    memset(letters + read->end, 'N', V_COLUMNS - read->end);
    for (size_t i = 0; i < read->n_changes; i++)
        letters[change_column(read->changes[i])] = BASE_LETTERS[change_base(read->changes[i])];
}

void reads_refit(ReadList reads, const Panel *panel, Locus locus, size_t forgotten,
                 ReadStore *store)
{
    ReadFitter *fitter = xcalloc(1, sizeof *fitter);
    fitter->panel = panel;
    fitter->store = store;
    char letters[V_COLUMNS + READ_SLACK] = {0};
    for (size_t i = 0; i < reads.len; i++) {
        CalledRead *read = reads.at[i];
        if (!read->nearest || read->nearest->locus != locus)
            continue;
        read_letters(read, panel, letters);
        memset(letters, 'N', forgotten);
        if (find_nearest(fitter, read, (Str){letters, V_COLUMNS}, read->parent, locus) &&
            read->n_changes <= read->room)
            memcpy(read->changes, fitter->fit.changes, read->n_changes * sizeof(Change));
        else
            read->nearest = NULL;
        read->counted = read->nearest;
    }
    free(fitter);
}
