# One person's D genes, inferred with no D reference. With the programs on PATH, in any folder:
#
#     make -f path/to/examples/dgenes/Makefile [READS=your.tsv]

READS := $(dir $(lastword $(MAKEFILE_LIST)))../data/ighv1.tsv.gz

SHELL = bash
.SHELLFLAGS = -e -o pipefail -c
.DELETE_ON_ERROR:

all: classified.tsv
	@airrcat -c sequence,usage,class,nearest_allele $<

cdr3.tsv: $(READS)
	cdr3extract $< | cdr3consensus -o $@

# MINING-D
candidates.tsv: cdr3.tsv
	kmercount --top 600 $< | dextend $< | dmerge $< -o $@

genes.tsv: cdr3.tsv candidates.tsv
	drefine $^ -o $@

# Only now are the known human genes used, to name what was found.
classified.tsv: genes.tsv
	dclassify $< -o $@

.PHONY: all
