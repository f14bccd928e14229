# What every method assumes of a repertoire.

library += common/model/clone_ids.c common/model/clone_ids.h
library += common/model/errors.c common/model/errors.h
library += common/model/evidence.h common/model/frameshift.h
library += common/model/kinship.c common/model/kinship.h
library += common/model/kinship/alignment.c common/model/kinship/bucket.h
library += common/model/kinship/background.c common/model/kinship/background.h
library += common/model/kinship/clusters.c common/model/kinship/shared.c
library += common/model/recombination.c common/model/recombination.h
library += common/model/targeting.c common/model/targeting.h

unit_tests += tests/unit/kinship
