/* Keeps the members of a clone from passing as independent. They share mutations, so a clone that
 * is counted twice for one subject of one group is refused; its heavy and light chains are
 * different units. The edges of a clone's tree share no mutation, but were selected together, so
 * they are summed into one replicate. */
#ifndef IGSIEVE_SELECTION_POOLED_CLONES_H
#define IGSIEVE_SELECTION_POOLED_CLONES_H

#include "germline/row_locus.h"
#include "selection/pooled/evidence.h"

/* Rows are dealt into parts by a hash of their clone, and the parts overflow to $TMPDIR. At the end
 * each is read alone. */
enum { CLONE_PART_BITS = 8 };

typedef struct {
    uint64_t offset, size; /* in the spool */
} ClonePage;

typedef struct {
    int clone, branch;
    bool independent;
    LocusColumns locus;
    uint64_t without_clone; /* rows */
    Dict first;             /* the first members' keys, so that most repeats are refused at once */
    Spool spool;
    struct ClonePart {
        Buf recent;
        VEC(ClonePage) pages;
    } parts[1 << CLONE_PART_BITS];
} CloneCheck;

/* With `independent`, every row is a replicate of its own. */
CloneCheck clone_check_new(Table *table, bool independent);

/* Takes each row in turn. `subject` numbers its group and subject. True if the row is an edge,
 * whose `replicate` is then kept. */
bool clone_check_add(CloneCheck *check, const Row *row, uint32_t subject,
                     const Replicate *replicate);

/* After the last row: adds the sum of each clone's edges to its subject in `set`, unless that
 * is NULL, and frees the check. */
void clone_check_finish(CloneCheck *check, const char *file, GroupSet *set);

#endif
