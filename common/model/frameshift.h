/* A rearrangement whose junction is out of frame never made a receptor, so its mutations were never
 * selected. A stop codon alone is not enough: selection may have acted before it arose. */
#ifndef IGSIEVE_MODEL_FRAMESHIFT_H
#define IGSIEVE_MODEL_FRAMESHIFT_H

#include "io/table/table.h"
#include "seq/bases.h"

typedef struct {
    int junction, junction_length, in_frame, productive;
} FrameColumns;

static inline FrameColumns find_frame_columns(Table *table)
{
    return (FrameColumns){table_find(table, "junction"), table_find(table, "junction_length"),
                          table_find(table, "vj_in_frame"), table_find(table, "productive")};
}

/* 0 if unknown. */
static inline int64_t row_junction_bases(const Row *row, FrameColumns columns)
{
    int64_t length = 0;
    Str junction = row_text(row, columns.junction);
    for (size_t i = 0; i < junction.len; i++)
        length += !is_gap(junction.at[i]);
    if (length == 0)
        row_integer(row, columns.junction_length, &length);
    return MAX(length, 0);
}

static inline bool row_is_frameshifted(const Row *row, FrameColumns columns)
{
    bool productive = false;
    if (row_bool(row, columns.productive, &productive) && productive)
        return false; /* an indel in V can restore the frame */
    int64_t length = row_junction_bases(row, columns);
    bool in_frame = length % 3 == 0;
    if (length == 0)
        row_bool(row, columns.in_frame, &in_frame);
    return !in_frame;
}

#endif
