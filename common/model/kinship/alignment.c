/* What a chain's alignment tells of its clone. */
#include "model/kinship/bucket.h"
#include "seq/bases.h"
#include "seq/gapped.h"

/* All but the span from the first N to the last. Some annotators fill the Ns in, or end the
 * germline with its V. */
static size_t count_templated(Str germline, size_t length)
{
    Str junction = str_slice(germline, IMGT_JUNCTION_OFFSET, IMGT_JUNCTION_OFFSET + length);
    size_t first = str_find(junction, 'N'), end = junction.len;
    if (first == end && end == length)
        return MIN(length, KINSHIP.usual_templated);
    while (end > first && junction.at[end - 1] != 'N')
        end--;
    return junction.len - (end - first);
}

void kinship_read_alignment(KinshipChain *chain, Str read, Str germline, Arena *arena)
{
    ColumnBlock blocks[IMGT_FWR3_END / BLOCK_COLUMNS + 1] = {{0}};
    size_t columns = MIN(MIN(read.len, germline.len), (size_t)IMGT_FWR3_END);
    KERNEL_CALL(compare_columns)(read.at, germline.at, columns, blocks);
    if (gapped_check_blocks(read, germline, blocks) != GAPPED_OK)
        return;
    size_t most = 0; /* at most half of the columns, since the two are aligned */
    for (size_t i = 0; i < blocks_for(columns); i++)
        most += blocks[i].mismatches;
    Substitution *found = arena_alloc(arena, most, sizeof *found);
    size_t count = 0;
    for (size_t i = 0; i < blocks_for(columns); i++) {
        uint64_t changed = blocks[i].differ & blocks[i].read_base & blocks[i].germline_base;
        for (; changed; changed &= changed - 1) {
            size_t column = i * BLOCK_COLUMNS + (size_t)__builtin_ctzll(changed);
            if (column < IMGT_JUNCTION_OFFSET)
                found[count++] = substitution_of(column, base_code(read.at[column]));
        }
    }
    chain->mutations = found;
    chain->n_mutations = (uint8_t)count;
    chain->templated = (uint8_t)count_templated(germline, chain->length);
}
