# Mutation counts and selection strength.

library += common/selection/allowances.c common/selection/allowances.h
library += common/selection/columns.c common/selection/columns.h
library += common/selection/positions.c common/selection/positions.h
library += common/selection/selection.h
library += common/selection/simulate.c common/selection/simulate.h

library += common/selection/baseline/baseline.c common/selection/baseline/baseline.h
library += common/selection/baseline/trials.c common/selection/baseline/trials.h

library += common/selection/counts/count_rows.c common/selection/counts/count_rows.h
library += common/selection/counts/counter.c common/selection/counts/counter.h
library += common/selection/counts/expected.c common/selection/counts/expected.h
library += common/selection/counts/rates.c common/selection/counts/rates.h
library += common/selection/counts/regions.c common/selection/counts/regions.h

library += common/selection/pooled/clones.c common/selection/pooled/clones.h
library += common/selection/pooled/evidence.c common/selection/pooled/evidence.h
library += common/selection/pooled/group_set.c
library += common/selection/pooled/groups.c common/selection/pooled/groups.h
library += common/selection/pooled/pairs.c
library += common/selection/pooled/pooled.c common/selection/pooled/pooled.h
library += common/selection/pooled/stored.c

bin_PROGRAMS += filters/mutcount filters/selpdf filters/pdfconv filters/pdftest filters/shmsim
bin_PROGRAMS += filters/selsites
dist_man_MANS += man/mutcount.1 man/selpdf.1 man/pdfconv.1 man/pdftest.1 man/shmsim.1
dist_man_MANS += man/selsites.1 man/igsieve-posterior.5
command_tests += tests/mutcount.bats tests/selpdf.bats tests/pdfconv.bats tests/pdftest.bats
command_tests += tests/selsites.bats tests/shmsim.bats tests/stored_posteriors.bats
unit_tests += tests/unit/posteriors
EXTRA_DIST += examples/validation tests/stored/selection
