/* The state that pdfconv writes for merging. One that is accepted must be accepted when rewritten. */
#include "harness.h"

#include "selection/state.h"

static bool merge(Str state, Buf *rewritten)
{
    Gathering gathering = {0};
    bool accepted = !state_merge(&gathering, STR("cdr\t"), state, NULL, STR(""));
    gathering_finish(&gathering);
    if (accepted && gathering.groups.len)
        state_write(gathering.groups.at, rewritten);
    gathering_free(&gathering);
    return accepted;
}

void parse(Str bytes)
{
    Buf once = {0}, twice = {0};
    bytes.len = str_find(bytes, '\t'); /* it comes from a cell */
    if (merge(bytes, &once) && once.len && !merge(buf_view(&once), &twice))
        abort();
    buf_free(&once);
    buf_free(&twice);
}
