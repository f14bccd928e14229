/* Trimming leaves only a remnant of a D gene, and cuts into the start of a J gene. The bases added
 * in its place mimic other alleles, so an aligner's calls alone overstate what a subject has. */
#include "genotype/mixture/mutation.h"
#include "genotype/parameters.h"
#include "genotype/test/test.h"
#include "model/recombination.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* A stretch scores 1 for a match and loses STRETCH_MISMATCH for a mismatch. */
enum { STRETCH_MISMATCH = 2, WORD_BASES = 64 };
enum { SPARED_BASES = 2 }; /* a gene too short to be telling is so without this many bases */

enum { MAX_JUNCTIONS = 1000 }; /* that are looked at, for one D allele */

typedef VEC(uint64_t) JunctionKeys; /* as in a ReadClass */

typedef struct {
    int score;
    uint64_t span; /* a bit for each of the junction's bases in it */
} Stretch;

static Str bases_of(const SegmentSample *sample, uint32_t candidate)
{
    return sample->catalogue->labels[sample->candidates.at[candidate].allele].bases;
}

typedef struct {
    size_t count; /* differing bases, with those that only one allele has */
    size_t depth; /* of the one furthest from an end that is trimmed */
} Mismatches;

/* The alleles are laid with their 3' ends together, as J genes are recorded. Counting stops past
 * `most`. */
static Mismatches mismatches_between(const SegmentSample *sample, uint32_t one, uint32_t other,
                                     size_t most)
{
    Str first = bases_of(sample, one), second = bases_of(sample, other);
    size_t shared = MIN(first.len, second.len);
    Mismatches found = {shared ? MAX(first.len, second.len) - shared : FAR_APART};
    for (size_t i = 0; i < shared && found.count <= most; i++)
        if (first.at[first.len - shared + i] != second.at[second.len - shared + i]) {
            size_t depth = sample->segment == SEGMENT_D ? MIN(i, shared - 1 - i) : i;
            found = (Mismatches){found.count + 1, MAX(found.depth, depth)};
        }
    return found;
}

bool remnants_alike(const SegmentSample *sample, uint32_t one, uint32_t other)
{
    return mismatches_between(sample, one, other, GENOTYPE.confused_mismatches).count <=
           GENOTYPE.confused_mismatches;
}

double remnants_mimicry(const SegmentSample *sample, uint32_t source, uint32_t target)
{
    Mismatches mismatches = mismatches_between(sample, source, target, FAR_APART);
    return mismatches.count < FAR_APART
               ? trimming_odds(sample->locus, sample->segment, (unsigned)mismatches.depth)
               : 0;
}

static uint64_t low_bits(size_t count)
{
    return count >= WORD_BASES ? ~0ULL : (1ULL << count) - 1;
}

static PackedWord pack_word(Str bases)
{
    char padded[WORD_BASES] = {0};
    PackedWord packed;
    KERNEL_CALL(pack_letters)(memcpy(padded, bases.at, MIN(bases.len, sizeof padded)), 1, &packed);
    return packed;
}

static uint64_t shifted(uint64_t bits, int shift)
{
    return shift < 0 ? bits >> -shift : bits << shift;
}

/* Improves on `best` with the highest-scoring stretch of one diagonal. */
static Stretch best_on_diagonal(uint64_t matches, Stretch best)
{
    int score = 0, start = 0, end = 0;
    for (; matches; matches &= matches - 1) {
        int at = __builtin_ctzll(matches);
        score -= STRETCH_MISMATCH * (at - end);
        if (score <= 0) {
            score = 0;
            start = at;
        }
        end = at + 1;
        if (++score > best.score)
            best = (Stretch){score, low_bits((size_t)end) & ~low_bits((size_t)start)};
    }
    return best;
}

/* Between two runs of matches a stretch loses 2 or more, so it scores at most 2 and the matches
 * that are third or later in their runs. No score to beat is under 5, so four of those are needed.
 */
static bool may_beat(uint64_t matches, int score)
{
    uint64_t thirds = matches & matches >> 1 & matches >> 2, rest = thirds;
    for (int i = 0; i < 3; i++)
        rest &= rest - 1;
    return rest && __builtin_popcountll(thirds) + STRETCH_MISMATCH > score;
}

/* The best ungapped stretch of the allele among the junction's bases `within`, if it scores over
 * `floor`; otherwise that score and no span. */
