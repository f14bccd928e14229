# Inference of D genes from CDR3s, and the filters that use known ones.

library += common/dgene/assign/assign.h
library += common/dgene/assign/classify.c
library += common/dgene/assign/signals.c
library += common/dgene/assign/trace.c

library += common/dgene/cdr3/cdr3s.c common/dgene/cdr3/cdr3s.h
library += common/dgene/cdr3/consensus.c common/dgene/cdr3/consensus.h
library += common/dgene/cdr3/index.c common/dgene/cdr3/index.h

library += common/dgene/relation.c common/dgene/relation.h

library += common/dgene/miningd/extend.c
library += common/dgene/miningd/miningd.c common/dgene/miningd/miningd.h

library += common/dgene/refine/blends.c
library += common/dgene/refine/ends.c
library += common/dgene/refine/flanks.c
library += common/dgene/refine/gene.c
library += common/dgene/refine/insertions.c
library += common/dgene/refine/mixture.c common/dgene/refine/mixture.h
library += common/dgene/refine/parameters.h
library += common/dgene/refine/penalty.c
library += common/dgene/refine/refine.c common/dgene/refine/refine.h
library += common/dgene/refine/report.c
library += common/dgene/refine/sample.c common/dgene/refine/sample.h
library += common/dgene/refine/seeds.c
library += common/dgene/refine/sites.c
library += common/dgene/refine/steps.h
wide_kernels += common/dgene/refine/refine_kernel.c common/dgene/refine/refine_kernel.h

bin_PROGRAMS += filters/cdr3consensus filters/kmercount filters/dextend filters/dmerge
bin_PROGRAMS += filters/drefine filters/dassign filters/dclassify filters/dvalidate
dist_man_MANS += man/cdr3consensus.1 man/kmercount.1 man/dextend.1 man/dmerge.1 man/drefine.1
dist_man_MANS += man/dassign.1 man/dclassify.1 man/dvalidate.1
command_tests += tests/cdr3consensus.bats tests/kmercount.bats tests/dextend.bats tests/dmerge.bats
command_tests += tests/drefine.bats tests/dassign.bats tests/dclassify.bats tests/dvalidate.bats
unit_tests += tests/unit/cdr3_index tests/unit/dgene_kernels
EXTRA_DIST += tests/dgenes.bash examples/dgenes/Makefile
