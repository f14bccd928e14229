# Gene usage across a cohort.

library += common/genotype/usage/by_genotype.c
library += common/genotype/usage/reference.c
library += common/genotype/usage/usage.c common/genotype/usage/usage.h

bin_PROGRAMS += filters/geneusage
dist_man_MANS += man/geneusage.1
command_tests += tests/geneusage.bats
