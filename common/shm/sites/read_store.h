/* Holds the reads that mutsites has chosen, each as its differences from its germline, and counts
 * them at each site. Where an edge's parent has the germline's 5-mer, the edge counts in the
 * germline's row. Elsewhere it counts in a row for the parent's 5-mer, with the rest of the context
 * unknown: rows for the parents' whole contexts would be a hundred times as many. */
#ifndef IGSIEVE_SHM_SITES_READ_STORE_H
#define IGSIEVE_SHM_SITES_READ_STORE_H

#include "base/sort.h"
#include "model/clone_ids.h"
#include "seq/imgt.h"
#include "shm/sites/site_table.h"

enum { V_COLUMNS = IMGT_FWR3_END };

typedef struct {
    uint16_t column : 12, base : 4; /* BASE_OTHER where the read is no evidence */
} BaseChange;

typedef struct {
    uint64_t draw;       /* of a clone's reads, the lowest is kept */
    size_t first_change; /* in the store's list, where the parent's come before the read's own */
    uint32_t germline;   /* its number in the store */
    uint16_t parent_changes, changes;
    uint16_t coverage; /* that it adds at each site */
    bool silent_only;  /* only its silent changes count */
} CountedRead;

/* A read that a thread has prepared. Its text is its germline's key, its BaseChanges and its
 * clone's key. The first is V_COLUMNS letters, four bytes for the subject, and the allele's name.
 */
typedef struct {
    CountedRead read;
    size_t germline_bytes, clone_bytes; /* without a clone's key, each read counts */
    uint64_t germline_hash, clone_hash;
    CloneSignature signature;
} PreparedRead;

/* Empty when zeroed. */
typedef struct {
    bool by_subject, has_parents; /* do the germlines have subjects, and any reads parents? */
    uint64_t kept[2];             /* reads, by silent_only */
    Dict names;                   /* of alleles and their families */
    Dict germlines;
    VEC(struct GermlineReads) by_germline;
    CloneNumbers clones;
    VEC(uint32_t) drawn; /* by clone: its place in `reads` */
    VEC(CountedRead) reads;
    Buf changes;
    Bins reads_by_germline, germlines_by_allele;
} ReadStore;

/* Returns the end of the read's text. */
const char *read_store_add(ReadStore *store, const PreparedRead *prepared, const char *text);

/* Writes the site table, as write_sites() does, and frees the store. */
void read_store_write(ReadStore *store, int width, bool screen);

#endif
