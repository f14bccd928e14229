# Inference of D genes from CDR3s, and the filters that use known ones.

library += common/seq/kmers.h common/seq/kmer_counter.c common/seq/kmer_counter.h
library += common/seq/kmer_bag.c common/seq/kmer_bag.h
library += common/seq/kmer_ranking.c common/seq/kmer_ranking.h
library += common/dgene/seeds.c common/dgene/seeds.h
kernels += common/seq/kmers_kernel.c common/seq/kmers_kernel.h
unit_tests += tests/unit/kmers
library += common/dgene/cdr3s.c common/dgene/cdr3s.h
library += common/dgene/compare.c common/dgene/compare.h
library += common/dgene/extend.c common/dgene/extend.h
library += common/dgene/index.c common/dgene/index.h
unit_tests += tests/unit/cdr3_index
library += common/dgene/merge.c common/dgene/merge.h

library += common/dgene/chimera.c common/dgene/chimera.h
library += common/dgene/ends.c common/dgene/ends.h
library += common/dgene/flanks.c common/dgene/flanks.h
library += common/dgene/gene.c common/dgene/gene.h
library += common/dgene/insertions.c common/dgene/insertions.h
library += common/dgene/mixture.c common/dgene/mixture.h
library += common/dgene/penalty.c common/dgene/penalty.h
library += common/dgene/mutation.c common/dgene/mutation.h
library += common/dgene/unexplained.c common/dgene/unexplained.h
library += common/dgene/sites.c common/dgene/sites.h
library += common/dgene/refine.c common/dgene/refine.h
library += common/dgene/report.c common/dgene/report.h
library += common/dgene/sample.c common/dgene/sample.h
bin_PROGRAMS += filters/kmercount filters/dextend filters/dmerge filters/drefine
dist_man_MANS += man/kmercount.1 man/dextend.1 man/dmerge.1 man/drefine.1
command_tests += tests/kmercount.bats tests/dextend.bats tests/dmerge.bats tests/drefine.bats
EXTRA_DIST += tests/dgenes.bash examples/dgenes/Makefile

library += common/dgene/consensus.c common/dgene/consensus.h
library += common/dgene/classify.c common/dgene/classify.h
library += common/dgene/decoys.c common/dgene/decoys.h
library += common/dgene/known.c common/dgene/known.h
library += common/dgene/signals.c common/dgene/signals.h
library += common/dgene/trace.c common/dgene/trace.h
bin_PROGRAMS += filters/cdr3consensus
bin_PROGRAMS += filters/dassign filters/dclassify filters/dvalidate
dist_man_MANS += man/cdr3consensus.1
dist_man_MANS += man/dassign.1 man/dclassify.1 man/dvalidate.1
command_tests += tests/cdr3consensus.bats
command_tests += tests/dassign.bats tests/dclassify.bats tests/dvalidate.bats
