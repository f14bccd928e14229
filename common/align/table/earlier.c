#include "align/table/earlier.h"

#include "io/table/columns.h"
#include "model/errors.h"
#include "model/evidence.h"
#include "seq/cigar.h"

#include <fnmatch.h>

EarlierColumns find_earlier_columns(Table *table)
{
    EarlierColumns columns = {
        table_find(table, "sequence_alignment"),
        table_find(table, "rev_comp"),
        table_find(table, "v_sequence_start"),
        table_find(table, "v_cigar"),
        table_find(table, "v_identity"),
        table_find(table, "v_errors"),
        find_chimeric_column(table),
        {table_find(table, "v_primer_length"), table_find(table, "j_primer_length")},
        table_find(table, "c_call"),
        table_find(table, "isotype"),
        table_find(table, "subclass"),
        table_find_first(table, "c_primer|cprimer|prcons")}; /* ours and pRESTO's */
    if (columns.chimeric == NO_COLUMN) /* IgDiscover has a V_errors, which counts mismatches */
        columns.v_errors = NO_COLUMN;
    return columns;
}

/* Takes operations off a CIGAR, up to and with the next match. Returns its length, or SIZE_MAX at
 * the end, and adds the bases inserted before it to `at`. */
static size_t next_match(Str *cigar, size_t *at)
{
    for (CigarOperation operation; cigar_next(cigar, &operation);) {
        if (operation.kind == 'M' && operation.count)
            return operation.count;
        *at += operation.kind == 'I' ? operation.count : 0;
    }
    return SIZE_MAX;
}

/* The walk stops where the alignment and the sequence disagree, as after an insertion in the J. */
Str earlier_masks(const EarlierColumns *columns, const Row *row, Str sequence, Buf *room)
{
    Str alignment = row_text(row, columns->alignment), cigar = row_text(row, columns->v_cigar);
    int64_t start = 0;
    bool reverse = false;
    if (str_find(alignment, 'N') == alignment.len || !row_integer(row, columns->v_start, &start) ||
        start < 1)
        return STR("");
    row_bool(row, columns->reverse, &reverse);
    room->len = 0;
    buf_fill(room, PHRED_OFFSET + MAX_PHRED, sequence.len);
    size_t at = (size_t)start - 1, matches = 0;
    for (const char *letter = alignment.at; letter < alignment.at + alignment.len; letter++) {
        if (is_gap(*letter))
            continue;
        if (!matches)
            matches = next_match(&cigar, &at);
        if (at >= sequence.len)
            break;
        size_t place = reverse ? sequence.len - 1 - at : at;
        if (*letter == 'N')
            room->at[place] = PHRED_OFFSET;
        else if (*letter != (reverse ? base_complement(sequence.at[place]) : sequence.at[place]))
            break;
        matches--;
        at++;
    }
    return buf_view(room);
}

bool stays_chimeric(const EarlierColumns *columns, const Row *row, double v_identity)
{
    const double rounding = 1e-4;
    double earlier = 1;
    if (!row_is_chimeric(row, columns->chimeric))
        return false;
    row_real(row, columns->v_identity, &earlier);
    return v_identity < earlier + rounding;
}

/* The names are spelt out, since a user's own column, such as v_primer or d_day, must stay. */
static const char *const STALE[] = {
    /* AIRR, IgBLAST, Change-O, SHazaM, TIgGER and Cell Ranger */
    "@([vdj]|d2)_@(call|gene|allele|family|subgroup|score|identity|support|evalue)?(_*)",
    "@([vdj]|d2)_@(cigar|btop|frame|frameshift)",
    "@([vdj]|d2)_@(sequence|seq|germline|germ|alignment)_@(start|end|length|alignment)*",
    "@(fwr[1-4]|cdr[1-3])?(_aa|_nt|_imgt|_igblast|_igblast_aa|_start|_end|_length|_aa_length)",
    "junction_@(aa_length|length_aa|start|end|10x|10x_aa)",
    "@(np[1-3]|n[1-3]|p[35]@([vdj]|d2))_@(aa|length)",
    "@(sequence|germline)_@(aa|vdj|imgt*|alignment_*)",
    "@(np3|quality_alignment|germline_database|indels|mutated_invariant|full_length|chain)",
    "mu_@(count|freq|expected)?(_*)",
    /* IMGT/V-QUEST */
    "@(sequence_analysis_category|d_number|[35]prime_trimmed_n_nb|junction_decryption)",
    "@(insertions|deletions)",
    /* MiXCR */
    "@(all|best)[vdj]@(hit|gene|family|alignment)*",
    "@(@(nseq|aaseq|minqual)?(imputed)@(fr[1-4]|cdr[1-3])|refpoints)",
    /* immunoSEQ */
    "@([vdj]|d[35]|n[12])?(_)@(index|deletion?(s)|insertion?(s)|resolved|maxresolved)",
    "[vdj]@(family@(name|ties)|gene@(name|allele)?(ties)|orphon|function)",
    "v@(align@(length|substitution*)|seqwithmutations)",
    "@(chosen_[vj]_*|cdr[1-3]_@(start_index|rearrangement_length)|cdr3length)",
    "@(bio_identity|frame_type|rearrangement_type|sequencestatus|cloneresolved)",
    /* IgDiscover */
    "@([vdj]|fr[1-3]|cdr[12])_@(covered|shm|aa_mut|errors)",
    "@(v_nt|v_aa|v_end|v_cdr3_start|d_region|j_nt|vdj_nt|vdj_aa)"};

static bool matches(const char *pattern, Str column)
{
    Buf name = {0};
    buf_str(&name, column);
    bool found = fnmatch(pattern, buf_cstring(&name), FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    buf_free(&name);
    return found;
}

bool is_stale(Str column)
{
    for (size_t i = 0; i < COUNT_OF(STALE); i++)
        if (matches(STALE[i], column))
            return true;
    return false;
}

bool is_stale_with_constant(Str column)
{
    return is_stale(column) ||
           matches("c_@(gene|score|support|alignment_*|sequence_alignment*|germline_alignment*)",
                   column);
}
