#include "selection/rebuild.h"

#include "selection/regions.h"
#include "seq/imgt.h"

static void pad_to(Buf *out, size_t length)
{
    if (out->len < length)
        buf_fill(out, 'N', length - out->len);
}

const char *rebuild_germline(const Germline *set, Str read, Str v_call, Str j_call,
                             size_t junction_length, Buf *out)
{
    const Allele *v = germline_find_call(set, v_call);
    if (!v || v->segment != 'V')
        return "v_call is not in the germline set; name the set that made the calls with -g";
    out->len = 0;
    buf_str(out, str_slice(v->gapped, 0, IMGT_FWR3_END));
    if (junction_length == 0)
        return NULL;
    const Allele *j = germline_find_call(set, j_call);
    if (!j || j->segment != 'J' || j->anchor == NO_ANCHOR)
        return "j_call is not in the germline set; name the set that made the calls with -g";
    pad_to(out, cdr3_end_of(read, junction_length));
    buf_str(out, str_slice(j->bases, (size_t)j->anchor, j->bases.len));
    pad_to(out, read.len);
    out->len = read.len;
    return NULL;
}
