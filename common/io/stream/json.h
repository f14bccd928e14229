/* JSON as text. */
#ifndef IGSIEVE_IO_STREAM_JSON_H
#define IGSIEVE_IO_STREAM_JSON_H

#include "base/buf.h"

#include <jansson.h>

/* Appends any value, laid out as jansson's `flags` say, and releases it. */
void buf_json(Buf *out, json_t *value, size_t flags);

#endif
