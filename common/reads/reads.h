/* From a sequencer's files to one row for each molecule, in three stages.
 *
 * Throughout, a base of quality q is wrong with the chance e that model/errors.h gives, and then is
 * any of the other three. Scores are natural logs of likelihood ratios (nats).
 *
 * 1. Pairs (pairs/mates.h). With r = 1 - 4e/3 for each mate's base, the ratio of "the mates overlap
 *    at this offset" to "they are unrelated" is the product, over the overlap, of
 *
 *        1 + 3 r1 r2  where they agree,      1 - r1 r2  where they do not.
 *
 *    The best offset is taken if it scores enough, and each base gets its posterior quality.
 *
 * 2. Layout (layout/layout.h). A sample of the reads is aligned to the genes (layout/sample.h), and
 *    each end is read inward as runs of random bases, fixed adapters and a set of primers
 *    (layout/learn.h). A base is random if its neighbours do not predict it. A primer is told from
 *    a gene in that it neither mutates nor follows the read's own allele (layout/primers.c).
 *    layout/trim.c then cuts every read by the layout.
 *
 * 3. Molecules (umi/molecules.h). The reads of a UMI are divided into families of copies. Two reads
 *    with n bases in common come from relatives that differ at a share d of their bases, rather
 *    than from one molecule, by the score
 *
 *        sum over the mismatches of ln(1 + d / (e1 + e2))  -  d n          (umi/copies.h)
 *
 *    A family joins a larger one of copies whose UMI is one error away (umi/neighbours.c). Each
 *    base of the consensus is the likeliest given all the reads (umi/consensus.c).
 *
 * parameters.h has the tuned values.
 */
#ifndef IGSIEVE_READS_READS_H
#define IGSIEVE_READS_READS_H

#include "align/aligner.h"
#include "base/report.h"
#include "io/table/table.h"
#include "model/errors.h"
#include "reads/parameters.h"

/* `quality` has a letter for each base, or is empty. */
typedef struct {
    Str bases, quality;
} CalledBases;

enum { DOUBTFUL_QUALITY = PHRED_OFFSET }; /* of a base that may be a primer's */

static inline CalledBases slice_read(CalledBases read, size_t start, size_t end)
{
    return (CalledBases){str_slice(read.bases, start, end), str_slice(read.quality, start, end)};
}

CalledBases keep_read(Arena *arena, CalledBases read);
CalledBases turn_read(CalledBases read, char *bases, char *quality); /* into that room */

typedef struct {
    int sequence, quality;
    int failure; /* the fail_reason of an earlier step on raw reads, or NO_COLUMN */
} ReadColumns;

ReadColumns read_columns_find(Table *table);
CalledBases read_of_row(const ReadColumns *columns, const Row *row);
void report_rows(uint64_t rows_in, uint64_t rows_out); /* both without a fail_reason */

/* Aligns a read as far as its junction. Many runs need no genes, so the aligner is built at the
 * first call, and a thread's workspace at its own first. */
const Rearrangement *find_rearrangement(Workspace **workspace, Str bases);
void use_germline(TextList paths); /* before that, for other genes than the built-in ones */

#endif
