/* A clone's lineage tree, rooted at its germline. Every observation is a node, and may be an
 * ancestor. tree.c gives the method. */
#ifndef IGSIEVE_CLONE_TREE_TREE_H
#define IGSIEVE_CLONE_TREE_TREE_H

#include "clone/tree/lineage.h"

/* `sample` is a thread's scratch space. The result lasts until its next use. */
Lineage tree_build(CloneSample *sample, const MemberStore *store, const Clone *clone);

#endif
