# Genotypes and novel alleles.

library += common/genotype/artefacts.c common/genotype/artefacts.h
library += common/genotype/census.c common/genotype/census.h
library += common/genotype/confusion.c common/genotype/errors.c common/genotype/errors.h
library += common/genotype/evidence.c common/genotype/evidence.h
library += common/genotype/genotype.c common/genotype/genotype.h
library += common/genotype/genotype_output.c common/genotype/genotype_output.h
library += common/genotype/lineages.c common/genotype/lineages.h
library += common/genotype/loads.c common/genotype/loads.h
library += common/genotype/novel.c common/genotype/novel.h
library += common/genotype/odds.c common/genotype/odds.h
library += common/genotype/panel.c common/genotype/panel.h
library += common/genotype/proposals.c common/genotype/proposals.h
library += common/genotype/reads.c common/genotype/reads.h
library += common/genotype/refit.c common/genotype/refit.h
library += common/genotype/remnants.c common/genotype/remnants.h
library += common/genotype/repertoire.c common/genotype/repertoire.h
library += common/genotype/repertoire_groups.c
library += common/genotype/shares.c common/genotype/shares.h
library += common/genotype/thresholds.c common/genotype/thresholds.h
library += common/genotype/tigger.c common/genotype/tigger.h
kernels += common/genotype/panel_kernel.c common/genotype/panel_kernel.h

bin_PROGRAMS += filters/genocall filters/novelcall
dist_man_MANS += man/genocall.1 man/novelcall.1
command_tests += tests/genocall.bats tests/novelcall.bats
unit_tests += tests/unit/genotype
EXTRA_DIST += tests/genotype.bash
