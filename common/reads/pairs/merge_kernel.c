#include "reads/pairs/mates.h"

#include "seq/bases.h"
#include "seq/lanes.h"
#include "seq/unread.h"

#include <math.h>

enum {
    SCORE_UNITS = 32,   /* to a nat */
    AGREEMENT = 44,     /* ln 4, in those */
    PROBE = 32,         /* bases */
    PROBE_MATCHES = 18, /* of those; chance gives as many at one place in 6,000 */
    MERGED_ROOM = 2 * MAX_MATE + UNREAD_RUN + READ_SLACK
};

/* On the first mate's strand. Bases are A, C, G, T or N, an N has Phred 0, and zeros follow. */
typedef struct {
    int length;
    char bases[MAX_MATE + 2 * READ_SLACK];
    uint8_t phred[MAX_MATE + 2 * READ_SLACK];
} Mate;

struct PairMerger {
    /* Scores by Phred score. Agreement is taken as ln 4 less a doubt for each of the two bases, and
     * that doubt as none from Q15 on, where it is under a unit. */
    uint8_t doubt[16];
    int16_t mismatch[MAX_PHRED + 1][MAX_PHRED + 1];
    int usual_phred;
    Mate left, right;
    int offset, score; /* of the best overlap so far */
    char bases[MERGED_ROOM], quality[MERGED_ROOM];
};

