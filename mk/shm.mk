# Mutation models: counting sites, training, prediction and interpretation.

# The hot-spot table that other methods share.
unit_tests += tests/unit/targeting
EXTRA_DIST += common/data/export_hot_spots.sh common/data/hot_spots.inc

library += common/shm/loglinear.c common/shm/loglinear.h
library += common/shm/model.c common/shm/model.h
library += common/shm/model_text.c common/shm/model_text.h
library += common/shm/shm.h
library += common/shm/site.c common/shm/site.h
library += common/shm/terms.c

library += common/shm/explain/contexts.c
library += common/shm/explain/motif_report.c
library += common/shm/explain/motifs.c common/shm/explain/motifs.h
library += common/shm/explain/scored_sites.c common/shm/explain/scored_sites.h

library += common/shm/fit/fivemer_fit.c
library += common/shm/fit/loglinear_fit.c
library += common/shm/fit/network_fit.c
library += common/shm/fit/ridge.c common/shm/fit/ridge.h
library += common/shm/fit/trainer.c
library += common/shm/fit/training.c common/shm/fit/training.h

wide_kernels += common/shm/network/layer_kernel.c common/shm/network/layer_kernel.h
library += common/shm/network/network.c common/shm/network/network.h
library += common/shm/network/network_pass.c

library += common/shm/sites/inherited.c
library += common/shm/sites/read_store.c common/shm/sites/read_store.h
library += common/shm/sites/site_merge.c
library += common/shm/sites/site_reads.c
library += common/shm/sites/site_rows.c common/shm/sites/site_rows.h
library += common/shm/sites/site_table.c common/shm/sites/site_table.h
library += common/shm/sites/sites.h

built_in_models = common/data/HH_OOF.model common/data/HH_S5F.model common/data/HKL_S5F.model \
	common/data/MK_RS5NF.model
common/shm/model.$(OBJEXT): $(built_in_models)
EXTRA_DIST += $(built_in_models) common/data/MODELS.md common/data/export_models.R

bin_PROGRAMS += filters/mutsites filters/shmtrain filters/shmpredict filters/shmexplain
bin_PROGRAMS += filters/shmmotif filters/g4score filters/pamcluster filters/tsnemap
dist_man_MANS += man/mutsites.1 man/shmtrain.1 man/shmpredict.1 man/shmexplain.1 man/shmmotif.1
dist_man_MANS += man/g4score.1 man/pamcluster.1 man/tsnemap.1 man/igsieve-shm-model.5
command_tests += tests/mutsites.bats tests/shmtrain.bats tests/shmpredict.bats tests/shmexplain.bats
command_tests += tests/shmmotif.bats tests/g4score.bats tests/pamcluster.bats tests/tsnemap.bats
command_tests += tests/stored_models.bats
unit_tests += tests/unit/shm_network
EXTRA_DIST += examples/deepshm examples/interpret tests/points.bash tests/stored/shm
