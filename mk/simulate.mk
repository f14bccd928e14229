# The simulator.

library += common/simulate/cell.c common/simulate/cell.h
library += common/simulate/formats.c
library += common/simulate/library.c common/simulate/library.h
library += common/simulate/parameters.h
library += common/simulate/sequencing.c common/simulate/sequencing.h
library += common/simulate/simulate.c common/simulate/simulate.h
library += common/simulate/subject.c common/simulate/subject.h

common/simulate/subject.$(OBJEXT): common/data/human_usage.tsv
EXTRA_DIST += common/data/USAGE.md common/data/fit_usage.sh common/data/human_usage.tsv

bin_PROGRAMS += filters/vdjsim
dist_man_MANS += man/vdjsim.1
command_tests += tests/vdjsim.bats
