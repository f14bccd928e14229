# Figures and the reference book.

library += common/figure/dataset.c common/figure/dataset.h
library += common/figure/figure.c common/figure/figure.h
library += common/figure/names.c common/figure/names.h
library += common/figure/script.c common/figure/script.h
library += common/figure/kinds/alleles.c
library += common/figure/kinds/curves.c
library += common/figure/kinds/dendrogram.c
library += common/figure/kinds/distributions.c
library += common/figure/kinds/genes.c
library += common/figure/kinds/kinds.h
library += common/figure/kinds/matrices.c
library += common/figure/kinds/models.c
library += common/figure/kinds/selection.c
library += common/figure/kinds/tree.c
library += common/figure/book/book.c common/figure/book/book.h

common/figure/figure.$(OBJEXT): common/figure/all.gp
book_page = $(srcdir)/common/figure/book/page
common/figure/book/book.$(OBJEXT): $(book_page)/book.html $(book_page)/book.css common/figure/book.js
EXTRA_DIST += common/figure/gnuplot common/figure/book/page .eslintrc.json

gnuplot_files = $(sort $(wildcard $(srcdir)/common/figure/gnuplot/*.gp))
common/figure/all.gp: $(gnuplot_files)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && for file in $(gnuplot_files); do \
		printf '\f%s\n' "$$(basename $$file .gp)" && cat $$file || exit; done >$@.part && mv $@.part $@

# The book's scripts, in order, after D3 version 3. Where that lies elsewhere: make D3=PATH
D3 = /usr/share/javascript/d3/d3.min.js
book_scripts = $(patsubst %,$(book_page)/%.js,cohort tables accounting guide checks findings address \
	elements exhibits summary search clusters thresholds subjects novel main)
common/figure/book.js: $(wildcard $(D3)) $(book_scripts)
	@test -f '$(D3)' || { echo 'D3 version 3 is needed: install libjs-d3, or give D3=PATH' >&2; exit 1; }
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		{ cat '$(D3)' && printf '</script>\n<script>' && cat $(book_scripts); } >$@.part && mv $@.part $@
CLEANFILES += common/figure/all.gp common/figure/book.js

bin_PROGRAMS += filters/repbook filters/repplot
dist_man_MANS += man/repbook.1 man/repplot.1
command_tests += tests/repbook.bats tests/repplot.bats
