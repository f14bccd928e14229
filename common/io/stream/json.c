#include "io/stream/json.h"

#include "base/diag.h"

static int append(const char *text, size_t length, void *out)
{
    buf_str(out, (Str){text, length});
    return 0;
}

void buf_json(Buf *out, json_t *value, size_t flags)
{
    if (json_dump_callback(value, append, out, flags | JSON_ENCODE_ANY) != 0)
        fail("out of memory for the JSON");
    json_decref(value);
}
