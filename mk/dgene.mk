# Inference of D genes from CDR3s.

library += common/base/hash_set.c common/base/hash_set.h
library += common/seq/kmers.c common/seq/kmers.h
library += common/dgene/cdr3s.c common/dgene/cdr3s.h
library += common/dgene/compare.c common/dgene/compare.h
library += common/dgene/extend.c common/dgene/extend.h
library += common/dgene/index.c common/dgene/index.h
library += common/dgene/merge.c common/dgene/merge.h

bin_PROGRAMS += filters/kmercount filters/dextend filters/dmerge
