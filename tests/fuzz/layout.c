/* readtrim's --layout: what parses must print as text that parses the same, and cut any read. */
#include "harness.h"

#include "reads/layout/layout.h"

void parse(Str bytes)
{
    Layout layout = {0}, again = {0};
    Str read = bytes, text = STR("");
    str_next(&read, '\n', &text);
    layout_parse(text, &(Oligos){0}, &layout);

    Buf printed = {0}, reprinted = {0};
    layout_print(&layout, &printed);
    layout_parse(buf_view(&printed), &(Oligos){0}, &again);
    layout_print(&again, &reprinted);
    TrimmedRead trimmed = {0};
    trim_read(&layout, (CalledBases){read, read}, read, &trimmed);
    if (!str_equal(buf_view(&printed), buf_view(&reprinted)) || trimmed.read.bases.len > read.len)
        abort();
    trimmed_read_free(&trimmed);
    buf_free(&printed);
    buf_free(&reprinted);
    layout_free(&layout);
    layout_free(&again);
}
