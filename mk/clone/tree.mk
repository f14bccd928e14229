# Lineage trees.

library += common/clone/tree/ancestors.c
library += common/clone/tree/lineage.c common/clone/tree/lineage.h
kernels += common/clone/tree/placement_kernel.c common/clone/tree/placement_kernel.h
library += common/clone/tree/sample.c common/clone/tree/sample.h
library += common/clone/tree/sites.c common/clone/tree/sites.h
library += common/clone/tree/topology.c common/clone/tree/topology.h
library += common/clone/tree/tree.c common/clone/tree/tree.h
library += common/clone/tree/formats.c common/clone/tree/rows.c common/clone/tree/output.h
library += common/clone/tree/states.h

bin_PROGRAMS += filters/clonetree
dist_man_MANS += man/clonetree.1
command_tests += tests/clonetree.bats
