# Mutation models: counting sites, training, prediction and attribution.

library += common/shm/fivemer.c common/shm/fivemer.h
library += common/shm/model.c common/shm/model.h
library += common/shm/model_text.c common/shm/model_text.h
library += common/shm/site.c common/shm/site.h

built_in_models = common/data/HH_S5F.model common/data/HKL_S5F.model common/data/MK_RS5NF.model
common/shm/model.$(OBJEXT): $(built_in_models)
EXTRA_DIST += $(built_in_models) common/data/MODELS.md common/data/export_models.R
