/* A profile hidden Markov model of the 104 positions up to the second Cys, aligned by Viterbi's
 * algorithm. With V(p, s, n) the best score of positions 1 to p on the first n bases, p in state s:
 *
 *     V(p, EMPTY, n)    = max over s of V(p - 1, s, n) + step(p, s, EMPTY)
 *     V(p, OCCUPIED, n) = max of  V(p - 1, s, n - 3) + step(p, s, OCCUPIED) + residue(p, n)
 *                                 V(p - 1, OCCUPIED, n - 1 or n - 2) + frameshift
 *                                 V(p, OCCUPIED, n - 3) + insertion
 *
 * IMGT adds a column for an inserted codon. Here the columns are fixed, so that the junction always
 * starts at column 310, and an inserted codon takes an empty position instead. */
#include "germline/loader.h"

#include "germline/anchors.h"
#include "seq/allele.h"
#include "seq/codons.h"
#include "seq/imgt.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>

enum { POSITIONS = IMGT_FWR3_END / 3, RESIDUES = 22, STOP = 20, UNKNOWN = 21 };
enum { CYS_23 = 22, TRP_41 = 40 }; /* as 0-based positions */
static const char RESIDUE_LETTERS[] = "ACDEFGHIKLMNPQRSTVWY*X";

/* Residues that often replace each other, in the order of RESIDUE_LETTERS: small (0), cysteine,
 * acid or amide, aromatic, glycine, basic, aliphatic, proline. */
static const char RESIDUE_CLASS[] = "01223456566272500633";
enum { CLASSES = 8 };

#define IMPOSSIBLE (-1e9F)

/* Scores are log-odds in nats. Each value was set so that IMGT's gapped human, mouse and macaque
 * genes get their gaps back, which tests/real/germline.bats holds them to. */
static const struct {
    float frameshift, insertion;
    float pooled_residues, own_residues; /* pseudocounts of equal shares, and of all loci's */
    float steps;                         /* the same for gaps, of both kinds */
    float of_class;                      /* share of a residue's chance that its class gives it */
    float gap_goes_on, cdr_gap, framework_gap; /* prior chances that a position is empty */
    float least_v;                             /* a V gene scores this much, */
    float least_distant_v; /* or this much if it has all its conserved residues */
} SCORES = {.frameshift = -12,
            .insertion = -9,
            .pooled_residues = 30,
            .own_residues = 10,
            .steps = 2,
            .of_class = 0.2F,
            .gap_goes_on = 0.4F,
            .cdr_gap = 0.2F,
            .framework_gap = 0.02F,
            .least_v = 12,
            .least_distant_v = -8};

/* Codons at one place, and in all of FR1, the only region where they may lengthen the gene. */
enum { MAX_INSERTED = 4 };

typedef enum { OCCUPIED, EMPTY, STATES } PositionState;

typedef struct {
    float residues[POSITIONS][RESIDUES];
    float steps[POSITIONS][STATES][STATES]; /* [position][the previous one's state][its own] */
} PositionScores;

/* How a cell was reached: the bases that its position took, and the state before. */
enum { TAKEN_MASK = 3, FROM_EMPTY = 4, FROM_START = 8, INSERTED = 16 };

typedef struct {
    float score;
    int position, offset; /* the last position numbered, and the bases used by then */
} PathEnd;

/* Learnt from the built-in human genes when first needed. */
static PositionScores profiles[N_LOCI];
static uint8_t residue_of_letter[128];

/* For one gene. */
typedef struct {
    uint8_t residues[MAX_V_BASES + 1]; /* of the codon that ends before each offset */
    uint8_t trace[POSITIONS][STATES][MAX_V_BASES + 1];
} Viterbi;

static void count_gene(Str gapped, PositionScores *counts)
{
    PositionState before = OCCUPIED;
    for (size_t position = strspn(gapped.at, ".") / 3;
         position < MIN(gapped.len / 3, (size_t)POSITIONS); position++) {
        const char *codon = gapped.at + 3 * position;
        PositionState state = is_gap(codon[1]) ? EMPTY : OCCUPIED;
        counts->steps[position][before][state]++;
        if (state == OCCUPIED)
            counts->residues[position][residue_of_letter[(int)translate_codon(codon)]]++;
        before = state;
    }
}

/* Frequencies from counts, with `weight` pseudocounts spread as `prior` says. */
static void smooth(const float *counts, size_t kinds, float weight, float *prior)
{
    float total = weight;
    for (size_t i = 0; i < kinds; i++)
        total += counts[i];
    for (size_t i = 0; i < kinds; i++)
        prior[i] = (counts[i] + weight * prior[i]) / total;
}

