/* Counts the rows of an annotated table, or of a table of lineage trees. */
#ifndef IGSIEVE_SELECTION_COUNTS_COUNT_ROWS_H
#define IGSIEVE_SELECTION_COUNTS_COUNT_ROWS_H

#include "germline/row_locus.h"
#include "selection/columns.h"
#include "selection/counts/counter.h"

typedef struct {
    uint64_t counted, rebuilt; /* rows; the second have a germline from the set */
    uint64_t own_models;       /* rows that name another model than the default */
    uint64_t known_calls, unknown_calls;
    const char *first_problem;
} CountOutcome;

/* Shared by threads. */
typedef struct {
    MutationCounter *counter;
    Germline *set; /* for rows without a germline */
    bool built_in_set;
    const char *file;
    int read, parent, masked_germline, germline, chimeric, v_call, j_call, model;
    FrameColumns junction;
    CountOutcome outcome;
} RowCounter;

/* One thread's. Empty when zeroed. */
typedef struct {
    ReadCounts counting;
    Buf rebuilt;
    CountOutcome outcome;
} CountWorker;

/* It takes over `regions`. Without the option --model, a simulated row is counted under the model
 * that it names. */
RowCounter row_counter_new(Table *table, Regions *regions, CountSettings settings,
                           TextList germline_paths);
/* Stops the program if the table as a whole could not be counted. */
void row_counter_close(RowCounter *rows);

/* Leaves the results in own->counting. False, with a tally(), if there are none. */
bool count_row(const RowCounter *rows, CountWorker *own, const Row *row);

/* A RowJob's `commit` and `finish`, for a RowCounter and a CountWorker. */
void count_rows_commit(void *rows, void *worker);
void count_rows_finish(void *rows, void *worker);

/* Writes the table with mutcount's columns to the program's output, and closes `rows`. */
void write_counts(RowCounter *rows, Table *table);

#endif
