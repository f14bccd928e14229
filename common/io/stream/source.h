/* The bytes of a file, of stdin ("-") or of memory, decompressed if they are gzip or BGZF. */
#ifndef IGSIEVE_IO_STREAM_SOURCE_H
#define IGSIEVE_IO_STREAM_SOURCE_H

#include "base/buf.h"

typedef struct Source Source;

/* With `twice`, input that cannot be reread, such as a pipe, is first copied to $TMPDIR. */
Source *source_open(const char *path, bool twice);
Source *source_from_memory(const char *name, Str bytes); /* both must outlive the source */
void source_close(Source *source);

const char *source_name(const Source *source); /* for messages */

/* Appends `count` bytes, or fewer if the input ends. Returns how many. */
size_t source_read(Source *source, Buf *text, size_t count);

bool source_can_restart(const Source *source);
/* Goes back to the first byte. A named file is closed until it is next read. */
void source_restart(Source *source);

/* A whole file that is not a table (JSON, a model). One over `limit` bytes is refused. */
Buf source_read_all(const char *path, size_t limit);

#endif
