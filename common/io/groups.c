#include "io/groups.h"

#include "io/cells.h"

GroupColumns groups_find(Table *table, const char *by)
{
    GroupColumns groups = {0};
    Arena names = {0};
    for (Str rest = str_of(by ? by : ""), name; str_next(&rest, ',', &name);) {
        name = str_keep(&names, str_trim(name));
        if (name.len == 0 || groups.len == MAX_GROUP_COLUMNS)
            fail_usage("--by takes up to %d column names joined by commas", MAX_GROUP_COLUMNS);
        int column = table_require(table, name.at, "check --by, or add it with airrcat --set");
        for (size_t i = 0; i < groups.len; i++)
            if (groups.columns[i] == column)
                fail_usage("--by names %s twice", name.at);
        groups.columns[groups.len++] = column;
    }
    arena_free(&names);
    return groups;
}

void groups_header(const GroupColumns *groups, const Table *table, Buf *out)
{
    for (size_t i = 0; i < groups->len; i++)
        cell_str(out, table_name(table, groups->columns[i]));
}

void groups_key(const GroupColumns *groups, const Row *row, Buf *out)
{
    for (size_t i = 0; i < groups->len; i++)
        cell_str(out, row_text(row, groups->columns[i]));
}
