# Haplotypes.

library += common/genotype/haplotype/anchor.c
library += common/genotype/haplotype/d_markers.c
library += common/genotype/haplotype/stages.h
library += common/genotype/haplotype/haplotype.c common/genotype/haplotype/haplotype.h
library += common/genotype/haplotype/genes.c
library += common/genotype/haplotype/calls.c

bin_PROGRAMS += filters/haplocall
dist_man_MANS += man/haplocall.1
command_tests += tests/haplocall.bats
