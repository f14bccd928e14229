/* Columns that many filters look for, under whichever name a table has. */
#ifndef IGSIEVE_IO_TABLE_COLUMNS_H
#define IGSIEVE_IO_TABLE_COLUMNS_H

#include "io/table/table.h"

#define SUBJECT_COLUMNS "subject_id|subject"

/* The advice of table_require() for a column that alignment adds. */
#define ANNOTATE_FIRST "annotate the reads with vdjalign first"

/* As table_find(), for the first of the columns "a|b|c" that the table has. */
int table_find_first(Table *table, const char *names);

/* NO_COLUMN if the table has none. Refuses files that name it in different ways, since the people
 * of one would be pooled under the other's empty cell. */
int table_find_subject(Table *table);

#endif
