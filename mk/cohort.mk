# Allele similarity clusters, haplotypes, and usage and thresholds across a cohort.

library += common/asc/amplicon.c common/asc/amplicon.h
library += common/asc/asc.c common/asc/asc.h
library += common/asc/distance.c common/asc/distance.h
library += common/asc/output.c common/asc/output.h
library += common/asc/screen.c common/asc/screen.h
library += common/asc/table.c common/asc/table.h
library += common/genotype/calibration.c common/genotype/calibration.h
library += common/genotype/phases.c common/genotype/phases.h
library += common/haplotype/anchor.c common/haplotype/anchor.h
library += common/haplotype/d_markers.c common/haplotype/d_markers.h
library += common/haplotype/haplotype.c common/haplotype/haplotype.h
library += common/haplotype/phasing.c common/haplotype/phasing.h
library += common/haplotype/witnesses.c common/haplotype/witnesses.h
library += common/seq/edit_distance.c common/seq/edit_distance.h
library += common/stats/linkage.c common/stats/linkage.h
library += common/stats/tree.c common/stats/tree.h
library += common/stats/tukey.c common/stats/tukey.h
library += common/usage/by_genotype.c common/usage/by_genotype.h
library += common/usage/reference.c common/usage/reference.h
library += common/usage/usage.c common/usage/usage.h
kernels += common/asc/distance_kernel.c common/asc/distance_kernel.h
kernels += common/seq/edit_band_kernel.c common/seq/edit_band_kernel.h

bin_PROGRAMS += filters/ascmap filters/ascname filters/geneusage filters/genothresh filters/haplocall
dist_man_MANS += man/ascmap.1 man/ascname.1 man/geneusage.1 man/genothresh.1 man/haplocall.1
dist_man_MANS += man/igsieve-asc.5
command_tests += tests/ascmap.bats tests/ascname.bats tests/geneusage.bats
command_tests += tests/genothresh.bats tests/haplocall.bats
unit_tests += tests/unit/asc_distance tests/unit/edit_distance tests/unit/linkage tests/unit/tukey
