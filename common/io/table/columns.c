#include "io/table/columns.h"

#include "base/buf.h"

int table_find_first(Table *table, const char *names)
{
    Buf name = {0};
    int column = NO_COLUMN;
    for (Str rest = str_of(names), part; column == NO_COLUMN && str_next(&rest, '|', &part);) {
        name.len = 0;
        buf_str(&name, part);
        column = table_find(table, buf_cstring(&name));
    }
    buf_free(&name);
    return column;
}

int table_find_subject(Table *table)
{
    int id = table_find(table, "subject_id"), name = table_find(table, "subject");
    if (id == NO_COLUMN || name == NO_COLUMN)
        return id == NO_COLUMN ? name : id;
    return table_require(table, SUBJECT_COLUMNS, "all the files must use the same one of these");
}
