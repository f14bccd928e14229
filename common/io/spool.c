#include "io/spool.h"

#include "io/source.h"

#include <unistd.h>

enum { MEMORY_BYTES = 8 << 20 };

uint64_t spool_add(Spool *spool, Str text)
{
    if (spool->recent.len > MEMORY_BYTES) {
        if (!spool->filed)
            spool->fd = open_temporary();
        write_temporary(spool->fd, buf_view(&spool->recent));
        spool->filed += spool->recent.len;
        spool->recent.len = 0;
    }
    buf_str(&spool->recent, text);
    return spool->filed + spool->recent.len - text.len;
}

void spool_fetch(const Spool *spool, uint64_t offset, size_t count, char *to)
{
    if (offset >= spool->filed)
        memcpy(to, spool->recent.at + (offset - spool->filed), count);
    else if (pread(spool->fd, to, count, (off_t)offset) != (ssize_t)count)
        fail("cannot read a temporary file back; set TMPDIR to another place");
}

void spool_free(Spool *spool)
{
    if (spool->filed)
        close(spool->fd);
    buf_free(&spool->recent);
}
