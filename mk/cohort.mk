# Allele similarity clusters, haplotypes, and usage and thresholds across a cohort.

library += common/genotype/amplicon.c common/genotype/amplicon.h
library += common/genotype/anchor.c common/genotype/anchor.h
library += common/genotype/asc.c common/genotype/asc.h
library += common/genotype/asc_distance.c common/genotype/asc_distance.h
library += common/genotype/asc_output.c common/genotype/asc_output.h
library += common/genotype/asc_table.c common/genotype/asc_table.h
library += common/genotype/calibration.c common/genotype/calibration.h
library += common/genotype/haplotype.c common/genotype/haplotype.h
library += common/genotype/row_counts.c common/genotype/row_counts.h
library += common/genotype/usage.c common/genotype/usage.h
library += common/genotype/usage_by_genotype.c common/genotype/usage_by_genotype.h
library += common/seq/edit_distance.c common/seq/edit_distance.h
library += common/stats/linkage.c common/stats/linkage.h
library += common/stats/tukey.c common/stats/tukey.h
kernels += common/genotype/asc_distance_kernel.c common/genotype/asc_distance_kernel.h
kernels += common/seq/edit_band_kernel.c common/seq/edit_band_kernel.h

bin_PROGRAMS += filters/ascmap filters/ascname filters/geneusage filters/genothresh filters/haplocall
dist_man_MANS += man/ascmap.1 man/ascname.1 man/geneusage.1 man/genothresh.1 man/haplocall.1
dist_man_MANS += man/igsieve-asc.5
command_tests += tests/ascmap.bats tests/ascname.bats tests/geneusage.bats
command_tests += tests/genothresh.bats tests/haplocall.bats
unit_tests += tests/unit/asc_distance tests/unit/edit_distance tests/unit/linkage tests/unit/tukey
