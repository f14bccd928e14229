/* A cache of a model's answers: each key has one slot, and the latest answer takes it. */
#ifndef IGSIEVE_SHM_MEMO_H
#define IGSIEVE_SHM_MEMO_H

#include "shm/site.h"

typedef struct Memo Memo;

Memo *memo_new(void);
void memo_free(Memo *memo); /* accepts NULL */

/* What a model of this width can see of the site, as one number. It also starts to fetch the slot,
 * so make all the keys of a batch first. */
uint64_t memo_key(const Memo *memo, const ShmSite *site, int width, bool with_position);
bool memo_find(const Memo *memo, uint64_t key, ShmRate *rate);
void memo_add(Memo *memo, uint64_t key, const ShmRate *rate);

#endif
