#include "io/rows.h"

static const Program PROGRAM = {"airrcat", "[FILE...]",
                                "Join tables, FASTA and FASTQ into one clean AIRR table.", NULL};

int main(int argc, char **argv)
{
    Table *table = table_open(options_parse(&PROGRAM, argc, argv));
    rows_extend(table, (const char *const[]){NULL}, &(RowJob){0});
    table_close(table);
    return 0;
}
