# Clones, consensus sequences, and the filters that use known D genes.

library += common/seq/hamming.c common/seq/hamming.h
kernels += common/seq/hamming_kernel.c common/seq/hamming_kernel.h
unit_tests += tests/unit/hamming

library += common/dgene/consensus.c common/dgene/consensus.h
bin_PROGRAMS += filters/cdr3consensus
dist_man_MANS += man/cdr3consensus.1
command_tests += tests/cdr3consensus.bats

library += common/clone/chains.c common/clone/chains.h
library += common/clone/clones.c common/clone/clones.h
library += common/clone/crowding.c common/clone/crowding.h
library += common/clone/pairing.c common/clone/pairing.h
library += common/clone/threshold.c common/clone/threshold.h
bin_PROGRAMS += filters/clonecall
dist_man_MANS += man/clonecall.1
command_tests += tests/clonecall.bats
EXTRA_DIST += tests/clones.bash

library += common/io/gather.c common/io/gather.h
library += common/io/spool.c common/io/spool.h
library += common/clone/collapse.c common/clone/collapse.h
library += common/clone/columns.c common/clone/columns.h
library += common/clone/vote.c common/clone/vote.h
bin_PROGRAMS += filters/cloneconsensus
dist_man_MANS += man/cloneconsensus.1
command_tests += tests/cloneconsensus.bats

library += common/dgene/classify.c common/dgene/classify.h
library += common/dgene/decoys.c common/dgene/decoys.h
library += common/dgene/known.c common/dgene/known.h
library += common/dgene/signals.c common/dgene/signals.h
library += common/dgene/trace.c common/dgene/trace.h
bin_PROGRAMS += filters/dassign filters/dclassify filters/dvalidate
dist_man_MANS += man/dassign.1 man/dclassify.1 man/dvalidate.1
command_tests += tests/dassign.bats tests/dclassify.bats tests/dvalidate.bats
