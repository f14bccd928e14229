/* Inside the aligner: what its stages share, and the stages themselves. aligner.c runs them. */
#ifndef IGSIEVE_ALIGN_WORKSPACE_H
#define IGSIEVE_ALIGN_WORKSPACE_H

#include "align/aligner.h"
#include "align/search/search.h"
#include "base/buf.h"

enum { ERROR_UNITS = 1 << 30 };

struct Aligner {
    AlignModel model;
    GeneIndex index;
    float log_j_genes[N_LOCI];
    DPanel d_panels[N_LOCI];
    AlleleList constant_genes[N_LOCI];
    Arena arena;
};

struct Workspace {
    Rearrangement found;
    EncodedRead forward, backward, other; /* the window's strands, and any other stretch */
    bool has_backward;
    bool has_guide;      /* of any segment, in the last search */
    size_t window_start; /* on the forward strand */
    Buf cleaned, resized_quality;
    char reversed[READ_WINDOW + READ_SLACK], other_reversed[READ_WINDOW + READ_SLACK];
    const char *quality;  /* of found.read */
    uint32_t errors[256]; /* by quality letter, in 1 / ERROR_UNITS */
    SearchRoom room;
};

/* window.c */

/* Sets found.sequence, and loads the window of it to search. False for amino acids. */
bool load_sequence(const Aligner *aligner, Workspace *workspace, Str sequence);
/* Of found.sequence. False if it has other letters than A, C, G, T and N. */
bool load_window(Workspace *workspace, size_t start, size_t end);
const EncodedRead *window_strand(Workspace *workspace, bool reverse);
void take_strand(Workspace *workspace, bool reverse); /* makes it found.read */

/* locate.c */

/* Of all in the window, on either strand. */
Guide best_guide(const Aligner *aligner, Workspace *workspace, bool *reverse);
/* Sets found.v to the window's best V, if any, and found.rate. */
void find_v(const Aligner *aligner, Workspace *workspace);
/* The same among found.v's scored alleles, given the best one's counts. */
void choose_v(const Aligner *aligner, Rearrangement *found, MismatchCount counts);
/* Sets found.v and found.j to those that chance does not explain. */
void find_v_and_j(const Aligner *aligner, Workspace *workspace);
void find_j_alone(const Aligner *aligner, Workspace *workspace);
/* Whether a sure J lies after the V, but beyond the longest junction. */
bool has_remote_j(const Aligner *aligner, Workspace *workspace);
/* The locus of a V outside the rearrangement, or LOCUS_ANY; and the stretch of found.sequence. */
Locus find_second_v(const Aligner *aligner, Workspace *workspace, size_t stretch[2]);

/* unread.c */

/* Gives each unread stretch the length that the V needs, in found.sequence and found.quality. */
void resize_unread(const Aligner *aligner, Workspace *workspace);
/* Where the first unread stretch that reaches beyond `from` starts, or read->len. */
int next_unread(const EncodedRead *read, int from);

/* evidence.c */

/* Stops trusting the bases of primers and those of poor quality, and chooses the V without them. */
void mask_non_evidence(const Aligner *aligner, Workspace *workspace, const AlignQuery *query);
float expected_v_errors(const Workspace *workspace);

/* constant_kernel.c */

/* The gene follows the J's last base, which is before the read's position `splice`. If the read is
 * spliced past the J or has an unread stretch, it is anywhere from `from` on. */
KERNEL_DECLARE(void, constant_find,
               (AlleleList genes, const EncodedRead *read, int splice, int from, CMatch *match));

/* chimera_kernel.c */

/* The crossover of two V genes that beats one gene, if there is any. */
KERNEL_DECLARE(Crossover, find_crossover,
               (const Aligner *aligner, const Rearrangement *found, SetFit fit, ScanCounts *scan));

#endif
