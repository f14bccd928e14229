#include "selection/columns.h"

#include "io/table/columns.h"
#include "model/evidence.h"
#include "seq/codons.h"
#include "seq/imgt.h"

#include <stdio.h>

Grid grid_covering(double low, double high, double spread)
{
    enum { STEPS_PER_SPREAD = 12, MOST_STEPS = 2000 };
    double longest = fmax(spread / STEPS_PER_SPREAD, (high - low) / MOST_STEPS);
    double decade = pow(10, floor(log10(longest)));
    double step = decade * (longest >= 5 * decade ? 5 : longest >= 2 * decade ? 2 : 1);
    return (Grid){(int64_t)floor(low / step), (int64_t)ceil(high / step), step};
}

const char *count_column_name(Arena *arena, const char *measure, Str region, size_t effect)
{
    size_t size = sizeof "mu___r" + strlen(measure) + region.len;
    char *name = arena_alloc(arena, size, 1);
    snprintf(name, size, "mu_%s_" STR_FORMAT "_%c", measure, STR_ARGS(region), "rs"[effect]);
    return name;
}

bool is_sequence_text(Str name)
{
    Str names = STR("sequence quality fwr1 fwr2 fwr3 fwr4 cdr1 cdr2 np1 np2 np3 clonal_sequence "
                    "clonal_germline parent_sequence");
    if (str_ends_with(name, "_aa"))
        name.len -= strlen("_aa");
    for (Str listed; str_next(&names, ' ', &listed);)
        if (str_equal(name, listed))
            return true;
    return str_ends_with(name, "_alignment") || str_starts_with(name, "germline_alignment_");
}

int find_subject_column(Table *table, const char *option)
{
    if (option && strcmp(option, "none") == 0)
        return NO_COLUMN;
    if (option)
        return table_require(table, option, "check --subjects");
    return table_find_subject(table);
}

void row_choice_find(RowChoice *choice, Table *table)
{
    choice->chimeric = find_chimeric_column(table);
    choice->frame = find_frame_columns(table);
    if (choice->out_of_frame) {
        table_require(table, "junction|junction_length|vj_in_frame", ANNOTATE_FIRST);
        choice->read = table_require(table, "sequence_alignment", ANNOTATE_FIRST);
    }
}

/* In RNA, half of the reads that look out of frame can be selected ones with an indel from reverse
 * transcription or PCR. Those have no stop codon in V. Stops are not counted as mutations, so to
 * ask for one does not tilt the counts. */
static const char *why_no_control(const RowChoice *choice, const Row *row)
{
    if (!row_is_frameshifted(row, choice->frame))
        return "not out of frame";
    Str v_region = str_slice(row_text(row, choice->read), 0, IMGT_JUNCTION_OFFSET);
    return has_stop_codon(v_region)
               ? NULL
               : "out of frame with no stop codon in V, so perhaps by a read error";
}

const char *row_left_out(const RowChoice *choice, const Row *row)
{
    if (row_is_chimeric(row, choice->chimeric))
        return CHIMERIC_READ;
    if (choice->out_of_frame)
        return why_no_control(choice, row);
    bool productive = true;
    if (!choice->nonproductive)
        row_bool(row, choice->frame.productive, &productive);
    return productive ? NULL : "not productive (--nonproductive keeps them)";
}

size_t row_junction_length(const Row *row, FrameColumns columns)
{
    int64_t length = 0;
    if (!row_integer(row, columns.junction_length, &length))
        length = row_junction_bases(row, columns);
    return (size_t)MAX(length, 0);
}
