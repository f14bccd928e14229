#include "io/table/groups.h"

#include "io/table/cells.h"
#include "io/table/columns.h"

bool groups_have(const GroupColumns *groups, int column)
{
    for (size_t i = 0; i < groups->len; i++)
        if (groups->columns[i] == column)
            return true;
    return false;
}

GroupColumns groups_of_option(Table *table, const char *list, const char *option)
{
    GroupColumns groups = {0};
    Buf advice = {0};
    buf_printf(&advice, "check --%s, or add it with airrcat --set", option);
    TextList names = option_names(option, list);
    if (names.len > MAX_GROUP_COLUMNS)
        fail_usage("--%s takes up to %d column names", option, MAX_GROUP_COLUMNS);
    for (; groups.len < names.len; groups.len++) {
        int column = table_require(table, names.at[groups.len], buf_cstring(&advice));
        if (groups_have(&groups, column))
            fail_usage("--%s names %s twice", option, names.at[groups.len]);
        groups.columns[groups.len] = column;
    }
    buf_free(&advice);
    return groups;
}

GroupColumns groups_find(Table *table, const char *by)
{
    return groups_of_option(table, by, "by");
}

GroupColumns groups_within_subjects(Table *table, const char *by)
{
    GroupColumns groups = groups_find(table, by);
    int subject = table_find_subject(table);
    if (subject == NO_COLUMN || groups_have(&groups, subject))
        return groups;
    if (groups.len == MAX_GROUP_COLUMNS)
        fail_usage("--by takes up to %d column names, the subject's among them", MAX_GROUP_COLUMNS);
    memmove(groups.columns + 1, groups.columns, groups.len++ * sizeof *groups.columns);
    groups.columns[0] = subject;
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
