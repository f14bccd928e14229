#include "germline/anchors.h"

#include "seq/codons.h"
#include "seq/imgt.h"

int v_anchor(Str gapped)
{
    Str codon = str_slice(gapped, IMGT_JUNCTION_OFFSET, IMGT_FWR3_END);
    if (codon.len < 3 || str_find(codon, '.') < 3)
        return NO_ANCHOR;
    int offset = 0;
    for (size_t column = 0; column < IMGT_JUNCTION_OFFSET; column++)
        offset += gapped.at[column] != '.';
    return offset;
}

int v_frame(Str gapped)
{
    size_t first = 0;
    while (first < gapped.len && gapped.at[first] == '.')
        first++;
    return (int)((3 - first % 3) % 3);
}

Landmarks v_landmarks(Str gapped)
{
    static const size_t positions[V_LANDMARKS] = {23, 41, 104};
    Landmarks landmarks = {0};
    for (size_t i = 0; i < V_LANDMARKS && 3 * positions[i] <= gapped.len; i++) {
        char residue = translate_codon(gapped.at + 3 * positions[i] - 3);
        landmarks.found += residue == "CWC"[i];
        landmarks.replaced += residue != "CWC"[i] && residue != 'X';
    }
    return landmarks;
}

/* IMGT positions 118 to 126 of a J gene: [WF]-G-x-G-T-x-[LV]-x-[VI]. */
static const struct {
    char residues[3];
    int score;
} J_MOTIF[] = {{"WF", 3}, {"G", 3},  {"", 0}, {"G", 3}, {"T", 2},
               {"", 0},   {"LV", 1}, {"", 0}, {"VI", 1}};

/* In the motif's points, set on IMGT's J and D genes: for ending where a J gene does, and the least
 * to bear out a stated anchor, to place one, and to take an unnamed sequence for a J gene. */
enum { J_END_SCORE = 3, PLAUSIBLE_J_SCORE = 3, LEAST_J_SCORE = 8, CERTAIN_J_SCORE = 11 };

static int motif_score(Str bases, size_t start)
{
    /* FWR4 has 10 or 11 codons, and one more base precedes the splice site. */
    size_t rest = bases.len - start;
    int score = rest == 31 || rest == 34 ? J_END_SCORE : 0;
    for (size_t i = 0; i < MIN(COUNT_OF(J_MOTIF), rest / 3); i++) {
        char residue = translate_codon(bases.at + start + 3 * i);
        if (residue == J_MOTIF[i].residues[0] || residue == J_MOTIF[i].residues[1])
            score += J_MOTIF[i].score;
    }
    return score;
}

int j_anchor(Str bases, bool certain)
{
    int anchor = NO_ANCHOR, best = (certain ? CERTAIN_J_SCORE : LEAST_J_SCORE) - 1;
    for (size_t start = 0; start + 12 <= bases.len; start++) {
        int score = motif_score(bases, start);
        if (score > best) {
            best = score;
            anchor = (int)start;
        }
    }
    return anchor;
}

bool j_anchor_plausible(Str bases, int anchor)
{
    return anchor >= 0 && (size_t)anchor + 12 <= bases.len &&
           motif_score(bases, (size_t)anchor) >= PLAUSIBLE_J_SCORE;
}
