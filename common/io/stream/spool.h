/* Text put aside to be fetched in any order. Beyond a few megabytes it goes to a file in $TMPDIR.
 * Empty when zeroed. */
#ifndef IGSIEVE_IO_STREAM_SPOOL_H
#define IGSIEVE_IO_STREAM_SPOOL_H

#include "base/buf.h"

typedef struct {
    Buf recent;
    uint64_t filed; /* bytes in the file, which is open if there are any */
    int fd;
} Spool;

uint64_t spool_add(Spool *spool, Str text); /* returns its offset */
/* Threads may fetch at the same time. */
void spool_fetch(const Spool *spool, uint64_t offset, size_t count, char *to);
void spool_free(Spool *spool);

int open_temporary(void);                /* a nameless file in $TMPDIR, gone once it is closed */
void write_temporary(int fd, Str bytes); /* stops the program if it cannot */

#endif
