# Mutation counts, selection strength and the simulator.

library += common/selection/pairs.c common/selection/pairs.h
library += common/seq/gapped.c common/seq/gapped.h
library += common/stats/beta.c common/stats/beta.h
library += common/stats/log_gamma_sum.c common/stats/log_gamma_sum.h
library += common/stats/solve.h
kernels += common/seq/gapped_kernel.c common/seq/gapped_kernel.h
kernels += common/stats/log_gamma_kernel.c common/stats/log_gamma_kernel.h

library += common/selection/baseline.c common/selection/baseline.h
library += common/selection/clones.c common/selection/clones.h
library += common/selection/columns.c common/selection/columns.h
library += common/selection/copies.c common/selection/copies.h
library += common/selection/count_columns.c common/selection/count_columns.h
library += common/selection/counter.c common/selection/counter.h
library += common/selection/effects.c common/selection/effects.h
library += common/selection/evidence.c common/selection/evidence.h
library += common/selection/expected.c common/selection/expected.h
library += common/selection/grid.h
library += common/selection/groups.c common/selection/groups.h
library += common/selection/intake.c common/selection/intake.h
library += common/selection/pooled.c common/selection/pooled.h
library += common/selection/posterior.c common/selection/posterior.h
library += common/selection/rebuild.c common/selection/rebuild.h
library += common/selection/regions.c common/selection/regions.h
library += common/selection/repeats.c common/selection/repeats.h
library += common/selection/report.c common/selection/report.h
library += common/selection/saturation.c common/selection/saturation.h
library += common/selection/shelf.c common/selection/shelf.h
library += common/selection/simulate.c common/selection/simulate.h
library += common/selection/state.c common/selection/state.h
library += common/selection/targeting.c common/selection/targeting.h
library += common/selection/trial_cells.c common/selection/trial_cells.h
library += common/selection/trials.c common/selection/trials.h

bin_PROGRAMS += filters/mutcount filters/selpdf filters/pdfconv filters/pdftest filters/shmsim
dist_man_MANS += man/mutcount.1 man/selpdf.1 man/pdfconv.1 man/pdftest.1 man/shmsim.1
dist_man_MANS += man/igsieve-posterior.5
command_tests += tests/mutcount.bats tests/selpdf.bats tests/pdfconv.bats
command_tests += tests/pdftest.bats tests/shmsim.bats tests/stored_posteriors.bats
unit_tests += tests/unit/gapped tests/unit/posteriors
EXTRA_DIST += examples/validation tests/stored/selection
