# Clones and their consensus sequences.

library += common/clone/clones.c common/clone/clones.h
library += common/clone/consensus.c common/clone/consensus.h
library += common/clone/columns.c common/clone/columns.h
wide_kernels += common/clone/differences_kernel.c common/clone/differences.h
library += common/clone/cells.h common/clone/members/divide.c
library += common/clone/grouping/buckets.c common/clone/grouping/distances.c
library += common/clone/grouping/chains.c common/clone/grouping/chains.h
library += common/clone/grouping/pairing.c common/clone/grouping/stages.h
library += common/clone/grouping/threshold.c
library += common/clone/members/members.c common/clone/members/members.h
library += common/clone/members/read.c
library += common/clone/members/store.c common/clone/members/store.h
library += common/clone/vote.c common/clone/vote.h

bin_PROGRAMS += filters/clonecall filters/cloneconsensus
dist_man_MANS += man/clonecall.1 man/cloneconsensus.1
command_tests += tests/clonecall.bats tests/cloneconsensus.bats
EXTRA_DIST += tests/clones.bash
unit_tests += tests/unit/threshold
