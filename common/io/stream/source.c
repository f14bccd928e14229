#include "io/stream/source.h"

#include "base/files.h"
#include "base/options.h"
#include "io/stream/gunzip.h"
#include "io/stream/output.h"
#include "io/stream/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_BYTES = 1 << 20, MAGIC_BYTES = 2 };

struct Source {
    const char *name;
    const char *path; /* set for a regular file, which can be opened again */
    int fd;           /* -1 for memory, or for a path that is closed */
    off_t start;      /* where to seek back to, or -1 */
    /* A regular file is read only as far as it went when it was opened, so that a pipe which
     * appends to it cannot feed on its own output. */
    uint64_t size, size_left;
    Str memory, unread_memory;

    bool begun;
    char magic[MAGIC_BYTES];
    Str unread_magic;
    Gunzip *gunzip;
};

static void open_file(Source *source, const char *path)
{
    source->fd = open(path, O_RDONLY | O_CLOEXEC);
    if (source->fd < 0)
        fail_at(path, 0, "cannot open: %s", strerror(errno));
}

static size_t take(Str *from, char *to, size_t count)
{
    count = MIN(count, from->len);
    if (count)
        memcpy(to, from->at, count);
    *from = str_slice(*from, count, from->len);
    return count;
}

/* The stored bytes, still compressed if they are. */
static size_t read_stored(void *from, char *bytes, size_t count)
{
    Source *source = from;
    size_t done = take(&source->unread_magic, bytes, count);
    done += take(&source->unread_memory, bytes + done, count - done);
    while (source->fd >= 0 && done < count) {
        ssize_t got = read(source->fd, bytes + done, MIN(count - done, source->size_left));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            fail_at(source->name, 0, "cannot read: %s", strerror(errno));
        done += (size_t)MAX(got, 0);
        source->size_left -= (size_t)MAX(got, 0);
    }
    return done;
}

static void spool(Source *source)
{
    int fd = open_temporary();
    char *bytes = xmalloc_aligned(COPY_BYTES, 1);
    for (size_t got; (got = read_stored(source, bytes, COPY_BYTES));)
        write_temporary(fd, (Str){bytes, got});
    close(source->fd);
    source->fd = fd;
    source->start = lseek(fd, 0, SEEK_SET);
    free(bytes);
}

static void refuse_own_output(const Source *source, const struct stat *input)
{
    struct stat output;
    int fd = descriptor_named(option_output_path());
    if (fd >= 0 && fstat(fd, &output) == 0 && same_file(&output, input))
        fail_at(source->name, 0,
                "this input is also the output; to replace it, use -o, not > or >>");
}

Source *source_open(const char *path, bool twice)
{
    bool is_stdin = strcmp(path, "-") == 0;
    Source *source = source_from_memory(is_stdin ? "stdin" : path, STR(""));
    if (!is_stdin)
        open_file(source, path);
    else if ((source->fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)) < 0)
        fail_at("stdin", 0, "cannot read: %s", strerror(errno));
    struct stat status;
    if (fstat(source->fd, &status) == 0 && S_ISREG(status.st_mode)) {
        source->start = lseek(source->fd, 0, SEEK_CUR);
        source->path = is_stdin ? NULL : path;
        if (status.st_size > source->start)
            source->size = source->size_left = (uint64_t)(status.st_size - source->start);
        refuse_own_output(source, &status);
        return source;
    }
    source->start = -1;
    widen_pipe(source->fd);
    if (twice)
        spool(source);
    return source;
}

Source *source_from_memory(const char *name, Str bytes)
{
    Source *source = xmalloc(1, sizeof *source);
    *source = (Source){.name = name, .fd = -1, .memory = bytes, .unread_memory = bytes};
    source->size = source->size_left = UINT64_MAX;
    return source;
}

void source_close(Source *source)
{
    if (source->fd >= 0)
        close(source->fd);
    gunzip_free(source->gunzip);
    free(source);
}

const char *source_name(const Source *source)
{
    return source->name;
}

static void begin(Source *source)
{
    if (source->path && source->fd < 0)
        open_file(source, source->path);
    size_t got = read_stored(source, source->magic, MAGIC_BYTES);
    source->unread_magic = (Str){source->magic, got};
    if (str_is(source->unread_magic, GZIP_MAGIC))
        source->gunzip = gunzip_new(source->name, read_stored, source);
    source->begun = true;
}

size_t source_read(Source *source, Buf *text, size_t count)
{
    if (!source->begun)
        begin(source);
    char *room = buf_room(text, count);
    size_t got = source->gunzip ? gunzip_read(source->gunzip, room, count)
                                : read_stored(source, room, count);
    text->len += got;
    return got;
}

bool source_can_restart(const Source *source)
{
    return source->start >= 0;
}

void source_restart(Source *source)
{
    if (source->path && source->fd >= 0) {
        close(source->fd);
        source->fd = -1;
    }
    if (source->fd >= 0 && lseek(source->fd, source->start, SEEK_SET) < 0)
        fail_at(source->name, 0, "cannot read it again: %s", strerror(errno));
    gunzip_free(source->gunzip);
    source->gunzip = NULL;
    source->unread_magic = STR("");
    source->unread_memory = source->memory;
    source->size_left = source->size;
    source->begun = false;
}

Buf source_read_all(const char *path, size_t limit)
{
    Source *source = source_open(path, false);
    Buf text = {0};
    for (bool more = true; more;) {
        more = source_read(source, &text, COPY_BYTES) == COPY_BYTES;
        if (text.len > limit)
            fail_at(source->name, 0, "larger than the limit of %zu MB; is it the right file?",
                    limit >> 20);
    }
    source_close(source);
    return text;
}
