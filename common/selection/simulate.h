/* BASELINe's simulator. Mutations are added one at a time, each drawn in proportion to the model's
 * rate in the sequence as it then stands (counts/rates.h). A replacement's weight is multiplied by
 * exp(sigma) of its region, and a change to a stop codon never happens. Each copy has its own
 * random stream, so results do not depend on how the work is divided. */
#ifndef IGSIEVE_SELECTION_SIMULATE_H
#define IGSIEVE_SELECTION_SIMULATE_H

#include "io/stream/output.h"
#include "selection/counts/rates.h"
#include "selection/counts/regions.h"

typedef struct {
    Str sequence; /* IMGT-gapped, of at most MAX_ALIGNED_COLUMNS; if empty, it gets one empty row */
    Str germline; /* gives the wider context, if it has the same gaps */
    Str name, cells;        /* the second start each of its rows */
    size_t junction_length; /* 0 if unknown: CDR3 then runs to the end */
    Locus locus;
    bool out_of_frame; /* then nothing is selected, not even against stop codons */
} Founder;

bool same_gaps(Str one, Str other);

typedef struct {
    const char *model; /* NULL for each locus's S5F model */
    double sigma_cdr, sigma_fwr;
    int64_t seed, copies, mutations;
    /* The founders may come from an earlier simulation with the same seed. Their streams then
     * depend on their letters too, or each would draw its earlier mutations' sites again. */
    bool chained;
    bool changes; /* write CHANGE_COLUMNS, not COPY_COLUMNS */
    /* Gives the next founder, whose text lasts until the next call; false at the end. */
    bool (*next)(void *context, Founder *founder);
    void *context;
} CopyPlan;

#define COPY_COLUMNS                                                                               \
    "sequence_id", "sequence", "sequence_alignment", "germline_alignment", SHM_MODEL_COLUMN
/* For each codon and amino acid, the share of the copies that have it there. */
#define CHANGE_COLUMNS "sequence_id", "position", "germline_aa", "aa", "probability"

void simulate_copies(const CopyPlan *plan, Output *output);

#endif
