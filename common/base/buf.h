/* Growing text. Empty when zeroed. Not NUL-terminated. */
#ifndef IGSIEVE_BASE_BUF_H
#define IGSIEVE_BASE_BUF_H

#include "base/diag.h"
#include "base/str.h"

typedef struct {
    char *at;
    size_t len, cap;
} Buf;

void buf_grow(Buf *buf, size_t more);

/* Where `more` bytes (and READ_SLACK beyond) may be written; the caller then advances `len`. */
static inline char *buf_room(Buf *buf, size_t more)
{
    if (!buf->at || buf->len + more > buf->cap)
        buf_grow(buf, more);
    return buf->at + buf->len;
}

static inline void buf_char(Buf *buf, char c)
{
    *buf_room(buf, 1) = c;
    buf->len++;
}

static inline void buf_fill(Buf *buf, char c, size_t count)
{
    memset(buf_room(buf, count), c, count);
    buf->len += count;
}

static inline void buf_str(Buf *buf, Str text)
{
    char *room = buf_room(buf, text.len);
    if (text.len)
        memcpy(room, text.at, text.len);
    buf->len += text.len;
}

static inline void buf_text(Buf *buf, const char *text)
{
    buf_str(buf, str_of(text));
}

static inline Str buf_view(const Buf *buf)
{
    return (Str){buf->at, buf->len};
}

void buf_printf(Buf *buf, const char *format, ...) PRINTF_LIKE(2, 3); /* slow: not for rows */
const char *buf_cstring(Buf *buf); /* the text with a NUL after it, until the next change */
void buf_free(Buf *buf);

#endif
