/* Other programs' spellings of gene calls, as IMGT names joined by commas. */
#ifndef IGSIEVE_IO_CALLS_H
#define IGSIEVE_IO_CALLS_H

#include "base/buf.h"

bool call_is_plain(Str call);          /* quick; if so, call_respell() would change nothing */
void call_respell(Str call, Buf *out); /* appends */

#endif
