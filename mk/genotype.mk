# Genotypes and novel alleles.

library += common/genotype/thresholds.c common/genotype/thresholds.h