static void score_residues(const float *own, const float *pooled, float *scores)
{
    float frequencies[STOP], of_class[CLASSES] = {0}, class_size[CLASSES] = {0};
    for (size_t i = 0; i < STOP; i++)
        frequencies[i] = 1.0F / STOP;
    smooth(pooled, STOP, SCORES.pooled_residues, frequencies);
    smooth(own, STOP, SCORES.own_residues, frequencies);
    for (size_t i = 0; i < STOP; i++) {
        of_class[RESIDUE_CLASS[i] - '0'] += frequencies[i];
        class_size[RESIDUE_CLASS[i] - '0']++;
    }
    /* Other species keep a position's kind of residue more often than the residue. */
    scores[STOP] = scores[UNKNOWN] = 0;
    for (size_t i = 0; i < STOP; i++) {
        int class = RESIDUE_CLASS[i] - '0';
        scores[i] = logf(STOP * ((1 - SCORES.of_class) * frequencies[i] +
                                 SCORES.of_class * of_class[class] / class_size[class]));
        scores[STOP] = fminf(scores[STOP], scores[i]);
    }
}

static void score_positions(const PositionScores *own, const PositionScores *pooled,
                            PositionScores *profile)
{
    for (int position = 0; position < POSITIONS; position++) {
        score_residues(own->residues[position], pooled->residues[position],
                       profile->residues[position]);
        for (PositionState before = OCCUPIED; before < STATES; before++) {
            float empty = before == EMPTY                     ? SCORES.gap_goes_on
                          : imgt_in_cdr(3 * (size_t)position) ? SCORES.cdr_gap
                                                              : SCORES.framework_gap;
            float steps[STATES] = {1 - empty, empty};
            smooth(pooled->steps[position][before], STATES, SCORES.steps, steps);
            smooth(own->steps[position][before], STATES, SCORES.steps, steps);
            for (PositionState state = OCCUPIED; state < STATES; state++)
                profile->steps[position][before][state] = logf(steps[state]);
        }
    }
}

static void learn_profiles(void)
{
    for (size_t i = 0; i < RESIDUES; i++)
        residue_of_letter[(int)RESIDUE_LETTERS[i]] = (uint8_t)i;
    const RecordFile *numbered = records_built_in(SPECIES_HUMAN);
    PositionScores *counts = xcalloc(N_LOCI + 1, sizeof *counts); /* the last pools all loci */
    /* One allele of each gene, so that well-studied genes weigh no more than others. */
    Str last_gene = {0};
    for (size_t i = 0; i < numbered->records.len; i++) {
        const AlleleRecord *record = &numbered->records.at[i];
        if (record->segment != 'V' || record->functionality != FUNCTION_F ||
            str_equal(allele_gene(record->name), last_gene))
            continue;
        last_gene = allele_gene(record->name);
        count_gene(record->sequence, &counts[record->locus]);
        count_gene(record->sequence, &counts[N_LOCI]);
    }
    for (Locus locus = 0; locus < N_LOCI; locus++)
        score_positions(&counts[locus], &counts[N_LOCI], &profiles[locus]);
    free(counts);
}

/* The scores of one position's cells, by state and by the bases used so far. */
typedef struct {
    float at[STATES][MAX_V_BASES + 1];
} ViterbiColumn;

/* Fills the cells [low, high] of a position. `before` must be valid from low - 3 on. An insertion
 * follows a cell of the same position, so it has a loop of its own, and each vectorises. */
static void fill_position(Viterbi *viterbi, const PositionScores *profile, int position, int low,
                          int high, const ViterbiColumn *restrict before,
                          ViterbiColumn *restrict here)
{
    float steps[STATES][STATES];
    memcpy(steps, profile->steps[position], sizeof steps);
    uint8_t(*restrict trace)[MAX_V_BASES + 1] = viterbi->trace[position];
    for (int used = low; used <= high; used++) {
        float opened = before->at[OCCUPIED][used] + steps[OCCUPIED][EMPTY];
        float extended = before->at[EMPTY][used] + steps[EMPTY][EMPTY];
        here->at[EMPTY][used] = MAX(opened, extended);
        trace[EMPTY][used] = extended > opened ? FROM_EMPTY : 0;
    }
    low = MAX(low, 3);
    float residues[MAX_V_BASES + 1], padded[3 * MAX_INSERTED + MAX_V_BASES + 1];
    float *plain = padded + (ptrdiff_t)3 * MAX_INSERTED; /* the scores without an insertion here */
    for (int used = low - 3 * MAX_INSERTED; used < low; used++)
        plain[used] = IMPOSSIBLE;
    for (int used = low; used <= high; used++)
        residues[used] = profile->residues[position][viterbi->residues[used]];
    /* A gene may have a leader before position 1, or lack its first positions. */
    float after_leader = position == 0 ? 0 : IMPOSSIBLE;
    for (int used = low; used <= high; used++) {
        float best = before->at[OCCUPIED][used - 3] + steps[OCCUPIED][OCCUPIED];
        float closed = before->at[EMPTY][used - 3] + steps[EMPTY][OCCUPIED];
        float started = used < 6 ? 0 : after_leader;
        int way = closed > best ? 3 | FROM_EMPTY : 3;
        best = MAX(best, closed);
        way = started > best ? 3 | FROM_START : way;
        best = MAX(best, started) + residues[used];
        for (int taken = 1; taken < 3; taken++) {
            float shifted = before->at[OCCUPIED][used - taken] + SCORES.frameshift;
            way = shifted > best ? taken : way;
            best = MAX(best, shifted);
        }
        plain[used] = best;
        trace[OCCUPIED][used] = (uint8_t)way;
    }
    for (int used = low; used <= high; used++) {
        float best = plain[used];
        for (int codons = 1; codons <= MAX_INSERTED; codons++)
            best = MAX(best, plain[used - 3 * codons] + (float)codons * SCORES.insertion);
        here->at[OCCUPIED][used] = best;
        trace[OCCUPIED][used] = best > plain[used] ? 3 | INSERTED : trace[OCCUPIED][used];
    }
}

