/* Single cells: light chains split the clones of their heavy chains, and then join them. TRB and
 * TRD count as heavy, TRA and TRG as light. */
#ifndef IGSIEVE_CLONE_PAIRING_H
#define IGSIEVE_CLONE_PAIRING_H

#include "clone/buckets.h"

/* `junctions` and `clones` give a number below chains->all.len for each chain, but a clone may be
 * NO_NUMBER. Rewrites `clones`, and returns a bound on the new numbers. */
size_t pair_chains(const Chains *chains, const Buckets *buckets, const uint32_t *junctions,
                   uint32_t *clones);

#endif
