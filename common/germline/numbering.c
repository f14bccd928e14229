#include "germline/numbering.h"

#include "germline/anchors.h"
#include "seq/allele.h"
#include "seq/codons.h"
#include "seq/imgt.h"

#include <math.h>

enum { POSITIONS = IMGT_FWR3_END / 3, RESIDUES = 22, STOP = 20, UNKNOWN = 21 };
static const char RESIDUE_LETTERS[] = "ACDEFGHIKLMNPQRSTVWY*X";

/* Residues that often replace each other, in the order of RESIDUE_LETTERS: small (0), cysteine,
 * acid or amide, aromatic, glycine, basic, aliphatic, proline. */
static const char RESIDUE_CLASS[] = "01223456566272500633";
enum { CLASSES = 8 };

/* Scores are log-odds in nats. */
#define IMPOSSIBLE (-1e9F)
#define STOP_SCORE (-4.0F)
#define FRAMESHIFT_SCORE (-12.0F)
#define LATE_START_SCORE (-4.0F)
/* A V gene scores this much, or the lesser figure if it has all its conserved residues. */
#define LEAST_V_SCORE 12.0F
#define LEAST_DISTANT_V_SCORE (-8.0F)

typedef enum { OCCUPIED, EMPTY, STATES } State;

typedef struct {
    float residues[POSITIONS][RESIDUES];
    float steps[POSITIONS][STATES][STATES]; /* [position][the previous one's state][its own] */
} Profile;

/* How a cell was reached: the bases that its position took, and the state before. */
enum { TAKEN_MASK = 3, FROM_EMPTY = 4, FROM_START = 8 };

typedef struct {
    float score;
    int position, offset; /* the last position numbered, and the bases used by then */
} End;

struct Numberer {
    Profile counts[N_LOCI + 1]; /* the last pools all loci */
    Profile profiles[N_LOCI];
    bool ready[N_LOCI];
    uint8_t residue_of_letter[128];
    uint8_t residues[MAX_V_BASES + 1]; /* of the codon that ends before each offset */
    uint8_t trace[POSITIONS][STATES][MAX_V_BASES + 1];
};

static void count_gene(const Numberer *numberer, Str gapped, Profile *counts)
{
    State before = OCCUPIED;
    for (size_t position = strspn(gapped.at, ".") / 3;
         position < MIN(gapped.len / 3, (size_t)POSITIONS); position++) {
        const char *codon = gapped.at + 3 * position;
        State state = is_gap(codon[1]) ? EMPTY : OCCUPIED;
        counts->steps[position][before][state]++;
        if (state == OCCUPIED)
            counts->residues[position][numberer->residue_of_letter[(int)translate_codon(codon)]]++;
        before = state;
    }
}

Numberer *numberer_new(const RecordFile *numbered)
{
    Numberer *numberer = xcalloc(1, sizeof *numberer);
    for (size_t i = 0; i < RESIDUES; i++)
        numberer->residue_of_letter[(int)RESIDUE_LETTERS[i]] = (uint8_t)i;
    /* One allele of each gene, so that well-studied genes weigh no more than others. */
    Str last_gene = {0};
    for (size_t i = 0; i < numbered->records.len; i++) {
        const Record *record = &numbered->records.at[i];
        if (record->segment != 'V' || record->functionality != FUNCTION_F ||
            str_equal(allele_gene(record->name), last_gene))
            continue;
        last_gene = allele_gene(record->name);
        count_gene(numberer, record->sequence, &numberer->counts[record->locus]);
        count_gene(numberer, record->sequence, &numberer->counts[N_LOCI]);
    }
    return numberer;
}

void numberer_free(Numberer *numberer)
{
    free(numberer);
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
    smooth(pooled, STOP, 30, frequencies);
    smooth(own, STOP, 10, frequencies);
    for (size_t i = 0; i < STOP; i++) {
        of_class[RESIDUE_CLASS[i] - '0'] += frequencies[i];
        class_size[RESIDUE_CLASS[i] - '0']++;
    }
    /* Other species keep a position's kind of residue more often than the residue. */
    for (size_t i = 0; i < STOP; i++) {
        int class = RESIDUE_CLASS[i] - '0';
        scores[i] =
            logf(STOP * (0.8F * frequencies[i] + 0.2F * of_class[class] / class_size[class]));
    }
    scores[STOP] = STOP_SCORE;
    scores[UNKNOWN] = 0;
}

static const Profile *profile_of(Numberer *numberer, Locus locus)
{
    Profile *profile = &numberer->profiles[locus];
    if (numberer->ready[locus])
        return profile;
    numberer->ready[locus] = true;
    const Profile *own = &numberer->counts[locus], *pooled = &numberer->counts[N_LOCI];
    for (int position = 0; position < POSITIONS; position++) {
        score_residues(own->residues[position], pooled->residues[position],
                       profile->residues[position]);
        for (State before = OCCUPIED; before < STATES; before++) {
            float empty = before == EMPTY ? 0.4F : imgt_in_cdr(3 * (size_t)position) ? 0.2F : 0.02F;
            float steps[STATES] = {1 - empty, empty};
            smooth(pooled->steps[position][before], STATES, 4, steps);
            smooth(own->steps[position][before], STATES, 2, steps);
            for (State state = OCCUPIED; state < STATES; state++)
                profile->steps[position][before][state] = logf(steps[state]);
        }
    }
    return profile;
}

