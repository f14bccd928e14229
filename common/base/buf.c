#include "base/buf.h"

#include <stdio.h>

void buf_grow(Buf *buf, size_t more)
{
    buf->cap = MAX(buf->len + more, 2 * buf->cap);
    buf->at = xrealloc(buf->at, buf->cap + READ_SLACK, 1);
}

void buf_printf(Buf *buf, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t len = (size_t)vsnprintf(NULL, 0, format, arguments);
    vsnprintf(buf_room(buf, len + 1), len + 1, format, again);
    buf->len += len;
    va_end(again);
    va_end(arguments);
}

const char *buf_cstring(Buf *buf)
{
    *buf_room(buf, 1) = '\0';
    return buf->at;
}

void buf_free(Buf *buf)
{
    free(buf->at);
    *buf = (Buf){0};
}
