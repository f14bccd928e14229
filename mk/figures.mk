# Figures and the reference book.

library += common/figure/plot.c common/figure/plot.h
library += common/figure/plot_alleles.c
library += common/figure/plot_distance.c
library += common/figure/plot_genes.c
library += common/figure/plot_logo.c
library += common/figure/plot_selection.c
library += common/figure/plot_sites.c
library += common/figure/plot_tree.c
library += common/figure/script.c common/figure/script.h
library += common/figure/sheet.c common/figure/sheet.h

common/figure/plot.$(OBJEXT): $(wildcard $(srcdir)/common/figure/gnuplot/*.gp)
EXTRA_DIST += common/figure/gnuplot

bin_PROGRAMS += filters/repplot
dist_man_MANS += man/repplot.1
command_tests += tests/repplot.bats
