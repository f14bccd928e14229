# Read pairs, library layouts and UMIs.

library += common/reads/layout/adapter.c
library += common/reads/layout/layout.c common/reads/layout/layout.h
library += common/reads/layout/learn.c common/reads/layout/learn.h
kernels += common/reads/layout/oligo_kernel.c
library += common/reads/layout/primers.c
library += common/reads/layout/random_bases.c
library += common/reads/layout/sample.c common/reads/layout/sample.h
library += common/reads/layout/trim.c
library += common/reads/pairs/mates.c common/reads/pairs/mates.h
kernels += common/reads/pairs/merge_kernel.c
library += common/reads/parameters.h
library += common/reads/reads.c common/reads/reads.h
library += common/reads/umi/consensus.c
library += common/reads/umi/copies.c common/reads/umi/copies.h
kernels += common/reads/umi/copies_kernel.c
library += common/reads/umi/families.c common/reads/umi/families.h
library += common/reads/umi/molecules.c common/reads/umi/molecules.h
library += common/reads/umi/neighbours.c

bin_PROGRAMS += filters/pairmerge
dist_man_MANS += man/pairmerge.1
command_tests += tests/pairmerge.bats
bin_PROGRAMS += filters/readtrim
dist_man_MANS += man/readtrim.1
command_tests += tests/readtrim.bats
bin_PROGRAMS += filters/umiconsensus
dist_man_MANS += man/umiconsensus.1
command_tests += tests/umiconsensus.bats
EXTRA_DIST += tests/reads.bash
unit_tests += tests/unit/read_kernels
