/* Other programs' spellings of gene calls, as IMGT names joined by commas. */
#ifndef IGSIEVE_IO_DIALECT_CALLS_H
#define IGSIEVE_IO_DIALECT_CALLS_H

#include "base/buf.h"
#include "base/byte_range.h"

/* A quick test of a row's field; one that passes is taken as it is. It looks for spaces,
 * semicolons, brackets and small letters, Adaptive's TCR and leading zero, and MiXCR's *00 at the
 * end. It does not look for a repeated name. */
static inline bool call_is_plain(Str call)
{
    /* The shortest list, IGHJ4;IGHJ5, has 11 bytes. */
    return all_within(call, '*', 'Z') && (call.len < 11 || str_find(call, ';') == call.len) &&
           (call.len < 6 || (call.at[1] != 'C' && call.at[4] != '0' &&
                             memcmp(call.at + call.len - 3, "*00", 3) != 0));
}

/* Is it Adaptive's name of a gene that mice have and humans lack? */
bool call_is_adaptive_mouse(Str call);

/* Appends. `mouse` says whose IMGT names Adaptive's stand for. */
void call_respell(Str call, bool mouse, Buf *out);

#endif
