# Clones and their consensus sequences.

library += common/clone/buckets.c common/clone/buckets.h
library += common/clone/chains.c common/clone/chains.h
library += common/clone/clones.c common/clone/clones.h
library += common/clone/consensus.c common/clone/consensus.h
library += common/clone/columns.c common/clone/columns.h
library += common/clone/distances.c common/clone/distances.h
wide_kernels += common/clone/differences_kernel.c common/clone/differences.h
library += common/clone/cells.h common/clone/members/divide.c
library += common/clone/members/members.c common/clone/members/members.h
library += common/clone/members/read.c
library += common/clone/members/store.c common/clone/members/store.h
library += common/clone/pairing.c common/clone/pairing.h
library += common/clone/threshold.c common/clone/threshold.h
library += common/clone/vote.c common/clone/vote.h

bin_PROGRAMS += filters/clonecall filters/cloneconsensus
dist_man_MANS += man/clonecall.1 man/cloneconsensus.1
command_tests += tests/clonecall.bats tests/cloneconsensus.bats
EXTRA_DIST += tests/clones.bash
