#include "reads/pairs/overlap_kernel.h"

#include "seq/lanes.h"

enum {
    AGREEMENT = 44,    /* ln 4, in SCORE_UNITS */
    PROBE = 32,        /* bases */
    PROBE_MATCHES = 18 /* of those; chance gives as many at one place in 6,000 */
};

void KERNEL(mate_prepare)(CalledBases read, int usual_phred, Mate *mate)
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

static inline Lanes doubt_of(const OverlapScores *scores, const uint8_t *phred)
{
    return lanes_lookup(scores->doubt, simde_mm256_min_epu8(lanes_at(phred), lanes_of(15)));
}

int KERNEL(overlap_score)(const OverlapScores *scores, const Mate *left, const Mate *right,
                          int offset)
{
    int score = 0, end = MIN(left->length, offset + right->length);
    Lanes sums = lanes_of(0);
    /* Past the end one mate has zeros, which agree with nothing and have no quality. */
    for (int i = MAX(offset, 0); i < end; i += LANES) {
        int j = i - offset;
        Lanes same = lanes_equal(lanes_at(left->bases + i), lanes_at(right->bases + j));
        Lanes doubt = simde_mm256_add_epi8(doubt_of(scores, left->phred + i),
                                           doubt_of(scores, right->phred + j));
        Lanes gain = simde_mm256_and_si256(same, simde_mm256_subs_epu8(lanes_of(AGREEMENT), doubt));
        sums = simde_mm256_add_epi64(sums, simde_mm256_sad_epu8(gain, lanes_of(0)));
        for (uint32_t bits = ~lanes_bits(same) & first_lanes((size_t)(end - i)); bits;
             bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            score += scores->mismatch[left->phred[i + lane]][right->phred[j + lane]];
        }
    }
    int64_t parts[4];
    simde_mm256_storeu_si256(parts, sums);
    return score + (int)(parts[0] + parts[1] + parts[2] + parts[3]);
}

typedef struct {
    const OverlapScores *scores;
    const Mate *left, *right;
    int offset, score;
} OverlapSearch;

/* Counts the matches of one mate's PROBE bases from `start` at every place in the other mate, and
 * scores the places where they are many. */
static void probe(OverlapSearch *search, const Mate *source, int start, const Mate *text)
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
        /* Near the end the probe hangs over, and must match at all the rest, or half of it and 4.
         */
        Lanes covered = simde_mm256_min_epu8(
            simde_mm256_subs_epu8(lanes_of(MIN(text->length - first, 2 * LANES)), lanes_rising()),
            lanes_of(length));
        Lanes too_few = simde_mm256_min_epu8(simde_mm256_avg_epu8(covered, lanes_of(5)),
                                             lanes_of(PROBE_MATCHES - 1));
        too_few = simde_mm256_min_epu8(too_few, simde_mm256_subs_epu8(covered, lanes_of(1)));
        for (uint32_t bits = lanes_bits(simde_mm256_cmpgt_epi8(matches, too_few)); bits;
             bits &= bits - 1) {
            int shift = first + __builtin_ctz(bits) - start;
            int offset = source == search->right ? shift : -shift;
            int score = KERNEL(overlap_score)(search->scores, search->left, search->right, offset);
            if (score > search->score) {
                search->score = score;
                search->offset = offset;
            }
        }
    }
}

/* Every overlap holds the start of one mate. If that was read too badly, later probes find it. */
Overlap KERNEL(overlap_find)(const OverlapScores *scores, const Mate *left, const Mate *right)
{
    int least = (int)(READS.doubtful_overlap * SCORE_UNITS);
    int certain = (int)(2 * READS.overlap_score * SCORE_UNITS);
    OverlapSearch search = {scores, left, right, NO_OVERLAP, least - 1};
    probe(&search, right, 0, left);
    if (search.score < certain)
        probe(&search, left, 0, right);
    for (int start = PROBE; start < right->length && search.score < certain; start += PROBE)
        probe(&search, right, start, left);
    return (Overlap){search.offset, (double)search.score / SCORE_UNITS};
}

void KERNEL(overlap_merge)(const Mate *left, const Mate *right, int offset, char *bases,
                           char *quality)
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
