/* Which of a read's bases are evidence (model/evidence.h). The others are cleared in its plane of
 * trusted bases. Genes are located with all bases, since even poor ones are mostly right. */
#include "align/survey/survey.h"
#include "align/workspace.h"
#include "base/byte_range.h"

static void distrust(EncodedRead *read, int64_t start, int64_t end)
{
    for (int64_t at = MAX(start, 0) + READ_MARGIN; at < MIN(end, read->len) + READ_MARGIN; at++) {
        read->trusted[at / 64] &= ~((uint64_t)1 << at % 64);
        read->padded_evidence[at] = BASE_OTHER;
    }
}

static void find_primer_lengths(Rearrangement *found, const AlignQuery *query)
{
    int64_t *lengths = found->primer_lengths, len = (int64_t)found->sequence.len;
    memcpy(lengths, query->primer_lengths, sizeof query->primer_lengths);
    if (query->primers && found->v.target)
        lengths[END_5] =
            MAX(lengths[END_5], v_primer_length(query->primers, &found->v, found->offset));
    if (query->primers && found->j.target && !found->c.calls.len)
        lengths[END_3] =
            MAX(lengths[END_3], j_primer_length(query->primers, &found->j, len - found->offset));
    for (int end = 0; end < N_ENDS; end++)
        lengths[end] = MIN(MAX(lengths[end], 0), len);
}

void mask_non_evidence(const Aligner *aligner, Workspace *workspace, const AlignQuery *query)
{
    Rearrangement *found = &workspace->found;
    if (!found->v.target && !found->j.target)
        return;
    EncodedRead *read = found->reverse ? &workspace->backward : &workspace->forward;
    if (found->quality.len) {
        workspace->quality = found->quality.at + workspace->window_start;
        if (found->reverse) {
            reverse_text((Str){workspace->quality, (size_t)read->len}, workspace->other_reversed);
            workspace->quality = workspace->other_reversed;
        }
        KERNEL_CALL(read_mask_poor)(read, workspace->quality);
    }
    find_primer_lengths(found, query);
    distrust(read, 0, found->primer_lengths[END_5] - found->offset);
    distrust(read, (int64_t)found->sequence.len - found->primer_lengths[END_3] - found->offset,
             read->len);
    if (!found->v.target || !(found->quality.len || found->primer_lengths[END_5]))
        return;
    int known = 0, masked = 0, end = path_read_end(&found->v.path);
    for (int at = path_read_start(&found->v.path); at < end; at += 64) {
        uint64_t bits = read_bits(read->known, at) & bits_before(end - at, 0);
        known += __builtin_popcountll(bits);
        masked += __builtin_popcountll(bits & ~read_bits(read->trusted, at));
    }
    found->mostly_masked = 2 * masked > known;
    int primer_end = (int)MAX(found->primer_lengths[END_5] - found->offset, 0);
    if (masked && !found->mostly_masked)
        choose_v(aligner, found,
                 KERNEL_CALL(v_rescore)(read, primer_end, &workspace->room, &found->v));
}

float expected_v_errors(const Workspace *workspace)
{
    const Rearrangement *found = &workspace->found;
    const AlignPath *path = &found->v.path;
    const uint32_t *errors = workspace->errors;
    uint64_t sum = 0;
    for (const PathBlock *block = path->blocks; block <= path_last(path); block++) {
        int end = block->end + block->diagonal;
        for (int first = block->start + block->diagonal; first < end; first += 64) {
            const uint8_t *quality = (const uint8_t *)workspace->quality + first;
            Str run = {workspace->quality + first, (size_t)MIN(end - first, 64)};
            if (all_within(run, run.at[0], run.at[0])) /* as binned qualities mostly are */
                sum += run.len * errors[quality[0]];
            else
                for (size_t i = 0; i < run.len; i++)
                    sum += errors[quality[i]];
            uint64_t masked = ~read_bits(found->read->trusted, first) & bits_before(end - first, 0);
            for (; masked; masked &= masked - 1)
                sum -= errors[quality[__builtin_ctzll(masked)]];
        }
    }
    return (float)((double)sum / ERROR_UNITS);
}
