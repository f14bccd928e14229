/* The columns that the selection filters pass to each other. */
#ifndef IGSIEVE_SELECTION_COLUMNS_H
#define IGSIEVE_SELECTION_COLUMNS_H

#include "io/table/cells.h"
#include "io/table/table.h"
#include "model/frameshift.h"
#include "selection/selection.h"

#include <endian.h>

#define BASELINE_COLUMNS                                                                           \
    "baseline_sigma", "baseline_ci_lower", "baseline_ci_upper", "baseline_ci_pvalue"
#define POOLED_COLUMNS "pooled_sigma", "pooled_ci_lower", "pooled_ci_upper", "pooled_pvalue"
/* The parts of a Trial after p, in order. */
#define ALLOWANCE_COLUMNS                                                                          \
    "saturation_offset", "saturation_error", "model_error", "silent", "silent_expected",           \
        "error_prior", "error_score"
#define ERROR_SCORE_COLUMN "mu_error_score"
#define POSTERIOR_COLUMN "posterior"
/* All that pdfconv writes after a group's own columns. */
#define GROUP_RESULT_COLUMNS                                                                       \
    "region", "sequences", "subjects", BASELINE_COLUMNS, "log10_p", POOLED_COLUMNS,                \
        POSTERIOR_COLUMN, "pooled_model_error", "pooled_read_errors"

enum { LOGARITHM_DIGITS = 10, GRID_DIGITS = 10, ALLOWANCE_DIGITS = 3 };

/* Writes the cell of a number to 0 to 4 decimal places, and returns its end. Cells of one form are
 * quick to write and to read. */
enum { MAX_PLACES_CELL = MAX_PRINTED };
static inline char *put_places(char *at, double value, unsigned places)
{
    at = write_fixed(at, value, places);
    *at = '\t';
    return at + 1;
}

/* As row_real(), but quicker for such a cell under 10 in size. Its bytes are taken as one word, the
 * first lowest, and the digits are summed in pairs, then fours, then all. */
static inline bool row_places(const Row *row, int column, double *value)
{
    Str cell = row_text(row, column);
    size_t minus = cell.len && cell.at[0] == '-', length = cell.len - minus;
    uint64_t word = 0;
    if (length - 1 >= sizeof word)
        return row_real(row, column, value);
    memcpy(&word, cell.at + minus, sizeof word); /* a field has READ_SLACK */
    word = (le64toh(word) ^ 0x3030303030302e30) & UINT64_MAX >> (64 - 8 * length); /* "0.000000" */
    if ((word | (word + 0x0606060606060606)) & 0xf0f0f0f0f0f0f0f0 || word & 0xff00)
        return row_real(row, column, value);
    word = (word & 0xff) << 8 | (word & ~UINT64_C(0xffff));
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *value = (int32_t)(word * 10000 + (word >> 32)) * (1 - 2 * (int)minus) / 1e6;
    return true;
}

/* Evenly spaced, round values of sigma at which to draw a density. */
typedef struct {
    int64_t first, last; /* the points are these multiples of the step */
    double step;
} Grid;

#define OUTSIDE_GRID 1e-5 /* the mass left off each end */

/* Covers `low` to `high`, finely enough for a curve with the standard deviation `spread`. */
Grid grid_covering(double low, double high, double spread);

/* mu_MEASURE_REGION_r or _s, which mutcount writes and selpdf reads. */
const char *count_column_name(Arena *arena, const char *measure, Str region, size_t effect);

/* Is it a column of bases, residues or qualities longer than a junction's? */
bool is_sequence_text(Str name);

/* The column that names a row's subject, or NO_COLUMN. `option` is a column, "none" or NULL. */
int find_subject_column(Table *table, const char *option);
#define OPTION_SUBJECTS(column)                                                                    \
    {                                                                                              \
        "subjects", 0, "COL",                                                                      \
            .text = (column),                                                                      \
            .help = "the column of replicates, or none (default: subject_id or subject)"           \
    }
#define OPTION_EQUAL(equal)                                                                        \
    {                                                                                              \
        "equal", .flag = (equal), .help = "weigh subjects equally in BASELINe's posterior"         \
    }

#define OPTION_INDEPENDENT(independent)                                                            \
    {                                                                                              \
        "independent", .help = "count every row, even members of one clone", .flag = (independent) \
    }

/* Which rows have an estimate. Chimeras never do. */
typedef struct {
    bool nonproductive, out_of_frame; /* the options of those names */
    int chimeric, read;
    FrameColumns frame;
} RowChoice;

#define OPTION_NONPRODUCTIVE(choice)                                                               \
    {                                                                                              \
        "nonproductive", .help = "also estimate for rows that are not productive",                 \
                         .flag = &(choice)->nonproductive                                          \
    }
#define OPTION_OUT_OF_FRAME(choice)                                                                \
    {                                                                                              \
        "out-of-frame", .help = "estimate only for out-of-frame rows, an unselected control",      \
                        .flag = &(choice)->out_of_frame                                            \
    }

void row_choice_find(RowChoice *choice, Table *table);
const char *row_left_out(const RowChoice *choice, const Row *row); /* why, for tally(); or NULL */

/* In bases: junction_length, else the junction's own, as mutcount(1) promises. 0 if unknown. */
size_t row_junction_length(const Row *row, FrameColumns columns);

#endif