static void clear_cells(ViterbiColumn *column, int low, int high)
{
    for (int used = MAX(low, 0); used <= high; used++)
        column->at[OCCUPIED][used] = column->at[EMPTY][used] = IMPOSSIBLE;
}

static PathEnd align_codons(Viterbi *viterbi, const PositionScores *profile, int length)
{
    /* The band: a V gene has at most 48 bases past its Cys and at least 255 in all, so its length
     * bounds the columns that it can leave empty and the leader that it can have. */
    int most_empty = length > 320 ? 75 : IMGT_FWR3_END + 48 - length;
    int most_leader = length > 320 ? length - 255 : 2 + 3 * MAX_INSERTED;
    ViterbiColumn columns[2];
    clear_cells(&columns[0], 0, length);
    clear_cells(&columns[1], 0, length);
    PathEnd end = {IMPOSSIBLE, 0, 0};
    for (int position = 0; position < POSITIONS; position++) {
        int column = 3 * position + 3;
        int low = MAX(column - most_empty, 0), high = MIN(column + most_leader, length);
        ViterbiColumn *here = &columns[position % 2];
        clear_cells(here, low - 6, MIN(low + 2, length));
        fill_position(viterbi, profile, position, low, high, &columns[1 - position % 2], here);
        /* It ends at the Cys, or where the bases run out. */
        for (int used = position == POSITIONS - 1 ? low : MAX(low, length - 2); used <= high;
             used++)
            if (here->at[OCCUPIED][used] > end.score)
                end = (PathEnd){here->at[OCCUPIED][used], position, used};
    }
    return end;
}

/* IMGT leaves the middle of a CDR empty, and puts the odd codon before the gap. */
static void centre_gap(Buf *gapped, size_t start, size_t end)
{
    if (gapped->len <= end || strspn(buf_cstring(gapped), ".") >= start)
        return;
    char bases[IMGT_CDR1_END - IMGT_FWR1_END];
    size_t count = remove_gaps((Str){gapped->at + start, end - start}, bases);
    if (count % 3)
        return;
    size_t after = 3 * (count / 6);
    memset(gapped->at + start, '.', end - start);
    memcpy(gapped->at + start, bases, count - after);
    memcpy(gapped->at + end - after, bases + count - after, after);
}

/* The aligned gene in order: a slot for each position from the first that it has, and for each
 * inserted codon. */
typedef struct {
    struct {
        int position; /* 0-based; for an inserted codon, the one before it */
        int bases;    /* 0 if the position is empty */
        bool inserted;
    } at[POSITIONS + MAX_V_BASES / 3];
    int first, end;
} Slots;

static void trace_back(const Viterbi *viterbi, PathEnd end, Slots *slots)
{
    slots->first = slots->end = (int)COUNT_OF(slots->at);
    int position = end.position, used = end.offset, way = 0;
    for (PositionState state = OCCUPIED; !(way & FROM_START); position -= !(way & INSERTED)) {
        way = viterbi->trace[position][state][used];
        slots->first--;
        slots->at[slots->first].position = position;
        slots->at[slots->first].bases = way & TAKEN_MASK;
        slots->at[slots->first].inserted = way & INSERTED;
        used -= way & TAKEN_MASK;
        state = way & FROM_EMPTY ? EMPTY : OCCUPIED;
    }
}

/* The empty slot that a codon inserted at slot `at` takes: the nearest, without moving Cys 23 or
 * Trp 41, and in a framework region if it can be, so that the CDRs keep IMGT's borders. -1 if none.
 */
