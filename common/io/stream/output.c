#include "io/stream/output.h"

#include "base/files.h"
#include "base/options.h"
#include "base/threads.h"
#include "io/stream/bgzf.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PLAIN_BATCH = 1 << 17,
    PIECE_TEXT = 4 * BGZF_BLOCK_TEXT,
    BATCH_PIECES = 16,
    PIPE_BYTES = 1 << 20,
    MAX_OPEN_FILES = 16
};

struct Output {
    const char *name;
    int fd;
    bool compress;
    char *target;  /* where the partial file goes when complete, or NULL if written directly */
    Buf partial;   /* the name that it has on the way there */
    bool nameless; /* until then, so that not even SIGKILL can leave it behind */
    size_t slot;   /* in `unfinished` */
    Buf text;
};

static _Atomic(const char *) unfinished[MAX_OPEN_FILES];

static void remove_unfinished(void)
{
    for (size_t i = 0; i < MAX_OPEN_FILES; i++) {
        const char *path = unfinished[i];
        if (path)
            unlink(path);
    }
}

static void end_by_signal(int number)
{
    remove_unfinished();
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_if_interrupted(Output *output)
{
    while (unfinished[output->slot])
        if (++output->slot == MAX_OPEN_FILES)
            abort();
    unfinished[output->slot] = output->partial.at;
    diag_on_failure(remove_unfinished);
    static const int ENDING_SIGNALS[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++)
        if (signal(ENDING_SIGNALS[i], end_by_signal) == SIG_IGN)
            signal(ENDING_SIGNALS[i], SIG_IGN);
}

static _Noreturn void fail_writing(const Output *output)
{
    fail_at(output->name, 0, "cannot write: %s", strerror(errno));
}

/* `replaced` is the file that is there now, if any. It keeps its mode, and a link stays a link. */
static void open_partial(Output *output, const struct stat *replaced)
{
    output->target = replaced ? realpath(output->name, NULL) : strdup(output->name);
    if (!output->target || (replaced && access(output->target, W_OK) != 0))
        fail_writing(output);
    const char *base = basename(output->target);
    buf_printf(&output->partial, "%.*s.%.200s.XXXXXX", (int)(base - output->target), output->target,
               base);
    char *folder = strndup(output->target, (size_t)(base - output->target));
    output->fd = open(folder && *folder ? folder : ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    free(folder);
    output->nameless = output->fd >= 0;
    if (!output->nameless) /* NFS, for one, has no O_TMPFILE */
        output->fd = mkostemp(output->partial.at, O_CLOEXEC);
    if (output->fd < 0)
        fail_writing(output);
    remove_if_interrupted(output);
    mode_t mask = umask(0);
    umask(mask);
    fchmod(output->fd, replaced ? replaced->st_mode & 0777 : 0666 & ~mask);
}

Output *output_open_path(const char *path)
{
    Output *output = xmalloc(1, sizeof *output);
    *output = (Output){.name = "stdout", .fd = STDOUT_FILENO};
    output->compress = name_asks_for_gzip(path);
    int named = descriptor_named(path);
    if (named != STDOUT_FILENO) {
        output->name = path;
        struct stat status;
        if (named >= 0)
            output->fd = fcntl(named, F_DUPFD_CLOEXEC, 3);
        else if (stat(path, &status) != 0)
            open_partial(output, NULL);
        else if (S_ISREG(status.st_mode))
            open_partial(output, &status);
        else
            output->fd = open(path, O_WRONLY | O_CLOEXEC);
        if (output->fd < 0)
            fail_writing(output);
    }
    widen_pipe(output->fd);
    return output;
}

Output *output_open(void)
{
    return output_open_path(option_output_path());
}

bool write_fully(int fd, Str bytes)
{
    while (bytes.len) {
        ssize_t done = write(fd, bytes.at, bytes.len);
        if (done < 0 && errno != EINTR)
            return false;
        bytes = str_slice(bytes, (size_t)MAX(done, 0), bytes.len);
    }
    return true;
}

void widen_pipe(int fd)
{
    fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES); /* refused, harmlessly, by anything but a pipe */
}

static void write_bytes(const Output *output, Str bytes)
{
    if (!write_fully(output->fd, bytes))
        fail_writing(output);
}

typedef struct {
    Str text;
    Buf pieces[BATCH_PIECES];
} Deflation;

static void deflate_piece(void *context, size_t piece, size_t worker)
{
    (void)worker;
    Deflation *batch = context;
    bgzf_deflate(str_slice(batch->text, piece * PIECE_TEXT, (piece + 1) * PIECE_TEXT),
                 &batch->pieces[piece]);
}

static void flush_text(Output *output)
{
    Str text = buf_view(&output->text);
    output->text.len = 0;
    if (!output->compress) {
        write_bytes(output, text);
        return;
    }
    for (; text.len; text = str_slice(text, (size_t)BATCH_PIECES * PIECE_TEXT, text.len)) {
        Deflation batch = {.text = text};
        size_t n_pieces = MIN(count_blocks(text.len, PIECE_TEXT), BATCH_PIECES);
        parallel_for(n_pieces, deflate_piece, &batch);
        for (size_t i = 0; i < n_pieces; i++) {
            write_bytes(output, buf_view(&batch.pieces[i]));
            buf_free(&batch.pieces[i]);
        }
    }
}

Buf *output_text(Output *output)
{
    return &output->text;
}

void output_drain(Output *output)
{
    if (output->text.len >= (output->compress ? (BATCH_PIECES - 1) * PIECE_TEXT : PLAIN_BATCH))
        flush_text(output);
}

Str output_pack(const Output *output, Str text, Buf *scratch)
{
    if (!output->compress)
        return text;
    scratch->len = 0;
    bgzf_deflate(text, scratch);
    return buf_view(scratch);
}

void output_write_packed(Output *output, Str packed)
{
    flush_text(output);
    write_bytes(output, packed);
}

/* A link cannot replace a file, so a nameless one first takes a free name beside its target. */
static void give_name(Output *output)
{
    char descriptor[32];
    snprintf(descriptor, sizeof descriptor, "/proc/self/fd/%d", output->fd);
    int placeholder = mkostemp(output->partial.at, O_CLOEXEC);
    if (placeholder < 0 || close(placeholder) != 0 || unlink(output->partial.at) != 0 ||
        linkat(AT_FDCWD, descriptor, AT_FDCWD, output->partial.at, AT_SYMLINK_FOLLOW) != 0)
        fail_writing(output);
}

void output_close(Output *output)
{
    output_write_packed(output, output->compress ? BGZF_END_MARKER : STR(""));
    if (output->nameless)
        give_name(output);
    if (output->fd != STDOUT_FILENO && close(output->fd) != 0)
        fail_writing(output);
    if (output->target) {
        if (rename(output->partial.at, output->target) != 0)
            fail_writing(output);
        unfinished[output->slot] = NULL;
    }
    free(output->target);
    buf_free(&output->partial);
    buf_free(&output->text);
    free(output);
}
