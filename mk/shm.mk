# Mutation models: counting sites, training, prediction and attribution.

library += common/shm/fivemer.c common/shm/fivemer.h
library += common/shm/fivemer_fit.c common/shm/fivemer_fit.h
library += common/shm/inherited.c common/shm/inherited.h
kernels += common/shm/layer_kernel.c common/shm/layer_kernel.h
library += common/shm/levelling.h
library += common/shm/loglinear.c common/shm/loglinear.h
library += common/shm/loglinear_fit.c common/shm/loglinear_fit.h
library += common/shm/memo.c common/shm/memo.h
library += common/shm/explainer.c common/shm/explainer.h
library += common/shm/model.c common/shm/model.h
library += common/shm/model_text.c common/shm/model_text.h
library += common/shm/network.c common/shm/network.h
library += common/shm/network_fit.c common/shm/network_fit.h
library += common/shm/network_pass.c common/shm/network_pass.h
library += common/shm/ridge.c common/shm/ridge.h
library += common/shm/rounds.c common/shm/rounds.h
library += common/shm/site.c common/shm/site.h
library += common/shm/site_counter.c common/shm/site_counter.h
library += common/shm/site_merge.c common/shm/site_merge.h
library += common/shm/site_reads.c common/shm/site_reads.h
library += common/shm/site_rows.c common/shm/site_rows.h
library += common/shm/site_table.c common/shm/site_table.h
library += common/shm/terms.c common/shm/terms.h
library += common/shm/trainer.c common/shm/trainer.h
library += common/shm/training.c common/shm/training.h

built_in_models = common/data/HH_OOF.model common/data/HH_S5F.model common/data/HKL_S5F.model \
	common/data/MK_RS5NF.model
common/shm/model.$(OBJEXT): $(built_in_models)
EXTRA_DIST += $(built_in_models) common/data/MODELS.md common/data/export_models.R

bin_PROGRAMS += filters/mutsites filters/shmtrain filters/shmpredict filters/shmexplain
dist_man_MANS += man/mutsites.1 man/shmtrain.1 man/shmpredict.1 man/shmexplain.1
dist_man_MANS += man/igsieve-shm-model.5
command_tests += tests/mutsites.bats tests/shmtrain.bats tests/shmpredict.bats tests/shmexplain.bats
unit_tests += tests/unit/shm_network
EXTRA_DIST += examples/deepshm

command_tests += tests/stored_models.bats
EXTRA_DIST += tests/stored/shm tests/stored/asc