static int slot_to_take(const Slots *slots, int at)
{
    int own = slots->at[at].position, best = -1, least = INT_MAX;
    for (int i = slots->first; i < slots->end; i++) {
        int other = slots->at[i].position, low = MIN(own, other), high = MAX(own, other), cost = 0;
        if (slots->at[i].bases || (low < CYS_23 && high >= CYS_23) ||
            (low < TRP_41 && high >= TRP_41))
            continue;
        for (int passed = low; passed <= high; passed++)
            cost += imgt_in_cdr(3 * (size_t)passed) ? POSITIONS : 1;
        best = cost < least ? i : best;
        least = MIN(cost, least);
    }
    return best;
}

/* Removes an empty slot for each inserted one. Where there is none, the gene's start gives way. */
static void make_room(Slots *slots)
{
    for (int at = slots->first; at < slots->end; at++) {
        int taken = slots->at[at].inserted ? slot_to_take(slots, at) : -1;
        if (taken < 0)
            continue;
        slots->at[at].inserted = false;
        memmove(slots->at + slots->first + 1, slots->at + slots->first,
                (size_t)(taken - slots->first) * sizeof *slots->at);
        slots->first++;
    }
}

/* Returns the number of bases before position 1. */
static size_t write_gapped(const Viterbi *viterbi, PathEnd end, Str bases, Buf *gapped)
{
    Slots slots;
    trace_back(viterbi, end, &slots);
    make_room(&slots);
    gapped->len = 0;
    buf_fill(gapped, '.', 3 * (size_t)end.position + 3);
    buf_str(gapped, str_slice(bases, (size_t)end.offset, bases.len));
    size_t used = (size_t)end.offset, column = 3 * (size_t)end.position + 3;
    for (int i = slots.end - 1; i >= slots.first && column; i--) {
        column -= 3;
        used -= (size_t)slots.at[i].bases;
        memcpy(gapped->at + column, bases.at + used, (size_t)slots.at[i].bases);
    }
    centre_gap(gapped, IMGT_FWR1_END, IMGT_CDR1_END);
    centre_gap(gapped, IMGT_FWR2_END, IMGT_CDR2_END);
    size_t partial = MIN(used, column); /* of a first codon that the gene has in part */
    memcpy(gapped->at + column - partial, bases.at + used - partial, partial);
    return used - partial;
}

bool number_v(Str bases, Locus locus, Buf *gapped, Numbering *found)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, learn_profiles);
    Viterbi *viterbi = xmalloc(1, sizeof *viterbi);
    for (size_t used = 3; used <= bases.len; used++)
        viterbi->residues[used] = residue_of_letter[(int)translate_codon(bases.at + used - 3)];
    float best = SCORES.least_distant_v;
    for (Locus tried = 0; tried < N_LOCI; tried++) {
        if (locus != LOCUS_ANY && tried != locus)
            continue;
        PathEnd end = align_codons(viterbi, &profiles[tried], (int)bases.len);
        if (end.score > best) {
            best = end.score;
            *found = (Numbering){tried, write_gapped(viterbi, end, bases, gapped)};
        }
    }
    free(viterbi);
    return best > SCORES.least_v ||
           (best > SCORES.least_distant_v && v_landmarks(buf_view(gapped)).found == V_LANDMARKS);
}

/* The column in `given` of the base that `gapped` has at a column, or past it if that is a gap. */
static size_t given_column(Str given, Str gapped, size_t column, size_t leader)
{
    size_t before = leader, at = 0;
    for (size_t i = 0; i < column; i++)
        before += !is_gap(gapped.at[i]);
    for (; at < given.len && (before || is_gap(given.at[at])); at++)
        before -= !is_gap(given.at[at]);
    return at;
}

void keep_given_cdr2(Str given, Numbering found, Buf *gapped)
{
    Str numbered = buf_view(gapped);
    if (v_anchor(numbered) == NO_ANCHOR || is_gap(numbered.at[IMGT_FWR2_END]))
        return;
    size_t start = given_column(given, numbered, IMGT_FWR2_END, found.leader);
    size_t end = given_column(given, numbered, IMGT_JUNCTION_OFFSET, found.leader);
    char columns[IMGT_JUNCTION_OFFSET - IMGT_FWR2_END];
    size_t room = sizeof columns;
    for (; room && end >= start + room && (end - start) % 3 == 0; end -= 3) {
        bool added = end - start > room && room > IMGT_CDR2_END - IMGT_FWR2_END &&
                     memcmp(given.at + end - 3, "...", 3) == 0;
        if (!added)
            memcpy(columns + (room -= 3), given.at + end - 3, 3);
    }
    if (room || end != start)
        return;
    memcpy(gapped->at + IMGT_FWR2_END, columns, sizeof columns);
    centre_gap(gapped, IMGT_FWR2_END, IMGT_CDR2_END);
}
