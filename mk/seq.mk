# Bases, codons, k-mers and distances.

library += common/seq/allele.c common/seq/allele.h
library += common/seq/bases.c common/seq/bases.h
library += common/seq/cigar.h
library += common/seq/codons.c common/seq/codons.h
kernels += common/seq/edit_band_kernel.c common/seq/edit_band_kernel.h
library += common/seq/edit_distance.c common/seq/edit_distance.h
library += common/seq/g4hunter.c common/seq/g4hunter.h
library += common/seq/gapped.c common/seq/gapped.h
kernels += common/seq/gapped_kernel.c common/seq/gapped_kernel.h
library += common/seq/hamming.c common/seq/hamming.h
kernels += common/seq/hamming_kernel.c common/seq/hamming_kernel.h
library += common/seq/imgt.h
library += common/seq/kmer_counter.c common/seq/kmer_counter.h
library += common/seq/kmers.h
kernels += common/seq/kmers_kernel.c common/seq/kmers_kernel.h
library += common/seq/lanes.h
kernels += common/seq/strand_kernel.c common/seq/strand_kernel.h
library += common/seq/unread.h

unit_tests += tests/unit/kmers tests/unit/edit_distance tests/unit/hamming tests/unit/gapped
