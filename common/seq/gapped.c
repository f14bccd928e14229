#include "seq/gapped.h"

#include "seq/codons.h"
#include "seq/imgt.h"

enum { CYS_23_OFFSET = 66, TRP_41_OFFSET = 120, MAX_SHIFT = 12, MIN_STRETCH = 40 };

/* As MAX_ALIGNED_DIFFERENCE, but higher, since a short stretch varies more. */
enum { MAX_PERCENT_IN_STRETCH = 62 };

/* 'X' where the codon is not all there. */
static char residue_at(Str sequence, size_t offset)
{
    return (char)(offset + 3 <= sequence.len ? translate_codon(sequence.at + offset) : 'X');
}

/* Is the Tyr-x-Cys that ends FWR3 near its place but not in it? */
static bool anchor_is_shifted(Str sequence)
{
    for (size_t at = IMGT_JUNCTION_OFFSET - MAX_SHIFT; at <= IMGT_JUNCTION_OFFSET + MAX_SHIFT; at++)
        if (residue_at(sequence, at) == 'C' && residue_at(sequence, at - 6) == 'Y')
            return true;
    return false;
}

bool imgt_gapped(Str sequence)
{
    /* No V gene fills all 104 positions. */
    Str v_region = str_slice(sequence, 0, IMGT_FWR3_END);
    if (str_find(v_region, '.') == v_region.len)
        return false;
    char anchor = residue_at(sequence, IMGT_JUNCTION_OFFSET);
    if (anchor == 'C')
        return true;
    if (anchor_is_shifted(sequence))
        return false;
    char cysteine = residue_at(sequence, CYS_23_OFFSET);
    char tryptophan = residue_at(sequence, TRP_41_OFFSET);
    return cysteine == 'C' || tryptophan == 'W' || (cysteine == 'X' && tryptophan == 'X');
}

static void copy_uninserted(Str sequence, Str germline, Buf *out)
{
    for (size_t start = 0, end = 0; start < sequence.len; start = end + 1) {
        end = start + str_find(str_slice(germline, start, germline.len), '-');
        buf_str(out, str_slice(sequence, start, end < germline.len ? end : sequence.len));
        if (end >= germline.len)
            break;
    }
}

void gapped_drop_insertions(Str *read, Str *germline, Buf *scratch)
{
    if (str_find(*germline, '-') == germline->len)
        return;
    scratch->len = 0;
    copy_uninserted(*read, *germline, scratch);
    size_t read_length = scratch->len;
    copy_uninserted(*germline, *germline, scratch);
    *read = str_slice(buf_view(scratch), 0, read_length);
    *germline = str_slice(buf_view(scratch), read_length, scratch->len);
}

static size_t shared_v_columns(Str read, Str germline)
{
    return MIN(MIN(read.len, germline.len), (size_t)IMGT_FWR3_END);
}

GappedFault gapped_check_blocks(Str read, Str germline, const ColumnBlock *blocks)
{
    if (read.len == 0 || germline.len == 0)
        return GAPPED_MISSING;
    if (!imgt_gapped(germline))
        return GAPPED_UNNUMBERED;
    uint32_t compared = 0, mismatches = 0;
    for (size_t i = 0; i < blocks_for(shared_v_columns(read, germline)); i++) {
        if (blocks[i].compared >= MIN_STRETCH &&
            100 * blocks[i].mismatches > MAX_PERCENT_IN_STRETCH * blocks[i].compared)
            return GAPPED_UNALIGNED;
        compared += blocks[i].compared;
        mismatches += blocks[i].mismatches;
    }
    return 100 * mismatches > MAX_ALIGNED_DIFFERENCE * compared ? GAPPED_UNALIGNED : GAPPED_OK;
}

GappedFault gapped_check(Str read, Str germline)
{
    ColumnBlock blocks[IMGT_FWR3_END / BLOCK_COLUMNS + 1] = {{0}};
    KERNEL_CALL(compare_columns)(read.at, germline.at, shared_v_columns(read, germline), blocks);
    return gapped_check_blocks(read, germline, blocks);
}

const char *gapped_fault_text(GappedFault fault)
{
    static const char *const TEXT[GAPPED_FAULTS] = {
        [GAPPED_OK] = "",
        [GAPPED_MISSING] = "no alignment or no germline; pipe the reads through vdjalign",
        [GAPPED_UNNUMBERED] = "the alignments are not IMGT-gapped; pipe the table through vdjalign",
        [GAPPED_UNALIGNED] = "read and germline are not aligned; pipe the table through vdjalign"};
    return TEXT[fault];
}
