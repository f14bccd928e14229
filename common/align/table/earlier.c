#include "align/table/earlier.h"

#include "io/table/columns.h"
#include "model/errors.h"
#include "model/evidence.h"
#include "seq/cigar.h"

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

Isotype best_isotype(const EarlierColumns *columns, const Row *row, const CMatch *match,
                     AlleleList constant_genes)
{
    Isotype best = isotype_of_match(match);
    /* Once there is a subclass column, it says all that c_call could. */
    Isotype called = isotype_of_names(row_text(row, columns->c_call));
    const Isotype told[] = {isotype_of_names(row_text(row, columns->subclass)),
                            isotype_of_names(row_text(row, columns->isotype)),
                            columns->subclass == NO_COLUMN ? called : (Isotype){called.letter}};
    for (size_t i = 0; i < COUNT_OF(told); i++)
        if (!best.letter || (told[i].letter == best.letter && !best.subclass.len))
            best = told[i];
    return best.letter ? best : isotype_of_primer(row_text(row, columns->c_primer), constant_genes);
}
