/* What the files of this folder share. */
#ifndef IGSIEVE_CLONE_MEMBERS_STORE_H
#define IGSIEVE_CLONE_MEMBERS_STORE_H

#include "clone/members/members.h"
#include "io/stream/spool.h"

/* What one thread has put aside. */
typedef struct {
    _Alignas(64) Spool spool;
    Dict germlines; /* the distinct V germlines, against which the alignments are stored */
} ThreadStore;

/* Where a member waits: first the Member, and then its text. */
typedef struct {
    uint64_t offset;
    uint32_t bytes, thread;
} MemberPlace;

struct MemberStore {
    MemberSettings settings;
    size_t width;
    VEC(size_t) kept; /* columns */
    ThreadStore *threads;
    VEC(MemberPlace) places; /* by member */
    VEC(uint32_t) key_of;    /* the same */
    Dict keys;               /* the group's cells, a byte, and the clone_id */
};

/* Appends the member, with its hash set, and its text to `out`. */
void store_member(ThreadStore *thread, Member member, const MemberText *text, Buf *out);
/* Fetches the members with these numbers into `arena`, and their texts too if they are few. */
Member *fetch_members(const MemberStore *store, const uint32_t *rows, size_t count, Arena *arena);

/* Do the two differ at over `percent` of the columns that have a base in both, among the
 * IMGT_FWR3_END from `start` on? Both need READ_SLACK. */
bool differ_by_over(Str one, Str other, size_t start, unsigned percent);

/* Scratch space for divide_clones(). Empty when zeroed. */
typedef struct {
    Arena fetched;
    VEC(Clone) clones;
    VEC(struct Placed) placed;
    VEC(struct Rearranged) rearrangements;
    VEC(Member) members;
    Dict cells;
    VEC(uint32_t) clone_of_cell, genes_of_cell;
} Division;

/* Divides the members `indices`, which have one key, into division->clones, without their names. */
void divide_clones(const MemberStore *store, const uint32_t *indices, size_t count,
                   Division *division);
void division_free(Division *division);

#endif