static Stretch best_stretch(PackedWord junction, uint64_t within, const PackedWord *allele,
                            int floor)
{
    Stretch best = {floor};
    int first = __builtin_ctzll(within) - (WORD_BASES - __builtin_clzll(allele->known)) + floor;
    int last = WORD_BASES - __builtin_clzll(within) - floor;
    for (int shift = first + 1; shift < last; shift++) {
        uint64_t matches = within & shifted(allele->known, shift) &
                           ~(junction.high ^ shifted(allele->high, shift)) &
                           ~(junction.low ^ shifted(allele->low, shift));
        if (may_beat(matches, best.score))
            best = best_on_diagonal(matches, best);
    }
    return best;
}

typedef struct {
    PackedWord allele;
    VEC(PackedWord) rivals; /* accepted, and not its sisters, which are tested apart */
    int telling;            /* the score that a stretch needs */
    unsigned seen;          /* junctions with a telling stretch */
    double due;             /* how many chance would give */
} Inspection;

static void inspect(Inspection *inspection, const CalledRead *read)
{
    PackedWord junction = pack_word(junction_of(read));
    if (!junction.known || !inspection->allele.known)
        return;
    /* What an accepted allele shares of a stretch is mere chance below this score. */
    int floor = (int)(GENOTYPE.remnant_score - GENOTYPE.remnant_margin);
    Stretch own = best_stretch(junction, junction.known, &inspection->allele, floor);
    int rival = floor - 1;
    for (size_t i = 0; own.span && i < inspection->rivals.len && rival < own.score; i++)
        rival = best_stretch(junction, own.span, &inspection->rivals.at[i], rival).score;
    bool shared = rival >= floor;
    inspection->seen +=
        own.score >= (shared ? rival + (int)GENOTYPE.remnant_margin : inspection->telling);
    inspection->due += shared ? GENOTYPE.extended_share : 0;
}

static void list_rivals(const SegmentSample *sample, uint32_t candidate, Inspection *inspection)
{
    const Candidate *candidates = sample->candidates.at;
    for (uint32_t i = 0; i < sample->candidates.len; i++)
        if (candidates[i].accepted && bases_of(sample, i).len &&
            !str_equal(candidates[i].gene, candidates[candidate].gene) &&
            !remnants_alike(sample, i, candidate))
            vec_push(&inspection->rivals, pack_word(bases_of(sample, i)));
}

/* Some of the junctions of the candidate's classes that are not taken, in the order of a hash.
 * Returns how many there are in all. */
static size_t list_junctions(const SegmentSample *sample, const Candidate *own, const bool *taken,
                             JunctionKeys *some)
{
    size_t all = 0;
    for (const uint32_t *at = own->classes; at < own->classes + own->n_classes; at++)
        all += taken[*at] ? 0 : sample->classes.at[*at].junctions.len;
    for (const uint32_t *at = own->classes; at < own->classes + own->n_classes; at++) {
        const ReadClass *class = &sample->classes.at[*at];
        for (size_t i = 0; !taken[*at] && i < class->junctions.len; i++)
            if (in_sample((uint32_t)(class->junctions.at[i] >> 32), MAX_JUNCTIONS, all))
                vec_push(some, class->junctions.at[i]);
    }
    return all;
}

bool remnants_bear_out(const SegmentSample *sample, uint32_t candidate, const bool *taken)
{
    Str bases = bases_of(sample, candidate);
    if (bases.len <= SPARED_BASES)
        return true;
    JunctionKeys some = {0};
    size_t junctions = list_junctions(sample, &sample->candidates.at[candidate], taken, &some);
    vec_reserve(&some, 2 * some.len + 1);
    const uint64_t *sorted = radix_sort(some.at, some.at + some.len, some.len, 32, 64);
    Inspection inspection = {pack_word(bases), .telling = MIN((int)GENOTYPE.remnant_score,
                                                              (int)bases.len - SPARED_BASES)};
    list_rivals(sample, candidate, &inspection);

    /* Every chance match of a telling length, in any clone, is taken to be among these calls. */
    double clones = 0, words = (double)bases.len - inspection.telling + 1;
    for (size_t i = 0; i < sample->classes.len; i++)
        clones += (double)sample->classes.at[i].junctions.len;
    double chance = clones * insertion_mean(sample->locus, INSERTION_WITHOUT_D) * words *
                    pow(0.25, inspection.telling);
    bool borne_out = junctions == 0;
    for (size_t i = 0; i < some.len && !borne_out; i++) {
        unsigned before = inspection.seen;
        inspect(&inspection, sample->reads.at[(uint32_t)sorted[i]]);
        double due = inspection.due + chance * (double)(i + 1) / (double)junctions;
        borne_out = inspection.seen > MAX(before, 1U) &&
                    gsl_cdf_poisson_Q(inspection.seen - 1, due) < GENOTYPE.remnant_chance;
    }
    vec_free(&inspection.rivals);
    vec_free(&some);
    return borne_out;
}
