/* A node's label in Newick. That reads a bare underscore as a blank, but its common readers keep
 * it, and they differ over quotes. So only labels that need quotes get them. */
#ifndef IGSIEVE_STATS_NEWICK_H
#define IGSIEVE_STATS_NEWICK_H

#include "base/buf.h"

static inline void newick_label(Str label, Buf *out)
{
    bool quoted = false;
    for (const char *special = "()[]':;, "; *special; special++)
        quoted |= str_find(label, *special) < label.len;
    buf_fill(out, '\'', quoted);
    for (size_t i = 0; i < label.len; i++)
        buf_fill(out, label.at[i], label.at[i] == '\'' ? 2 : 1);
    buf_fill(out, '\'', quoted);
}

#endif