/* The scores of one position's cells, by state and by the bases used so far. */
typedef struct {
    float at[STATES][MAX_V_BASES + 1];
} Column;

/* Fills the cells [low, high] of a position. `before` must be valid from low - 3 on. */
static void fill_position(Numberer *numberer, const Profile *profile, int position, int low,
                          int high, const Column *before, Column *here)
{
    const float(*steps)[STATES] = profile->steps[position];
    for (int used = low; used <= high; used++) {
        float opened = before->at[OCCUPIED][used] + steps[OCCUPIED][EMPTY];
        float extended = before->at[EMPTY][used] + steps[EMPTY][EMPTY];
        here->at[EMPTY][used] = MAX(opened, extended);
        numberer->trace[position][EMPTY][used] = extended > opened ? FROM_EMPTY : 0;
    }
    for (int used = MAX(low, 3); used <= high; used++) {
        float best = before->at[OCCUPIED][used - 3] + steps[OCCUPIED][OCCUPIED];
        float closed = before->at[EMPTY][used - 3] + steps[EMPTY][OCCUPIED];
        /* A gene may have a leader before position 1, or lack its first positions. */
        float started = position == 0 ? 0 : used < 6 ? LATE_START_SCORE : IMPOSSIBLE;
        int way = closed > best ? 3 | FROM_EMPTY : 3;
        best = MAX(best, closed);
        way = started > best ? 3 | FROM_START : way;
        best = MAX(best, started) + profile->residues[position][numberer->residues[used]];
        for (int taken = 1; taken < 3; taken++) {
            float shifted = before->at[OCCUPIED][used - taken] + FRAMESHIFT_SCORE;
            way = shifted > best ? taken : way;
            best = MAX(best, shifted);
        }
        here->at[OCCUPIED][used] = best;
        numberer->trace[position][OCCUPIED][used] = (uint8_t)way;
    }
}

static void clear_cells(Column *column, int low, int high)
{
    for (int used = MAX(low, 0); used <= high; used++)
        column->at[OCCUPIED][used] = column->at[EMPTY][used] = IMPOSSIBLE;
}

static End align_codons(Numberer *numberer, const Profile *profile, int length)
{
    /* The band: a V gene has at most 48 bases past its Cys and at least 255 in all, so its length
     * bounds the columns that it can leave empty and the leader that it can have. */
    int most_empty = length > 320 ? 75 : IMGT_FWR3_END + 48 - length;
    int most_leader = length > 320 ? length - 255 : 2;
    Column columns[2];
    clear_cells(&columns[0], 0, length);
    clear_cells(&columns[1], 0, length);
    End end = {IMPOSSIBLE, 0, 0};
    for (int position = 0; position < POSITIONS; position++) {
        int column = 3 * position + 3;
        int low = MAX(column - most_empty, 0), high = MIN(column + most_leader, length);
        Column *here = &columns[position % 2];
        clear_cells(here, low - 6, MIN(low + 2, length));
        fill_position(numberer, profile, position, low, high, &columns[1 - position % 2], here);
        /* It ends at the Cys, or where the bases run out. */
        for (int used = position == POSITIONS - 1 ? low : MAX(low, length - 2); used <= high;
             used++)
            if (here->at[OCCUPIED][used] > end.score)
                end = (End){here->at[OCCUPIED][used], position, used};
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

/* Returns the length of the leader. */
static size_t trace_back(const Numberer *numberer, End end, Str bases, Buf *gapped)
{
    gapped->len = 0;
    buf_fill(gapped, '.', 3 * (size_t)end.position + 3);
    buf_str(gapped, str_slice(bases, (size_t)end.offset, bases.len));
    size_t used = (size_t)end.offset, position = (size_t)end.position;
    for (State state = OCCUPIED;; position--) {
        int way = numberer->trace[position][state][used];
        size_t taken = way & TAKEN_MASK;
        used -= taken;
        memcpy(gapped->at + 3 * position, bases.at + used, taken);
        if (way & FROM_START)
            break;
        state = way & FROM_EMPTY ? EMPTY : OCCUPIED;
    }
    centre_gap(gapped, IMGT_FWR1_END, IMGT_CDR1_END);
    centre_gap(gapped, IMGT_FWR2_END, IMGT_CDR2_END);
    if (position == 0)
        return used;
    memcpy(gapped->at + 3 * position - used, bases.at, used);
    return 0;
}

bool number_v(Numberer *numberer, Str bases, Locus locus, Buf *gapped, Numbering *found)
{
    if (bases.len > MAX_V_BASES)
        return false;
    for (size_t used = 3; used <= bases.len; used++)
        numberer->residues[used] =
            numberer->residue_of_letter[(int)translate_codon(bases.at + used - 3)];
    float best = LEAST_DISTANT_V_SCORE;
    for (Locus tried = 0; tried < N_LOCI; tried++) {
        if (locus != LOCUS_ANY && tried != locus)
            continue;
        End end = align_codons(numberer, profile_of(numberer, tried), (int)bases.len);
        if (end.score > best) {
            best = end.score;
            *found = (Numbering){tried, trace_back(numberer, end, bases, gapped)};
        }
    }
    return best > LEAST_V_SCORE ||
           (best > LEAST_DISTANT_V_SCORE && v_landmarks(buf_view(gapped)).found == V_LANDMARKS);
}
