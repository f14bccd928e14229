/* The posterior that pdfconv writes. One that is accepted must give a summary and a density. */
#include "harness.h"

#include "selection/pooled/groups.h"

void parse(Str bytes)
{
    GroupSet set = {0};
    Buf out = {0};
    if (!posterior_merge(&set, STR("\t"), bytes, NULL, STR(""))) {
        group_set_finish(&set);
        write_group_summary(set.groups.at, false, &out);
        write_group_grid(set.groups.at, true, &out);
    }
    buf_free(&out);
    group_set_free(&set);
}
