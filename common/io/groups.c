#include "io/groups.h"

#include "io/cells.h"

GroupColumns groups_of_option(Table *table, const char *list, const char *option)
{
    GroupColumns groups = {0};
    Arena names = {0};
    Buf advice = {0};
    buf_printf(&advice, "check --%s, or add it with airrcat --set", option);
    for (Str rest = str_of(list ? list : ""), name; str_next(&rest, ',', &name);) {
        name = str_keep(&names, str_trim(name));
        if (name.len == 0 || groups.len == MAX_GROUP_COLUMNS)
            fail_usage("--%s takes up to %d column names joined by commas", option,
                       MAX_GROUP_COLUMNS);
        int column = table_require(table, name.at, buf_cstring(&advice));
        for (size_t i = 0; i < groups.len; i++)
            if (groups.columns[i] == column)
                fail_usage("--%s names %s twice", option, name.at);
        groups.columns[groups.len++] = column;
    }
    buf_free(&advice);
    arena_free(&names);
    return groups;
}

GroupColumns groups_find(Table *table, const char *by)
{
    return groups_of_option(table, by, "by");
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
