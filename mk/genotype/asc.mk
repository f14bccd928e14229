# Allele similarity clusters.

library += common/genotype/asc/inputs.c
library += common/genotype/asc/asc.c common/genotype/asc/asc.h
library += common/genotype/asc/distance.c common/genotype/asc/distance.h
kernels += common/genotype/asc/distance_kernel.c common/genotype/asc/distance_kernel.h
library += common/genotype/asc/output.c
library += common/genotype/asc/table.c common/genotype/asc/table.h

bin_PROGRAMS += filters/ascmap filters/ascname
dist_man_MANS += man/ascmap.1 man/ascname.1 man/igsieve-asc.5
command_tests += tests/ascmap.bats tests/ascname.bats
unit_tests += tests/unit/asc_distance
EXTRA_DIST += tests/stored/asc
