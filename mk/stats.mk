# Statistics with no biology.

library += common/stats/affinities.c common/stats/affinities.h
library += common/stats/barnes_hut.c common/stats/barnes_hut.h
library += common/stats/beta.c common/stats/beta.h
library += common/stats/dendrogram.c
library += common/stats/fdr.c common/stats/fdr.h
library += common/stats/linkage.c common/stats/linkage.h
kernels += common/stats/log_gamma_kernel.c common/stats/log_gamma_kernel.h
library += common/stats/log_gamma_sum.c common/stats/log_gamma_sum.h
library += common/stats/mann_whitney.c common/stats/mann_whitney.h
library += common/stats/neighbours.c
library += common/stats/newick.h
library += common/stats/pam.c common/stats/pam.h
library += common/stats/points.c common/stats/points.h
wide_kernels += common/stats/points_kernel.c common/stats/points_kernel.h
library += common/stats/random.c common/stats/random.h
library += common/stats/solve.h
library += common/stats/tsne.c common/stats/tsne.h
wide_kernels += common/stats/tsne_kernel.c common/stats/tsne_kernel.h
library += common/stats/tukey.c common/stats/tukey.h
library += common/stats/union_find.h

unit_tests += tests/unit/linkage tests/unit/tukey tests/unit/mann_whitney tests/unit/points
