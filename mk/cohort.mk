# Allele similarity clusters, haplotypes, and usage and thresholds across a cohort.

library += common/seq/edit_distance.c common/seq/edit_distance.h
library += common/stats/linkage.c common/stats/linkage.h
library += common/stats/tukey.c common/stats/tukey.h
kernels += common/seq/edit_band_kernel.c common/seq/edit_band_kernel.h
unit_tests += tests/unit/edit_distance tests/unit/linkage tests/unit/tukey
