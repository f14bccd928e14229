# Inference of D genes from CDR3s.

library += common/dgene/cdr3s.c common/dgene/cdr3s.h
