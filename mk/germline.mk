# Germline sets, the simulator and airruniq.

library += common/germline/anchors.c common/germline/anchors.h
library += common/germline/curate.c common/germline/curate.h
library += common/germline/germline.h
library += common/germline/load.c
library += common/germline/locus.c common/germline/row_locus.h
library += common/germline/numbering.c common/germline/numbering.h
library += common/germline/records.c common/germline/records.h
library += common/germline/records_json.c
library += common/germline/set.c common/germline/set.h

library += common/simulate/formats.c common/simulate/formats.h
library += common/simulate/hypermutate.c common/simulate/hypermutate.h
library += common/simulate/recombine.c common/simulate/recombine.h
library += common/simulate/repertoire.c common/simulate/repertoire.h
library += common/simulate/sequencing.c common/simulate/sequencing.h
library += common/simulate/subject.c common/simulate/subject.h
library += common/simulate/truth.c common/simulate/truth.h

library += common/io/duplicates.c common/io/duplicates.h

common/germline/records.$(OBJEXT): common/data/human_germline.tsv
EXTRA_DIST += common/data/README.md common/data/export_germline.py common/data/human_germline.tsv

bin_PROGRAMS += filters/airruniq filters/germset filters/vdjsim
dist_man_MANS += man/airruniq.1 man/germset.1 man/vdjsim.1
dist_man_MANS += man/igsieve-germline.5
command_tests += tests/airruniq.bats tests/germset.bats tests/vdjsim.bats
