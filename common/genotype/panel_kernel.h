/* The vector loops of genotyping. */
#ifndef IGSIEVE_GENOTYPE_PANEL_KERNEL_H
#define IGSIEVE_GENOTYPE_PANEL_KERNEL_H

#include "base/kernel.h"
#include "base/str.h"

#include <stdint.h>

enum { V_WORDS = 6, V_COLUMNS = 64 * V_WORDS, CLAN_LANES = 32 };

/* V alleles that short steps connect. Rows are padded to `stride` with copies of member 0. */
typedef struct {
    uint32_t *members;
    uint32_t size, stride;    /* the stride is a multiple of CLAN_LANES */
    char *letters;            /* [column][member] */
    uint8_t *distances;       /* [member][member] */
    uint64_t varied[V_WORDS]; /* columns at which the members are not all alike */
} Clan;

/* A read, set against one member of a clan. Bit i of a mask is column i. */
typedef struct {
    const char *letters;
    uint64_t mismatched[V_WORDS], unread[V_WORDS];
} ReadMasks;

/* Writes the members with the fewest mismatches to the read, in the clan's order, and returns how
 * many. `place` is the member that the masks refer to. `scratch` holds clan->stride bytes. */
KERNEL_DECLARE(uint32_t, nearest_members,
               (const Clan *clan, uint32_t place, const ReadMasks *read, uint8_t *scratch,
                uint32_t *nearest));

/* Writes 8 x column + base code for each column in `mask`, and returns how many. `changes` has room
 * for V_COLUMNS + 4. */
KERNEL_DECLARE(unsigned, encode_changes,
               (const uint64_t *mask, const char *letters, uint16_t *changes));

/* Columns, of V_COLUMNS, at which both have a letter other than NUL and these differ. */
KERNEL_DECLARE(unsigned, letters_apart, (const char *one, const char *other));

/* Up to 64 bases, as two planes of bits; bit i is base i. The text needs READ_SLACK. */
KERNEL_DECLARE(void, pack_junction, (Str bases, uint64_t planes[2]));

/* Bit i tells that packed junction i, of at most 64, is within `radius` mismatches of `planes`. */
KERNEL_DECLARE(uint64_t, junctions_within,
               (const uint64_t *high, const uint64_t *low, size_t count, const uint64_t planes[2],
                unsigned radius));

/* Bit i tells that signature i, of at most 64, shares with `signature` more bits than chance gives.
 */
KERNEL_DECLARE(uint64_t, signatures_alike,
               (const uint64_t *signatures, size_t count, uint64_t signature));

#endif
