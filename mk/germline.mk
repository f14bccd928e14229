# Germline sets.

library += common/germline/anchors.c common/germline/anchors.h
library += common/germline/curate.c
library += common/germline/germline.c common/germline/germline.h
library += common/germline/loader.h
library += common/germline/locus.c common/germline/row_locus.h
library += common/germline/numbering.c
library += common/germline/records.c
library += common/germline/set.c common/germline/set.h
library += common/germline/species.c common/germline/species.h
library += common/germline/write.c common/germline/write.h

built_in_germlines = common/data/human_germline.tsv common/data/mouse_germline.tsv
common/germline/species.$(OBJEXT): $(built_in_germlines)
EXTRA_DIST += common/data/README.md common/data/export_germline.py $(built_in_germlines)

bin_PROGRAMS += filters/germset filters/germfetch
dist_man_MANS += man/germset.1 man/germfetch.1 man/igsieve-germline.5
command_tests += tests/germset.bats tests/germfetch.bats
EXTRA_DIST += tests/ogrdb_server.py

# No other program links libcurl.
filters_germfetch_SOURCES = filters/germfetch.c common/germline/ogrdb.c common/germline/ogrdb.h
filters_germfetch_CPPFLAGS = $(AM_CPPFLAGS) $(CURL_CFLAGS)
filters_germfetch_LDADD = $(LDADD) $(CURL_LIBS)
