# Interpreting mutation models: motifs, maps, clusters and G-quadruplex scores.

library += common/io/point_rows.c common/io/point_rows.h
library += common/seq/g4hunter.c common/seq/g4hunter.h
library += common/shm/context_tests.c common/shm/context_tests.h
library += common/shm/contexts.c common/shm/contexts.h
library += common/shm/motif_report.c common/shm/motif_report.h
library += common/shm/motifs.c common/shm/motifs.h
library += common/shm/scored_sites.c common/shm/scored_sites.h
library += common/shm/seqlets.c common/shm/seqlets.h
library += common/stats/affinities.c common/stats/affinities.h
library += common/stats/barnes_hut.c common/stats/barnes_hut.h
library += common/stats/mann_whitney.c common/stats/mann_whitney.h
library += common/stats/neighbours.c common/stats/neighbours.h
library += common/stats/pam.c common/stats/pam.h
library += common/stats/points.c common/stats/points.h
library += common/stats/tsne.c common/stats/tsne.h
kernels += common/stats/points_kernel.c common/stats/points_kernel.h
kernels += common/stats/tsne_kernel.c common/stats/tsne_kernel.h

bin_PROGRAMS += filters/g4score filters/pamcluster filters/shmmotif filters/tsnemap
dist_man_MANS += man/g4score.1 man/pamcluster.1 man/shmmotif.1 man/tsnemap.1
command_tests += tests/g4score.bats tests/pamcluster.bats tests/shmmotif.bats tests/tsnemap.bats
unit_tests += tests/unit/mann_whitney tests/unit/points
EXTRA_DIST += examples/interpret tests/points.bash