PairMerger *KERNEL(pair_merger_new)(void)
{
    PairMerger *merger = xcalloc_aligned(1, sizeof *merger);
    double sure[MAX_PHRED + 1]; /* the r of reads/reads.h */
    for (int phred = 0; phred <= MAX_PHRED; phred++)
        sure[phred] = 1 - 4 * (double)MISREAD_CHANCES[phred] / 3;
    for (size_t phred = 0; phred + 1 < COUNT_OF(merger->doubt); phred++)
        merger->doubt[phred] = (uint8_t)(SCORE_UNITS * log(4 / (1 + 3 * sure[phred])));
    for (int one = 0; one <= MAX_PHRED; one++)
        for (int other = 0; other <= MAX_PHRED; other++)
            merger->mismatch[one][other] = (int16_t)lround(
                SCORE_UNITS * log(1 - (1 - READS.unexplained) * sure[one] * sure[other]));
    merger->usual_phred = phred_of(usual_quality());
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

static void load_mate(CalledBases read, int usual_phred, Mate *mate)
{
    mate->length = (int)read.bases.len;
    for (size_t i = 0; i < read.bases.len; i += LANES) {
        Lanes letters = lanes_at(read.bases.at + i), phred = lanes_of(usual_phred);
        Lanes unknown = lanes_equal(lanes_base_sets(letters), lanes_of(0));
        if (read.quality.len)
            phred = lanes_above(read.quality.at + i, PHRED_OFFSET, MAX_PHRED);
        simde_mm256_storeu_si256(mate->bases + i, lanes_choose(unknown, lanes_of('N'), letters));
        simde_mm256_storeu_si256(mate->phred + i, simde_mm256_andnot_si256(unknown, phred));
    }
    memset(mate->bases + mate->length, 0, READ_SLACK);
    memset(mate->phred + mate->length, 0, READ_SLACK);
}

static inline Lanes doubt_of(const PairMerger *merger, const uint8_t *phred)
{
    return lanes_lookup(merger->doubt, simde_mm256_min_epu8(lanes_at(phred), lanes_of(15)));
}

/* An offset is the place in the left mate of the right one's first base, and may be negative. */
static int overlap_score(const PairMerger *merger, int offset)
{
    const Mate *left = &merger->left, *right = &merger->right;
    int score = 0, end = MIN(left->length, offset + right->length);
    Lanes sums = lanes_of(0);
    /* Past the end one mate has zeros, which agree with nothing and have no quality. */
    for (int i = MAX(offset, 0); i < end; i += LANES) {
        int j = i - offset;
        Lanes same = lanes_equal(lanes_at(left->bases + i), lanes_at(right->bases + j));
        Lanes doubt = simde_mm256_add_epi8(doubt_of(merger, left->phred + i),
                                           doubt_of(merger, right->phred + j));
        Lanes gain = simde_mm256_and_si256(same, simde_mm256_subs_epu8(lanes_of(AGREEMENT), doubt));
        sums = simde_mm256_add_epi64(sums, simde_mm256_sad_epu8(gain, lanes_of(0)));
        for (uint32_t bits = ~lanes_bits(same) & first_lanes((size_t)(end - i)); bits;
             bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            score += merger->mismatch[left->phred[i + lane]][right->phred[j + lane]];
        }
    }
    int64_t parts[4];
    simde_mm256_storeu_si256(parts, sums);
    return score + (int)(parts[0] + parts[1] + parts[2] + parts[3]);
}

/* Counts the matches of one mate's PROBE bases from `start` at every place in the other mate, and
 * scores the places where they are many. */
static void probe(PairMerger *merger, const Mate *source, int start, const Mate *text)
{
    int length = MIN(source->length - start, PROBE);
    Lanes letters[PROBE];
    for (int i = 0; i < PROBE; i++)
        letters[i] = lanes_of(i < length ? source->bases[start + i] : 1);
    for (int first = 0; first < text->length; first += LANES) {
        Lanes matches = lanes_of(0);
        for (int i = 0; i < PROBE; i++)
            matches = simde_mm256_sub_epi8(
                matches, lanes_equal(letters[i], lanes_at(text->bases + first + i)));
        /* Where n of the probe's bases are on the text, n / 2 + 4 must match, or else all n. */
        Lanes covered = simde_mm256_min_epu8(
            simde_mm256_subs_epu8(lanes_of(MIN(text->length - first, 2 * LANES)), lanes_rising()),
            lanes_of(length));
        Lanes too_few = simde_mm256_min_epu8(simde_mm256_avg_epu8(covered, lanes_of(5)),
                                             lanes_of(PROBE_MATCHES - 1));
        too_few = simde_mm256_min_epu8(too_few, simde_mm256_subs_epu8(covered, lanes_of(1)));
        for (uint32_t bits = lanes_bits(simde_mm256_cmpgt_epi8(matches, too_few)); bits;
             bits &= bits - 1) {
            int shift = first + __builtin_ctz(bits) - start;
            int offset = source == &merger->right ? shift : -shift;
            int score = overlap_score(merger, offset);
            if (score > merger->score) {
                merger->score = score;
                merger->offset = offset;
            }
        }
    }
}

/* Every overlap holds the start of one mate. If that was read too badly, later probes find it. */
static void find_overlap(PairMerger *merger)
{
    const Mate *left = &merger->left, *right = &merger->right;
    int certain = (int)(2 * READS.overlap_score * SCORE_UNITS);
    merger->offset = left->length;
    merger->score = (int)(READS.doubtful_overlap * SCORE_UNITS) - 1;
    probe(merger, right, 0, left);
    if (merger->score < certain)
        probe(merger, left, 0, right);
    for (int start = PROBE; start < right->length && merger->score < certain; start += PROBE)
        probe(merger, right, start, left);
}

/* Writes the insert. What a mate read beyond the other's start is adapter, and is left out. */
static void merge_mates(const Mate *left, const Mate *right, int offset, char *bases, char *quality)
{
    /* Where the mates disagree by d in Phred score, the better is wrong 1 time in 1 + 10^(d/10). */
    static const uint8_t CLOSE_CALL[16] = {3, 3, 2, 2, 1, 1, 1, 1, 1, 1};
    int i = 0;
    for (; i < offset; i += LANES) {
        simde_mm256_storeu_si256(bases + i, lanes_at(left->bases + i));
        simde_mm256_storeu_si256(
            quality + i, simde_mm256_add_epi8(lanes_at(left->phred + i), lanes_of(PHRED_OFFSET)));
    }
    for (i = MAX(offset, 0); i < offset + right->length; i += LANES) {
        int in_left = MIN(i, left->length); /* from there on it has zeros, and never wins */
        Lanes a = lanes_at(left->bases + in_left), a_phred = lanes_at(left->phred + in_left);
        Lanes b = lanes_at(right->bases + i - offset),
              b_phred = lanes_at(right->phred + i - offset);
        Lanes high = simde_mm256_max_epu8(a_phred, b_phred);
        Lanes low = simde_mm256_min_epu8(a_phred, b_phred);
        Lanes agreed = simde_mm256_max_epu8(
            simde_mm256_min_epu8(simde_mm256_add_epi8(high, low), lanes_of(READS.best_merged)),
            high);
        Lanes apart = simde_mm256_sub_epi8(high, low);
        Lanes disputed = simde_mm256_add_epi8(
            apart, lanes_lookup(CLOSE_CALL, simde_mm256_min_epu8(apart, lanes_of(15))));
        Lanes undisputed = simde_mm256_or_si256(lanes_equal(a, b), lanes_equal(low, lanes_of(0)));
        simde_mm256_storeu_si256(bases + i,
                                 lanes_choose(simde_mm256_cmpgt_epi8(a_phred, b_phred), a, b));
        simde_mm256_storeu_si256(quality + i,
                                 simde_mm256_add_epi8(lanes_choose(undisputed, agreed, disputed),
                                                      lanes_of(PHRED_OFFSET)));
    }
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
static size_t join_mates(PairMerger *merger)
{
    const Mate *left = &merger->left, *right = &merger->right;
    int offset = merger->offset;
    int doubled = offset > 0 && offset + right->length > left->length ? left->length - offset : 0;
    size_t length = append_mate(merger, 0, left, 0, left->length - doubled / 2);
    memset(merger->bases + length, 'N', UNREAD_RUN);
    memset(merger->quality + length, UNREAD_QUALITY, UNREAD_RUN);
    return append_mate(merger, length + UNREAD_RUN, right, doubled - doubled / 2, right->length);
}

MergedPair KERNEL(pair_merge)(PairMerger *merger, CalledBases first, CalledBases second)
{
    first = without_padding(first);
    second = turn_read(without_padding(second), merger->bases, merger->quality);
    load_mate(first, merger->usual_phred, &merger->left);
    load_mate(second, merger->usual_phred, &merger->right);
    find_overlap(merger);

    double score = (double)merger->score / SCORE_UNITS;
    size_t length = 0;
    PairOutcome outcome = PAIR_UNREAD;
    if (score >= READS.overlap_score) {
        merge_mates(&merger->left, &merger->right, merger->offset, merger->bases, merger->quality);
        length = second.bases.len + (size_t)merger->offset;
        outcome = length < READS.least_insert ? PAIR_DIMER : PAIR_MERGED;
    } else if (first.bases.len || second.bases.len) {
        length = join_mates(merger);
        outcome = PAIR_JOINED;
    }
    return (MergedPair){outcome, {{merger->bases, length}, {merger->quality, length}}, score};
}
