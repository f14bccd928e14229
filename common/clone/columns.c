#include "clone/columns.h"

#include "io/table/cells.h"
#include "seq/codons.h"

#include <fnmatch.h>

/* AIRR requires the CIGAR columns, so they are emptied and not dropped. */
static const char *const REMADE[N_REMADE] = {"sequence_alignment",
                                             "junction",
                                             "germline_alignment",
                                             "germline_alignment_d_mask",
                                             "sequence",
                                             "junction_aa",
                                             "cdr3",
                                             "cdr3_aa",
                                             "stop_codon",
                                             "rev_comp",
                                             "duplicate_count",
                                             "consensus_count",
                                             "umi_count",
                                             "v_cigar",
                                             "d_cigar",
                                             "j_cigar"};

/* Columns about one read's bases or its place in a tree, which the consensus could contradict. */
static const char *const STALE[] = {"*_aa",
                                    "quality*",
                                    "fwr[1-4]*",
                                    "cdr[1-3]",
                                    "cdr[1-3]_start",
                                    "cdr[1-3]_end",
                                    "np[1-3]",
                                    "[vdjc]_*_alignment",
                                    "d2_*_alignment",
                                    "*_identity",
                                    "*_score",
                                    "*_support",
                                    "*_cigar",
                                    "*_sequence_start",
                                    "*_sequence_end",
                                    "*_alignment_start",
                                    "*_alignment_end",
                                    "junction_start",
                                    "junction_end",
                                    "mu_*",
                                    "*_mutations",
                                    "baseline_*",
                                    "dist_nearest",
                                    "d_kmer*",
                                    "mutability",
                                    "sub_[ACGT]",
                                    "clonal_*",
                                    "parent_sequence",
                                    "parent_id",
                                    "node_id",
                                    "inferred",
                                    "branch",
                                    "abundance",
                                    "subtree_size"};

static bool is_stale(Str name)
{
    for (size_t i = 0; i < COUNT_OF(STALE); i++)
        if (fnmatch(STALE[i], name.at, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

bool clone_column_is_unread(Str name)
{
    for (size_t i = 0; i < N_REMADE; i++)
        if (str_is(name, REMADE[i]))
            return true;
    return is_stale(name);
}

CloneColumns clone_columns_find(Table *table, const char *const *added)
{
    CloneColumns columns = {.clone_id = table_find(table, "clone_id"),
                            .v_errors = table_find(table, "v_errors"),
                            .width = table_width(table)};
    VEC(const char *) names = {0};
    for (size_t i = 0; i < N_REMADE; i++) {
        columns.remade[i] = table_find(table, REMADE[i]);
        if (columns.remade[i] != NO_COLUMN)
            vec_push(&names, REMADE[i]);
    }
    do
        vec_push(&names, *added);
    while (*added++);
    columns.projection = projection_new(table, names.at, is_stale);
    free((void *)names.at);
    return columns;
}

static void write_remade(size_t which, const CloneRow *content, Buf *out)
{
    Str alignment = content->parts[PART_SEQUENCE], bases = content->parts[PART_JUNCTION];
    if (which != REMADE_JUNCTION_AA)
        bases = str_slice(bases, 3, MAX(bases.len, 3) - 3);
    if (which < N_PARTS)
        buf_str(out, content->parts[which]);
    else if (which == REMADE_SEQUENCE)
        out->len += remove_gaps(alignment, buf_room(out, alignment.len));
    else if (which == REMADE_CDR3)
        buf_str(out, bases);
    else if (which == REMADE_STOP_CODON)
        buf_char(out, has_stop_codon(alignment) ? 'T' : 'F');
    else if (which == REMADE_REV_COMP)
        buf_char(out, 'F');
    else if (which < REMADE_COUNTS)
        out->len += translate(bases, buf_room(out, bases.len));
    else if (which < REMADE_CIGARS && content->counts[which - REMADE_COUNTS] >= 0)
        buf_integer(out, content->counts[which - REMADE_COUNTS]);
    end_cell(out);
}

size_t clone_row_begin(const CloneColumns *columns, const CloneRow *content, Row *row, Buf *out)
{
    row->fields[columns->clone_id] = content->id;
    if (columns->v_errors != NO_COLUMN && content->confirmed)
        row->fields[columns->v_errors] = STR("0");
    size_t mark = projection_begin(columns->projection, row, out);
    for (size_t which = 0; which < N_REMADE; which++)
        if (columns->remade[which] != NO_COLUMN)
            write_remade(which, content, out);
    return mark;
}
