#include "io/stream/spool.h"

#include "base/diag.h"
#include "base/threads.h"
#include "io/stream/output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Each thread may have a spool, so they share the memory. */
enum { MEMORY_BYTES = 8 << 20, WRITE_BYTES = 64 << 10 };

int open_temporary(void)
{
    const char *folder = getenv("TMPDIR");
    Buf name = {0};
    buf_printf(&name, "%s/igsieve.XXXXXX", folder && *folder ? folder : "/tmp");
    int fd = mkostemp(name.at, O_CLOEXEC);
    if (fd < 0)
        fail_at(name.at, 0, "cannot make a temporary file: %s; set TMPDIR", strerror(errno));
    unlink(name.at);
    buf_free(&name);
    return fd;
}

void write_temporary(int fd, Str bytes)
{
    if (!write_fully(fd, bytes))
        fail("cannot write a temporary file: %s; set TMPDIR to a roomier place", strerror(errno));
}

uint64_t spool_add(Spool *spool, Str text)
{
    uint64_t offset = spool->filed + spool->recent.len;
    size_t limit = spool->filed ? WRITE_BYTES : MAX(MEMORY_BYTES / thread_count(), WRITE_BYTES);
    if (spool->recent.len + text.len <= limit) {
        buf_str(&spool->recent, text);
        return offset;
    }
    if (!spool->filed)
        spool->fd = open_temporary();
    write_temporary(spool->fd, buf_view(&spool->recent));
    write_temporary(spool->fd, text);
    spool->filed = offset + text.len;
    spool->recent.len = 0;
    return offset;
}

void spool_fetch(const Spool *spool, uint64_t offset, size_t count, char *to)
{
    size_t filed = MIN(count, spool->filed - MIN(offset, spool->filed));
    for (size_t done = 0; done < filed;) {
        ssize_t got = pread(spool->fd, to + done, filed - done, (off_t)(offset + done));
        if (got <= 0)
            fail("cannot read a temporary file back; set TMPDIR to another place");
        done += (size_t)got;
    }
    if (filed < count)
        memcpy(to + filed, spool->recent.at + (offset + filed - spool->filed), count - filed);
}

void spool_free(Spool *spool)
{
    if (spool->filed)
        close(spool->fd);
    buf_free(&spool->recent);
}
