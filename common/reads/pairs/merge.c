#include "reads/pairs/merge.h"

#include "seq/bases.h"
#include "seq/unread.h"

#include <math.h>

enum { MERGED_ROOM = 2 * MAX_MATE + UNREAD_RUN + READ_SLACK };

struct PairMerger {
    OverlapScores scores;
    int usual_phred;
    Mate left, right;
    char bases[MERGED_ROOM], quality[MERGED_ROOM];
};

const char *pair_failure(PairOutcome outcome)
{
    return outcome == PAIR_UNREAD  ? "no bases were read"
           : outcome == PAIR_DIMER ? "a primer or adapter dimer"
                                   : NULL;
}

void overlap_scores_init(OverlapScores *scores)
{
    double sure[MAX_PHRED + 1]; /* the r of reads/reads.h */
    for (int phred = 0; phred <= MAX_PHRED; phred++)
        sure[phred] = 1 - 4 * (double)MISREAD_CHANCES[phred] / 3;
    for (size_t phred = 0; phred + 1 < COUNT_OF(scores->doubt); phred++)
        scores->doubt[phred] = (uint8_t)(SCORE_UNITS * log(4 / (1 + 3 * sure[phred])));
    for (int one = 0; one <= MAX_PHRED; one++)
        for (int other = 0; other <= MAX_PHRED; other++)
            scores->mismatch[one][other] = (int16_t)lround(
                SCORE_UNITS * log(1 - (1 - READS.unexplained) * sure[one] * sure[other]));
}

PairMerger *pair_merger_new(void)
{
    PairMerger *merger = xcalloc_aligned(1, sizeof *merger);
    overlap_scores_init(&merger->scores);
    merger->usual_phred = phred_of(quality_of_chance(ERROR_RATES.without_quality));
    return merger;
}

/* A sequencer pads a read that it gave up on with Ns. */
static CalledBases without_padding(CalledBases read)
{
    while (read.bases.len && read.bases.at[read.bases.len - 1] == 'N')
        read.bases.len--;
    read.quality.len = MIN(read.quality.len, read.bases.len);
    return read;
}

static size_t append_mate(PairMerger *merger, size_t length, const Mate *mate, int start, int end)
{
    for (int i = start; i < end; i++, length++) {
        merger->bases[length] = mate->bases[i];
        merger->quality[length] = (char)(mate->phred[i] + PHRED_OFFSET);
    }
    return length;
}

/* Where the mates' ends may overlap, each loses half of that, so that no base is there twice. */
static size_t join_mates(PairMerger *merger, int offset)
{
    const Mate *left = &merger->left, *right = &merger->right;
    int doubled = offset > 0 && offset + right->length > left->length ? left->length - offset : 0;
    size_t length = append_mate(merger, 0, left, 0, left->length - doubled / 2);
    memset(merger->bases + length, 'N', UNREAD_RUN);
    memset(merger->quality + length, UNREAD_QUALITY, UNREAD_RUN);
    return append_mate(merger, length + UNREAD_RUN, right, doubled - doubled / 2, right->length);
}

PairOutcome pair_merge(PairMerger *merger, CalledBases first, CalledBases second,
                       CalledBases *merged)
{
    first = without_padding(first);
    second = without_padding(second);
    reverse_complement(second.bases, merger->bases);
    reverse_text(second.quality, merger->quality);
    second.bases.at = merger->bases;
    second.quality.at = merger->quality;
    KERNEL_CALL(mate_prepare)(first, merger->usual_phred, &merger->left);
    KERNEL_CALL(mate_prepare)(second, merger->usual_phred, &merger->right);

    Overlap overlap = KERNEL_CALL(overlap_find)(&merger->scores, &merger->left, &merger->right);
    int offset = overlap.offset;
    size_t length = 0;
    PairOutcome outcome = PAIR_UNREAD;
    if (overlap.score >= READS.overlap_score) {
        KERNEL_CALL(overlap_merge)
        (&merger->left, &merger->right, offset, merger->bases, merger->quality);
        length = second.bases.len + (size_t)offset;
        outcome = length < READS.least_insert ? PAIR_DIMER : PAIR_MERGED;
    } else if (first.bases.len || second.bases.len) {
        length = join_mates(merger, offset);
        outcome = PAIR_JOINED;
    }
    *merged = (CalledBases){{merger->bases, length}, {merger->quality, length}};
    return outcome;
}
