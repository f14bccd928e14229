# Genotypes and novel alleles.

library += common/genotype/genotype.c common/genotype/genotype.h
library += common/genotype/genotype_output.c
library += common/genotype/parameters.h

library += common/genotype/mixture/artefacts.c
library += common/genotype/mixture/intake.c
library += common/genotype/mixture/mixture.c common/genotype/mixture/mixture.h
library += common/genotype/mixture/mutation.c common/genotype/mixture/mutation.h
library += common/genotype/mixture/odds.c common/genotype/mixture/odds.h
kernels += common/genotype/mixture/packed_kernel.c common/genotype/mixture/packed_kernel.h
library += common/genotype/mixture/proposals.c
library += common/genotype/mixture/prune.c
library += common/genotype/mixture/search.c common/genotype/mixture/search.h

library += common/genotype/novel/ends.c
library += common/genotype/novel/novel.c common/genotype/novel/novel.h

library += common/genotype/published/calibration.c common/genotype/published/calibration.h
library += common/genotype/published/thresholds.c common/genotype/published/thresholds.h
library += common/genotype/published/tigger.c common/genotype/published/tigger.h

library += common/genotype/reads/calls.c common/genotype/reads/calls.h
library += common/genotype/reads/catalogue.c common/genotype/reads/catalogue.h
library += common/genotype/reads/clones.c
library += common/genotype/reads/fit.c common/genotype/reads/fit.h
kernels += common/genotype/reads/fit_kernel.c common/genotype/reads/fit_kernel.h
library += common/genotype/reads/panel.c common/genotype/reads/panel.h
library += common/genotype/reads/reads.c common/genotype/reads/reads.h
library += common/genotype/reads/repertoire.c common/genotype/reads/repertoire.h
library += common/genotype/reads/sample.c common/genotype/reads/sample.h

library += common/genotype/test/evidence.c
library += common/genotype/test/remnants.c
library += common/genotype/test/shares.c
library += common/genotype/test/test.h
library += common/genotype/test/verdicts.c

bin_PROGRAMS += filters/genocall filters/genothresh filters/novelcall
dist_man_MANS += man/genocall.1 man/genothresh.1 man/novelcall.1
command_tests += tests/genocall.bats tests/genothresh.bats tests/novelcall.bats
command_tests += tests/stored_genotypes.bats
unit_tests += tests/unit/genotype
EXTRA_DIST += tests/genotype.bash tests/stored/genotype
