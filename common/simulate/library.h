/* From a molecule to its read pairs. Each design is written on the transcript's strand:
 *
 *     multiplex    V primer, the rest of V to J, constant gene, C primer, UMI
 *     5' RACE      UMI, switch oligo, Gs, UTR and leader, V to J, constant gene, C primer
 *
 * R1 reads from the right end and R2 from the left. With an index read, the UMI is in that. */
#ifndef IGSIEVE_SIMULATE_LIBRARY_H
#define IGSIEVE_SIMULATE_LIBRARY_H

#include "io/stream/output.h"
#include "simulate/sequencing.h"

typedef enum { LIBRARY_MULTIPLEX, LIBRARY_RACE } LibraryDesign;
enum { FILE_R1, FILE_R2, FILE_INDEX, LIBRARY_FILES };

typedef struct {
    const char *paths[LIBRARY_FILES]; /* the index's may be NULL */
    const char *primer_paths[2];      /* of R1's and R2's primers, or NULL */
    int design;
    int64_t cycles, umi_length; /* `cycles` is 0 for the design's usual */
    double last_quality;        /* likewise */
    double copies;              /* mean pairs of a molecule */
    double pcr_errors;          /* for each base of each pair */
    double foreign;             /* the share of molecules that are not an antibody's */
} LibraryPlan;

typedef struct Library Library;

/* One thread's batch of pairs, and the truth of its last molecule. Empty when zeroed. */
typedef struct {
    Buf umi, insert; /* the insert is what lies between the primers */
    size_t copies;
    bool foreign;

    Buf amplicon, copy, opposite;
    Buf text[LIBRARY_FILES], scratch[LIBRARY_FILES];
    Str packed[LIBRARY_FILES];
} PairBatch;

Library *library_open(const LibraryPlan *plan, const Subject *subject); /* for its one locus */
void library_close(Library *library);

/* Adds the pairs of a molecule, whose bases run from V to J. They are named as "NAME.1". */
void library_sequence(const Library *library, Str name, Str bases, gsl_rng *random,
                      PairBatch *batch);
void library_pack(const Library *library, PairBatch *batch); /* in parallel, once it is full */
void library_write(Library *library, PairBatch *batch);      /* then in order; empties it */
void pair_batch_free(PairBatch *batch);

#define LIBRARY_COLUMNS "umi", "copies", "antibody", "insert"
void library_cells(const PairBatch *batch, Buf *out);

#endif
